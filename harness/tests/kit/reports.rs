//! Merging, comparing and rendering reports.

use std::fs;

use rstest::rstest;
use serde_json::{Value, json};

use crate::{
    scripted::{CAPABILITIES, Project, cases, hostile_project},
    support::assert_current,
};

const FILES: [&str; 5] = ["report.json", "report.html", "report.md", "junit.xml", "badge-fake.svg"];

fn assert_same_files(project: &Project, one: &str, other: &str) {
    for file in FILES {
        let [one, other] = [one, other].map(|folder| project.text(&format!("{folder}/{file}")));
        assert!(one == other, "{file} differs");
    }
}

#[test]
fn the_schemas_are_current() {
    let report = schemars::schema_for!(jeeflow_tck::report::Report);
    for (name, schema) in [("report", report), ("baseline", jeeflow_tck::baseline::schema())] {
        let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        assert_current(&format!("docs/schemas/{name}.schema.json"), &text);
    }
}

#[test]
fn three_shards_merged_equal_one_whole_run() {
    let project = Project::new();
    for number in ["1", "2", "3", "sqlite-4"] {
        project.set(number, json!(["bob"]));
    }
    project.update("").expect(0, "");
    project.set_cases(&cases()[1..]);
    project.set("2", json!([]));
    project.set("3", json!(["eve"]));
    project.set("memory-5", json!(["eve"]));
    project.gate("").expect(1, "");
    for shard in 1..=3 {
        project.run(&format!("--baseline baseline.json --shard {shard}/3 --out s{shard}"));
        assert_ne!(project.json(&format!("s{shard}/report.json"))["results"], json!([]));
    }
    project.kit("merge s3 s1/report.json s2 --out merged").expect(1, "passes unexpectedly");
    assert_same_files(&project, "out", "merged");
    project.kit("render out --out again").expect(0, "");
    assert_same_files(&project, "out", "again");

    project.kit("merge s1 s3").expect(2, "shard 2/3 is missing");
    project.kit("merge s1 s2 s2 s3").expect(2, "shard 2/3 is repeated");
    project.kit("merge s1 s2 s3 out").expect(2, "is repeated, in");
    project.edit("s2/report.json", |report| report["targets"][0]["stackVersion"] = "2".into());
    project.kit("merge s1 s2 s3").expect(2, "other versions");
    project.edit("s2/report.json", |report| report["suite"] = "other".into());
    project.kit("merge s1 s2 s3").expect(2, "the suite digests differ");
    project.edit("s2/report.json", |report| *report = json!({"format": 2}));
    project.kit("merge s1 s2 s3").expect(2, "s2/report.json: the report has format 2");
}

#[test]
fn a_shard_whose_driver_did_not_start_leaves_the_whole_without_a_verdict() {
    let project = Project::new();
    project.run("--shard 1/2 --out s1").expect(0, "");
    project.set("hello", json!("die"));
    project.run("--shard 2/2 --out s2").expect(3, "");
    project.kit("merge s1 s2").expect(3, "without answering hello");
}

#[test]
fn a_race_that_passes_twice_has_not_regressed_by_being_baselined() {
    let project = Project::new();
    project.run("--out before").expect(0, "");
    project.set_race_winners(2);
    project.update("").expect(0, "failures: 1");
    project.set_race_winners(1);
    project.gate("").expect(0, "1 known");
    project.kit("compare before out").expect(0, "0 regressed");
}

#[test]
fn the_terminal_calls_a_run_with_a_skipped_must_partial() {
    Project::new().run("--db memory --skip t/1").expect(0, "1 skipped (partial)");
}

#[test]
fn a_case_id_from_a_report_cannot_steer_the_terminal() {
    let project = Project::new();
    project.set("1", json!(["bob"]));
    project.run("--out out").expect(1, "");
    let report = project.text("out/report.json").replace("t/1", r"t/1\u001b[2J\n::error::");
    fs::write(project.path("out/report.json"), report).unwrap();
    let ended = project.kit("merge out");
    assert!(!ended.expect(1, "FAIL t/1").printed.contains('\u{1b}'));
    assert!(!ended.printed.contains("\n::"), "{}", ended.printed);
}

#[test]
fn stacks_merged_equal_one_run_of_both() {
    let project = Project::new();
    let other = "--stack 'another=sh driver.sh'";
    project.run(&format!("{other} --out both")).expect(0, "");
    project.run("--out one").expect(0, "");
    project.kit(&format!("run cases.json {other} --out two")).expect(0, "");
    project.kit("merge one two --out merged").expect(0, "");
    assert_same_files(&project, "both", "merged");
}

#[test]
fn compare_names_what_moved() {
    let project = Project::new();
    project.set("1", json!(["bob"]));
    project.run("--db memory --out before").expect(1, "");
    project.set("1", json!([]));
    project.kit("run cases.json --stack 'next=sh driver.sh' --db memory --out next").expect(0, "");
    project.kit("compare before next").expect(2, "--stack OLD=NEW");
    project.kit("compare before next --stack fake=next").expect(0, "1 fixed, 0 regressed");

    project.set("2", json!(["eve"]));
    project.offer(&["memory"], &["repo.findCcActorIds", "host.race", "engine.execute"]);
    project.run("--db memory --out after").expect(1, "");
    project
        .kit("compare before after")
        .expect(1, "Fixed (1)\n  t/1 ")
        .expect(1, "Regressed (1)\n  t/2 ")
        .expect(1, "Newly unsupported (1)\n  t/actors ");
}

#[rstest]
#[case::sound("0", 4, "passes", "✓ 2/2 | ✓ 9/9 | ✓ 12/12 | ✓ 1/1 | ✓ 1/1")]
#[case::unsupported("0", 2, "partial", "✓ 2/2 | ✓ 9/9 | ◐ 11/12 | ✓ 1/1 | ✓ 1/1")]
#[case::failing_too("1", 2, "fails, partial", "✓ 2/2 | ✗ 8/9 | ✗ 10/12 | ✓ 1/1 | ✓ 1/1")]
#[case::open("11", 4, "passes", "✓ 2/2 | ✓ 9/9 | ✓ 12/12 | ✓ 1/1 | ≠ 0/1")]
#[case::set_up("13", 4, "fails", "◐ 1/2 | ✓ 9/9 | ◐ 11/12 | ✓ 1/1 | ✓ 1/1")]
fn the_headline_counts_only_what_passed(
    #[case] fault: &str,
    #[case] capabilities: usize,
    #[case] verdict: &str,
    #[case] scores: &str,
) {
    let project = Project::new();
    project.set(fault, json!(["bob"]));
    project.offer(&["memory"], &CAPABILITIES[..capabilities]);
    project.run("--db memory --out out");
    let markdown = project.text("out/report.md").replace('\u{a0}', " ");
    assert!(markdown.contains(&format!(" {verdict}** | {scores} |")), "{markdown}");
    assert_eq!(markdown.contains("Broken `must` rules"), fault == "1");
    assert!(project.text("out/badge-fake.svg").contains(&format!(">{verdict} · must")));
    assert!(project.text("out/report.html").contains(&format!(" {verdict}</span>")));
}

#[test]
fn hostile_text_stays_text() {
    let project = hostile_project();
    let github = [("GITHUB_ACTIONS", "true"), ("GITHUB_STEP_SUMMARY", "summary.md")];
    let ended = project.kit_with("merge out", &github);
    ended.expect(1, "%250A").expect(1, ",title=t/1 (fake on memory)::fails cc.dedup");
    let commands = ended.printed.lines().filter(|line| line.trim_start().starts_with("::"));
    assert_eq!(commands.count(), 3, "{}", ended.printed);

    let markdown = project.text("out/report.md");
    assert_eq!(project.text("summary.md").trim_end(), markdown.trim_end());
    for markup in ["\n# heading", "[a](", "://", "@all", " `x`", "& |"] {
        assert!(!markdown.contains(markup), "{markup} in {markdown}");
    }
    for file in &FILES[1..] {
        assert!(!project.text(&format!("out/{file}")).contains("<img"), "{file}");
    }
    for text in [&ended.printed, &markdown, &project.text("out/junit.xml")] {
        assert!(text.contains("缺失") && !text.contains(['\u{1b}', '\0', '\u{ffff}', '\u{202e}']));
    }
}

#[test]
fn a_stacks_name_cannot_lead_its_badge_out_of_the_folder() {
    let project = Project::new();
    project.run("--out out").expect(0, "");
    let report = project.text("out/report.json").replace("\"fake\"", "\"/../<栈>\"");
    fs::write(project.path("out/report.json"), report).unwrap();
    project.kit("render out --out out").expect(0, "");
    assert!(project.text("out/badge-%2F..%2F%3C栈%3E.svg").contains("&lt;栈&gt;"));
}

#[test]
fn a_large_report_renders_and_its_markdown_fits_a_comment() {
    let project = Project::new();
    project.set("1", json!(["bob"]));
    project.run("--case t/1 --db memory --out out").expect(1, "");
    project.edit("out/report.json", |report| {
        for list in ["rules", "cases", "results"] {
            let sample = report[list][0].to_string();
            let copy = |n| {
                let text = sample.replace("t/1", &format!("t/{n}"));
                serde_json::from_str::<Value>(&text.replace("cc.dedup", &format!("cc.r{n}")))
                    .unwrap()
            };
            report[list] = (0..15_000).map(copy).collect();
        }
    });
    assert!(project.text("out/report.json").len() > 8 << 20);
    project.kit("render out --out out").expect(0, "");
    let markdown = project.text("out/report.md");
    assert!((60_000..=65_536).contains(&markdown.len()), "{}", markdown.len());
    assert!(markdown.contains("more rows are in report.html"));
}
