use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use serde_json::Value;

use super::{FieldMeta, MetaProvider, StorageType, TableMeta};
use crate::{
    Error, Result,
    model::{Id, Variables},
    rules::{actor::text_of, naming},
    spi::BizDataReader,
};

const INSTANCE_COLUMN: &str = "process_instance_id";

/// How many child tables one record may read, counting a table once for each way to it.
const MAX_LINKS: usize = 100;

/// Fetches rows of the host's tables. `SqlRepository` is one, and joins the open transaction.
#[async_trait]
pub trait TableReader: Send + Sync {
    /// The rows of `table` whose `column`, as text, is one of `keys`, in any order.
    async fn rows(&self, table: &str, column: &str, keys: &[String]) -> Result<Vec<Variables>>;
}

/// Reads the first row whose `process_instance_id` is the instance's, shaped by the table's metadata.
///
/// Rows come in the order of their primary key, and each child table costs one query. Where the
/// metadata leads back to a table already being read, its rows are shown without their children.
pub struct MetaTableReader {
    tables: Arc<dyn TableReader>,
    metadata: Arc<dyn MetaProvider>,
}

/// One read's way through the tables.
#[derive(Default)]
struct Descent {
    ancestors: Vec<String>,
    links: usize,
}

/// Rows of one table, in key order.
struct Rows {
    table: String,
    meta: Option<TableMeta>,
    rows: Vec<Variables>,
}

#[async_trait]
impl BizDataReader for MetaTableReader {
    async fn read(&self, table: &str, instance_id: Id) -> Result<Option<Variables>> {
        let mut found =
            self.fetch(table, INSTANCE_COLUMN, [instance_id.to_string()].into()).await?;
        found.rows.truncate(1);
        for (column, value) in found.rows.iter_mut().flatten() {
            // As a number, a snowflake would lose digits in a browser.
            if column.eq_ignore_ascii_case(INSTANCE_COLUMN) {
                *value = instance_id.into();
            }
        }
        Ok(self.records(found, &mut Descent::default()).await?.pop())
    }
}

impl MetaTableReader {
    /// A reader of `tables`, as `metadata` describes them.
    pub fn new(tables: Arc<dyn TableReader>, metadata: Arc<dyn MetaProvider>) -> Self {
        Self { tables, metadata }
    }

    async fn fetch(&self, table: &str, column: &str, keys: BTreeSet<String>) -> Result<Rows> {
        naming::require_business_table(table)?;
        naming::require_column(column)?;
        let meta = self.metadata.table_meta(table).await?;
        let mut rows = self.tables.rows(table, column, &Vec::from_iter(keys.clone())).await?;
        // A database may match loosely: by its collation, or on a long id as a float.
        rows.retain(|row| key(row, column).is_some_and(|key| keys.contains(&key)));
        let key_column = meta.as_ref().map_or("id", TableMeta::key_column);
        rows.sort_by_cached_key(|row| {
            key(row, key_column).map(|key| (key.parse::<i128>().ok(), key))
        });
        Ok(Rows { table: table.to_ascii_lowercase(), meta, rows })
    }

    /// One record for each of the rows.
    fn records<'a>(
        &'a self,
        Rows { table, meta, rows }: Rows,
        descent: &'a mut Descent,
    ) -> BoxFuture<'a, Result<Vec<Variables>>> {
        Box::pin(async move {
            let Some(meta) = meta else { return Ok(rows) };
            let mut records: Vec<_> = rows.iter().map(|row| own_fields(&meta, row)).collect();
            if rows.is_empty() || descent.ancestors.contains(&table) {
                return Ok(records);
            }
            descent.ancestors.push(table);
            let keys: Vec<_> = rows.iter().map(|row| key(row, meta.key_column())).collect();
            for field in &meta.fields {
                let many = match field.storage_type {
                    StorageType::One2One => false,
                    StorageType::One2Many => true,
                    StorageType::Normal | StorageType::Expand | StorageType::Json => continue,
                };
                let wanted = keys.iter().flatten().cloned().collect();
                let children = self.children(&meta, field, wanted, descent).await?;
                for (record, key) in records.iter_mut().zip(&keys) {
                    let Some(key) = key else { continue };
                    let own = children.get(key).map_or(&[][..], Vec::as_slice);
                    let value = if many { Some(own.into()) } else { own.first().cloned() };
                    record.extend(value.map(|value| (field.name.clone(), value)));
                }
            }
            descent.ancestors.pop();
            Ok(records)
        })
    }

    /// The records of `field`'s child table, by their parent's key.
    async fn children(
        &self,
        parent: &TableMeta,
        field: &FieldMeta,
        keys: BTreeSet<String>,
        descent: &mut Descent,
    ) -> Result<HashMap<String, Vec<Value>>> {
        descent.links += 1;
        if descent.links > MAX_LINKS {
            return Err(Error::invalid(format!("业务子表关联超过上限 {MAX_LINKS} 个")));
        }
        let column = field.foreign_column(parent);
        let table = field.target_table.as_deref().unwrap_or_default();
        let found = self.fetch(table, column, keys).await?;
        let parents: Vec<_> = found.rows.iter().filter_map(|row| key(row, column)).collect();
        let mut children: HashMap<_, Vec<_>> = HashMap::new();
        for (parent, record) in parents.into_iter().zip(self.records(found, descent).await?) {
            children.entry(parent).or_default().push(record.into());
        }
        Ok(children)
    }
}

/// The value in `column`, whatever the case of its name, unless it is null.
fn cell<'a>(row: &'a Variables, column: &str) -> Option<&'a Value> {
    let (_, value) = row.iter().find(|(name, _)| name.eq_ignore_ascii_case(column))?;
    (!value.is_null()).then_some(value)
}

fn key(row: &Variables, column: &str) -> Option<String> {
    cell(row, column).map(|value| text_of(value).into_owned())
}

/// The part of a record that lies in its own row.
fn own_fields(meta: &TableMeta, row: &Variables) -> Variables {
    let unmapped = row.iter().filter(|(column, _)| !meta.maps(column));
    let unmapped = unmapped.map(|(column, value)| (column.to_lowercase(), value.clone()));
    let mapped =
        meta.fields.iter().filter_map(|field| Some((field.name.clone(), own_value(field, row)?)));
    unmapped.chain(mapped).collect()
}

fn own_value(field: &FieldMeta, row: &Variables) -> Option<Value> {
    match field.storage_type {
        StorageType::Normal => cell(row, &field.column()).cloned(),
        StorageType::Json => cell(row, &field.column()).map(|stored| {
            let parsed = stored.as_str().and_then(|text| serde_json::from_str(text).ok());
            parsed.unwrap_or_else(|| stored.clone())
        }),
        StorageType::Expand => {
            let parts: Variables = field
                .expanded()
                .filter_map(|(key, column)| Some((key.clone(), cell(row, column)?.clone())))
                .collect();
            (!parts.is_empty()).then(|| parts.into())
        }
        StorageType::One2One | StorageType::One2Many => None,
    }
}
