//! Tests of the kit as a whole.

mod driver_checks;
#[cfg(unix)]
mod driver_faults;
mod http;
mod http_mock;
mod protocol;
mod support;
