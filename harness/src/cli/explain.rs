use std::{path::PathBuf, process::ExitCode};

use crate::{
    Error, Result,
    report::terminal::printable,
    suggest,
    suite::{Level, Suite},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The rule's id, such as cc.dedup
    rule: String,
    /// Case files and folders [default: the built-in suite]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub(super) fn main(args: &Args) -> Result<ExitCode> {
    let suite = Suite::load(&args.paths)?;
    let unknown = || {
        Error::Input(suggest::unknown("rule", &args.rule, suite.rules.keys().map(String::as_str)))
    };
    let rule = suite.rules.get(&args.rule).ok_or_else(unknown)?;
    let meaning = match rule.level {
        Level::Must if rule.optional => {
            "a document states it for one stack, and it binds those that claim it"
        }
        Level::Must => "a document states it",
        Level::Should => "the documents are silent, and the published stacks agree",
        Level::Open => {
            "stacks differ or agree on something unsafe, and this is the reference's choice"
        }
    };
    let mut text = format!(
        "{}\n\n{}\n\nLevel:  {} ({meaning})\nSource: {}\n",
        rule.id,
        rule.statement,
        rule.level,
        rule.source.join(", ")
    );
    text.extend(rule.test.iter().map(|test| format!("Test:   {test}\n")));
    let cases = suite.cases.iter().filter(|case| case.rules.contains(&rule.id));
    text.extend(
        cases.map(|case| format!("\n  {}  ({})\n    {}\n", case.id, case.place(), case.title)),
    );
    super::say(&printable(&text))?;
    Ok(ExitCode::SUCCESS)
}
