//! The published Rust stack as a benchmark worker.

#[path = "../../worker.rs"]
mod worker;

use std::sync::Arc;

use jeeflow_core::{
    MemoryRepository, ProcessExtRepository, ProcessRepository, ServiceContext,
    id_gen::AtomicIdGenerator,
};
use jeeflow_facade::JeeflowFacade;
use jeeflow_repository_sqlx::{SqlxRepository, SqlxTransactionTemplate};
use serde_json::Value;
use sqlx::mysql::MySqlPoolOptions;

impl worker::Stack for JeeflowFacade {
    async fn flow(&self, action: &str, args: Value) -> Value {
        let Value::Object(args) = args else { return Value::Null };
        JeeflowFacade::flow(self, action, &args.into_iter().collect()).await
    }
}

fn context(store: impl ProcessRepository + ProcessExtRepository + 'static) -> ServiceContext {
    let store = Arc::new(store);
    ServiceContext::new()
        .with_repository(store.clone())
        .with_ext_repository(store)
        .with_id_generator(Arc::new(AtomicIdGenerator::new(1_000_000_000_000_001)))
}

fn main() -> worker::Outcome<()> {
    worker::serve(async |url| {
        if url == "memory" {
            return Ok(JeeflowFacade::new(context(MemoryRepository::new())));
        }
        // Our pool does not ping a busy connection before lending it, so neither does this one.
        let options = MySqlPoolOptions::new().test_before_acquire(false);
        let pool = options.max_connections(worker::CONNECTIONS).connect(url).await?;
        let template = Arc::new(SqlxTransactionTemplate::new(pool.clone()));
        let context = context(SqlxRepository::new(pool)).with_transaction_template(template);
        Ok(JeeflowFacade::new(context))
    })
}
