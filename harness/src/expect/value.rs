use chrono::TimeDelta;
use jeeflow_reference::model::{Id, Time};
use serde_json::{Map, Value};

use super::{Captures, Matcher};
use crate::{json_file::MAX_BYTES, suggest};

const OPERATORS: [&str; 6] = ["$now", "$flow", "$parse", "$concat", "$repeat", "$number"];

/// The name in `"$name"`.
pub(crate) fn reference(text: &str) -> Option<&str> {
    text.strip_prefix('$').filter(|name| {
        name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
    })
}

pub(crate) fn is_absent(value: &Value) -> bool {
    value.as_object().is_some_and(|object| {
        object.len() == 1 && object.get("$absent") == Some(&Value::Bool(true))
    })
}

/// `value` as a case must write it for none of it to be read as a reference or an operator.
pub(crate) fn literal(value: &Value) -> Value {
    let escape =
        |text: &str| if text.starts_with('$') { format!("${text}") } else { text.to_owned() };
    match value {
        Value::String(text) => escape(text).into(),
        Value::Array(elements) => elements.iter().map(literal).collect(),
        Value::Object(object) => {
            object.iter().map(|(key, member)| (escape(key), literal(member))).collect()
        }
        other => other.clone(),
    }
}

/// What a step's values are computed from.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub captures: &'a Captures,
    pub now: Time,
}

/// A matcher keeps the `$` keys that are not value operators; plain data has none.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Data,
    Matcher,
}

impl Scope<'_> {
    pub fn data(self, written: &Value) -> Result<Value, String> {
        Ok(self.compute(written, Use::Data)?.unwrap_or_else(|| Map::new().into()))
    }

    /// The matcher, and how it reads with its values computed.
    pub fn matcher(self, written: &Value) -> Result<(Matcher, Value), String> {
        let computed = self.compute(written, Use::Matcher)?.unwrap_or_default();
        Ok((Matcher::parse(&computed)?, computed))
    }

    fn compute(self, written: &Value, purpose: Use) -> Result<Option<Value>, String> {
        match written {
            Value::String(text) => match reference(text) {
                Some(name) => self.captured(name),
                None => Ok(Some(unescape(text).into())),
            },
            Value::Array(elements) => {
                let computed = elements.iter().map(|element| self.compute(element, purpose));
                computed.filter_map(Result::transpose).collect::<Result<_, _>>().map(Some)
            }
            Value::Object(_) if purpose == Use::Data && is_absent(written) => Ok(None),
            Value::Object(object) => match object
                .iter()
                .find(|(key, _)| OPERATORS.contains(&key.as_str()))
            {
                Some((operator, operand)) if object.len() == 1 => self.apply(operator, operand),
                Some((operator, _)) => Err(format!("`{operator}` takes no other key beside it")),
                None => self.object(object, purpose).map(Some),
            },
            other => Ok(Some(other.clone())),
        }
    }

    fn captured(self, name: &str) -> Result<Option<Value>, String> {
        match self.captures.get(name) {
            Some(value) => Ok(Some(value.clone())),
            None => {
                Err(suggest::unknown("reference", name, self.captures.keys().map(String::as_str)))
            }
        }
    }

    fn object(self, written: &Map<String, Value>, purpose: Use) -> Result<Value, String> {
        let mut object = Map::new();
        for (key, member) in written.iter().filter(|(key, _)| *key != "$merge") {
            if purpose == Use::Data && reference(key).is_some() {
                return Err(suggest::unknown("operator", key, OPERATORS));
            }
            let key = if purpose == Use::Data { unescape(key) } else { key };
            object.extend(self.compute(member, purpose)?.map(|member| (key.to_owned(), member)));
        }
        if let Some(overlay) = written.get("$merge") {
            let left_out =
                overlay.as_object().into_iter().flatten().filter(|(_, member)| is_absent(member));
            left_out.for_each(|(key, _)| drop(object.remove(key)));
            match self.compute(overlay, purpose)? {
                Some(Value::Object(overlay)) => object.extend(overlay),
                Some(other) => return Err(format!("`$merge` takes an object, not {other}")),
                None => {}
            }
        }
        Ok(object.into())
    }

    fn apply(self, operator: &str, written: &Value) -> Result<Option<Value>, String> {
        let Some(operand) = self.compute(written, Use::Data)? else { return Ok(None) };
        let (result, takes) = match operator {
            "$now" => (
                operand.as_str().and_then(|shift| shifted(self.now, shift)),
                "a shift such as \"-1h\"",
            ),
            "$flow" => (Some(operand.to_string().into()), ""),
            "$parse" => {
                (operand.as_str().and_then(|text| serde_json::from_str(text).ok()), "JSON text")
            }
            "$concat" => (operand.as_array().map(|parts| concatenated(parts)), "a list"),
            "$repeat" => (repeated(&operand), "text and a count, up to 8 MiB in all"),
            _ => (Id::from_json(&operand).map(|id| id.0.into()), "an id"),
        };
        result.map(Some).ok_or_else(|| format!("`{operator}` takes {takes}, not {written}"))
    }
}

pub(super) fn unescape(text: &str) -> &str {
    if text.starts_with("$$") { &text[1..] } else { text }
}

fn shifted(now: Time, shift: &str) -> Option<Value> {
    let units = [("s", 1), ("m", 60), ("h", 3_600), ("d", 86_400), ("", 0)];
    let (amount, unit) =
        units.iter().find_map(|(suffix, unit)| Some((shift.strip_suffix(suffix)?, unit)))?;
    let amount: i32 = if shift.is_empty() { 0 } else { amount.parse().ok()? };
    if *unit == 0 && amount != 0 {
        return None;
    }
    let time = now
        .whole_seconds()
        .naive()
        .checked_add_signed(TimeDelta::seconds(i64::from(amount) * unit))?;
    Some(Time::from(time).to_string().into())
}

fn concatenated(parts: &[Value]) -> Value {
    let texts =
        parts.iter().map(|part| part.as_str().map_or_else(|| part.to_string(), str::to_owned));
    texts.collect::<String>().into()
}

fn repeated(operand: &Value) -> Option<Value> {
    let [text, count] = operand.as_array()?.as_slice() else { return None };
    let (text, count) = (text.as_str()?, usize::try_from(count.as_u64()?).ok()?);
    (text.len().checked_mul(count)? <= MAX_BYTES).then(|| text.repeat(count).into())
}
