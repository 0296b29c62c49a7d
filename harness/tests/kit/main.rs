//! Tests of the kit as a whole.

mod atomicity;
#[cfg(unix)]
mod baselines;
mod case_files;
mod catalogue;
mod command_line;
mod docs;
mod driver_checks;
#[cfg(unix)]
mod driver_faults;
mod export;
mod fuzz;
mod http;
mod http_mock;
#[cfg(all(unix, feature = "mysql", feature = "postgres"))]
mod interruptions;
mod layers;
#[cfg(unix)]
mod page;
mod parsers;
mod protocol;
mod races;
#[cfg(unix)]
mod reports;
#[cfg(unix)]
mod scripted;
mod servers;
mod support;
mod verdicts;
