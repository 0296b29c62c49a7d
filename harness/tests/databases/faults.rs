use std::pin::pin;

use futures_util::future::poll_immediate;
use jeeflow_tck::database::{Kind, Server, Table};
use rstest::rstest;
use serde_json::json;
use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream},
    task::{JoinHandle, JoinSet},
};
use url::Url;

use super::support::{Outsider, assert_says, breakdown, rows, server_url, spec_of, unique};

const PASSWORD: &str = "Hush%2F4711";

fn as_user(url: &Url, user: &str) -> Url {
    let mut url = url.clone();
    url.set_username(user).unwrap();
    url.set_password(Some(PASSWORD)).unwrap();
    url
}

/// A way to the server that dies when its task is aborted.
async fn relay(server: &Url, usual_port: u16) -> (Url, JoinHandle<()>) {
    let target = server.socket_addrs(|| Some(usual_port)).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut url = server.clone();
    url.set_host(Some("127.0.0.1")).unwrap();
    url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
    let task = tokio::spawn(async move {
        let mut links = JoinSet::new();
        while let Ok((mut near, _)) = listener.accept().await {
            let mut far = TcpStream::connect(&*target).await.unwrap();
            links.spawn(async move { copy_bidirectional(&mut near, &mut far).await });
        }
    });
    (url, task)
}

#[rstest]
#[case::hangs_up(true, "cannot be reached")]
#[case::never_answers(false, "no answer")]
#[tokio::test]
async fn something_that_is_no_server_is_a_breakdown(
    #[values(Kind::Mysql, Kind::Postgres)] kind: Kind,
    #[case] hangs_up: bool,
    #[case] cause: &str,
) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let place = listener.local_addr().unwrap().to_string();
    let spec = format!("{kind}://me:{PASSWORD}@{place}").parse().unwrap();
    let caller = async { listener.accept().await.ok().filter(|_| !hangs_up) };
    let (started, _held) = tokio::join!(Server::start(&spec, None), caller);
    let message = breakdown(started);
    assert_says(&message, &[&place, cause, "Check that it is running"]);
    assert!(!message.contains("Hush"), "{message}");
}

#[rstest]
#[tokio::test]
async fn a_wrong_password_is_a_breakdown(#[values(Kind::Mysql, Kind::Postgres)] kind: Kind) {
    let Some(url) = server_url(kind) else { return };
    let message = breakdown(Server::start(&spec_of(&as_user(&url, url.username())), None).await);
    assert_says(&message, &["refused the login", "the password"]);
    assert!(!message.contains("Hush"), "{message}");
}

#[rstest]
#[case(
    Kind::Mysql,
    "CREATE USER <user> IDENTIFIED BY 'Hush/4711'",
    r"GRANT ALL ON `jeeflow\_tck\_%`.* TO <user>"
)]
#[case(Kind::Postgres, "CREATE USER <user> PASSWORD 'Hush/4711'", "ALTER ROLE <user> CREATEDB")]
#[tokio::test]
async fn the_grant_that_a_refusal_suggests_is_enough(
    #[case] kind: Kind,
    #[case] create: &str,
    #[case] grant: &str,
) {
    let Some(url) = server_url(kind) else { return };
    let user = unique("tck_user");
    let mut administrator = Outsider::connect(url.as_str()).await.unwrap();
    administrator.run(&create.replace("<user>", &user)).await;
    let spec = spec_of(&as_user(&url, &user));
    assert_says(
        &breakdown(Server::start(&spec, None).await),
        &["create a scratch database", grant],
    );

    administrator.run(&grant.replace("<user>", &user)).await;
    let server = Server::start(&spec, None).await.unwrap();
    assert_eq!(server.redact("Hush/4711 or Hush%2F4711"), "*** or ***");
    let scratch = server.scratch(None).await.unwrap();
    assert_eq!(scratch.address().password.as_deref(), Some("Hush/4711"));
    let mut stack = Outsider::at(scratch.address()).await.unwrap();
    stack.run("BEGIN; INSERT INTO tck_business (id) VALUES (1)").await;
    server.shut_down().await.unwrap();
    administrator.run(&format!("DROP USER {user}")).await;
}

#[rstest]
#[tokio::test]
async fn the_database_in_the_url_is_left_alone(#[values(Kind::Mysql, Kind::Postgres)] kind: Kind) {
    let Some(mut url) = server_url(kind) else { return };
    let name = unique("tck_users_own");
    let mut administrator = Outsider::connect(url.as_str()).await.unwrap();
    administrator.run(&format!("CREATE DATABASE {name}")).await;
    url.set_path(&name);
    let mut owner = Outsider::connect(url.as_str()).await.unwrap();
    owner.run("CREATE TABLE wf_process_instance (id INT)").await;
    owner.run("INSERT INTO wf_process_instance VALUES (7)").await;

    let server = Server::start(&spec_of(&url), None).await.unwrap();
    let mut scratch = server.scratch(None).await.unwrap();
    scratch.clear().await.unwrap();
    scratch.plant(Table::Instance, &rows(json!([{"id": "1"}, {"id": "2"}]))).await.unwrap();
    server.shut_down().await.unwrap();

    assert_eq!(owner.run("SELECT id FROM wf_process_instance").await, 1);
    let force = if kind == Kind::Postgres { "WITH (FORCE)" } else { "" };
    administrator.run(&format!("DROP DATABASE {name} {force}")).await;
}

#[rstest]
#[case(Kind::Mysql, 3306)]
#[case(Kind::Postgres, 5432)]
#[tokio::test]
async fn a_lost_server_is_a_breakdown_that_names_what_is_left(
    #[case] kind: Kind,
    #[case] usual_port: u16,
) {
    let Some(url) = server_url(kind) else { return };
    let (relayed, relay) = relay(&url, usual_port).await;
    let server = Server::start(&spec_of(&relayed), None).await.unwrap();
    let mut scratch = server.scratch(None).await.unwrap();
    relay.abort();
    relay.await.unwrap_err();

    assert_says(&breakdown(scratch.snapshot().await), &["Check that it is running"]);
    let loss = breakdown(server.check().await);
    assert_says(&loss, &["cannot be reached"]);
    assert_eq!(breakdown(server.scratch(None).await), loss);
    let name = scratch.address().name.clone().unwrap();
    assert_says(&breakdown(server.shut_down().await), &["by hand", &name]);
    Outsider::connect(url.as_str()).await.unwrap().run(&format!("DROP DATABASE {name}")).await;
}

/// Postgres shows who owns a database, which tells this test's from those of other runs.
#[tokio::test]
async fn cancelled_futures_leave_no_database() {
    let Some(url) = server_url(Kind::Postgres) else { return };
    let user = unique("tck_user");
    let mut administrator = Outsider::connect(url.as_str()).await.unwrap();
    administrator.run(&format!("CREATE USER {user} CREATEDB PASSWORD 'Hush/4711'")).await;
    let spec = spec_of(&as_user(&url, &user));
    let owned = format!("SELECT 1 FROM pg_database WHERE datdba = '{user}'::regrole");

    {
        let mut start = pin!(Server::start(&spec, None));
        while administrator.run(&owned).await == 0 {
            assert!(poll_immediate(&mut start).await.is_none());
        }
    }
    assert_eq!(administrator.run(&owned).await, 0);

    let server = Server::start(&spec, None).await.unwrap();
    server.scratch(None).await.unwrap();
    {
        let mut scratch = pin!(server.scratch(None));
        assert!(poll_immediate(&mut scratch).await.is_none());
        let creating = format!(
            "SELECT 1 FROM pg_stat_activity WHERE usename = '{user}' AND query LIKE 'CREATE DATA%'"
        );
        while administrator.run(&format!("{creating} AND state = 'active'")).await == 0
            && administrator.run(&owned).await < 2
        {}
    }
    server.shut_down().await.unwrap();
    assert_eq!(administrator.run(&owned).await, 0);
    administrator.run(&format!("DROP USER {user}")).await;
}
