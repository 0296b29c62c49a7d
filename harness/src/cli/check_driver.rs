use std::process::ExitCode;

use console::style;

use super::say;
use crate::{
    Error, Result,
    database::Spec,
    interrupt::interrupt,
    protocol::{Finding, Shortfall, check_driver},
    report::{Target, terminal::printable},
    run::{Plan, with_sites},
    target::parse_driver,
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// NAME=COMMAND, or python
    stack: String,
    /// The databases to check it on, as for `run` [default: memory,sqlite]
    #[arg(long = "db", value_name = "DB[,DB…]")]
    databases: Vec<String>,
}

pub(super) async fn main(args: Args) -> Result<ExitCode> {
    let mut plan = Plan::new(vec![parse_driver(&args.stack)?]);
    for list in &args.databases {
        plan.databases.extend(Spec::parse_list(list)?);
    }
    let (mut checked, mut faults) = (0, 0);
    let problems = with_sites(&plan, interrupt(), async |sites| {
        for site in sites.iter().flatten() {
            let Target { stack, db, kind, requested, .. } = &site.target;
            let mut scratch = site.server.scratch(None).await?;
            match check_driver(&*site.stack, &mut scratch).await? {
                Some(findings) => {
                    let lines: String = findings.iter().map(line).collect();
                    say(&format!("{stack} on {db}\n{}", site.server.redact(&lines)))?;
                    checked += 1;
                    faults += findings.iter().filter(|finding| finding.is_fault()).count();
                }
                None if *requested => {
                    say(&format!("{stack} on {db}\n  FAILED  its hello does not list {kind}\n"))?;
                    faults += 1;
                }
                None => {}
            }
        }
        Ok(())
    })
    .await?;
    if !problems.is_empty() {
        return Err(Error::Breakdown(problems.join("\n")));
    }
    if checked + faults == 0 {
        return Err(Error::Input(
            "the driver lists neither memory nor sqlite; name one of its databases with --db"
                .into(),
        ));
    }
    say(&format!("Failed checks: {faults}\n"))?;
    Ok(ExitCode::from(u8::from(faults > 0)))
}

fn line(Finding { check, shortfall }: &Finding) -> String {
    match shortfall {
        None => format!("  {}      {check}\n", style("ok").green()),
        Some(Shortfall::NotChecked(reason)) => {
            format!("  -       {check}: not checked, as {reason}\n")
        }
        Some(Shortfall::Fault(text)) => {
            let text = printable(text).replace('\n', "\n          ");
            format!("  {}  {check}\n          {text}\n", style("FAILED").red())
        }
    }
}
