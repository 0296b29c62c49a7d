//! Shows the traffic of a session.

use std::sync::Arc;

use async_trait::async_trait;

use super::{Profile, Session, Stack, secrets::Secrets};
use crate::{
    Result,
    database::Address,
    operations::{Answer, Call},
    protocol::{Reply, Request},
    report::terminal::printable,
};

/// Takes each message of a session as a line: `> ` and what was sent, or `< ` and what came back.
#[derive(Clone)]
pub struct Tap(Arc<dyn Fn(&str) + Send + Sync>);

impl Tap {
    /// A tap that hands its lines to `show`.
    pub fn new(show: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self(Arc::new(show))
    }

    /// The stack, with this tap on each of its sessions.
    pub fn on(self, stack: Arc<dyn Stack>) -> Arc<dyn Stack> {
        Arc::new(TappedStack { stack, tap: self })
    }

    pub(super) fn sent(&self, message: &str) {
        self.0(&format!("> {}", printable(message.trim_end())));
    }

    pub(super) fn received(&self, message: &str) {
        self.0(&format!("< {}", printable(message.trim_end())));
    }

    /// Shows a session that has no wire as the lines that a driver would exchange.
    pub(super) fn around(self, session: Box<dyn Session>) -> Box<dyn Session> {
        Box::new(TappedSession { session, tap: self, last_id: 0, secrets: Secrets::default() })
    }
}

struct TappedStack {
    stack: Arc<dyn Stack>,
    tap: Tap,
}

#[async_trait]
impl Stack for TappedStack {
    async fn describe(&self, address: &Address) -> Result<Profile> {
        self.stack.describe(address).await
    }

    async fn open(&self) -> Result<Box<dyn Session>> {
        self.stack.open_tapped(self.tap.clone()).await
    }

    fn is_exclusive(&self) -> bool {
        self.stack.is_exclusive()
    }
}

struct TappedSession {
    session: Box<dyn Session>,
    tap: Tap,
    last_id: u64,
    secrets: Secrets,
}

#[async_trait]
impl Session for TappedSession {
    async fn call(&mut self, call: &Call) -> Result<Answer> {
        self.last_id += 1;
        self.secrets.learn(&call.args);
        self.tap.sent(&self.secrets.mask(&Request { id: self.last_id, call: call.clone() }.line()));
        let answer = self.session.call(call).await;
        let shown = answer.clone().map_err(|error| error.to_string());
        let reply = Reply { id: self.last_id.into(), answer: shown };
        self.tap.received(&self.secrets.mask(&reply.line()));
        answer
    }

    fn last_words(&self) -> Option<String> {
        self.session.last_words()
    }
}
