//! The built-in evaluator: one operand, or one comparison of two.

use std::cmp::Ordering;

use async_trait::async_trait;
use serde_json::{Number, Value};

use crate::{Error, Result, model::Variables, spi::Evaluator};

/// In the order tried, so that `>=` is never read as `>`.
const COMPARISONS: [&str; 6] = [">=", "<=", "!=", "==", ">", "<"];
const LOGICAL: [&str; 6] = ["&&", "||", " and ", " or ", " AND ", " OR "];

pub(crate) struct BuiltInEvaluator;

#[async_trait]
impl Evaluator for BuiltInEvaluator {
    async fn eval(&self, expression: &str, context: &Variables) -> Result<Value> {
        evaluate(expression, context)
    }
}

/// Whether an evaluator's result makes a condition hold.
pub(crate) fn is_true(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(holds) => *holds,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !matches!(text.as_str(), "" | "false" | "0"),
        Value::Array(_) | Value::Object(_) => true,
    }
}

fn evaluate(expression: &str, context: &Variables) -> Result<Value> {
    let text = unwrapped(expression.trim());
    // Read as part of a name, these would make the condition quietly false.
    if let Some(operator) = LOGICAL.iter().find(|it| split_unquoted(text, it).is_some()) {
        return Err(Error::invalid(format!(
            "内置表达式求值器不支持 {}，请注册自己的求值器: {expression}",
            operator.trim()
        )));
    }
    let comparison = COMPARISONS.iter().find_map(|&it| Some((it, split_unquoted(text, it)?)));
    let Some((operator, (left, right))) = comparison else { return Ok(operand(text, context)) };
    let (left, right) = (operand(left, context), operand(right, context));
    let order = left.as_number().zip(right.as_number()).and_then(|(a, b)| compare(a, b));
    let equal = order.map_or(left == right, Ordering::is_eq);
    Ok(Value::Bool(match operator {
        "==" => equal,
        "!=" => !equal,
        ">=" => order.is_some_and(Ordering::is_ge),
        "<=" => order.is_some_and(Ordering::is_le),
        ">" => order.is_some_and(Ordering::is_gt),
        _ => order.is_some_and(Ordering::is_lt),
    }))
}

/// `text` without a `${…}` that encloses all of it.
fn unwrapped(text: &str) -> &str {
    let inner = text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    inner.filter(|inner| !inner.contains('}')).map_or(text, str::trim)
}

/// Splits at the first `operator` that is not inside quotes.
fn split_unquoted<'a>(text: &'a str, operator: &str) -> Option<(&'a str, &'a str)> {
    let mut quote = None;
    for (at, character) in text.char_indices() {
        match (quote, character) {
            (None, '\'' | '"') => quote = Some(character),
            (None, _) => {
                if let Some(right) = text[at..].strip_prefix(operator) {
                    return Some((&text[..at], right));
                }
            }
            (Some(open), _) if open == character => quote = None,
            (Some(_), _) => {}
        }
    }
    None
}

fn operand(text: &str, context: &Variables) -> Value {
    let text = unwrapped(text.trim());
    let variable = |name: &str| {
        let value = context.get(name)?;
        Some(if value.is_array() || value.is_object() { Value::Null } else { value.clone() })
    };
    if let Some(name) = text.strip_prefix('#') {
        return number(name).map(Value::Number).or_else(|| variable(name)).unwrap_or(0.into());
    }
    literal(text).or_else(|| variable(text)).unwrap_or_default()
}

fn literal(text: &str) -> Option<Value> {
    let words = [("true", Value::Bool(true)), ("false", Value::Bool(false)), ("null", Value::Null)];
    let word = words.into_iter().find(|(word, _)| text.eq_ignore_ascii_case(word));
    let quoted = ['\'', '"'].into_iter().find_map(|it| text.strip_prefix(it)?.strip_suffix(it));
    word.map(|(_, value)| value)
        .or_else(|| quoted.map(Value::from))
        .or_else(|| number(text).map(Value::Number))
}

fn number(text: &str) -> Option<Number> {
    let integer = text.parse().ok().and_then(Number::from_i128);
    integer.or_else(|| Number::from_f64(text.parse().ok()?))
}

/// Integers compare exactly, since ids above 2^53 would collide as floats.
fn compare(left: &Number, right: &Number) -> Option<Ordering> {
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => left.as_f64()?.partial_cmp(&right.as_f64()?),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    fn holds(expression: &str) -> Result<bool> {
        let context = json!({
            "amount": 5, "rate": 5.0, "text": "5", "zero": "0", "on": true, "list": [1],
            "类型": "年假", "sign": "a>=b && c", "id": 9_007_199_254_740_993_i64, "inf": 1,
        });
        evaluate(expression, context.as_object().unwrap()).map(|value| is_true(&value))
    }

    #[rstest]
    #[case("amount > 4", true)]
    #[case("amount>5", false)]
    #[case("${amount} >= 5", true)]
    #[case("${amount <= 4}", false)]
    #[case("${amount} == ${rate}", true)]
    #[case("#amount < 5.5", true)]
    #[case("amount > -1", true)]
    #[case("amount != 5", false)]
    #[case("text == 5", false)]
    #[case("text != 5", true)]
    #[case("text == '5'", true)]
    #[case("text >= 5", false)]
    #[case("text < 9", false)]
    #[case("'b' > 'a'", false)]
    #[case("#missing == 0", true)]
    #[case("missing == 0", false)]
    #[case("missing == null", true)]
    #[case("list == null", true)]
    #[case("on == TRUE", true)]
    #[case("on == 1", false)]
    #[case("类型==\"年假\"", true)]
    #[case("sign == 'a>=b && c'", true)]
    #[case("id == 9007199254740992", false)]
    #[case("id > 9007199254740992", true)]
    #[case("amount < 99999999999999999999999999999999999999999", true)]
    #[case("amount < 1e999", false)]
    #[case("inf == 1", true)]
    #[case("on", true)]
    #[case("${on}", true)]
    #[case("zero", false)]
    #[case("'false'", false)]
    #[case("0.0", false)]
    #[case("", false)]
    #[case("'", false)]
    #[case("${", false)]
    #[case("假>", false)]
    fn evaluates(#[case] expression: &str, #[case] expected: bool) {
        assert_eq!(holds(expression).unwrap(), expected);
    }

    #[rstest]
    #[case("amount > 1 && on", "&&")]
    #[case("${on||on}", "||")]
    #[case("amount > 1 and on", "and")]
    fn refuses_logical_operators(#[case] expression: &str, #[case] operator: &str) {
        let message = holds(expression).unwrap_err().to_string();
        assert!(message.contains(&format!("不支持 {operator}")), "{message}");
    }
}
