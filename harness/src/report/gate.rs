//! Decides whether a report lets a build through.

use std::{collections::BTreeMap, fmt};

use super::{CaseResult, Divergence, Report, Status, Target};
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
        }
    }
}

impl Report {
    /// The weakest level that gates a stack.
    pub fn gate_of(&self, stack: &str) -> Level {
        if stack == REFERENCE { Level::Open } else { self.gate }
    }

    /// Whether every case that could run has a verdict.
    pub fn is_conclusive(&self) -> bool {
        self.complete && self.results.iter().all(|result| result.status != Status::Error)
    }

    /// Every reason why the gate does not hold.
    pub fn breaches(&self) -> Vec<Breach<'_>> {
        let failures = self.results.iter().filter(|result| {
            result.status == Status::Fail && result.level <= self.gate_of(&result.stack)
        });
        let divergences = self
            .divergences
            .iter()
            .filter(|divergence| self.gate_of(&divergence.stack) == Level::Open);
        let unjudged = self.targets.iter().filter(|target| self.is_unjudged(target));
        (failures.map(Breach::Failure))
            .chain(divergences.map(Breach::Divergence))
            .chain(unjudged.map(Breach::NothingJudged))
            .collect()
    }

    /// A stack must be judged somewhere, and on each requested database that any selected case is meant for.
    fn is_unjudged(&self, target: &Target) -> bool {
        let of_stack = || self.results.iter().filter(|result| result.stack == target.stack);
        let here = || of_stack().filter(|result| result.db == target.db);
        let is_refused =
            target.requested && here().any(|result| result.status == Status::Unsupported);
        let has_run =
            |result: &CaseResult| result.status.is_judged() || result.status == Status::Error;
        self.complete
            && !here().any(has_run)
            && (is_refused || (self.shard.is_none() && !of_stack().any(has_run)))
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

    /// Puts the lists in their stated order, so that equal findings make equal reports.
    pub(crate) fn sort(&mut self) {
        self.targets.sort_by(|left, right| {
            (&left.stack, left.kind, &left.db).cmp(&(&right.stack, right.kind, &right.db))
        });
        self.results.sort_by(|left, right| {
            (&left.stack, &left.case, &left.db).cmp(&(&right.stack, &right.case, &right.db))
        });
        self.divergences
            .sort_by(|left, right| (&left.stack, &left.case).cmp(&(&right.stack, &right.case)));
    }
}
