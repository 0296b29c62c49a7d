//! The command line: a file for each subcommand.

mod baseline;
mod check_driver;
mod compare;
mod driver;
mod explain;
mod export;
mod fuzz;
mod list;
mod merge;
mod publish;
mod render;
mod run;
mod targets;
mod trace;
mod validate;

use std::{io::Write, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

use crate::{Error, Result};

/// Runs conformance cases on jeeflow stacks and databases, and diffs the results.
#[derive(Parser)]
#[command(name = "jeeflow-tck", version, args_conflicts_with_subcommands = true, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Args,
}

const EXIT_STATUS: &str = "Exit status: 0 the gate holds; 1 it does not; 2 bad usage or input; 3 a database or driver broke.";

#[derive(Subcommand)]
enum Command {
    /// Runs cases, and diffs each stack's databases (the default)
    Run(Box<run::Args>),
    /// Plays random sequences of calls, and shrinks what goes wrong to case files
    Fuzz(Box<fuzz::Args>),
    /// Lists cases or rules
    List(list::Args),
    /// Shows a rule, its source and its cases
    Explain(explain::Args),
    /// Checks case files without running them
    Validate(validate::Args),
    /// Joins the reports of shards, machines and stacks
    Merge(merge::Args),
    /// Lists what was fixed, regressed or became unsupported between two reports
    Compare(compare::Args),
    /// Writes the HTML, Markdown, JUnit and badges of a report.json
    Render(render::Args),
    /// Shows the traffic between the kit and a stack during one case
    Trace(Box<trace::Args>),
    /// Checks that a driver translates faithfully
    CheckDriver(check_driver::Args),
    /// Serves the reference over the driver protocol, on stdin and stdout
    Driver,
    /// Writes the built-in cases, flows, schemas and Python driver to a folder
    Export(export::Args),
}

/// The definition of the command line.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let command = cli.command.unwrap_or(Command::Run(Box::new(cli.run)));
    crate::interrupt::block_on(dispatch(command)).unwrap_or_else(|error| {
        complain(&error.to_string());
        ExitCode::from(match error {
            Error::Input(_) => 2,
            Error::Breakdown(_) => 3,
        })
    })
}

async fn dispatch(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run(args) => run::main(*args).await,
        Command::Fuzz(args) => fuzz::main(*args).await,
        Command::List(args) => list::main(&args),
        Command::Explain(args) => explain::main(&args),
        Command::Validate(args) => validate::main(&args),
        Command::Merge(args) => merge::main(&args),
        Command::Compare(args) => compare::main(&args),
        Command::Render(args) => render::main(&args),
        Command::Trace(args) => trace::main(*args).await,
        Command::CheckDriver(args) => check_driver::main(args).await,
        Command::Driver => driver::main().await,
        Command::Export(args) => export::main(&args),
    }
}

/// Prints to standard output. A reader that has left, like `head`, does not change the verdict.
fn say(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::Input(format!("cannot print: {cause}")))
        }
        _ => Ok(()),
    }
}

fn complain(message: &str) {
    let label = console::style("error:").for_stderr().red().bold();
    // With standard error gone there is nowhere left to say so.
    let _ = writeln!(std::io::stderr(), "{label} {}", crate::report::terminal::printable(message));
}
