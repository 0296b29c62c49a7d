use std::{collections::BTreeMap, fmt};

use super::sequence::{AGREEMENT, ATOMIC, NO_CRASH, Written};
use crate::{
    Error, Result,
    operations::Outcome,
    report::{CaseResult, Phase, Status},
    run::{AFTER_REFUSAL, Worker},
};

/// A kind of trouble. Sequences that show the same one are repeats of each other.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symptom {
    /// The rule that is broken.
    pub rule: &'static str,
    /// Answers come before final tables, which often differ only as their consequence.
    is_in_tables: bool,
    /// The operation or table, and for a divergence the field.
    pub place: String,
}

impl fmt::Display for Symptom {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.rule, self.place)
    }
}

/// Symptoms, with the answers that show them.
pub(super) type Symptoms = BTreeMap<Symptom, String>;

/// Plays a sequence, and gives all that went wrong.
pub(super) async fn of(written: &Written, worker: &mut Worker) -> Result<Symptoms> {
    let case = written.compile()?;
    let verdicts = worker.run(&case).await?;
    if let Some(broken) = verdicts.results.iter().find(|result| result.status == Status::Error) {
        let cause = broken.message.as_deref().unwrap_or_default();
        return Err(Error::Breakdown(format!(
            "{} on {}: {cause}\nin this sequence:\n{}",
            broken.stack, broken.db, written.text
        )));
    }
    let is_check = |line| written.invariants.iter().any(|(at, _)| *at == line);
    let of_calls = verdicts
        .divergences
        .iter()
        .filter(|divergence| !is_check(divergence.line) && divergence.operation != AFTER_REFUSAL);
    let divergences = of_calls.map(|divergence| {
        let place = format!("{} at {}", divergence.operation, divergence.field);
        let symptom =
            Symptom { rule: AGREEMENT, is_in_tables: divergence.line == case.line, place };
        (
            symptom,
            divergence
                .answers
                .iter()
                .map(|(db, answer)| format!("{db} {answer}"))
                .collect::<Vec<_>>()
                .join("; "),
        )
    });
    Ok(divergences
        .chain(verdicts.results.iter().filter_map(|result| of_failure(result, written)))
        .collect())
}

/// The step and the message with which a stack refused to open a sequence.
pub(super) fn refusal_in_setup(result: &CaseResult) -> Option<String> {
    let last = result.failure.as_ref()?.calls.last()?;
    match &last.answer.outcome {
        Outcome::Error(message) if result.phase == Some(Phase::Setup) => {
            Some(format!("{}: {message}", last.step))
        }
        _ => None,
    }
}

/// A flow that cannot be started is no fault; a crash, a broken invariant or a half-done refusal is.
fn of_failure(result: &CaseResult, written: &Written) -> Option<(Symptom, String)> {
    let failure = result.failure.as_ref()?;
    let (rule, step) = match failure.calls.as_slice() {
        [.., last] if matches!(last.answer.outcome, Outcome::Crash(_)) => (NO_CRASH, &last.step),
        _ if result.phase == Some(Phase::Setup) => return None,
        [.., refused, last] if last.step == AFTER_REFUSAL => (ATOMIC, &refused.step),
        _ => (written.invariants.iter().find(|(line, _)| *line == failure.line)?.1, &failure.step),
    };
    Some((
        Symptom { rule, is_in_tables: false, place: format!("{step} on {}", result.db) },
        failure.mismatches.join("; "),
    ))
}
