//! No text makes one of the kit's own parsers panic.

use std::fs;

use jeeflow_tck::{
    operations::{Call, Outcome},
    suite::Suite,
    target::{InProcess, Stack},
};
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed, TestRunner},
};
use regex::Regex;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

/// JSON that means something special to one parser or another.
const ODD_VALUES: &str = r#"[null, true, 0, -1, 1e308, 18446744073709551615, "", " ", "抄送", "\u0000",
    "$", "$$", "$id", "start", "end", "snaker:join", "snaker:fork", [], [[]], [null], {}, {"$absent": true},
    {"$flow": []}, {"$flow": 1, "nodes": {"a": 1}}, {"$now": "2147483647d"}, {"$oneOf": []},
    {"$repeat": ["a", 18446744073709551615]}, {"$merge": 1}, {"$regex": "("}, {"$parse": "["}]"#;

fn check(cases: u32, texts: impl Strategy<Value = String>, test: impl Fn(&str)) {
    let rng_seed = RngSeed::Fixed(0);
    let config = Config { cases, rng_seed, failure_persistence: None, ..Config::default() };
    let ended = TestRunner::new(config).run(&texts, |text| {
        test(&text);
        Ok(())
    });
    ended.unwrap();
}

/// One of `samples` with a few values swapped, which mostly leaves it JSON, or torn; or any text.
fn damaged(samples: Vec<String>) -> impl Strategy<Value = String> {
    let token = Regex::new(r#"(?:: ?|\[)("[^"\\]*"|[0-9]+|null|true|false|\[\]|\{\})"#).unwrap();
    let odd: Vec<Value> = serde_json::from_str(ODD_VALUES).unwrap();
    let swaps = vec((any::<Index>(), select(odd)), 1..4);
    let swapped = (select(samples.clone()), swaps).prop_map(move |(mut text, swaps)| {
        for (place, value) in swaps {
            let tokens = token.captures_iter(&text).filter_map(|found| found.get(1));
            let spans: Vec<_> = tokens.map(|found| found.range()).collect();
            text.replace_range(place.get(&spans).clone(), &value.to_string());
        }
        text
    });
    let torn = (select(samples), any::<Index>(), 0..40usize, any::<String>()).prop_map(
        |(text, place, length, filler)| {
            let start = text.floor_char_boundary(place.index(text.len()));
            let end = text.floor_char_boundary(start + length);
            format!("{}{filler}{}", &text[..start], &text[end..])
        },
    );
    prop_oneof![8 => swapped, 2 => torn, 1 => any::<String>()]
}

/// The smaller files below a folder, which are quick to load.
fn samples(folder: &str) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let texts = entries.filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok());
    texts.filter(|text| text.len() < 3_000).collect()
}

#[test]
fn a_case_file_is_loaded_or_refused_by_name() {
    check(500, damaged(samples("cases")), |text| {
        if let Err(error) = Suite::parse("file.json", text) {
            assert!(error.to_string().starts_with("file.json:"), "{error}");
        }
    });
}

/// Deploys and starts a flow on the reference, and says whether it started.
async fn starts(flow: &str) -> bool {
    let mut session = InProcess::reference().open().await.unwrap();
    let mut call = async |op: &str, args: Value| {
        let answer = session.call(&Call::new(op, args)).await.unwrap();
        let Outcome::Value(value) = answer.outcome else { panic!("{answer:?}") };
        value
    };
    call("host.reset", json!({"database": {"kind": "memory"}, "host": {}})).await;
    let args = json!({"operator": "ann", "content": flow});
    let deployed =
        call("facade.flow", json!({"action": "processDefine/deploy", "args": args})).await;
    let define = &deployed["data"]["processDefineId"];
    let args = json!({"operator": "ann", "processDefineId": define, "amount": 7, "name": "抄"});
    let start = json!({"action": "processInstance/startAndExecute", "args": args});
    call("facade.flow", start).await["code"] == 0
}

#[test]
fn a_flow_is_run_or_refused() {
    let runtime = Runtime::new().unwrap();
    check(500, damaged(samples("flows")), |flow| _ = runtime.block_on(starts(flow)));
}

#[test]
fn an_expression_is_evaluated_or_refused() {
    let runtime = Runtime::new().unwrap();
    let flow = fs::read_to_string("flows/decision.json").unwrap();
    assert!(flow.contains("amount > 1000") && runtime.block_on(starts(&flow)));
    let words = "amount name # ${ } ( ) ! - . == != >= < && || and ' \" '抄' 7 1e999 99999999999999999999 null";
    let word = prop_oneof![8 => select(Vec::from_iter(words.split(' ').chain([" "]).map(String::from))),
                           1 => any::<char>().prop_map(String::from)];
    check(500, vec(word, 0..10).prop_map(|words| words.concat()), |expression| {
        let flow = flow.replace("\"amount > 1000\"", &json!(expression).to_string());
        runtime.block_on(starts(&flow));
    });
}

#[cfg(unix)]
#[test]
fn a_drivers_reply_is_read_or_refused() {
    let (runtime, file) = (Runtime::new().unwrap(), tempfile::NamedTempFile::new().unwrap());
    let is_read = |replies: &str| {
        fs::write(&file, replies).unwrap();
        let driver = jeeflow_tck::target::Driver::new("cat", [file.path().to_str().unwrap()]);
        let call = Call::new("repo.getAllTasks", json!({}));
        runtime.block_on(async { driver.open().await?.call(&call).await }).is_ok()
    };
    let hello = json!({"id": 1, "value": {"protocol": 1, "name": "a", "version": "1",
                       "utcOffsetMinutes": 0, "databases": {"memory": ["extension"]}}});
    let talks = ["value", "error", "crash", "broken"]
        .map(|key| format!("{hello}\n{}\n", json!({"id": 2, key: "text", "cause": "why"})));
    assert!(is_read(&talks[0]));
    check(150, damaged(talks.into()), |replies| _ = is_read(replies));
}
