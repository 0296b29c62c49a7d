//! Records seen as rows of typed cells, so that limits, filters and SQL need no code per table.

use std::{borrow::Cow, sync::Arc};

use serde_json::Value;

use crate::model::{Audit, Id, State, Time, Variables};

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Integer,
    /// An integer column that may have drifted to text.
    Flag,
    /// Text of at most this many characters.
    Varchar(usize),
    /// Text limited in bytes.
    Document,
    Timestamp,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Column {
    pub name: &'static str,
    pub kind: Kind,
    /// Whether an update writes it.
    pub updated: bool,
}

/// One value of a row. Values of one variant are ordered as every store orders them: text by bytes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cell<'a> {
    Null,
    Integer(i64),
    Text(Cow<'a, str>),
    Time(Time),
}

/// A record that is stored as one row. Its first column is `id`.
pub(crate) trait Record: Default + Send + Sync + 'static {
    const TABLE: &'static str;
    const COLUMNS: &'static [Column];

    fn id(&self) -> Id;
    fn id_and_audit_mut(&mut self) -> (&mut Id, &mut Audit);
    /// The field behind `COLUMNS[index]`.
    fn field(&self, index: usize) -> &dyn Field;
    /// The first answer that `test` gives for a column and its field.
    fn find_in_fields<T>(&self, test: impl Fn(&Column, &dyn Field) -> Option<T>) -> Option<T>;
    /// A copy of what the row holds, so without tasks or actors.
    fn row(&self) -> Self;
    /// This row, as an update of `stored` leaves it.
    fn replacing(self, stored: &Self) -> Self;
    #[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
    fn read(row: &mut crate::storage::Row) -> crate::Result<Self>;
}

/// A record's field, as its column holds it.
pub(crate) trait Field: Sync {
    fn cell(&self) -> Cell<'_>;

    /// The field as JSON, which can be measured without being written out.
    fn as_variables(&self) -> Option<&Variables> {
        None
    }
}

impl<T: Field> Field for Option<T> {
    fn cell(&self) -> Cell<'_> {
        self.as_ref().map_or(Cell::Null, T::cell)
    }
}

impl Field for i32 {
    fn cell(&self) -> Cell<'_> {
        Cell::Integer((*self).into())
    }
}

impl Field for Id {
    fn cell(&self) -> Cell<'_> {
        Cell::Integer(self.0)
    }
}

impl Field for State {
    fn cell(&self) -> Cell<'_> {
        self.0.cell()
    }
}

impl Field for String {
    fn cell(&self) -> Cell<'_> {
        Cell::Text(self.into())
    }
}

impl Field for Arc<str> {
    fn cell(&self) -> Cell<'_> {
        Cell::Text(Cow::Borrowed(self))
    }
}

impl Field for Time {
    fn cell(&self) -> Cell<'_> {
        Cell::Time(*self)
    }
}

impl Field for Value {
    fn cell(&self) -> Cell<'_> {
        self.as_i64().map_or(Cell::Null, Cell::Integer)
    }
}

impl Field for Variables {
    fn cell(&self) -> Cell<'_> {
        serde_json::to_string(self).map_or(Cell::Null, |json| Cell::Text(json.into()))
    }

    fn as_variables(&self) -> Option<&Variables> {
        Some(self)
    }
}

impl Field for i64 {
    fn cell(&self) -> Cell<'_> {
        Cell::Integer(*self)
    }
}
