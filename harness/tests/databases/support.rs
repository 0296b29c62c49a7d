use std::{env, io::Write, sync::Mutex};

use jeeflow_tck::{
    Error, Result,
    database::{Address, Kind, Row, Server, Spec},
};
use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, MySqlConnection, PgConnection, SqliteConnection, raw_sql};
use url::Url;

/// `JEEFLOW_TCK_<KIND>_<suffix>`. Without it a test is left out, unless servers are required.
pub fn setting(kind: Kind, suffix: &str) -> Option<String> {
    static ANNOUNCED: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let name = format!("JEEFLOW_TCK_{}_{suffix}", kind.to_string().to_uppercase());
    let value = env::var(&name).ok();
    if value.is_none() {
        assert!(env::var_os("JEEFLOW_TCK_REQUIRE_SERVERS").is_none(), "{name} is required");
        let mut announced = ANNOUNCED.lock().unwrap();
        if !announced.contains(&name) {
            // Unlike eprintln!, this is not captured.
            let mut terminal = std::io::stderr();
            writeln!(terminal, "LEFT OUT: the {kind} tests that need {name}").unwrap();
            announced.push(name);
        }
    }
    value
}

pub fn server_url(kind: Kind) -> Option<Url> {
    setting(kind, "URL").map(|url| url.parse().unwrap())
}

pub fn spec(kind: Kind) -> Option<Spec> {
    match kind {
        Kind::Sqlite => Some(Spec::embedded(kind)),
        _ => server_url(kind).map(|url| spec_of(&url)),
    }
}

pub fn spec_of(url: &Url) -> Spec {
    url.as_str().parse().unwrap()
}

pub async fn start(kind: Kind) -> Option<Server> {
    Some(Server::start(&spec(kind)?, None).await.unwrap())
}

pub fn family_ddl(kind: Kind) -> String {
    std::fs::read_to_string(format!("{}/schema/{kind}.sql", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn rows(rows: Value) -> Vec<Row> {
    serde_json::from_value(rows).unwrap()
}

pub fn column(rows: &[Row], name: &str) -> Value {
    rows.iter().map(|row| row[name].clone()).collect()
}

#[track_caller]
pub fn input<T>(result: Result<T>) -> String {
    match result.err() {
        Some(Error::Input(message)) => message,
        other => panic!("expected bad input, got {other:?}"),
    }
}

#[track_caller]
pub fn breakdown<T>(result: Result<T>) -> String {
    match result.err() {
        Some(Error::Breakdown(message)) => message,
        other => panic!("expected a breakdown, got {other:?}"),
    }
}

#[track_caller]
pub fn assert_says(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in {message:?}");
    }
}

/// A connection that is not the kit's: a stack's, or an administrator's.
pub enum Outsider {
    Sqlite(SqliteConnection),
    Mysql(MySqlConnection),
    Postgres(PgConnection),
}

impl Outsider {
    pub async fn connect(url: &str) -> sqlx::Result<Self> {
        Ok(match url.split_once(':').unwrap().0 {
            "sqlite" => Self::Sqlite(SqliteConnection::connect(url).await?),
            "mysql" => Self::Mysql(MySqlConnection::connect(url).await?),
            _ => Self::Postgres(PgConnection::connect(url).await?),
        })
    }

    pub async fn at(address: &Address) -> sqlx::Result<Self> {
        Self::connect(address.url.as_deref().unwrap()).await
    }

    /// Returns how many rows `sql` yields.
    pub async fn run(&mut self, sql: &str) -> usize {
        let query = raw_sql(AssertSqlSafe(sql));
        match self {
            Self::Sqlite(connection) => query.fetch_all(connection).await.unwrap().len(),
            Self::Mysql(connection) => query.fetch_all(connection).await.unwrap().len(),
            Self::Postgres(connection) => query.fetch_all(connection).await.unwrap().len(),
        }
    }
}

/// A name that no other run of these tests uses.
pub fn unique(stem: &str) -> String {
    format!("{stem}_{:08x}", getrandom::u32().unwrap())
}
