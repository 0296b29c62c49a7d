//! Writes with an undo log, and the transactions built on it.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;

use super::tables::{Stored, Tables};
use crate::{
    Result,
    model::Id,
    spi::{AfterCommit, Transactions, Work},
    storage::{
        context::{self, StoreKey, lock},
        writer::id_in_use,
    },
};

type Level = context::Level<()>;
type Undo = Box<dyn FnOnce(&mut Tables) + Send>;

/// The tables, and how to take back each write that is not yet committed.
#[derive(Default)]
pub(super) struct Journal {
    pub tables: Tables,
    undo: Vec<Undo>,
}

impl Journal {
    pub fn insert<R: Stored>(&mut self, row: R) -> Result<Id> {
        let id = row.id();
        if self.tables.get::<R>(id).is_some() {
            return Err(id_in_use::<R>());
        }
        self.put(id, Some(row));
        Ok(id)
    }

    pub fn insert_all<R: Stored>(&mut self, rows: impl IntoIterator<Item = R>) -> Result<()> {
        rows.into_iter().try_for_each(|row| self.insert(row).map(drop))
    }

    /// Writes the updated columns of `row`, if its id is known.
    pub fn update<R: Stored>(&mut self, row: R) {
        if let Some(stored) = self.tables.get(row.id()) {
            self.put(row.id(), Some(row.replacing(stored)));
        }
    }

    /// Changes the row with this id, if there is one.
    pub fn edit<R: Stored>(&mut self, id: Id, change: impl FnOnce(&mut R)) {
        if let Some(mut row) = self.tables.get(id).map(R::row) {
            change(&mut row);
            self.put(id, Some(row));
        }
    }

    pub fn delete<R: Stored>(&mut self, ids: impl IntoIterator<Item = Id>) {
        ids.into_iter().for_each(|id| self.put::<R>(id, None));
    }

    fn put<R: Stored>(&mut self, id: Id, row: Option<R>) {
        let old = self.tables.put(id, row.map(Box::new));
        self.undo.push(Box::new(move |tables| drop(tables.put(id, old))));
    }
}

/// Undoes, when dropped, the writes made since it was set. So does a dropped future or a panic.
struct Savepoint<'a> {
    journal: &'a Mutex<Journal>,
    mark: Option<usize>,
}

impl<'a> Savepoint<'a> {
    fn set(journal: &'a Mutex<Journal>) -> Self {
        Self { journal, mark: Some(lock(journal).undo.len()) }
    }

    /// Keeps the writes: for good, unless an enclosing level can still roll back.
    fn release(mut self, enclosing: Option<&Level>) {
        self.mark = None;
        if enclosing.is_none() {
            lock(self.journal).undo.clear();
        }
    }
}

impl Drop for Savepoint<'_> {
    fn drop(&mut self) {
        if let Some(mark) = self.mark {
            let Journal { tables, undo } = &mut *lock(self.journal);
            undo.drain(mark..).rev().for_each(|undo| undo(tables));
        }
    }
}

/// The data that all clones of a repository share. Transactions run one at a time.
#[derive(Default)]
pub(super) struct Store {
    journal: Mutex<Journal>,
    /// Held by the open transaction, and by each call outside one.
    turn: tokio::sync::Mutex<()>,
}

impl Store {
    pub async fn read<T>(&self, read: impl FnOnce(&Tables) -> T) -> T {
        let level = self.level();
        let _turn = self.turn_in(level.as_deref()).lock().await;
        read(&lock(&self.journal).tables)
    }

    /// Applies all of `write` or, if it fails, none.
    pub async fn write<T>(&self, write: impl FnOnce(&mut Journal) -> Result<T>) -> Result<T> {
        let level = self.level();
        let _turn = self.turn_in(level.as_deref()).lock().await;
        let savepoint = Savepoint::set(&self.journal);
        let value = write(&mut lock(&self.journal))?;
        savepoint.release(level.as_deref());
        Ok(value)
    }

    fn level(&self) -> Option<Arc<Level>> {
        Level::current(StoreKey::of(self))
    }

    fn turn_in<'a>(&'a self, level: Option<&'a Level>) -> &'a tokio::sync::Mutex<()> {
        level.map_or(&self.turn, |level| &level.turn)
    }
}

#[async_trait]
impl Transactions for Store {
    fn survives_failed_reads(&self) -> bool {
        true
    }

    async fn run(&self, work: Work<'_>) -> Result<()> {
        let enclosing = self.level();
        let turn = self.turn_in(enclosing.as_deref()).lock().await;
        let hooks = {
            let savepoint = Savepoint::set(&self.journal);
            let ((), hooks) = Level::enter(StoreKey::of(self), (), work).await?;
            savepoint.release(enclosing.as_deref());
            hooks
        };
        drop(turn);
        Level::after_commit(StoreKey::of(self), hooks).await;
        Ok(())
    }

    async fn after_commit(&self, hook: AfterCommit) {
        Level::after_commit(StoreKey::of(self), [hook]).await;
    }
}
