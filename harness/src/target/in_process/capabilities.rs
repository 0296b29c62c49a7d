//! The capabilities that follow from what a store has.

use std::{collections::BTreeSet, sync::LazyLock};

use crate::{
    database::Kind,
    operations::{
        capability, repository,
        session::{
            Begin, Commit, Declared, Greet, Plant, Race, ReadRows, Rollback, WriteBusinessRow,
        },
    },
    suite::Suite,
};

/// The optional rules that depend on the repository. The engine keeps the others whatever it runs on.
pub(super) const REPOSITORY_RULES: [&str; 3] =
    ["cc.default-methods", "clock.injected", "enabled.write-in-sql"];

/// If the built-in rules do not load, neither does any case that could ask for one.
static EVERY_NAME: LazyLock<BTreeSet<String>> =
    LazyLock::new(|| capability::all(Suite::built_in_rules().unwrap_or_default().values()));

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
        let mut names = EVERY_NAME.clone();
        for (_, lacking) in conditions.iter().filter(|(holds, _)| !holds) {
            names.retain(|name| !lacking.contains(&name.as_str()));
        }
        names.extend(self.claims.iter().cloned());
        names
    }
}
