//! Brings a baseline into line with a run.

use std::collections::BTreeMap;

use super::{Baseline, Cases, Evidence, Lack, Place, Reason, Split};
use crate::report::{Report, Status};

impl Baseline {
    /// Adds what would fail the gate and drops what the run disproves. Entries on which the run
    /// has no verdict stay. A new entry takes the reason given for the same fault elsewhere.
    pub(crate) fn update(&mut self, report: &Report, cases: &Cases) {
        let evidence = Evidence::new(report, cases);
        self.update_failures(&evidence);
        self.update_lacks(&evidence);
        self.update_splits(&evidence);
    }

    fn update_failures(&mut self, evidence: &Evidence) {
        let reasons = reasons(self.failures.iter().map(|(place, (symptom, reason))| {
            ((place.stack.clone(), place.case.clone(), symptom.clone()), reason)
        }));
        self.failures.retain(|place, _| !evidence.is_gone(&place.stack, &place.case));
        let before = self.clone();
        for result in &evidence.report.results {
            let place = Place::of(result);
            let entry = self.failures.get(&place);
            match (result.status, evidence.symptom(result)) {
                (Status::Error | Status::Skipped, _) => {}
                (Status::Inapplicable, _) if evidence.still_applies(result) => {}
                (Status::Pass, _)
                    if entry.is_some_and(|it| evidence.may_be_luck(result, &it.0)) => {}
                (Status::Pass, _) if evidence.lacks_a_witness(result, &before) => {}
                (Status::Fail, Some(symptom))
                    if entry.is_some() || evidence.report.gates(result) =>
                {
                    let alike = (place.stack.clone(), place.case.clone(), symptom.clone());
                    let reason = entry.map(|(_, reason)| reason).or(reasons.get(&alike));
                    self.failures.insert(place, (symptom, reason.cloned().unwrap_or_default()));
                }
                _ => drop(self.failures.remove(&place)),
            }
        }
    }

    fn update_lacks(&mut self, evidence: &Evidence) {
        let fault = |lack: &Lack| (lack.stack.clone(), lack.missing.clone());
        let reasons = reasons(self.lacks.iter().map(|(lack, reason)| (fault(lack), reason)));
        for result in &evidence.report.results {
            for lack in evidence.disproved_by(result) {
                self.lacks.remove(&lack);
            }
            for lack in result.missing.iter().map(|name| Lack::of(result, name)) {
                let reason = reasons.get(&fault(&lack)).cloned().unwrap_or_default();
                self.lacks.entry(lack).or_insert(reason);
            }
        }
    }

    fn update_splits(&mut self, evidence: &Evidence) {
        let fault = |it: &Split| (it.stack.clone(), it.operation.clone(), it.field.clone());
        let reasons = reasons(self.splits.iter().map(|(split, reason)| (fault(split), reason)));
        self.splits
            .retain(|it, _| !evidence.is_gone(&it.stack, &it.case) && !evidence.has_healed(it));
        for split in
            evidence.splits.iter().filter(|it| evidence.report.gates_divergences(&it.stack))
        {
            let reason = reasons.get(&fault(split)).cloned().unwrap_or_default();
            self.splits.entry(split.clone()).or_insert(reason);
        }
    }
}

fn reasons<'a, K: Ord>(entries: impl Iterator<Item = (K, &'a Reason)>) -> BTreeMap<K, Reason> {
    entries.filter(|(_, reason)| !reason.is_empty()).map(|(key, it)| (key, it.clone())).collect()
}
