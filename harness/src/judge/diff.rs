//! Compares two playings of one case, answer by answer and then table by table.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::{Transcript, Volatile, volatile::TOKEN};
use crate::{database::Table, operations::Outcome};

/// One place where two transcripts differ.
pub(crate) struct Difference {
    pub place: Place,
    /// The keys and list positions that lead to it.
    path: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) enum Place {
    /// The answer to the step with this index.
    Step(usize),
    FinalTable(Table),
}

impl Difference {
    pub fn operation(&self, transcript: &Transcript) -> String {
        match self.place {
            Place::Step(index) => transcript.entries[index].exchange.step.clone(),
            Place::FinalTable(table) => format!("final table {table}"),
        }
    }

    pub fn field(&self) -> String {
        let general = self.path.iter().map(|key| {
            if key.parse::<usize>().is_ok() { "/*".to_owned() } else { format!("/{key}") }
        });
        if self.path.is_empty() { "/".to_owned() } else { general.collect() }
    }

    pub(super) fn line(&self, transcript: &Transcript) -> Option<usize> {
        match self.place {
            Place::Step(index) => Some(transcript.entries[index].exchange.line),
            Place::FinalTable(_) => None,
        }
    }

    /// What a transcript has at this place, if it got this far.
    pub fn value_in(&self, transcript: &Transcript) -> Option<Value> {
        let whole = match self.place {
            Place::Step(index) => match &transcript.entries.get(index)?.exchange.answer.outcome {
                Outcome::Value(value) => value.clone(),
                refusal => return Some(transcript.show(&json!(refusal))),
            },
            Place::FinalTable(table) => json!(transcript.tables.get(&table)?),
        };
        let part = self.path.iter().try_fold(&whole, |value, key| {
            value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?))
        });
        Some(part.map_or_else(|| "<absent>".into(), |part| transcript.show(part)))
    }
}

/// Every difference, in the order of the steps. The tables count only if both ran to the end.
pub(crate) fn differences(left: &Transcript, right: &Transcript) -> Vec<Difference> {
    let mut comparison = Comparison::new(left, right);
    for (index, (ours, theirs)) in left.entries.iter().zip(&right.entries).enumerate() {
        comparison.place = Place::Step(index);
        let are_rows = ours.exchange.step.starts_with("table ");
        match (&ours.exchange.answer.outcome, &theirs.exchange.answer.outcome) {
            (Outcome::Value(Value::Array(ours)), Outcome::Value(Value::Array(theirs)))
                if are_rows =>
            {
                let [ours, theirs] =
                    [ours, theirs].map(|rows| rows.iter().filter_map(Value::as_object).collect());
                comparison.rows(ours, theirs);
            }
            (Outcome::Value(ours), Outcome::Value(theirs)) => comparison.values(ours, theirs),
            // Each database words its own refusals.
            (Outcome::Error(_), Outcome::Error(_)) | (Outcome::Crash(_), Outcome::Crash(_)) => {}
            _ => comparison.differ(),
        }
    }
    for (table, ours) in
        left.tables.iter().filter(|_| left.stumble.is_none() && right.stumble.is_none())
    {
        if let Some(theirs) = right.tables.get(table) {
            comparison.place = Place::FinalTable(*table);
            comparison.rows(ours.iter().collect(), theirs.iter().collect());
        }
    }
    comparison.found
}

/// Whether two transcripts agree on all that the step at `index` asserts.
pub(super) fn agree_at(left: &Transcript, right: &Transcript, index: usize) -> bool {
    let [ours, theirs] = [left, right].map(|transcript| {
        let entry = transcript.entries.get(index)?;
        matches!(entry.exchange.answer.outcome, Outcome::Value(_))
            .then(|| entry.ending.asserted(&entry.exchange.answer.outcome))
    });
    let mut comparison = Comparison::new(left, right);
    comparison.values(&json!([ours.is_some(), ours]), &json!([theirs.is_some(), theirs]));
    comparison.found.is_empty()
}

struct Comparison<'a> {
    sides: [&'a Volatile; 2],
    /// For each side's generated ids, the id that the other side has in their place.
    counterparts: [HashMap<String, String>; 2],
    place: Place,
    path: Vec<String>,
    found: Vec<Difference>,
}

impl<'a> Comparison<'a> {
    fn new(left: &'a Transcript, right: &'a Transcript) -> Self {
        let (counterparts, path, found) = Default::default();
        Self {
            sides: [&left.volatile, &right.volatile],
            counterparts,
            place: Place::Step(0),
            path,
            found,
        }
    }

    fn differ(&mut self) {
        self.found.push(Difference { place: self.place, path: self.path.clone() });
    }

    fn below(&mut self, key: String, compare: impl FnOnce(&mut Self)) {
        self.path.push(key);
        compare(self);
        self.path.pop();
    }

    /// A memory store need not keep every column, so only those that both sides have are compared.
    fn rows(&mut self, ours: Vec<&Map<String, Value>>, theirs: Vec<&Map<String, Value>>) {
        if ours.len() != theirs.len() {
            return self.differ();
        }
        for (index, (ours, theirs)) in ours.into_iter().zip(theirs).enumerate() {
            self.below(index.to_string(), |comparison| comparison.shared_members(ours, theirs));
        }
    }

    fn shared_members(&mut self, ours: &Map<String, Value>, theirs: &Map<String, Value>) {
        for (key, member) in ours {
            if let Some(other) = theirs.get(key).filter(|other| *other != member) {
                self.below(key.clone(), |comparison| comparison.values(member, other));
            }
        }
    }

    fn values(&mut self, ours: &Value, theirs: &Value) {
        match (ours, theirs) {
            (Value::Object(ours), Value::Object(theirs)) => {
                self.shared_members(ours, theirs);
                for key in ours
                    .keys()
                    .chain(theirs.keys())
                    .filter(|key| ours.contains_key(*key) != theirs.contains_key(*key))
                {
                    self.below(key.clone(), Self::differ);
                }
            }
            (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
                for (index, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
                    self.below(index.to_string(), |comparison| comparison.values(ours, theirs));
                }
            }
            _ if ours == theirs || self.stand_for_the_same(ours, theirs) => {}
            _ => self.differ(),
        }
    }

    fn stand_for_the_same(&mut self, ours: &Value, theirs: &Value) -> bool {
        match (ours, theirs) {
            (Value::Number(ours), Value::Number(theirs)) => {
                self.same_token(&ours.to_string(), &theirs.to_string())
            }
            (Value::String(ours), Value::String(theirs)) => {
                TOKEN.split(ours).eq(TOKEN.split(theirs))
                    && TOKEN
                        .find_iter(ours)
                        .zip(TOKEN.find_iter(theirs))
                        .all(|(ours, theirs)| self.same_token(ours.as_str(), theirs.as_str()))
            }
            _ => false,
        }
    }

    /// Times from the present agree if shifted alike. A generated id must always meet the same counterpart.
    fn same_token(&mut self, ours: &str, theirs: &str) -> bool {
        let generated = [self.sides[0].is_generated(ours), self.sides[1].is_generated(theirs)];
        if generated.contains(&true) {
            let is_id = |token: &str| token.parse::<i64>().is_ok_and(|id| id > 0);
            let mut pairs = [(ours, theirs), (theirs, ours)]
                .into_iter()
                .zip(generated)
                .zip(&mut self.counterparts);
            return pairs.all(|(((own, other), is_generated), known)| {
                is_id(own)
                    && (!is_generated
                        || known.entry(own.to_owned()).or_insert_with(|| other.to_owned()) == other)
            });
        }
        let shifts = || self.sides[0].shift(ours).zip(self.sides[1].shift(theirs));
        ours == theirs
            || shifts().is_some_and(|(ours, theirs)| ours.0 <= theirs.1 && theirs.0 <= ours.1)
    }
}
