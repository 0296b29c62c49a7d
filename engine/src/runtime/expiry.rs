//! When an instance or a task falls overdue.

use chrono::{Datelike, Local, NaiveDateTime, TimeDelta, TimeZone};
use serde_json::Value;

use crate::model::{Time, Variables};

const UNIT_SECONDS: [(char, i64); 4] = [('s', 1), ('m', 60), ('h', 3_600), ('d', 86_400)];

/// The time that an `expireTime` gives: a variable's, one relative to `now`, or a literal one.
/// What cannot be read, or cannot be stored, gives none.
pub fn expiry(expression: Option<&str>, variables: &Variables, now: Time) -> Option<Time> {
    let expression = expression?;
    let time = match variables.get(expression) {
        Some(Value::Number(millis)) => {
            Local.timestamp_millis_opt(millis.as_i64()?).single().filter(is_storable)?.naive_local()
        }
        Some(Value::String(text)) => literal(text)?,
        _ => relative(expression, now).or_else(|| literal(expression))?,
    };
    is_storable(&time).then(|| time.into())
}

fn relative(expression: &str, now: Time) -> Option<NaiveDateTime> {
    let (count, seconds) = UNIT_SECONDS
        .into_iter()
        .find_map(|(unit, seconds)| Some((expression.strip_suffix(unit)?, seconds)))?;
    let count = count.trim().parse::<i64>().ok().filter(|&count| count >= 0)?;
    now.naive().checked_add_signed(TimeDelta::try_seconds(count.checked_mul(seconds)?)?)
}

fn literal(text: &str) -> Option<NaiveDateTime> {
    NaiveDateTime::parse_from_str(text, "%Y-%m-%d %H:%M:%S").ok()
}

/// The years that MySQL's `DATETIME` holds.
fn is_storable(time: &impl Datelike) -> bool {
    (1000..=9999).contains(&time.year())
}
