//! SQL text with its bound values. Data reaches a statement only as a bound value.

use std::cmp::Ordering;

use chrono::NaiveDateTime;

use super::dialect::Dialect;
use crate::rules::{
    columns::{Cell, Field, Kind},
    filter::Test,
    limits,
};

/// A bound value. NULL has a type too, because Postgres prepares a text for one set of types.
#[derive(Clone)]
pub(super) enum Param {
    Integer(Option<i64>),
    Text(Option<String>),
    Time(Option<NaiveDateTime>),
}

pub(super) struct Statement {
    dialect: Dialect,
    /// With `?` for each bound value.
    text: String,
    /// None for a script, which is sent unprepared and may hold several statements.
    pub params: Option<Vec<Param>>,
    /// A script to run if the database refuses this statement.
    pub on_failure: Option<&'static str>,
}

impl Statement {
    pub fn new(dialect: Dialect, text: String) -> Self {
        Self { dialect, text, params: Some(Vec::new()), on_failure: None }
    }

    pub fn script(dialect: Dialect, text: impl Into<String>) -> Self {
        Self { params: None, ..Self::new(dialect, text.into()) }
    }

    /// The text with the database's own placeholders.
    pub fn text(&self) -> String {
        if self.dialect != Dialect::Postgres {
            return self.text.clone();
        }
        let mut pieces = self.text.split('?');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces
            .zip(1..)
            .fold(first, |text, (piece, number)| text + "$" + &number.to_string() + piece)
    }

    pub fn push(mut self, sql: &str) -> Self {
        self.text.push_str(sql);
        self
    }

    /// Adds another statement's text and values.
    pub fn append(mut self, other: &Self) -> Self {
        self.params.get_or_insert_default().extend(other.params.iter().flatten().cloned());
        self.push(&other.text)
    }

    /// Gives the next `?` a value that is not NULL.
    pub fn bind(self, value: &impl Field) -> Self {
        self.bind_cell(value.cell(), Kind::Integer)
    }

    pub fn bind_cell(mut self, cell: Cell<'_>, kind: Kind) -> Self {
        self.params.get_or_insert_default().push(match (cell, kind) {
            (Cell::Integer(number), _) => Param::Integer(Some(number)),
            (Cell::Text(text), _) => Param::Text(Some(text.into_owned())),
            (Cell::Time(time), _) => Param::Time(Some(time.naive())),
            (Cell::Null, Kind::Integer | Kind::Flag) => Param::Integer(None),
            (Cell::Null, Kind::Varchar(_) | Kind::Document) => Param::Text(None),
            (Cell::Null, Kind::Timestamp) => Param::Time(None),
        });
        self
    }

    /// Adds that a text column is exactly one of `texts`.
    pub fn and_one_of(
        self,
        column: &str,
        texts: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let storable = texts.into_iter().filter(|text| limits::is_storable_text(text.as_ref()));
        let set = storable.map(|text| Cell::Text(text.as_ref().to_owned().into())).collect();
        self.and_passes(column, Kind::Document, &Test::In(set))
    }

    /// Adds that a column passes `test`, as [`Test::passes`] would judge it.
    pub fn and_passes(self, column: &str, kind: Kind, test: &Test) -> Self {
        let dialect = self.dialect;
        let is_text = matches!(kind, Kind::Varchar(_) | Kind::Document);
        let comparable = |sql: &str| match kind {
            Kind::Varchar(_) | Kind::Document => dialect.exact(sql),
            Kind::Timestamp => dialect.instant(sql),
            Kind::Integer | Kind::Flag => sql.to_owned(),
        };
        let column = if kind == Kind::Flag { dialect.flag(column) } else { column.to_owned() };
        let (left, mark) = (comparable(&column), comparable("?"));
        match test {
            Test::In(set) if set.is_empty() => self.push(" AND 1 = 0"),
            Test::NotIn(set) if set.is_empty() => self.push(&format!(" AND {left} IS NOT NULL")),
            Test::In(set) if is_text => {
                // The plain comparison uses the index; the exact one then drops its near misses.
                let indexed = self.and_list(&column, "IN", "?", set);
                if dialect.has_loose_equality() {
                    indexed.and_list(&left, "IN", &mark, set)
                } else {
                    indexed
                }
            }
            Test::In(set) => self.and_list(&left, "IN", &mark, set),
            Test::NotIn(set) => self.and_list(&left, "NOT IN", &mark, set),
            Test::Beyond { side, inclusive, bound } => {
                let side = if *side == Ordering::Less { "<" } else { ">" };
                let or_equal = if *inclusive { "=" } else { "" };
                self.push(&format!(" AND {left} {side}{or_equal} {mark}"))
                    .bind_cell(bound.clone(), kind)
            }
            Test::Has(place, part) => {
                let text = match kind {
                    Kind::Varchar(_) | Kind::Document => column,
                    Kind::Timestamp => dialect.second_text(&column),
                    Kind::Integer | Kind::Flag => dialect.text(&column),
                };
                let sql = dialect.has(&text, *place);
                sql.matches('?').fold(self.push(" AND ").push(&sql), |sql, _| sql.bind(part))
            }
        }
    }

    /// Repeats values up to a power of two, so that lists of any length share a few prepared texts.
    fn and_list(self, left: &str, operator: &str, mark: &str, set: &[Cell<'_>]) -> Self {
        let length = set.len().next_power_of_two();
        let listed =
            self.push(&format!(" AND {left} {operator} ({})", vec![mark; length].join(", ")));
        set.iter()
            .cycle()
            .take(length)
            .fold(listed, |sql, cell| sql.bind_cell(cell.clone(), Kind::Integer))
    }
}
