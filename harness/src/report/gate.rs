//! Decides whether a report lets a build through.

use std::{collections::HashSet, fmt};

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
    fn gate_of(&self, stack: &str) -> Level {
        if stack == REFERENCE { Level::Open } else { self.gate }
    }

    /// Whether the gate counts a result's level.
    pub(crate) fn gates(&self, result: &CaseResult) -> bool {
        result.level <= self.gate_of(&result.stack)
    }

    /// Whether the gate counts a stack's divergences.
    pub(crate) fn gates_divergences(&self, stack: &str) -> bool {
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
        let here = || self.results_of(target);
        let unsupported = || here().filter(|result| result.status == Status::Unsupported);
        let is_refused = target.requested && unsupported().next().is_some();
        let has_run =
            |result: &CaseResult| result.status.is_judged() || result.status == Status::Error;
        if !self.complete || here().any(has_run) {
            false
        } else if is_refused {
            // An unsupported result has a message only if the baseline lists it.
            unsupported().any(|result| result.message.is_none())
        } else {
            self.shard.is_none() && !of_stack().any(has_run)
        }
    }
}
