//! The traits that a host implements. Only [`Repository`] is required.

mod biz_data;
mod clock;
mod extension;
mod handlers;
mod ids;
mod people;
mod permissions;
mod repository;
mod transactions;

pub use async_trait::async_trait;
pub use biz_data::BizDataReader;
pub use clock::{Clock, SystemClock};
pub use extension::ExtensionRepository;
pub use handlers::{
    AssignmentHandler, CandidateHandler, CustomHandler, DecisionHandler, Evaluator, Execution,
    Interceptor, Listener, Phase, SurrogateApplier,
};
pub use ids::{IdGenerator, Snowflake};
pub use people::{Organisation, UserProvider, UserSearch};
pub use permissions::{DefaultPermissions, PermissionProvider};
pub use repository::Repository;
pub(crate) use transactions::{Access, run_through};
pub use transactions::{AfterCommit, Transactions, Work, with_tx};
