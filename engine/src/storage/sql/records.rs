//! Reads and writes that are the same for every table.

use super::{SqlRepository, statement::Statement};
use crate::{
    Error, ErrorKind, Result,
    model::Id,
    rules::columns::{Column, Kind, Record},
    storage::writer::id_in_use,
};

/// Up to this many rows go in one statement, whatever their number.
const SMALL_BATCH: usize = 8;
/// Rows of short text: far below every database's limit on bound values.
const INSERT_BATCH: usize = 512;
/// The values of one `IN` list: within every database's limit on bound values.
pub(super) const LIST_BATCH: usize = 4096;
/// Rows of up to 64 KB each: half of MySQL's smallest default packet.
const DOCUMENT_BATCH: usize = 32;

/// A table's columns under an alias, in the order that [`Record::read`] takes them.
pub(super) fn columns<R: Record>(alias: &str) -> String {
    let names = R::COLUMNS.iter().flat_map(|column| [", ", alias, ".", column.name]);
    names.skip(1).collect()
}

pub(super) fn select<R: Record>() -> String {
    format!("SELECT {} FROM {} t", columns::<R>("t"), R::TABLE)
}

/// Cuts `rows` into batches of few distinct sizes, because each size is a statement to prepare.
fn batches<R>(mut rows: &[R], most: usize) -> impl Iterator<Item = &[R]> {
    std::iter::from_fn(move || {
        let size = match rows.len() {
            0 => return None,
            few @ ..=SMALL_BATCH => few,
            many => most.min(1 << many.ilog2()),
        };
        rows.split_off(..size)
    })
}

fn bind_column<R: Record>(
    statement: Statement,
    row: &R,
    (index, column): (usize, &Column),
) -> Statement {
    statement.bind_cell(row.field(index).cell(), column.kind)
}

impl SqlRepository {
    pub(super) async fn find<R: Record>(&self, id: Id) -> Result<Option<R>> {
        self.find_one(self.sql(select::<R>()).push(" WHERE t.id = ?").bind(&id)).await
    }

    pub(super) async fn find_one<R: Record>(&self, statement: Statement) -> Result<Option<R>> {
        Ok(self.fetch_as(statement, R::read).await?.pop())
    }

    /// Holds a row until the transaction ends.
    pub(super) async fn lock<R: Record>(&self, id: Id) -> Result<()> {
        let Some(for_update) = self.dialect.for_update() else { return Ok(()) };
        self.execute(
            self.sql(format!("SELECT id FROM {} WHERE id = ?{for_update}", R::TABLE)).bind(&id),
        )
        .await
    }

    pub(super) async fn save<R: Record>(&self, record: &R) -> Result<Id> {
        self.insert(&self.writer.new_row(record)?).await
    }

    pub(super) async fn insert<R: Record>(&self, row: &R) -> Result<Id> {
        let statement = self.insertion(std::slice::from_ref(row)).push(self.dialect.skip_used_id());
        match self.database.send(statement).await {
            Ok(reply) if reply.affected > 0 => Ok(row.id()),
            Err(error) if error.kind() != ErrorKind::Conflict => Err(error),
            _ => Err(id_in_use::<R>()),
        }
    }

    /// Inserts rows under generated ids, where a clash is a fault and not the caller's doing.
    pub(super) async fn insert_generated<R: Record>(&self, rows: &[R]) -> Result<()> {
        let has_document = R::COLUMNS.iter().any(|column| column.kind == Kind::Document);
        for batch in batches(rows, if has_document { DOCUMENT_BATCH } else { INSERT_BATCH }) {
            self.execute(self.insertion(batch)).await.map_err(Error::internal)?;
        }
        Ok(())
    }

    pub(super) async fn update<R: Record>(&self, record: &R) -> Result<()> {
        self.update_rows(&[self.writer.changed_row(record)?]).await
    }

    /// Writes the updated columns of `rows`. Of two with one id, the later wins.
    pub(super) async fn update_rows<R: Record>(&self, rows: &[R]) -> Result<()> {
        for batch in batches(rows, DOCUMENT_BATCH) {
            let mut statement = self.sql(format!("UPDATE {} SET", R::TABLE));
            let updated = R::COLUMNS.iter().enumerate().filter(|(_, column)| column.updated);
            for (position, column) in updated.enumerate() {
                statement =
                    statement.push(if position == 0 { " " } else { ", " }).push(column.1.name);
                statement = match batch {
                    [row] => bind_column(statement.push(" = ?"), row, column),
                    _ => batch
                        .iter()
                        .rev()
                        .fold(statement.push(" = CASE id"), |statement, row| {
                            bind_column(
                                statement.push(" WHEN ? THEN ?").bind(&row.id()),
                                row,
                                column,
                            )
                        })
                        .push(" END"),
                };
            }
            statement = statement.push(&format!(" WHERE id IN ({})", marks(batch.len())));
            self.execute(batch.iter().fold(statement, |statement, row| statement.bind(&row.id())))
                .await?;
        }
        Ok(())
    }

    pub(super) fn deletion<R: Record>(&self, column: &str, id: Id) -> Statement {
        self.sql(format!("DELETE FROM {} WHERE {column} = ?", R::TABLE)).bind(&id)
    }

    fn insertion<R: Record>(&self, rows: &[R]) -> Statement {
        let names = Vec::from_iter(R::COLUMNS.iter().map(|column| column.name)).join(", ");
        let values = vec![marks(R::COLUMNS.len()); rows.len()].join("), (");
        let statement = self.sql(format!("INSERT INTO {} ({names}) VALUES ({values})", R::TABLE));
        rows.iter().fold(statement, |statement, row| {
            R::COLUMNS
                .iter()
                .enumerate()
                .fold(statement, |statement, column| bind_column(statement, row, column))
        })
    }
}

fn marks(count: usize) -> String {
    vec!["?"; count].join(", ")
}
