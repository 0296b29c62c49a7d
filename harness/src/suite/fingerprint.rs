use std::collections::HashSet;

use serde_json::Value;
use xxhash_rust::xxh3::Xxh3;

/// What is kept of a case's expanded text: a digest of it, and the ids and times that it spells out.
#[derive(Default)]
pub(super) struct Fingerprint {
    pub digest: Xxh3,
    pub literals: HashSet<String>,
}

impl Fingerprint {
    pub fn add(&mut self, value: &Value) {
        // Without carriage returns, a checkout on Windows is the same suite.
        self.digest.update(value.to_string().replace("\\r", "").as_bytes());
        self.collect_literals(value);
    }

    fn collect_literals(&mut self, value: &Value) {
        match value {
            Value::String(text) if text.starts_with(|first: char| first.is_ascii_digit()) => {
                self.literals.insert(text.clone());
            }
            Value::Number(number) => drop(self.literals.insert(number.to_string())),
            Value::Array(elements) => {
                elements.iter().for_each(|element| self.collect_literals(element))
            }
            Value::Object(object) => {
                object.values().for_each(|member| self.collect_literals(member))
            }
            _ => {}
        }
    }
}
