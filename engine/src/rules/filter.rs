//! What a condition's operator and value mean, given the type of its column.
//!
//! NULL fails every test. Text is literal and compared by bytes. A value that the column could not
//! hold equals nothing and is neither above nor below anything.

use std::{borrow::Cow, cmp::Ordering};

use serde_json::Value;

use super::{
    columns::{Cell, Kind},
    limits,
};

/// A test of one cell. Operands have the column's type and can be bound on every database.
#[derive(Debug, PartialEq)]
pub(crate) enum Test {
    /// Equal to one of these, which are sorted and distinct.
    In(Vec<Cell<'static>>),
    /// Equal to none of these, which are sorted and distinct.
    NotIn(Vec<Cell<'static>>),
    /// On this side of the bound.
    Beyond { side: Ordering, inclusive: bool, bound: Cell<'static> },
    /// The cell's text has this in it. A time's text is `yyyy-MM-dd HH:mm:ss`.
    Has(Place, String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Anywhere,
    Start,
    End,
}

impl Test {
    const NEVER: Self = Self::In(Vec::new());

    /// The tests that a condition stands for: none if it is empty or its operator is unknown.
    pub fn parse(operator: &str, value: &Value, kind: Kind) -> Vec<Self> {
        let beyond = |side, inclusive, value: &Value| {
            (!is_empty(value)).then(|| {
                typed(value, kind).map_or(Self::NEVER, |bound| Self::Beyond {
                    side,
                    inclusive,
                    bound,
                })
            })
        };
        let has = |place| Some(text_of(value).map_or(Self::NEVER, |text| Self::Has(place, text)));
        let listed = || {
            let mut items = items_of(value);
            items.retain(|item| !is_empty(item));
            (!items.is_empty()).then(|| set_of(&items, kind))
        };
        let test = match operator.to_ascii_uppercase().as_str() {
            _ if is_empty(value) => None,
            "EQ" => Some(Self::In(Vec::from_iter(typed(value, kind)))),
            "NE" => Some(Self::NotIn(Vec::from_iter(typed(value, kind)))),
            "GT" => beyond(Ordering::Greater, false, value),
            "GE" => beyond(Ordering::Greater, true, value),
            "LT" => beyond(Ordering::Less, false, value),
            "LE" => beyond(Ordering::Less, true, value),
            "LIKE" => has(Place::Anywhere),
            "LLIKE" => has(Place::End),
            "RLIKE" => has(Place::Start),
            "IN" => listed().map(Self::In),
            "NIN" => listed().map(Self::NotIn),
            "BT" => {
                let items = items_of(value);
                let [low, high] = items.as_slice() else { return Vec::new() };
                let ends =
                    [beyond(Ordering::Greater, true, low), beyond(Ordering::Less, true, high)];
                return ends.into_iter().flatten().collect();
            }
            _ => None,
        };
        Vec::from_iter(test)
    }

    pub fn passes(&self, cell: &Cell<'_>) -> bool {
        match self {
            _ if *cell == Cell::Null => false,
            Self::In(set) => set.binary_search_by(|member| member.cmp(cell)).is_ok(),
            Self::NotIn(set) => set.binary_search_by(|member| member.cmp(cell)).is_err(),
            Self::Beyond { side, inclusive, bound } => match cell.cmp(bound) {
                Ordering::Equal => *inclusive,
                order => order == *side,
            },
            Self::Has(place, part) => {
                let text: Cow<'_, str> = match cell {
                    Cell::Text(text) => Cow::Borrowed(text),
                    Cell::Integer(number) => number.to_string().into(),
                    Cell::Time(time) => time.whole_seconds().to_string().into(),
                    Cell::Null => return false,
                };
                match place {
                    Place::Anywhere => text.contains(part),
                    Place::Start => text.starts_with(part),
                    Place::End => text.ends_with(part),
                }
            }
        }
    }

    /// How many values the test compares with.
    pub fn operand_count(&self) -> usize {
        match self {
            Self::In(set) | Self::NotIn(set) => set.len(),
            Self::Beyond { .. } | Self::Has(..) => 1,
        }
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        _ => false,
    }
}

/// The two forms of a list: an array, or comma text whose items are trimmed.
fn items_of(value: &Value) -> Vec<Cow<'_, Value>> {
    match value {
        Value::Array(items) => items.iter().map(Cow::Borrowed).collect(),
        Value::String(list) => list.split(',').map(|item| Cow::Owned(item.trim().into())).collect(),
        other => vec![Cow::Borrowed(other)],
    }
}

fn set_of(items: &[Cow<'_, Value>], kind: Kind) -> Vec<Cell<'static>> {
    let mut set: Vec<_> = items.iter().filter_map(|item| typed(item, kind)).collect();
    set.sort();
    set.dedup();
    set
}

fn typed(value: &Value, kind: Kind) -> Option<Cell<'static>> {
    match kind {
        Kind::Integer | Kind::Flag => match value {
            Value::Bool(on) => Some(i64::from(*on)),
            Value::String(text) => text.trim().parse().ok(),
            other => other.as_i64(),
        }
        .map(Cell::Integer),
        Kind::Varchar(_) | Kind::Document => text_of(value).map(|text| Cell::Text(text.into())),
        Kind::Timestamp => {
            let time = value.as_str()?.parse().ok()?;
            limits::is_storable_time(time).then_some(Cell::Time(time))
        }
    }
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => limits::is_storable_text(text).then(|| text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
