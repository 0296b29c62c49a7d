//! A run that is cut short keeps its finished results, gives no verdict, and leaves nothing behind.

use std::{collections::BTreeSet, fs, net::SocketAddr, path::Path, process::Command};

use regex::Regex;
use rstest::rstest;
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, MySqlConnection, PgConnection};
use tempfile::TempDir;
use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    task::JoinSet,
};
use url::Url;

use crate::{
    servers::URLS,
    support::{kit, printed},
};

/// The second of three cases sends this word, and the trouble begins when it is seen.
const CUE: &str = "cue-for-trouble";

/// Relays requests to the reference, `$1`. At the cue it sends the kit the signal `$2`, and hangs.
const SIGNALLING_DRIVER: &str = r#"
echo $$ >> pids
while read -r line; do
  printf '%s\n' "$line" >> requests
  case $line in *cue-for-trouble*) kill -s "$2" $PPID; exec tail -f /dev/null ;; esac
  printf '%s\n' "$line"
done | "$1" driver
"#;

fn three_cases(folder: &Path) -> Command {
    let case = |id, name| {
        json!({"id": id, "title": "A flow is absent", "rules": ["cc.dedup"],
               "steps": [{"call": "repo.findDefineByName", "args": {"name": name}, "expect": null}]})
    };
    let cases = json!({"cases": [case("a", "x"), case("b", CUE), case("c", "x")]});
    fs::write(folder.join("cases.json"), cases.to_string()).unwrap();
    fs::create_dir(folder.join("tmp")).unwrap();
    let mut command = kit(folder);
    command.env("TMPDIR", folder.join("tmp"));
    command.args(["run", "cases.json", "--jobs", "1", "--out", "out"]);
    command
}

/// Requires an incomplete report with the first case's passes alone, and gives its problems.
fn problems(folder: &Path, databases: usize) -> Vec<String> {
    let report: Value =
        serde_json::from_slice(&fs::read(folder.join("out/report.json")).unwrap()).unwrap();
    assert_eq!(report["complete"], false);
    let results = report["results"].as_array().unwrap().iter();
    let results: Vec<_> = results.map(|result| json!([result["case"], result["status"]])).collect();
    assert_eq!(results, vec![json!(["a", "pass"]); databases]);
    assert_eq!(fs::read_dir(folder.join("tmp")).unwrap().count(), 0);
    serde_json::from_value(report["problems"].clone()).unwrap()
}

fn scratch_names(text: &str) -> BTreeSet<String> {
    let name = Regex::new("jeeflow_tck_[0-9a-f]{16}").unwrap();
    name.find_iter(text).map(|found| found.as_str().to_owned()).collect()
}

/// Drops a database, and says whether it was there.
async fn drop_database(url: &str, name: &str) -> bool {
    let sql = AssertSqlSafe(format!("DROP DATABASE {name}"));
    if url.starts_with("mysql") {
        let mut connection = MySqlConnection::connect(url).await.unwrap();
        sqlx::raw_sql(sql).execute(&mut connection).await.is_ok()
    } else {
        let mut connection = PgConnection::connect(url).await.unwrap();
        let sql = AssertSqlSafe(format!("{} WITH (FORCE)", sql.0));
        sqlx::raw_sql(sql).execute(&mut connection).await.is_ok()
    }
}

#[rstest]
#[tokio::test]
async fn a_signal_ends_the_run_cleanly(#[values("INT", "TERM")] signal: &str) {
    let folder = TempDir::new().unwrap();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let driver = ["sh", "-c", SIGNALLING_DRIVER, "sh", env!("CARGO_BIN_EXE_jeeflow-tck"), signal];
    let mut command = three_cases(folder.path());
    command.arg("--stack").arg(format!("relay={}", shlex::try_join(driver).unwrap()));
    command.args(["--db", "sqlite"]).args(URLS.iter().flat_map(|url| ["--db", url]));

    assert!(printed(command.output().unwrap(), 3).contains("The run is incomplete"));
    assert_eq!(problems(folder.path(), 1 + URLS.len()), ["interrupted"]);
    for pid in read("pids").lines() {
        let pid = nix::unistd::Pid::from_raw(pid.parse().unwrap());
        assert!(nix::sys::signal::kill(pid, None).is_err(), "the driver {pid} still runs");
    }
    let names = scratch_names(&read("requests"));
    assert!(names.len() >= URLS.len());
    for (url, name) in URLS.iter().flat_map(|url| names.iter().map(move |name| (url, name))) {
        assert!(!drop_database(url, name).await, "{name} was left");
    }
}

/// Carries one connection, and says whether it ended at the cue.
async fn carry(mut near: TcpStream, server: SocketAddr) -> io::Result<bool> {
    let mut far = TcpStream::connect(server).await?;
    let ((mut requests, mut to_kit), (mut replies, mut to_server)) = (near.split(), far.split());
    let forward = async {
        let mut chunk = vec![0; 1 << 16];
        while let length @ 1.. = requests.read(&mut chunk).await? {
            if String::from_utf8_lossy(&chunk[..length]).contains(CUE) {
                return Ok(true);
            }
            to_server.write_all(&chunk[..length]).await?;
        }
        io::Result::Ok(false)
    };
    tokio::select! {
        saw_cue = forward => saw_cue,
        _ = io::copy(&mut replies, &mut to_kit) => Ok(false),
    }
}

/// Stands for a server that dies at the cue.
async fn relay(listener: TcpListener, server: SocketAddr) {
    let mut links = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => drop(links.spawn(carry(accepted.unwrap().0, server))),
            Some(ended) = links.join_next() => if ended.unwrap().unwrap_or(false) {
                return drop(listener);
            },
        }
    }
}

#[tokio::test]
async fn a_server_that_dies_is_named_with_what_is_left_on_it() {
    for server in URLS.iter() {
        let mut url = Url::parse(server).unwrap();
        let usual_port = if url.scheme() == "mysql" { 3306 } else { 5432 };
        let address = url.socket_addrs(|| Some(usual_port)).unwrap()[0];
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let place = listener.local_addr().unwrap();
        url.set_ip_host(place.ip()).and(url.set_port(Some(place.port()))).unwrap();
        url.set_query(Some(if usual_port == 3306 {
            "ssl-mode=DISABLED"
        } else {
            "sslmode=disable"
        }));
        tokio::spawn(relay(listener, address));

        let folder = TempDir::new().unwrap();
        let mut command = tokio::process::Command::from(three_cases(folder.path()));
        let text = printed(command.args(["--db", url.as_str()]).output().await.unwrap(), 3);
        let left = scratch_names(&text);
        for name in &left {
            assert!(drop_database(server, name).await, "{name} was not left");
        }
        assert!(!left.is_empty() && !text.contains(url.as_str()), "{text}");
        let cause = &problems(folder.path(), 1)[0];
        assert!(cause.contains(&format!("{place} cannot be reached")), "{cause}");
    }
}
