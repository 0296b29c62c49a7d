//! Turns a table of examples into sets of parameters, and fills parameters in.

use std::{cell::Cell, collections::BTreeMap};

use serde::Deserialize;
use serde_json::Value;

use super::format::{Examples, Params};
use crate::{expect::reference, suggest};

pub(super) const MAX_CASES: usize = 10_000;
const MAX_EXPANDED_BYTES: usize = 128 << 20;
const MAX_NESTING: usize = 256;

/// Each combination of examples: the ending for the case's id, and its parameters.
pub(super) fn combinations(
    written: Option<&Value>,
    sets: &BTreeMap<String, Examples>,
) -> Result<Vec<(String, Params)>, String> {
    let tables = written.map_or(&[][..], |written| {
        written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice)
    });
    let mut combinations = vec![(String::new(), Params::new())];
    for table in tables {
        let examples = match table.as_str() {
            Some(name) => sets.get(name).cloned().ok_or_else(|| {
                suggest::unknown("example set", name, sets.keys().map(String::as_str))
            }),
            None => Examples::deserialize(table)
                .map_err(|cause| format!("examples map names to objects of parameters: {cause}")),
        }?;
        match combinations.len() * examples.len() {
            0 => return Err("a table of examples is empty, so the case would never run".into()),
            count if count > MAX_CASES => return Err(too_many_cases()),
            _ => {}
        }
        let extended = combinations.iter().flat_map(|(ending, params)| {
            examples
                .iter()
                .map(move |(name, more)| (format!("{ending}/{name}"), overlaid(params, more)))
        });
        combinations = extended.collect();
    }
    Ok(combinations)
}

pub(super) fn too_many_cases() -> String {
    format!("the file expands to more than the limit of {MAX_CASES} cases")
}

pub(super) fn overlaid(base: &Params, overlay: &Params) -> Params {
    base.iter().chain(overlay).map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// Fills in one file's parameters, and stops when they multiply beyond reason.
#[derive(Default)]
pub(super) struct Filler {
    spent: Cell<usize>,
}

impl Filler {
    /// `written` with each parameter replaced by its value as it stands.
    pub fn fill(&self, written: &Value, params: &Params) -> Result<Value, String> {
        self.copy(written, params, false, 0)
    }

    /// `params` with their uses of each other filled in.
    pub fn settle(&self, params: &Params) -> Result<Params, String> {
        params
            .iter()
            .map(|(name, value)| Ok((name.clone(), self.copy(value, params, true, 0)?)))
            .collect()
    }

    /// Counts bytes that the file has expanded to.
    pub fn spend(&self, bytes: usize) -> Result<(), String> {
        self.spent.set(self.spent.get() + bytes);
        if self.spent.get() > MAX_EXPANDED_BYTES {
            return Err(format!(
                "the file expands to more than the limit of {} MiB",
                MAX_EXPANDED_BYTES >> 20
            ));
        }
        Ok(())
    }

    fn copy(
        &self,
        written: &Value,
        params: &Params,
        again: bool,
        depth: usize,
    ) -> Result<Value, String> {
        self.spend(size_of::<Value>() * 4 + written.as_str().map_or(0, str::len))?;
        if depth > MAX_NESTING {
            return Err("a parameter is defined through itself, or nests too deep".into());
        }
        let inner = |value| self.copy(value, params, again, depth + 1);
        match written {
            Value::String(text) => match reference(text).and_then(|name| params.get(name)) {
                Some(value) if again => inner(value),
                Some(value) => self.copy(value, &Params::new(), false, depth + 1),
                None => Ok(written.clone()),
            },
            Value::Array(elements) => elements.iter().map(inner).collect(),
            Value::Object(object) => {
                object.iter().map(|(key, member)| Ok((key.clone(), inner(member)?))).collect()
            }
            other => Ok(other.clone()),
        }
    }
}
