//! The driver protocol: JSON lines over a process's standard input and output.

mod manual;
mod message;
mod schema;

pub use manual::manual;
#[cfg(feature = "cli")]
pub(crate) use message::MAX_MESSAGE_BYTES;
pub(crate) use message::{Reply, Request, read_line};
pub use schema::json_schema;
