//! The suite has teeth: it fails each seeded fault, and passes a stack that is odd but legal.

#[macro_use]
mod variant;
mod caller;
mod faults;
mod notes;
mod perverse;
mod repo;
mod trial;

use std::collections::BTreeSet;

use jeeflow_tck::{
    report::Status,
    suite::{Level, Suite},
};
use regex::Regex;
use rstest::rstest;

use crate::{
    faults::Fault,
    trial::{Hunt, SUITE, cases, results},
};

#[rstest]
#[case::surrogate(faults::surrogate::all())]
#[case::enabled(faults::enabled::all())]
#[case::actor(faults::actor::all())]
#[case::cc(faults::cc::all())]
#[case::tx(faults::tx::all())]
#[case::others(faults::others::all())]
#[tokio::test]
async fn each_fault_is_caught_by_a_case_that_cites_its_rule(#[case] mut faults: Vec<Fault>) {
    if let Ok(wanted) = std::env::var("JEEFLOW_TCK_FAULTS") {
        let wanted = Regex::new(&wanted).expect("JEEFLOW_TCK_FAULTS is a regular expression");
        faults.retain(|fault| wanted.is_match(&format!("{}: {}", fault.rule, fault.name)));
    }
    let (mut hunt, mut survivors) = (Hunt::default(), Vec::new());
    for Fault { rule, name, variant } in &faults {
        let citing =
            cases(|case| case.level == Level::Must && case.rules.contains(&(*rule).into()));
        match hunt.first_catch(variant, &citing).await {
            Some(catch) => println!("{rule}: {name}\n    {catch}"),
            None => {
                println!("{rule}: {name}\n    SURVIVES");
                survivors.push(format!("{rule}: {name}"));
            }
        }
    }
    let rules: BTreeSet<_> = faults.iter().map(|fault| fault.rule).collect();
    println!("{} faults against {} rules", faults.len(), rules.len());
    assert!(survivors.is_empty(), "no case catches:\n{}", survivors.join("\n"));
}

#[rstest]
#[case("surrogate", faults::surrogate::all())]
#[case("enabled", faults::enabled::all())]
#[case("actor", faults::actor::all())]
#[case("cc", faults::cc::all())]
fn each_must_rule_has_a_fault(#[case] family: &str, #[case] faults: Vec<Fault>) {
    let binding = SUITE.rules.values().filter(|rule| rule.level == Level::Must);
    let rules = binding.filter(|rule| rule.family() == family).map(|rule| rule.id.as_str());
    let seeded: BTreeSet<_> = faults.iter().map(|fault| fault.rule).collect();
    assert_eq!(seeded, rules.collect());
}

#[tokio::test]
async fn a_perverse_but_legal_stack_passes_every_must_case() {
    let mut results = results(&perverse::variant(), &cases(|case| case.level == Level::Must)).await;
    results.retain(|result| result.status != Status::Inapplicable);
    println!("{} must cases on the perverse stack", results.len());
    let accusations: Vec<_> = results
        .iter()
        .filter(|result| result.status != Status::Pass)
        .map(trial::describe)
        .collect();
    assert!(!results.is_empty());
    assert!(accusations.is_empty(), "over-specified:\n{}", accusations.join("\n"));
}

#[rstest]
#[case("page.order")]
#[case("store.list-order")]
#[case("define.deploy")]
#[case("transfer.guards")]
#[tokio::test]
async fn the_perverse_stack_breaks_weaker_rules(#[case] rule: &str) {
    let citing = cases(|case| case.rules.contains(&rule.into()));
    assert!(Hunt::default().first_catch(&perverse::variant(), &citing).await.is_some());
}

/// No rule is about these habits, so cases that pin the reference's own ways show that they are in effect.
#[tokio::test]
async fn the_perverse_stack_has_its_quieter_habits() {
    let probes = Suite::parse("probes.json", include_str!("probes.json")).expect("the probes load");
    for probe in probes.cases {
        let id = probe.id.clone();
        assert!(
            Hunt::default().first_catch(&perverse::variant(), &[probe]).await.is_some(),
            "{id}"
        );
    }
}
