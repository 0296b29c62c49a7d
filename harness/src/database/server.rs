use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use tempfile::TempDir;
use tokio::sync::Mutex;

use super::{
    Address, Drift, Kind, Scratch, Spec, Table,
    connection::Connection,
    driver,
    keeper::{Keeper, shut_down},
    login::{random_word, redact},
    schema::Schema,
};
use crate::{Error, Result};

/// One `--db` item, running: it hands out scratch databases and removes them at the end.
///
/// # Cancelling
///
/// Any future here may be dropped midway, and nothing leaks. A dropped `Server`, or a dropped
/// [`start`](Self::start), cleans up as [`shut_down`](Self::shut_down) does, but blocks the thread
/// meanwhile and cannot report a failure. So on Ctrl-C drop the futures and call `shut_down`, and
/// do not exit the process while a `Server` or a `start` is alive, in a spawned task for instance.
pub struct Server {
    kind: Kind,
    schema: Schema,
    secrets: Vec<String>,
    version: Option<String>,
    collation: Option<String>,
    /// The database that `start` tried the schema on, until a worker takes it.
    spare: Mutex<Option<Address>>,
    home: Mutex<Home>,
}

/// Where scratch databases live.
enum Home {
    /// The store needs none, or has been shut down.
    Nowhere,
    Directory(TempDir),
    Server(Keeper),
}

impl Server {
    /// Starts or logs in to the server, and tries the tables on a first scratch database.
    ///
    /// `schema` is the user's DDL, in place of the family's. One that is unsafe, fails or lacks a
    /// table is [`Error::Input`]; trouble with Docker or the server is [`Error::Breakdown`].
    pub async fn start(spec: &Spec, schema: Option<&str>) -> Result<Self> {
        let kind = spec.kind();
        if !driver::is_compiled_in(kind) {
            return Err(Error::Input(format!(
                "this build has no {kind} support: build it with the cargo feature `{kind}`"
            )));
        }
        let schema = Schema::new(kind, schema.filter(|_| kind.is_sql()))?;
        let (home, secrets) = match kind {
            Kind::Memory | Kind::Http => (Home::Nowhere, Vec::new()),
            Kind::Sqlite => {
                let directory = TempDir::with_prefix("jeeflow-tck-").map_err(file_trouble)?;
                (Home::Directory(directory), Vec::new())
            }
            Kind::Mysql | Kind::Postgres => {
                let (keeper, login) = Keeper::start(spec).await?;
                (Home::Server(keeper), login.secrets())
            }
        };
        let (home, spare) = (Mutex::new(home), Mutex::default());
        let mut server =
            Self { kind, schema, secrets, version: None, collation: None, spare, home };
        if kind.is_sql()
            && let Err(error) = server.try_out().await
        {
            return Err(match (error, server.shut_down().await) {
                (error, Ok(())) => error,
                (error, Err(leftover)) => Error::Breakdown(format!("{error}\n{leftover}")),
            });
        }
        Ok(server)
    }

    /// The kind of store.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The version that a SQL database reports.
    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    /// The collation by which a server's tables compare actor ids.
    pub fn collation(&self) -> Option<&str> {
        self.collation.as_deref()
    }

    /// A new database with empty tables.
    pub async fn scratch(&self, drift: Option<Drift>) -> Result<Scratch> {
        if !self.kind.is_sql() {
            return Ok(Scratch::without_tables(self.kind));
        }
        let spare = if drift.is_none() { self.spare.lock().await.take() } else { None };
        let connection = match spare {
            Some(address) => Connection::open(&address).await?,
            None => self.schema.install(&self.create().await?, drift).await?,
        };
        Ok(Scratch::over(connection, drift))
    }

    /// Fails, in bounded time, if the server no longer answers.
    pub async fn check(&self) -> Result<()> {
        let desk = match &*self.home.lock().await {
            Home::Nowhere if self.kind.is_sql() => return Err(shut_down()),
            Home::Nowhere => return Ok(()),
            Home::Directory(directory) => {
                return directory.path().metadata().map(drop).map_err(file_trouble);
            }
            Home::Server(keeper) => keeper.desk(),
        };
        desk.check().await
    }

    /// The forms in which text can hold this server's password.
    pub(crate) fn secrets(&self) -> &[String] {
        &self.secrets
    }

    /// `text` without this server's password.
    pub fn redact(&self, text: &str) -> String {
        redact(text, &self.secrets)
    }

    /// Removes the container, or else every scratch database, even one that is still in use.
    /// It is bounded in time, an error names what is left, and a second call does nothing.
    pub async fn shut_down(&self) -> Result<()> {
        // The lock is held throughout, so that no second caller returns before the work is done.
        let mut home = self.home.lock().await;
        *self.spare.lock().await = None;
        match std::mem::replace(&mut *home, Home::Nowhere) {
            Home::Nowhere => Ok(()),
            Home::Directory(directory) => directory.close().map_err(file_trouble),
            Home::Server(mut keeper) => tokio::task::spawn_blocking(move || keeper.stop())
                .await
                .map_err(|error| Error::Breakdown(format!("cleaning up failed: {error}")))?,
        }
    }

    async fn create(&self) -> Result<Address> {
        let desk = match &*self.home.lock().await {
            Home::Nowhere => return Err(shut_down()),
            Home::Directory(directory) => return create_file(directory.path()),
            Home::Server(keeper) => keeper.desk(),
        };
        desk.create().await
    }

    async fn try_out(&mut self) -> Result<()> {
        let address = self.create().await?;
        let mut connection = self.schema.install(&address, None).await?;
        let actor_column = format!(
            "FROM information_schema.columns WHERE table_name = '{}' AND column_name = 'actor_id'",
            Table::TaskActor.sql_name()
        );
        let (version, collation) = match self.kind {
            Kind::Mysql => (
                "SELECT VERSION()",
                format!("SELECT collation_name {actor_column} AND table_schema = DATABASE()"),
            ),
            Kind::Postgres => (
                "SHOW server_version",
                format!(
                    "SELECT COALESCE(collation_name::text, (SELECT datcollate::text FROM \
                     pg_database WHERE datname = current_database())) {actor_column}"
                ),
            ),
            _ => ("SELECT sqlite_version()", "SELECT NULL".to_owned()),
        };
        self.version = connection.value(version).await?;
        self.collation = connection.value(&collation).await?;
        connection.close().await;
        *self.spare.get_mut() = Some(address);
        Ok(())
    }
}

/// An empty file is an empty SQLite database.
fn create_file(directory: &Path) -> Result<Address> {
    const SPECIAL_IN_URL: &AsciiSet = &CONTROLS.add(b'%').add(b'?').add(b'#');
    let file = directory.join(format!("{}.db", random_word()?));
    std::fs::File::create_new(&file).map_err(file_trouble)?;
    let path = file.into_os_string().into_string();
    let path = path.map_err(|_| file_trouble(std::io::Error::other("its path is not UTF-8")))?;
    let url = format!("sqlite://{}", utf8_percent_encode(&path, SPECIAL_IN_URL));
    Ok(Address { url: Some(url), name: Some(path), ..Address::bare(Kind::Sqlite) })
}

fn file_trouble(error: std::io::Error) -> Error {
    Error::Breakdown(format!(
        "the SQLite files in {} failed: {error}. Point TMPDIR at a writable directory",
        std::env::temp_dir().display()
    ))
}
