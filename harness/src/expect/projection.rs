use serde_json::Value;

use super::matcher::{Matcher, Test};

impl Matcher {
    /// The parts of `actual` that this matcher looks at, sorted where it ignores order.
    pub(crate) fn project(&self, actual: &Value) -> Value {
        project(vec![self], actual)
    }
}

fn project(matchers: Vec<&Matcher>, actual: &Value) -> Value {
    let tests: Vec<&Test> = matchers.into_iter().flat_map(leaves).collect();
    match actual {
        Value::Object(object) => {
            let mut members: Vec<&(String, Matcher)> = Vec::new();
            for test in tests {
                match test {
                    Test::Object { members: named, exact: false } => members.extend(named),
                    Test::Object { exact: true, .. } => return actual.clone(),
                    _ => {}
                }
            }
            if members.is_empty() {
                return actual.clone();
            }
            let kept = object.iter().filter_map(|(key, value)| {
                let on_key: Vec<_> = members
                    .iter()
                    .filter(|(name, _)| name == key)
                    .map(|(_, matcher)| matcher)
                    .collect();
                (!on_key.is_empty()).then(|| (key.clone(), project(on_key, value)))
            });
            kept.collect()
        }
        Value::Array(array) => {
            let on_elements: Vec<&Matcher> =
                tests.iter().flat_map(|test| element_matchers(test)).collect();
            let mut elements: Vec<_> =
                array.iter().map(|element| project(on_elements.clone(), element)).collect();
            if on_elements.is_empty() {
                // Only the length was asked about, so records are counted and not spelled out.
                elements
                    .iter_mut()
                    .filter(|element| element.is_object())
                    .for_each(|record| *record = "{…}".into());
            }
            if !tests
                .iter()
                .any(|test| matches!(test, Test::Ordered(wanted) if wanted.len() == array.len()))
            {
                elements.sort_by_cached_key(Value::to_string);
            }
            elements.into()
        }
        scalar => scalar.clone(),
    }
}

fn leaves(matcher: &Matcher) -> Vec<&Test> {
    match &matcher.test {
        Test::OneOf(parts) | Test::All(parts) => parts.iter().flat_map(leaves).collect(),
        Test::Not(inner) => leaves(inner),
        test => vec![test],
    }
}

fn element_matchers(test: &Test) -> &[Matcher] {
    match test {
        Test::Ordered(elements) | Test::Unordered { elements, .. } | Test::Excludes(elements) => {
            elements
        }
        Test::Every(element) => std::slice::from_ref(element),
        _ => &[],
    }
}
