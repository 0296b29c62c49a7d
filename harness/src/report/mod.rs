//! The findings of a run as data, the gate that judges them, and their renderings.

mod gate;
mod model;
pub mod terminal;

pub use gate::Breach;
pub use model::{
    CaseResult, CaseSummary, Divergence, Exchange, FORMAT, Failure, Phase, Report, Shard, Status,
    Target,
};
