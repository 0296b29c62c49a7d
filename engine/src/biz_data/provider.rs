use std::{fs, io, path::PathBuf};

use async_trait::async_trait;

use super::TableMeta;
use crate::{Error, Result, rules::naming};

/// Supplies the metadata of business tables. A `Vec<TableMeta>` is one.
#[async_trait]
pub trait MetaProvider: Send + Sync {
    /// The metadata of `table`. Without any, its rows are shown as they are.
    async fn table_meta(&self, table: &str) -> Result<Option<TableMeta>>;
}

#[async_trait]
impl MetaProvider for Vec<TableMeta> {
    async fn table_meta(&self, table: &str) -> Result<Option<TableMeta>> {
        Ok(self.iter().find(|meta| meta.table_name == table).cloned())
    }
}

/// Reads `<table>.json` from one folder, on every call, so that an edit needs no restart.
#[derive(Debug, Clone)]
pub struct JsonMetaProvider {
    folder: PathBuf,
}

impl JsonMetaProvider {
    /// A provider of the files in `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }
}

#[async_trait]
impl MetaProvider for JsonMetaProvider {
    async fn table_meta(&self, table: &str) -> Result<Option<TableMeta>> {
        // A plain name has no separator or dot, so the path stays inside the folder.
        naming::require_business_table(table)?;
        let path = self.folder.join(format!("{table}.json"));
        let read = move || {
            let meta = fs::read(&path).and_then(|json| Ok(serde_json::from_slice(&json)?));
            match meta {
                Ok(meta) => Ok(Some(meta)),
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
                Err(error) => Err(Error::internal(format!("{}: {error}", path.display()))),
            }
        };
        tokio::task::spawn_blocking(read).await.map_err(Error::internal)?
    }
}
