//! The kit's own connection to a database, on which nothing can hang.

use std::time::Duration;

use tokio::time::timeout;

use super::{
    Address, Kind,
    driver::{self, Cells, Driver},
    login::redact,
};
use crate::Error;

const PING_LIMIT: Duration = Duration::from_secs(3);
const LOGIN_LIMIT: Duration = Duration::from_secs(10);
/// Longer than the lock waits in [`settings`], so that a live server gets to name the cause.
const STATEMENT_LIMIT: Duration = Duration::from_secs(20);

/// Why a login or a statement failed.
pub(super) enum Fault {
    /// The database is well, but turned this down. Holds its words.
    Refused(String),
    /// The database is gone or stuck. Holds a whole message.
    Broken(String),
}

impl Fault {
    /// Only the caller knows what a refusal means, so it words that.
    pub fn explain(self, refused: impl FnOnce(String) -> Error) -> Error {
        match self {
            Self::Refused(cause) => refused(cause),
            Self::Broken(message) => Error::Breakdown(message),
        }
    }
}

pub(super) struct Connection {
    driver: Box<dyn Driver>,
    address: Address,
}

impl Connection {
    pub async fn open(address: &Address) -> Result<Self, Error> {
        Self::try_open(address).await.map_err(|fault| {
            fault.explain(|cause| {
                Error::Breakdown(format!(
                    "{} refused the login: {cause}. Check the user, the password and the database \
                     in the URL",
                    address.place()
                ))
            })
        })
    }

    pub async fn try_open(address: &Address) -> Result<Self, Fault> {
        let unreachable = |cause: &str| broken(address, "cannot be reached", cause);
        let driver = match timeout(LOGIN_LIMIT, driver::connect(address)).await {
            Ok(Ok(driver)) => driver,
            Ok(Err(error)) if driver::is_denial(&error) => {
                return Err(Fault::Refused(cause(address, &error)));
            }
            Ok(Err(error)) => return Err(unreachable(&cause(address, &error))),
            Err(_) => return Err(unreachable(&format!("no answer in {LOGIN_LIMIT:?}"))),
        };
        let mut connection = Self { driver, address: address.clone() };
        connection.run(settings(address.kind)).await?;
        Ok(connection)
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    pub async fn run(&mut self, sql: &str) -> Result<Vec<Cells>, Fault> {
        bounded(&self.address, self.driver.run(sql)).await
    }

    pub async fn run_with(&mut self, sql: &str, values: Cells) -> Result<(), Fault> {
        bounded(&self.address, self.driver.run_with(sql, values)).await
    }

    /// Runs the kit's own SQL, where even a refusal is a breakdown. `purpose` follows "could not".
    pub async fn require(&mut self, purpose: &str, sql: &str) -> Result<Vec<Cells>, Error> {
        self.run(sql).await.map_err(|fault| {
            let place = self.address.place();
            fault.explain(|cause| Error::Breakdown(format!("{place} could not {purpose}: {cause}")))
        })
    }

    pub async fn is_alive(&mut self) -> bool {
        matches!(timeout(PING_LIMIT, self.driver.run("SELECT 1")).await, Ok(Ok(_)))
    }

    /// The first value that `sql` yields.
    pub async fn value(&mut self, sql: &str) -> Result<Option<String>, Error> {
        let rows = self.require("describe itself", sql).await?;
        Ok(rows.into_iter().flatten().next().flatten())
    }

    /// Says goodbye, so that the user's server logs no aborted connection.
    pub async fn close(self) {
        let _ = timeout(Duration::from_secs(1), self.driver.close()).await;
    }
}

fn settings(kind: Kind) -> &'static str {
    match kind {
        Kind::Mysql => "SET autocommit = 1, lock_wait_timeout = 5, innodb_lock_wait_timeout = 5",
        Kind::Postgres => "SET lock_timeout = '5s'; SET statement_timeout = '18s'",
        _ => {
            "PRAGMA busy_timeout = 5000; PRAGMA synchronous = OFF; PRAGMA page_size = 1024; \
              PRAGMA journal_mode = WAL"
        }
    }
}

async fn bounded<T>(
    address: &Address,
    statement: impl Future<Output = sqlx::Result<T>>,
) -> Result<T, Fault> {
    match timeout(STATEMENT_LIMIT, statement).await {
        Ok(Ok(answer)) => Ok(answer),
        Ok(Err(error)) if driver::is_refusal(address.kind, &error) => {
            Err(Fault::Refused(cause(address, &error)))
        }
        Ok(Err(error)) => Err(broken(address, "failed", &cause(address, &error))),
        Err(_) => Err(broken(address, "is stuck", &format!("no answer in {STATEMENT_LIMIT:?}"))),
    }
}

fn cause(address: &Address, error: &sqlx::Error) -> String {
    let words = match error {
        sqlx::Error::Database(error) => error.message().to_owned(),
        sqlx::Error::Io(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
            "it closed the connection".to_owned()
        }
        sqlx::Error::Io(error) => error.to_string(),
        other => other.to_string(),
    };
    redact(&words, &address.password)
}

fn broken(address: &Address, what: &str, cause: &str) -> Fault {
    let lowered = cause.to_lowercase();
    let lock_words = ["lock wait", "lock timeout", "database is locked"];
    let way_out = if lock_words.iter().any(|words| lowered.contains(words)) {
        "Look for a transaction that the stack under test left open"
    } else if address.kind == Kind::Sqlite {
        "Check that the temporary directory is writable and has room"
    } else {
        "Check that it is running at that address, and read its log"
    };
    Fault::Broken(format!("{} {what}: {cause}. {way_out}", address.place()))
}
