//! The rules that every layer must agree on, each written once as a pure function.
//!
//! A repository of your own should call them rather than restate them.

pub mod actor;
pub mod enabled;
pub(crate) mod naming;
pub mod surrogate;
