//! The scores that every rendering shows, counted once.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::{CaseResult, Phase, Report, Status, Target};
use crate::suite::{Level, Rule};

/// The families on which the ports have drifted most. Reports show them first.
pub(crate) const CORE_FAMILIES: [&str; 4] = ["surrogate", "enabled", "actor", "cc"];

/// How some cases came out. Inapplicable ones are not counted.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Tally {
    pub total: usize,
    pub passed: usize,
    /// Known failures included, failures in set-up not.
    pub failed: usize,
    /// Failed in set-up, so the case's rule was never tested.
    pub blocked: usize,
    pub unsupported: usize,
    pub skipped: usize,
    pub errors: usize,
}

impl Tally {
    fn add(&mut self, result: &CaseResult) {
        let count = match result.status {
            Status::Inapplicable => return,
            Status::Pass => &mut self.passed,
            Status::Fail | Status::Known if result.phase == Some(Phase::Setup) => &mut self.blocked,
            Status::Fail | Status::Known => &mut self.failed,
            Status::Unsupported => &mut self.unsupported,
            Status::Skipped => &mut self.skipped,
            Status::Error => &mut self.errors,
        };
        *count += 1;
        self.total += 1;
    }

    /// Whether any case that applies was left out.
    pub fn is_partial(self) -> bool {
        self.unsupported + self.skipped > 0
    }

    pub fn judged(self) -> usize {
        self.passed + self.failed + self.blocked
    }
}

/// A tally for each level.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Score {
    pub must: Tally,
    pub should: Tally,
    pub open: Tally,
}

impl Score {
    fn add(&mut self, result: &CaseResult) {
        match result.level {
            Level::Must => self.must.add(result),
            Level::Should => self.should.add(result),
            Level::Open => self.open.add(result),
        }
    }

    pub fn levels(self) -> [Tally; 3] {
        [self.must, self.should, self.open]
    }
}

/// A target's standing on the `must` rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    /// No `must` case was judged.
    Untested,
    Passes,
    /// None fails, but some were unsupported or skipped.
    Partial,
    /// None fails, but a case or the run broke down.
    Broken,
    Fails,
}

impl Verdict {
    fn sign(self) -> &'static str {
        match self {
            Self::Untested => "–",
            Self::Passes => "✓",
            Self::Partial => "◐",
            Self::Broken => "!",
            Self::Fails => "✗",
        }
    }
}

/// One target's scores.
#[derive(Debug, Serialize)]
pub(crate) struct Column<'a> {
    pub target: &'a Target,
    pub score: Score,
    pub families: BTreeMap<&'a str, Score>,
    pub verdict: Verdict,
    pub sign: &'static str,
    /// The verdict in words.
    pub headline: &'static str,
}

/// The matrix of rule families against targets.
pub(crate) struct Overview<'a> {
    pub columns: Vec<Column<'a>>,
    /// The core families, then the rest by name.
    pub families: Vec<&'a str>,
    rules: HashMap<&'a str, &'a Rule>,
}

impl<'a> Overview<'a> {
    pub fn of(report: &'a Report) -> Self {
        let rules = report.rules.iter().map(|rule| (rule.id.as_str(), rule)).collect();
        let mut overview = Self { columns: Vec::new(), families: Vec::new(), rules };
        let mut scores: HashMap<_, (Score, BTreeMap<&str, Score>)> = HashMap::new();
        let mut families = BTreeSet::new();
        for result in &report.results {
            let (score, by_family) = scores.entry((&result.stack, &result.db)).or_default();
            score.add(result);
            let charged: BTreeSet<_> =
                overview.charged(result).into_iter().map(Rule::family).collect();
            for family in charged {
                by_family.entry(family).or_default().add(result);
                families.insert(family);
            }
        }
        overview.families = families.into_iter().collect();
        overview.families.sort_by_key(|family| family_rank(family));
        for target in &report.targets {
            let (score, families) = scores.remove(&(&target.stack, &target.db)).unwrap_or_default();
            let (verdict, headline) = verdict(score, report.complete);
            let sign = verdict.sign();
            overview.columns.push(Column { target, score, families, verdict, sign, headline });
        }
        overview
    }

    /// The rules that a result speaks for. A case that also cites a weaker rule may fail on
    /// account of that one alone, so it never accuses the firmer.
    pub fn charged(&self, result: &CaseResult) -> Vec<&'a Rule> {
        let cited = || result.rules.iter().filter_map(|id| self.rules.get(id.as_str()).copied());
        let level: Vec<_> = cited().filter(|rule| rule.level == result.level).collect();
        if level.is_empty() { cited().collect() } else { level }
    }

    /// Each stack with its columns, in the order of the report's targets.
    pub fn stacks(&self) -> Vec<(&'a str, Vec<&Column<'a>>)> {
        let mut stacks: Vec<(&str, Vec<_>)> = Vec::new();
        for column in &self.columns {
            match stacks.iter_mut().find(|(name, _)| *name == column.target.stack) {
                Some((_, columns)) => columns.push(column),
                None => stacks.push((&column.target.stack, vec![column])),
            }
        }
        stacks
    }

    pub fn core_families(&self) -> Vec<&'a str> {
        self.families.iter().copied().filter(|family| CORE_FAMILIES.contains(family)).collect()
    }
}

pub(crate) fn family_rank(family: &str) -> usize {
    CORE_FAMILIES.iter().position(|core| *core == family).unwrap_or(CORE_FAMILIES.len())
}

fn verdict(score: Score, complete: bool) -> (Verdict, &'static str) {
    let must = score.must;
    let partial = must.is_partial();
    if must.failed + must.blocked > 0 {
        (Verdict::Fails, if partial { "fails, partial" } else { "fails" })
    } else if !complete || score.levels().iter().any(|tally| tally.errors > 0) {
        (Verdict::Broken, "no verdict")
    } else if must.passed == 0 {
        (Verdict::Untested, if must.unsupported > 0 { "unsupported" } else { "not tested" })
    } else if partial {
        (Verdict::Partial, "partial")
    } else {
        (Verdict::Passes, "passes")
    }
}
