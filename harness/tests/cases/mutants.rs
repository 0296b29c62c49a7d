//! The whole suite as the one test that cargo-mutants runs. See docs/teeth.md.

mod conformance;
#[path = "../kit/servers.rs"]
mod servers;

use jeeflow_tck::suite::Suite;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "repeats the `cases` tests, in an order that fails sooner"]
async fn reference_passes_the_suite() {
    let (suite, databases) = (Suite::built_in().unwrap(), servers::every_database());
    let mut counts = vec![1, 2, databases.len()];
    counts.dedup();
    for count in counts {
        conformance::require(&suite, databases[..count].to_vec(), 4).await;
    }
}
