//! Creates scratch databases on a server, and drops them again.

use super::{
    Address, Kind,
    connection::{Connection, Fault},
    login::{Login, random_word},
};
use crate::{Error, Result};

const PREFIX: &str = "jeeflow_tck_";

/// The databases that one run has created on one server. It touches no other.
pub(super) struct Catalog {
    login: Login,
    lobby: Connection,
    names: Vec<String>,
    /// Once the server is lost, every worker gets the same message at once.
    loss: Option<Error>,
}

impl Catalog {
    pub fn new(login: Login, lobby: Connection) -> Self {
        Self { login, lobby, names: Vec::new(), loss: None }
    }

    pub async fn check(&mut self) -> Result<()> {
        if self.loss.is_none() {
            self.loss = self.revive().await.err();
        }
        self.loss.clone().map_or(Ok(()), Err)
    }

    pub async fn create(&mut self) -> Result<Address> {
        self.check().await?;
        let name = format!("{PREFIX}{}", random_word()?);
        let options = match self.login.kind() {
            // Unlike the usual template, this holds nothing of the user's and is never in use.
            Kind::Postgres => "TEMPLATE template0 ENCODING 'UTF8'",
            _ => "",
        };
        let outcome = self.lobby.run(&format!("CREATE DATABASE {name} {options}")).await;
        let address = self.login.address(&name);
        // Without an answer, the database may exist all the same.
        if !matches!(outcome, Err(Fault::Refused(_))) {
            self.names.push(name);
        }
        outcome.map_err(|fault| {
            fault.explain(|cause| lacks_rights(&address, "create a scratch database", &cause))
        })?;
        Ok(address)
    }

    /// Drops every database that it can, and names the rest.
    pub async fn drop_all(mut self) -> Result<()> {
        let mut failure = None;
        let mut left = Vec::new();
        let mut reachable = Ok(());
        for name in std::mem::take(&mut self.names) {
            if reachable.is_ok() {
                reachable = self.revive().await;
            }
            let dropped = match &reachable {
                Ok(()) => self.drop_database(&name).await,
                Err(error) => Err(error.clone()),
            };
            if let Err(error) = dropped {
                failure.get_or_insert(error);
                left.push(name);
            }
        }
        self.lobby.close().await;
        failure.map_or(Ok(()), |error| {
            let left = left.join(", ");
            Err(Error::Breakdown(format!("{error}. Drop these scratch databases by hand: {left}")))
        })
    }

    /// A server may close an idle connection and still be well.
    async fn revive(&mut self) -> Result<()> {
        if !self.lobby.is_alive().await {
            self.lobby = Connection::open(&self.login.lobby()).await?;
        }
        Ok(())
    }

    async fn drop_database(&mut self, name: &str) -> Result<()> {
        const PURPOSE: &str = "drop a scratch database";
        let statement = format!("DROP DATABASE IF EXISTS {name}");
        if self.login.kind() == Kind::Postgres {
            return self
                .lobby
                .require(PURPOSE, &format!("{statement} WITH (FORCE)"))
                .await
                .map(drop);
        }
        self.evict(name).await?;
        if self.lobby.run(&statement).await.is_err() {
            // A pool may have come back and begun a transaction in between.
            self.evict(name).await?;
            self.lobby.require(PURPOSE, &statement).await?;
        }
        Ok(())
    }

    /// Ends the MySQL sessions inside a scratch database, whose transactions would block its drop.
    async fn evict(&mut self, name: &str) -> Result<()> {
        let inside = format!("SELECT id FROM information_schema.processlist WHERE db = '{name}'");
        let sessions = self.lobby.require("list its sessions", &inside).await?;
        for session in sessions.into_iter().flatten().flatten() {
            // A refusal means that the session has ended by itself.
            if let Err(Fault::Broken(message)) = self.lobby.run(&format!("KILL {session}")).await {
                return Err(Error::Breakdown(message));
            }
        }
        Ok(())
    }
}

pub(super) fn lacks_rights(address: &Address, purpose: &str, cause: &str) -> Error {
    let way_out = match address.kind {
        Kind::Mysql => {
            let pattern = PREFIX.replace('_', r"\_");
            format!("The user needs: GRANT ALL ON `{pattern}%`.* TO <user>")
        }
        Kind::Postgres => "The user needs: ALTER ROLE <user> CREATEDB".to_owned(),
        _ => "Check that the temporary directory is writable".to_owned(),
    };
    Error::Breakdown(format!("{} could not {purpose}: {cause}. {way_out}", address.place()))
}
