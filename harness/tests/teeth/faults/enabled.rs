//! Wrong ways to read, restore and write `enabled`.

use jeeflow_reference::{Error, Result, storage::SqlPool};
use serde_json::{Value, json};

use super::{
    Fault, LOOKUP, fault,
    lookup::{Lookup, RIGHT, in_each_scope, looking_up},
    stack, text,
};
use crate::{
    caller::refusal,
    repo::Repo,
    variant::{Stores, Variant},
};

type IsOn = fn(&Value) -> bool;

pub fn all() -> Vec<Fault> {
    [reading(), restoring(), writing(), writing_in_sql()].into_iter().flatten().collect()
}

#[rustfmt::skip]
fn reading() -> Vec<Fault> {
    let readings: [(&str, &str, IsOn); 9] = [
        ("enabled.integer-only", "any integer but 0 is on", |flag| flag.as_i64().is_some_and(|flag| flag != 0)),
        ("enabled.integer-only", "any positive integer is on", |flag| flag.as_i64() >= Some(1)),
        ("enabled.integer-only", "read as a byte", |flag| flag.as_i64().is_some_and(|flag| flag as u8 == 1)),
        ("enabled.integer-only", "1.0 equals 1", |flag| flag.as_f64() == Some(1.0)),
        ("enabled.integer-only", "true equals 1", |flag| *flag == 1 || *flag == true),
        ("enabled.integer-only", "null defaults to on", |flag| *flag == 1 || flag.is_null()),
        ("enabled.integer-only", "junk defaults to on", |flag| *flag == 1 || flag.as_str().is_some_and(|flag| flag.parse::<f64>().is_err())),
        ("enabled.no-other-hydration", "memory restores text", |flag| *flag == 1 || *flag == "1"),
        ("enabled.no-other-hydration", "memory casts text", |flag| *flag == 1 || text(flag).trim().parse() == Ok(1)),
    ];
    readings.into_iter().flat_map(|(rule, name, is_on)| in_each_scope(rule, name, Lookup { is_on, ..RIGHT }, Stores::Memory)).collect()
}

/// Puts a row's `enabled` back as the driver gave it.
async fn unrestored(repo: Repo<'_>, mut row: Value) -> Result<Value> {
    let SqlPool::Sqlite(pool) = repo.context.pool().await? else {
        unreachable!("faults run on SQLite")
    };
    let query =
        "SELECT enabled FROM wf_process_surrogate WHERE id = ? AND typeof(enabled) = 'text'";
    let raw = sqlx::query_scalar::<_, String>(query).bind(text(&row["id"]).to_owned());
    if let Some(raw) = raw.fetch_optional(&pool).await.map_err(Error::internal)? {
        row["enabled"] = raw.into();
    }
    Ok(row)
}

#[rustfmt::skip]
fn restoring() -> Vec<Fault> {
    let casting = |name: &str, is_on: IsOn| {
        let wrong = Lookup { is_on, ..RIGHT };
        fault("enabled.hydrate-strict", name, looking_up(wrong, wrong).on(Stores::Sql))
    };
    vec![
        fault("enabled.hydrate", "the lookup judges the driver's text", stack().on(Stores::Sql).layer(&[LOOKUP], hook!(|repo, args| {
            let row = unrestored(repo, repo.pass(args).await?).await?;
            Ok(if row["enabled"] == 1 { row } else { Value::Null })
        }))),
        fault("enabled.hydrate", "only the lookup restores text", stack().on(Stores::Sql).layer(&["repo.findSurrogateById"], hook!(|repo, args| unrestored(repo, repo.pass(args).await?).await))),
        casting("trims first", |flag| *flag == 1 || text(flag).trim_matches(' ') == "1"),
        casting("its $ lets a newline through", |flag| *flag == 1 || *flag == "1\n"),
        casting("allows leading zeros", |flag| *flag == 1 || text(flag).trim_start_matches('0') == "1"),
        casting("allows a plus sign", |flag| *flag == 1 || *flag == "+1"),
        casting("casts through a float", |flag| *flag == 1 || text(flag).contains('.') && text(flag).parse() == Ok(1.0)),
        casting("reads the leading digits", |flag| *flag == 1 || text(flag).trim_end_matches(char::is_alphabetic) == "1"),
    ]
}

fn is_junk(given: &Value) -> bool {
    given.as_str().is_some_and(|given| given.trim().parse::<i32>().is_err())
}

/// A stack whose `name` stores `stored` for an `enabled` that `picks`.
fn storing(name: &'static str, picks: IsOn, stored: i32) -> Variant {
    stack().args(&[name], move |args| {
        if picks(&args["enabled"]) {
            args["enabled"] = json!(stored);
        }
    })
}

#[rustfmt::skip]
fn writing() -> Vec<Fault> {
    let mut faults = Vec::new();
    for action in ["processSurrogate/save", "processSurrogate/update"] {
        faults.extend([
            ("enabled.write-default", "stores 0 when it is left out", storing(action, Value::is_null, 0)),
            ("enabled.write-junk", "takes '' for left out", storing(action, |given| *given == "", 1)),
            ("enabled.write-junk", "falls back to the default for junk", storing(action, |given| is_junk(given) && *given != "", 1)),
            ("enabled.write-junk", "reads the leading digits", storing(action, |given| is_junk(given) && text(given).starts_with('1'), 1)),
            ("enabled.write-junk", "takes \"1\" for junk", storing(action, |given| *given == "1", 0)),
            ("enabled.write-junk", "refuses junk", stack().during(|call| is_junk(&call.args["enabled"])).wrap(&[action], hook!(|_, _| Ok(refusal("enabled 非法"))))),
            ("enabled.write-boolean", "takes true for junk", storing(action, |given| *given == true, 0)),
            ("enabled.write-boolean", "takes false for left out", storing(action, |given| *given == false, 1)),
        ].map(|(rule, name, variant)| fault(rule, format!("{action} {name}"), variant)));
    }
    faults.push(fault("enabled.write-default", "an update keeps the old value when it is left out", stack().during(|call| call.args["enabled"].is_null()).layer(&["repo.updateSurrogate"], hook!(|repo, mut row| {
        row["enabled"] = repo.call("repo.findSurrogateById", json!({"id": row["id"]})).await?["enabled"].clone();
        repo.pass(row).await
    }))));
    faults
}

#[rustfmt::skip]
fn writing_in_sql() -> Vec<Fault> {
    ["repo.saveSurrogate", "repo.updateSurrogate"].into_iter().flat_map(|write| {
        [
            ("stores 0 when it is missing", storing(write, Value::is_null, 0)),
            ("casts junk", storing(write, |given| is_junk(given) && text(given).starts_with('1'), 1)),
            ("takes true for junk", storing(write, |given| *given == true, 0)),
        ].map(|(name, variant)| fault("enabled.write-in-sql", format!("{write} {name}"), variant.on(Stores::Sql)))
    }).collect()
}
