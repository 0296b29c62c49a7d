use std::sync::{Arc, Mutex, PoisonError};

use super::Plan;
use crate::{
    Error, Result,
    database::{Drift, Scratch, Server, Spec},
    operations::session::{Declared, ReadRows},
    report::{CaseResult, Status, Target},
    suite::Case,
    target::{NamedStack, Profile, Stack},
};

/// One stack on one running server.
pub(crate) struct Site {
    pub target: Target,
    pub profile: Profile,
    pub stack: Arc<dyn Stack>,
    pub server: Arc<Server>,
    /// The database that the survey used, kept for the first worker.
    spare: Mutex<Option<Scratch>>,
}

impl Site {
    /// Asks the stack what it can do on this server.
    pub(super) async fn survey(
        stack: &NamedStack,
        spec: &Spec,
        server: &Arc<Server>,
        plan: &Plan,
    ) -> Result<Arc<Self>> {
        let mut scratch = server.scratch(None).await?;
        let profile =
            stack.stack.describe(scratch.address()).await.map_err(|error| match error {
                Error::Breakdown(cause) => {
                    Error::Breakdown(format!("{}: {}", stack.name, server.redact(&cause)))
                }
                input => input,
            })?;
        scratch.clear().await?;
        let target = Target {
            stack: stack.name.clone(),
            db: spec.label().to_owned(),
            kind: spec.kind(),
            requested: !plan.databases.is_empty(),
            stack_name: profile.name.clone(),
            stack_version: profile.version.clone(),
            server_version: server.version().map(str::to_owned),
            collation: server.collation().map(str::to_owned),
        };
        let (stack, server) = (Arc::clone(&stack.stack), Arc::clone(server));
        Ok(Arc::new(Self { target, profile, stack, server, spare: Mutex::new(Some(scratch)) }))
    }

    pub(super) async fn scratch(&self, drift: Option<Drift>) -> Result<Scratch> {
        let spare =
            self.spare.lock().unwrap_or_else(PoisonError::into_inner).take_if(|_| drift.is_none());
        match spare {
            Some(scratch) => Ok(scratch),
            None => self.server.scratch(drift).await,
        }
    }

    pub fn has(&self, capability: &str) -> bool {
        self.profile
            .capabilities
            .as_ref()
            .is_some_and(|capabilities| capabilities.contains(capability))
    }

    /// Whether the kit can read the tables, by itself or through the stack.
    pub fn shows_rows(&self) -> bool {
        self.target.kind.is_sql() || self.has(ReadRows::NAME)
    }

    /// The result of a case that cannot run here.
    pub fn excuse(&self, case: &Case) -> Option<CaseResult> {
        let kind = self.target.kind;
        if !case.applies_to(kind) {
            return Some(CaseResult::new(&self.target, case, Status::Inapplicable));
        }
        let missing = match &self.profile.capabilities {
            Some(capabilities) => case.missing(kind, capabilities),
            None => vec![format!("database.{kind}")],
        };
        (!missing.is_empty()).then(|| CaseResult {
            missing,
            ..CaseResult::new(&self.target, case, Status::Unsupported)
        })
    }
}
