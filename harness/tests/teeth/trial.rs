//! Runs cases on a variant of the reference.

use std::{
    collections::HashMap,
    num::NonZeroUsize,
    path::Path,
    slice::from_ref,
    sync::{Arc, LazyLock},
};

use jeeflow_tck::{
    database::{Kind, Spec},
    operations::Outcome,
    report::{CaseResult, Phase, Status},
    run::{Plan, run},
    suite::{Case, Selection, Suite},
    target::NamedStack,
};

use crate::{
    notes::{Notes, Request},
    variant::Variant,
};

/// Read from disk, so that a built test can try a mended case.
pub static SUITE: LazyLock<Suite> = LazyLock::new(|| {
    Suite::load(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("cases")]).expect("the cases load")
});

pub fn cases(is_wanted: impl Fn(&Case) -> bool) -> Vec<Arc<Case>> {
    SUITE.cases.iter().filter(|case| is_wanted(case)).cloned().collect()
}

pub async fn results(variant: &Variant, cases: &[Arc<Case>]) -> Vec<CaseResult> {
    noted_results(variant, cases, Notes::default()).await
}

async fn noted_results(variant: &Variant, cases: &[Arc<Case>], notes: Notes) -> Vec<CaseResult> {
    let suite = Suite { rules: Default::default(), cases: cases.to_vec(), digest: String::new() };
    let plan = Plan {
        databases: variant.kinds().into_iter().map(Spec::embedded).collect(),
        // A variant keeps one set of notes, so it can follow only one case at a time.
        jobs: NonZeroUsize::MIN,
        ..Plan::new(vec![NamedStack { name: "variant".into(), stack: variant.stack(notes) }])
    };
    let report = run(&suite, &Selection::default(), &plan).await.expect("the plan is sound");
    assert!(report.complete, "{:?}", report.problems);
    report.results
}

/// Looks for the cases that catch variants.
#[derive(Default)]
pub struct Hunt {
    /// The calls of each case tried so far, from a run without twists that it passed.
    controls: HashMap<(String, Vec<Kind>), Vec<Request>>,
}

impl Hunt {
    /// The first case whose steps the variant fails, and that passes once its twists are taken out.
    pub async fn first_catch(&mut self, variant: &Variant, cases: &[Arc<Case>]) -> Option<String> {
        let kinds = variant.kinds();
        let mut cases = cases.to_vec();
        cases.retain(|case| kinds.iter().all(|kind| case.applies_to(*kind)));
        // Those that call only the repository run no flow, and so are much the quickest.
        cases.sort_by_key(|case| !case.id.contains("repository"));
        for case in &cases {
            let calls = self.control(variant, case).await;
            if calls.iter().any(|call| variant.could_act_on(call))
                && let Some(caught) =
                    results(variant, from_ref(case)).await.into_iter().find(is_catch)
            {
                return Some(describe(&caught));
            }
        }
        None
    }

    async fn control(&mut self, variant: &Variant, case: &Arc<Case>) -> &[Request] {
        let key = (case.id.clone(), variant.kinds());
        if !self.controls.contains_key(&key) {
            let notes = Notes::default();
            for result in noted_results(&variant.untwisted(), from_ref(case), notes.clone()).await {
                assert_eq!(result.status, Status::Pass, "with no twist, {}", describe(&result));
            }
            self.controls.insert(key.clone(), notes.pages().requests.clone());
        }
        &self.controls[&key]
    }
}

/// A crash is a slip in the fault's own code, and proves nothing of the case.
fn is_catch(result: &CaseResult) -> bool {
    let mut calls = result.failure.iter().flat_map(|failure| &failure.calls);
    result.status == Status::Fail
        && result.phase == Some(Phase::Steps)
        && !calls.any(|call| matches!(call.answer.outcome, Outcome::Crash(_)))
}

pub fn describe(result: &CaseResult) -> String {
    let CaseResult { case, status, missing, message, .. } = result;
    match &result.failure {
        Some(failure) => {
            format!(
                "{case}, line {}, {}: {}",
                failure.line,
                failure.step,
                failure.mismatches.join("; ")
            )
        }
        None => format!("{case}: {status:?} {missing:?} {message:?}"),
    }
}
