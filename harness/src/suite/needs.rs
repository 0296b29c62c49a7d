//! Works out from a case's rules, host and steps where it applies and what a stack must have for it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Request, Rule, format::Stores};
use crate::{
    database::{Drift, Kind, Table},
    operations::{
        capability::{self, EXTENSION, LOOSE_VALUES, ROLLBACK},
        host::Host,
        journal::EntryKind,
        session::{Begin, Declared, FailRepository, Race, WriteBusinessRow},
    },
    suggest,
};

pub(super) struct Needs {
    pub stores: BTreeSet<Kind>,
    pub everywhere: BTreeSet<String>,
    pub without_sql: BTreeSet<String>,
    pub record: BTreeSet<EntryKind>,
    pub races: bool,
    has_extension: bool,
}

impl Needs {
    pub fn new(stores: Option<&[Stores]>, drift: Option<Drift>) -> Self {
        let stores = stores.unwrap_or(&[Stores::Memory, Stores::Sql, Stores::Http]);
        let mut needs = Self {
            stores: stores.iter().flat_map(|store| store.kinds()).copied().collect(),
            everywhere: BTreeSet::new(),
            without_sql: BTreeSet::new(),
            record: BTreeSet::new(),
            races: false,
            has_extension: true,
        };
        needs.stores.retain(|kind| drift.is_none() || kind.is_sql());
        needs
    }

    pub fn declared(
        &mut self,
        names: &[String],
        cited: &[&Rule],
        catalogue: &BTreeMap<String, Rule>,
    ) -> Result<(), String> {
        for name in names {
            let known = capability::all(catalogue.values());
            if !known.contains(name) {
                return Err(suggest::unknown("capability", name, known.iter().map(String::as_str)));
            }
            self.add(name);
        }
        cited.iter().filter(|rule| rule.optional).for_each(|rule| self.add(&rule.id));
        Ok(())
    }

    pub fn host(&mut self, host: &Host) {
        self.has_extension = host.extension;
        self.stores.retain(|kind| host.biz_data.is_none() || kind.is_sql());
        self.stores.retain(|kind| !host.default_cc_methods || *kind == Kind::Memory);
        if *host != Host::default() {
            let (given, default) = (json!(host), json!(Host::default()));
            let changed = given
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(key, value)| default[*key] != **value);
            changed.for_each(|(key, _)| self.add(format!("host.{key}")));
        }
    }

    pub fn call(&mut self, request: &Request, args: &Value, outside: bool) {
        let operation = request.operation.name;
        self.add(operation);
        let action = request.action.or(args["action"].as_str()).unwrap_or_default();
        if self.has_extension
            && ["processSurrogate/", "processDesign/"]
                .iter()
                .any(|prefix| action.starts_with(prefix))
        {
            self.add(EXTENSION);
        }
        if operation.starts_with("repo.") && holds_loose_value(args) {
            self.add(LOOSE_VALUES);
        }
        if operation == FailRepository::NAME {
            self.journal_kind(EntryKind::Repository);
        }
        self.stores.retain(|kind| operation != WriteBusinessRow::NAME || kind.is_sql());
        // An embedded store has one writer, so a call from outside would wait for the transaction forever.
        self.stores.retain(|kind| !outside || matches!(kind, Kind::Mysql | Kind::Postgres));
    }

    pub fn rows(&mut self, operation: &str, table: Table, in_transaction: bool) {
        self.without_sql.insert(operation.to_owned());
        if table.is_of_extension() {
            self.add(EXTENSION);
        }
        self.stores.retain(|kind| kind.is_sql() || !(in_transaction || table == Table::Business));
    }

    pub fn journal(&mut self, filter: &Value) -> Result<(), String> {
        let named = &filter["kind"];
        for kind in named["$oneOf"].as_array().map_or(std::slice::from_ref(named), Vec::as_slice) {
            self.journal_kind(
                EntryKind::deserialize(kind)
                    .map_err(|cause| format!("the journal's `kind`: {cause}"))?,
            );
        }
        Ok(())
    }

    pub fn transaction(&mut self, commit: bool) {
        self.add(Begin::NAME);
        if !commit {
            self.add(ROLLBACK);
        }
    }

    pub fn race(&mut self) {
        self.races = true;
        self.add(Race::NAME);
    }

    fn journal_kind(&mut self, kind: EntryKind) {
        self.record.insert(kind);
        self.add(capability::of_journal(kind));
    }

    fn add(&mut self, capability: impl Into<String>) {
        self.everywhere.insert(capability.into());
    }
}

/// Whether a repository call passes what a statically typed method could not be given.
fn holds_loose_value(args: &Value) -> bool {
    args["actors"].as_array().is_some_and(|actors| !actors.iter().all(Value::is_string))
        || args.get("taskId").is_some_and(|id| id.is_null() || id == "")
}
