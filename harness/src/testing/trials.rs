//! A report, as the outcomes of tests.

use std::collections::{BTreeSet, HashMap};

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use crate::{
    report::{Breach, CaseResult, Report, Status, terminal},
    suite::Case,
};

pub(super) const NOTHING_JUDGED: &str = "no case was judged";

/// A test that is only listed or filtered.
pub(super) fn named(case: &Case) -> Trial {
    decided(&case.id, Err(Failed::without_message()))
}

pub(super) fn ignored(case: &Case, reason: String) -> Trial {
    decided(&case.id, Ok(Completion::ignored_with(reason)))
}

/// A test for each case of a report on one stack.
pub(super) fn of(report: &Report) -> Vec<Trial> {
    let divergent = divergent(report);
    let trial = |results: &[CaseResult]| {
        let id = results[0].case.as_str();
        decided(id, verdict(report, results, divergent.get(id)))
    };
    report.results.chunk_by(|left, right| left.case == right.case).map(trial).collect()
}

fn decided(id: &str, verdict: Result<Completion, Failed>) -> Trial {
    Trial::ignorable_test(id, move || verdict)
}

/// By case, the divergences that break the gate.
fn divergent(report: &Report) -> HashMap<&str, String> {
    let mut by_case: HashMap<_, String> = HashMap::new();
    for breach in report.breaches() {
        if let Breach::Divergence(found) = breach {
            let answers = serde_json::json!(found.answers);
            let line = format!(
                "DIVERGES {} at {}, line {}: {answers}\n",
                found.operation, found.field, found.line
            );
            by_case.entry(found.case.as_str()).or_default().push_str(&terminal::printable(&line));
        }
    }
    by_case
}

fn verdict(
    report: &Report,
    results: &[CaseResult],
    divergence: Option<&String>,
) -> Result<Completion, Failed> {
    let has = |status| results.iter().any(|result| result.status == status);
    if has(Status::Fail) || has(Status::Error) {
        Err(terminal::case(report, results).into())
    } else if let Some(divergence) = divergence {
        Err(divergence.into())
    } else if has(Status::Pass) {
        Ok(Completion::Completed)
    } else if has(Status::Unsupported) {
        let missing: BTreeSet<_> =
            results.iter().flat_map(|result| result.missing.clone()).collect();
        Ok(Completion::ignored_with(format!(
            "unsupported: needs {}",
            Vec::from_iter(missing).join(", ")
        )))
    } else {
        Ok(Completion::ignored_with("inapplicable: meant for another kind of store"))
    }
}

/// What fails the run as a whole, though no test may have failed.
pub(super) fn objection(report: &Report, arguments: &Arguments) -> Option<String> {
    if !report.complete {
        return Some(report.problems.join("\n"));
    }
    if !report.results.iter().any(|result| result.status.is_judged()) {
        return Some(NOTHING_JUDGED.to_owned());
    }
    // A few chosen cases may well leave one database idle.
    let idle =
        report.breaches().into_iter().find(|breach| matches!(breach, Breach::NothingJudged(_)));
    idle.filter(|_| arguments.filter.is_none()).map(|breach| breach.to_string())
}
