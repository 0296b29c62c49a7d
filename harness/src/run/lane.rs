use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

use super::{Site, player::Player, subject::Subject};
use crate::{
    Error, Result,
    database::{Drift, Scratch},
    judge::Transcript,
    suite::Case,
    target::Session,
};

/// A stack that breaks down this often in a row is not going to recover.
const MOST_BREAKDOWNS: u32 = 5;

/// One worker's own session and scratch databases on one site.
pub(super) struct Lane {
    pub site: Arc<Site>,
    timeout: Duration,
    session: Option<Box<dyn Session>>,
    /// Each is empty between cases.
    scratches: HashMap<Option<Drift>, Scratch>,
    breakdowns: u32,
}

impl Lane {
    pub fn new(site: Arc<Site>, timeout: Duration) -> Self {
        Self { site, timeout, session: None, scratches: HashMap::new(), breakdowns: 0 }
    }

    /// Plays a case once. The inner error leaves this case without a verdict; the outer one ends the run.
    pub async fn play(
        &mut self,
        case: &Arc<Case>,
        keep_tables: bool,
    ) -> Result<Result<Transcript, String>> {
        let cause = match self.attempt(case, keep_tables).await {
            Ok(transcript) => {
                self.breakdowns = 0;
                return Ok(Ok(transcript));
            }
            Err(Error::Breakdown(cause)) => self.site.server.redact(&cause),
            Err(input) => return Err(input),
        };
        self.site.server.check().await?;
        self.breakdowns += 1;
        if self.breakdowns >= MOST_BREAKDOWNS {
            let target = &self.site.target;
            let (stack, db) = (&target.stack, &target.db);
            return Err(Error::Breakdown(format!(
                "gave up on {stack} on {db} after {MOST_BREAKDOWNS} errors in a row: {cause}"
            )));
        }
        Ok(Err(cause))
    }

    /// On any error the session and the database are dropped, since neither is known to be clean.
    async fn attempt(&mut self, case: &Arc<Case>, keep_tables: bool) -> Result<Transcript> {
        let mut session = match self.session.take() {
            Some(session) => session,
            None => self.site.stack.open().await?,
        };
        let mut scratch = match self.scratches.remove(&case.drift) {
            Some(scratch) => scratch,
            None => self.site.scratch(case.drift).await?,
        };
        let (site, timeout) = (&*self.site, self.timeout);
        let subject = Subject { site, session: session.as_mut(), scratch: &mut scratch, timeout };
        let mut player = Player::new(case, subject);
        player.play().await?;
        let tables = if keep_tables { player.subject.tables().await? } else { BTreeMap::new() };
        let transcript = player.finish(tables);
        // Clearing now also proves that the server outlived the case, so that its death is never taken
        // for the stack's refusal or the stack's fault.
        scratch.clear().await?;
        self.session = Some(session);
        self.scratches.insert(case.drift, scratch);
        Ok(transcript)
    }
}
