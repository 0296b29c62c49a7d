//! `processInstance/highLight`: where an instance stands in its flow, and how it got there.

mod progress;
mod trail;
mod visits;

use std::collections::HashSet;

use serde_json::Value;

use super::{Call, args::Args, view::object};
use crate::{Result, model::State};

pub(super) async fn highlight(call: &Call<'_>, args: Args) -> Result<Value> {
    let instance = call.instance(args.id("id")?).await?;
    let (_, flow) = call.model(&instance).await?;
    let trail = match &flow {
        Some(flow) => trail::of(call.engine, flow, &instance).await,
        None => trail::Trail::default(),
    };
    let open = instance.tasks.iter().filter(|task| task.state == State::DOING);
    let visited = instance.tasks.iter().map(|task| &*task.task_name).chain(trail.nodes);
    // A node is listed once: as active if it is, else as history.
    let mut listed = HashSet::new();
    let active: Value =
        open.map(|task| &*task.task_name).filter(|name| listed.insert(*name)).collect();
    let history: Value = visited.filter(|name| listed.insert(*name)).collect();
    Ok(object! {
        "activeNodeNames": active,
        "historyNodeNames": history,
        "historyEdgeNames": trail.edges,
        "nodeProgress": progress::by_node(call.engine, flow.as_deref(), &instance.tasks).await?,
    })
}
