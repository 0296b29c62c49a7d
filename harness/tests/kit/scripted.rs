//! A stack whose faults a test can set, and a small suite to run on it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use assert_cmd::Command;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Answers a call about the id N with the file `DB-N` or `N`, or else rightly. `die` ends it.
const DRIVER: &str = r#"
while read -r line; do
  id=${line#*:}; id=${id%%,*}; answer=null
  case $line in
    *'"hello"'*) answer=$(cat hello) ;;
    *'"host.reset"'*sqlite*) db=sqlite ;;
    *'"host.reset"'*) db=memory ;;
    *'"host.race"'*) answer=$(cat race) ;;
    *'"repo.'*) n=${line%\"*}; n=${n##*\"}; answer='[]'
      for file in "$n" "$db-$n"; do [ -f "$file" ] && answer=$(cat "$file"); done ;;
  esac
  [ "$answer" = '"die"' ] && exit 1
  printf '{"id":%s,"value":%s}\n' "$id" "$answer"
done
"#;

pub const CAPABILITIES: [&str; 4] =
    ["repo.findCcActorIds", "repo.findTaskActors", "host.race", "engine.execute"];

pub struct Project(TempDir);

pub struct Ended {
    pub code: Option<i32>,
    pub printed: String,
}

impl Ended {
    #[track_caller]
    pub fn expect(&self, code: i32, words: &str) -> &Self {
        assert_eq!(self.code, Some(code), "{}", self.printed);
        assert!(self.printed.contains(words), "no `{words}` in:\n{}", self.printed);
        self
    }
}

/// A case that expects nobody to have a copy of the instance `number`.
pub fn case(id: &str, rule: &str, number: u32) -> Value {
    json!({"id": id, "title": format!("Nobody has a copy of {number}"), "rules": [rule],
           "steps": [{"call": "repo.findCcActorIds", "args": {"instanceId": number.to_string()}, "expect": []}]})
}

/// `t/1` to `t/9` are `must` cases. Each asks about ids of its own, so a fault hits only one.
pub fn cases() -> Vec<Value> {
    let mut cases: Vec<_> = (1..=9).map(|n| case(&format!("t/{n}"), "cc.dedup", n)).collect();
    let ask = |id| json!({"call": "repo.findCcActorIds", "args": {"instanceId": id}});
    let execute = json!({"call": "engine.execute", "args": {"taskId": "1", "operator": "ann"}});
    cases.extend([
        case("t/should", "mine.should", 10),
        case("t/open", "mine.open", 11),
        // 12, which it does not assert, and 13 in its set-up.
        json!({"id": "t/loose", "title": "Asks more than it asserts", "rules": ["actor.mine"],
               "setup": [{"call": "repo.findCcActorIds", "args": {"instanceId": "13"}, "expect": []}],
               "steps": [ask("12"), case("", "", 14)["steps"][0]]}),
        // 15, through another capability.
        json!({"id": "t/actors", "title": "A task has no actors", "rules": ["actor.mine"],
               "steps": [{"call": "repo.findTaskActors", "args": {"taskId": "15"}, "expect": []}]}),
        json!({"id": "t/race", "title": "One of two wins", "rules": ["mine.must"],
               "steps": [{"race": [execute, execute], "succeed": 1}]}),
    ]);
    cases
}

impl Project {
    /// A sound stack on memory and SQLite.
    pub fn new() -> Self {
        let project = Self(TempDir::with_prefix("我的 project").unwrap());
        fs::write(project.path("driver.sh"), DRIVER).unwrap();
        project.set_cases(&cases());
        project.offer(&["memory", "sqlite"], &CAPABILITIES);
        project.set_race_winners(1);
        project
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    pub fn set(&self, name: &str, value: Value) {
        fs::write(self.path(name), value.to_string()).unwrap();
    }

    pub fn edit(&self, name: &str, change: impl FnOnce(&mut Value)) {
        let mut value = self.json(name);
        change(&mut value);
        self.set(name, value);
    }

    pub fn set_cases(&self, cases: &[Value]) {
        let rule = |id, level| json!({"id": id, "level": level, "source": ["Test"], "statement": format!("Rule {id} holds.")});
        let catalogue = [
            rule("actor.mine", "must"),
            rule("mine.must", "must"),
            rule("mine.should", "should"),
            rule("mine.open", "open"),
        ];
        self.set("cases.json", json!({"catalogue": catalogue, "cases": cases}));
    }

    pub fn offer(&self, databases: &[&str], capabilities: &[&str]) {
        let databases: Value = databases.iter().map(|&db| (db, json!(capabilities))).collect();
        let hello = json!({"protocol": 1, "name": "fake", "version": "1.0", "utcOffsetMinutes": 0, "databases": databases});
        self.set("hello", hello);
    }

    pub fn set_race_winners(&self, winners: usize) {
        let answer = |n| if n < winners { json!({"value": []}) } else { json!({"error": "late"}) };
        self.set("race", (0..2).map(answer).collect());
    }

    /// Runs the kit with these words, and with these variables in place of GitHub's own.
    pub fn kit_with(&self, words: &str, variables: &[(&str, &str)]) -> Ended {
        let output = Command::new(env!("CARGO_BIN_EXE_jeeflow-tck"))
            .current_dir(&self.0)
            .env_remove("GITHUB_ACTIONS")
            .envs(variables.iter().copied())
            .args(shlex::split(words).unwrap())
            .output()
            .unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Ended { code: output.status.code(), printed }
    }

    pub fn kit(&self, words: &str) -> Ended {
        self.kit_with(words, &[])
    }

    pub fn run(&self, options: &str) -> Ended {
        self.kit(&format!("run cases.json --stack 'fake=sh driver.sh' --race-tries 1 {options}"))
    }

    /// Runs against `baseline.json`, with reports in `out`.
    pub fn gate(&self, options: &str) -> Ended {
        self.run(&format!("--baseline baseline.json --out out {options}"))
    }

    pub fn update(&self, options: &str) -> Ended {
        self.gate(&format!("--update-baseline {options}"))
    }
}

/// Text that would be markup, a command or a control in some rendering, were it not escaped.
pub const HOSTILE: &str = "</script><img src=x onerror=\"document.title='owned'\"><!-- ]]> & | `x` \
    [a](http://example.com) @all 缺失 %0A\u{1b}[31m\u{0}\u{ffff}\u{202e}\n::error::forged\n# heading";

/// Renders into `out` a report with failures of every kind, and `HOSTILE` in every text.
pub fn hostile_project() -> Project {
    let project = Project::new();
    for number in ["1", "sqlite-2", "10", "11", "memory-12"] {
        project.set(number, json!([HOSTILE]));
    }
    project.offer(&["memory", "sqlite"], &["repo.findCcActorIds"]);
    project.run("--out plain").expect(1, "does not hold");
    project.edit("plain/report.json", |report| {
        for (list, keys) in [
            ("targets", &["stackName", "stackVersion", "serverVersion", "collation"][..]),
            ("rules", &["statement"]),
            ("cases", &["title", "file"]),
            ("results", &["message"]),
            ("divergences", &["field", "known"]),
        ] {
            for item in report[list].as_array_mut().unwrap() {
                keys.iter().for_each(|&key| item[key] = HOSTILE.into());
            }
        }
    });
    project.kit("render plain --out out").expect(0, "");
    project
}
