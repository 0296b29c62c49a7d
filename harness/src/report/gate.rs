//! Decides whether a report lets a build through.

use std::{
    collections::{BTreeMap, HashSet},
    fmt,
};

use super::{CaseResult, Departure, DepartureKind, Divergence, Report, Status, Target};
use crate::{suite::Level, target::REFERENCE};

/// One reason why the gate does not hold.
#[derive(Debug, Clone, Copy)]
pub enum Breach<'a> {
    /// A case failed at a gated level.
    Failure(&'a CaseResult),
    /// A gated stack's databases disagree.
    Divergence(&'a Divergence),
    /// Nothing could be judged on a target that the user asked for.
    NothingJudged(&'a Target),
    /// The baseline no longer describes a stack.
    Departure(&'a Departure),
}

impl fmt::Display for Breach<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failure(result) => {
                write!(formatter, "{} on {} fails {}", result.stack, result.db, result.case)
            }
            Self::Divergence(divergence) => {
                write!(formatter, "{} diverges in {}", divergence.stack, divergence.case)
            }
            Self::NothingJudged(target) => {
                write!(formatter, "nothing was judged for {} on {}", target.stack, target.db)
            }
            Self::Departure(Departure { stack, case, db, message, .. }) => {
                let db = db.as_ref().map(|db| format!(" on {db}")).unwrap_or_default();
                let case = case.as_ref().map(|case| format!(", {case}")).unwrap_or_default();
                write!(formatter, "{stack}{db}{case}: {message}")
            }
        }
    }
}

impl Report {
    /// The weakest level that gates a stack.
    pub fn gate_of(&self, stack: &str) -> Level {
        if stack == REFERENCE { Level::Open } else { self.gate }
    }

    /// Whether the gate counts a result's level.
    pub fn gates(&self, result: &CaseResult) -> bool {
        result.level <= self.gate_of(&result.stack)
    }

    /// Whether the gate counts a stack's divergences.
    pub fn gates_divergences(&self, stack: &str) -> bool {
        self.gate_of(stack) == Level::Open
    }

    /// Whether every case that could run has a verdict.
    pub fn is_conclusive(&self) -> bool {
        self.complete && self.results.iter().all(|result| result.status != Status::Error)
    }

    /// Every reason why the gate does not hold.
    pub fn breaches(&self) -> Vec<Breach<'_>> {
        // A known case that fails differently is one breach, which its departure describes.
        let changed: HashSet<_> = (self.departures.iter())
            .filter(|departure| departure.kind == DepartureKind::Changed)
            .map(|departure| (&departure.stack, departure.db.as_ref(), departure.case.as_ref()))
            .collect();
        let failures = self.results.iter().filter(|result| {
            result.status == Status::Fail
                && self.gates(result)
                && !changed.contains(&(&result.stack, Some(&result.db), Some(&result.case)))
        });
        let divergences = self.divergences.iter().filter(|divergence| {
            divergence.known.is_none() && self.gates_divergences(&divergence.stack)
        });
        let unjudged = self.targets.iter().filter(|target| self.is_unjudged(target));
        (failures.map(Breach::Failure))
            .chain(divergences.map(Breach::Divergence))
            .chain(unjudged.map(Breach::NothingJudged))
            .chain(self.departures.iter().map(Breach::Departure))
            .collect()
    }

    /// A stack must be judged somewhere, and on each requested database that any selected case is meant for.
    fn is_unjudged(&self, target: &Target) -> bool {
        let of_stack = || self.results.iter().filter(|result| result.stack == target.stack);
        let here = || of_stack().filter(|result| result.db == target.db);
        let unsupported = || here().filter(|result| result.status == Status::Unsupported);
        let is_refused = unsupported().next().is_some();
        let is_baselined = is_refused && unsupported().all(|result| result.message.is_some());
        let has_run =
            |result: &CaseResult| result.status.is_judged() || result.status == Status::Error;
        self.complete
            && !here().any(has_run)
            && !is_baselined
            && ((is_refused && target.requested)
                || (self.shard.is_none() && !of_stack().any(has_run)))
    }

    /// How many of a target's results have each status, at one level or at all.
    pub fn tally(&self, target: &Target, level: Option<Level>) -> BTreeMap<Status, usize> {
        let mut tally = BTreeMap::new();
        let own = self
            .results
            .iter()
            .filter(|result| result.stack == target.stack && result.db == target.db);
        own.filter(|result| level.is_none_or(|level| result.level == level))
            .for_each(|result| *tally.entry(result.status).or_default() += 1);
        tally
    }

    /// Puts the lists in their stated order and drops repeats, so that equal findings make equal reports.
    pub(crate) fn sort(&mut self) {
        self.targets.sort_by(|left, right| {
            (&left.stack, left.kind, &left.db).cmp(&(&right.stack, right.kind, &right.db))
        });
        self.results.sort_by(|left, right| {
            (&left.stack, &left.case, &left.db).cmp(&(&right.stack, &right.case, &right.db))
        });
        self.divergences
            .sort_by(|left, right| (&left.stack, &left.case).cmp(&(&right.stack, &right.case)));
        self.rules.sort_by(|left, right| left.id.cmp(&right.id));
        self.rules.dedup_by(|left, right| left.id == right.id);
        self.cases.sort_by(|left, right| left.id.cmp(&right.id));
        self.cases.dedup_by(|left, right| left.id == right.id);
        self.departures.sort();
        self.departures.dedup();
    }
}
