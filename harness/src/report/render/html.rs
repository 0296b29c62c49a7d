//! One page that works offline. The scores are plain HTML, and a script draws the details.

use std::collections::{BTreeMap, HashMap};

use minijinja::{Environment, Value, context};
use serde_json::json;

use super::{objection::objections, unrenderable};
use crate::{
    Result,
    report::{
        Phase, Report, Status,
        overview::{CORE_FAMILIES, Column, Overview},
    },
    suite::Level,
};

const SCRIPTS: [&str; 3] =
    [include_str!("page/parts.js"), include_str!("page/views.js"), include_str!("page/main.js")];

pub(super) fn page(report: &Report, overview: &Overview) -> Result<String> {
    let stacks: Vec<_> = overview
        .stacks()
        .into_iter()
        .map(|(name, columns)| context! { name, broken => broken(report, overview, name), columns })
        .collect();
    let judged = |column: &&Column| column.score.levels().iter().any(|it| it.judged() > 0);
    let objections: Vec<_> = objections(report)
        .iter()
        .map(|it| context! { subject => it.subject(), case => it.case, message => it.message })
        .collect();
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.add_filter("fragment", |text: &str| {
        url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>()
    });
    let values = context! {
        stacks,
        objections,
        columns => overview.columns.iter().filter(judged).collect::<Vec<_>>(),
        matrix => matrix(overview),
        core => overview.core_families(),
        targets => report.targets,
        kit => report.kit,
        suite => report.suite,
        gate => report.gate,
        shard => report.shard,
        complete => report.complete,
        conclusive => report.is_conclusive(),
        problems => report.problems,
        case_count => report.cases.len(),
        rule_count => report.rules.len(),
        style => Value::from_safe_string(include_str!("page/page.css").into()),
        script => Value::from_safe_string(SCRIPTS.join("\n")),
        // `<` can only be inside a JSON string, and without it nothing ends the script element.
        data => Value::from_safe_string(data(report, overview).replace('<', "\\u003c")),
    };
    environment
        .render_named_str("report.html", include_str!("page/page.html"), values)
        .map_err(unrenderable)
}

/// Each family, with the levels at which it has cases.
fn matrix<'a>(overview: &Overview<'a>) -> Vec<(&'a str, Vec<Level>)> {
    let levels = |family| {
        let scores = || overview.columns.iter().filter_map(|column| column.families.get(family));
        let levels = [Level::Must, Level::Should, Level::Open].into_iter();
        levels.filter(|&level| scores().any(|it| it.levels()[level as usize].total > 0)).collect()
    };
    overview.families.iter().map(|&family| (family, levels(family))).collect()
}

/// The `must` rules that a stack breaks, by family.
fn broken(report: &Report, overview: &Overview, stack: &str) -> Vec<Value> {
    let mut rules: BTreeMap<&str, BTreeMap<&str, _>> = BTreeMap::new();
    let musts = report.results.iter().filter(|it| it.stack == stack && it.level == Level::Must);
    for result in musts.filter(|it| it.status.is_failure() && it.phase != Some(Phase::Setup)) {
        for rule in overview.charged(result) {
            rules.entry(rule.family()).or_default().insert(&rule.id, rule);
        }
    }
    let families = overview.families.iter().filter_map(|family| {
        let rules: Vec<_> = rules.get(family)?.values().collect();
        Some(context! { family, rules, core => CORE_FAMILIES.contains(family) })
    });
    families.collect()
}

/// What the script needs. Most results are passes, so those take a few bytes each.
fn data(report: &Report, overview: &Overview) -> String {
    let targets: HashMap<_, _> =
        report.targets.iter().enumerate().map(|(at, it)| ((&it.stack, &it.db), at)).collect();
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for result in &report.results {
        let Some(target) = targets.get(&(&result.stack, &result.db)) else { continue };
        let rules: Vec<_> = overview.charged(result).iter().map(|rule| &rule.id).collect();
        groups.entry((&result.case, result.level, rules)).or_default().push(match result.status {
            Status::Pass => json!(target),
            status => json!({
                "target": target,
                "status": status,
                "phase": result.phase,
                "missing": result.missing,
                "message": result.message,
                "failure": result.failure,
            }),
        });
    }
    let groups: Vec<_> = groups
        .into_iter()
        .map(|((case, level, rules), results)| json!([case, level, rules, results]))
        .collect();
    json!({
        "targets": report.targets,
        "families": overview.families,
        "rules": report.rules,
        "cases": report.cases,
        "results": groups,
        "divergences": report.divergences,
    })
    .to_string()
}
