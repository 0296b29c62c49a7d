//! The rules that every layer must agree on, each written once as a pure function.
//!
//! A repository of your own should call them rather than restate them.

pub mod actor;
pub(crate) mod columns;
pub mod enabled;
pub(crate) mod filter;
pub mod limits;
pub(crate) mod naming;
pub mod paging;
pub(crate) mod selection;
pub(crate) mod stats;
pub mod surrogate;
pub(crate) mod tables;

#[cfg(test)]
mod tests;
