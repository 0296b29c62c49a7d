use std::{env, net::TcpListener, pin::pin, process::Command};

use futures_util::future::poll_immediate;
use jeeflow_tck::database::{Kind, Server, Spec};
use rstest::rstest;

use super::support::{assert_says, breakdown, setting};

const IMAGE: &str = "JEEFLOW_TCK_MYSQL_IMAGE";

fn docker(arguments: &[&str]) -> String {
    let output = Command::new("docker").args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// One field of each container that this process has made from `image`.
fn ours(image: &str, field: &str) -> String {
    let label = format!("label=jeeflow-tck={}", std::process::id());
    let format = format!("{{{{if eq .Image {image:?}}}}}{{{{.{field}}}}}{{{{end}}}}");
    docker(&["ps", "--all", "--filter", &label, "--format", &format])
}

/// One test for a kind, since `ours` cannot tell two containers of one image apart.
#[rstest]
#[tokio::test]
async fn a_container_serves_on_loopback_and_never_outlives_its_run(
    #[values(Kind::Mysql, Kind::Postgres)] kind: Kind,
) {
    let Some(image) = setting(kind, "IMAGE") else { return };
    let spec = Spec::embedded(kind);
    {
        let mut cancelled = pin!(Server::start(&spec, None));
        while ours(&image, "ID").is_empty() {
            if let Some(early) = poll_immediate(&mut cancelled).await {
                panic!("the start ended before a container was seen: {:?}", early.err());
            }
        }
    }
    assert_eq!(ours(&image, "ID"), "");

    let server = Server::start(&spec, None).await.unwrap();
    let mut scratch = server.scratch(None).await.unwrap();
    assert_eq!(scratch.snapshot().await.unwrap().len(), 8);
    assert_eq!(server.redact(scratch.address().password.as_deref().unwrap()), "***");
    let ports = ours(&image, "Ports");
    let published: Vec<_> = ports.split(", ").filter_map(|port| port.split_once("->")).collect();
    let loopback = format!("127.0.0.1:{}", scratch.address().port.unwrap());
    assert_eq!(published.iter().map(|(host, _)| *host).collect::<Vec<_>>(), [loopback]);

    docker(&["kill", &ours(&image, "ID")]);
    assert_says(&breakdown(scratch.clear().await), &["Check that it is running"]);
    assert_says(&breakdown(server.check().await), &["cannot be reached"]);
    server.shut_down().await.unwrap();
    assert_eq!(ours(&image, "ID"), "");
}

/// Why MySQL does not start with `variable` set. Only a new process can set it, so this reruns
/// `test` in one and gives the answer there, and `None` here once that has passed.
async fn failure_with(test: &str, variable: &str, value: &str) -> Option<String> {
    const RERUN: &str = "JEEFLOW_TCK_TEST_RERUN";
    if env::var_os(RERUN).is_some() {
        return Some(breakdown(Server::start(&Spec::embedded(Kind::Mysql), None).await));
    }
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", &format!("databases::containers::{test}")])
        .envs([(RERUN, "1"), (variable, value)])
        .output();
    assert_says(&String::from_utf8_lossy(&output.unwrap().stdout), &["ok. 1 passed"]);
    None
}

#[tokio::test]
async fn no_docker_is_a_breakdown() {
    let empty = tempfile::tempdir().unwrap();
    let socket = format!("unix://{}/docker.sock", empty.path().display());
    if let Some(message) = failure_with("no_docker_is_a_breakdown", "DOCKER_HOST", &socket).await {
        assert_says(&message, &["needs Docker", "--db mysql://"]);
    }
}

#[tokio::test]
async fn a_missing_image_is_a_breakdown() {
    let Some(_) = setting(Kind::Mysql, "IMAGE") else { return };
    let registry = TcpListener::bind("127.0.0.1:0").unwrap();
    let image = format!("{}/absent", registry.local_addr().unwrap());
    std::thread::spawn(move || registry.incoming().for_each(drop));
    if let Some(message) = failure_with("a_missing_image_is_a_breakdown", IMAGE, &image).await {
        assert_says(&message, &["/absent", "cannot be pulled", IMAGE]);
    }
}

#[tokio::test]
async fn a_wrong_image_is_a_breakdown() {
    let Some(image) = setting(Kind::Postgres, "IMAGE") else { return };
    if let Some(message) = failure_with("a_wrong_image_is_a_breakdown", IMAGE, &image).await {
        assert_says(&message, &["did not become ready", "POSTGRES_PASSWORD"]);
    }
}
