//! Splits a schema file into statements, and refuses any that could reach past its database.
//!
//! This guards against what dumps hold, not against a file written to get round it.

use regex::Regex;

use super::Kind;
use crate::{Error, Result};

const OBJECTS: [&str; 4] = ["TABLE", "INDEX", "SEQUENCE", "VIEW"];
/// A schema is part of a database on Postgres, but is a database on MySQL.
const POSTGRES_OBJECTS: [&str; 5] = ["SCHEMA", "TYPE", "DOMAIN", "COLLATION", "EXTENSION"];
const SERVER_WIDE: [&str; 5] = ["GLOBAL", "PERSIST", "PERSIST_ONLY", "PASSWORD", "ROLE"];

pub(super) struct Statement {
    pub line: usize,
    pub sql: String,
}

struct Token {
    line: usize,
    span: std::ops::Range<usize>,
    /// In upper case.
    text: String,
}

pub(super) fn statements(kind: Kind, file: &str) -> Result<Vec<Statement>> {
    let file = file.trim_start_matches('\u{feff}');
    let tokens = tokens(kind, file)?;
    let mut statements = Vec::new();
    for tokens in tokens.split(|token| token.text == ";") {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { continue };
        if let Some(culprit) = culprit(kind, tokens) {
            return Err(Error::Input(format!(
                "--schema line {}: this could act outside the scratch database, or is not part of \
                 a table's definition. Remove the statement, or the database's name from it",
                culprit.line
            )));
        }
        let sql = file[first.span.start..last.span.end].to_owned();
        statements.push(Statement { line: first.line, sql });
    }
    Ok(statements)
}

fn tokens(kind: Kind, file: &str) -> Result<Vec<Token>> {
    let (skipped, quoted) = match kind {
        // MySQL runs what stands in /*! … */, so that is not skipped.
        Kind::Mysql => (
            r"(?:#|--[ \t\r]|--$)[^\n]*|/\*(?:\*/|[^!].*?\*/)",
            r#"'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*""#,
        ),
        // pg_dump wraps its output in \restrict lines, which concern only psql.
        _ => (r"(?:--|\\(?:un)?restrict )[^\n]*|/\*.*?\*/", r#"'[^']*'|"[^"]*""#),
    };
    let plain = r"`[^`]*`|/\*!\d*|\d+\.\d+|@@[\w.]+|\w+|\S";
    let pattern = Regex::new(&format!("(?sm)({skipped})|{quoted}|{plain}"))
        .map_err(|error| Error::Breakdown(error.to_string()))?;
    let (mut line, mut counted) = (1, 0);
    let found = pattern.captures_iter(file).filter(|found| found.get(1).is_none());
    let tokens = found.filter_map(|found| found.get(0)).map(|token| {
        line += file[counted..token.start()].matches('\n').count();
        counted = token.start();
        Token { line, span: token.range(), text: token.as_str().to_uppercase() }
    });
    Ok(tokens.collect())
}

/// The token that makes a statement unsafe, if any does.
fn culprit(kind: Kind, tokens: &[Token]) -> Option<&Token> {
    let texts = tokens.iter().map(|token| token.text.as_str());
    let words: Vec<_> = texts.filter(|text| !text.starts_with("/*!")).collect();
    let is_local = |object: &str| {
        OBJECTS.contains(&object) || kind == Kind::Postgres && POSTGRES_OBJECTS.contains(&object)
    };
    let allowed = match words.as_slice() {
        ["CREATE", "UNIQUE" | "UNLOGGED", object, ..]
        | ["CREATE" | "ALTER" | "DROP", object, ..] => is_local(object),
        ["COMMENT", "ON", object, ..] => *object == "COLUMN" || is_local(object),
        ["SET", rest @ ..] => !rest.iter().any(|word| {
            word.trim_start_matches('@').split('.').any(|part| SERVER_WIDE.contains(&part))
        }),
        ["SELECT", "PG_CATALOG", ".", "SET_CONFIG" | "SETVAL", ..]
        | ["LOCK" | "UNLOCK", "TABLES", ..]
        | ["START", "TRANSACTION"]
        | ["INSERT" | "PRAGMA" | "BEGIN" | "COMMIT", ..] => true,
        _ => false,
    };
    if !allowed {
        return tokens.first();
    }
    // Only MySQL lets one connection name another database's tables.
    tokens.iter().find(|token| token.text == "\\" || kind == Kind::Mysql && token.text == ".")
}
