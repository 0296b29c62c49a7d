//! Holds a run against a baseline.

use super::{Baseline, Cases, Evidence, Lack, Place, Reason, Split, Symptom};
use crate::report::{CaseResult, Departure, DepartureKind, Report, Status};

/// How one result stands to the baseline.
enum Standing {
    Unlisted,
    Listed(Reason),
    Departs(DepartureKind, String),
}

impl Baseline {
    /// Marks what the baseline lists as known, and records where the run departs from it.
    pub(crate) fn apply(&self, report: &mut Report, cases: &Cases) {
        let evidence = Evidence::new(report, cases);
        let mut departures = self.stale_entries(&evidence);
        let mut listed = Vec::new();
        for (index, result) in report.results.iter().enumerate() {
            match self.standing(result, &evidence) {
                Standing::Listed(reason) => listed.push((index, reason)),
                Standing::Departs(kind, message) if report.gates(result) => {
                    departures.push(Departure {
                        stack: result.stack.clone(),
                        case: Some(result.case.clone()),
                        db: Some(result.db.clone()),
                        kind,
                        message,
                    });
                }
                _ => {}
            }
        }
        for (index, reason) in listed {
            let result = &mut report.results[index];
            result.message = Some(reason);
            if result.status != Status::Unsupported {
                result.status = Status::Known;
            }
        }
        for divergence in &mut report.divergences {
            let splits = Split::all_of(divergence);
            let reasons: Option<Vec<_>> = splits.iter().map(|it| self.splits.get(it)).collect();
            divergence.known = reasons.and_then(|reasons| reasons.first().copied().cloned());
        }
        report.departures = departures;
        report.sort();
    }

    fn standing(&self, result: &CaseResult, evidence: &Evidence) -> Standing {
        use DepartureKind::{Changed, Fixed, Gone, Unsupported};
        match (result.status, self.failures.get(&Place::of(result))) {
            (Status::Fail, Some((symptom, reason))) => match evidence.symptom(result) {
                Some(found) if found == *symptom => Standing::Listed(reason.clone()),
                found => Standing::Departs(
                    Changed,
                    format!(
                        "fails differently: now {}; the baseline has {}",
                        found.as_ref().map_or("unknown".into(), describe),
                        describe(symptom)
                    ),
                ),
            },
            (Status::Pass, Some((symptom, reason))) if evidence.may_be_luck(result, symptom) => {
                Standing::Listed(reason.clone())
            }
            (Status::Pass, _) if evidence.lacks_a_witness(result, self) => Standing::Unlisted,
            (Status::Pass, Some(_)) => Standing::Departs(Fixed, outdated("passes unexpectedly")),
            (Status::Inapplicable, Some(_)) if !evidence.still_applies(result) => {
                Standing::Departs(Gone, outdated("no longer applies to this database"))
            }
            (Status::Unsupported, failure) => {
                // One listed lack is enough to show that the case was not judged before either.
                let listed = |name: &String| self.lacks.get(&Lack::of(result, name));
                match result.missing.iter().find_map(listed).filter(|_| failure.is_none()) {
                    Some(reason) => Standing::Listed(reason.clone()),
                    None => Standing::Departs(
                        Unsupported,
                        format!("newly unsupported: lacks {}", result.missing.join(", ")),
                    ),
                }
            }
            _ => Standing::Unlisted,
        }
    }

    /// Entries that the run disproves, other than those for one result.
    fn stale_entries(&self, evidence: &Evidence) -> Vec<Departure> {
        let report = evidence.report;
        let mut departures = Vec::new();
        let mut depart = |stack: &str, case: Option<&String>, db, kind, finding: &str| {
            let (stack, case, message) = (stack.to_owned(), case.cloned(), outdated(finding));
            departures.push(Departure { stack, case, db, kind, message });
        };
        let failing = self.failures.keys().map(|place| (&place.stack, &place.case));
        for (stack, case) in failing.chain(self.splits.keys().map(|it| (&it.stack, &it.case))) {
            if evidence.is_gone(stack, case) {
                let finding = "the case no longer exists, or lies outside the paths given";
                depart(stack, Some(case), None, DepartureKind::Gone, finding);
            }
        }
        for split in self.splits.keys() {
            if report.gates_divergences(&split.stack) && evidence.has_healed(split) {
                let Split { stack, operation, field, case, between: [one, other] } = split;
                let finding = format!("{one} and {other} now agree on {operation} {field}");
                depart(stack, Some(case), None, DepartureKind::Fixed, &finding);
            }
        }
        let gated = report.results.iter().filter(|result| report.gates(result));
        for lack in gated.flat_map(|result| evidence.disproved_by(result)) {
            if self.lacks.contains_key(&lack) {
                let finding = format!("now supports {}", lack.missing);
                depart(&lack.stack, None, Some(lack.db), DepartureKind::Fixed, &finding);
            }
        }
        departures
    }
}

fn outdated(finding: &str) -> String {
    format!("{finding}; run with --update-baseline to drop the entry")
}

fn describe(symptom: &Symptom) -> String {
    match symptom {
        Symptom::Varies => "a race".into(),
        Symptom::Steady { setup, step, mismatch } => {
            format!("{step}{}: {}", if *setup { " in set-up" } else { "" }, mismatch.join(", "))
        }
    }
}
