//! The bundled repositories. They give the same answers and refuse the same input.

mod context;
mod memory;
mod writer;

pub use memory::{MemoryRepository, Records};
