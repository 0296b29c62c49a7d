use async_trait::async_trait;

use crate::{
    Result,
    model::{Id, Variables},
};

/// Supplies `processInstance/bizData` with the host's own record of an instance.
///
/// [`MetaTableReader`](crate::biz_data::MetaTableReader) is the bundled one.
#[async_trait]
pub trait BizDataReader: Send + Sync {
    /// The record in `table` that belongs to the instance. The flow's author chose `table`, so
    /// check it before it reaches SQL.
    async fn read(&self, table: &str, instance_id: Id) -> Result<Option<Variables>>;
}
