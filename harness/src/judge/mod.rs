//! Turns transcripts into verdicts and divergences. All of it is a pure function of data.

mod diff;
mod ending;
mod transcript;
mod volatile;

pub(crate) use diff::differences;
pub(crate) use ending::{Ending, open_envelope};
use serde_json::Value;
pub(crate) use transcript::Transcript;
pub(crate) use volatile::Volatile;

use crate::{
    report::{CaseResult, Divergence, Phase, Status, Target},
    suite::{Case, Rule},
};

/// What became of one case on one target.
pub(crate) enum Attempt {
    /// It could not run there.
    Excused(Box<CaseResult>),
    /// A database or driver broke.
    Broke(String),
    Played(Box<Transcript>),
}

/// The findings on one case, across one stack's databases.
pub(crate) struct Verdicts {
    pub results: Vec<CaseResult>,
    pub divergences: Vec<Divergence>,
}

type Played<'a> = (&'a Target, &'a Transcript);

pub(crate) fn case<'a>(
    case: &Case,
    attempts: impl Iterator<Item = (&'a Target, &'a Attempt)>,
) -> Verdicts {
    let mut results = Vec::new();
    let mut played: Vec<Played> = Vec::new();
    for (target, attempt) in attempts {
        match attempt {
            Attempt::Excused(result) => results.push(result.as_ref().clone()),
            Attempt::Broke(cause) => results.push(CaseResult {
                message: Some(cause.clone()),
                ..CaseResult::new(target, case, Status::Error)
            }),
            Attempt::Played(transcript) => played.push((target, transcript)),
        }
    }
    played.sort_by_key(|(target, _)| (target.kind, &target.db));
    let comparable = if case.races { &[] } else { played.as_slice() };
    results.extend(played.iter().map(|own| verdict(case, *own, comparable)));
    Verdicts { results, divergences: divergences(case, comparable) }
}

fn verdict(case: &Case, (target, transcript): Played, played: &[Played]) -> CaseResult {
    let others: Vec<_> =
        played.iter().filter(|(other, _)| other.db != target.db).copied().collect();
    let stumbled = transcript
        .stumble
        .as_ref()
        .map(|mismatches| (transcript.entries.len() - 1, transcript.describe(mismatches)));
    let Some((index, mismatches)) = stumbled.or_else(|| disagreement(case, transcript, &others))
    else {
        return CaseResult::new(target, case, Status::Pass);
    };
    let mut failure = transcript.failure(index, mismatches);
    let answers = others
        .iter()
        .filter_map(|(other, transcript)| Some((other.db.clone(), transcript.shown(index)?)));
    failure.elsewhere = answers.collect();
    CaseResult {
        phase: Some(transcript.entries[index].phase),
        failure: Some(failure),
        ..CaseResult::new(target, case, Status::Fail)
    }
}

/// Under a same-answer rule, the first step at which another database that also met the case's
/// expectations met them with other values. One that failed has its own verdict, and taints no other.
fn disagreement(
    case: &Case,
    transcript: &Transcript,
    others: &[Played],
) -> Option<(usize, Vec<String>)> {
    if !case.rules.iter().any(|rule| Rule::demands_same_answer(rule)) {
        return None;
    }
    let tested =
        transcript.entries.iter().enumerate().filter(|(_, entry)| entry.phase == Phase::Steps);
    let differs_at = |index| {
        others
            .iter()
            .any(|(_, other)| other.stumble.is_none() && !diff::agree_at(transcript, other, index))
    };
    let index = tested.map(|(index, _)| index).find(|&index| differs_at(index))?;
    let answer = transcript.shown(index).unwrap_or_default();
    Some((
        index,
        vec![format!("answers {answer}, and another database of the stack answers otherwise")],
    ))
}

fn divergences(case: &Case, played: &[Played]) -> Vec<Divergence> {
    let mut found: Vec<Divergence> = Vec::new();
    for (position, (target, transcript)) in played.iter().enumerate() {
        // The next database is enough while both run to the end; one that stopped early cannot vouch for the rest.
        let later = &played[position + 1..];
        let reach = later
            .iter()
            .position(|(_, other)| other.stumble.is_none())
            .map_or(later.len(), |whole| whole + 1);
        for difference in
            later[..reach].iter().flat_map(|(_, other)| differences(transcript, other))
        {
            let (operation, field) = (difference.operation(transcript), difference.field());
            if !found.iter().any(|known| known.operation == operation && known.field == field) {
                let value_on = |(target, transcript): &Played| {
                    Some((target.db.clone(), difference.value_in(transcript)?))
                };
                let answers: Vec<(String, Value)> = played.iter().filter_map(value_on).collect();
                let (stack, line) =
                    (target.stack.clone(), difference.line(transcript).unwrap_or(case.line));
                found.push(Divergence {
                    stack,
                    case: case.id.clone(),
                    line,
                    operation,
                    field,
                    answers: answers.into_iter().collect(),
                    known: None,
                });
            }
        }
    }
    found
}

impl CaseResult {
    /// A result with nothing to say beyond its status.
    pub(crate) fn new(target: &Target, case: &Case, status: Status) -> Self {
        Self {
            stack: target.stack.clone(),
            db: target.db.clone(),
            case: case.id.clone(),
            rules: case.rules.clone(),
            level: case.level,
            status,
            phase: None,
            missing: Vec::new(),
            message: None,
            failure: None,
        }
    }
}
