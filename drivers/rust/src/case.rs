//! The state of one case, from one `host.reset` to the next.

use std::{
    sync::{Arc, Barrier},
    thread,
};

use jeeflow_core::{IdGenerator, id_gen::AtomicIdGenerator};
use serde::Deserialize;
use serde_json::Value;
use sqlx::MySqlPool;
use tokio::runtime::Handle;

use crate::{
    application::Application,
    handlers::set_clock,
    host::{Host, Reset},
    journal::{Fault, Journal},
    memory::MemoryRepository,
    outcome::{Failure, Outcome, answer, catching_panics},
    repository::{call_core, call_extension},
    store::{Pools, Store, execute},
    transactions::Template,
    wire::FromWire,
};

/// The engine has no default generator, so it gets the stack's counter. With its snowflakes, ids
/// in event payloads would be rounded in some runs and not in others; `host.ids` shows that every time.
const FIRST_ID: i64 = 1_000_000_000_000_001;

#[derive(Deserialize)]
pub struct Call {
    pub op: String,
    pub args: Value,
    #[serde(default)]
    pub outside: bool,
}

pub struct Case {
    host: Host,
    /// Nothing on memory.
    url: Option<String>,
    journal: Arc<Journal>,
    ids: Arc<dyn IdGenerator>,
    store: Store,
    application: Application,
}

impl Case {
    pub fn start(args: &Value, pools: &mut Pools) -> Outcome<Self> {
        let Reset { database, host } = Reset::deserialize(args)?;
        set_clock(host.clock.clone());
        let journal = Arc::new(Journal::new(host.record.clone())?);
        let first_id = Option::from_wire(&host.ids)?.unwrap_or(FIRST_ID);
        let ids: Arc<dyn IdGenerator> = Arc::new(AtomicIdGenerator::new(first_id));
        let (store, url) = match (database.kind.as_str(), database.url) {
            ("memory", _) => (Store::memory(&host), None),
            ("mysql", Some(url)) => (Store::mysql(pools.get(&url, 0)?, &host, &ids), Some(url)),
            (kind, _) => return Err(Failure::Broken(format!("no repository for {kind}"))),
        };
        let application = Application::new(&host, &store, &journal, ids.clone())?;
        Ok(Self { host, url, journal, ids, store, application })
    }

    pub fn template(&self) -> Outcome<Template> {
        Ok(Template::new(self.pool()?.clone(), self.journal.clone(), true))
    }

    pub fn answer(&self, call: &Call, pools: &mut Pools) -> Outcome {
        if call.outside {
            // The stack binds a transaction to its thread.
            return on_threads([|| self.answer_here(call, pools)]).remove(0);
        }
        catching_panics(|| self.answer_here(call, pools))
    }

    fn answer_here(&self, Call { op, args, .. }: &Call, pools: &mut Pools) -> Outcome {
        if let Some(value) = call_core(self.store.repository.as_ref(), op, args)? {
            return Ok(value.into());
        }
        if let Some(value) = call_extension(self.store.extension.as_ref(), op, args)? {
            return Ok(value.into());
        }
        match op.as_str() {
            "host.journal" => return Ok(Value::from(self.journal.take()).into()),
            "host.race" => return self.race(&Vec::deserialize(&args["calls"])?, pools),
            "host.rows" => {
                return Ok(self.tables()?.rows(&String::from_wire(&args["table"])?)?.into());
            }
            "host.plant" => {
                for row in Vec::deserialize(&args["rows"])? {
                    self.tables()?.plant(&String::from_wire(&args["table"])?, &row)?;
                }
            }
            "host.setClock" => set_clock(Some(String::from_wire(&args["time"])?)),
            "host.failRepository" => self.journal.add_fault(Fault::deserialize(args)?),
            "host.writeBusinessRow" => {
                let insert = sqlx::query("INSERT INTO tck_business (id, note) VALUES (?, ?)")
                    .bind(i64::from_wire(&args["id"])?)
                    .bind(String::from_wire(&args["note"])?);
                execute(self.pool()?, insert)?;
            }
            _ => return self.application.answer(op, args),
        }
        Ok(Value::Null.into())
    }

    fn race(&self, calls: &[Call], pools: &mut Pools) -> Outcome {
        let start = &Barrier::new(calls.len());
        let mut runners = Vec::new();
        for (slot, call) in (1..).zip(calls) {
            let store = match &self.url {
                Some(url) => Store::mysql(pools.get(url, slot)?, &self.host, &self.ids),
                None => self.store.clone(),
            };
            let rival = Application::new(&self.host, &store, &self.journal, self.ids.clone())?;
            runners.push(move || {
                start.wait();
                rival.answer(&call.op, &call.args)
            });
        }
        let answers: Vec<Value> = on_threads(runners).into_iter().map(answer).collect();
        match answers.iter().find_map(|answer| answer["broken"].as_str()) {
            Some(text) => Err(Failure::Broken(text.to_owned())),
            None => Ok(Value::from(answers).into()),
        }
    }

    fn tables(&self) -> Outcome<&MemoryRepository> {
        self.store
            .tables
            .as_deref()
            .ok_or_else(|| Failure::Broken("the operation needs memory".into()))
    }

    fn pool(&self) -> Outcome<&MySqlPool> {
        self.store.pool.as_ref().ok_or_else(|| Failure::Broken("the operation needs SQL".into()))
    }
}

/// Runs each job on a thread of its own, and gives their outcomes in order.
fn on_threads(jobs: impl IntoIterator<Item = impl FnOnce() -> Outcome + Send>) -> Vec<Outcome> {
    let runtime = &Handle::current();
    thread::scope(|scope| {
        let spawn = |job| {
            scope.spawn(move || {
                let _context = runtime.enter();
                catching_panics(job)
            })
        };
        let threads: Vec<_> = jobs.into_iter().map(spawn).collect();
        let lost = |_| Err(Failure::Broken("a thread of the driver panicked".into()));
        threads.into_iter().map(|thread| thread.join().unwrap_or_else(lost)).collect()
    })
}
