//! An independent reference implementation of the jeeflow approval-workflow engine.

mod error;
mod expression;
mod flow;
pub mod limits;
pub mod model;
pub mod rules;
mod runtime;
pub mod spi;

pub use error::{Error, ErrorKind, Result};
pub use runtime::{Engine, EngineBuilder};
