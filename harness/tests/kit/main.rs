//! Tests of the kit as a whole.

mod atomicity;
mod case_files;
mod catalogue;
mod driver_checks;
#[cfg(unix)]
mod driver_faults;
mod fuzz;
mod http;
mod http_mock;
mod layers;
mod protocol;
mod races;
mod servers;
mod support;
mod verdicts;
