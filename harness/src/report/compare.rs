//! What changed between two reports.

use std::collections::{BTreeMap, BTreeSet};

use super::{CaseResult, Report, Status};
use crate::{Error, Result};

/// A way in which a result moved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    Regressed,
    NewlyUnsupported,
    NoVerdict,
    FailsDifferently,
    /// Fails, and had no verdict before.
    NewlyFailing,
    Fixed,
    NewlyPassing,
    NoLongerRun,
}

impl Change {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Regressed => "Regressed",
            Self::NewlyUnsupported => "Newly unsupported",
            Self::NoVerdict => "No verdict now",
            Self::FailsDifferently => "Fails differently",
            Self::NewlyFailing => "Newly judged, and failing",
            Self::Fixed => "Fixed",
            Self::NewlyPassing => "Newly judged, and passing",
            Self::NoLongerRun => "No longer run",
        }
    }
}

pub(crate) struct Comparison<'a> {
    /// The later result of each case that moved, or the earlier if there is no later.
    pub changes: BTreeMap<Change, Vec<&'a CaseResult>>,
    pub unchanged: usize,
}

/// Compares stacks of the same name, or the one `pair` of an earlier and a later stack.
pub(crate) fn compare<'a>(
    before: &'a Report,
    after: &'a Report,
    pair: Option<(&str, &str)>,
) -> Result<Comparison<'a>> {
    let earlier = index(before, pair.map(|(stack, _)| stack))?;
    let later = index(after, pair.map(|(_, stack)| stack))?;
    if !later.keys().any(|key| earlier.contains_key(key)) {
        return Err(Error::Input(
            "the reports have no case on the same stack and database; \
             to compare stacks with different names, give --stack OLD=NEW"
                .into(),
        ));
    }
    let races: BTreeSet<_> =
        after.cases.iter().filter(|case| case.race).map(|case| &case.id).collect();
    let mut comparison = Comparison { changes: BTreeMap::new(), unchanged: 0 };
    for (key, &new) in &later {
        match change(earlier.get(key).copied(), new, races.contains(&new.case)) {
            Some(change) => comparison.changes.entry(change).or_default().push(new),
            None => comparison.unchanged += 1,
        }
    }
    for (key, &old) in &earlier {
        if old.status.is_judged() && !later.contains_key(key) {
            comparison.changes.entry(Change::NoLongerRun).or_default().push(old);
        }
    }
    Ok(comparison)
}

/// A stack, unless only one is compared, then a case and a database.
type Key<'a> = (Option<&'a str>, &'a str, &'a str);

fn index<'a>(report: &'a Report, only: Option<&str>) -> Result<BTreeMap<Key<'a>, &'a CaseResult>> {
    let stacks: BTreeSet<_> = report.targets.iter().map(|target| target.stack.as_str()).collect();
    if let Some(stack) = only.filter(|stack| !stacks.contains(stack)) {
        let stacks = Vec::from_iter(stacks).join(", ");
        return Err(Error::Input(format!("no stack `{stack}` in a report that has {stacks}")));
    }
    let chosen = report.results.iter().filter(|result| only.is_none_or(|it| it == result.stack));
    Ok(chosen
        .map(|result| {
            let stack = only.is_none().then_some(result.stack.as_str());
            ((stack, result.case.as_str(), result.db.as_str()), result)
        })
        .collect())
}

fn change(old: Option<&CaseResult>, new: &CaseResult, race: bool) -> Option<Change> {
    use Status::{Error, Fail, Known, Pass, Unsupported};
    let mismatches = |result: &CaseResult| result.failure.as_ref().map(|it| it.mismatches.clone());
    let Some(old) = old.filter(|old| old.status.is_judged()) else {
        return match new.status {
            Pass => Some(Change::NewlyPassing),
            Known if new.failure.is_none() => Some(Change::NewlyPassing),
            Fail | Known => Some(Change::NewlyFailing),
            Error => Some(Change::NoVerdict),
            _ => None,
        };
    };
    match (old.status, new.status) {
        (Pass, Pass) => None,
        // A known race that passed again.
        (Pass, Known) if new.failure.is_none() => None,
        (Pass, Fail | Known) => Some(Change::Regressed),
        (_, Pass) => Some(Change::Fixed),
        (_, Fail | Known) => {
            (!race && mismatches(old) != mismatches(new)).then_some(Change::FailsDifferently)
        }
        (_, Unsupported) => Some(Change::NewlyUnsupported),
        (_, Error) => Some(Change::NoVerdict),
        _ => Some(Change::NoLongerRun),
    }
}
