//! Lets jeeflow-tck test the published Rust stack, on memory and MySQL.
//!
//! The stack runs in a worker process. A stack overflow cannot be caught, and the stack logs straight
//! to stderr, so only a parent can report the first and keep the second readable.

mod application;
mod capabilities;
mod case;
mod handlers;
mod host;
mod journal;
mod log;
mod memory;
mod outcome;
mod records;
mod repository;
mod server;
mod store;
mod supervisor;
mod transactions;
mod wire;

use std::{env, io};

// What the code that `memory` includes expects at the root of its crate.
use jeeflow_core::{error, filter_sql, json, model, spi, surrogate};

/// The argument with which the supervisor starts its worker.
const WORKER: &str = "--worker";

fn main() -> io::Result<()> {
    match env::args().nth(1).as_deref() {
        None => supervisor::run(),
        Some(WORKER) => server::run(),
        Some(other) => Err(io::Error::other(format!("unexpected argument {other}"))),
    }
}
