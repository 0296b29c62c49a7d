use serde_json::{Value, json};

use crate::{
    expect::{Captures, Matcher, Mismatch, Scope},
    operations::Outcome,
    suite::Expectation,
};

/// How one step must end, with its values computed.
pub(crate) struct Ending {
    may_succeed: bool,
    may_be_refused: bool,
    /// Tests the value if the step may succeed, and else the message.
    matcher: Option<(Matcher, Value)>,
}

impl Ending {
    pub fn compute(expectation: &Expectation, scope: Scope) -> Result<Self, String> {
        let (may_succeed, may_be_refused, written) = match expectation {
            Expectation::Success(value) => (true, false, value),
            Expectation::Refusal(message) => (false, true, message),
            Expectation::Either(value) => (true, true, value),
        };
        Ok(Self {
            may_succeed,
            may_be_refused,
            matcher: written
                .as_ref()
                .map(|written| scope.matcher(&written.unpack()))
                .transpose()?,
        })
    }

    pub(super) fn judge(&self, outcome: &Outcome) -> Result<Captures, Vec<Mismatch>> {
        let tested = match outcome {
            Outcome::Value(value) if self.may_succeed => value,
            Outcome::Error(_) if self.may_succeed && self.may_be_refused => {
                return Ok(Captures::new());
            }
            Outcome::Error(message) if self.may_be_refused => &json!(message),
            _ => {
                let expected = if self.may_succeed { "success" } else { "a refusal" };
                return Err(vec![Mismatch {
                    path: String::new(),
                    expected: Some(json!(expected)),
                    actual: Some(self.asserted(outcome)),
                }]);
            }
        };
        self.matcher.as_ref().map_or(Ok(Captures::new()), |(matcher, _)| matcher.judge(tested))
    }

    /// What the step expects, in the form that [`asserted`](Self::asserted) gives answers.
    pub(super) fn expected(&self) -> Value {
        match (&self.matcher, self.may_succeed) {
            (Some((_, written)), true) => written.clone(),
            (Some((_, written)), false) => json!({"error": written}),
            (None, true) => json!("success"),
            (None, false) => json!({"error": "any"}),
        }
    }

    /// The parts of an outcome that the step looks at.
    pub(super) fn asserted(&self, outcome: &Outcome) -> Value {
        match (outcome, &self.matcher) {
            (Outcome::Value(value), Some((matcher, _))) if self.may_succeed => {
                matcher.project(value)
            }
            (Outcome::Value(_), _) => json!("success"),
            (other, _) => json!(other),
        }
    }
}

/// A facade's envelope as the outcome that it reports.
pub(crate) fn open_envelope(outcome: Outcome) -> Outcome {
    let Outcome::Value(mut envelope) = outcome else { return outcome };
    match envelope["code"].as_i64() {
        Some(0) => Outcome::Value(envelope["data"].take()),
        Some(_) => Outcome::Error(envelope["msg"].as_str().unwrap_or_default().to_owned()),
        None => {
            Outcome::Crash(format!("the answer is no envelope with an integer code: {envelope}"))
        }
    }
}
