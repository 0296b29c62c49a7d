//! The findings of a run as data, the gate that judges them, and their renderings.

#[cfg(feature = "cli")]
pub(crate) mod compare;
#[cfg(feature = "cli")]
pub(crate) mod file;
mod gate;
#[cfg(feature = "cli")]
pub(crate) mod merge;
mod model;
#[cfg(feature = "cli")]
mod overview;
#[cfg(feature = "cli")]
pub(crate) mod render;
pub mod terminal;

pub use gate::Breach;
pub(crate) use model::FORMAT;
pub use model::{
    CaseResult, CaseSummary, Departure, DepartureKind, Divergence, Exchange, Failure, Phase,
    Report, Shard, Status, Target,
};
