//! The capabilities that follow from what a store has.

use std::{collections::BTreeSet, sync::LazyLock};

use serde_json::json;

use crate::{
    database::Kind,
    operations::{
        Operation, capability,
        host::Host,
        journal::EntryKind,
        repository,
        session::{
            Begin, Commit, Declared, Greet, Plant, Race, ReadRows, Rollback, WriteBusinessRow,
        },
    },
};

/// The optional rules that depend on the repository. The engine keeps the others whatever it runs on.
pub(super) const REPOSITORY_RULES: [&str; 3] =
    ["cc.default-methods", "clock.injected", "enabled.write-in-sql"];

static OPTIONAL_RULES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let folder = include_dir::include_dir!("$CARGO_MANIFEST_DIR/cases/catalogue");
    let files = folder
        .files()
        .filter_map(|file| serde_json::from_slice::<serde_json::Value>(file.contents()).ok());
    files
        .flat_map(|file| file["catalogue"].as_array().cloned().unwrap_or_default())
        .filter(|rule| rule["optional"] == true)
        .filter_map(|rule| rule["id"].as_str().map(str::to_owned))
        .collect()
});

/// What a store has.
pub(super) struct Abilities {
    pub extension: bool,
    pub rows: bool,
    pub template: bool,
    pub rollback: bool,
    pub business: bool,
    pub claims: BTreeSet<String>,
}

impl Abilities {
    pub fn bundled(kind: Kind) -> Self {
        Self {
            extension: true,
            rows: !kind.is_sql(),
            template: true,
            rollback: true,
            business: kind.is_sql(),
            claims: REPOSITORY_RULES.map(str::to_owned).into(),
        }
    }

    pub fn names(&self, kind: Kind) -> BTreeSet<String> {
        let mut extension = Vec::from_iter(repository::EXTENSION.iter().map(|each| each.name));
        extension.push(capability::EXTENSION);
        let transactional = [
            Begin::NAME,
            Commit::NAME,
            Rollback::NAME,
            Race::NAME,
            "host.afterCommit",
            "journal.transaction",
        ];
        let conditions: [(bool, &[&str]); 7] = [
            (false, &[Greet::NAME]),
            (false, &REPOSITORY_RULES),
            (self.extension, &extension),
            (self.rows && !kind.is_sql(), &[Plant::NAME, ReadRows::NAME, "host.defaultCcMethods"]),
            (self.template, &transactional),
            (self.template && self.rollback, &[capability::ROLLBACK]),
            (self.business, &[WriteBusinessRow::NAME, "host.bizData"]),
        ];
        let mut names = every_name();
        for (_, lacking) in conditions.iter().filter(|(holds, _)| !holds) {
            names.retain(|name| !lacking.contains(&name.as_str()));
        }
        names.extend(self.claims.iter().cloned());
        names
    }
}

fn every_name() -> BTreeSet<String> {
    use EntryKind::{Event, Handler, Repository, Transaction, Warning};

    let host = json!(Host::default());
    let host_keys = host.as_object().into_iter().flatten().map(|(key, _)| format!("host.{key}"));
    let kinds = [Event, Handler, Repository, Transaction, Warning].map(|kind| json!(kind));
    let kinds = kinds.iter().filter_map(|kind| Some(format!("journal.{}", kind.as_str()?)));
    let fixed =
        Operation::all().map(|each| each.name).chain(capability::NAMED.map(|(name, _)| name));
    fixed.map(str::to_owned).chain(host_keys).chain(kinds).chain(OPTIONAL_RULES.clone()).collect()
}
