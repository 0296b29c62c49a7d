//! An empty store of each kind. On a server it is a scratch database, dropped afterwards.

use std::{
    env,
    io::Write,
    panic::{AssertUnwindSafe, resume_unwind},
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::FutureExt;
use jeeflow_reference::{
    Result,
    model::{Id, Instance, Time},
    spi::{ExtensionRepository, IdGenerator, Repository, Snowflake, Transactions},
    storage::{MemoryRepository, SqlRepository},
};
use sqlx::{AssertSqlSafe, raw_sql};

/// Turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Memory,
    Sqlite,
    MySql,
    Postgres,
}

pub trait Both: Repository + ExtensionRepository {}
impl<T: Repository + ExtensionRepository> Both for T {}

#[derive(Clone)]
pub struct Store {
    pub repo: Arc<dyn Both>,
    pub tx: Arc<dyn Transactions>,
    sql: Option<SqlRepository>,
    url: String,
}

impl Store {
    fn new(repo: Arc<dyn Both>, sql: Option<SqlRepository>, url: &str) -> Self {
        Self { tx: repo.transactions().unwrap(), repo, sql, url: url.to_owned() }
    }

    pub fn sql(&self) -> &SqlRepository {
        self.sql.as_ref().unwrap()
    }

    /// The same data as another engine would see it: through a pool of its own.
    pub async fn rival(&self) -> Self {
        if self.sql.is_none() {
            return self.clone();
        }
        let sql = SqlRepository::connect(&self.url, 2).await.unwrap();
        Self::new(Arc::new(sql.clone()), Some(sql), &self.url)
    }

    pub async fn save(&self, id: i64) -> Result<()> {
        self.repo.save_instance(&Instance { id: Id(id), ..Instance::default() }).await.map(drop)
    }

    pub async fn saved(&self) -> Vec<i64> {
        self.repo.get_all_instances().await.unwrap().iter().map(|instance| instance.id.0).collect()
    }
}

struct Counter(AtomicI64);

impl IdGenerator for Counter {
    fn next_id(&self) -> Id {
        Id(self.0.fetch_add(1, Relaxed))
    }
}

pub fn time(text: &str) -> Time {
    text.parse().unwrap()
}

pub fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}

/// Runs a script as a host would, on the open transaction's connection if there is one.
pub async fn host_sql(repo: &SqlRepository, script: &str) -> Result<()> {
    let script = raw_sql(AssertSqlSafe(script));
    let mut lent = repo.connection().await?;
    if let Some(connection) = lent.as_mysql() {
        script.execute(connection).await?;
    } else if let Some(connection) = lent.as_postgres() {
        script.execute(connection).await?;
    } else {
        script.execute(lent.as_sqlite().unwrap()).await?;
    }
    Ok(())
}

/// Runs `test` on an empty store with a pool of one connection, so that a leak shows at once.
pub async fn on<T>(kind: Kind, test: impl AsyncFnOnce(Store) -> T) -> Option<T> {
    let ids = Arc::new(Counter(AtomicI64::new(1 << 60)));
    let clock = Arc::new(time("2030-01-02 03:04:05.678"));
    let folder = tempfile::tempdir().unwrap();
    let name = format!("jeeflow_storage_{}", Snowflake::default().next_id());
    let (server, schema) = match kind {
        Kind::Memory => {
            let repo = MemoryRepository::new().with_ids(ids).with_clock(clock);
            let store = Store::new(Arc::new(repo), None, "");
            return Some(tokio::time::timeout(PATIENCE, test(store)).await.unwrap());
        }
        Kind::Sqlite => (None, include_str!("../../../schema/sqlite.sql")),
        Kind::MySql => {
            (Some(server_url("JEEFLOW_TCK_MYSQL_URL")?), include_str!("../../../schema/mysql.sql"))
        }
        Kind::Postgres => (
            Some(server_url("JEEFLOW_TCK_POSTGRES_URL")?),
            include_str!("../../../schema/postgres.sql"),
        ),
    };
    let url = match &server {
        Some(server) => {
            administer(server, &format!("CREATE DATABASE {name}")).await;
            with_database(server, &name)
        }
        None => format!("sqlite://{}?mode=rwc", folder.path().join(&name).display()),
    };
    let run = async {
        let sql = SqlRepository::connect(&url, 1).await.unwrap().with_ids(ids).with_clock(clock);
        host_sql(&sql, schema).await.unwrap();
        let value = test(Store::new(Arc::new(sql.clone()), Some(sql.clone()), &url)).await;
        sql.close().await;
        value
    };
    let outcome = AssertUnwindSafe(tokio::time::timeout(PATIENCE, run)).catch_unwind().await;
    if let Some(server) = &server {
        let force = if kind == Kind::Postgres { "WITH (FORCE)" } else { "" };
        administer(server, &format!("DROP DATABASE {name} {force}")).await;
    }
    Some(outcome.unwrap_or_else(|panic| resume_unwind(panic)).unwrap())
}

fn server_url(variable: &str) -> Option<String> {
    let url = env::var(variable).ok();
    if url.is_none() {
        assert!(env::var_os("JEEFLOW_TCK_REQUIRE_SERVERS").is_none(), "{variable} is not set");
        // Written directly, because the test runner hides what a passing test prints.
        let notice = format!("left out: a test needs {variable}\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    url
}

async fn administer(server: &str, script: &str) {
    let admin = SqlRepository::connect(server, 1).await.unwrap();
    host_sql(&admin, script).await.unwrap();
    admin.close().await;
}

fn with_database(server: &str, name: &str) -> String {
    let (address, options) = server.split_once('?').unwrap_or((server, ""));
    let origin: Vec<_> = address.split('/').take(3).collect();
    format!("{}/{name}?{options}", origin.join("/"))
}
