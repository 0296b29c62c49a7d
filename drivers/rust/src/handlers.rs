//! The providers, handlers and listeners that a case's host describes.

use std::{
    collections::{BTreeMap, HashMap},
    panic,
    sync::{Arc, PoisonError, RwLock},
};

use jeeflow_core::{
    ActionPermissionProvider, AssignmentHandler, CustomNodeHandler, DecisionHandler, Execution,
    ExpressionEvaluator, FlowInterceptor, JeeflowError, JeeflowResult, JsonValue, OrgUserProvider,
    PageQuery, PageResult, ProcessEvent, ProcessEventListener, UserInfo, UserProvider,
    UserSearchProvider, clock,
};
use serde_json::{Value, json};

use crate::{
    host::{Lists, Organisation, Script},
    journal::Journal,
    wire::{ToWire, stack_value, text},
};

/// Stops the stack's clock, which is global, at a time; or gives it back its own.
pub fn set_clock(time: Option<String>) {
    static TIME: RwLock<String> = RwLock::new(String::new());
    fn now() -> String {
        TIME.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
    clock::set_clock(time.is_some().then_some(now));
    *TIME.write().unwrap_or_else(PoisonError::into_inner) = time.unwrap_or_default();
}

impl Script {
    /// `Internal` is the stack's kind for an error that is not of its own wording.
    fn play(&self) -> JeeflowResult<&Value> {
        match &self.fails {
            Some(message) => Err(JeeflowError::Internal(message.clone())),
            None => Ok(&self.returns),
        }
    }
}

/// A handler of any role: it notes each call, and then does what its script says.
pub struct Scripted {
    pub journal: Arc<Journal>,
    pub name: String,
    pub script: Script,
    /// For an engine-wide interceptor, the list that it is on. The stack tells none its phase.
    pub phase: Option<&'static str>,
}

impl Scripted {
    fn called(&self, role: &str, execution: &Execution) -> JeeflowResult<&Value> {
        let given = json!({
            "node": execution.current_node.as_ref().map(|node| &node.id),
            "phase": self.phase,
            "method": (role == "custom").then_some("handle"),
            "context": execution.args.to_wire(),
        });
        self.journal.note_handler(role, &self.name, &given);
        self.script.play()
    }
}

impl AssignmentHandler for Scripted {
    fn assign(&self, execution: &Execution) -> JeeflowResult<String> {
        self.called("assignment", execution).map(text)
    }
}

impl DecisionHandler for Scripted {
    fn decide(&self, execution: &Execution) -> JeeflowResult<String> {
        self.called("decision", execution).map(text)
    }
}

impl CustomNodeHandler for Scripted {
    fn handle(&self, execution: &mut Execution) -> JeeflowResult<Option<JsonValue>> {
        let returned = self.called("custom", execution)?;
        Ok((!returned.is_null()).then(|| stack_value(returned)))
    }
}

impl FlowInterceptor for Scripted {
    fn intercept(&self, execution: &mut Execution) -> JeeflowResult<()> {
        self.called("interceptor", execution).map(drop)
    }

    fn order(&self) -> i32 {
        self.script.order
    }
}

impl ProcessEventListener for Scripted {
    fn on_event(&self, event: &ProcessEvent) {
        let mut payload = event.data.to_wire();
        for key in ["instanceId", "taskId"] {
            if let Some(id) = event.data.get_i64(key) {
                payload[key] = id.to_wire();
            }
        }
        let entry = json!({
            "listener": self.name,
            "code": event.event_type.code(),
            "sourceId": event.source_id.to_wire(),
            "payload": payload,
        });
        self.journal.note("event", entry);
        if let Some(message) = &self.script.fails {
            // A listener returns nothing, so this is how one fails.
            panic::resume_unwind(Box::new(message.clone()));
        }
    }
}

pub struct Evaluator(pub Arc<Journal>, pub BTreeMap<String, Script>);

impl ExpressionEvaluator for Evaluator {
    fn eval(&self, text: &str, context: &HashMap<String, JsonValue>) -> JeeflowResult<JsonValue> {
        self.0.note_handler("evaluator", text, &json!({"context": context.to_wire()}));
        let unknown = || JeeflowError::Internal(format!("unknown expression: {text}"));
        self.1.get(text).ok_or_else(unknown)?.play().map(stack_value)
    }
}

pub struct Users(pub Arc<Journal>, pub Vec<UserInfo>);

impl UserProvider for Users {
    fn get_user(&self, user_id: &str) -> JeeflowResult<Option<UserInfo>> {
        self.0.note_handler("user", user_id, &Value::Null);
        Ok(self.1.iter().find(|user| user.user_id == user_id).cloned())
    }
}

pub struct UserSearch(pub Vec<Value>);

impl UserSearchProvider for UserSearch {
    fn page(&self, query: &PageQuery) -> JeeflowResult<PageResult<HashMap<String, JsonValue>>> {
        let (number, size) = (query.page_num, query.page_size);
        let rows = self.0.iter().skip((number - 1).saturating_mul(size) as usize);
        let rows = rows.take(size as usize).map(|user| stack_value(user).to_map());
        Ok(PageResult::new(number, size, self.0.len() as i64, rows.collect()))
    }

    fn find_by_id(&self, user_id: &str) -> JeeflowResult<Option<HashMap<String, JsonValue>>> {
        let found = self.0.iter().find(|user| user["userId"] == user_id);
        Ok(found.map(|user| stack_value(user).to_map()))
    }
}

impl OrgUserProvider for Organisation {
    fn find_dept_leaders(&self, dept_id: &str) -> JeeflowResult<Vec<String>> {
        Ok(listed(&self.dept_leaders, dept_id))
    }

    fn find_dept_main_leaders(&self, dept_id: &str) -> JeeflowResult<Vec<String>> {
        Ok(listed(&self.dept_main_leaders, dept_id))
    }

    fn find_by_role(&self, role_code: &str) -> JeeflowResult<Vec<String>> {
        Ok(listed(&self.roles, role_code))
    }
}

pub struct Permissions(pub Lists);

impl ActionPermissionProvider for Permissions {
    fn permission_codes(&self, action: &str) -> Vec<String> {
        listed(&self.0, action)
    }
}

fn listed(lists: &Lists, key: &str) -> Vec<String> {
    lists.get(key).cloned().unwrap_or_default()
}
