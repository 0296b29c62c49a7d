use std::{collections::BTreeMap, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    database::Kind,
    operations::Answer,
    suite::{Level, Rule},
};

/// The version of the report format.
pub(crate) const FORMAT: u32 = 1;

/// All that a run found: the content of `report.json`, from which every other report is rendered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The version of this format.
    pub format: u32,
    /// False if the run stopped before every case had a result.
    pub complete: bool,
    /// Why it stopped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<String>,
    /// The version of the kit.
    pub kit: String,
    /// A digest of the rules and cases loaded, before any selection.
    pub suite: String,
    /// The weakest level that gates stacks other than the reference.
    pub gate: Level,
    /// The part of the suite that was run, if it was split.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Each stack on each database.
    pub targets: Vec<Target>,
    /// The rules that the cases cite, by id.
    pub rules: Vec<Rule>,
    /// The cases selected, by id.
    pub cases: Vec<CaseSummary>,
    /// One for each case on each target, by stack, case and database.
    pub results: Vec<CaseResult>,
    /// Where one stack's databases disagree, by stack and case.
    pub divergences: Vec<Divergence>,
    /// Where the run departs from its baseline, other than by a new failure. Each fails the gate.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub departures: Vec<Departure>,
}

impl Report {
    pub(crate) fn results_of(&self, target: &Target) -> impl Iterator<Item = &CaseResult> + Clone {
        self.results.iter().filter(|result| result.stack == target.stack && result.db == target.db)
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

/// One of several parts of a run.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Shard {
    /// Which part, from 1.
    pub index: u32,
    /// How many parts there are.
    pub count: u32,
}

/// A stack on a database.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    /// The stack's name in results.
    pub stack: String,
    /// The database's label in results.
    pub db: String,
    /// The kind of database.
    pub kind: Kind,
    /// Whether the user asked for this database by name. If so, judging nothing on it fails the gate.
    pub requested: bool,
    /// The stack's own name for itself.
    pub stack_name: String,
    /// The stack's version.
    pub stack_version: String,
    /// The server's version.
    pub server_version: Option<String>,
    /// The collation of the tables.
    pub collation: Option<String>,
}

/// What a report shows of a case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CaseSummary {
    /// Its id.
    pub id: String,
    /// The behaviour it tests.
    pub title: String,
    /// The file it is in.
    pub file: String,
    /// The line it starts on.
    pub line: usize,
    /// Whether it makes calls race, so that a faulty stack's result can vary.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub race: bool,
}

/// The verdict on one case on one target.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CaseResult {
    /// The stack's name.
    pub stack: String,
    /// The database's label.
    pub db: String,
    /// The case's id.
    pub case: String,
    /// The rules it cites.
    pub rules: Vec<String>,
    /// The weakest of their levels.
    pub level: Level,
    /// The verdict.
    pub status: Status,
    /// For a failure, where in the case it came.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phase: Option<Phase>,
    /// For `unsupported`, the capabilities lacking. A kind of database is `database.<kind>`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// For `error`, what broke. For `known`, and `unsupported` as the baseline says, its reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// For `fail` and `known`, what went wrong. A known race that passed by luck has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

/// A verdict.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The target did as the case expects.
    Pass,
    /// It did not.
    Fail,
    /// It failed just as the baseline says.
    Known,
    /// The stack lacks something that the case needs.
    Unsupported,
    /// The case is meant for another kind of store. It is neither scored nor diffed.
    Inapplicable,
    /// The user left it out.
    Skipped,
    /// A database or driver broke, so there is no verdict.
    Error,
}

impl Status {
    /// Whether the case ran to a verdict.
    pub fn is_judged(self) -> bool {
        matches!(self, Self::Pass | Self::Fail | Self::Known)
    }

    /// Whether the case failed, as the baseline says or not.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Fail | Self::Known)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A part of a case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// The steps that prepare. A failure here is not charged to the case's rules.
    Setup,
    /// The steps that test.
    Steps,
}

/// The step at which a case failed. Generated ids and times near the present are shown by name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    /// The step's line in the case's file.
    pub line: usize,
    /// The step's operation or table.
    pub step: String,
    /// Each way in which the answer was wrong, in words that stay the same from run to run.
    pub mismatches: Vec<String>,
    /// What the step expects.
    pub expected: Value,
    /// The parts of the answer that it looks at.
    pub actual: Value,
    /// The case's steps up to and including this one.
    pub calls: Vec<Exchange>,
    /// What each other database of the stack answered at this step, cut down as `actual` is.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub elsewhere: BTreeMap<String, Value>,
}

/// One step, and its answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Exchange {
    /// The step's line in the case's file.
    pub line: usize,
    /// Its operation or table.
    pub step: String,
    /// Its arguments. In reports, long text is cut short.
    pub args: Value,
    /// The answer.
    #[serde(flatten)]
    pub answer: Answer,
}

/// A place where one stack's databases gave different answers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Divergence {
    /// The stack's name.
    pub stack: String,
    /// The case's id.
    pub case: String,
    /// The step's line, or the case's for its final tables.
    pub line: usize,
    /// The step's operation or table, or `final table <name>`.
    pub operation: String,
    /// The path of the field, with `*` for a list position.
    pub field: String,
    /// Each database's value there.
    pub answers: BTreeMap<String, Value>,
    /// The baseline's reason, if it lists this divergence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known: Option<String>,
}

/// A way in which the baseline no longer describes a stack.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Departure {
    /// The stack's name.
    pub stack: String,
    /// The case's id, unless it concerns a capability.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    /// The database's label, if it concerns only one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub db: Option<String>,
    /// What has happened.
    pub kind: DepartureKind,
    /// The same in words.
    pub message: String,
}

/// What has happened since a baseline was written.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum DepartureKind {
    /// A listed case fails in another way.
    Changed,
    /// A listed failure, divergence or lack is no more.
    Fixed,
    /// A listed case no longer exists, or no longer applies.
    Gone,
    /// A case is unsupported, and the baseline does not say so.
    Unsupported,
}
