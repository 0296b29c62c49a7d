//! The stores that cases run on: servers, their scratch databases, and the kit's own access to rows.

mod address;
mod kind;
mod table;

pub use address::Address;
pub use kind::Kind;
pub use table::{Row, Table};
