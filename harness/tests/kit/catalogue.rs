//! The built-in rules, cases and flows belong together.

use std::fs;

use jeeflow_tck::suite::{self, Level, Suite};

use crate::support::assert_current;

#[test]
fn every_rule_has_a_case_or_names_its_test() {
    let suite = Suite::built_in().unwrap();
    for rule in suite.rules.values() {
        // A case with a weaker rule beside this one does not hold a stack to it.
        let has_case = suite
            .cases
            .iter()
            .any(|case| case.rules.contains(&rule.id) && case.level == rule.level);
        let has_test = rule.test.as_ref().and_then(|test| test.split_once("::")).is_some_and(
            |(file, function)| {
                fs::read_to_string(file)
                    .is_ok_and(|source| source.contains(&format!("fn {function}(")))
            },
        );
        assert!(
            if rule.test.is_some() { has_test } else { has_case },
            "{} has neither a case nor a test",
            rule.id
        );
    }
}

#[test]
fn every_must_rule_cites_a_document() {
    for rule in Suite::built_in_rules().unwrap().values().filter(|rule| rule.level == Level::Must) {
        assert!(
            rule.source.iter().any(|source| source.ends_with("spec") || source.ends_with("guide")),
            "{}",
            rule.id
        );
    }
}

#[test]
fn the_case_schema_is_current() {
    assert_current("docs/schemas/case.schema.json", &format!("{:#}\n", suite::schema()));
}
