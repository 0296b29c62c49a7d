//! An independent conformance kit for the jeeflow approval-workflow engine and its ports.

pub mod database;
mod error;

pub use error::{Error, Result};
