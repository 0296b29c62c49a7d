//! A stack's known faults, so that the gate fails only on what has changed.

mod apply;
mod cases;
mod document;
mod file;
mod update;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::{
    database::Kind,
    report::{CaseResult, Divergence, Phase, Report},
    suite::Rule,
};

pub(crate) use cases::Cases;
pub use document::schema;

/// The entries of a baseline file, one for each database.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Baseline {
    /// The file's `$schema`, kept for the editor.
    schema: Option<String>,
    failures: BTreeMap<Place, (Symptom, Reason)>,
    lacks: BTreeMap<Lack, Reason>,
    splits: BTreeMap<Split, Reason>,
}

type Reason = String;

/// A case on a target.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    stack: String,
    case: String,
    db: String,
}

impl Place {
    fn of(result: &CaseResult) -> Self {
        Self { stack: result.stack.clone(), case: result.case.clone(), db: result.db.clone() }
    }
}

/// How a case fails. It names no line, so that editing a case file leaves it true.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Symptom {
    /// A race, which may fail in any way or pass by luck.
    Varies,
    Steady {
        setup: bool,
        step: String,
        mismatch: Vec<String>,
    },
}

/// A capability that a target lacks.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Lack {
    stack: String,
    missing: String,
    db: String,
}

impl Lack {
    fn of(result: &CaseResult, missing: &str) -> Self {
        Self { stack: result.stack.clone(), missing: missing.to_owned(), db: result.db.clone() }
    }
}

/// Two databases that disagree on a field in a case. Pairs stay true when a run has fewer databases.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Split {
    stack: String,
    operation: String,
    field: String,
    case: String,
    between: [String; 2],
}

impl Split {
    fn all_of(divergence: &Divergence) -> Vec<Self> {
        let Divergence { stack, case, operation, field, answers, .. } = divergence;
        let pairs = answers.iter().flat_map(|one| answers.iter().map(move |other| (one, other)));
        // Generated ids that differ can be shown alike, and then any pair may be the one.
        let look_alike = pairs.clone().all(|(one, other)| one.1 == other.1);
        pairs
            .filter(|(one, other)| one.0 < other.0 && (look_alike || one.1 != other.1))
            .map(|(one, other)| Self {
                stack: stack.clone(),
                operation: operation.clone(),
                field: field.clone(),
                case: case.clone(),
                between: [one.0.clone(), other.0.clone()],
            })
            .collect()
    }
}

/// What a run proves about a baseline's entries.
struct Evidence<'a> {
    report: &'a Report,
    cases: &'a Cases<'a>,
    races: HashSet<&'a str>,
    judged: HashSet<[&'a str; 3]>,
    splits: BTreeSet<Split>,
    kinds: HashMap<[&'a str; 2], Kind>,
}

impl<'a> Evidence<'a> {
    fn new(report: &'a Report, cases: &'a Cases<'a>) -> Self {
        let judged = report.results.iter().filter(|result| result.status.is_judged());
        Self {
            report,
            cases,
            races: report.cases.iter().filter(|it| it.race).map(|it| it.id.as_str()).collect(),
            judged: judged.map(|it| [&*it.stack, &*it.case, &*it.db]).collect(),
            splits: report.divergences.iter().flat_map(Split::all_of).collect(),
            kinds: report.targets.iter().map(|it| ([&*it.stack, &*it.db], it.kind)).collect(),
        }
    }

    fn symptom(&self, result: &CaseResult) -> Option<Symptom> {
        let failure = result.failure.as_ref()?;
        let setup = result.phase == Some(Phase::Setup);
        Some(if self.races.contains(&*result.case) && !setup {
            Symptom::Varies
        } else {
            Symptom::Steady {
                setup,
                step: failure.step.clone(),
                mismatch: failure.mismatches.clone(),
            }
        })
    }

    /// Whether a pass leaves the entry standing.
    fn may_be_luck(&self, result: &CaseResult, symptom: &Symptom) -> bool {
        *symptom == Symptom::Varies && self.races.contains(&*result.case)
    }

    /// A same-answer case fails by comparison, so its pass proves nothing while a database that
    /// the baseline lists with it is absent.
    fn lacks_a_witness(&self, result: &CaseResult, baseline: &Baseline) -> bool {
        let (stack, case) = (&*result.stack, &*result.case);
        let from = Place { db: String::new(), ..Place::of(result) };
        let listed = baseline.failures.range(from..).map(|(place, _)| place);
        result.rules.iter().any(|rule| Rule::demands_same_answer(rule))
            && listed
                .take_while(|place| place.stack == stack && place.case == case)
                .any(|place| !self.judged.contains(&[stack, case, &place.db]))
    }

    /// A case that only diffs is inapplicable whenever one database runs alone, which disproves nothing.
    fn still_applies(&self, result: &CaseResult) -> bool {
        self.kind(result).is_some_and(|kind| self.cases.applies_to(&result.case, kind))
    }

    fn kind(&self, result: &CaseResult) -> Option<Kind> {
        self.kinds.get(&[&*result.stack, &*result.db]).copied()
    }

    /// Entries of stacks that did not run may belong to another suite, so they are never gone.
    fn is_gone(&self, stack: &str, case: &str) -> bool {
        self.report.targets.iter().any(|target| target.stack == stack) && !self.cases.exists(case)
    }

    fn has_healed(&self, split: &Split) -> bool {
        let judged = |db: &String| self.judged.contains(&[&*split.stack, &*split.case, db]);
        split.between.iter().all(judged) && !self.splits.contains(split)
    }

    /// What a judged result shows that its target does not lack.
    fn disproved_by(&self, result: &CaseResult) -> Vec<Lack> {
        let Some(kind) = self.kind(result).filter(|_| result.status.is_judged()) else {
            return Vec::new();
        };
        let needs = self.cases.needs(&result.case, kind);
        let database = format!("database.{kind}");
        needs.iter().chain([&database]).map(|name| Lack::of(result, name)).collect()
    }
}
