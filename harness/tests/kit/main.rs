//! Tests of the kit as a whole.

mod atomicity;
#[cfg(unix)]
mod baselines;
mod case_files;
mod catalogue;
mod driver_checks;
#[cfg(unix)]
mod driver_faults;
mod fuzz;
mod http;
mod http_mock;
mod layers;
#[cfg(unix)]
mod page;
mod protocol;
mod races;
#[cfg(unix)]
mod reports;
#[cfg(unix)]
mod scripted;
mod servers;
mod support;
mod verdicts;
