//! The wiring that a case asks for.

use std::collections::{BTreeMap, BTreeSet};

use jeeflow_reference::model::{Id, Time, User};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::journal::EntryKind;

/// What a host application would wire round the stack. Each key that differs from its default needs
/// the capability `host.<key>`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Host {
    /// A clock that stands at this time, for the engine and the repositories. Null: the stack's own.
    pub clock: Option<Time>,
    /// An id generator that counts up from this id, for the engine and the repositories. Null: the stack's own.
    pub ids: Option<Id>,
    /// False leaves the extension repository out of the engine and the facade.
    pub extension: bool,
    /// False gives the engine and the facade no transaction template. True gives one if the stack has it.
    pub transactions: bool,
    /// False gives them a template without an after-commit hook.
    pub after_commit: bool,
    /// False turns the engine's surrogate switch off.
    pub apply_surrogates: bool,
    /// A surrogate applier in place of the built-in one. It returns the agents to add; `[]` is the null applier.
    pub surrogate_applier: Option<Script>,
    /// True gives the engine a repository that overrides neither `findCcActorIds` nor `createCcInstanceIfAbsent`,
    /// and whose `createCcInstance` stores whatever it is given. Direct calls go to that repository too.
    pub default_cc_methods: bool,
    /// A user provider that knows these people, and answers null for others.
    pub users: Option<Vec<User>>,
    /// An organisation provider.
    pub organisation: Option<Organisation>,
    /// A user search that finds these people by id, and pages through them in order, ignoring filters.
    pub user_search: Option<Vec<User>>,
    /// An expression evaluator, by the exact text of the expression. It fails on any other text.
    pub evaluator: Option<BTreeMap<String, Script>>,
    /// Assignment handlers by name. Each returns a list of actors. The built-in ones come with them.
    pub assignment_handlers: BTreeMap<String, Script>,
    /// Decision handlers by name. Each returns a node id.
    pub decision_handlers: BTreeMap<String, Script>,
    /// Candidate handlers by name. Each returns a list of people.
    pub candidate_handlers: BTreeMap<String, Script>,
    /// Custom-node handlers by `clazz`.
    pub custom_handlers: BTreeMap<String, Script>,
    /// Interceptors that flows may name.
    pub named_interceptors: BTreeMap<String, Script>,
    /// Engine-wide interceptors for the pre and post phases, in the order of registration.
    pub interceptors: Vec<Participant>,
    /// Interceptors that run when a task is created, in the order of registration.
    pub creation_interceptors: Vec<Participant>,
    /// Event listeners, in the order of registration. The default is one, named `listener`. A host without any is minimal: wire only what it lists, and leave the rest to the stack's fallbacks.
    pub listeners: Vec<Participant>,
    /// The stack's own bizData reader on the scratch database, with this table metadata.
    pub biz_data: Option<Vec<Value>>,
    /// A permission provider that gives these codes by action, and none for other actions.
    pub permissions: Option<BTreeMap<String, Vec<String>>>,
    /// The kinds of journal entry to record. The kit fills this in from the case's steps.
    pub record: BTreeSet<EntryKind>,
}

impl Default for Host {
    fn default() -> Self {
        Self {
            clock: None,
            ids: None,
            extension: true,
            transactions: true,
            after_commit: true,
            apply_surrogates: true,
            surrogate_applier: None,
            default_cc_methods: false,
            users: None,
            organisation: None,
            user_search: None,
            evaluator: None,
            assignment_handlers: BTreeMap::new(),
            decision_handlers: BTreeMap::new(),
            candidate_handlers: BTreeMap::new(),
            custom_handlers: BTreeMap::new(),
            named_interceptors: BTreeMap::new(),
            interceptors: Vec::new(),
            creation_interceptors: Vec::new(),
            listeners: vec![Participant { name: "listener".into(), order: 0, fails: None }],
            biz_data: None,
            permissions: None,
            record: BTreeSet::new(),
        }
    }
}

/// A handler that notes each call in the journal, and then always does the same.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Script {
    /// What it returns.
    pub returns: Value,
    /// If set, it raises an error with this text instead.
    pub fails: Option<String>,
    /// For a custom handler, the methods it has besides `handle`.
    pub methods: Vec<String>,
}

/// An interceptor or a listener that notes each call in the journal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Participant {
    /// Its name in the journal.
    pub name: String,
    /// For an interceptor, its order value.
    #[serde(default)]
    pub order: i32,
    /// If set, it then raises an error with this text.
    pub fails: Option<String>,
}

/// Who leads which department, and who holds which role. Any other key has nobody.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Organisation {
    /// Leaders by department id.
    pub dept_leaders: BTreeMap<String, Vec<String>>,
    /// Main leaders by department id.
    pub dept_main_leaders: BTreeMap<String, Vec<String>>,
    /// Holders by role.
    pub roles: BTreeMap<String, Vec<String>>,
}
