//! Reads and writes a baseline file.

use std::{collections::BTreeMap, path::Path};

use serde_json::Value;

use super::{
    Baseline, Lack, Place, Split, Symptom,
    document::{Document, FORMAT, KnownDivergence, KnownFailure, KnownLack},
};
use crate::{
    Error, Result,
    json_file::{JsonFile, MAX_BYTES},
    report::{
        Phase,
        file::{check_format, write_atomically},
    },
};

impl Baseline {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let file = JsonFile::read(path)?;
        if let Some(format) = file.value.get("format").and_then(Value::as_u64) {
            check_format("baseline", format, FORMAT).map_err(|it| file.error("/format", it))?;
        }
        let document: Document = file.decode("", &file.value)?;
        let mut baseline = Self { schema: document.schema, ..Self::default() };
        let at = |list, index, cause| file.error(&format!("/{list}/{index}"), cause);
        for (index, entry) in document.failures.into_iter().enumerate() {
            baseline.add_failure(entry).map_err(|cause| at("failures", index, cause))?;
        }
        for (index, entry) in document.unsupported.into_iter().enumerate() {
            baseline.add_lack(entry).map_err(|cause| at("unsupported", index, cause))?;
        }
        for (index, entry) in document.divergences.into_iter().enumerate() {
            baseline.add_splits(entry).map_err(|cause| at("divergences", index, cause))?;
        }
        Ok(baseline)
    }

    fn add_failure(&mut self, entry: KnownFailure) -> Result<(), String> {
        let KnownFailure { stack, case, dbs, reason, race, phase, step, mismatch } = entry;
        let symptom = match (race, step.is_empty(), mismatch.is_empty()) {
            (true, true, true) => Symptom::Varies,
            (false, false, _) => {
                Symptom::Steady { setup: phase == Some(Phase::Setup), step, mismatch }
            }
            _ => {
                return Err(
                    "an entry has either a `step` and `mismatch`, or `\"race\": true`".into()
                );
            }
        };
        for db in filled("dbs", &dbs)? {
            let place = Place { stack: stack.clone(), case: case.clone(), db: db.clone() };
            if self.failures.insert(place, (symptom.clone(), reason.clone())).is_some() {
                return Err(format!("{case} is listed twice for {stack} on {db}"));
            }
        }
        Ok(())
    }

    fn add_lack(&mut self, entry: KnownLack) -> Result<(), String> {
        let KnownLack { stack, missing, dbs, reason } = entry;
        for db in filled("dbs", &dbs)? {
            let lack = Lack { stack: stack.clone(), missing: missing.clone(), db: db.clone() };
            if self.lacks.insert(lack, reason.clone()).is_some() {
                return Err(format!("{missing} is listed twice for {stack} on {db}"));
            }
        }
        Ok(())
    }

    fn add_splits(&mut self, entry: KnownDivergence) -> Result<(), String> {
        for case in filled("cases", &entry.cases)? {
            for pair in filled("between", &entry.between)? {
                let mut between = pair.clone();
                between.sort();
                let split = Split {
                    stack: entry.stack.clone(),
                    operation: entry.operation.clone(),
                    field: entry.field.clone(),
                    case: case.clone(),
                    between,
                };
                if self.splits.insert(split, entry.reason.clone()).is_some() {
                    return Err(format!("{case} is listed twice for {}", pair.join(" and ")));
                }
            }
        }
        Ok(())
    }

    /// Writes the file, and says what it holds.
    pub(crate) fn write(&self, path: &Path) -> Result<String> {
        let refuse = |cause| Error::Input(format!("{}: {cause}", path.display()));
        let (failures, unsupported, divergences) =
            (self.known_failures(), self.known_lacks(), self.known_divergences());
        let reasons = (failures.iter().map(|entry| &entry.reason))
            .chain(unsupported.iter().map(|entry| &entry.reason))
            .chain(divergences.iter().map(|entry| &entry.reason));
        let contents = format!(
            "failures: {}, missing capabilities: {}, divergences: {}, entries without a reason: {}",
            failures.len(),
            unsupported.len(),
            divergences.len(),
            reasons.filter(|reason| reason.is_empty()).count()
        );
        let schema = self.schema.clone();
        let document = Document { schema, format: FORMAT, failures, unsupported, divergences };
        let text = serde_json::to_string_pretty(&document).map_err(|it| refuse(it.to_string()))?;
        let text = join_database_lists(&text);
        if text.len() > MAX_BYTES {
            return Err(refuse(format!(
                "the baseline would pass the limit of {} MiB; keep one for each stack",
                MAX_BYTES >> 20
            )));
        }
        write_atomically(path, &text)?;
        Ok(contents)
    }

    fn known_failures(&self) -> Vec<KnownFailure> {
        let entries =
            self.failures.iter().map(|(it, known)| ((&it.stack, &it.case, known), &it.db));
        let entry = |((stack, case, known), dbs): ((&String, &String, &(Symptom, String)), _)| {
            let (race, phase, step, mismatch) = match known.0.clone() {
                Symptom::Varies => (true, None, String::new(), Vec::new()),
                Symptom::Steady { setup, step, mismatch } => {
                    (false, setup.then_some(Phase::Setup), step, mismatch)
                }
            };
            let (stack, case, reason) = (stack.clone(), case.clone(), known.1.clone());
            KnownFailure { stack, case, dbs, reason, race, phase, step, mismatch }
        };
        grouped(entries).into_iter().map(entry).collect()
    }

    fn known_lacks(&self) -> Vec<KnownLack> {
        let entries = self
            .lacks
            .iter()
            .map(|(it, reason)| ((it.stack.clone(), it.missing.clone(), reason.clone()), &it.db));
        let entry = |((stack, missing, reason), dbs)| KnownLack { stack, missing, dbs, reason };
        grouped(entries).into_iter().map(entry).collect()
    }

    fn known_divergences(&self) -> Vec<KnownDivergence> {
        let pairs = grouped(self.splits.iter().map(|(it, reason)| {
            let fault = [&it.stack, &it.operation, &it.field, reason].map(String::clone);
            ((fault, &it.case), &it.between)
        }));
        let cases = grouped(pairs.into_iter().map(|((fault, case), pairs)| ((fault, pairs), case)));
        let entry =
            |(([stack, operation, field, reason], between), cases): (([String; 4], _), _)| {
                KnownDivergence { stack, operation, field, between, reason, cases }
            };
        cases.into_iter().map(entry).collect()
    }
}

fn filled<'a, T>(key: &str, list: &'a [T]) -> Result<&'a [T], String> {
    if list.is_empty() { Err(format!("`{key}` is empty")) } else { Ok(list) }
}

fn grouped<'a, K: Ord, V: Clone + 'a>(
    entries: impl Iterator<Item = (K, &'a V)>,
) -> BTreeMap<K, Vec<V>> {
    let mut groups: BTreeMap<K, Vec<V>> = BTreeMap::new();
    for (key, value) in entries {
        groups.entry(key).or_default().push(value.clone());
    }
    groups
}

/// Puts each `dbs` and `between` list of pretty-printed JSON on one line.
fn join_database_lists(pretty: &str) -> String {
    let mut text = String::new();
    let mut closer = None;
    for line in pretty.lines() {
        let content = line.trim_start();
        text.push_str(if closer.is_some() { content } else { line });
        let indent = line.len() - content.len();
        if matches!(content, "\"dbs\": [" | "\"between\": [") {
            closer = Some(indent);
        } else if closer == Some(indent) {
            closer = None;
        }
        match closer {
            None => text.push('\n'),
            Some(_) if content.ends_with(',') => text.push(' '),
            Some(_) => {}
        }
    }
    text
}
