//! Runs cases on stacks and databases, in parallel, and gathers a report.

mod lane;
mod player;
mod site;
mod subject;
mod worker;

use std::{
    collections::BTreeSet,
    num::NonZeroUsize,
    sync::{Arc, atomic::AtomicUsize},
    time::Duration,
};

use futures_util::future::{join_all, try_join_all};
#[cfg(feature = "cli")]
pub(crate) use player::AFTER_REFUSAL;
pub(crate) use site::Site;
use tokio::{sync::mpsc, task::JoinSet};
pub(crate) use worker::Worker;

use crate::{
    Error, Result,
    database::{Kind, Server, Spec},
    judge::Verdicts,
    report::{CaseSummary, FORMAT, Report, Status},
    suite::{Case, Level, Selection, Suite},
    target::NamedStack,
};

/// What to run cases on, and how.
#[derive(Clone)]
pub struct Plan {
    /// The stacks.
    pub stacks: Vec<NamedStack>,
    /// The databases. None means memory and SQLite.
    pub databases: Vec<Spec>,
    /// DDL to use in place of the family's tables.
    pub schema: Option<String>,
    /// The weakest level that gates stacks other than the reference.
    pub gate: Level,
    /// How many cases run at once.
    pub jobs: NonZeroUsize,
    /// How often a case with a race runs.
    pub race_tries: NonZeroUsize,
    /// How long a stack may take over one call.
    pub timeout: Duration,
}

impl Plan {
    /// The default plan for these stacks.
    pub fn new(stacks: Vec<NamedStack>) -> Self {
        // A case spends about half its time waiting for a database.
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self {
            stacks,
            databases: Vec::new(),
            schema: None,
            gate: Level::Must,
            jobs: NonZeroUsize::new((2 * cores).min(8)).unwrap_or(NonZeroUsize::MIN),
            race_tries: const { NonZeroUsize::new(10).unwrap() },
            timeout: Duration::from_secs(30),
        }
    }

    /// The databases that a stack runs on. One behind HTTP has only its own.
    fn databases_of(&self, stack: &NamedStack) -> Vec<Spec> {
        match self.databases.as_slice() {
            _ if stack.stack.is_exclusive() => vec![Spec::embedded(Kind::Http)],
            [] => [Kind::Memory, Kind::Sqlite].map(Spec::embedded).into(),
            named => named.to_vec(),
        }
    }

    /// How many workers share `count` cases on one stack's sites.
    pub(crate) fn jobs_for(&self, sites: &[Arc<Site>], count: usize) -> usize {
        if sites.iter().any(|site| site.stack.is_exclusive()) {
            1
        } else {
            self.jobs.get().min(count)
        }
    }

    fn check(&self) -> Result<()> {
        if let Some(name) = repeated(self.stacks.iter().map(|stack| stack.name.as_str())) {
            return Err(Error::Input(format!(
                "two stacks are called `{name}`; tell them apart as NAME=COMMAND"
            )));
        }
        if let Some(label) = repeated(self.databases.iter().map(Spec::label)) {
            return Err(Error::Input(format!(
                "two databases are called `{label}`; tell them apart as LABEL=URL"
            )));
        }
        if !self.databases.is_empty() && self.stacks.iter().all(|stack| stack.stack.is_exclusive())
        {
            return Err(Error::Input(
                "--db does not apply to a stack behind HTTP, which brings its own store".into(),
            ));
        }
        let mut databases = self.stacks.iter().flat_map(|stack| self.databases_of(stack));
        if self.schema.is_some() && !databases.any(|spec| spec.kind().is_sql()) {
            return Err(Error::Input(
                "--schema would not be tested: name a SQL database with --db".into(),
            ));
        }
        Ok(())
    }
}

fn repeated<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = BTreeSet::new();
    names.find(|name| !seen.insert(*name))
}

/// Runs the selected cases to their end.
pub async fn run(suite: &Suite, selection: &Selection, plan: &Plan) -> Result<Report> {
    run_watched(suite, selection, plan, |_, _| (), std::future::pending()).await
}

/// Runs the selected cases until `interrupt`, telling `progress` how many of how many are done.
///
/// An `Err` is always bad input. When a database or driver breaks, the report keeps what was finished
/// and is marked incomplete. Either way no container or scratch database is left.
pub async fn run_watched(
    suite: &Suite,
    selection: &Selection,
    plan: &Plan,
    progress: impl Fn(usize, usize),
    interrupt: impl Future<Output = ()>,
) -> Result<Report> {
    let cases: Arc<[_]> = selection.apply(suite)?.into();
    let mut report = empty_report(suite, selection, plan, &cases);
    let mut done = 0;
    let problems = with_sites(plan, interrupt, async |sites_by_stack| {
        for sites in sites_by_stack {
            report.targets.extend(sites.iter().map(|site| site.target.clone()));
            run_stack(sites, plan, &cases, |verdicts| {
                report.results.extend(verdicts.results);
                report.divergences.extend(verdicts.divergences);
                done += 1;
                progress(done, cases.len() * plan.stacks.len());
            })
            .await?;
        }
        Ok(())
    })
    .await?;
    report.complete = problems.is_empty();
    report.problems = problems;
    report.sort();
    Ok(report)
}

/// Starts the plan's servers, gives `work` each stack's sites on them, and cleans up however it ends.
/// What broke comes back as a list of problems.
pub(crate) async fn with_sites(
    plan: &Plan,
    interrupt: impl Future<Output = ()>,
    work: impl AsyncFnOnce(Vec<Vec<Arc<Site>>>) -> Result<()>,
) -> Result<Vec<String>> {
    plan.check()?;
    let mut servers = Vec::new();
    let ended = tokio::select! {
        // Results that have already arrived are kept before an interrupt is heeded.
        biased;
        ended = async { work(prepare(plan, &mut servers).await?).await } => ended,
        () = interrupt => Err(Error::Breakdown("interrupted".into())),
    };
    let cleaned = join_all(servers.iter().map(|(_, server)| server.shut_down())).await;
    if let Err(Error::Input(cause)) = ended {
        return Err(Error::Input(cause));
    }
    Ok(std::iter::once(ended)
        .chain(cleaned)
        .filter_map(Result::err)
        .map(|problem| problem.to_string())
        .collect())
}

async fn prepare(
    plan: &Plan,
    servers: &mut Vec<(Spec, Arc<Server>)>,
) -> Result<Vec<Vec<Arc<Site>>>> {
    let mut specs: Vec<_> = plan.stacks.iter().flat_map(|stack| plan.databases_of(stack)).collect();
    let mut seen = BTreeSet::new();
    specs.retain(|spec| seen.insert(spec.label().to_owned()));
    let started =
        try_join_all(specs.iter().map(|spec| Server::start(spec, plan.schema.as_deref()))).await?;
    servers.extend(specs.into_iter().zip(started.into_iter().map(Arc::new)));

    let mut sites_by_stack = Vec::new();
    for stack in &plan.stacks {
        let own = plan.databases_of(stack);
        let chosen =
            servers.iter().filter(|(spec, _)| own.iter().any(|own| own.label() == spec.label()));
        sites_by_stack.push(
            try_join_all(chosen.map(|(spec, server)| Site::survey(stack, spec, server, plan)))
                .await?,
        );
    }
    Ok(sites_by_stack)
}

async fn run_stack(
    sites: Vec<Arc<Site>>,
    plan: &Plan,
    cases: &Arc<[(Arc<Case>, bool)]>,
    mut keep: impl FnMut(Verdicts),
) -> Result<()> {
    let next = Arc::new(AtomicUsize::new(0));
    let (sender, mut finished) = mpsc::unbounded_channel();
    let mut workers = JoinSet::new();
    for _ in 0..plan.jobs_for(&sites, cases.len()) {
        let (mut worker, cases, next, sender) =
            (Worker::new(&sites, plan), Arc::clone(cases), Arc::clone(&next), sender.clone());
        workers.spawn(async move {
            while let Some((case, skipped)) =
                cases.get(next.fetch_add(1, std::sync::atomic::Ordering::Relaxed))
            {
                let verdicts = if *skipped {
                    Ok(worker.pass_over(case, Status::Skipped))
                } else {
                    worker.run(case).await
                };
                if sender.send(verdicts).is_err() {
                    break;
                }
            }
        });
    }
    drop(sender);
    while let Some(verdicts) = finished.recv().await {
        match verdicts {
            Ok(verdicts) => keep(verdicts),
            Err(fatal) => {
                workers.shutdown().await;
                return Err(fatal);
            }
        }
    }
    // A worker that panicked has left its case without a result, which must not read as a whole run.
    while let Some(ended) = workers.join_next().await {
        ended.map_err(|cause| Error::Breakdown(format!("a worker of the kit failed: {cause}")))?;
    }
    Ok(())
}

fn empty_report(
    suite: &Suite,
    selection: &Selection,
    plan: &Plan,
    cases: &[(Arc<Case>, bool)],
) -> Report {
    let cited: BTreeSet<_> = cases.iter().flat_map(|(case, _)| &case.rules).collect();
    let summarise = |(case, _): &(Arc<Case>, bool)| CaseSummary {
        id: case.id.clone(),
        title: case.title.clone(),
        file: case.file.clone(),
        line: case.line,
        race: case.races,
    };
    Report {
        format: FORMAT,
        complete: false,
        problems: Vec::new(),
        kit: env!("CARGO_PKG_VERSION").to_owned(),
        suite: suite.digest.clone(),
        gate: plan.gate,
        shard: selection.shard,
        targets: Vec::new(),
        rules: suite.rules.values().filter(|rule| cited.contains(&rule.id)).cloned().collect(),
        cases: cases.iter().map(summarise).collect(),
        results: Vec::new(),
        divergences: Vec::new(),
        departures: Vec::new(),
    }
}
