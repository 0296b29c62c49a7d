//! The three sides of a surrogate's `enabled` flag: read, hydration and write.

use serde_json::Value;

/// Whether a stored value means on. Only the integer 1 does; `"1"`, `1.0` and `true` do not.
pub fn is_on(stored: &Value) -> bool {
    stored.as_i64() == Some(1)
}

/// The value of a column that a SQL driver hands back as text.
///
/// Only an integer in its canonical spelling is restored, so `"01"` and `" 1"` stay text, and off.
pub fn hydrate(text: &str) -> Value {
    match text.parse::<i64>() {
        Ok(number) if number.to_string() == text => number.into(),
        _ => text.into(),
    }
}

/// The integer to store for a caller's argument. Null means on; whatever is in doubt means off.
pub fn for_write(argument: &Value) -> i32 {
    match argument {
        Value::Null => Some(1),
        Value::Bool(on) => Some(i32::from(*on)),
        Value::Number(number) => number.as_i64().and_then(|number| number.try_into().ok()),
        Value::String(text) => text.trim().parse().ok(),
        Value::Array(_) | Value::Object(_) => None,
    }
    .unwrap_or(0)
}
