//! The report for a pull request. It leaves out what varies between machines, such as server
//! versions, so that a committed copy can be compared byte for byte.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    clip,
    markdown_text::{Section, code, fit, prose, row},
    objection::objections,
};
use crate::{
    report::{
        CaseResult, Phase, Report,
        overview::{CORE_FAMILIES, Column, Overview, Tally, family_rank},
    },
    suite::Level,
};

/// The most that GitHub takes in a comment.
const LIMIT: usize = 65_536;

const LEGEND: &str = "Scores are cases passed out of those that apply. ✓ all pass, ✗ some fail \
    (known failures too), ≠ some differ, ◐ some were not judged, – none was. The verdict and the \
    families count `must` cases.";

pub(crate) fn markdown(report: &Report) -> String {
    let overview = Overview::of(report);
    let head = format!(
        "# jeeflow compatibility report\n\njeeflow-tck {}, {} cases{}. {}\n",
        prose(&clip(&report.kit, 40)),
        report.cases.len(),
        report.shard.map_or(String::new(), |it| format!(" (shard {}/{})", it.index, it.count)),
        if report.complete { "" } else { "**The run stopped early.**" },
    )
    .replace(" \n", "\n");
    let rules = |level, intro| rules(report, &overview, level, intro);
    let sections = vec![
        verdicts(&overview),
        gate(report),
        families(&overview),
        rules(Level::Must, "## Broken `must` rules"),
        rules(Level::Should, "## Unmet `should` rules"),
        blocked(report),
        unsupported(report),
        divergences(report),
        rules(
            Level::Open,
            "## Differences\n\nNo document settles these. Each statement is the reference's choice.",
        ),
    ];
    let body = fit(sections, LIMIT - head.len());
    head + &body
}

fn names<const N: usize>(names: [&str; N]) -> Vec<String> {
    names.map(String::from).into()
}

fn cell(tally: Tally, failing: &str) -> String {
    let sign = match tally {
        Tally { failed: 1.., .. } => failing,
        _ if tally.judged() == 0 => return "–".into(),
        _ if tally.passed < tally.total => "◐",
        _ => "✓",
    };
    format!("{sign}\u{a0}{}/{}", tally.passed, tally.total)
}

fn must_cell(column: &Column, family: &str) -> String {
    cell(column.families.get(family).map(|score| score.must).unwrap_or_default(), "✗")
}

fn verdicts(overview: &Overview) -> Section {
    let core = overview.core_families();
    let mut columns = names(["Stack", "Database", "Verdict"]);
    columns.extend(core.iter().map(|family| prose(family)));
    columns.extend(names(["must", "should", "open"]));
    let rows = overview.columns.iter().map(|column| {
        let Column { target, score, .. } = column;
        let mut cells = vec![
            format!("{} {}", prose(&target.stack), prose(&target.stack_version)),
            prose(&target.db),
            format!("**{}\u{a0}{}**", column.sign, column.headline),
        ];
        cells.extend(core.iter().map(|family| must_cell(column, family)));
        cells.extend([cell(score.must, "✗"), cell(score.should, "✗"), cell(score.open, "≠")]);
        row(cells)
    });
    Section::new(LEGEND, columns, rows.collect())
}

fn gate(report: &Report) -> Section {
    const SHOWN: usize = 10;
    let objections = objections(report);
    let rows =
        objections.iter().take(SHOWN).map(|it| row([prose(&it.subject()), prose(&it.message)]));
    let intro = format!(
        "## The gate {}\n\n{} to resolve at level `{}`{}.",
        if report.is_conclusive() { "does not hold" } else { "has no verdict" },
        objections.len(),
        report.gate,
        if objections.len() > SHOWN { "; junit.xml lists them all" } else { "" }
    );
    Section::new(&intro, names(["Where", "Why"]), rows.collect())
}

fn families(overview: &Overview) -> Section {
    let judged = || overview.columns.iter().filter(|column| column.score.must.judged() > 0);
    let mut columns = names(["Family"]);
    columns.extend(judged().map(|it| prose(&format!("{} {}", it.target.stack, it.target.db))));
    let has_must = |family: &&&str| {
        judged().any(|column| column.families.get(**family).is_some_and(|it| it.must.total > 0))
    };
    let rows = overview.families.iter().filter(has_must).map(|family| {
        let name =
            if CORE_FAMILIES.contains(family) { format!("**{family}**") } else { prose(family) };
        row([name].into_iter().chain(judged().map(|column| must_cell(column, family))))
    });
    Section::new("## Families", columns, rows.collect())
}

/// Some results, summed up as the number of cases and the databases of each stack.
#[derive(Default)]
struct Spread<'a>(BTreeMap<&'a str, (BTreeSet<&'a str>, BTreeSet<&'a str>)>);

impl<'a> Spread<'a> {
    fn add(&mut self, result: &'a CaseResult) {
        let (dbs, cases) = self.0.entry(&result.stack).or_default();
        dbs.insert(&result.db);
        cases.insert(&result.case);
    }

    fn text(&self) -> String {
        let stacks = self.0.iter().map(|(stack, (dbs, cases))| {
            let dbs = Vec::from_iter(dbs.iter().copied()).join(", ");
            prose(&format!("{stack} on {dbs} ({})", cases.len()))
        });
        stacks.collect::<Vec<_>>().join("; ")
    }
}

fn failures(report: &Report, in_setup: bool) -> impl Iterator<Item = &CaseResult> {
    report.results.iter().filter(move |result| {
        result.status.is_failure() && (result.phase == Some(Phase::Setup)) == in_setup
    })
}

fn rules(report: &Report, overview: &Overview, level: Level, intro: &str) -> Section {
    let mut broken = BTreeMap::new();
    for result in failures(report, false).filter(|result| result.level == level) {
        for rule in overview.charged(result) {
            let key = (family_rank(rule.family()), &rule.id);
            broken.entry(key).or_insert_with(|| (rule, Spread::default())).1.add(result);
        }
    }
    let rows = broken.values().map(|(rule, spread)| {
        let statement = format!("{} ({})", prose(&rule.statement), prose(&rule.source.join(", ")));
        row([code(&rule.id), spread.text(), statement])
    });
    Section::new(intro, names(["Rule", "Where (cases)", "Statement and source"]), rows.collect())
}

fn spread_by<'a>(
    intro: &str,
    what: &str,
    results: impl Iterator<Item = (&'a String, &'a CaseResult)>,
) -> Section {
    let mut groups: BTreeMap<_, Spread> = BTreeMap::new();
    for (key, result) in results {
        groups.entry(key).or_default().add(result);
    }
    let rows = groups.iter().map(|(key, spread)| row([code(key), spread.text()]));
    Section::new(intro, names([what, "Where (cases)"]), rows.collect())
}

fn blocked(report: &Report) -> Section {
    let steps = failures(report, true).filter_map(|it| Some((&it.failure.as_ref()?.step, it)));
    spread_by("## Failed in set-up\n\nThese cases never reached their rule.", "Step", steps)
}

fn unsupported(report: &Report) -> Section {
    let lacks = report.results.iter().flat_map(|it| it.missing.iter().map(move |name| (name, it)));
    spread_by("## Unsupported", "Missing capability", lacks)
}

fn divergences(report: &Report) -> Section {
    let mut groups: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for it in &report.divergences {
        groups.entry((&it.stack, &it.operation, &it.field)).or_default().insert(&it.case);
    }
    let rows = groups.iter().map(|((stack, operation, field), cases)| {
        row([prose(stack), code(operation), code(field), cases.len().to_string()])
    });
    Section::new(
        "## Divergences\n\nHere one stack's databases disagree with each other.",
        names(["Stack", "Operation", "Field", "Cases"]),
        rows.collect(),
    )
}
