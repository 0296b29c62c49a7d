use std::collections::BTreeMap;

use serde_json::Value;

use super::{Ending, Volatile};
use crate::{
    database::{Row, Table},
    expect::{Captures, Mismatch},
    operations::{Answer, Outcome},
    report::{Exchange, Failure, Phase},
};

const MOST_MISMATCHES: usize = 20;
const MOST_CALLS: usize = 40;
const LONGEST_TEXT: usize = 300;
const LONGEST_LIST: usize = 50;

/// All that one case did on one target.
pub(crate) struct Transcript {
    pub entries: Vec<Entry>,
    /// How the last entry was wrong, if the case stopped there.
    pub stumble: Option<Vec<Mismatch>>,
    /// The tables at the end, where they were asked for and can be seen.
    pub tables: BTreeMap<Table, Vec<Row>>,
    pub volatile: Volatile,
}

pub(crate) struct Entry {
    pub phase: Phase,
    pub exchange: Exchange,
    pub ending: Ending,
}

impl Transcript {
    pub fn new(volatile: Volatile) -> Self {
        Self { entries: Vec::new(), stumble: None, tables: BTreeMap::new(), volatile }
    }

    /// Judges and keeps one step, and gives what it captured.
    pub fn enter(&mut self, phase: Phase, exchange: Exchange, ending: Ending) -> Captures {
        let judged = ending.judge(&exchange.answer.outcome);
        self.entries.push(Entry { phase, exchange, ending });
        judged.unwrap_or_else(|mismatches| {
            self.stumble = Some(mismatches);
            Captures::new()
        })
    }

    /// The asserted parts of one step's answer, as reports show them.
    pub(super) fn shown(&self, index: usize) -> Option<Value> {
        let entry = self.entries.get(index)?;
        Some(self.show(&entry.ending.asserted(&entry.exchange.answer.outcome)))
    }

    /// A value as reports show it: steady from run to run, and not too long.
    pub(super) fn show(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.show_text(text).into(),
            Value::Array(elements) => {
                let more = elements
                    .len()
                    .checked_sub(LONGEST_LIST + 1)
                    .map(|more| format!("… {} more", more + 1).into());
                elements
                    .iter()
                    .take(LONGEST_LIST)
                    .map(|element| self.show(element))
                    .chain(more)
                    .collect()
            }
            Value::Object(object) => {
                object.iter().map(|(key, member)| (key.clone(), self.show(member))).collect()
            }
            Value::Number(number) if self.volatile.is_generated(&number.to_string()) => {
                "<id as a number>".into()
            }
            other => other.clone(),
        }
    }

    fn show_text(&self, text: &str) -> String {
        let steady = self.volatile.mask(text);
        match steady.char_indices().nth(LONGEST_TEXT) {
            Some((cut, _)) => {
                format!("{}… ({} characters)", &steady[..cut], steady.chars().count())
            }
            None => steady,
        }
    }

    pub(super) fn describe(&self, mismatches: &[Mismatch]) -> Vec<String> {
        let describe = |Mismatch { path, expected, actual }: &Mismatch| {
            let place = if path.is_empty() { String::new() } else { format!("{path}: ") };
            match [expected, actual].map(|side| side.as_ref().map(|value| self.show(value))) {
                [Some(expected), Some(actual)] => {
                    format!("{place}expected {expected}, got {actual}")
                }
                [Some(expected), None] => format!("{place}missing {expected}"),
                [None, actual] => format!("{place}unexpected {}", actual.unwrap_or_default()),
            }
        };
        let more = mismatches
            .len()
            .checked_sub(MOST_MISMATCHES + 1)
            .map(|more| format!("and {} more", more + 1));
        mismatches.iter().take(MOST_MISMATCHES).map(describe).chain(more).collect()
    }

    /// The failure of the step at `index`.
    pub(super) fn failure(&self, index: usize, mismatches: Vec<String>) -> Failure {
        let Entry { exchange, ending, .. } = &self.entries[index];
        let recent = &self.entries[(index + 1).saturating_sub(MOST_CALLS)..=index];
        Failure {
            line: exchange.line,
            step: exchange.step.clone(),
            mismatches,
            expected: self.show(&ending.expected()),
            actual: self.shown(index).unwrap_or_default(),
            calls: recent.iter().map(|entry| self.show_exchange(&entry.exchange)).collect(),
            elsewhere: BTreeMap::new(),
        }
    }

    fn show_exchange(&self, Exchange { line, step, args, answer }: &Exchange) -> Exchange {
        let outcome = match &answer.outcome {
            Outcome::Value(value) => Outcome::Value(self.show(value)),
            Outcome::Error(message) => Outcome::Error(self.show_text(message)),
            Outcome::Crash(message) => Outcome::Crash(self.show_text(message)),
        };
        let cause = answer.cause.as_deref().map(|cause| self.show_text(cause));
        Exchange {
            line: *line,
            step: step.clone(),
            args: self.show(args),
            answer: Answer { outcome, cause },
        }
    }
}
