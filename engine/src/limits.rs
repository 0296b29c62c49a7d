//! The bounds on flows and calls. Input past one is refused with [`ErrorKind::Invalid`](crate::ErrorKind).

use serde_json::Value;

use crate::{Error, Result};

/// The bytes of a flow's JSON text.
pub const FLOW_BYTES: usize = 1 << 20;
/// The nodes of a flow.
pub const FLOW_NODES: usize = 2_000;
/// The edges of a flow.
pub const FLOW_EDGES: usize = 10_000;
/// The levels of arrays and objects in a flow or in a call's variables.
pub const JSON_DEPTH: usize = 64;
/// The nodes that one call enters. A loop without a task node runs into this.
pub const STEPS_PER_CALL: usize = 10_000;
/// The people whom one task node assigns, countersigners included.
pub const ACTORS_PER_NODE: usize = 5_000;
/// The people whom one call assigns, each counted once per node entered.
pub const ACTORS_PER_CALL: usize = 50_000;
/// The tasks that one call creates.
pub const TASKS_PER_CALL: usize = 10_000;

/// Refuses a `count` of `what` that is above `limit`.
pub(crate) fn check(what: &str, count: usize, limit: usize) -> Result<()> {
    if count > limit { Err(exceeded(what, limit)) } else { Ok(()) }
}

/// Refuses the members of an object if they nest it deeper than [`JSON_DEPTH`].
pub(crate) fn check_depth<'a>(mut members: impl Iterator<Item = &'a Value>) -> Result<()> {
    if members.all(|member| fits(member, JSON_DEPTH - 1)) {
        Ok(())
    } else {
        Err(exceeded("JSON 嵌套层数", JSON_DEPTH))
    }
}

fn fits(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels > 0 && items.iter().all(|item| fits(item, levels - 1)),
        Value::Object(map) => levels > 0 && map.values().all(|item| fits(item, levels - 1)),
        _ => true,
    }
}

fn exceeded(what: &str, limit: usize) -> Error {
    Error::invalid(format!("{what}超过上限 {limit}"))
}
