use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How firmly a rule binds. Levels are ordered from the firmest.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// A document states it.
    Must,
    /// The documents are silent, and the published stacks agree.
    Should,
    /// Stacks differ, or agree on something unsafe. The statement is the reference's choice.
    Open,
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// One behaviour that cases test.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// `family.name`.
    pub id: String,
    /// How firmly it binds.
    pub level: Level,
    /// The rule in words.
    pub statement: String,
    /// The documents that state it, or the stacks that show it.
    pub source: Vec<String>,
    /// If true, it binds only a stack that lists the rule's id as a capability.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    /// For a rule that no case can observe, the Rust test that covers it, as `file::function`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
}

impl Rule {
    /// The rule that any call tests, since a crash fails whatever the step expects.
    pub(crate) const NO_CRASH: &str = "fuzz.no-crash";

    /// Whether the rule with this id is broken when a stack's databases disagree.
    pub(crate) fn demands_same_answer(id: &str) -> bool {
        id.ends_with("same-answer")
    }

    /// The first part of the id.
    pub fn family(&self) -> &str {
        self.id.split_once('.').map_or(&self.id, |(family, _)| family)
    }
}
