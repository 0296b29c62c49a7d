//! Approves a leave request and books the days in one transaction, on SQLite.
//!
//! Run it with `cargo run --example leave_request`.

use std::sync::Arc;

use jeeflow_reference::{
    Engine, Error, Result,
    model::{Define, Event, Id, State, Variables},
    spi::{Listener, Repository, async_trait, with_tx},
    storage::SqlRepository,
};
use sqlx::sqlite::SqlitePoolOptions;

const ENGINE_TABLES: &str = include_str!("../../schema/sqlite.sql");
const BUSINESS_TABLE: &str = "
    CREATE TABLE leave_balance (person TEXT PRIMARY KEY, days INTEGER NOT NULL);
    INSERT INTO leave_balance VALUES ('ann', 5);";

const FLOW: &str = r#"{
  "name": "leave",
  "nodes": [
    {"id": "start", "type": "snaker:start"},
    {"id": "apply", "type": "snaker:task", "properties": {"assignee": "applicant"}},
    {"id": "review", "type": "snaker:task", "properties": {"assignee": "bob"}},
    {"id": "end", "type": "snaker:end"}
  ],
  "edges": [
    {"sourceNodeId": "start", "targetNodeId": "apply"},
    {"sourceNodeId": "apply", "targetNodeId": "review"},
    {"sourceNodeId": "review", "targetNodeId": "end"}
  ]
}"#;

struct Printer;

#[async_trait]
impl Listener for Printer {
    async fn on_event(&self, event: &Event) -> Result<()> {
        println!("  event {:?}", event.kind);
        Ok(())
    }
}

struct Office {
    repository: Arc<SqlRepository>,
    engine: Engine,
    leave_flow: Id,
}

impl Office {
    async fn open() -> Result<Self> {
        let pool = SqlitePoolOptions::new().max_connections(1).connect("sqlite::memory:").await?;
        sqlx::raw_sql(ENGINE_TABLES).execute(&pool).await?;
        sqlx::raw_sql(BUSINESS_TABLE).execute(&pool).await?;

        let repository = Arc::new(SqlRepository::new(pool));
        let define =
            Define { name: "leave".into(), state: 1, content: FLOW.into(), ..Define::default() };
        let leave_flow = repository.save_define(&define).await?;
        let engine = Engine::builder(repository.clone()).listener(Arc::new(Printer)).build();
        Ok(Self { repository, engine, leave_flow })
    }

    /// Files a request and has it approved. Returns its state and the days that are left.
    async fn request(&self, days: i64) -> Result<(State, i64)> {
        println!("ann asks for {days} days");
        let form = Variables::from_iter([("f_days".to_owned(), days.into())]);
        let request = self.engine.start_and_execute(self.leave_flow, "ann", form).await?;
        let review = request.tasks.last().expect("the flow stops at the review");

        println!("bob approves");
        if let Err(refusal) = self.approve(review.id, days).await {
            println!("  rolled back: {refusal}");
        }

        let stored = self.repository.find_instance_by_id(request.id).await?;
        let state = stored.expect("the request was filed before the approval").state;
        let left = self.deduct(0).await?;
        println!("the request is in state {}, and ann has {left} days left\n", state.0);
        Ok((state, left))
    }

    /// The engine's writes and the booking commit together or not at all.
    async fn approve(&self, task_id: Id, days: i64) -> Result<()> {
        let transactions = self.repository.transactions().expect("SQL has transactions");
        with_tx(&*transactions, async {
            self.engine.execute(task_id, "bob", Variables::new()).await?;
            match self.deduct(days).await? {
                0.. => Ok(()),
                _ => Err(Error::conflict("not enough days left")),
            }
        })
        .await
    }

    /// Runs on the open transaction's connection, if there is one. Returns the new balance.
    async fn deduct(&self, days: i64) -> Result<i64> {
        let mut connection = self.repository.connection().await?;
        let sqlite = connection.as_sqlite().expect("the pool is SQLite's");
        let update = "UPDATE leave_balance SET days = days - ? WHERE person = 'ann' RETURNING days";
        Ok(sqlx::query_scalar(update).bind(days).fetch_one(sqlite).await?)
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    let office = Office::open().await?;
    assert_eq!(office.request(3).await?, (State::DONE, 2));
    // Both the approval and the booking are undone, and no listener hears of them.
    assert_eq!(office.request(4).await?, (State::DOING, 2));
    Ok(())
}
