//! An independent conformance kit for the jeeflow approval-workflow engine and its ports.

pub mod database;
mod error;
mod expect;
mod json_file;
pub mod operations;
pub mod protocol;
pub mod report;
mod suggest;
pub mod suite;
pub mod target;
mod zone;

pub use error::{Error, Result};
