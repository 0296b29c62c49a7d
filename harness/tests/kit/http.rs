//! Stacks behind HTTP: what is learnt of them, what counts as an answer, and what stays secret.

use std::{cell::Cell, collections::BTreeSet, fs, process::Command};

use jeeflow_tck::{
    Result,
    database::Address,
    target::{HttpOptions, Profile, parse_stack},
};
use rstest::rstest;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    http_mock::{Mock, Response},
    support::{kit, printed},
};

const RESET: [&str; 2] = ["--reset-url", "/api/reset"];
const REFUSAL: &str = r#"{"code":99999999,"msg":"no"}"#;
const LAPSED: &str = r#"{"code":401,"msg":"no"}"#;

/// Answers requests whose path holds `part` with `response`.
fn mock_with(part: &'static str, response: Response) -> Mock {
    Mock::start(false, move |request| request.path.contains(part).then(|| response.clone()))
}

async fn describe(mock: &Mock) -> Result<Profile> {
    let options = HttpOptions { reset_url: Some(RESET[1].into()), ..HttpOptions::default() };
    let address: Address = serde_json::from_value(json!({"kind": "http"})).unwrap();
    parse_stack(&format!("demo={}", mock.url), &options)?.stack.describe(&address).await
}

struct Ended {
    code: Option<i32>,
    /// All that was printed or written.
    text: String,
    results: Value,
}

fn run(url: &str, options: &[&str]) -> Ended {
    let out = TempDir::new().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_jeeflow-tck"))
        .args(["run", "--stack", &format!("demo={url}"), "--out"])
        .arg(out.path())
        .args(options)
        .env("JEEFLOW_TCK_HEADERS", "X-Tenant: sesame-from-environment\n")
        .output()
        .unwrap();
    let files =
        fs::read_dir(&out).unwrap().flat_map(|file| fs::read(file.unwrap().path()).unwrap());
    let text = String::from_utf8([output.stdout, output.stderr, files.collect()].concat()).unwrap();
    let report = fs::read(out.path().join("report.json")).unwrap_or_default();
    let results = serde_json::from_slice::<Value>(&report).unwrap_or_default()["results"].take();
    Ended { code: output.status.code(), text, results }
}

/// Runs one case, which expects `processTask/latest` to be refused.
fn run_refusal(url: &str, options: &[&str]) -> Ended {
    let step = json!({"call": "facade.processTask/latest", "args": {}, "error": "no"});
    run_step(url, options, step)
}

fn run_step(url: &str, options: &[&str], step: Value) -> Ended {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("case.json");
    let case = json!({"id": "a", "title": "One step", "rules": ["cc.dedup"], "steps": [step]});
    fs::write(&file, case.to_string()).unwrap();
    run(url, &[&[file.to_str().unwrap()], options].concat())
}

#[rstest]
fn the_reference_passes_over_http_in_all_four_families(#[values(false, true)] with_samples: bool) {
    let mock = Mock::start(with_samples, |_| None);
    let ended = run(&mock.url, &[RESET, ["--gate", "open"], ["--claim", "expr.default"]].concat());
    let results = ended.results.as_array().unwrap().iter();
    let (passed, others): (Vec<_>, Vec<_>) = results.partition(|it| it["status"] == "pass");
    for result in others {
        assert!(
            result["status"] == "unsupported" || result["status"] == "inapplicable",
            "{result}"
        );
    }
    let rules = passed.iter().flat_map(|result| result["rules"].as_array().unwrap());
    let rules: BTreeSet<_> = rules.map(|rule| rule.as_str().unwrap()).collect();
    for family in ["surrogate.", "cc.dedup", "actor.", "enabled.", "expr.default"] {
        assert!(rules.iter().any(|rule| rule.starts_with(family)), "{family}");
    }
    assert_eq!(ended.code, Some(0));
}

#[rstest]
#[case::bare(Mock::start(false, |_| None), true, true)]
#[case::samples(Mock::start(true, |_| None), false, true)]
#[case::no_extension(mock_with("Surrogate", ("200 OK", REFUSAL.into())), true, false)]
#[tokio::test]
async fn the_survey_finds_what_a_server_has(
    #[case] mock: Mock,
    #[case] is_empty: bool,
    #[case] has_extension: bool,
) {
    let profile = describe(&mock).await.unwrap();
    assert_eq!(profile.utc_offset_minutes, 480);
    let has = |name| profile.capabilities.as_ref().unwrap().contains(name);
    assert_eq!([has("empty-store"), has("extension")], [is_empty, has_extension]);
    assert!(has("facade.flow") && !has("bare-host") && !has("expr.default"));
}

#[rstest]
#[case::does_nothing("reset", ("200 OK", "{}".into()), "the reset does not reset")]
#[case::missing("reset", ("404 Not Found", String::new()), "404 Not Found")]
#[case::refused("reset", ("200 OK", REFUSAL.into()), "99999999")]
#[case::no_marker("deploy", ("200 OK", REFUSAL.into()), "cannot write a marker")]
fn nothing_is_judged_without_a_proven_reset(
    #[case] part: &'static str,
    #[case] response: Response,
    #[case] cause: &str,
) {
    let ended = run_refusal(&mock_with(part, response).url, &RESET);
    assert_eq!((ended.code, ended.results), (Some(3), json!([])));
    assert!(ended.text.contains(cause), "{}", ended.text);
}

#[rstest]
#[case::no_reset(&[], 2, "needs either --reset-url or --reset-command")]
#[case::failing_command(&["--reset-command", "sh -c 'echo locked; exit 4'"], 3, "`locked`")]
#[case::bad_header(&["--reset-url", "/", "--header", "Bearer sesame"], 2, "'Name: value'")]
#[case::bad_claim(&["--reset-url", "/", "--claim", "expr.defualt"], 2, "`expr.default`?")]
fn bad_options_reach_no_server(#[case] options: &[&str], #[case] code: i32, #[case] cause: &str) {
    let mock = Mock::start(false, |_| None);
    let ended = run_refusal(&mock.url, options);
    assert_eq!(ended.code, Some(code));
    assert!(ended.text.contains(cause) && !ended.text.contains("sesame"), "{}", ended.text);
    assert!(mock.requests.lock().unwrap().is_empty());
}

#[test]
fn a_file_of_authorities_must_hold_a_certificate() {
    let url = Mock::start(false, |_| None).url.replace("http:", "demo=https:");
    let mut command = kit(".");
    command.args(["run", "--stack", &url]).args(RESET).env("SSL_CERT_FILE", "LICENSE");
    assert!(printed(command.output().unwrap(), 2).contains("holds no PEM certificate"));
}

#[test]
fn a_command_can_reset() {
    let folder = TempDir::new().unwrap();
    let flag = folder.path().join("wiped");
    let command = format!("touch {}", flag.display());
    let ended = run_refusal(&Mock::start(false, |_| None).url, &["--reset-command", &command]);
    assert!(flag.exists());
    assert!(ended.text.contains("the reset does not reset"), "{}", ended.text);
}

#[rstest]
#[case::envelope(("200 OK", REFUSAL.into()), "pass")]
#[case::envelope_with_another_status(("500 Oops", REFUSAL.into()), "pass")]
#[case::success(("200 OK", r#"{"code":0,"msg":"no"}"#.into()), "fail")]
#[case::gateway(("401 Unauthorized", r#"{"code":401,"msg":"no"}"#.into()), "error")]
#[case::a_failure_code_of_its_own(("200 OK", r#"{"code":500,"msg":"no"}"#.into()), "pass")]
#[case::login_page(("200 OK", "<html>".into()), "error")]
#[case::redirect(("307 Moved\r\nLocation: /elsewhere", String::new()), "error")]
#[case::too_long(("200 OK", " ".repeat(33 << 20) + REFUSAL), "error")]
fn only_the_stacks_own_answer_is_judged(#[case] response: Response, #[case] status: &str) {
    let mock = mock_with("latest", response);
    assert_eq!(run_refusal(&mock.url, &RESET).results[0]["status"], status);
    assert!(mock.requests.lock().unwrap().iter().all(|request| request.path != "/elsewhere"));
}

#[rstest]
fn a_login_that_lapses_behind_status_200_is_no_refusal_by_the_stack(
    #[values(LAPSED, "<html>")] afterwards: &'static str,
) {
    let has_lapsed = Cell::new(false);
    let mock = Mock::start(false, move |request| {
        let lapses = request.path.contains("latest");
        has_lapsed.set(has_lapsed.get() || lapses);
        has_lapsed.get().then(|| ("200 OK", if lapses { LAPSED } else { afterwards }.into()))
    });
    assert_eq!(run_refusal(&mock.url, &RESET).results[0]["status"], "error");
}

#[test]
fn an_interrupt_does_not_wait_for_a_server_that_hangs() {
    let (arrived, arrival) = std::sync::mpsc::channel();
    let mock = Mock::start(false, move |_| {
        arrived.send(()).unwrap();
        loop {
            std::thread::park();
        }
    });
    let mut run = Command::new(env!("CARGO_BIN_EXE_jeeflow-tck"))
        .args(["run", "--timeout", "3600", "--stack", &format!("demo={}", mock.url)])
        .args(RESET)
        .spawn()
        .unwrap();
    arrival.recv().unwrap();
    assert!(Command::new("kill").args(["-INT", &run.id().to_string()]).status().unwrap().success());
    assert_eq!(run.wait().unwrap().code(), Some(3));
}

#[test]
fn a_token_quoted_outside_the_message_reaches_no_output() {
    let mock = mock_with("latest", ("200 OK", r#"{"errors":["stale sesame-first"]}"#.into()));
    let cookies = ["--header", "Cookie: a=sesame-first; b=sesame-second"];
    let ended = run_refusal(&mock.url, &[RESET, cookies].concat());
    assert!(ended.text.contains("stale ***") && !ended.text.contains("sesame"), "{}", ended.text);
}

#[test]
fn a_token_in_the_message_of_a_success_reaches_no_output() {
    let mock = mock_with("latest", ("200 OK", r#"{"code":0,"msg":"hello sesame-first"}"#.into()));
    let args = json!({"action": "processTask/latest", "args": {}});
    let step = json!({"call": "facade.flow", "args": args, "expect": {"msg": "ok"}});
    let ended = run_step(&mock.url, &[RESET, ["--header", "X-Key: sesame-first"]].concat(), step);
    assert!(ended.text.contains("hello ***") && !ended.text.contains("sesame"), "{}", ended.text);
}

#[rstest]
#[case::in_an_envelope("200 OK", 99_999_999)]
#[case::in_an_error_page("403 Forbidden", 403)]
fn secrets_reach_the_server_and_no_output(#[case] status: &'static str, #[case] code: u32) {
    let mock = Mock::start(false, move |request| {
        let echo = json!({"code": code, "msg": request.headers.join(" ")});
        request.path.contains("latest").then(|| (status, echo.to_string()))
    });
    let url = mock.url.replace("//", "//ann:sesame%40url@");
    let options =
        ["--reset-url", "/api/reset?key=sesame-query", "--header", "X-Key: sesame-header"];
    let ended = run_refusal(&url, &options);
    let login = "YW5uOnNlc2FtZUB1cmw=";
    assert!(ended.text.contains("x-key: ***"), "{}", ended.text);
    assert!(!ended.text.contains("sesame") && !ended.text.contains(login), "{}", ended.text);
    for request in mock.requests.lock().unwrap().iter() {
        let sent = request.headers.join("\n");
        assert!([login, "sesame-header", "sesame-from-env"].iter().all(|it| sent.contains(it)));
    }
}
