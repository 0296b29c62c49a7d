//! The arguments of `host.reset`, as far as the stack can be wired to them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Reset {
    pub database: Address,
    pub host: Host,
}

#[derive(Deserialize)]
pub struct Address {
    pub kind: String,
    pub url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Host {
    pub clock: Option<String>,
    pub ids: Value,
    pub extension: bool,
    pub transactions: bool,
    pub after_commit: bool,
    pub apply_surrogates: bool,
    pub default_cc_methods: bool,
    pub users: Value,
    pub organisation: Option<Organisation>,
    pub user_search: Option<Vec<Value>>,
    pub evaluator: Option<BTreeMap<String, Script>>,
    pub assignment_handlers: BTreeMap<String, Script>,
    pub decision_handlers: BTreeMap<String, Script>,
    pub custom_handlers: BTreeMap<String, Script>,
    pub named_interceptors: BTreeMap<String, Script>,
    pub interceptors: Vec<Participant>,
    pub listeners: Vec<Participant>,
    pub permissions: Option<Lists>,
    pub record: Vec<String>,
}

pub type Lists = BTreeMap<String, Vec<String>>;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Script {
    pub returns: Value,
    pub fails: Option<String>,
    pub order: i32,
}

#[derive(Deserialize)]
pub struct Participant {
    pub name: String,
    #[serde(flatten)]
    pub script: Script,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Organisation {
    pub dept_leaders: Lists,
    pub dept_main_leaders: Lists,
    pub roles: Lists,
}
