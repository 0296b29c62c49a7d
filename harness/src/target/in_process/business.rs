//! A host's own use of the database that the bundled SQL repository is on.

use std::sync::Arc;

use async_trait::async_trait;
use jeeflow_reference::{Error, Result, biz_data::TableReader, model::Id, storage::SqlRepository};

use super::store::Business;

#[async_trait]
impl Business for SqlRepository {
    fn tables(&self) -> Arc<dyn TableReader> {
        Arc::new(self.clone())
    }

    async fn write_row(&self, id: Id, note: &str) -> Result<()> {
        let mut lent = self.connection().await?;
        macro_rules! insert_on {
            ($feature:literal, $accessor:ident, $values:literal) => {
                #[cfg(feature = $feature)]
                if let Some(connection) = lent.$accessor() {
                    let insert = concat!("INSERT INTO tck_business (id, note) VALUES ", $values);
                    sqlx::query(insert).bind(id.0).bind(note).execute(connection).await?;
                    return Ok(());
                }
            };
        }
        insert_on!("mysql", as_mysql, "(?, ?)");
        insert_on!("postgres", as_postgres, "($1, $2)");
        insert_on!("sqlite", as_sqlite, "(?, ?)");
        Err(Error::internal("the connection is to no database that this build knows"))
    }
}
