//! Wrong ways to run a transaction.
//!
//! `tx.context-isolated` has no fault here, because its cases need a database server.

use jeeflow_tck::operations::Outcome;
use serde_json::json;

use super::{EXECUTE, Fault, START, fault, stack};
use crate::variant::{Stores, Variant};

fn sql() -> Variant {
    stack().on(Stores::Sql)
}

/// Calls that begin with `prefix` write on a connection of their own, so a rollback does not undo
/// them. SQLite has one writer at a time, so they are made again once the transaction is over.
fn escaping(prefix: &'static str) -> Variant {
    sql().wrap(
        &["tx.rollback"],
        hook!(|mut caller, args| {
            let ended = caller.pass(args).await?;
            for call in caller.notes.since("tx.begin") {
                if call.name.starts_with(prefix) && !call.outside {
                    caller.call(&call.name, call.args).await?;
                }
            }
            Ok(ended)
        }),
    )
}

/// The pool of four runs dry once that many transactions have ended with `end`.
fn leaking(end: &'static str) -> Variant {
    sql().wrap(
        &["tx.begin"],
        hook!(|mut caller, args| {
            if caller.notes.count(end) < 4 {
                return caller.pass(args).await;
            }
            Ok(Outcome::Error("timed out waiting for a connection".into()))
        }),
    )
}

fn committing_early(names: &[&'static str]) -> Variant {
    sql().wrap(
        names,
        hook!(|mut caller, args| {
            let outcome = caller.pass(args).await?;
            if caller.notes.in_transaction() && !caller.outside {
                caller.call("tx.commit", json!({})).await?;
                caller.call("tx.begin", json!({})).await?;
            }
            Ok(outcome)
        }),
    )
}

/// The journal shows no transaction round calls of this name.
fn unwrapped(name: &'static str) -> Variant {
    sql().journal(move |journal, calls| {
        if calls.iter().any(|call| call.name == name) {
            journal.retain(|entry| entry["kind"] != "transaction");
        }
    })
}

#[rustfmt::skip]
pub fn all() -> Vec<Fault> {
    vec![
        fault("tx.one-connection", "reads use another connection", sql().wrap(&["repo.find*"], hook!(|mut caller, args| {
            caller.outside = caller.notes.in_transaction();
            caller.pass(args).await
        }))),
        fault("tx.atomic", "the template begins on another connection", escaping("repo.")),
        fault("tx.atomic", "actor rows use another connection", escaping("repo.addTaskActor")),
        fault("tx.atomic", "copies use another connection", escaping("repo.createCcInstance")),
        fault("tx.atomic", "the commit is forgotten", sql().wrap(&["tx.commit"], hook!(|mut caller, args| caller.call("tx.rollback", args).await))),
        fault("tx.shared", "surrogates use another connection", escaping("repo.saveSurrogate")),
        fault("tx.shared", "designs use another connection", escaping("repo.saveDesign")),
        fault("tx.shared", "the host's SQL uses another connection", escaping("host.writeBusinessRow")),
        fault("tx.autocommit", "a lone write is never committed", sql().wrap(&["repo.save*"], hook!(|mut caller, args| {
            if caller.notes.in_transaction() {
                return caller.pass(args).await;
            }
            caller.call("tx.begin", json!({})).await?;
            let outcome = caller.pass(args).await;
            caller.call("tx.rollback", json!({})).await?;
            outcome
        }))),
        fault("tx.nested-joins", "the facade commits the caller's transaction", committing_early(&[START, EXECUTE])),
        fault("tx.nested-joins", "the engine commits the caller's transaction", committing_early(&["engine.*"])),
        fault("tx.caller-owns", "the engine opens transactions unasked", sql().host(|host| host["transactions"] = json!(true))),
        fault("tx.wraps", "the template is never used", sql().host(|host| host["transactions"] = json!(false))),
        fault("tx.wraps", "the engine's start is not wrapped", unwrapped("engine.start")),
        fault("tx.wraps", "the engine's jump is not wrapped", unwrapped("engine.jumpToTask")),
        fault("tx.after-commit", "events go out before the commit", sql().host(|host| host["afterCommit"] = json!(false))),
        fault("tx.after-commit", "events wait for a hook that is not there", sql().wrap(&["host.journal"], hook!(|mut caller, args| {
            let mut journal = caller.value("host.journal", args).await?;
            if caller.notes.host()["afterCommit"] == false {
                super::retain(&mut journal, |entry| entry["kind"] != "event");
            }
            Ok(Outcome::Value(journal))
        }))),
        fault("tx.memory-passthrough", "memory refuses the wrapper", stack().wrap(&["tx.begin"], hook!(|_, _| Ok(Outcome::Error("not supported".into()))))),
        fault("tx.releases", "a commit keeps its connection", leaking("tx.commit")),
        fault("tx.releases", "a rollback keeps its connection", leaking("tx.rollback")),
    ]
}
