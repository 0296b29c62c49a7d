use std::{fmt, str::FromStr};

use super::{Kind, login::Login};
use crate::{Error, Result};

/// One item of `--db`: `memory`, `sqlite`, `mysql`, `postgres` or a URL, optionally after `LABEL=`.
#[derive(Clone)]
pub struct Spec {
    label: String,
    kind: Kind,
    login: Option<Login>,
}

impl Spec {
    /// A store that the kit provides itself, labelled by its kind.
    pub fn embedded(kind: Kind) -> Self {
        Self { label: kind.to_string(), kind, login: None }
    }

    /// Reads a comma-separated list.
    pub fn parse_list(text: &str) -> Result<Vec<Self>> {
        let items = text.split(',');
        if items.clone().any(|item| item.contains('@') && !item.contains("://")) {
            return Err(Error::Input(
                "--db holds part of a URL: start a URL with mysql:// or postgres://, and write a \
                 comma in its password as %2C"
                    .to_owned(),
            ));
        }
        items.map(|item| Self::parse(item.trim(), text)).collect()
    }

    /// The name of this database in results and baselines.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The kind of store.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The `--db` text that names this database again, with `***` for a password.
    pub fn rerun_argument(&self) -> String {
        let kind = self.kind.to_string();
        let store = self.login.as_ref().map_or_else(|| kind.clone(), Login::masked);
        if self.label == kind { store } else { format!("{}={store}", self.label) }
    }

    /// The forms of the password that no output may hold, longest first.
    pub fn secrets(&self) -> Vec<String> {
        self.login.as_ref().map(Login::secrets).unwrap_or_default()
    }

    pub(super) fn login(&self) -> Option<&Login> {
        self.login.as_ref()
    }

    fn parse(item: &str, whole_argument: &str) -> Result<Self> {
        let (label, store) = match item.split_once('=') {
            Some((label, store)) if !label.contains("://") => (Some(label), store),
            _ => (None, item),
        };
        let spec = if store.contains("://") {
            let login = Login::parse(store)?;
            Self { login: Some(login.clone()), ..Self::embedded(login.kind()) }
        } else {
            Self::embedded(named_kind(store).ok_or_else(|| unknown(store, whole_argument))?)
        };
        match label {
            Some(label) => spec.labelled(label),
            None => Ok(spec),
        }
    }

    fn labelled(self, label: &str) -> Result<Self> {
        let fits = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
        if label.is_empty() || !label.chars().all(fits) {
            let rule = "a label in --db is made of letters, digits, '.', '_' and '-'";
            return Err(Error::Input(rule.to_owned()));
        }
        if named_kind(label).is_some_and(|kind| kind != self.kind) {
            return Err(Error::Input(format!("{label} cannot label a {} database", self.kind)));
        }
        Ok(Self { label: label.to_owned(), ..self })
    }
}

fn named_kind(word: &str) -> Option<Kind> {
    [Kind::Memory, Kind::Sqlite, Kind::Mysql, Kind::Postgres]
        .into_iter()
        .find(|kind| kind.to_string() == word)
}

fn unknown(word: &str, whole_argument: &str) -> Error {
    // Beside anything but plain words, this one could be a piece of a password.
    let harmless = whole_argument.chars().all(|c| c.is_alphanumeric() || ", ".contains(c));
    let quoted = if harmless { format!(" {word:?}") } else { String::new() };
    Error::Input(format!(
        "unknown database{quoted} in --db: use memory, sqlite, mysql, postgres, mysql://…, \
         postgres://… or LABEL=URL"
    ))
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text.trim(), text)
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Spec").field(&self.rerun_argument()).finish()
    }
}
