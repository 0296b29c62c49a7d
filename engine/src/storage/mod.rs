//! The bundled repositories. They give the same answers and refuse the same input.

mod context;
mod memory;
#[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
mod sql;
mod writer;

pub use memory::{MemoryRepository, Records};
#[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
pub(crate) use sql::Row;
#[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
pub use sql::{SqlConnection, SqlPool, SqlRepository};
