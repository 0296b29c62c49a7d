//! Each case file as a named test of the reference, on every database.

mod conformance;
#[path = "../kit/servers.rs"]
mod servers;

use std::path::Path;

use jeeflow_tck::suite::Suite;

#[tokio::main]
async fn case_file(path: &Path) -> datatest_stable::Result<()> {
    conformance::require(&Suite::load(&[path.into()])?, servers::every_database(), 1).await;
    Ok(())
}

datatest_stable::harness! {
    { test = case_file, root = "cases", pattern = r"^(?!catalogue/|routines/).*\.json$" },
}
