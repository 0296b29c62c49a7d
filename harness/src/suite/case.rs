use std::collections::{BTreeSet, HashSet};

use super::{Level, Packed};
use crate::{
    database::{Drift, Kind, Table},
    operations::Operation,
};

/// One behaviour to test, checked and with its examples and routines expanded.
pub struct Case {
    /// The id that reports and baselines name.
    pub id: String,
    /// The behaviour, in one sentence.
    pub title: String,
    /// The ids of the rules it tests.
    pub rules: Vec<String>,
    /// The weakest of their levels.
    pub level: Level,
    /// The file it is in.
    pub file: String,
    /// The line it starts on.
    pub line: usize,
    /// Whether it makes calls race.
    pub races: bool,
    pub(crate) diff_only: bool,
    pub(crate) host: Packed,
    /// Whether its host starts with a clock that stands still.
    pub(crate) stops_clock: bool,
    pub(crate) drift: Option<Drift>,
    pub(crate) setup: Vec<Step>,
    pub(crate) steps: Vec<Step>,
    /// The ids and times that it spells out, which are never taken for generated ones.
    pub(crate) literals: HashSet<String>,
    pub(super) stores: BTreeSet<Kind>,
    pub(super) needs: BTreeSet<String>,
    /// What it needs besides, where the kit cannot reach the rows itself.
    pub(super) needs_without_sql: BTreeSet<String>,
    pub(super) digest: u64,
}

impl Case {
    /// `file:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    /// Whether it is meant for this kind of store.
    pub fn applies_to(&self, kind: Kind) -> bool {
        self.stores.contains(&kind)
    }

    /// The capabilities it needs on this kind of store that are not among `capabilities`.
    pub fn missing(&self, kind: Kind, capabilities: &BTreeSet<String>) -> Vec<String> {
        let for_rows = self.needs_without_sql.iter().filter(|_| !kind.is_sql());
        self.needs
            .iter()
            .chain(for_rows)
            .filter(|need| !capabilities.contains(*need))
            .cloned()
            .collect()
    }
}

/// A step whose values are computed, and matchers built, when it runs.
pub(crate) struct Step {
    pub line: usize,
    pub action: Action,
}

pub(crate) enum Action {
    Call { request: Request, outside: bool, atomic: bool, expectation: Expectation },
    Table { table: Table, filter: Packed, expect: Packed },
    Plant { table: Table, rows: Packed },
    Journal { filter: Packed, expect: Packed },
    Transaction { commit: bool, steps: Vec<Step>, expectation: Expectation },
    Race { requests: Vec<Request>, succeed: usize },
}

pub(crate) struct Request {
    /// As the case writes it: an operation, or `facade.<action>`.
    pub name: String,
    pub operation: &'static Operation,
    /// The action, if the step looks inside its envelope.
    pub action: Option<&'static str>,
    pub args: Packed,
}

/// How a call must end, with a matcher for its value or its message.
pub(crate) enum Expectation {
    Success(Option<Packed>),
    Refusal(Option<Packed>),
    Either(Option<Packed>),
}
