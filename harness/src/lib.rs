//! An independent conformance kit for the jeeflow approval-workflow engine and its ports.
//!
//! Most users want the `jeeflow-tck` command. To test a repository written in Rust, start at [`testing`].

#[cfg(feature = "cli")]
pub mod baseline;
#[cfg(feature = "cli")]
pub mod cli;
pub mod database;
mod error;
mod expect;
#[cfg(feature = "cli")]
pub mod fuzz;
mod interrupt;
mod json_file;
mod judge;
pub mod operations;
pub mod protocol;
pub mod report;
pub mod run;
mod suggest;
pub mod suite;
pub mod target;
pub mod testing;
mod zone;

pub use error::{Error, Result};
