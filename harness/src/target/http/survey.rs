//! Learns what a running stack can do, and proves that its reset works, before any case is judged.

use std::collections::BTreeSet;

use chrono::Utc;
use jeeflow_reference::model::Time;
use serde_json::{Value, json};

use super::server::Server;
use crate::{
    Error, Result,
    operations::capability::{EMPTY_STORE, EXTENSION},
};

const DAY_MINUTES: u32 = 24 * 60;

pub(super) struct Survey {
    pub utc_offset_minutes: i32,
    pub capabilities: BTreeSet<&'static str>,
}

/// A call that shows a record which the survey wrote.
struct Lookup {
    record: &'static str,
    action: &'static str,
    args: Value,
}

impl Lookup {
    /// The record, if the server shows it. It is told by name, because sample data may reuse its id.
    async fn find(&self, server: &Server, marker: &str) -> Result<Option<Value>> {
        let data = attempt(server, self.action, &self.args).await?.unwrap_or_default();
        let rows = data["rows"].as_array().cloned().unwrap_or_else(|| vec![data]);
        Ok(rows.into_iter().find(|row| row.to_string().contains(marker)))
    }
}

pub(super) async fn survey(server: &Server) -> Result<Survey> {
    // Nothing is written to a server whose reset does not even answer.
    server.reset().await?;
    let marker = format!("tck-marker-{}", Utc::now().timestamp_micros());
    let (lookups, has_extension) = write_markers(server, &marker).await?;

    let mut written = Vec::new();
    for lookup in &lookups {
        written.extend(lookup.find(server, &marker).await?);
    }
    let offset = written.iter().find_map(|record| utc_offset_minutes(&record["createTime"]));

    server.reset().await?;
    for lookup in &lookups {
        if lookup.find(server, &marker).await?.is_some() {
            return Err(Error::Breakdown(format!(
                "the reset does not reset: the {} `{marker}` is still there after it, so cases \
                 would see each other's data. Give a --reset-url or --reset-command that empties \
                 all the workflow tables",
                lookup.record
            )));
        }
    }
    let utc_offset_minutes = offset.ok_or_else(|| {
        Error::Breakdown(
            "the server accepted a definition and an instance, but shows neither with a createTime \
             within a day of now, so the kit can neither check its reset nor learn its time zone"
                .into(),
        )
    })?;
    let found = [(EXTENSION, has_extension), (EMPTY_STORE, is_empty(server).await?)];
    let capabilities = found.into_iter().filter_map(|(name, has)| has.then_some(name)).collect();
    Ok(Survey { utc_offset_minutes, capabilities })
}

/// Writes a record of each kind. Gives the ways to find them, and whether surrogates can be saved.
async fn write_markers(server: &Server, marker: &str) -> Result<(Vec<Lookup>, bool)> {
    let flow = json!({"content": marker_flow(marker).to_string(), "operator": marker});
    let define = require(server, "processDefine/deploy", &flow).await?;
    let start = json!({"processDefineId": define["processDefineId"], "operator": marker});
    require(server, "processInstance/startAndExecute", &start).await?;
    let design = json!({"name": marker, "displayName": marker, "operator": marker});
    attempt(server, "processDesign/save", &design).await?;
    let grant = json!({"operator": marker, "surrogate": "tck-agent", "processName": marker});
    let has_extension = attempt(server, "processSurrogate/save", &grant).await?.is_some();

    let own = json!({"operator": marker});
    let named = json!({"operator": marker, "m_EQ_name": marker, "pageSize": 100});
    let lookups = [
        ("instance", "processInstance/page", own.clone()),
        ("task", "processTask/todoList", own.clone()),
        ("definition", "processDefine/getLastByName", json!({"processDefineName": marker})),
        ("design", "processDesign/page", named),
        ("surrogate", "processSurrogate/page", own),
    ];
    Ok((
        lookups.map(|(record, action, args)| Lookup { record, action, args }).into(),
        has_extension,
    ))
}

fn marker_flow(marker: &str) -> Value {
    let node = |id, kind, properties| json!({"id": id, "type": kind, "text": {"value": marker}, "properties": properties});
    let edge =
        |from, to| json!({"id": to, "sourceNodeId": from, "targetNodeId": to, "properties": {}});
    json!({
        "name": marker, "displayName": marker, "type": "approval",
        "nodes": [
            node("start", "snaker:start", json!({})),
            node("apply", "snaker:task", json!({"assignee": marker})),
            node("review", "snaker:task", json!({"assignee": marker})),
            node("end", "snaker:end", json!({})),
        ],
        "edges": [edge("start", "apply"), edge("apply", "review"), edge("review", "end")],
    })
}

/// Whether a reset leaves no sample data.
async fn is_empty(server: &Server) -> Result<bool> {
    for (action, count) in [
        ("processDefine/page", "recordCount"),
        ("processDesign/page", "recordCount"),
        ("processSurrogate/page", "recordCount"),
        ("processInstance/stats/overview", "total"),
    ] {
        if attempt(server, action, &json!({})).await?.is_some_and(|data| data[count] != 0) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Rounded to the minute and not to a zone, so that it also absorbs a clock that is off.
fn utc_offset_minutes(just_written: &Value) -> Option<i32> {
    let without_zone = just_written.as_str()?.get(.."yyyy-MM-dd HH:mm:ss".len())?;
    let ahead = without_zone.parse::<Time>().ok()?.naive() - Utc::now().naive_utc();
    let minutes = i32::try_from((ahead.num_seconds() + 30).div_euclid(60)).ok()?;
    Some(minutes).filter(|minutes| minutes.unsigned_abs() < DAY_MINUTES)
}

/// An action's data, unless the stack refuses it.
async fn attempt(server: &Server, action: &str, args: &Value) -> Result<Option<Value>> {
    let envelope = server.flow(action, args).await?;
    Ok((envelope["code"] == 0).then(|| envelope["data"].clone()))
}

async fn require(server: &Server, action: &str, args: &Value) -> Result<Value> {
    let envelope = server.flow(action, args).await?;
    if envelope["code"] == 0 {
        return Ok(envelope["data"].clone());
    }
    Err(Error::Breakdown(format!(
        "the server answered {action} with {}, so the kit cannot write a marker to check the reset",
        server.excerpt(&envelope)
    )))
}
