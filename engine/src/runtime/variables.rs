//! The variables that the engine reads and writes, and how long each lives.

use serde_json::Value;

use super::Engine;
use crate::{
    Result,
    model::{Task, Time, Variables},
    rules::actor::{self, ActorId},
};

pub const SUBMIT_TYPE: &str = "submitType";
pub const NEXT_ACTORS: &str = "tf_nextNodeOperator";
pub const NEXT_ACTORS_ON_START: &str = "f_nextNodeOperator";
pub const CC_ON_START: &str = "f_ccActors";
pub const CC_ON_EXECUTE: &str = "tf_ccActors";
pub const DISAGREE_FLAG: &str = "countersignDisagreeFlag";
pub const IS_FIRST: &str = "isFirstTaskNode";
pub const USER_ID: &str = "u_userId";
pub const TRANSFER_HISTORY: &str = "tf_transferHistory";
const REAL_NAME: &str = "u_realName";

// A sequential countersign row holds each of these, followed by `_` and the node's id.
pub const ROSTER: &str = "operatorList";
pub const TURN: &str = "loopCounter";
pub const MEMBER_COUNT: &str = "nrOfInstances";

// Values of `submitType`.
pub const APPLY: i64 = 0;
pub const AGREE: i64 = 1;
pub const REJECT: i64 = 2;
pub const ROLLBACK: i64 = 3;
pub const JUMP: i64 = 4;
pub const RESUBMIT: i64 = 5;
pub const BACK_TO_FIRST: i64 = 6;
/// Labels a transfer, and is never executed.
pub const TRANSFER: i64 = 7;
pub const DISAGREE: i64 = 20;

pub fn submit_type(args: &Variables) -> Option<i64> {
    let value = args.get(SUBMIT_TYPE)?;
    value.as_i64().or_else(|| value.as_str()?.trim().parse().ok())
}

pub fn is_refusal(submit_type: i64) -> bool {
    matches!(submit_type, REJECT | ROLLBACK | BACK_TO_FIRST | DISAGREE)
}

/// Sets a variable, and tells whether that changed it.
pub fn set(variables: &mut Variables, key: &str, value: &Value) -> bool {
    match variables.get_mut(key) {
        Some(present) if present == value => return false,
        Some(present) => present.clone_from(value),
        None => drop(variables.insert(key.to_owned(), value.clone())),
    }
    true
}

/// The people whom one argument names.
pub fn people(args: &Variables, key: &str) -> Vec<String> {
    args.get(key).map(actor::from_argument).unwrap_or_default()
}

pub fn is_first(task: &Task) -> bool {
    task.variables.get(IS_FIRST) == Some(&Value::Bool(true))
}

/// Whether the instance keeps an argument too. Task forms and later operators' details it does not.
pub fn outlives_task(key: &str) -> bool {
    !key.starts_with("tf_") && !describes_user(key)
}

pub fn describes_user(key: &str) -> bool {
    key.starts_with("u_")
}

/// The name under which a sequential row of the node `node_id` holds one part of its state.
pub fn sequence_key(part: &str, node_id: &str) -> String {
    format!("{part}_{node_id}")
}

/// Whether only the engine writes this variable of a task. A caller who could set one could skip
/// countersigners or erase a transfer.
pub fn is_engines_own(key: &str) -> bool {
    matches!(key, IS_FIRST | TRANSFER_HISTORY) || is_sequence_state(key)
}

/// Whether a reopened task inherits a variable, or it belonged to the earlier submission.
pub fn survives_rollback(key: &str) -> bool {
    !(matches!(key, SUBMIT_TYPE | "taskName")
        || key.starts_with("tf_")
        || key.starts_with("csv_")
        || is_sequence_state(key))
}

fn is_sequence_state(key: &str) -> bool {
    [ROSTER, TURN, MEMBER_COUNT].iter().any(|prefix| key.starts_with(prefix))
}

/// The operator's `u_*` variables, if the host knows the person.
pub async fn of_user(engine: &Engine, operator: &ActorId) -> Result<Variables> {
    let user = match engine.users() {
        Some(users) if !operator.is_privileged() => users.get_user(operator).await?,
        _ => None,
    };
    let fields = user.into_iter().flat_map(|user| {
        [
            (USER_ID, Some(user.user_id)),
            (REAL_NAME, user.real_name),
            ("u_deptId", user.dept_id),
            ("u_deptName", user.dept_name),
            ("u_postId", user.post_id),
            ("u_postName", user.post_name),
        ]
    });
    Ok(fields.map(|(key, value)| (key.to_owned(), value.unwrap_or_default().into())).collect())
}

pub fn add_title(variables: &mut Variables, flow_label: &str, now: Time) {
    let name = variables.get(REAL_NAME).and_then(Value::as_str).unwrap_or_default();
    let title = format!("{name}的{flow_label}-{}", now.whole_seconds());
    variables.insert("autoGenTitle".to_owned(), title.into());
}
