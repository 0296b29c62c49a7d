//! Wrong ways to name a task's actors.

use jeeflow_reference::{model::Id, rules::actor::from_argument};
use jeeflow_tck::operations::Outcome;
use serde_json::{Value, json};

use super::{
    Fault, MARK_READ, entries, fault,
    lists::{self, ADDING, COPYING, Entrance, NAMING_NEXT},
    stack, text,
};
use crate::{
    caller::{complaint, success},
    repo::typed,
    variant::Variant,
};

const ADD: &str = "repo.addTaskActor";
const REMOVE: &str = "repo.removeTaskActor";
const TRANSFER: &str = "processTask/transfer";

pub fn all() -> Vec<Fault> {
    [lists::all(), rows(), task_ids(), entrances(), single_people()].into_iter().flatten().collect()
}

#[rustfmt::skip]
fn rows() -> Vec<Fault> {
    vec![
        fault("actor.add-appends", "deletes and then inserts", stack().layer(&[ADD], hook!(|repo, args| {
            let present = repo.call("repo.findTaskActors", json!({"taskId": args["taskId"]})).await?;
            repo.call(REMOVE, json!({"taskId": args["taskId"], "actors": present})).await?;
            repo.pass(args).await
        }))),
        fault("actor.add-appends", "does not look at who is there", stack().layer(&[ADD], hook!(|repo, args| {
            repo.insert_actors(&args["taskId"], &from_argument(&args["actors"])).await.map(|()| Value::Null)
        }))),
        fault("actor.add-appends", "skips people who are on any task", stack().layer(&[ADD], hook!(|repo, mut args| {
            let rows = repo.records().await?.task_actors;
            super::retain(&mut args["actors"], |actor| rows.iter().all(|row| *actor != row.actor));
            repo.pass(args).await
        }))),
        fault("actor.add-appends", "looks for a name within the joined names", stack().layer(&[ADD], hook!(|repo, mut args| {
            let joined = entries(&repo.call("repo.findTaskActors", json!({"taskId": args["taskId"]})).await?).join(",");
            super::retain(&mut args["actors"], |actor| !joined.contains(text(actor)));
            repo.pass(args).await
        }))),
        fault("actor.reset", "removes only the first person named", stack().repo_args(&[REMOVE], |args| args["actors"] = json!([args["actors"][0]]))),
        fault("actor.reset", "removes everyone", stack().layer(&[REMOVE], hook!(|repo, mut args| {
            args["actors"] = repo.call("repo.findTaskActors", json!({"taskId": args["taskId"]})).await?;
            repo.pass(args).await
        }))),
        fault("actor.reset", "removes from every task", stack().layer(&[REMOVE], hook!(|repo, args| {
            for task in repo.records().await?.tasks {
                repo.pass(json!({"taskId": task.id, "actors": args["actors"]})).await?;
            }
            Ok(Value::Null)
        }))),
        fault("actor.save-task-replaces", "saveTask writes no actors", stack().repo_args(&["repo.saveTask"], |task| task["actors"] = json!([]))),
        fault("actor.save-task-replaces", "saveTask appends", appending_when(|_| true)),
        fault("actor.save-task-replaces", "saveTask without actors leaves the old rows", appending_when(<[String]>::is_empty)),
    ]
}

fn appending_when(holds: fn(&[String]) -> bool) -> Variant {
    stack().layer(
        &["repo.saveTask"],
        hook!(|repo, mut task| {
            let actors: Vec<String> = typed(&task["actors"]);
            if holds(&actors) {
                let rows = repo.records().await?.task_actors.into_iter();
                let old =
                    rows.filter(|row| row.task_id == typed::<Id>(&task["id"])).map(|row| row.actor);
                task["actors"] = old.chain(actors).collect();
            }
            repo.pass(task).await
        }),
    )
}

/// A repository that writes actor rows for a task id that `passes`.
fn orphaning(passes: fn(i64) -> bool) -> Variant {
    stack().layer(
        &[ADD],
        hook!(|repo, args| {
            if !passes(typed::<Id>(&args["taskId"]).0) {
                return repo.pass(args).await;
            }
            repo.insert_actors(&args["taskId"], &from_argument(&args["actors"])).await?;
            Ok(Value::Null)
        }),
    )
}

fn rewording(variant: Variant, call: &'static str, reword: fn(&str) -> String) -> Variant {
    variant.outcome(&[call], move |outcome, _| {
        if let Some(message) = complaint(outcome) {
            *message = reword(message);
        }
    })
}

fn with_code(message: &str) -> String {
    format!("[20010001] {message}")
}

#[rustfmt::skip]
fn task_ids() -> Vec<Fault> {
    vec![
        fault("actor.task-id-required", "the repository writes rows for task 0", orphaning(|id| id == 0)),
        fault("actor.task-id-required", "the repository ignores task 0 in silence", stack().during(|call| call.args["taskId"] == "0").repo_skips(&[ADD])),
        fault("actor.task-id-required", "an empty list returns before the id is checked", stack().during(|call| call.args["actors"] == json!([])).repo_skips(&[ADD])),
        fault("actor.task-id-required", "the repository's message carries a code", rewording(stack(), ADD, with_code)),
        fault("actor.task-id-positive", "the repository writes rows for a negative id", orphaning(|id| id < 0)),
    ]
}

/// The entrance hands the repository the list as it came, and the repository tidies it.
fn unfunnelled(entrance: Entrance) -> Variant {
    stack().journal(move |journal, calls| {
        let given = calls
            .iter()
            .filter(|call| call.name == entrance.call)
            .map(|call| &call.args[entrance.key]);
        for given in given.filter(|given| !given.is_null()) {
            for entry in journal.iter_mut().filter(|entry| entry["operation"] == entrance.write) {
                if entry["args"]["actors"] == json!(from_argument(given)) {
                    entry["args"]["actors"] = json!(entries(given));
                }
            }
        }
    })
}

#[rustfmt::skip]
fn entrances() -> Vec<Fault> {
    let mut faults = Vec::new();
    for entrance in [&ADDING[..], &NAMING_NEXT, &COPYING].concat() {
        faults.push(entrance.fault("actor.both-layers", "leaves the tidying to the repository", unfunnelled(entrance)));
    }
    for entrance in ADDING {
        let for_blanks = || stack().during(|call| {
            let given = &call.args["actorIds"];
            !entries(given).is_empty() && from_argument(given).is_empty()
        });
        let for_id = |holds: fn(i64) -> bool| stack().during(move |call| Id::from_json(&call.args["processTaskId"]).is_some_and(|id| holds(id.0)));
        faults.extend([
            ("actor.missing-argument", "succeeds for a list of blanks", for_blanks().wrap(&[entrance.call], hook!(|_, _| Ok(success())))),
            ("actor.missing-argument", "has a new message for a list of blanks", rewording(for_blanks(), entrance.call, |_| "参与者不能为空".into())),
            ("actor.missing-argument", "has a new code for a list of blanks", for_blanks().outcome(&[entrance.call], |outcome, _| {
                if let Outcome::Value(envelope) = outcome {
                    envelope["code"] = json!(20_010_009);
                }
            })),
            ("actor.missing-argument", "looks task 0 up", rewording(for_id(|id| id == 0), entrance.call, |_| "任务不存在".into())),
            ("actor.missing-argument", "looks a negative id up", rewording(for_id(|id| id < 0), entrance.call, |_| "任务不存在".into())),
            ("actor.no-internal-code", "shows the internal code", rewording(stack(), entrance.call, with_code)),
        ].map(|(rule, name, variant)| entrance.fault(rule, name, variant)));
    }
    for entrance in NAMING_NEXT {
        faults.extend([
            ("is ignored", entrance.misreading(|_| Value::Null)),
            ("only the first person counts", entrance.misreading(|given| json!(from_argument(&given).first()))),
            ("blanks leave the task without actors", entrance.in_use().layer(&["repo.saveTask"], hook!(|repo, mut task| {
                let call = repo.notes.current();
                let given = &call.args[entrance.key];
                if !entries(given).concat().is_empty() && from_argument(given).is_empty() && task["actors"][0] != call.args["operator"] {
                    task["actors"] = json!([]);
                }
                repo.pass(task).await
            }))),
        ].map(|(name, variant)| entrance.fault("actor.next-operator", name, variant)));
    }
    faults
}

#[rustfmt::skip]
fn single_people() -> Vec<Fault> {
    let mut faults = Vec::new();
    for (call, key) in [(TRANSFER, "fromActor"), (TRANSFER, "toActor"), (MARK_READ, "operator")] {
        let reading = |change: fn(Value) -> Value| stack().arg(&[call], key, change);
        let mut own = vec![
            ("actor.single-from-array", "turns an array into text", reading(|given| if given.is_array() { json!(given.to_string()) } else { given })),
            ("actor.single-from-array", "takes the first of several", reading(|given| if given.is_array() { given[0].clone() } else { given })),
            ("actor.zero-is-a-person", "takes the text 0 for missing", reading(|given| if given == "0" { Value::Null } else { given })),
            ("actor.zero-is-a-person", "takes the number 0 for missing", reading(|given| if given == 0 { Value::Null } else { given })),
            ("actor.number-to-text", "takes a number for missing", reading(|given| if given.is_number() { Value::Null } else { given })),
        ];
        if call == TRANSFER {
            own.push(("actor.transfer-normalised", "splits at commas", reading(|given| if given.is_string() { json!(entries(&given)[0]) } else { given })));
            let for_spaces = stack().during(move |call| !text(&call.args[key]).is_empty() && text(&call.args[key]).trim().is_empty());
            own.push(("actor.transfer-normalised", "takes spaces for a person", rewording(for_spaces, call, |_| "转办失败".into())));
        }
        faults.extend(own.into_iter().map(|(rule, name, variant)| fault(rule, format!("{key} of {call}: {name}"), variant)));
    }
    faults.push(fault("actor.transfer-normalised", "toActor is stored with its padding", stack().during(|call| call.args["toActor"].is_string()).layer(&[ADD], hook!(|repo, args| {
        let raw = [text(&repo.notes.current().args["toActor"]).to_owned()];
        repo.insert_actors(&args["taskId"], &raw).await.map(|()| Value::Null)
    }))));
    faults.push(fault("actor.transfer-normalised", "fromActor is removed with its padding", stack().during(|call| text(&call.args["fromActor"]).trim() != text(&call.args["fromActor"])).repo_skips(&[REMOVE])));
    faults
}
