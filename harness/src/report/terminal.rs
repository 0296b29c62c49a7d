//! Renders a report for a terminal.

use std::collections::BTreeMap;

use console::style;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::{Breach, CaseResult, Divergence, Failure, Phase, Report, Status, Target};
use crate::suite::Level;

const MOST_DIVERGENCES: usize = 20;
const MOST_DEPARTURES: usize = 50;
const MOST_CAPABILITIES: usize = 5;

/// `text` with its control characters spelled out, so that a case or a driver cannot steer
/// the terminal or a CI runner. What is left is also valid in XML.
pub(crate) fn printable(text: &str) -> String {
    let is_steering = |letter: char| {
        (letter.is_control() && letter != '\n')
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
            || matches!(letter, '\u{fffe}' | '\u{ffff}')
    };
    let text: String = text
        .chars()
        .map(|letter| {
            if is_steering(letter) {
                letter.escape_default().to_string()
            } else {
                letter.to_string()
            }
        })
        .collect();
    // GitHub Actions obeys a line that starts with `::`, and `##[` anywhere.
    let disarm = |line: &str| {
        if line.trim_start().starts_with("::") {
            line.replacen("::", r"\::", 1)
        } else {
            line.to_owned()
        }
    };
    text.split_inclusive('\n').map(disarm).collect::<String>().replace("##[", r"##\[")
}

/// The whole report: what breaks the gate in full, the rest in brief, and the score.
/// `rerun` gives the command that runs one stack's one case again.
pub fn render(report: &Report, rerun: &dyn Fn(&str, &str) -> String) -> String {
    let breaches = report.breaches();
    let mut text = String::new();
    for results in
        report.results.chunk_by(|left, right| left.stack == right.stack && left.case == right.case)
    {
        let is_gated = report.gates(&results[0]);
        if results.iter().any(|result| {
            result.status == Status::Error || (is_gated && result.status == Status::Fail)
        }) {
            text += &case(report, results);
            text +=
                &format!("  rerun: {}\n\n", printable(&rerun(&results[0].stack, &results[0].case)));
        }
    }
    text += &divergences(&breaches, rerun);
    text.extend(report.targets.iter().map(|target| score(report, target)));
    text + &conclusion(report, &breaches)
}

/// What went wrong in one case, given one stack's results for it.
pub fn case(report: &Report, results: &[CaseResult]) -> String {
    let Some(first) = results.first() else { return String::new() };
    let has_failed = results.iter().any(|result| result.failure.is_some());
    let label = if has_failed { style("FAIL").red() } else { style("ERROR").yellow() };
    let (id, stack) = (printable(&first.case), printable(&first.stack));
    let mut text = format!("{} {} ({stack})\n", label.bold(), style(id).bold());
    if let Ok(index) = report.cases.binary_search_by(|case| case.id.cmp(&first.case)) {
        let summary = &report.cases[index];
        text += &printable(&format!("  {}:{}: {}\n", summary.file, summary.line, summary.title));
    }
    let place = |id| report.rules.binary_search_by(|rule| rule.id.cmp(id)).ok();
    for rule in first.rules.iter().filter_map(place).map(|index| &report.rules[index]) {
        text += &printable(&format!(
            "  rule {} ({}; {}): {}\n",
            rule.id,
            rule.level,
            rule.source.join(", "),
            rule.statement
        ));
    }
    let same_trouble = |left: &CaseResult, right: &CaseResult| {
        let trouble = |result: &CaseResult| {
            result.failure.as_ref().map(|failure| (failure.line, failure.mismatches.clone()))
        };
        trouble(left) == trouble(right) && left.message == right.message
    };
    let mut troubled: Vec<_> = results
        .iter()
        .filter(|result| matches!(result.status, Status::Fail | Status::Error))
        .collect();
    while let Some(&result) = troubled.first() {
        let databases: Vec<_> = troubled
            .extract_if(.., |other| same_trouble(result, other))
            .map(|other| other.db.as_str())
            .collect();
        let databases = databases.join(", ");
        text += &match (&result.failure, &result.message) {
            (Some(failure), _) => failed_step(result, failure, &databases),
            (None, message) => indented(
                &format!("on {databases}: {}", message.as_deref().unwrap_or_default()),
                "  ",
            ),
        };
    }
    text
}

fn failed_step(result: &CaseResult, failure: &Failure, databases: &str) -> String {
    let phase = if result.phase == Some(Phase::Setup) {
        "set-up step (not charged to the rule)"
    } else {
        "step"
    };
    let call = failure.calls.last();
    let args = call.map(|call| call.args.to_string()).unwrap_or_default();
    let mut text = indented(
        &format!("on {databases}, {phase} at line {}: {} {args}", failure.line, failure.step),
        "  ",
    );
    text.extend(failure.mismatches.iter().map(|mismatch| indented(mismatch, "    ")));
    text.extend(
        call.and_then(|call| call.answer.cause.as_ref())
            .map(|cause| indented(&format!("cause: {cause}"), "    ")),
    );
    text += &difference(&failure.expected, &failure.actual);
    if !failure.elsewhere.is_empty() {
        let answers = failure
            .elsewhere
            .iter()
            .chain([(&result.db, &failure.actual)])
            .collect::<BTreeMap<_, _>>();
        text.extend(
            answers.iter().map(|(db, answer)| indented(&format!("{db} answers {answer}"), "    ")),
        );
    }
    text
}

fn difference(expected: &Value, actual: &Value) -> String {
    let expected = expected.get("$unordered").unwrap_or(expected);
    let (expected, actual) = (format!("{expected:#}\n"), format!("{actual:#}\n"));
    let diff = TextDiff::from_lines(&expected, &actual);
    let lines = diff.iter_all_changes().map(|change| {
        let line = style(printable(&format!("    {} {}", change.tag(), change.value().trim_end())));
        match change.tag() {
            ChangeTag::Delete => format!("{}\n", line.red()),
            ChangeTag::Insert => format!("{}\n", line.green()),
            ChangeTag::Equal => format!("{}\n", line.dim()),
        }
    });
    format!(
        "    {} {}\n{}",
        style("- expected").red(),
        style("+ actual").green(),
        lines.collect::<String>()
    )
}

/// The divergences that break the gate, grouped by stack, operation and field.
fn divergences(breaches: &[Breach], rerun: &dyn Fn(&str, &str) -> String) -> String {
    let mut groups: BTreeMap<_, Vec<&Divergence>> = BTreeMap::new();
    for breach in breaches {
        if let Breach::Divergence(divergence) = breach {
            groups
                .entry((&divergence.stack, &divergence.operation, &divergence.field))
                .or_default()
                .push(divergence);
        }
    }
    let mut text = String::new();
    for ((stack, operation, field), group) in groups.iter().take(MOST_DIVERGENCES) {
        let Divergence { case, line, answers, .. } = group[0];
        text += &format!(
            "{} {}\n",
            style("DIVERGES").magenta().bold(),
            printable(&format!("{operation} at {field} ({stack})"))
        );
        text +=
            &indented(&format!("in {} case(s), such as {case}, line {line}", group.len()), "  ");
        text.extend(
            answers.iter().map(|(db, answer)| indented(&format!("{db} answers {answer}"), "    ")),
        );
        text += &format!("  rerun: {}\n\n", printable(&rerun(stack, case)));
    }
    if groups.len() > MOST_DIVERGENCES {
        text += &format!(
            "and {} more kinds of divergence; --out DIR reports them all\n\n",
            groups.len() - MOST_DIVERGENCES
        );
    }
    text
}

fn score(report: &Report, target: &Target) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    report.results_of(target).for_each(|result| *counts.entry(result.status).or_default() += 1);
    let counts: Vec<_> = counts.iter().map(|(status, count)| format!("{count} {status}")).collect();
    let is_partial = report.results_of(target).any(|result| {
        result.level == Level::Must
            && matches!(result.status, Status::Unsupported | Status::Skipped)
    });
    let partial = if is_partial { " (partial)" } else { "" };
    let counts = if counts.is_empty() { "no result".to_owned() } else { counts.join(", ") };
    printable(&format!("{} on {}: {counts}{partial}\n", target.stack, target.db))
        + &left_out(report, target)
}

/// Explains the counts for which no case was printed: failures below the gate, and unsupported cases.
fn left_out(report: &Report, target: &Target) -> String {
    let own = || report.results_of(target);
    let mut text = String::new();
    let ungated = own().filter(|result| result.status == Status::Fail && !report.gates(result));
    if let Some(weakest) = ungated.clone().map(|result| result.level).max() {
        let count = ungated.count();
        text += &format!("  {count} failure(s) lie below the gate; --gate {weakest} shows them\n");
    }
    let mut wanted = BTreeMap::<_, usize>::new();
    own().flat_map(|result| &result.missing).for_each(|name| *wanted.entry(name).or_default() += 1);
    let mut wanted = Vec::from_iter(wanted);
    wanted.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let most = wanted.iter().take(MOST_CAPABILITIES);
    let most: Vec<_> = most.map(|(name, count)| format!("{name} ({count})")).collect();
    if !most.is_empty() {
        let more = if wanted.len() > most.len() { ", …" } else { "" };
        text += &indented(&format!("unsupported cases need {}{more}", most.join(", ")), "  ");
    }
    text
}

fn conclusion(report: &Report, breaches: &[Breach]) -> String {
    let mut text = format!("{} divergence(s)\n", report.divergences.len());
    let others = breaches
        .iter()
        .filter(|breach| !matches!(breach, Breach::Failure(_) | Breach::Divergence(_)));
    text.extend(
        others.clone().take(MOST_DEPARTURES).map(|breach| indented(&breach.to_string(), "")),
    );
    if let more @ 1.. = others.skip(MOST_DEPARTURES).count() {
        text += &format!("and {more} more; --out DIR reports them all\n");
    }
    let verdict = match breaches.len() {
        _ if !report.complete => {
            style("The run is incomplete, so there is no verdict.".to_owned()).yellow()
        }
        _ if !report.is_conclusive() => {
            style("Some cases ended in an error, so there is no verdict.".to_owned()).yellow()
        }
        0 => style("The gate holds.".to_owned()).green(),
        count => style(format!("The gate does not hold: {count} breach(es).")).red(),
    };
    format!("{text}{}\n", verdict.bold())
}

fn indented(text: &str, indent: &str) -> String {
    printable(text).lines().map(|line| format!("{indent}{line}\n")).collect()
}
