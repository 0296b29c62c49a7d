//! Looks for faults that no case names: plays random sequences, and shrinks what goes wrong to case files.

mod flow;
mod grammar;
mod sequence;
mod symptom;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

pub use flow::Flow;
use proptest::strategy::ValueTree;
use sequence::{Repertoire, Sequence};
pub use symptom::Symptom;
use symptom::Symptoms;
use tokio::task::JoinSet;

use crate::{
    Error, Result,
    run::{Plan, Site, Worker, with_sites},
};

/// Shrinking plays a sequence at most this often.
const MOST_TRIALS: usize = 300;

/// What to fuzz with.
pub struct Campaign {
    /// The flows that sequences run.
    pub flows: Vec<Flow>,
    /// The same seed gives the same sequences.
    pub seed: u64,
    /// How many sequences to play on each stack.
    pub runs: usize,
}

/// One thing that went wrong, in its smallest form.
#[derive(Debug, PartialEq)]
pub struct Finding {
    /// The stack's name.
    pub stack: String,
    /// The id of the case that shows it.
    pub id: String,
    /// That case's file.
    pub case_file: String,
    /// How many steps the case has.
    pub steps: usize,
    /// How many of the sequences showed its first symptom.
    pub seen: usize,
    /// What the case shows that no earlier finding did, with the answers.
    pub symptoms: Vec<(Symptom, String)>,
}

/// What a campaign leaves open.
#[derive(Debug)]
pub struct Gaps {
    /// Each stack and rule that could not be checked on all of the chosen databases.
    pub unchecked: Vec<(String, &'static str)>,
    /// What broke.
    pub problems: Vec<String>,
}

/// Runs a campaign until it ends or `interrupt` does, handing over each finding as it is made.
pub async fn fuzz(
    campaign: Campaign,
    plan: &Plan,
    mut found: impl FnMut(Finding) -> Result<()>,
    interrupt: impl Future<Output = ()>,
) -> Result<Gaps> {
    let Campaign { flows, seed, runs } = campaign;
    if flows.is_empty() {
        return Err(Error::Input("there is no flow to fuzz".into()));
    }
    let flows: Vec<_> = flows.into_iter().map(Arc::new).collect();
    let mut unchecked = Vec::new();
    let problems = with_sites(plan, interrupt, async |sites_by_stack| {
        for (stack, mut sites) in plan.stacks.iter().zip(sites_by_stack) {
            sites.retain(|site| site.profile.capabilities.is_some() || site.target.requested);
            let repertoire = Arc::new(Repertoire::new(&flows, &sites)?);
            unchecked
                .extend(repertoire.unchecked().into_iter().map(|rule| (stack.name.clone(), rule)));
            let mut worker = Worker::new(&sites, plan);
            for flow in &flows {
                check_starts(flow, &repertoire, &mut worker, &stack.name).await?;
            }
            let mut sightings = explore(&repertoire, &sites, plan, seed, runs).await?;
            let mut shrinker = Shrinker { repertoire: &repertoire, worker };
            let mut count = 0;
            while let Some((symptom, Sighting { first, seen })) = sightings.pop_first() {
                let (sequence, mut shown) =
                    shrinker.shrink(repertoire.draw(seed, first)?, &symptom).await?;
                let mut symptoms = vec![(
                    symptom.clone(),
                    shown.remove(&symptom).unwrap_or_else(|| "it did not happen again".into()),
                )];
                symptoms.extend(shown.into_iter().filter(|(other, _)| {
                    other.rule == symptom.rule && sightings.remove(other).is_some()
                }));
                count += 1;
                let id = format!("fuzz/{}-{seed}-{count}", stack.name);
                let written = repertoire.as_finding(&sequence, &id, symptom.rule);
                found(Finding {
                    stack: stack.name.clone(),
                    id,
                    case_file: written.text,
                    steps: written.steps,
                    seen,
                    symptoms,
                })?;
            }
        }
        Ok(())
    })
    .await?;
    Ok(Gaps { unchecked, problems })
}

/// Refuses a flow of the user's that starts on no database, since finding nothing in it would mean nothing.
async fn check_starts(
    flow: &Flow,
    repertoire: &Repertoire,
    worker: &mut Worker,
    stack: &str,
) -> Result<()> {
    let Some(path) = &flow.path else { return Ok(()) };
    let mut refusals = Vec::new();
    for opening in repertoire.openings(flow) {
        for result in worker.run(&opening.compile()?).await?.results {
            let Some(refusal) = symptom::refusal_in_setup(&result) else { return Ok(()) };
            refusals.push(refusal);
        }
    }
    let cause = refusals.first().map_or("it has no facade", String::as_str);
    Err(Error::Input(format!("{}: {stack} cannot start this flow: {cause}", path.display())))
}

struct Sighting {
    /// The index of the first sequence that showed a symptom.
    first: usize,
    seen: usize,
}

/// Plays every sequence, and groups what they show.
async fn explore(
    repertoire: &Arc<Repertoire>,
    sites: &[Arc<Site>],
    plan: &Plan,
    seed: u64,
    runs: usize,
) -> Result<BTreeMap<Symptom, Sighting>> {
    let jobs = plan.jobs_for(sites, runs);
    let mut workers = JoinSet::new();
    for job in 0..jobs {
        let (repertoire, mut worker) = (Arc::clone(repertoire), Worker::new(sites, plan));
        workers.spawn(async move {
            let mut shown = Vec::new();
            for index in (job..runs).step_by(jobs) {
                let written = repertoire.with_invariants(&repertoire.draw(seed, index)?.current());
                shown.extend(
                    symptom::of(&written, &mut worker)
                        .await?
                        .into_keys()
                        .map(|symptom| (symptom, index)),
                );
            }
            Ok(shown)
        });
    }
    let mut sightings = BTreeMap::new();
    while let Some(shown) = workers.join_next().await {
        for (symptom, index) in shown
            .map_err(|cause| Error::Breakdown(format!("a worker of the kit failed: {cause}")))??
        {
            let sighting = sightings.entry(symptom).or_insert(Sighting { first: index, seen: 0 });
            *sighting = Sighting { first: sighting.first.min(index), seen: sighting.seen + 1 };
        }
    }
    Ok(sightings)
}

struct Shrinker<'a> {
    repertoire: &'a Repertoire,
    worker: Worker,
}

impl Shrinker<'_> {
    /// The smallest form of a sequence that still shows `symptom`, and all that this form shows.
    async fn shrink(
        &mut self,
        mut tree: impl ValueTree<Value = Sequence>,
        symptom: &Symptom,
    ) -> Result<(Sequence, Symptoms)> {
        let mut smallest = (tree.current(), Symptoms::new());
        // Many shrinking steps leave the text as it was, and need no playing.
        let mut tried: HashMap<String, Symptoms> = HashMap::new();
        while tried.len() < MOST_TRIALS {
            let sequence = tree.current();
            let written = self.repertoire.as_finding(&sequence, "fuzz/trial", symptom.rule);
            if !tried.contains_key(&written.text) {
                let shown = symptom::of(&written, &mut self.worker).await?;
                tried.insert(written.text.clone(), shown);
            }
            let shown = &tried[&written.text];
            let still_shows = shown.contains_key(symptom);
            if still_shows {
                smallest = (sequence, shown.clone());
            }
            if !(if still_shows { tree.simplify() } else { tree.complicate() }) {
                break;
            }
        }
        Ok(smallest)
    }
}
