//! Slips on the command line are refused before anything runs, and the summary explains its counts.

use std::fs;

use rstest::rstest;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{kit, printed};

fn run(case: Value, options: &str, code: i32) -> String {
    let folder = TempDir::with_prefix("用例 folder").unwrap();
    fs::write(folder.path().join("case.json"), case.to_string()).unwrap();
    let options = shlex::split(options).unwrap();
    printed(kit(&folder).args(["run", "case.json"]).args(options).output().unwrap(), code)
}

fn case(step: Value) -> Value {
    json!({"id": "a", "title": "A step", "rules": ["cc.dedup"], "steps": [step]})
}

#[rstest]
#[case::unwritable_out("--out case.json/out", "case.json/out: cannot write")]
#[case::unwritable_baseline("--baseline case.json/b.json --update-baseline", "cannot write")]
#[case::unused_schema("--db memory --schema case.json", "--schema would not be tested")]
#[case::url_as_path("--db memory mysql://root:sesame@127.0.0.1", "put --db or --stack before")]
#[case::unused_claim("--claim expr.default", "--claim applies only to a stack behind HTTP")]
#[case::missing_path("nowhere.json", "nowhere.json: ")]
fn a_slip_costs_no_run(#[case] options: &str, #[case] cause: &str) {
    let text = run(case(json!({"call": "repo.getAllTasks", "expect": []})), options, 2);
    assert!(text.starts_with("error: ") && text.contains(cause), "{text}");
    assert!(!text.contains("sesame"), "{text}");
}

/// Runs on a driver that has `capabilities` on memory, and gives `answer` to every call.
#[cfg(unix)]
fn run_on_parrot(case: Value, capabilities: &[&str], answer: Value, code: i32) -> String {
    let hello = json!({"protocol": 1, "name": "parrot", "version": "1", "utcOffsetMinutes": 0,
                       "databases": {"memory": capabilities}});
    let script = r#"n=0; while read -r _; do n=$((n+1)); echo "{\"id\":$n,\"value\":$1}"; set -- "$2" "$2"; done"#;
    let command = ["sh", "-c", script, "sh", &hello.to_string(), &answer.to_string()];
    let stack = format!("parrot={}", shlex::try_join(command).unwrap());
    run(case, &shlex::try_join(["--db", "memory", "--stack", &stack]).unwrap(), code)
}

#[cfg(unix)]
#[test]
fn the_summary_names_what_unsupported_cases_need() {
    let case = case(json!({"table": "task", "expect": []}));
    let text = run_on_parrot(case, &["repo.getAllTasks"], json!([]), 1);
    assert!(text.contains("unsupported cases need host.rows (1)"), "{text}");
}

#[cfg(unix)]
#[test]
fn a_race_with_answers_missing_is_no_verdict() {
    let racer = json!({"call": "facade.processDefine/page"});
    let case = case(json!({"race": [racer, racer], "succeed": 2}));
    let text = run_on_parrot(case, &["host.race", "facade.flow"], json!([]), 3);
    assert!(text.contains("host.race gave 0 answers to 2 calls"), "{text}");
}

#[cfg(unix)]
#[test]
fn a_failure_below_the_gate_says_how_to_see_it() {
    let mut case = case(json!({"call": "repo.getAllTasks", "expect": []}));
    case["rules"] = json!(["mine.mild"]);
    let rule = json!({"id": "mine.mild", "level": "should", "statement": "Mild.", "source": []});
    let file = json!({"catalogue": [rule], "cases": [case]});
    let text = run_on_parrot(file, &["repo.getAllTasks"], json!(null), 0);
    assert!(text.contains("1 failure(s) lie below the gate; --gate should shows"), "{text}");
}
