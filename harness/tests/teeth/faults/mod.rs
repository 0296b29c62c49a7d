//! Wrong implementations that a port could plausibly ship, each with the rule that it breaks.

pub mod actor;
pub mod cc;
pub mod enabled;
mod lists;
mod lookup;
pub mod others;
pub mod surrogate;
pub mod tx;

use jeeflow_reference::rules::actor::text_of;
use serde_json::Value;

use crate::variant::Variant;

const START: &str = "processInstance/startAndExecute";
const EXECUTE: &str = "processTask/execute";
const COPY: &str = "processInstance/createCCInstance";
const MARK_READ: &str = "processInstance/updateCCStatus";
const IF_ABSENT: &str = "repo.createCcInstanceIfAbsent";
const LOOKUP: &str = "repo.getSurrogate";

pub struct Fault {
    pub rule: &'static str,
    pub name: String,
    pub variant: Variant,
}

fn fault(rule: &'static str, name: impl Into<String>, variant: Variant) -> Fault {
    Fault { rule, name: name.into(), variant }
}

/// The reference, to be twisted.
fn stack() -> Variant {
    Variant::default()
}

pub fn elements(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().map_or(&[][..], Vec::as_slice).iter()
}

pub fn reverse(list: &mut Value) {
    list.as_array_mut().into_iter().for_each(|elements| elements.reverse());
}

fn retain(list: &mut Value, keeps: impl Fn(&Value) -> bool) {
    list.as_array_mut().into_iter().for_each(|elements| elements.retain(&keeps));
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The entries of an array or a comma string, neither trimmed nor sifted.
fn entries(given: &Value) -> Vec<String> {
    match given {
        Value::Null => Vec::new(),
        Value::Array(elements) => elements.iter().map(|each| text_of(each).into_owned()).collect(),
        scalar => text_of(scalar).split(',').map(str::to_owned).collect(),
    }
}

/// Repeats each journal entry that `picks`, so that it occurs `times` times.
fn repeat_entries(journal: &mut Vec<Value>, times: usize, picks: impl Fn(&Value) -> bool) {
    let repeated =
        |entry: Value| std::iter::repeat_n(entry.clone(), if picks(&entry) { times } else { 1 });
    *journal = std::mem::take(journal).into_iter().flat_map(repeated).collect();
}
