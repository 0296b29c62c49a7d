//! A running stack, reached through its facade's HTTP endpoint.

mod endpoint;
mod options;
mod server;
mod survey;

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;
use tokio::sync::OnceCell;

pub use self::options::HttpOptions;
pub(super) use self::options::masked_url;
use self::{server::Server, survey::Survey};
use super::{Profile, Session, Stack, Tap};
use crate::{
    Error, Result,
    database::{Address, Kind},
    operations::{
        Answer, Call, Outcome,
        session::{Declared, Flow, Reset},
    },
};

struct Http {
    server: Server,
    claims: Vec<String>,
    survey: OnceCell<Survey>,
}

pub(super) fn stack(url: &str, options: &HttpOptions) -> Result<Arc<dyn Stack>> {
    let server = Server::new(url, options)?;
    Ok(Arc::new(Http { server, claims: options.checked_claims()?, survey: OnceCell::new() }))
}

#[async_trait]
impl Stack for Http {
    async fn describe(&self, address: &Address) -> Result<Profile> {
        let survey = self.survey.get_or_try_init(|| survey::survey(&self.server)).await?;
        let own = survey.capabilities.iter().copied().chain([Flow::NAME, Reset::NAME]);
        let capabilities = own.map(String::from).chain(self.claims.iter().cloned()).collect();
        Ok(Profile {
            name: "HTTP facade".into(),
            version: "unknown".into(),
            utc_offset_minutes: survey.utc_offset_minutes,
            capabilities: (address.kind == Kind::Http).then_some(capabilities),
        })
    }

    async fn open(&self) -> Result<Box<dyn Session>> {
        Ok(Box::new(self.server.clone()))
    }

    async fn open_tapped(&self, tap: Tap) -> Result<Box<dyn Session>> {
        let mut server = self.server.clone();
        server.tap = Some(tap);
        Ok(Box::new(server))
    }

    fn is_exclusive(&self) -> bool {
        true
    }
}

#[async_trait]
impl Session for Server {
    async fn call(&mut self, call: &Call) -> Result<Answer> {
        let value = match (call.op.as_str(), call.args["action"].as_str()) {
            (Flow::NAME, Some(action)) => self.flow(action, &call.args["args"]).await?,
            (Reset::NAME, _) => self.reset().await.map(|()| Value::Null)?,
            (op, _) => return Err(Error::Breakdown(format!("{op} cannot be done over HTTP"))),
        };
        Ok(Outcome::Value(value).into())
    }
}
