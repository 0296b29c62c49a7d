//! Records that show what a careless translation loses.

use serde_json::{Value, json};

use crate::database::Table;

/// Below 2^53, so that only the check of big ids depends on them.
pub(super) const SMALL_ID: &str = "41";
/// 2^62 + 1, which a double rounds.
pub(super) const BIG_ID: &str = "4611686018427387905";
pub(super) const PLAIN_TEXT: &str = "plain";
pub(super) const AWKWARD_TEXT: &str = "请假 \"审批\" \\ 😀\nzweite Zeile: ü";

/// A kind of record that can be saved and found again by its id.
pub(super) struct Sample {
    pub save: &'static str,
    pub find: &'static str,
    pub table: Table,
    /// A key that holds free text.
    pub text_key: &'static str,
    /// Keys that any stack stores as given, with values of as many types as the record has.
    pub typed: fn() -> Value,
}

impl Sample {
    pub fn record(&self, id: &str, text: &str) -> Value {
        let mut record = (self.typed)();
        record["id"] = id.into();
        record[self.text_key] = text.into();
        record
    }
}

fn variables() -> Value {
    json!({
        "integer": 1, "text": "1", "boolean": true, "fraction": 1.5,
        "list": [2, "2"], "object": {"off": false},
    })
}

pub(super) const SAMPLES: [Sample; 5] = [
    Sample {
        save: "repo.saveDefine",
        find: "repo.findDefineById",
        table: Table::Define,
        text_key: "displayName",
        typed: || json!({"name": "007", "type": "approval", "state": 1, "version": 3, "content": "{}"}),
    },
    Sample {
        save: "repo.saveInstance",
        find: "repo.findInstanceById",
        table: Table::Instance,
        text_key: "businessNo",
        typed: || json!({"defineId": "5", "state": 10, "operator": "007", "variables": variables()}),
    },
    Sample {
        save: "repo.saveTask",
        find: "repo.findTaskById",
        table: Table::Task,
        text_key: "displayName",
        typed: || json!({"instanceId": "5", "taskName": "007", "state": 10, "variables": variables()}),
    },
    Sample {
        save: "repo.saveDesign",
        find: "repo.findDesignById",
        table: Table::Design,
        text_key: "displayName",
        typed: || json!({"name": "007", "type": "approval", "isDeployed": 0}),
    },
    Sample {
        save: "repo.saveSurrogate",
        find: "repo.findSurrogateById",
        table: Table::Surrogate,
        text_key: "processName",
        typed: || {
            json!({
                "operator": "007", "surrogate": "bob", "enabled": 1,
                "startTime": "2001-02-03 04:05:06", "endTime": null,
            })
        },
    },
];
