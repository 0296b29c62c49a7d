//! A driver that misbehaves gives no verdict, says why, and leaves no process behind.

use std::{fs, path::Path, process::Command, time::Duration};

use jeeflow_tck::target::{Driver, Stack};
use rstest::rstest;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Answers `null` to everything, but runs `$1` in place of answering for the task 13.
const SCRIPT: &str = r#"
echo $$ >> pids
while read -r line; do
  id=${line#*:}; id=${id%%,*}
  case $line in
    *'"hello"'*) echo "{\"id\":$id,\"value\":{\"protocol\":1,\"name\":\"fake\",\"version\":\"$TZ\",\"utcOffsetMinutes\":0,\"databases\":{\"memory\":[\"repo.findTaskById\"]}}}" ;;
    *'"13"'*) echo 'last words' >&2; eval "$1" ;;
    *) echo "{\"id\":$id,\"value\":null}" ;;
  esac
done
"#;

struct Ended {
    code: Option<i32>,
    printed: String,
    report: Value,
    folder: TempDir,
}

/// Runs two cases, of which the first meets the fault.
fn run(command: &[&str], options: &[&str]) -> Ended {
    let folder = TempDir::new().unwrap();
    let case = |id, task| {
        json!({"id": id, "title": "A task is absent", "rules": ["cc.dedup"],
               "steps": [{"call": "repo.findTaskById", "args": {"id": task}, "expect": null}]})
    };
    let cases = json!({"cases": [case("a", "13"), case("b", "14")]});
    fs::write(folder.path().join("cases.json"), cases.to_string()).unwrap();
    fs::write(folder.path().join("driver.sh"), SCRIPT).unwrap();
    fs::create_dir(folder.path().join("tmp")).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_jeeflow-tck"))
        .current_dir(&folder)
        .env("TMPDIR", folder.path().join("tmp"))
        .args(["run", "cases.json", "--db", "memory", "--jobs", "1", "--out", "out", "--stack"])
        .arg(format!("fake={}", shlex::try_join(command.iter().copied()).unwrap()))
        .args(options)
        .output()
        .unwrap();
    let report = fs::read(folder.path().join("out/report.json")).unwrap();
    Ended {
        code: output.status.code(),
        printed: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        report: serde_json::from_slice(&report).unwrap(),
        folder,
    }
}

fn assert_all_ended(folder: &Path, count: usize) {
    let pids = fs::read_to_string(folder.join("pids")).unwrap();
    assert_eq!(pids.lines().count(), count);
    for pid in pids.lines() {
        // A killed grandchild is a zombie until init reaps it.
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        assert!(stat.is_empty() || stat.contains(") Z "), "still running: {stat}");
    }
}

#[test]
fn a_sound_driver_serves_every_case_in_the_kits_zone() {
    let ended = run(&["sh", "driver.sh", r#"echo "{\"id\":$id,\"value\":null}""#], &[]);
    assert_eq!(ended.code, Some(0), "{}", ended.printed);
    assert!(ended.report["targets"].to_string().contains("Asia/Shanghai"));
    assert_all_ended(ended.folder.path(), 2);
}

#[rstest]
#[case::noise("echo 'Warning: deprecated'", "`Warning: deprecated`")]
#[case::garbage(r"printf '\377\033[2J\n'", "not a JSON object")]
#[case::wrong_id(r#"echo '{"id":99,"value":null}'"#, "`id` should be 3")]
#[case::no_outcome(r#"echo "{\"id\":$id}""#, "exactly one of")]
#[case::two_outcomes(r#"echo "{\"id\":$id,\"value\":null,\"error\":\"no\"}""#, "exactly one of")]
#[case::error_is_no_text(r#"echo "{\"id\":$id,\"error\":7}""#, "no reply")]
#[case::endless_line("cat /dev/zero", "limit of 32 MiB")]
#[case::death("exit 7", "exit status: 7")]
#[case::death_after_a_flood(
    "yes | head -c 1000000 >&2; echo 'last words' >&2; exit 7",
    "status: 7"
)]
fn a_fault_is_an_error_and_the_next_case_gets_a_new_driver(
    #[case] fault: &str,
    #[case] cause: &str,
) {
    let ended = run(&["sh", "driver.sh", fault], &[]);
    let results = &ended.report["results"];
    assert_eq!([&results[0]["status"], &results[1]["status"]], ["error", "pass"]);
    let message = results[0]["message"].as_str().unwrap();
    assert!(message.contains(cause) && message.contains("last words"), "{message}");
    assert!(message.len() < 10_000 && !message.contains('\u{1b}'));
    assert_eq!(ended.code, Some(3));
    assert_all_ended(ended.folder.path(), 3);
}

#[test]
fn broken_is_no_verdict() {
    let ended = run(&["sh", "driver.sh", r#"echo "{\"id\":$id,\"broken\":\"no pool\"}""#], &[]);
    assert_eq!(ended.report["results"][0]["status"], "error");
    assert!(ended.printed.contains("could not do repo.findTaskById: no pool"), "{}", ended.printed);
}

#[test]
fn a_hung_driver_is_killed_with_its_children() {
    let hang = "tail -f /dev/null & echo $! >> pids; wait";
    let ended = run(&["sh", "driver.sh", hang], &["--timeout", "2"]);
    let results = &ended.report["results"];
    assert_eq!([&results[0]["status"], &results[1]["status"]], ["error", "pass"]);
    assert!(results[0]["message"].as_str().unwrap().contains("last words"));
    assert_all_ended(ended.folder.path(), 4);
}

#[rstest]
#[case::missing(&["./no-such-driver"], "cannot start the driver `./no-such-driver`")]
#[case::exits(&["sh", "-c", "echo 'no such class' >&2"], "no such class")]
#[case::banner(&["sh", "-c", "echo Welcome; cat"], "`Welcome`")]
#[case::newer(&["sh", "-c", r#"echo '{"id":1,"value":{"protocol":2}}'; cat"#], "speaks protocol 2")]
#[case::malformed(&["sh", "-c", r#"echo '{"id":1,"value":{"protocol":1}}'; cat"#], "missing field")]
#[case::no_interpreter(&["./missing/python"], "cannot start the driver `./missing/python`")]
fn a_driver_that_cannot_start_ends_the_run(#[case] command: &[&str], #[case] cause: &str) {
    let ended = run(command, &[]);
    assert_eq!(ended.code, Some(3));
    assert!(ended.printed.contains(cause), "{}", ended.printed);
    assert_eq!((&ended.report["complete"], &ended.report["results"]), (&json!(false), &json!([])));
    assert_eq!(fs::read_dir(ended.folder.path().join("tmp")).unwrap().count(), 0);
}

#[tokio::test]
async fn a_silent_driver_is_given_up_on() {
    let driver = Driver::new("tail", ["-f", "/dev/null"]).start_timeout(Duration::ZERO);
    let error = driver.open().await.err().unwrap();
    assert!(error.to_string().contains("did not answer hello"), "{error}");
}

#[tokio::test]
async fn a_password_reaches_the_driver_but_no_message_or_trace() {
    use std::sync::{Arc, Mutex};

    use jeeflow_tck::{operations::Call, target::Tap};

    let folder = TempDir::new().unwrap();
    let script = format!("cd \"$2\"{SCRIPT}");
    let fault = r#"printf '%s\n' "$line" | tee seen >&2; exit"#;
    let driver = Driver::new("sh", ["-c", &script, "sh", fault, folder.path().to_str().unwrap()]);
    let trace = Arc::new(Mutex::new(String::new()));
    let lines = Arc::clone(&trace);
    let tap = Tap::new(move |line| lines.lock().unwrap().push_str(line));
    let mut session = driver.open_tapped(tap).await.unwrap();

    let database =
        json!({"name": "13", "password": "hunter\"2", "url": "mysql://u:hunter%222@h/d"});
    let error = session.call(&Call::new("host.reset", json!({"database": database}))).await;
    assert!(fs::read_to_string(folder.path().join("seen")).unwrap().contains("hunter"));
    for text in [error.unwrap_err().to_string(), trace.lock().unwrap().clone()] {
        assert!(text.contains("mysql://u:***@h/d") && !text.contains("hunter"), "{text}");
    }
}
