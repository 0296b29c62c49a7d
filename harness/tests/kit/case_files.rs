//! What the command line makes of broken and untidy case files.

use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;
use rstest::rstest;

const CLEAN: &str = r#"{
  "id": "mine/absent",
  "title": "未知的任务没有参与人",
  "rules": ["store.absent"],
  "steps": [
    {"call": "repo.findTaskActors", "args": {"taskId": "7"}, "expect": []}
  ]
}
"#;

/// The exit status and all output of the kit, run in a folder that holds `我的 case.json`.
fn kit(content: &[u8], args: &[&str]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("我的 case.json"), content).unwrap();
    let output = cargo_bin_cmd!("jeeflow-tck")
        .current_dir(&folder)
        .args(args)
        .arg("我的 case.json")
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[rstest]
#[case::bad_json("\"expect\": []}", "\"expect\": [}", "6: not JSON")]
#[case::unknown_key("\"expect\"", "\"expects\"", "6: expects: unknown field `expects`")]
#[case::unknown_case_key("\"title\"", "\"tittle\"", "3: tittle: unknown field `tittle`")]
#[case::unknown_argument(
    "\"taskId\"",
    "\"task\"",
    "6: repo.findTaskActors: task: unknown field `task`"
)]
#[case::repeated_key("\"rules\"", "\"title\": \"\", \"rules\"", "4: the key `title` is repeated")]
#[case::unknown_rule(
    "store.absent",
    "store.absnt",
    "4: unknown rule `store.absnt`; did you mean `store.absent`?"
)]
#[case::unknown_operation(
    "findTaskActors",
    "findTaskActor",
    "6: unknown operation `repo.findTaskActor`"
)]
#[case::unknown_reference("\"7\"", "\"$task\"", "6: unknown reference `task`")]
#[case::unknown_flow("\"7\"", "{\"$flow\": \"nowhere\"}", "6: unknown flow `nowhere`")]
#[case::unknown_column(
    "[\n",
    "[{\"table\": \"task\", \"where\": {\"stat\": 1}, \"expect\": []},\n",
    "5: unknown column of `task`: `stat`"
)]
#[case::no_assertion(", \"expect\": []", "", "5: the case `mine/absent` asserts nothing")]
#[case::only_a_capture(
    "[]}",
    "{\"$capture\": \"x\"}}",
    "5: the case `mine/absent` asserts nothing"
)]
#[case::later_format("\"id\"", "\"format\": 2, \"id\"", "2: this kit reads case format 1, not 2")]
#[case::too_deep("[]}", &format!("{}{}}}", "[".repeat(70), "]".repeat(70)), "6: nested deeper than the limit of 64")]
#[case::too_many_steps(
    "[\n",
    "[{\"repeat\": 99999999999, \"steps\": []},\n",
    "5: the case expands to more than the limit"
)]
#[case::circular_example(
    "\"id\"",
    "\"examples\": {\"a\": {\"x\": [\"$x\"]}}, \"id\"",
    "2: a parameter is defined through itself"
)]
fn a_broken_file_gets_its_line_and_cause(
    #[case] old: &str,
    #[case] new: &str,
    #[case] complaint: &str,
) {
    let (status, output) = kit(CLEAN.replacen(old, new, 1).as_bytes(), &["run"]);
    assert!(
        status == 2 && output.contains(&format!("我的 case.json:{complaint}")),
        "{status}: {output}"
    );
}

#[test]
fn a_repeated_id_names_both_places() {
    let (status, output) =
        kit(format!("{{\"cases\": [{CLEAN},{CLEAN}]}}").as_bytes(), &["validate"]);
    assert!(
        status == 2
            && output.contains(
                "json:9: the id `mine/absent` is repeated; it is also at 我的 case.json:1"
            ),
        "{output}"
    );
}

#[test]
fn a_file_that_is_not_utf8_or_is_too_large_is_refused() {
    let utf16: Vec<u8> = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (content, complaint) in
        [(utf16, "save the file as UTF-8"), (vec![b' '; 9 << 20], "limit of 8 MiB")]
    {
        let (status, output) = kit(&content, &["validate"]);
        assert!(status == 2 && output.contains(complaint), "{output}");
    }
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    let failing = CLEAN.replace("[]}", "[\"bob\"]}");
    let clean = kit(failing.as_bytes(), &["run"]);
    assert!(clean.0 == 1 && clean.1.contains("step at line 6"), "{clean:?}");
    assert_eq!(
        kit(format!("\u{feff}{}", failing.replace('\n', "\r\n")).as_bytes(), &["run"]),
        clean
    );
}

#[rstest]
#[case(&["--case", "other/*"])]
#[case(&["--rule", "cc.*"])]
#[case(&["--skip", "*"])]
fn a_selection_that_matches_no_case_is_bad_usage(#[case] selection: &[&str]) {
    let (status, output) = kit(CLEAN.as_bytes(), &[&["run"], selection].concat());
    assert!(status == 2 && output.contains("matches no case"), "{output}");
}

#[rstest]
#[case(&["run"], "reference on sqlite: 1 pass")]
#[case(&["validate"], "valid: 1 cases")]
#[case(&["list", "cases"], "mine/absent\tshould\t未知的任务没有参与人\n")]
#[case(&["list", "rules"], "store.absent\tshould\t")]
#[case(&["explain", "store.absent"], "mine/absent  (我的 case.json:1)")]
fn each_command_reads_a_clean_file(#[case] args: &[&str], #[case] shown: &str) {
    let (status, output) = kit(CLEAN.as_bytes(), args);
    assert!(status == 0 && output.contains(shown), "{output}");
}

#[test]
fn a_case_cannot_steer_the_terminal() {
    let (_, output) =
        kit(CLEAN.replace("未知", "\\u001b[2J").replace("[]}", "[1]}").as_bytes(), &["run"]);
    assert!(output.contains("\\u{1b}[2J") && !output.contains('\u{1b}'), "{output}");
}
