//! The driver protocol: JSON lines over a process's standard input and output.

mod check;
mod manual;
mod message;
mod schema;
mod serve;

pub use check::{Finding, Shortfall, check_driver};
pub use manual::manual;
#[cfg(feature = "cli")]
pub(crate) use message::MAX_MESSAGE_BYTES;
pub(crate) use message::{Reply, Request, read_line};
pub use schema::json_schema;
pub use serve::serve;
