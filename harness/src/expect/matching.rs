use std::{cmp::Ordering, collections::HashSet};

use jeeflow_reference::model::{Id, Time};
use serde_json::{Map, Value};

use super::{
    Captures,
    matcher::{Matcher, Test, Type},
    pairing,
};

/// One place where a value is not as expected.
#[derive(Debug, PartialEq)]
pub(crate) struct Mismatch {
    pub path: String,
    /// None where nothing was expected.
    pub expected: Option<Value>,
    /// None where nothing was found.
    pub actual: Option<Value>,
}

#[derive(Default)]
struct Findings {
    mismatches: Vec<Mismatch>,
    captures: Captures,
}

impl Findings {
    fn missing(&mut self, path: &str, expected: &Matcher) {
        self.mismatches.push(Mismatch {
            path: path.to_owned(),
            expected: Some(expected.written.clone()),
            actual: None,
        });
    }

    fn unexpected(&mut self, path: &str, actual: Value) {
        self.mismatches.push(Mismatch {
            path: path.to_owned(),
            expected: None,
            actual: Some(actual),
        });
    }
}

impl Matcher {
    /// What `actual` captures, or every way in which it differs.
    pub(crate) fn judge(&self, actual: &Value) -> Result<Captures, Vec<Mismatch>> {
        let findings = self.findings(Some(actual));
        if findings.mismatches.is_empty() {
            Ok(findings.captures)
        } else {
            Err(findings.mismatches)
        }
    }

    pub(crate) fn accepts(&self, actual: &Value) -> bool {
        self.findings(Some(actual)).mismatches.is_empty()
    }

    fn findings(&self, actual: Option<&Value>) -> Findings {
        let mut findings = Findings::default();
        self.examine(actual, "", &mut findings);
        findings
    }

    fn examine(&self, actual: Option<&Value>, path: &str, findings: &mut Findings) {
        let holds = match (&self.test, actual) {
            (Test::All(parts), _) => {
                return parts.iter().for_each(|part| part.examine(actual, path, findings));
            }
            (Test::OneOf(choices), _) => {
                let mut tries = choices.iter().map(|choice| choice.findings(actual));
                let hit = tries.find(|attempt| attempt.mismatches.is_empty());
                hit.map(|hit| findings.captures.extend(hit.captures)).is_some()
            }
            (Test::Object { members, exact }, Some(Value::Object(object))) => {
                return examine_object(members, *exact, object, path, findings);
            }
            (Test::Ordered(elements), Some(Value::Array(array)))
                if elements.len() == array.len() =>
            {
                return examine_elements(elements.iter(), array, path, findings);
            }
            (Test::Every(element), Some(Value::Array(array))) if !array.is_empty() => {
                return examine_elements(
                    std::iter::repeat(element.as_ref()),
                    array,
                    path,
                    findings,
                );
            }
            (Test::Unordered { elements, exact }, Some(Value::Array(array))) => {
                return self.examine_unordered(elements, *exact, array, path, findings);
            }
            (Test::Json(inner), Some(Value::String(text))) => match serde_json::from_str(text) {
                Ok(parsed) => return inner.examine(Some(&parsed), path, findings),
                Err(_) => false,
            },
            (Test::Capture(name), Some(value)) if !value.is_null() => {
                findings.captures.insert(name.clone(), value.clone());
                true
            }
            (test, None) => matches!(test, Test::Absent),
            (_, Some(value)) => self.holds_of(value),
        };
        if !holds {
            let actual = actual.map(|actual| self.project(actual));
            findings.mismatches.push(Mismatch {
                path: path.to_owned(),
                expected: Some(self.written.clone()),
                actual,
            });
        }
    }

    /// The tests that look at a value as a whole.
    fn holds_of(&self, actual: &Value) -> bool {
        match (&self.test, actual) {
            (Test::Equal, _) => self.written == *actual,
            (Test::Not(inner), _) => !inner.accepts(actual),
            (Test::Type(kind), _) => kind.includes(actual),
            (Test::Length(length), Value::Array(array)) => array.len() as u64 == *length,
            (Test::Distinct(keys), Value::Array(array)) => {
                let mut seen = HashSet::new();
                array.iter().all(|element| {
                    seen.insert(keys.iter().map(|key| &element[key]).collect::<Vec<_>>())
                })
            }
            (Test::Excludes(banned), Value::Array(array)) => {
                !array.iter().any(|element| banned.iter().any(|matcher| matcher.accepts(element)))
            }
            (Test::Contains(part), Value::String(text)) => text.contains(part),
            (Test::Prefix(prefix), Value::String(text)) => text.starts_with(prefix),
            (Test::Regex(pattern), Value::String(text)) => pattern.is_match(text),
            (Test::Compares(ordering, bound), _) => compare(actual, bound) == Some(*ordering),
            (Test::Near(target), _) => is_near(actual, target),
            _ => false,
        }
    }

    fn examine_unordered(
        &self,
        elements: &[Matcher],
        exact: bool,
        array: &[Value],
        path: &str,
        findings: &mut Findings,
    ) {
        let partners = pairing::greatest(elements.len(), array.len(), |wanted, found| {
            elements[wanted].accepts(&array[found])
        });
        for (element, partner) in elements.iter().zip(&partners) {
            match partner {
                Some(found) => element.examine(Some(&array[*found]), path, findings),
                None => findings.missing(path, element),
            }
        }
        let spare = (0..array.len()).filter(|found| exact && !partners.contains(&Some(*found)));
        if let Value::Array(spare) =
            self.project(&spare.map(|found| array[found].clone()).collect())
        {
            spare.into_iter().for_each(|element| findings.unexpected(path, element));
        }
    }
}

fn examine_object(
    members: &[(String, Matcher)],
    exact: bool,
    object: &Map<String, Value>,
    path: &str,
    findings: &mut Findings,
) {
    for (key, member) in members {
        member.examine(object.get(key), &format!("{path}/{key}"), findings);
    }
    for (key, value) in
        object.iter().filter(|(key, _)| exact && members.iter().all(|(known, _)| known != *key))
    {
        findings.unexpected(&format!("{path}/{key}"), value.clone());
    }
}

fn examine_elements<'a>(
    matchers: impl Iterator<Item = &'a Matcher>,
    array: &[Value],
    path: &str,
    findings: &mut Findings,
) {
    for (index, (matcher, element)) in matchers.zip(array).enumerate() {
        matcher.examine(Some(element), &format!("{path}/{index}"), findings);
    }
}

impl Type {
    fn includes(self, value: &Value) -> bool {
        match self {
            Self::Null => value.is_null(),
            Self::Boolean => value.is_boolean(),
            Self::Integer => value.is_i64() || value.is_u64(),
            Self::Number => value.is_number(),
            Self::String => value.is_string(),
            Self::Array => value.is_array(),
            Self::Object => value.is_object(),
            Self::Id => id(value).is_some_and(|id| id > Id::UNSET),
            Self::Time => time(value).is_some(),
        }
    }
}

fn id(value: &Value) -> Option<Id> {
    value.as_str()?.parse().ok().filter(|id: &Id| *value == id.to_string())
}

fn time(value: &Value) -> Option<Time> {
    value.as_str()?.parse().ok()
}

fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    let as_ids = || Some(id(left)?.cmp(&id(right)?));
    let as_times = || Some(time(left)?.cmp(&time(right)?));
    let as_integers = || Some(left.as_i64()?.cmp(&right.as_i64()?));
    as_ids()
        .or_else(as_times)
        .or_else(as_integers)
        .or_else(|| left.as_f64()?.partial_cmp(&right.as_f64()?))
}

fn is_near(actual: &Value, target: &Value) -> bool {
    let as_times =
        || Some((time(actual)?.naive() - time(target)?.naive()).num_seconds().abs() <= 60);
    as_times()
        .or_else(|| Some((actual.as_f64()? - target.as_f64()?).abs() <= 1e-9))
        .unwrap_or(false)
}
