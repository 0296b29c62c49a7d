//! The servers that tests may use, named by environment variables.

use std::{env, io::Write, sync::LazyLock};

use jeeflow_tck::database::{Kind, Spec};

/// The URLs of the configured servers. A missing one is announced, or in CI fails the test.
pub static URLS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let url = |variable: &str| {
        let url = env::var(variable).ok();
        if url.is_none() {
            assert!(env::var_os("JEEFLOW_TCK_REQUIRE_SERVERS").is_none(), "{variable} is required");
            // Written directly, because the test runner hides what a passing test prints.
            let notice = format!("LEFT OUT: runs on a server, since {variable} is not set\n");
            std::io::stderr().write_all(notice.as_bytes()).unwrap();
        }
        url
    };
    ["JEEFLOW_TCK_MYSQL_URL", "JEEFLOW_TCK_POSTGRES_URL"].into_iter().filter_map(url).collect()
});

/// Memory, SQLite and the configured servers.
pub fn every_database() -> Vec<Spec> {
    let servers = URLS.iter().map(|url| url.parse().unwrap());
    [Kind::Memory, Kind::Sqlite].map(Spec::embedded).into_iter().chain(servers).collect()
}
