//! The reference behind the protocol, the commands for driver authors, and the generated references.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use jeeflow_tck::{
    Error, protocol,
    report::{CaseResult, Status},
    run::{Plan, run},
    suite::{Selection, Suite},
    target::{HttpOptions, parse_stack},
};
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{self, assert_current};

const KIT: &str = env!("CARGO_BIN_EXE_jeeflow-tck");

fn served_reference() -> String {
    format!("served={} driver", shlex::try_quote(KIT).unwrap())
}

fn kit(args: &[&str], input: &str) -> (Option<i32>, String) {
    let output = assert_cmd::Command::new(KIT).args(args).write_stdin(input).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

async fn results(stack: &str, http: &HttpOptions, databases: &str) -> Vec<CaseResult> {
    let mut plan = Plan::new(vec![parse_stack(stack, http).unwrap()]);
    if !databases.is_empty() {
        plan.databases = jeeflow_tck::database::Spec::parse_list(databases).unwrap();
    }
    let report = run(&Suite::built_in().unwrap(), &Selection::default(), &plan).await.unwrap();
    assert!(report.is_conclusive() && report.divergences.is_empty(), "{:?}", report.problems);
    report.results
}

/// Whether this program runs. A test that lacks it says so, or fails where everything is required.
fn runs(program: &str, args: &[&str]) -> bool {
    let runs = Command::new(program).args(args).output().is_ok_and(|it| it.status.success());
    if !runs {
        assert!(std::env::var_os("JEEFLOW_TCK_REQUIRE_SERVERS").is_none(), "{program} {args:?}");
        eprintln!("left out: `{program} {}` does not run", args.join(" "));
    }
    runs
}

#[tokio::test(flavor = "multi_thread")]
async fn the_suite_gives_the_same_results_through_the_protocol() {
    let direct = results("reference", &HttpOptions::default(), "").await;
    let served = results(&served_reference(), &HttpOptions::default(), "").await;
    assert_eq!(direct.len(), served.len());
    assert!(direct.iter().any(|result| result.status == Status::Pass));
    for (direct, served) in direct.iter().zip(served) {
        assert_eq!(json!(direct), json!(CaseResult { stack: direct.stack.clone(), ..served }));
    }
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[rstest]
#[case::empty(&[])]
#[case::with_samples(&["--sample-data"])]
#[tokio::test(flavor = "multi_thread")]
async fn python_gets_the_same_verdicts_over_http_as_through_its_driver(#[case] options: &[&str]) {
    if !runs("python3", &["-c", "import jeeflow"]) {
        return;
    }
    let mut server = Command::new("python3");
    server.arg("drivers/python/examples/http_server.py").args(options).env("TZ", "Etc/GMT+5");
    let mut server = Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let port = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let http = HttpOptions { reset_url: Some("/api/reset".into()), ..HttpOptions::default() };

    let over_http = results(&format!("demo=http://127.0.0.1:{port}"), &http, "").await;
    let driven = results("python", &http, "memory").await;
    let judged: Vec<_> =
        over_http.iter().zip(&driven).filter(|(it, _)| it.status.is_judged()).collect();
    let differing = judged.iter().filter(|(http, driven)| http.status != driven.status);
    assert_eq!(differing.map(|(http, _)| &*http.case).collect::<Vec<_>>(), [""; 0]);
    for status in [Status::Pass, Status::Fail] {
        assert!(judged.iter().any(|(result, _)| result.status == status));
    }
}

#[test]
fn python_finds_its_database_in_a_chinese_folder_under_an_ascii_locale() {
    if !runs("python3", &["-c", "import jeeflow"]) {
        return;
    }
    let folder = tempfile::TempDir::with_prefix("临时 folder").unwrap();
    let factory = "drivers/python/examples/sqlite_repository.py:make";
    let stack = format!("mine=python --factory {factory} --stores sqlite");
    let mut command = support::kit(".");
    command.envs([("LC_ALL", "C"), ("PYTHONUTF8", "0")]).env("TMPDIR", folder.path());
    support::printed(command.args(["check-driver", &stack]).output().unwrap(), 0);
}

#[test]
fn the_served_reference_outlives_bad_requests() {
    let hello = r#"{"id":3,"op":"hello","args":{"protocol":1}}"#;
    let input = format!("noise\n{{\"id\":2,\"op\":\"nothing\",\"args\":{{}}}}\n{hello}\n");
    let (code, printed) = kit(&["driver"], &input);
    let replies: Vec<Value> = printed.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!((code, replies.len()), (Some(0), 3));
    assert!(replies[0]["broken"].is_string() && replies[1]["broken"].is_string());
    assert_eq!((&replies[2]["id"], &replies[2]["value"]["protocol"]), (&json!(3), &json!(1)));
}

#[test]
fn check_driver_passes_the_served_reference() {
    let (code, printed) = kit(&["check-driver", &served_reference()], "");
    assert_eq!(code, Some(0), "{printed}");
    assert!(printed.contains("served on sqlite") && printed.contains("ok      big ids survive"));
}

#[rstest]
#[case::as_printed("", "", 0, "Failed checks: 0")]
#[case::rounding_ids("return task.id", "return String(Number(task.id))", 1, "FAILED  big ids")]
#[case::dying("return { broken", "process.exit(), { broken", 1, "FAILED  an unknown operation")]
fn check_driver_judges_the_guides_driver(
    #[case] from: &str,
    #[case] to: &str,
    #[case] status: i32,
    #[case] verdict: &str,
) {
    if !runs("node", &["--version"]) {
        return;
    }
    let guide = include_str!("../../../docs/drivers.md");
    let source = guide.split("```").find_map(|block| block.strip_prefix("js\n")).unwrap();
    let file = tempfile::NamedTempFile::with_suffix(".js").unwrap();
    fs::write(&file, source.replace(from, to)).unwrap();
    let (code, printed) =
        kit(&["check-driver", &format!("mine=node {}", file.path().display())], "");
    assert_eq!(code, Some(status), "{printed}");
    assert!(printed.contains(verdict), "{printed}");
}

#[rstest]
#[case::in_process("reference".into(), r#"> {"id":1,"op":"host.reset""#)]
#[case::driver(served_reference(), r#"> {"id":1,"op":"hello""#)]
fn trace_shows_each_request_with_its_reply(#[case] stack: String, #[case] first: &str) {
    let folder = tempfile::TempDir::new().unwrap();
    let file = folder.path().join("case.json");
    let step = json!({"call": "repo.findTaskActors", "args": {"taskId": "7"}, "expect": ["ann"]});
    let case = json!({"id": "a", "title": "Ann acts", "rules": ["cc.dedup"], "diffOnly": true, "steps": [step]});
    fs::write(&file, case.to_string()).unwrap();
    let args = ["trace", "a", file.to_str().unwrap(), "--db", "memory", "--stack", &stack];
    let (code, printed) = kit(&args, "");
    let lines: Vec<_> = printed.lines().skip(1).collect();
    assert!(lines[0].starts_with(first), "{printed}");
    let call = lines.iter().position(|line| line.ends_with(r#""args":{"taskId":"7"}}"#)).unwrap();
    assert!(lines[call + 1].starts_with("< ") && lines[call + 1].contains(r#""value":[]"#));
    assert_eq!((code, lines[call + 2]), (Some(1), "# fail"));
}

#[rstest]
#[case("reference=node driver.js", "reserved")]
#[case("php", "unknown stack `php`")]
#[case("a=", "is empty")]
#[case("a=node 'driver", "unclosed quote")]
#[case("http://ann:sesame@localhost/?a=b", "NAME=http://")]
#[case("a=http://ann:sesame@localhost:port", "invalid port")]
fn a_bad_stack_is_bad_input(#[case] stack: &str, #[case] cause: &str) {
    let Err(Error::Input(message)) = parse_stack(stack, &HttpOptions::default()) else {
        panic!("{stack} was not refused as bad input");
    };
    assert!(message.contains(cause) && !message.contains("sesame"), "{message}");
}

#[test]
fn the_generated_references_are_current() {
    assert_current("docs/operations.md", &protocol::manual());
    assert_current(
        "docs/schemas/protocol.schema.json",
        &format!("{:#}\n", protocol::json_schema()),
    );
}
