//! A transaction that stays open from call to call. It lives in a task, which serves calls from inside it.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use jeeflow_reference::spi::with_tx;
use serde_json::Value;
use tokio::{
    sync::{mpsc, oneshot},
    task::JoinSet,
};

use super::{
    dispatch::{lacks, observe},
    wiring::Wired,
};
use crate::{
    Error, Result,
    operations::{
        Answer, Call, Outcome,
        session::{Begin, Commit, Declared, Rollback},
    },
};

type Reply = oneshot::Sender<Result<Answer>>;
type Inbox = mpsc::UnboundedReceiver<(Call, Reply)>;

/// The way into that task. Dropping it aborts the task, which rolls back.
pub(super) struct Transaction {
    calls: mpsc::UnboundedSender<(Call, Reply)>,
    task: JoinSet<()>,
    depth: usize,
}

impl Transaction {
    /// A transaction whose first call must be `tx.begin`.
    pub fn new(wired: Arc<Wired>) -> Self {
        let (calls, mut inbox): (_, Inbox) = mpsc::unbounded_channel();
        let mut task = JoinSet::new();
        task.spawn(async move {
            if let Some((_, begun)) = inbox.recv().await {
                enter(&wired, &mut inbox, begun).await;
            }
        });
        Self { calls, task, depth: 0 }
    }

    pub fn is_open(&self) -> bool {
        self.depth > 0
    }

    pub async fn call(&mut self, call: &Call) -> Result<Answer> {
        let gone = || Error::Breakdown("the transaction ended of its own accord".to_owned());
        let (reply, answer) = oneshot::channel();
        self.calls.send((call.clone(), reply)).map_err(|_| gone())?;
        let answer = answer.await.map_err(|_| gone())??;
        match (call.op.as_str(), &answer.outcome) {
            (Begin::NAME, Outcome::Value(_)) => self.depth += 1,
            (Commit::NAME | Rollback::NAME, _) => self.depth -= 1,
            _ => {}
        }
        Ok(answer)
    }

    /// Rolls back, and waits until that is done.
    pub async fn abandon(mut self) {
        drop(self.calls);
        self.task.join_next().await;
    }
}

enum Stop {
    AsAsked,
    Template(jeeflow_reference::Error),
}

impl From<jeeflow_reference::Error> for Stop {
    fn from(error: jeeflow_reference::Error) -> Self {
        Self::Template(error)
    }
}

/// Serves calls inside the template until the matching commit or rollback.
fn enter<'a>(wired: &'a Wired, inbox: &'a mut Inbox, begun: Reply) -> BoxFuture<'a, ()> {
    Box::pin(async move {
        let mut waiting = Some(begun);
        let serve = async {
            send(waiting.take(), Ok(Outcome::Value(Value::Null).into()));
            while let Some((call, reply)) = inbox.recv().await {
                match call.op.as_str() {
                    Begin::NAME => enter(wired, inbox, reply).await,
                    end @ (Commit::NAME | Rollback::NAME) => {
                        waiting = Some(reply);
                        return if end == Commit::NAME { Ok(()) } else { Err(Stop::AsAsked) };
                    }
                    _ => send(Some(reply), wired.answer(&call).await),
                }
            }
            Err(Stop::AsAsked)
        };
        let ended = observe(&wired.case.journal, async {
            let template = wired.template.as_deref().ok_or_else(|| lacks(Begin::NAME))?;
            match with_tx(template, serve).await {
                Ok(()) | Err(Stop::AsAsked) => Ok(Value::Null),
                Err(Stop::Template(error)) => Err(error.into()),
            }
        })
        .await;
        send(waiting, ended);
    })
}

fn send(reply: Option<Reply>, answer: Result<Answer>) {
    // A caller that has timed out no longer listens.
    reply.map(|reply| reply.send(answer));
}
