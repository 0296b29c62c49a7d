//! Wrong ways to make, read and list copies.

use jeeflow_reference::{
    model::{CcRecord, Time},
    rules::actor::from_argument,
};
use jeeflow_tck::operations::Outcome;
use serde_json::{Value, json};

use super::{
    COPY, Fault, IF_ABSENT, MARK_READ, elements, entries, fault, lists::COPYING, repeat_entries,
    retain, stack, text,
};
use crate::{
    caller::{refusal, success},
    repo::{Repo, typed},
    variant::{Stores, Variant},
};

const PAGE: &str = "repo.pageCcInstances";
const MARK: &str = "repo.updateCcStatus";
const LIST: &str = "processInstance/ccList";

pub fn all() -> Vec<Fault> {
    [entrances(), repeats(), defaults(), reading(), owners()].into_iter().flatten().collect()
}

/// Inserts a row for each person named, unless an existing copy `counts` as theirs.
fn deduping(variant: Variant, counts: fn(&CcRecord, &Value, &str) -> bool) -> Variant {
    variant.layer(
        &[IF_ABSENT],
        hook!(|repo, args| {
            let copies = repo.records().await?.cc_records;
            let mut people = from_argument(&args["actors"]);
            people.retain(|person| !copies.iter().any(|copy| counts(copy, &args, person)));
            repo.insert_copies(&args["instanceId"], &people).await?;
            Ok(json!(people))
        }),
    )
}

fn is_on(copy: &CcRecord, args: &Value) -> bool {
    args["instanceId"] == json!(copy.instance_id)
}

/// Changes the existing copy of each person who is named again.
fn refreshing(variant: Variant, change: fn(&mut CcRecord, Time)) -> Variant {
    variant.layer(
        &[IF_ABSENT],
        hook!(|repo, args| {
            for mut copy in repo.copies(&args["instanceId"]).await? {
                if from_argument(&args["actors"]).contains(&copy.actor) {
                    change(&mut copy, repo.context.clock.now());
                    repo.rewrite(copy.id, Some(copy));
                }
            }
            repo.pass(args).await
        }),
    )
}

/// Stores what it should, and reports `report(the people named, the people added)`.
fn reporting(variant: Variant, report: fn(Vec<String>, Vec<String>) -> Vec<String>) -> Variant {
    variant.layer(
        &[IF_ABSENT],
        hook!(|repo, args| {
            let named = from_argument(&args["actors"]);
            Ok(json!(report(named, typed(&repo.pass(args).await?))))
        }),
    )
}

#[rustfmt::skip]
fn entrances() -> Vec<Fault> {
    let mut faults = Vec::new();
    for entrance in COPYING {
        faults.extend([
            ("cc.three-entrances", "makes no copies", entrance.in_use().layer(&[IF_ABSENT], hook!(|_, _| Ok(json!([]))))),
            ("cc.event-per-new-actor", "fires no event", reporting(entrance.in_use(), |_, _| Vec::new())),
            ("cc.event-per-new-actor", "fires once for the whole list", reporting(entrance.in_use(), |_, added| added.into_iter().take(1).collect())),
            ("cc.all-blank", "'' splits into one empty recipient", entrance.misreading(|given| if given == "" { json!([EMPTY]) } else { given }).layer(&[IF_ABSENT], hook!(|repo, args| {
                if args["actors"] != json!([EMPTY]) {
                    return repo.pass(args).await;
                }
                repo.insert_copies(&args["instanceId"], &[String::new()]).await.map(|()| json!([""]))
            }))),
        ].map(|(rule, name, variant)| entrance.fault(rule, name, variant)));
    }
    // A start comes first, so nobody can be named again there.
    for entrance in COPYING.into_iter().skip(1) {
        faults.extend([
            ("cc.three-entrances", "inserts without asking who has a copy", deduping(entrance.in_use(), |_, _, _| false)),
            ("cc.event-per-new-actor", "fires for everyone named", reporting(entrance.in_use(), |named, _| named)),
            ("cc.event-per-new-actor", "fires for everyone if anyone is new", reporting(entrance.in_use(), |named, added| if added.is_empty() { added } else { named })),
            ("cc.event-per-new-actor", "fires for everyone if nobody is new", reporting(entrance.in_use(), |named, added| if added.is_empty() { named } else { added })),
            ("cc.dedup-keeps-read-state", "makes a read copy unread", refreshing(entrance.in_use(), |copy, _| copy.state = 0)),
            ("cc.dedup-keeps-times", "touches the old copy", refreshing(entrance.in_use(), |copy, now| copy.audit.update_time = Some(now))),
        ].map(|(rule, name, variant)| entrance.fault(rule, name, variant)));
    }
    let for_blanks = || stack().during(|call| !entries(&call.args["actorIds"]).is_empty() && from_argument(&call.args["actorIds"]).is_empty());
    faults.extend([
        fault("cc.all-blank", "createCCInstance succeeds for blanks", for_blanks().wrap(&[COPY], hook!(|_, _| Ok(success())))),
        fault("cc.all-blank", "createCCInstance has a new message for blanks", for_blanks().wrap(&[COPY], hook!(|_, _| Ok(refusal("抄送人不能为空"))))),
        fault("cc.event-per-new-actor", "the repository and the funnel both fire", stack().journal(|journal, _| repeat_entries(journal, 2, |entry| entry["code"] == 4))),
    ]);
    faults
}

/// Carries a blank person past the reference's own checks.
const EMPTY: &str = "(empty)";

#[rustfmt::skip]
fn repeats() -> Vec<Fault> {
    vec![
        fault("cc.dedup", "never dedups", deduping(stack(), |_, _, _| false)),
        fault("cc.dedup", "dedups across instances", deduping(stack(), |copy, _, person| copy.actor == person)),
        fault("cc.dedup", "a read copy does not count", deduping(stack(), |copy, args, person| is_on(copy, args) && copy.actor == person && copy.state == 0)),
        fault("cc.dedup", "another sender's copy does not count", deduping(stack(), |copy, args, person| is_on(copy, args) && copy.actor == person && args["creator"] == json!(copy.audit.create_user))),
        fault("cc.dedup", "part of a name counts", deduping(stack(), |copy, args, person| is_on(copy, args) && copy.actor.contains(person))),
        fault("cc.dedup", "one repeat drops the whole list", deduping(stack(), |copy, args, _| is_on(copy, args) && from_argument(&args["actors"]).contains(&copy.actor))),
        fault("cc.dedup-keeps-read-state", "a repeat marks the copy read", refreshing(stack(), |copy, _| copy.state = 1)),
        fault("cc.dedup-keeps-times", "a repeat renews the creation time", refreshing(stack(), |copy, now| copy.audit.create_time = Some(now))),
        fault("cc.returns-new-subset", "returns everyone named", reporting(stack(), |named, _| named)),
        fault("cc.returns-new-subset", "findCcActorIds leaves out readers", stack().layer(&["repo.findCcActorIds"], hook!(|repo, args| {
            Ok(repo.copies(&args["instanceId"]).await?.into_iter().filter(|copy| copy.state == 0).map(|copy| copy.actor).collect())
        }))),
        fault("cc.legacy-duplicates", "a write cleans old duplicates up", stack().layer(&[IF_ABSENT], hook!(|repo, args| {
            let mut seen = std::collections::HashSet::new();
            let copies = repo.copies(&args["instanceId"]).await?;
            copies.into_iter().filter(|copy| !seen.insert(copy.actor.clone())).for_each(|copy| repo.rewrite(copy.id, None));
            repo.pass(args).await
        }))),
        fault("cc.legacy-duplicates", "the page selects DISTINCT", stack().on(Stores::Sql).repo_result(&[PAGE], |page| page["rows"].as_array_mut().into_iter().for_each(Vec::dedup))),
        fault("cc.legacy-duplicates", "the total counts DISTINCT", stack().on(Stores::Sql).repo_result(&[PAGE], |page| {
            page["total"] = json!(elements(&page["rows"]).map(|row| text(&row["id"])).collect::<std::collections::HashSet<_>>().len());
        })),
    ]
}

#[rustfmt::skip]
fn defaults() -> Vec<Fault> {
    vec![
        fault("cc.default-methods", "the default dedups", stack().host(|host| host["defaultCcMethods"] = json!(false))),
        fault("cc.default-methods", "the default passes the list on untidied", stack().wrap(&[IF_ABSENT], hook!(|mut caller, args| {
            let tidy = json!(from_argument(&args["actors"]));
            caller.call("repo.createCcInstance", args).await?;
            Ok(Outcome::Value(tidy))
        }))),
    ]
}

/// Marks the copies for which `is_meant(copy, the arguments)`.
fn marking(is_meant: fn(&CcRecord, &Value) -> bool) -> Variant {
    stack().layer(
        &[MARK],
        hook!(|repo, args| {
            for copy in
                repo.records().await?.cc_records.into_iter().filter(|copy| is_meant(copy, &args))
            {
                repo.rewrite(copy.id, Some(CcRecord { state: 1, ..copy }));
            }
            Ok(Value::Null)
        }),
    )
}

#[rustfmt::skip]
fn reading() -> Vec<Fault> {
    fn reader(args: &Value) -> &str {
        text(&args["actor"]).trim()
    }
    vec![
        fault("cc.read-trimmed", "the repository does not trim the reader", marking(|copy, args| is_on(copy, args) && args["actor"] == copy.actor)),
        fault("cc.read-trimmed", "marks the reader's copy of every instance", marking(|copy, args| copy.actor == reader(args))),
        fault("cc.read-trimmed", "matches the reader by prefix", marking(|copy, args| is_on(copy, args) && copy.actor.starts_with(reader(args)))),
        fault("cc.read-blank", "marks an old blank row", marking(|copy, args| is_on(copy, args) && copy.actor == reader(args))),
        fault("cc.read-blank", "tests for empty before trimming", marking(|copy, args| is_on(copy, args) && args["actor"] != "" && copy.actor == reader(args))),
        fault("cc.read-blank", "a blank reader is no condition", marking(|copy, args| is_on(copy, args) && (reader(args).is_empty() || copy.actor == reader(args)))),
        fault("cc.read-blank", "a blank reader is the demo user", stack().arg(&[MARK_READ], "operator", |given| if given == "" { json!("user1") } else { given })),
    ]
}

fn is_about_owner(condition: &Value) -> bool {
    condition["column"] == "cc.actor_id"
}

fn owner_condition(query: &Value) -> Option<&Value> {
    elements(&query["conditions"])
        .find(|condition| is_about_owner(condition))
        .map(|condition| &condition["value"])
}

/// The page as it is with the owner left out of the query.
async fn everyones(repo: Repo<'_>) -> jeeflow_reference::Result<Value> {
    let people: Vec<_> =
        repo.records().await?.cc_records.into_iter().map(|copy| copy.actor).collect();
    repo.pass(json!({"conditions": [{"column": "cc.actor_id", "operator": "IN", "value": people}]}))
        .await
}

/// A page that lists everyone's copies for a query that `slips` past its guard.
fn leaking_from(variant: Variant, slips: fn(&Value) -> bool) -> Variant {
    variant.layer(
        &[PAGE],
        hook!(|repo, query| if slips(&query) {
            everyones(repo).await
        } else {
            repo.pass(query).await
        }),
    )
}

fn leaking(slips: fn(&Value) -> bool) -> Variant {
    leaking_from(stack(), slips)
}

#[rustfmt::skip]
fn owners() -> Vec<Fault> {
    fn is_spaces(value: &Value) -> bool {
        !text(value).is_empty() && text(value).trim().is_empty()
    }
    vec![
        fault("cc.owner-required", "no owner is no condition", leaking(|query| query["owner"].is_null() && query["conditions"] == json!([]))),
        fault("cc.owner-required", "an empty owner is no condition", leaking(|query| query["owner"] == "" && owner_condition(query).is_none())),
        fault("cc.owner-required", "an owner of spaces passes the guard", leaking(|query| is_spaces(&query["owner"]) && owner_condition(query).is_none())),
        fault("cc.owner-required", "a null condition passes the guard", leaking(|query| query["owner"].is_null() && owner_condition(query).is_some_and(Value::is_null))),
        fault("cc.owner-required", "a condition of spaces passes the guard", leaking(|query| query["owner"].is_null() && owner_condition(query).is_some_and(is_spaces))),
        fault("cc.owner-required", "an empty list passes the guard", leaking(|query| query["owner"].is_null() && owner_condition(query) == Some(&json!([])))),
        fault("cc.owner-required", "any cc column passes the guard", leaking(|query| query["owner"].is_null() && owner_condition(query).is_none() && text(&query["conditions"][0]["column"]).starts_with("cc."))),
        fault("cc.owner-required", "the total ignores the guard", stack().layer(&[PAGE], hook!(|repo, query| {
            let is_ownerless = text(&query["owner"]).is_empty() && owner_condition(&query).is_none();
            let mut page = repo.pass(query).await?;
            if is_ownerless {
                page["total"] = everyones(repo).await?["total"].take();
            }
            Ok(page)
        }))),
        fault("cc.owner-two-forms", "only the argument counts", stack().repo_args(&[PAGE], |query| retain(&mut query["conditions"], |condition| !is_about_owner(condition)))),
        fault("cc.owner-two-forms", "only the condition counts", stack().repo_args(&[PAGE], |query| query["owner"] = Value::Null)),
        fault("cc.owner-two-forms", "only the first condition can name the owner", stack().repo_args(&[PAGE], |query| {
            if !is_about_owner(&query["conditions"][0]) {
                retain(&mut query["conditions"], |condition| !is_about_owner(condition));
            }
        })),
        fault("cc.owner-two-forms", "the condition passes the guard but filters nothing", leaking(|query| owner_condition(query).is_some_and(|owner| !text(owner).trim().is_empty()))),
        fault("cc.owner-same-answer", "memory alone ignores case", stack().on(Stores::MemoryBesideSql).repo_args(&[PAGE], |query| query["owner"] = json!(query["owner"].as_str().map(str::to_lowercase)))),
        fault("cc.list-own-only", "the facade leaves the owner out", leaking_from(stack().during(|call| call.name == LIST), |_| true)),
        fault("cc.list-own-only", "a filter replaces the operator", stack().during(|call| call.name == LIST).repo_args(&[PAGE], |query| {
            if owner_condition(query).is_some() {
                query["owner"] = Value::Null;
            }
        })),
        fault("cc.list-own-only", "a blank operator lists everything", leaking_from(stack().during(|call| is_spaces(&call.args["operator"])).arg(&[LIST], "operator", |_| json!(EMPTY)), |_| true)),
    ]
}
