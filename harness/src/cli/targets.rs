//! The options that name stacks and databases, which several subcommands share.

use std::{num::NonZeroUsize, path::PathBuf, time::Duration};

use crate::{
    Error, Result,
    database::Spec,
    json_file::read_text,
    run::Plan,
    target::{HttpOptions, REFERENCE, parse_stack, stack_arguments},
};

#[derive(clap::Args)]
pub(super) struct Targets {
    /// memory, sqlite, mysql or postgres (both in containers), a URL, or LABEL=URL [default: memory,sqlite]
    #[arg(long = "db", value_name = "DB[,DB…]")]
    databases: Vec<String>,
    /// reference, python, NAME=COMMAND or NAME=http://…
    #[arg(long = "stack", value_name = "STACK", default_value = REFERENCE)]
    stacks: Vec<String>,
    /// DDL to use in place of the family's tables
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// How many cases run at once [default: twice the number of cores, at most 8]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How long a stack may take over one call [default: 30]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<NonZeroUsize>,
    #[command(flatten)]
    http: HttpOptions,
}

impl Targets {
    pub fn plan(&self) -> Result<Plan> {
        let timeout = self.timeout.map(|seconds| Duration::from_secs(seconds.get() as u64));
        let http = HttpOptions { patience: timeout.unwrap_or_default(), ..self.http.clone() };
        let stacks = self.stacks.iter().map(|stack| parse_stack(stack, &http));
        let mut plan = Plan::new(stacks.collect::<Result<_>>()?);
        if let Some(option) = http.masked_arguments().first()
            && !plan.stacks.iter().any(|named| named.stack.is_exclusive())
        {
            return Err(Error::Input(format!("{option} applies only to a stack behind HTTP")));
        }
        for list in &self.databases {
            plan.databases.extend(Spec::parse_list(list)?);
        }
        plan.schema = self.schema.as_deref().map(read_text).transpose()?;
        plan.jobs = self.jobs.unwrap_or(plan.jobs);
        plan.timeout = timeout.unwrap_or(plan.timeout);
        Ok(plan)
    }

    /// The arguments that name one of the plan's stacks and its databases again, without any password.
    pub fn again(&self, plan: &Plan, stack: &str) -> Vec<String> {
        let mut words = Vec::new();
        if let Some(seconds) = self.timeout {
            words.extend(["--timeout".to_owned(), seconds.to_string()]);
        }
        let given = plan
            .stacks
            .iter()
            .zip(&self.stacks)
            .find(|(named, _)| named.name == stack && stack != REFERENCE);
        if let Some((named, text)) = given {
            words.extend(stack_arguments(text, &self.http));
            if named.stack.is_exclusive() {
                return words;
            }
        }
        words.extend(
            plan.databases.iter().flat_map(|spec| ["--db".to_owned(), spec.rerun_argument()]),
        );
        words.extend(
            self.schema
                .iter()
                .flat_map(|schema| ["--schema".to_owned(), schema.display().to_string()]),
        );
        words
    }
}

/// The kit's command with these arguments, quoted for a shell.
pub(super) fn shell_line(words: &[String]) -> String {
    let words = std::iter::once("jeeflow-tck").chain(words.iter().map(String::as_str));
    shlex::Quoter::new().allow_nul(true).join(words).unwrap_or_default()
}
