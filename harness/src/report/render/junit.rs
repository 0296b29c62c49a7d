//! JUnit XML. It holds a failure or an error exactly when the gate does not hold.

use std::collections::{BTreeMap, HashMap};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{
    objection::{Objection, objections},
    printable, unrenderable,
};
use crate::{
    Result,
    report::{CaseResult, Failure, Report, Status},
    suite::Level,
};

pub(super) fn junit(report: &Report) -> Result<String> {
    let cases: HashMap<_, _> = report.cases.iter().map(|case| (&case.id, case)).collect();
    let mut unplaced: BTreeMap<_, Vec<Objection>> = BTreeMap::new();
    for objection in objections(report) {
        unplaced
            .entry((objection.stack, objection.db, objection.case))
            .or_default()
            .push(objection);
    }
    let mut suites = BTreeMap::new();
    for result in report.results.iter().filter(|result| result.status != Status::Inapplicable) {
        let (stack, db) = (result.stack.as_str(), result.db.as_str());
        let objections = unplaced.remove(&(Some(stack), Some(db), Some(&result.case)));
        let name = printable(&format!("{stack}.{db}"));
        let mut test = TestCase::new(printable(&result.case), status(result, objections));
        test.set_classname(&name);
        if let Some(case) = cases.get(&result.case) {
            test.extra.insert("file".into(), printable(&case.file).into());
            test.extra.insert("line".into(), case.line.to_string().into());
        }
        suites.entry((stack, db)).or_insert_with(|| TestSuite::new(name)).add_test_case(test);
    }
    let mut document = quick_junit::Report::new("jeeflow-tck");
    document.add_test_suites(suites.into_values());
    if !unplaced.is_empty() {
        let mut suite = TestSuite::new("gate");
        for objections in unplaced.into_values() {
            let mut test = TestCase::new(printable(&objections[0].subject()), failed(&objections));
            test.set_classname("gate");
            suite.add_test_case(test);
        }
        document.add_test_suite(suite);
    }
    document.to_string().map_err(unrenderable)
}

fn status(result: &CaseResult, objections: Option<Vec<Objection>>) -> TestCaseStatus {
    let message = result.message.as_deref().unwrap_or_default();
    let mut status = match (objections, result.status) {
        (Some(objections), _) => failed(&objections),
        (None, Status::Pass) => return TestCaseStatus::success(),
        (None, Status::Known) => skipped(&format!("known failure: {message}")),
        (None, Status::Fail) if result.level == Level::Open => skipped("differs on an open rule"),
        (None, Status::Fail) => skipped(&format!("fails a {} rule, below the gate", result.level)),
        (None, Status::Unsupported) => {
            skipped(&format!("unsupported: lacks {}", result.missing.join(", ")))
        }
        (None, _) => skipped("left out"),
    };
    if let Some(Failure { step, line, mismatches, expected, actual, .. }) = &result.failure {
        status.set_description(printable(&format!(
            "{step} (line {line})\n{}\nexpected: {expected}\nactual:   {actual}",
            mismatches.join("\n")
        )));
    }
    status
}

fn failed(objections: &[Objection]) -> TestCaseStatus {
    let broke = objections.iter().any(|objection| objection.breakdown);
    let kind = if broke { NonSuccessKind::Error } else { NonSuccessKind::Failure };
    let messages: Vec<_> = objections.iter().map(|objection| objection.message.as_str()).collect();
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(printable(&messages.join("; ")));
    status
}

fn skipped(message: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    status.set_message(printable(message));
    status
}
