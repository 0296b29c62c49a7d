//! The findings of a run as data, the gate that judges them, and their renderings.

mod model;

pub use model::{
    CaseResult, CaseSummary, Divergence, Exchange, FORMAT, Failure, Phase, Report, Shard, Status,
    Target,
};
