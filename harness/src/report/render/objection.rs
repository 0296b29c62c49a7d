//! All that keeps a run from exiting with 0, in one shape for the renderings that list it.

use crate::report::{Breach, CaseResult, Phase, Report, Status};

#[derive(Default)]
pub(super) struct Objection<'a> {
    pub stack: Option<&'a str>,
    pub db: Option<&'a str>,
    pub case: Option<&'a str>,
    pub message: String,
    /// Whether a database or driver broke, as against the stack being at fault.
    pub breakdown: bool,
}

impl<'a> Objection<'a> {
    pub fn subject(&self) -> String {
        let on = self.db.map(|db| format!(" on {db}")).unwrap_or_default();
        match (self.case, self.stack) {
            (Some(case), Some(stack)) => format!("{case} ({stack}{on})"),
            (None, Some(stack)) => format!("{stack}{on}"),
            (_, None) => "the run".into(),
        }
    }

    fn to(result: &'a CaseResult, message: String) -> Self {
        Self {
            stack: Some(&result.stack),
            db: Some(&result.db),
            case: Some(&result.case),
            message,
            breakdown: result.status == Status::Error,
        }
    }

    fn of(breach: Breach<'a>) -> Self {
        match breach {
            Breach::Failure(result) => {
                let blame = match result.phase {
                    Some(Phase::Setup) => "fails in set-up".into(),
                    _ => format!("fails {}", result.rules.join(", ")),
                };
                let detail = result.failure.as_ref().map(|failure| {
                    format!(" at {}: {}", failure.step, failure.mismatches.join("; "))
                });
                Self::to(result, blame + &detail.unwrap_or_default())
            }
            Breach::Divergence(divergence) => Self {
                stack: Some(&divergence.stack),
                case: Some(&divergence.case),
                message: format!(
                    "the databases disagree on {} at {}",
                    divergence.operation, divergence.field
                ),
                ..Self::default()
            },
            Breach::NothingJudged(target) => Self {
                stack: Some(&target.stack),
                db: Some(&target.db),
                message: "nothing was judged".into(),
                ..Self::default()
            },
            Breach::Departure(departure) => Self {
                stack: Some(&departure.stack),
                db: departure.db.as_deref(),
                case: departure.case.as_deref(),
                message: departure.message.clone(),
                breakdown: false,
            },
        }
    }
}

pub(super) fn objections(report: &Report) -> Vec<Objection<'_>> {
    let stopped = (!report.complete).then(|| Objection {
        message: format!("stopped early: {}", report.problems.join("; ")),
        breakdown: true,
        ..Objection::default()
    });
    let errors = report.results.iter().filter(|result| result.status == Status::Error);
    (stopped.into_iter())
        .chain(errors.map(|it| Objection::to(it, it.message.clone().unwrap_or_default())))
        .chain(report.breaches().into_iter().map(Objection::of))
        .collect()
}
