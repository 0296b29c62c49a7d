//! Wrong ways to read a list of people, each at one entrance and in one form only.

use jeeflow_reference::rules::actor::{from_argument, text_of};
use serde_json::{Value, json};

use super::{COPY, EXECUTE, Fault, IF_ABSENT, START, elements, entries, fault, stack};
use crate::{repo::typed, variant::Variant};

/// A call that takes a list of people, and the repository operation that stores them.
#[derive(Clone, Copy)]
pub struct Entrance {
    pub call: &'static str,
    pub key: &'static str,
    pub write: &'static str,
}

const fn entrance(call: &'static str, key: &'static str, write: &'static str) -> Entrance {
    Entrance { call, key, write }
}

pub const ADDING: [Entrance; 2] = [
    entrance("processTask/addCandidate", "actorIds", "repo.addTaskActor"),
    entrance("processTask/surrogate", "actorIds", "repo.addTaskActor"),
];
pub const NAMING_NEXT: [Entrance; 2] = [
    entrance(START, "f_nextNodeOperator", "repo.saveTask"),
    entrance(EXECUTE, "tf_nextNodeOperator", "repo.saveTask"),
];
pub const COPYING: [Entrance; 3] = [
    entrance(START, "f_ccActors", IF_ABSENT),
    entrance(EXECUTE, "tf_ccActors", IF_ABSENT),
    entrance(COPY, "actorIds", IF_ABSENT),
];
const DIRECT: [Entrance; 3] = [
    entrance("repo.addTaskActor", "actors", "repo.addTaskActor"),
    entrance("repo.createCcInstance", "actors", "repo.createCcInstance"),
    entrance(IF_ABSENT, "actors", IF_ABSENT),
];

type Reading = fn(Vec<String>) -> Vec<String>;
type Form = fn(&Value) -> bool;
type Change = fn(Value) -> Value;

impl Entrance {
    pub fn fault(self, rule: &'static str, name: &str, variant: Variant) -> Fault {
        fault(rule, format!("{} of {}: {name}", self.key, self.call), variant)
    }

    /// A stack to twist while this entrance is given a list.
    pub fn in_use(self) -> Variant {
        stack().during(move |call| call.name == self.call && !call.args[self.key].is_null())
    }

    /// A stack that reads the list as if `change` had been given.
    pub fn misreading(self, change: impl Fn(Value) -> Value + Send + Sync + 'static) -> Variant {
        self.in_use().arg(&[self.call], self.key, change)
    }

    /// A stack that stores what `read` makes of a list in `form`, with no second guard beneath.
    fn storing(self, form: Form, read: Reading) -> Variant {
        self.in_use().layer(
            &[self.write],
            hook!(|repo, mut args| {
                let given = repo.notes.current().args[self.key].take();
                let is_another_task =
                    self.write == "repo.saveTask" && args["actors"] != json!(from_argument(&given));
                if !form(&given) || is_another_task {
                    return repo.pass(args).await;
                }
                let mut people = read(entries(&given));
                if self.write == "repo.saveTask" {
                    args["actors"] = json!([]);
                    let id = repo.pass(args).await?;
                    repo.insert_actors(&id, &people).await?;
                    return Ok(id);
                }
                let (owner, find) = match self.write {
                    "repo.addTaskActor" => ("taskId", "repo.findTaskActors"),
                    _ => ("instanceId", "repo.findCcActorIds"),
                };
                let present: Vec<String> =
                    typed(&repo.call(find, json!({owner: args[owner]})).await?);
                people.retain(|person| !present.contains(person));
                match owner {
                    "taskId" => repo.insert_actors(&args[owner], &people).await?,
                    _ => repo.insert_copies(&args[owner], &people).await?,
                }
                Ok(if self.write == IF_ABSENT { json!(people) } else { Value::Null })
            }),
        )
    }
}

fn trimmed(list: Vec<String>) -> Vec<String> {
    list.iter().map(|entry| entry.trim().to_owned()).collect()
}

fn sifted(mut list: Vec<String>) -> Vec<String> {
    list.retain(|entry| !entry.is_empty());
    list
}

fn folded(mut list: Vec<String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    list.retain(|entry| seen.insert(entry.clone()));
    list
}

/// Drops blanks as it should, and trims with `trim`.
fn trimmed_by(list: &[String], trim: fn(&str) -> &str) -> Vec<String> {
    folded(
        list.iter()
            .filter(|entry| !entry.trim().is_empty())
            .map(|entry| trim(entry).into())
            .collect(),
    )
}

#[rustfmt::skip]
const READINGS: [(&str, &str, Reading); 5] = [
    ("actor.drop-blank", "tests the length before trimming", |list| folded(trimmed(sifted(list)))),
    ("actor.drop-blank", "drops only what is blank but not empty", |list| folded(trimmed(list.into_iter().filter(|entry| entry.is_empty() || !entry.trim().is_empty()).collect()))),
    ("actor.trim", "trims for the test and stores the raw text", |list| trimmed_by(&list, |entry| entry)),
    ("actor.trim", "trims only spaces", |list| trimmed_by(&list, |entry| entry.trim_matches(' '))),
    ("actor.fold-in-call", "folds before trimming", |list| sifted(trimmed(folded(list)))),
];

/// An array with each element changed. A comma string stays as it is.
fn each(given: Value, change: fn(&Value) -> Value) -> Value {
    if given.is_array() { elements(&given).map(change).collect() } else { given }
}

fn without_loose_repeats(given: Value) -> Value {
    let mut seen = std::collections::HashSet::new();
    let mut list = entries(&given);
    list.retain(|entry| entry.trim().parse::<i64>().ok().is_none_or(|number| seen.insert(number)));
    json!(list)
}

#[rustfmt::skip]
const ELEMENTS: [(&str, &str, Change); 6] = [
    ("actor.drop-blank", "turns null into a word", |given| each(given, |one| if one.is_null() { json!("None") } else { one.clone() })),
    ("actor.zero-is-a-person", "takes the text 0 for empty", |given| each(given, |one| if *one == "0" { json!("") } else { one.clone() })),
    ("actor.zero-is-a-person", "takes the number 0 for empty", |given| each(given, |one| if *one == 0 { json!("") } else { one.clone() })),
    ("actor.zero-is-a-person", "folds 0 and 00", without_loose_repeats),
    ("actor.number-to-text", "keeps only strings", |given| each(given, |one| if one.is_number() { json!("") } else { one.clone() })),
    ("actor.number-to-text", "writes numbers as floats", |given| each(given, |one| one.as_f64().map_or_else(|| one.clone(), |number| json!(format!("{number:?}"))))),
];

#[rustfmt::skip]
const FORMS: [(&str, &str, Change); 3] = [
    ("actor.two-forms", "does not split at commas", |given| if given.is_string() { json!([given]) } else { given }),
    ("actor.two-forms", "turns a whole array into text", |given| if given.is_array() { json!([given.to_string()]) } else { given }),
    ("actor.zero-is-a-person", "takes a lone 0 for empty", |given| if text_of(&given) == "0" { json!("") } else { given }),
];

pub fn all() -> Vec<Fault> {
    let mut faults = Vec::new();
    for entrance in [&ADDING[..], &NAMING_NEXT, &COPYING, &DIRECT].concat() {
        let is_direct = entrance.call == entrance.write;
        for (rule, name, read) in READINGS {
            let in_array = entrance.storing(Value::is_array, read);
            faults.push(entrance.fault(rule, &format!("{name}, in an array"), in_array));
            if !is_direct {
                let in_text = entrance.storing(Value::is_string, read);
                faults.push(entrance.fault(rule, &format!("{name}, in a comma string"), in_text));
            }
        }
        for (rule, name, change) in
            ELEMENTS.into_iter().chain(FORMS.into_iter().filter(|_| !is_direct))
        {
            faults.push(entrance.fault(rule, name, entrance.misreading(change)));
        }
    }
    faults
}
