use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;
use serde_json::{Value, json};

use super::grammar::Pools;
use crate::{Result, expect::literal, json_file::JsonFile, suite::built_in_flows};

const VARIABLES: &str = "variables";

static NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[^\W\d]\w*").expect("the pattern is valid"));

/// A flow to run sequences over, and the values that mean something to it.
#[derive(Debug, Clone)]
pub struct Flow {
    /// The user's file. Some built-in flows are meant to be refused.
    pub(super) path: Option<PathBuf>,
    pub(super) pools: Pools,
    /// False if a countersign condition can run out of members, which leaves an instance waiting by design.
    pub(super) always_progresses: bool,
}

impl Flow {
    /// The flows that the built-in cases use.
    pub fn built_in() -> Vec<Self> {
        let parsed = built_in_flows()
            .filter_map(|(name, text)| Some((name, serde_json::from_str(text).ok()?)));
        parsed.map(|(name, document)| Self::new(json!(name), &document)).collect()
    }

    /// A flow of the user's.
    pub fn read(path: &Path) -> Result<Self> {
        let file = JsonFile::read(path)?;
        if !file.value["nodes"].is_array() {
            return Err(file.error("", "this is no flow: it has no list of `nodes`"));
        }
        Ok(Self { path: Some(path.into()), ..Self::new(literal(&file.value), &file.value) })
    }

    /// Copies of this flow, each held to one of the sets of variables that sequences choose from.
    pub(super) fn with_each_set_of_variables(&self) -> impl Iterator<Item = Self> {
        self.pools[VARIABLES].iter().map(|variables| {
            let mut flow = self.clone();
            flow.pools.insert(VARIABLES.to_owned(), vec![variables.clone()]);
            flow
        })
    }

    fn new(reference: Value, document: &Value) -> Self {
        let items = |list: &str| document[list].as_array().map_or(&[][..], Vec::as_slice);
        let property =
            |list, key| items(list).iter().filter_map(move |item| item["properties"][key].as_str());
        let assignees: BTreeSet<_> =
            property("nodes", "assignee").flat_map(|list| list.split(',')).chain(["bob"]).collect();
        let names: BTreeSet<_> = property("edges", "expr")
            .flat_map(|expression| NAME.find_iter(expression))
            .map(|name| name.as_str())
            .collect();
        let variables = [json!(1), json!(5000), json!(0), json!("bob")]
            .map(|value| names.iter().map(|name| (*name, value.clone())).collect::<Value>());
        let pools = [
            ("flow", vec![json!({"$flow": reference})]),
            ("flowName", vec![literal(&json!(document["name"].as_str().unwrap_or_default()))]),
            (
                "node",
                items("nodes").iter().map(|node| literal(&node["id"])).chain([json!("")]).collect(),
            ),
            ("assignee", assignees.into_iter().map(|assignee| literal(&json!(assignee))).collect()),
            (VARIABLES, variables.into()),
        ];
        Self {
            path: None,
            pools: pools.into_iter().map(|(name, pool)| (name.to_owned(), pool)).collect(),
            always_progresses: !document.to_string().contains("countersignCompletionCondition"),
        }
    }
}
