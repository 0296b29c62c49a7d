//! The stack's memory repository, compiled here from its published source with no change to its code.
//!
//! Its tables are private, and no method shows a copy's state or stores a legacy row. A child module
//! can reach them.

#![allow(clippy::all, reason = "the included code is the stack's")]

#[warn(clippy::all)]
mod tables;

include!(concat!(env!("OUT_DIR"), "/memory.rs"));
