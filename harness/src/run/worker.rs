use std::sync::Arc;

use futures_util::future::try_join_all;

use super::{Plan, Site, lane::Lane};
use crate::{
    Result,
    judge::{self, Attempt, Verdicts},
    report::{CaseResult, Status},
    suite::Case,
};

/// Runs one case at a time on all of one stack's databases, and judges it.
pub(crate) struct Worker {
    lanes: Vec<Lane>,
    race_tries: usize,
}

impl Worker {
    pub fn new(sites: &[Arc<Site>], plan: &Plan) -> Self {
        let lanes = sites.iter().map(|site| Lane::new(Arc::clone(site), plan.timeout)).collect();
        Self { lanes, race_tries: plan.race_tries.get() }
    }

    /// The same status on every database, without playing the case.
    pub fn pass_over(&self, case: &Case, status: Status) -> Verdicts {
        let results =
            self.lanes.iter().map(|lane| CaseResult::new(&lane.site.target, case, status));
        Verdicts { results: results.collect(), divergences: Vec::new() }
    }

    /// An error ends the run.
    pub async fn run(&mut self, case: &Arc<Case>) -> Result<Verdicts> {
        let runnable = self.lanes.iter().filter(|lane| lane.site.excuse(case).is_none()).count();
        if case.diff_only && runnable == 1 {
            return Ok(self.pass_over(case, Status::Inapplicable));
        }
        let attempts = self.attempts(case, runnable > 1 && !case.races).await?;
        Ok(judge::case(case, self.lanes.iter().map(|lane| &lane.site.target).zip(&attempts)))
    }

    /// What became of the case on each database, in the order of the sites.
    async fn attempts(&mut self, case: &Arc<Case>, keep_tables: bool) -> Result<Vec<Attempt>> {
        let tries = if case.races { self.race_tries } else { 1 };
        try_join_all(self.lanes.iter_mut().map(|lane| attempt(lane, case, tries, keep_tables)))
            .await
    }
}

async fn attempt(
    lane: &mut Lane,
    case: &Arc<Case>,
    mut tries: usize,
    keep_tables: bool,
) -> Result<Attempt> {
    if let Some(result) = lane.site.excuse(case) {
        return Ok(Attempt::Excused(Box::new(result)));
    }
    loop {
        tries -= 1;
        match lane.play(case, keep_tables).await? {
            Ok(transcript) if transcript.stumble.is_none() && tries > 0 => {}
            Ok(transcript) => return Ok(Attempt::Played(Box::new(transcript))),
            Err(cause) => return Ok(Attempt::Broke(cause)),
        }
    }
}
