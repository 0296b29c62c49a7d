//! Case files as they are written. A case or step stays plain JSON until its parameters are filled in.

use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, json_schema};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::Rule;
use crate::{
    database::{Drift, Kind, Table},
    operations::{Operation, host::Host},
};

/// The version of the case format.
pub(super) const FORMAT: u32 = 1;

pub(super) type Params = Map<String, Value>;
pub(super) type Examples = BTreeMap<String, Params>;

/// Several cases and what they share, or rules and routines for other files.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Group {
    /// The cases.
    #[schemars(with = "Vec<WrittenCase>")]
    pub cases: Vec<Value>,
    /// Steps that run before each case's own set-up.
    #[schemars(with = "Vec<Steps>")]
    pub setup: Vec<Value>,
    /// Wiring for each case, which its own `host` overrides key by key.
    #[schemars(with = "Host")]
    pub host: Params,
    /// Where the cases apply, unless they say otherwise.
    pub stores: Option<Vec<Stores>>,
    /// Tables that a case's `examples` may name.
    pub example_sets: BTreeMap<String, Examples>,
    /// Named lists of steps.
    pub routines: BTreeMap<String, Routine>,
    /// Rules.
    pub catalogue: Vec<Rule>,
}

/// A named list of steps.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Routine {
    /// What it does and captures.
    #[serde(rename = "about")]
    _about: String,
    /// The parameters that must be given.
    pub params: Vec<String>,
    /// The others, with their defaults.
    pub defaults: Params,
    /// The steps.
    #[schemars(with = "Vec<Steps>")]
    pub steps: Vec<Value>,
}

/// One case.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "Case")]
pub(super) struct WrittenCase {
    /// Unique, and never changed.
    pub id: String,
    /// The behaviour, in one sentence.
    pub title: String,
    /// The ids of the rules it tests.
    pub rules: Vec<String>,
    /// Steps that prepare.
    #[serde(default)]
    #[schemars(with = "Vec<Steps>")]
    pub setup: Vec<Value>,
    /// Steps that test.
    #[schemars(with = "Vec<Steps>")]
    pub steps: Vec<Value>,
    /// The providers, handlers and switches to wire.
    #[serde(default)]
    #[schemars(with = "Host")]
    pub host: Params,
    /// Where it applies.
    pub stores: Option<Vec<Stores>>,
    /// A way in which the tables differ from the family's.
    pub drift: Option<Drift>,
    /// True if it asserts nothing, and is there to be diffed. It then needs two databases.
    #[serde(default)]
    pub diff_only: bool,
    /// Capabilities beyond those it implies.
    #[serde(default)]
    pub needs: Vec<String>,
    /// A table of parameters by example name, or a list of tables and names of tables to combine.
    #[serde(default, rename = "examples")]
    _examples: Value,
    /// A remark for readers.
    #[serde(default, rename = "note")]
    _note: String,
}

/// A kind of store, or `sql` for SQLite, MySQL and Postgres.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Stores {
    Memory,
    Sqlite,
    Mysql,
    Postgres,
    Http,
    Sql,
}

impl Stores {
    pub fn kinds(self) -> &'static [Kind] {
        match self {
            Self::Memory => &[Kind::Memory],
            Self::Sqlite => &[Kind::Sqlite],
            Self::Mysql => &[Kind::Mysql],
            Self::Postgres => &[Kind::Postgres],
            Self::Http => &[Kind::Http],
            Self::Sql => &[Kind::Sqlite, Kind::Mysql, Kind::Postgres],
        }
    }
}

/// A step of any kind, or a list of steps.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(
    dead_code,
    reason = "it only gives the schema its shape; steps are told apart by their leading key"
)]
enum Steps {
    Call(CallStep),
    Table(TableStep),
    Plant(PlantStep),
    Journal(JournalStep),
    Transaction(TransactionStep),
    Race(RaceStep),
    Repeat(RepeatStep),
    Routine(RoutineStep),
    List(Vec<Steps>),
}

macro_rules! step {
    ($(#[$about:meta])* $name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$about])*
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "camelCase")]
        pub(super) struct $name {
            $($(#[$attribute])* pub $field: $type,)*
            /// A remark for readers.
            #[serde(default, rename = "note")]
            _note: String,
        }
    };
}

step! {
    /// Calls an operation or a facade action.
    CallStep {
        /// The operation, or `facade.` and the action.
        #[schemars(schema_with = "call_names")]
        call: String,
        /// Its arguments.
        args: Option<Value>,
        /// A matcher for its result.
        #[serde(default, deserialize_with = "given")]
        expect: Option<Value>,
        /// True if it must be refused, or a matcher for the refusal's message. False asserts success.
        error: Option<Value>,
        /// True if both success and refusal are right.
        #[serde(default)]
        may_fail: bool,
        /// True runs it outside the context of the transaction round it.
        #[serde(default)]
        outside: bool,
        /// True requires that a refusal leaves every table as it was.
        #[serde(default)]
        atomic: bool,
    }
}

step! {
    /// Checks a table's rows.
    TableStep {
        /// The table.
        table: Table,
        /// A matcher that picks the rows.
        r#where: Option<Value>,
        /// Matchers for those rows, in any order.
        expect: Value,
    }
}

step! {
    /// Stores rows behind the write path.
    PlantStep {
        /// The table.
        plant: Table,
        /// The rows, by column name.
        rows: Value,
    }
}

step! {
    /// Checks what the host saw since the set-up ended.
    JournalStep {
        /// A matcher that picks the entries. It must name their `kind`.
        journal: Value,
        /// Matchers for those entries, in order.
        expect: Value,
    }
}

step! {
    /// Runs steps in a transaction.
    TransactionStep {
        /// How it ends.
        transaction: Ending,
        /// The steps.
        #[schemars(with = "Vec<Steps>")]
        steps: Vec<Value>,
        /// True if ending it must fail.
        error: Option<Value>,
        /// True if ending it may fail.
        #[serde(default)]
        may_fail: bool,
    }
}

step! {
    /// Makes calls at the same moment.
    RaceStep {
        /// The calls.
        race: Vec<Racer>,
        /// How many must succeed. The others must be refused.
        succeed: usize,
    }
}

step! {
    /// One call of a race.
    Racer {
        /// The operation, or `facade.` and the action.
        call: String,
        /// Its arguments.
        args: Option<Value>,
    }
}

step! {
    /// Runs steps several times.
    RepeatStep {
        /// How often.
        repeat: usize,
        /// The steps.
        #[schemars(with = "Vec<Steps>")]
        steps: Vec<Value>,
    }
}

step! {
    /// Runs a routine.
    RoutineStep {
        /// Its name.
        r#do: String,
        /// Its parameters.
        #[serde(default)]
        with: Params,
    }
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Ending {
    Commit,
    Rollback,
}

/// Keeps `"expect": null` apart from no expectation.
fn given<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// The names that a step may call.
pub(super) fn callable() -> impl Iterator<Item = String> {
    const OF_THE_KIT: [&str; 6] =
        ["hello", "host.reset", "host.journal", "host.plant", "host.rows", "host.race"];
    let operations = Operation::all().map(|operation| operation.name);
    let direct = operations.filter(|name| !OF_THE_KIT.contains(name) && !name.starts_with("tx."));
    direct
        .map(str::to_owned)
        .chain(jeeflow_reference::Facade::actions().map(|action| format!("facade.{action}")))
}

fn call_names(_: &mut schemars::SchemaGenerator) -> Schema {
    json_schema!({"enum": callable().collect::<Vec<_>>()})
}
