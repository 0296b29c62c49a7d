//! Reading a result row into fields. It forgives the types that other stacks' schemas and writes leave.

use std::{sync::Arc, vec};

use serde_json::Value;

use crate::{
    Error, Result,
    model::{Id, State, Time, Variables},
    rules::{columns::Cell, enabled},
};

/// The cells of one row, taken from left to right.
pub(crate) struct Row(vec::IntoIter<Cell<'static>>);

impl Row {
    pub(super) fn new(cells: Vec<Cell<'static>>) -> Self {
        Self(cells.into_iter())
    }

    pub fn take_column<T: FromCell>(&mut self, table: &str, column: &str) -> Result<T> {
        self.0.next().and_then(T::from_cell).ok_or_else(|| {
            Error::internal(format!("{table}.{column} holds a value that its type does not allow"))
        })
    }

    pub(super) fn take<T: FromCell>(&mut self) -> Result<T> {
        self.take_column("result", "column")
    }

    /// Takes the last cell instead of the first.
    pub(super) fn take_last<T: FromCell>(&mut self) -> Result<T> {
        Self::new(Vec::from_iter(self.0.next_back())).take()
    }

    /// The first cell as an id, left in place.
    pub(super) fn id(&self) -> Option<Id> {
        self.0.as_slice().first().cloned().and_then(Id::from_cell)
    }
}

/// A field that a cell can fill. NULL fills one that cannot be missing with zero or nothing.
pub(crate) trait FromCell: Sized {
    fn from_cell(cell: Cell<'_>) -> Option<Self>;
}

impl<T: FromCell> FromCell for Option<T> {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        // Stacks that keep ids or times as text write `''` for a missing one.
        let is_empty = matches!(&cell, Cell::Text(text) if text.is_empty());
        match cell {
            Cell::Null => Some(None),
            cell if is_empty => Some(T::from_cell(cell)),
            cell => T::from_cell(cell).map(Some),
        }
    }
}

impl FromCell for i64 {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        match cell {
            Cell::Null => Some(0),
            Cell::Integer(number) => Some(number),
            Cell::Text(text) => text.parse().ok(),
            Cell::Time(_) => None,
        }
    }
}

impl FromCell for u64 {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        i64::from_cell(cell)?.try_into().ok()
    }
}

impl FromCell for i32 {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        i64::from_cell(cell)?.try_into().ok()
    }
}

impl FromCell for Id {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        i64::from_cell(cell).map(Self)
    }
}

impl FromCell for State {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        i32::from_cell(cell).map(Self)
    }
}

impl FromCell for String {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        Some(match cell {
            Cell::Null => Self::new(),
            Cell::Integer(number) => number.to_string(),
            Cell::Text(text) => text.into_owned(),
            Cell::Time(time) => time.to_string(),
        })
    }
}

impl FromCell for Arc<str> {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        String::from_cell(cell).map(Self::from)
    }
}

impl FromCell for Time {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        match cell {
            Cell::Time(time) => Some(time),
            Cell::Text(text) => text.parse().ok(),
            Cell::Null | Cell::Integer(_) => None,
        }
    }
}

impl FromCell for Variables {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        match String::from_cell(cell)?.trim() {
            "" | "null" => Some(Self::new()),
            json => serde_json::from_str(json).ok(),
        }
    }
}

/// A surrogate's `enabled`.
impl FromCell for Value {
    fn from_cell(cell: Cell<'_>) -> Option<Self> {
        match cell {
            Cell::Null => Some(Self::Null),
            Cell::Integer(number) => Some(number.into()),
            other => String::from_cell(other).map(|text| enabled::hydrate(&text)),
        }
    }
}
