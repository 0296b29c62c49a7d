//! The names of what a stack can do. A case that needs one that the stack lacks is `unsupported`.
//!
//! Each operation is a capability under its own name, as are `host.<key>`, `journal.<kind>` and the
//! ids of optional rules. The rest are here.

use std::collections::BTreeSet;

use serde_json::json;

use super::{Operation, host::Host, journal::EntryKind};
use crate::suite::Rule;

/// The stack has an extension repository, so the facade's design and surrogate actions work.
pub const EXTENSION: &str = "extension";
/// A failed transaction undoes its writes.
pub const ROLLBACK: &str = "rollback";
/// Repositories can be given null and numbers as actors, null or any text as a task id, `""` as a planted time, and any `enabled`.
pub const LOOSE_VALUES: &str = "loose-values";
/// A reset leaves no sample data.
pub const EMPTY_STORE: &str = "empty-store";
/// No provider or handler is wired unless the case's host asks for it.
pub const BARE_HOST: &str = "bare-host";

/// Each of those names, with its meaning.
pub const NAMED: [(&str, &str); 5] = [
    (EXTENSION, "The stack has an extension repository, so design and surrogate actions work."),
    (ROLLBACK, "A failed transaction undoes its writes."),
    (
        LOOSE_VALUES,
        "Repositories can be given null and numbers as actors, null or any text as a task id, `\"\"` as a planted time, and any `enabled`.",
    ),
    (EMPTY_STORE, "A reset leaves no sample data. Every driver has it."),
    (
        BARE_HOST,
        "No provider or handler is wired unless the case's host asks for it. Every driver has it.",
    ),
];

pub(crate) fn of_journal(kind: EntryKind) -> String {
    format!("journal.{}", json!(kind).as_str().unwrap_or_default())
}

/// The name of every capability, given the catalogue's rules.
pub fn all<'a>(rules: impl IntoIterator<Item = &'a Rule>) -> BTreeSet<String> {
    use EntryKind::{Event, Handler, Repository, Transaction, Warning};

    let host = json!(Host::default());
    let host_keys = host.as_object().into_iter().flatten().filter(|(key, _)| *key != "record");
    (Operation::all().map(|operation| operation.name.to_owned()))
        .chain(NAMED.map(|(name, _)| name.to_owned()))
        .chain(host_keys.map(|(key, _)| format!("host.{key}")))
        .chain([Event, Handler, Repository, Transaction, Warning].map(of_journal))
        .chain(rules.into_iter().filter(|rule| rule.optional).map(|rule| rule.id.clone()))
        .collect()
}
