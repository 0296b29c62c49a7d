//! A stack that differs from the reference wherever the four documents leave it free to.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering::Relaxed},
};

use jeeflow_reference::{
    model::{Id, PageQuery},
    spi::IdGenerator,
};
use jeeflow_tck::operations::Outcome;
use serde_json::{Value, json};

use crate::{
    caller::complaint,
    faults::{elements, reverse},
    repo::typed,
    variant::Variant,
};

/// The calls whose answers the stack shapes.
const ANSWERS: &[&str] =
    &["repo.*", "engine.*", "facade.*", "process*", "host.rows", "host.journal"];

/// Keys under which the stack hands back what it was given.
const USERS_OWN: &[&str] = &[
    "variables",
    "variable",
    "instanceVariables",
    "ext",
    "instanceExt",
    "formData",
    "taskFormData",
    "jsonObject",
    "context",
    "enabled",
    "conditions",
];

const OPTIONAL_TEXT: &[&str] = &[
    "operator",
    "businessNo",
    "parentNodeName",
    "formKey",
    "processName",
    "type",
    "icon",
    "remark",
    "createUser",
    "updateUser",
    "business_no",
    "parent_node_name",
    "form_key",
    "process_name",
    "create_user",
    "update_user",
];

const DOCUMENTED_MESSAGES: &[&str] =
    &["actorIds 缺失", "fromActor 必填", "toActor 必填", "无法找到方法名称", "无法确定下一节点"];

const EXTRA_KEY: &str = "tenant";

pub fn variant() -> Variant {
    [
        reversed_orders,
        another_first_version,
        other_messages,
        extra_keys,
        sparse_ids,
        empty_for_unset,
    ]
    .into_iter()
    .fold(Variant::default(), |variant, habit| habit(variant))
}

/// Visits the parts of an answer that are the stack's to shape.
fn shaped(value: &mut Value, visit: fn(&mut Value)) {
    match value {
        Value::Array(elements) => elements.iter_mut().for_each(|element| shaped(element, visit)),
        Value::Object(members) => members
            .iter_mut()
            .filter(|(key, _)| !USERS_OWN.contains(&key.as_str()))
            .for_each(|(_, member)| shaped(member, visit)),
        _ => {}
    }
    visit(value);
}

fn reshaped(variant: Variant, visit: fn(&mut Value)) -> Variant {
    variant.outcome(ANSWERS, move |outcome, _| {
        if let Outcome::Value(value) = outcome {
            shaped(value, visit);
        }
    })
}

fn reversed_orders(variant: Variant) -> Variant {
    let lists = variant
        .layer(
            &["repo.page*"],
            hook!(|repo, mut args| {
                let PageQuery { page_num, page_size, .. } = typed(&args);
                let size = if page_size < 1 { 10 } else { page_size as usize };
                let before = size.saturating_mul(page_num.max(1) as usize - 1);
                (args["pageNum"], args["pageSize"]) = (json!(1), json!(100_000));
                let mut page = repo.pass(args).await?;
                page["rows"] =
                    elements(&page["rows"]).rev().skip(before).take(size).cloned().collect();
                Ok(page)
            }),
        )
        .repo_result(
            &[
                "repo.findDoingTasks",
                "repo.findDoneTasks",
                "repo.findHistoryTasks",
                "repo.findTaskActors",
                "repo.findCcActorIds",
                "repo.createCcInstanceIfAbsent",
                "repo.getAll*",
            ],
            reverse,
        )
        // The engine counts on the order of these, so they are turned only on their way out.
        .outcome(
            &["engine.*", "repo.listDesignHis", "facade.permissionCodes", "host.rows"],
            |outcome, _| {
                if let Outcome::Value(list) = outcome {
                    reverse(list);
                }
            },
        )
        .journal(|entries, _| {
            let are_peers = |one: &Value, next: &Value| {
                one["code"] == 3 && next["code"] == 3 && one["listener"] == next["listener"]
            };
            entries.chunk_by_mut(are_peers).for_each(<[Value]>::reverse);
        });
    reshaped(lists, |record| {
        let keys = [
            "tasks",
            "actors",
            "activeTaskList",
            "taskActorIdList",
            "activeNodeNames",
            "historyNodeNames",
            "historyEdgeNames",
            "his",
        ];
        keys.into_iter().for_each(|key| record.get_mut(key).into_iter().for_each(reverse));
    })
}

fn another_first_version(variant: Variant) -> Variant {
    variant
        .during(|call| !call.name.starts_with("repo."))
        .repo_args(&["repo.saveDefine"], |define| {
            if define["version"] == 0 {
                define["version"] = json!(7);
            }
        })
        .always()
}

fn other_messages(variant: Variant) -> Variant {
    variant.outcome(&["repo.*", "engine.*", "facade.*", "process*", "tx.*"], |outcome, notes| {
        // An error that one of the host's own handlers raised is passed on, not worded by the stack.
        let host = notes.host().to_string();
        if let Some(message) = complaint(outcome)
            && !DOCUMENTED_MESSAGES.iter().any(|text| message.contains(text))
            && !host.contains(&format!("\"fails\":{}", json!(message)))
        {
            *message = "that cannot be done".into();
        }
        if let Outcome::Value(envelope) = outcome
            && envelope.get("msg").is_some()
        {
            if envelope["code"] == 0 {
                envelope["msg"] = json!("done");
            } else {
                envelope["code"] = json!(500);
            }
        }
    })
}

fn extra_keys(variant: Variant) -> Variant {
    let variant = reshaped(variant, |value| {
        if let Value::Object(members) = value {
            members.insert(EXTRA_KEY.into(), json!("main"));
        }
    });
    // A case may hand back a record that it has read.
    variant.args(&["repo.*"], |args| {
        shaped(args, |value| drop(value.as_object_mut().map(|members| members.remove(EXTRA_KEY))));
    })
}

struct SparseIds(AtomicI64);

impl IdGenerator for SparseIds {
    fn next_id(&self) -> Id {
        Id(self.0.fetch_add(999_999_937, Relaxed))
    }
}

/// The repository numbers every new row, in great strides.
fn sparse_ids(variant: Variant) -> Variant {
    variant
        .with_ids(|| Arc::new(SparseIds(AtomicI64::new(8_000_000_011))))
        .during(|call| !call.name.starts_with("repo."))
        .layer(
            &["repo.save*"],
            hook!(|repo, mut record| {
                if repo.notes.host()["ids"].is_null() {
                    record["id"] = Id::UNSET.into();
                }
                repo.pass(record).await
            }),
        )
        .always()
}

fn empty_for_unset(variant: Variant) -> Variant {
    reshaped(variant, |record| {
        for key in OPTIONAL_TEXT {
            if let Some(unset @ Value::Null) = record.get_mut(key) {
                *unset = json!("");
            }
        }
    })
}
