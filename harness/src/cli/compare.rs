use std::{path::PathBuf, process::ExitCode};

use console::style;

use super::publish::exit_status;
use crate::{
    Result,
    report::{
        CaseResult, Report,
        compare::{Change, compare},
        terminal::printable,
    },
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The earlier report.json, or the folder that holds it
    before: PathBuf,
    /// The later one
    after: PathBuf,
    /// Compare the earlier report's stack OLD with the later's NEW [default: stacks of the same name]
    #[arg(long, value_name = "OLD=NEW")]
    stack: Option<String>,
}

pub(super) fn main(args: &Args) -> Result<ExitCode> {
    let (before, after) = (Report::read(&args.before)?, Report::read(&args.after)?);
    let pair = args.stack.as_deref().map(|names| names.split_once('=').unwrap_or((names, names)));
    let comparison = compare(&before, &after, pair)?;
    let mut text = String::new();
    if before.suite != after.suite {
        text += "The suites differ, so a change may be the case's and not the stack's.\n\n";
    }
    if !(before.complete && after.complete) {
        text += "One of the runs stopped early.\n\n";
    }
    for (change, results) in &comparison.changes {
        text += &format!("{} ({})\n", style(change.heading()).bold(), results.len());
        let alike = |one: &&CaseResult, other: &&CaseResult| {
            (&one.stack, &one.case, detail(one)) == (&other.stack, &other.case, detail(other))
        };
        text.extend(results.chunk_by(alike).map(line));
        text += "\n";
    }
    let of = |change| comparison.changes.get(&change).map_or(&[][..], Vec::as_slice);
    let (regressed, lost) = (of(Change::Regressed), of(Change::NewlyUnsupported));
    text += &format!(
        "{} fixed, {} regressed, {} newly unsupported, {} unchanged\n",
        of(Change::Fixed).len(),
        regressed.len(),
        lost.len(),
        comparison.unchanged
    );
    super::say(&text)?;
    Ok(exit_status(&after, !regressed.iter().chain(lost).any(|result| after.gates(result))))
}

fn line(alike: &[&CaseResult]) -> String {
    let CaseResult { stack, case, level, .. } = alike[0];
    let dbs: Vec<_> = alike.iter().map(|result| result.db.as_str()).collect();
    let text = format!("  {case} ({level}; {stack} on {}){}", dbs.join(", "), detail(alike[0]));
    printable(&text.replace('\n', " ")) + "\n"
}

fn detail(result: &CaseResult) -> String {
    match &result.failure {
        Some(failure) => format!(": {}", failure.mismatches.join("; ")),
        None if result.missing.is_empty() => String::new(),
        None => format!(": lacks {}", result.missing.join(", ")),
    }
}
