//! Checks a driver itself, so that its faults are not blamed on its stack.

mod probe;
mod samples;

use std::collections::BTreeSet;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

pub use self::probe::Shortfall;
use self::{
    probe::{Checked, Probe, fault},
    samples::{AWKWARD_TEXT, BIG_ID, PLAIN_TEXT, SMALL_ID},
};
use crate::{
    Result,
    database::Scratch,
    operations::{
        Operation, Outcome, capability,
        session::{Declared, Execute, Flow},
    },
    suggest,
    suite::Suite,
    target::{Profile, Stack},
};

const FARTHEST_ZONE_MINUTES: u32 = 14 * 60;

/// How a driver did on one check.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// What was checked.
    pub check: &'static str,
    /// Why it did not pass, if it did not.
    pub shortfall: Option<Shortfall>,
}

impl Finding {
    /// Whether the driver failed the check.
    pub fn is_fault(&self) -> bool {
        matches!(self.shortfall, Some(Shortfall::Fault(_)))
    }
}

type Check = for<'a> fn(&'a mut Probe<'_>) -> BoxFuture<'a, Checked>;

const CHECKS: [(&str, Check); 7] = [
    ("values keep their types", |probe| Box::pin(typed_values(probe))),
    ("Chinese text survives", |probe| Box::pin(text(probe))),
    ("big ids survive", |probe| Box::pin(big_ids(probe))),
    ("rows go to the given database", |probe| Box::pin(given_database(probe))),
    ("a reset isolates cases", |probe| Box::pin(isolation(probe))),
    ("errors are reported", |probe| Box::pin(errors(probe))),
    ("an unknown operation is `broken`", |probe| Box::pin(unknown_operation(probe))),
];

/// Runs every check, each in a session of its own. None if the stack lacks this kind of store.
pub async fn check_driver(
    stack: &dyn Stack,
    scratch: &mut Scratch,
) -> Result<Option<Vec<Finding>>> {
    let profile = stack.describe(scratch.address()).await?;
    let Some(capabilities) = &profile.capabilities else { return Ok(None) };
    let finding = |check, checked: Checked| Finding { check, shortfall: checked.err() };
    let mut findings = vec![
        finding("hello describes the stack", description(&profile)),
        finding("capabilities have known names", known_names(capabilities)),
    ];
    for (name, check) in CHECKS {
        let mut probe = Probe { session: stack.open().await?, scratch, capabilities };
        let checked = match probe.reset().await {
            Ok(()) => check(&mut probe).await,
            not_reset => not_reset,
        };
        findings.push(finding(name, checked));
    }
    Ok(Some(findings))
}

fn description(Profile { name, version, utc_offset_minutes, .. }: &Profile) -> Checked {
    if name.trim().is_empty() || version.trim().is_empty() {
        return fault("reports show `name` and `version`, so neither may be blank".into());
    }
    if utc_offset_minutes.unsigned_abs() > FARTHEST_ZONE_MINUTES {
        return fault(format!("no time zone is {utc_offset_minutes} minutes ahead of UTC"));
    }
    Ok(())
}

fn known_names(capabilities: &BTreeSet<String>) -> Checked {
    let known = capability::all(Suite::built_in_rules()?.values());
    let unknown: Vec<_> = (capabilities.difference(&known))
        .map(|name| suggest::unknown("capability", name, known.iter().map(String::as_str)))
        .collect();
    if !unknown.is_empty() {
        return fault(unknown.join("\n"));
    }
    let is_work = |name: &str| name.starts_with("repo.") || name == Flow::NAME;
    if !Operation::all().any(|op| is_work(op.name) && capabilities.contains(op.name)) {
        return fault("it lists no repository operation and no facade, so no case can run".into());
    }
    Ok(())
}

async fn typed_values(probe: &mut Probe<'_>) -> Checked {
    for sample in probe.samples()? {
        let record = sample.record(SMALL_ID, PLAIN_TEXT);
        let keys = record.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
        probe.round_trip(sample, &record, &keys.collect::<Vec<_>>()).await?;
    }
    Ok(())
}

async fn text(probe: &mut Probe<'_>) -> Checked {
    for sample in probe.samples()? {
        let record = sample.record(SMALL_ID, AWKWARD_TEXT);
        probe.round_trip(sample, &record, &[sample.text_key]).await?;
    }
    Ok(())
}

async fn big_ids(probe: &mut Probe<'_>) -> Checked {
    for sample in probe.samples()? {
        probe.round_trip(sample, &sample.record(BIG_ID, PLAIN_TEXT), &["id"]).await?;
    }
    Ok(())
}

async fn given_database(probe: &mut Probe<'_>) -> Checked {
    if !probe.scratch.address().kind.is_sql() {
        return Err(Shortfall::NotChecked("it applies to SQL stores"));
    }
    for sample in probe.samples()? {
        probe.value(sample.save, sample.record(SMALL_ID, PLAIN_TEXT)).await?;
        if probe.scratch.read(sample.table).await?.is_empty() {
            return fault(format!(
                "after {} the kit sees no row. Connect to the database that host.reset names, \
                 and commit each call outside a transaction",
                sample.save
            ));
        }
    }
    Ok(())
}

async fn isolation(probe: &mut Probe<'_>) -> Checked {
    for sample in probe.samples()? {
        probe.round_trip(sample, &sample.record(SMALL_ID, PLAIN_TEXT), &[]).await?;
        probe.reset().await?;
        let found = probe.find(sample, &SMALL_ID.into()).await?;
        if !found.is_null() {
            return fault(format!("after a reset {} should give null: {found}", sample.find));
        }
    }
    Ok(())
}

async fn errors(probe: &mut Probe<'_>) -> Checked {
    let mut was_refused = false;
    if probe.has(Execute::NAME) {
        match probe.send(Execute::NAME, json!({"taskId": SMALL_ID, "operator": "ann"})).await?? {
            Outcome::Error(message) if !message.is_empty() => was_refused = true,
            other => {
                return wrong("an `error` with a message", "a task that does not exist", other);
            }
        }
    }
    if probe.has(Flow::NAME) {
        match probe.send(Flow::NAME, json!({"action": "no/suchAction", "args": {}})).await?? {
            Outcome::Value(envelope) if envelope["code"].as_i64().is_some_and(|code| code != 0) => {
                was_refused = true;
            }
            other => return wrong("a failure envelope as `value`", "an unknown action", other),
        }
    }
    // A repository must either refuse a second record with the same id, or store it.
    for sample in probe.samples().unwrap_or_default() {
        probe.value(sample.save, sample.record(SMALL_ID, PLAIN_TEXT)).await?;
        match probe.send(sample.save, sample.record(SMALL_ID, "second")).await?? {
            Outcome::Error(message) if !message.is_empty() => was_refused = true,
            Outcome::Value(_)
                if probe.find(sample, &SMALL_ID.into()).await?[sample.text_key] != PLAIN_TEXT => {}
            other => {
                let call = format!("{} with an id in use, which stored nothing", sample.save);
                return wrong("an `error` with a message", &call, other);
            }
        }
    }
    was_refused.then_some(()).ok_or(Shortfall::NotChecked("the stack refused none of the calls"))
}

fn wrong(expected: &str, call: &str, outcome: Outcome) -> Checked {
    fault(format!("expected {expected} for {call}, and got {}", json!(outcome)))
}

async fn unknown_operation(probe: &mut Probe<'_>) -> Checked {
    let call = "repo.noSuchOperation";
    match probe.send(call, Value::Object(Default::default())).await? {
        Ok(outcome) => wrong("`broken`", call, outcome),
        // A driver that has died gives no answer either, but cannot go on.
        Err(error) => probe.reset().await.map_err(|_| error.into()),
    }
}
