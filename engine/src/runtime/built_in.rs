//! The seven assignment handlers that every stack registers under their Java class names.

use std::sync::Arc;

use async_trait::async_trait;

use super::Parts;
use crate::{
    Result,
    rules::actor,
    spi::{AssignmentHandler, Execution, Organisation, UserProvider},
};

const PACKAGE: &str = "com.mldong.jeeflow.interceptor.impl.";

const SOURCES: [(&str, Source); 7] = [
    ("OperatorAssignmentHandler", Source::Initiator),
    ("FormFieldAssigneeHandler", Source::FormField),
    ("OrgUserAssignmentHandlers$DeptLeaderAssignmentHandler", Source::Leaders(Whose::Operator)),
    (
        "OrgUserAssignmentHandlers$DeptMainLeaderAssignmentHandler",
        Source::MainLeaders(Whose::Operator),
    ),
    (
        "OrgUserAssignmentHandlers$ApplicantDeptLeaderAssignmentHandler",
        Source::Leaders(Whose::Initiator),
    ),
    (
        "OrgUserAssignmentHandlers$ApplicantDeptMainLeaderAssignmentHandler",
        Source::MainLeaders(Whose::Initiator),
    ),
    ("OrgUserAssignmentHandlers$TaskRoleAssigneeHandler", Source::Role),
];

#[derive(Clone, Copy)]
enum Source {
    Initiator,
    FormField,
    Leaders(Whose),
    MainLeaders(Whose),
    Role,
}

/// Whose department is meant.
#[derive(Clone, Copy)]
enum Whose {
    Operator,
    Initiator,
}

struct BuiltIn {
    source: Source,
    users: Option<Arc<dyn UserProvider>>,
    organisation: Option<Arc<dyn Organisation>>,
}

/// Registers those whose names the host has not taken.
pub(super) fn register(parts: &mut Parts) {
    for (class, source) in SOURCES {
        let name = format!("{PACKAGE}{class}");
        if parts.assignment_handlers.get(&name).is_none() {
            let (users, organisation) = (parts.users.clone(), parts.organisation.clone());
            let handler = Arc::new(BuiltIn { source, users, organisation });
            parts.assignment_handlers.insert(name, handler);
        }
    }
}

#[async_trait]
impl AssignmentHandler for BuiltIn {
    async fn assign(&self, execution: Execution<'_>) -> Result<Vec<String>> {
        match (self.source, &self.organisation) {
            (Source::Initiator, _) => Ok(execution.instance.operator.iter().cloned().collect()),
            (Source::FormField, _) => Ok(from_form(execution)),
            (_, None) => Ok(Vec::new()),
            (Source::Role, Some(people)) => people.find_by_role(execution.node_id).await,
            (Source::Leaders(whose) | Source::MainLeaders(whose), Some(people)) => {
                match (self.department(whose, execution).await?, self.source) {
                    (None, _) => Ok(Vec::new()),
                    (Some(id), Source::Leaders(_)) => people.find_dept_leaders(&id).await,
                    (Some(id), _) => people.find_dept_main_leaders(&id).await,
                }
            }
        }
    }
}

impl BuiltIn {
    async fn department(&self, whose: Whose, execution: Execution<'_>) -> Result<Option<String>> {
        let person = match whose {
            Whose::Operator => Some(execution.operator),
            Whose::Initiator => execution.instance.operator.as_deref(),
        };
        let (Some(users), Some(person)) = (&self.users, person) else { return Ok(None) };
        let user = users.get_user(person).await?;
        Ok(user.and_then(|user| user.dept_id).filter(|id| !id.is_empty()))
    }
}

/// The people in the field named after the node. Nodes `review_1` and `review_2` may share `review`.
fn from_form(execution: Execution<'_>) -> Vec<String> {
    let stem = execution.node_id.rsplit_once('_').and_then(|(stem, suffix)| {
        (!suffix.is_empty() && suffix.bytes().all(|byte| byte.is_ascii_digit())).then_some(stem)
    });
    [execution.node_id]
        .into_iter()
        .chain(stem)
        .flat_map(|name| [format!("f_{name}"), name.to_owned()])
        .filter_map(|key| execution.context.get(&key).map(actor::from_argument))
        .find(|people| !people.is_empty())
        .unwrap_or_default()
}
