//! The reference engine as a benchmark worker.

#[path = "../../worker.rs"]
mod worker;

use std::sync::Arc;

use jeeflow_reference::{
    Engine, Facade,
    biz_data::{MetaTableReader, TableMeta},
    spi::{ExtensionRepository, Repository},
    storage::{MemoryRepository, SqlRepository},
};
use serde_json::Value;

impl worker::Stack for Facade {
    async fn flow(&self, action: &str, args: Value) -> Value {
        Facade::flow(self, action, args).await
    }
}

fn facade(store: impl Repository + ExtensionRepository + 'static) -> Facade {
    let store = Arc::new(store);
    Facade::new(Engine::builder(store.clone()).extension(store).build())
}

fn main() -> worker::Outcome<()> {
    worker::serve(async |url| {
        if url == "memory" {
            return Ok(facade(MemoryRepository::new()));
        }
        let store = SqlRepository::connect(url, worker::CONNECTIONS).await?;
        let reader =
            MetaTableReader::new(Arc::new(store.clone()), Arc::new(Vec::<TableMeta>::new()));
        Ok(facade(store).with_biz_data(Arc::new(reader)))
    })
}
