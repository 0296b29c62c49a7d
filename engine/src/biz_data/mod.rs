//! Reads an instance's record from the host's own tables, for `processInstance/bizData`.
//!
//! A [`TableReader`] fetches rows, a [`MetaProvider`] says how their columns form a record, and a
//! [`MetaTableReader`] puts the two together.

mod meta;
mod provider;
mod reader;

pub use meta::{FieldMeta, StorageType, TableMeta};
pub use provider::{JsonMetaProvider, MetaProvider};
pub use reader::{MetaTableReader, TableReader};
