use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::rules::{actor, naming};

/// How the columns of a business table form a record.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct TableMeta {
    /// The table.
    pub table_name: String,
    /// Its key column, by default `id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub primary_key: Option<String>,
    /// The record's fields. A column that none of them uses appears under its lower-case name.
    pub fields: Vec<FieldMeta>,
}

/// One field of a record.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FieldMeta {
    /// Its key in the record.
    pub name: String,
    /// Its column, by default the name in snake_case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column_name: Option<String>,
    /// How it is stored: NORMAL, EXPAND, JSON, ONE2ONE or ONE2MANY, or their numbers 1 to 5.
    #[serde(default)]
    #[cfg_attr(feature = "schemars", schemars(with = "Value"))]
    pub storage_type: StorageType,
    /// For EXPAND, the column of each key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expand_fields: Option<BTreeMap<String, String>>,
    /// For ONE2ONE and ONE2MANY, the child table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target_table: Option<String>,
    /// The child's column that holds this table's key, by default named as that key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub foreign_key: Option<String>,
}

/// How a field is stored. In JSON it is a name, or a number from 1 to 5.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value", rename_all = "UPPERCASE")]
pub enum StorageType {
    /// One column.
    #[default]
    Normal,
    /// An object spread over several columns.
    Expand,
    /// JSON text in one column.
    Json,
    /// One row of a child table.
    One2One,
    /// Any number of rows of a child table.
    One2Many,
}

impl TryFrom<Value> for StorageType {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match actor::text_of(&value).to_ascii_uppercase().as_str() {
            "1" | "NORMAL" => Ok(Self::Normal),
            "2" | "EXPAND" => Ok(Self::Expand),
            "3" | "JSON" => Ok(Self::Json),
            "4" | "ONE2ONE" => Ok(Self::One2One),
            "5" | "ONE2MANY" => Ok(Self::One2Many),
            _ => Err(format!("{value} is not a storage type")),
        }
    }
}

fn filled(name: &Option<String>) -> Option<&str> {
    name.as_deref().filter(|name| !name.is_empty())
}

impl TableMeta {
    pub(super) fn key_column(&self) -> &str {
        filled(&self.primary_key).unwrap_or("id")
    }

    /// Whether a field shows `column`.
    pub(super) fn maps(&self, column: &str) -> bool {
        self.fields.iter().any(|field| {
            field.column().eq_ignore_ascii_case(column)
                || field.expanded().any(|(_, part)| part.eq_ignore_ascii_case(column))
        })
    }
}

impl FieldMeta {
    pub(super) fn column(&self) -> String {
        filled(&self.column_name).map_or_else(|| naming::snake_case(&self.name), str::to_owned)
    }

    /// Each key of an EXPAND field, with its column.
    pub(super) fn expanded(&self) -> impl Iterator<Item = (&String, &String)> {
        self.expand_fields.iter().flatten()
    }

    pub(super) fn foreign_column<'a>(&'a self, parent: &'a TableMeta) -> &'a str {
        filled(&self.foreign_key).unwrap_or(parent.key_column())
    }
}
