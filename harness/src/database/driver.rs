//! sqlx's three connection types behind one trait that speaks only text.

use async_trait::async_trait;

use super::{Address, Kind};

/// One row's values, with `None` for NULL.
pub(super) type Cells = Vec<Option<String>>;

#[async_trait]
pub(super) trait Driver: Send {
    /// Runs one or more statements in one round trip, and returns the rows of them all.
    async fn run(&mut self, sql: &str) -> sqlx::Result<Vec<Cells>>;

    /// Runs one statement with bound values.
    async fn run_with(&mut self, sql: &str, values: Cells) -> sqlx::Result<()>;

    async fn close(self: Box<Self>) -> sqlx::Result<()>;
}

/// `$query` must yield values as text: servers do so for unprepared statements, SQLite for any.
#[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
macro_rules! driver {
    ($connection:ty, $query:path, $cell:ty) => {
        #[async_trait]
        impl Driver for $connection {
            async fn run(&mut self, sql: &str) -> sqlx::Result<Vec<Cells>> {
                use sqlx::{Executor, Row};

                let rows = self.fetch_all($query(sqlx::AssertSqlSafe(sql))).await?;
                let text = |cell: $cell| String::from_utf8_lossy(cell.as_ref()).into_owned();
                rows.iter()
                    .map(|row| {
                        (0..row.len())
                            .map(|index| row.try_get_unchecked::<Option<$cell>, _>(index))
                            .map(|cell| Ok(cell?.map(text)))
                            .collect()
                    })
                    .collect()
            }

            async fn run_with(&mut self, sql: &str, values: Cells) -> sqlx::Result<()> {
                let query = sqlx::query(sqlx::AssertSqlSafe(sql));
                let query = values.into_iter().fold(query, |query, value| query.bind(value));
                query.execute(self).await.map(drop)
            }

            async fn close(self: Box<Self>) -> sqlx::Result<()> {
                sqlx::Connection::close(*self).await
            }
        }
    };
}

#[cfg(feature = "mysql")]
driver!(sqlx::MySqlConnection, sqlx::raw_sql, &[u8]);
#[cfg(feature = "postgres")]
driver!(sqlx::PgConnection, sqlx::raw_sql, &str);
#[cfg(feature = "sqlite")]
driver!(sqlx::SqliteConnection, sqlx::query, &[u8]);

pub(super) async fn connect(address: &Address) -> sqlx::Result<Box<dyn Driver>> {
    match (address.kind, address.url.as_deref()) {
        #[cfg(feature = "mysql")]
        (Kind::Mysql, Some(url)) => open::<sqlx::MySqlConnection>(url).await,
        #[cfg(feature = "postgres")]
        (Kind::Postgres, Some(url)) => open::<sqlx::PgConnection>(url).await,
        #[cfg(feature = "sqlite")]
        (Kind::Sqlite, Some(url)) => open::<sqlx::SqliteConnection>(url).await,
        (kind, _) => Err(sqlx::Error::Configuration(format!("no driver for {kind}").into())),
    }
}

#[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
async fn open<C: sqlx::Connection + Driver + 'static>(url: &str) -> sqlx::Result<Box<dyn Driver>> {
    Ok(Box::new(C::connect(url).await?))
}

pub(crate) fn is_compiled_in(kind: Kind) -> bool {
    match kind {
        Kind::Memory | Kind::Http => true,
        Kind::Sqlite => cfg!(feature = "sqlite"),
        Kind::Mysql => cfg!(feature = "mysql"),
        Kind::Postgres => cfg!(feature = "postgres"),
    }
}

/// Whether the database, in good health, turned down what the statement said.
pub(super) fn is_refusal(kind: Kind, error: &sqlx::Error) -> bool {
    /// SQLSTATEs: connection, read-only, deadlock, resources, lock, interruption, system.
    const SERVER_TROUBLE: [&str; 9] = ["08", "25006", "40", "53", "55", "57", "58", "70", "XX"];
    /// Primary result codes: busy, locked, memory, read-only, I/O, corrupt, full, cannot open.
    const SQLITE_TROUBLE: [u32; 8] = [5, 6, 7, 8, 10, 11, 13, 14];

    let Some(error) = error.as_database_error() else { return false };
    #[cfg(feature = "mysql")]
    if let Some(error) = error.try_downcast_ref::<sqlx::mysql::MySqlDatabaseError>() {
        // These share a SQLSTATE with bad values: disk, engine, table full, lock, read-only, idle.
        if [1021, 1030, 1114, 1205, 1290, 4031].contains(&error.number()) {
            return false;
        }
    }
    let code = error.code().unwrap_or_default();
    match kind {
        Kind::Sqlite => {
            code.parse().is_ok_and(|code: u32| !SQLITE_TROUBLE.contains(&(code & 0xff)))
        }
        _ => !SERVER_TROUBLE.iter().any(|class| code.starts_with(class)),
    }
}

/// Whether the server answered a login and turned it down, so that waiting will not help.
pub(super) fn is_denial(error: &sqlx::Error) -> bool {
    let code = error.as_database_error().and_then(|error| error.code()).unwrap_or_default();
    ["28", "3D", "42"].iter().any(|class| code.starts_with(class))
}
