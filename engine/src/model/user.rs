use serde::{Deserialize, Serialize};

/// What the host knows of a person.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct User {
    /// The id that flows and tasks name.
    pub user_id: String,
    /// The login name.
    pub user_name: Option<String>,
    /// The name shown to people.
    pub real_name: Option<String>,
    /// The department's id.
    pub dept_id: Option<String>,
    /// The department's name.
    pub dept_name: Option<String>,
    /// The post's id.
    pub post_id: Option<String>,
    /// The post's name.
    pub post_name: Option<String>,
}
