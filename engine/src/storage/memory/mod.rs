//! The repository that keeps everything in the process.

mod extension;
mod index;
mod pages;
mod repository;
mod store;
mod tables;

use std::{fmt, sync::Arc};

use self::{
    store::Store,
    tables::{Stored, Tables},
};
use super::writer::Writer;
use crate::{
    Result,
    model::{
        CcRecord, Define, Design, DesignSnapshot, Id, Instance, Page, PageQuery, Surrogate, Task,
        TaskActor,
    },
    rules::{
        columns::Record,
        selection::{List, Selection},
    },
    spi::{Clock, IdGenerator},
};

/// A repository in memory that behaves as the SQL one does, limits and rollback included.
///
/// Clones share the data. Transactions run one at a time, and a call outside waits for the open one
/// to end, so a transaction must not wait for another task's call to the same repository.
#[derive(Clone, Default)]
pub struct MemoryRepository {
    store: Arc<Store>,
    writer: Writer,
}

/// The rows of all eight tables.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Records {
    /// The definitions.
    pub defines: Vec<Define>,
    /// The instances, without their tasks.
    pub instances: Vec<Instance>,
    /// The tasks, without their actors.
    pub tasks: Vec<Task>,
    /// The tasks' actors.
    pub task_actors: Vec<TaskActor>,
    /// The copies of instances.
    pub cc_records: Vec<CcRecord>,
    /// The designs.
    pub designs: Vec<Design>,
    /// The designs' snapshots.
    pub design_snapshots: Vec<DesignSnapshot>,
    /// The delegations.
    pub surrogates: Vec<Surrogate>,
}

impl MemoryRepository {
    /// An empty repository, with snowflake ids and the system's local clock.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the ids of new rows from `ids`.
    #[must_use]
    pub fn with_ids(mut self, ids: Arc<dyn IdGenerator>) -> Self {
        self.writer.ids = ids;
        self
    }

    /// Takes timestamps, and the default time of a surrogate lookup, from `clock`.
    #[must_use]
    pub fn with_clock(mut self, clock: Arc<dyn Clock>) -> Self {
        self.writer.clock = clock;
        self
    }

    /// Adds rows exactly as given: nothing is trimmed, folded, filled in or held to a limit.
    ///
    /// [`Instance::tasks`] and [`Task::actors`] are ignored. An id in use fails the whole import.
    pub async fn import(&self, records: Records) -> Result<()> {
        self.store
            .write(|journal| {
                journal.insert_all(records.defines)?;
                journal.insert_all(records.instances.iter().map(Record::row))?;
                journal.insert_all(records.tasks.iter().map(Record::row))?;
                journal.insert_all(records.task_actors.iter().map(Record::row))?;
                journal.insert_all(records.cc_records)?;
                journal.insert_all(records.designs)?;
                journal.insert_all(records.design_snapshots.iter().map(Record::row))?;
                journal.insert_all(records.surrogates)
            })
            .await
    }

    /// Every row as stored, in rising id order.
    pub async fn export(&self) -> Records {
        self.store
            .read(|tables| Records {
                defines: tables.all().cloned().collect(),
                instances: tables.all().cloned().collect(),
                tasks: tables.all().cloned().collect(),
                task_actors: tables.all().cloned().collect(),
                cc_records: tables.all().cloned().collect(),
                designs: tables.all().cloned().collect(),
                design_snapshots: tables.all().cloned().collect(),
                surrogates: tables.all().cloned().collect(),
            })
            .await
    }

    async fn read<T>(&self, read: impl FnOnce(&Tables) -> T) -> Result<T> {
        Ok(self.store.read(read).await)
    }

    async fn change(&self, change: impl FnOnce(&mut store::Journal)) -> Result<()> {
        self.store
            .write(|journal| {
                change(journal);
                Ok(())
            })
            .await
    }

    async fn find<R: Stored>(&self, id: Id) -> Result<Option<R>> {
        self.read(|tables| tables.get(id).map(R::row)).await
    }

    async fn save<R: Stored>(&self, record: &R) -> Result<Id> {
        let row = self.writer.new_row(record)?;
        self.store.write(|journal| journal.insert(row)).await
    }

    async fn update<R: Stored>(&self, record: &R) -> Result<()> {
        let row = self.writer.changed_row(record)?;
        self.change(|journal| journal.update(row)).await
    }

    async fn page<T>(
        &self,
        list: List,
        query: &PageQuery,
        page: fn(&Tables, &Selection) -> Page<T>,
    ) -> Result<Page<T>> {
        let selection = Selection::of(list, query)?;
        self.read(|tables| page(tables, &selection)).await
    }
}

impl fmt::Debug for MemoryRepository {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("MemoryRepository").finish_non_exhaustive()
    }
}
