//! The gate, with a baseline.

use std::fs;

use rstest::rstest;
use serde_json::{Value, json};

use crate::scripted::{CAPABILITIES, Project, case, cases};

/// A project whose `t/1` and `t/2` fail, as its baseline says with reasons.
fn adopted() -> Project {
    let project = Project::new();
    project.set("1", json!(["bob"]));
    project.set("sqlite-2", json!(["eve"]));
    project.update("").expect(0, "failures: 2");
    project.edit("baseline.json", |baseline| {
        baseline["failures"][0]["reason"] = "first 原因".into();
        baseline["failures"][1]["reason"] = "second".into();
    });
    project.update("").expect(0, "entries without a reason: 0");
    project
}

fn listed(project: &Project) -> Value {
    let baseline = project.json("baseline.json");
    let entries = baseline["failures"].as_array().unwrap().iter();
    entries.map(|entry| json!([entry["case"], entry["dbs"], entry["reason"]])).collect()
}

#[test]
fn adoption_goes_red_green_red_and_asks_for_an_update() {
    let project = Project::new();
    project.set("1", json!(["bob"]));
    project.run("").expect(1, "FAIL t/1");
    project.gate("").expect(2, "add --update-baseline");
    project.update("").expect(0, "entries without a reason: 1");
    assert!(project.text("baseline.json").contains(r#""dbs": ["memory", "sqlite"],"#));
    project.gate("").expect(0, "1 known");
    assert!(project.text("out/report.md").contains("✗\u{a0}11/12"));
    assert!(!project.text("out/junit.xml").contains("<failure"));

    project.set("2", json!(["eve"]));
    assert!(!project.gate("").expect(1, "FAIL t/2").printed.contains("FAIL t/1"));
    project.set("2", json!([]));

    project.set("1", json!([]));
    project.gate("").expect(1, "t/1: passes unexpectedly; run with --update-baseline");
    assert!(project.text("out/junit.xml").contains("<failure message=\"passes unexpectedly"));
    project.update("").expect(0, "failures: 0");
    project.gate("").expect(0, "The gate holds");
}

#[test]
fn a_known_case_that_fails_differently_breaks_the_gate_and_keeps_its_reason() {
    let project = adopted();
    project.set("memory-1", json!(["ann"]));
    project.gate("").expect(1, "fake on memory, t/1: fails differently").expect(1, "1 breach");
    project.set("2", json!(["eve"]));
    project.update("").expect(0, "");
    let both = ["memory", "sqlite"];
    assert_eq!(
        listed(&project),
        json!([
            ["t/1", ["memory"], "first 原因"],
            ["t/1", ["sqlite"], "first 原因"],
            ["t/2", both, "second"]
        ])
    );
}

#[test]
fn an_entry_for_a_removed_case_breaks_the_gate() {
    let project = adopted();
    project.set_cases(&cases()[1..]);
    project.gate("").expect(1, "t/1: the case no longer exists");
    project.update("").expect(0, "");
    assert_eq!(listed(&project), json!([["t/2", ["sqlite"], "second"]]));
}

#[rstest]
#[case("--case t/3")]
#[case("--skip t/1 --skip t/2")]
#[case("--db memory --skip t/1")]
fn entries_outside_the_selection_are_kept(#[case] selection: &str) {
    let project = adopted();
    let before = project.text("baseline.json");
    project.set("1", json!([]));
    project.set("sqlite-2", json!([]));
    project.gate(selection).expect(0, "");
    project.update(selection).expect(0, "");
    assert_eq!(project.text("baseline.json"), before);
}

#[test]
fn entries_of_other_stacks_and_of_built_in_cases_are_kept() {
    let project = Project::new();
    let built_in = jeeflow_tck::suite::Suite::built_in().unwrap().cases[0].id.clone();
    let entry = |stack, case| json!({"stack": stack, "case": case, "dbs": ["memory"], "step": "x"});
    let failures = [entry("fake", &*built_in), entry("other", "unknown")];
    project.set("baseline.json", json!({"format": 1, "failures": failures}));
    project.update("").expect(0, "failures: 2");
}

#[test]
fn losing_a_capability_breaks_the_gate_and_so_does_regaining_it() {
    let project = adopted();
    project.offer(&["memory", "sqlite"], &["repo.findCcActorIds", "host.race", "engine.execute"]);
    project.gate("").expect(1, "t/actors: newly unsupported: lacks repo.findTaskActors");
    project.update("").expect(0, "missing capabilities: 1").expect(0, "partial");
    project.offer(&["memory", "sqlite"], &CAPABILITIES);
    project.gate("--case t/3").expect(0, "");
    project.gate("").expect(1, "now supports repo.findTaskActors");
    project.update("").expect(0, "missing capabilities: 0");
}

#[test]
fn a_requested_database_with_nothing_judged_needs_an_entry() {
    let project = Project::new();
    project.offer(&["memory"], &CAPABILITIES);
    project.run("--db memory,sqlite").expect(1, "nothing was judged for fake on sqlite");
    project.update("--db memory").expect(0, "");
    project.gate("--db memory,sqlite").expect(1, "nothing was judged");
    project.update("--db memory,sqlite").expect(0, "");
    assert_eq!(project.json("baseline.json")["unsupported"][0]["missing"], "database.sqlite");
    project.kit("merge out").expect(0, "The gate holds");
}

#[test]
fn a_baseline_does_not_excuse_a_run_that_judges_nothing_on_the_default_databases() {
    let project = Project::new();
    project.offer(&["mysql"], &CAPABILITIES);
    project.update("").expect(1, "nothing was judged for fake on memory");
}

#[test]
fn an_error_is_never_recorded_and_drops_no_entry() {
    let project = adopted();
    let before = project.text("baseline.json");
    project.set("1", json!("die"));
    project.set("3", json!("die"));
    project.update("").expect(3, "no verdict");
    assert_eq!(project.text("baseline.json"), before);
    assert!(project.text("out/junit.xml").contains("<error"));
}

#[test]
fn an_incomplete_run_leaves_the_baseline_alone() {
    let project = adopted();
    let before = project.text("baseline.json");
    project.set("1", json!([]));
    project.update("--stack absent=./no-such-driver").expect(3, "left as it was");
    assert_eq!(project.text("baseline.json"), before);
}

#[test]
fn a_known_race_may_end_in_any_way() {
    let project = Project::new();
    project.set_race_winners(2);
    project.update("").expect(0, "failures: 1");
    let (baseline, markdown) = (project.text("baseline.json"), project.text("out/report.md"));
    for winners in [0, 1] {
        project.set_race_winners(winners);
        project.gate("").expect(0, "1 known");
        assert_eq!(project.text("out/report.md"), markdown);
        project.update("").expect(0, "");
        assert_eq!(project.text("baseline.json"), baseline);
    }
}

#[test]
fn a_baseline_serves_its_own_gate_level_and_firmer_ones() {
    let project = adopted();
    project.set("10", json!(["bob"]));
    project.update("").expect(0, "failures: 2");
    project.gate("--gate should").expect(1, "FAIL t/should");
    project.update("--gate should").expect(0, "failures: 3");
    project.update("").expect(0, "failures: 3");
    project.set("10", json!([]));
    project.gate("").expect(0, "");
    project.gate("--gate should").expect(1, "passes unexpectedly");
}

#[test]
fn divergences_are_baselined_at_the_open_level() {
    let project = Project::new();
    project.set("sqlite-12", json!(["bob"]));
    project.update("").expect(0, "divergences: 0");
    project.gate("--gate open").expect(1, "DIVERGES");
    project.update("--gate open").expect(0, "divergences: 1");
    project.update("--gate open --db memory").expect(0, "divergences: 1");
    project.set("sqlite-12", json!([]));
    project.gate("--gate open").expect(1, "memory and sqlite now agree");
    project.update("--gate open").expect(0, "divergences: 0");
}

#[test]
fn a_same_answer_failure_is_not_fixed_by_running_one_database() {
    let project = Project::new();
    let mut same = case("t/same", "mine.same-answer", 1);
    same["steps"][0]["expect"] = json!([{"$type": "string"}]);
    let rule = json!({"id": "mine.same-answer", "level": "must", "source": ["Test"], "statement": "Alike."});
    project.set("cases.json", json!({"catalogue": [rule], "cases": [same]}));
    project.set("memory-1", json!(["ann"]));
    project.set("sqlite-1", json!(["bob"]));
    project.update("").expect(0, "failures: 2");
    project.update("--db memory").expect(0, "failures: 2");
}

#[test]
fn a_diff_only_case_keeps_its_entry_while_one_database_runs_alone() {
    let project = Project::new();
    let mut diffed = case("t/diffed", "cc.dedup", 1);
    diffed["diffOnly"] = true.into();
    project.set_cases(&[diffed.clone(), case("t/2", "cc.dedup", 2)]);
    project.set("memory-1", json!(["bob"]));
    project.update("").expect(0, "failures: 1");
    project.gate("--db memory").expect(0, "1 inapplicable");
    project.update("--db memory").expect(0, "failures: 1");

    diffed["stores"] = json!(["sqlite"]);
    project.set_cases(&[diffed, case("t/2", "cc.dedup", 2)]);
    project.gate("").expect(1, "no longer applies");
    project.update("").expect(0, "failures: 0");
}

#[test]
fn a_baseline_saved_on_windows_reads_the_same() {
    let project = adopted();
    let text = format!("\u{feff}{}", project.text("baseline.json").replace('\n', "\r\n"));
    fs::write(project.path("baseline.json"), text).unwrap();
    project.gate("").expect(0, "2 known");
}

#[rstest]
#[case(r#"{"format": 2, "novelty": 1}"#, "baseline.json:1: the baseline has format 2")]
#[case(
    "{\"format\": 1,\n\"failures\": [],\n\"failures\": []}",
    ":3: the key `failures` is repeated"
)]
#[case("{\"format\": 1,\n\"failure\": []}", ":2: failure: unknown field")]
#[case("<<<<<<< HEAD", "baseline.json:1: not JSON")]
#[case(
    r#"{"format": 1, "failures": [{"stack": "a", "case": "b", "dbs": ["c", "c"], "race": true}]}"#,
    "b is listed twice for a on c"
)]
#[case(
    r#"{"format": 1, "failures": [{"stack": "a", "case": "b", "dbs": ["c"]}]}"#,
    "either a `step`"
)]
fn a_bad_baseline_is_refused_and_not_overwritten(#[case] text: &str, #[case] complaint: &str) {
    let project = Project::new();
    fs::write(project.path("baseline.json"), text).unwrap();
    project.update("").expect(2, complaint);
    assert_eq!(project.text("baseline.json"), text);
}

#[test]
fn the_example_in_the_manual_is_a_baseline() {
    let manual = fs::read_to_string("docs/ci.md").unwrap();
    let example = manual.split("```").find_map(|block| block.strip_prefix("json")).unwrap();
    let project = Project::new();
    fs::write(project.path("baseline.json"), example).unwrap();
    project.update("").expect(0, "failures: 1, missing capabilities: 1, divergences: 1");
}
