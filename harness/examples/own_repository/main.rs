//! Runs the suite on a hand-written repository: `cargo test --example own_repository`.

mod filter;
mod pages;
mod repository;

use std::{process::ExitCode, sync::Arc};

use jeeflow_tck::{
    target::{InProcess, Store},
    testing::Tests,
};
use repository::VecRepository;

fn main() -> ExitCode {
    let stack = InProcess::new(|context| async move {
        let repository = Arc::new(VecRepository::new(context.clock, context.ids));
        Ok(Some(Store::new(repository.clone()).with_rows(repository)))
    });
    Tests::new(stack).run()
}
