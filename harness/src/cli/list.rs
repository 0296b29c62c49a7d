use std::{collections::BTreeSet, path::PathBuf, process::ExitCode};

use crate::{
    Result,
    report::terminal::printable,
    suite::{Selection, Suite},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// What to list
    #[arg(default_value = "cases")]
    what: What,
    /// Case files and folders [default: the built-in suite]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, clap::ValueEnum)]
enum What {
    Cases,
    Rules,
}

pub(super) fn main(args: &Args) -> Result<ExitCode> {
    let suite = Suite::load(&args.paths)?;
    let selected = args.selection.apply(&suite)?;
    let cases = selected.iter().filter(|(_, skipped)| !skipped).map(|(case, _)| case);
    let rows: Vec<_> = match args.what {
        What::Cases => cases.map(|case| (&case.id, case.level, &case.title)).collect(),
        What::Rules => {
            let cited: BTreeSet<_> = cases.flat_map(|case| &case.rules).collect();
            let lists_all = args.paths.is_empty() && selected.len() == suite.cases.len();
            let rules = suite.rules.values().filter(|rule| lists_all || cited.contains(&rule.id));
            rules.map(|rule| (&rule.id, rule.level, &rule.statement)).collect()
        }
    };
    let lines =
        rows.iter().map(|(id, level, words)| format!("{id}\t{level}\t{}\n", printable(words)));
    super::say(&lines.collect::<String>())?;
    Ok(ExitCode::SUCCESS)
}
