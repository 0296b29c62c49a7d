use std::cmp::Ordering;

use regex::Regex;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::value::{reference, unescape};
use crate::suggest;

const NAMES: [&str; 20] = [
    "$unordered",
    "$includes",
    "$excludes",
    "$every",
    "$length",
    "$distinct",
    "$exact",
    "$absent",
    "$oneOf",
    "$all",
    "$not",
    "$type",
    "$contains",
    "$prefix",
    "$regex",
    "$gt",
    "$lt",
    "$near",
    "$json",
    "$capture",
];

/// A test of a value, with the JSON it was written as.
#[derive(Debug)]
pub(crate) struct Matcher {
    pub(super) test: Test,
    pub(super) written: Value,
}

#[derive(Debug)]
pub(super) enum Test {
    Equal,
    Object { members: Vec<(String, Matcher)>, exact: bool },
    Ordered(Vec<Matcher>),
    Unordered { elements: Vec<Matcher>, exact: bool },
    Excludes(Vec<Matcher>),
    Every(Box<Matcher>),
    Length(u64),
    Distinct(Vec<String>),
    Absent,
    OneOf(Vec<Matcher>),
    All(Vec<Matcher>),
    Not(Box<Matcher>),
    Type(Type),
    Contains(String),
    Prefix(String),
    Regex(Regex),
    Compares(Ordering, Value),
    Near(Value),
    Json(Box<Matcher>),
    Capture(String),
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Type {
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
    Id,
    Time,
}

impl Matcher {
    pub(super) fn parse(written: &Value) -> Result<Self, String> {
        let test = match written {
            Value::Array(elements) => Test::Ordered(list(elements)?),
            Value::Object(object) => {
                match object.iter().find(|(key, _)| reference(key).is_some()) {
                    Some((name, operand)) if object.len() == 1 => operator(name, operand)?,
                    Some((name, _)) => {
                        return Err(format!(
                            "`{name}` takes no other key beside it; combine with `$all`"
                        ));
                    }
                    None => Test::Object { members: members(object)?, exact: false },
                }
            }
            _ => Test::Equal,
        };
        Ok(Self { test, written: written.clone() })
    }

    /// The names that a match is sure to capture.
    pub(crate) fn captured_names(&self) -> Vec<&str> {
        match &self.test {
            Test::Capture(name) => vec![name],
            Test::OneOf(choices) => {
                let mut names = choices[0].captured_names();
                names.retain(|name| {
                    choices.iter().all(|choice| choice.captured_names().contains(name))
                });
                names
            }
            Test::Not(_) | Test::Excludes(_) => Vec::new(),
            _ => self.parts().into_iter().flat_map(Self::captured_names).collect(),
        }
    }

    /// Whether it says anything of a value beyond capturing parts of it.
    pub(crate) fn asserts(&self) -> bool {
        match &self.test {
            Test::Capture(_) => false,
            Test::Object { exact: false, .. } | Test::All(_) => {
                self.parts().into_iter().any(Self::asserts)
            }
            Test::OneOf(choices) => choices.iter().all(Self::asserts),
            Test::Unordered { elements, exact: false } | Test::Excludes(elements) => {
                !elements.is_empty()
            }
            _ => true,
        }
    }

    fn parts(&self) -> Vec<&Self> {
        match &self.test {
            Test::Object { members, .. } => members.iter().map(|(_, member)| member).collect(),
            Test::Ordered(parts) | Test::Unordered { elements: parts, .. } | Test::All(parts) => {
                parts.iter().collect()
            }
            Test::Every(part) | Test::Json(part) => vec![part],
            _ => Vec::new(),
        }
    }
}

fn list(elements: &[Value]) -> Result<Vec<Matcher>, String> {
    elements.iter().map(Matcher::parse).collect()
}

fn members(object: &Map<String, Value>) -> Result<Vec<(String, Matcher)>, String> {
    object
        .iter()
        .map(|(key, member)| Ok((unescape(key).to_owned(), Matcher::parse(member)?)))
        .collect()
}

fn operator(name: &str, operand: &Value) -> Result<Test, String> {
    let takes = |what: &str| format!("`{name}` takes {what}, not {operand}");
    let matchers = || list(operand.as_array().ok_or_else(|| takes("a list"))?);
    let some_matchers = || {
        Some(matchers()?).filter(|all| !all.is_empty()).ok_or_else(|| takes("at least one matcher"))
    };
    let matcher = || Matcher::parse(operand).map(Box::new);
    let text = || {
        operand
            .as_str()
            .filter(|text| !text.is_empty())
            .map(str::to_owned)
            .ok_or_else(|| takes("some text"))
    };
    Ok(match name {
        "$unordered" => Test::Unordered { elements: matchers()?, exact: true },
        "$includes" => Test::Unordered { elements: matchers()?, exact: false },
        "$excludes" => Test::Excludes(matchers()?),
        "$every" => Test::Every(matcher()?),
        "$length" => Test::Length(operand.as_u64().ok_or_else(|| takes("a count"))?),
        "$distinct" => {
            Test::Distinct(Vec::deserialize(operand).map_err(|_| takes("a list of keys"))?)
        }
        "$exact" => Test::Object {
            members: members(operand.as_object().ok_or_else(|| takes("an object"))?)?,
            exact: true,
        },
        "$absent" if operand == true => Test::Absent,
        "$absent" => return Err(takes("true")),
        "$oneOf" => Test::OneOf(some_matchers()?),
        "$all" => Test::All(some_matchers()?),
        "$not" => Test::Not(matcher()?),
        "$type" => {
            Test::Type(Type::deserialize(operand).map_err(|cause| format!("`$type`: {cause}"))?)
        }
        "$contains" => Test::Contains(text()?),
        "$prefix" => Test::Prefix(text()?),
        "$regex" => Test::Regex(Regex::new(&text()?).map_err(|cause| cause.to_string())?),
        "$gt" => Test::Compares(Ordering::Greater, operand.clone()),
        "$lt" => Test::Compares(Ordering::Less, operand.clone()),
        "$near" => Test::Near(operand.clone()),
        "$json" => Test::Json(matcher()?),
        "$capture" => Test::Capture(text()?),
        _ => return Err(suggest::unknown("matcher", name, NAMES)),
    })
}
