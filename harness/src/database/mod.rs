//! The stores that cases run on: servers, their scratch databases, and the kit's own access to rows.

mod address;
mod catalog;
mod connection;
#[cfg(feature = "containers")]
mod container;
mod ddl;
mod driver;
mod keeper;
mod kind;
mod login;
mod rows;
mod schema;
mod scratch;
mod server;
mod spec;
mod table;

pub use address::Address;
pub(crate) use driver::is_compiled_in;
pub use kind::Kind;
pub use schema::Drift;
#[cfg(feature = "cli")]
pub(crate) use schema::family_ddl;
pub use scratch::Scratch;
pub use server::Server;
pub use spec::Spec;
pub(crate) use table::ColumnType;
pub use table::{Row, Table};
