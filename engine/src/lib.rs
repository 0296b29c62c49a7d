#![doc = include_str!("../README.md")]

pub mod biz_data;
mod error;
mod expression;
mod facade;
mod flow;
pub mod limits;
pub mod model;
pub mod rules;
mod runtime;
pub mod spi;
pub mod storage;

pub use error::{Error, ErrorKind, Result};
pub use facade::Facade;
pub use runtime::{Engine, EngineBuilder};
