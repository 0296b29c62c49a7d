//! Moves instances through their flows.

mod builder;

use std::sync::Arc;

pub use builder::EngineBuilder;

use crate::spi::Repository;

/// The workflow engine. Clones are cheap and share everything.
#[derive(Clone)]
pub struct Engine {}

impl Engine {
    /// Starts building an engine on `repository`.
    pub fn builder(_repository: Arc<dyn Repository>) -> EngineBuilder {
        EngineBuilder {}
    }
}
