//! Adding agents to new tasks. Every path that creates a task passes through here.

use std::{collections::HashSet, sync::atomic::Ordering};

use super::{Engine, action::without_panic, run::Run};
use crate::{
    Result,
    model::{State, Task, Time},
    rules::{actor, surrogate},
    spi::with_tx,
};

/// From this many people on, asking who has delegated at all is cheaper than a lookup for each.
const CROWD: usize = 4;

impl Run<'_> {
    /// An agent joins the delegator's own row, so on a countersign node they add no vote.
    pub async fn add_agents(&mut self) {
        if !self.engine.0.apply_surrogates.load(Ordering::Relaxed) {
            return;
        }
        let process_name = self.flow.name.as_deref().unwrap_or(self.define.name.trim());
        let tasks = &mut self.instance.tasks[self.changes.first_new_task..];
        let delegators = possible_delegators(self.engine, tasks).await;
        for task in tasks {
            if task.state == State::DOING && !task.actors.is_empty() {
                let agents =
                    agents(self.engine, &task.actors, delegators.as_ref(), process_name, self.now)
                        .await;
                let added = actor::newcomers(task.actors.iter().map(String::as_str), &agents);
                task.actors.extend(added);
            }
        }
    }
}

/// Who in a crowd is worth a lookup. None means everyone.
async fn possible_delegators(engine: &Engine, tasks: &[Task]) -> Option<HashSet<String>> {
    let extension = engine.extension().filter(|_| engine.0.surrogate_applier.is_none())?;
    if tasks.iter().map(|task| task.actors.len()).sum::<usize>() < CROWD {
        return None;
    }
    let people = Vec::from_iter(tasks.iter().flat_map(|task| &task.actors).cloned());
    let lookup = async { extension.find_possible_delegators(&people).await.map(Some) };
    harmless(engine, extension.guards_its_lookups(), lookup).await.map(HashSet::from_iter)
}

async fn agents(
    engine: &Engine,
    actors: &[String],
    delegators: Option<&HashSet<String>>,
    process_name: &str,
    now: Time,
) -> Vec<String> {
    if let Some(applier) = &engine.0.surrogate_applier {
        return harmless(engine, false, async { applier.agents(actors, process_name, now).await })
            .await;
    }
    let mut agents = Vec::new();
    let Some(extension) = engine.extension() else { return agents };
    for actor in actors {
        if delegators.is_some_and(|delegators| !delegators.contains(actor)) {
            continue;
        }
        let lookup = async { extension.get_surrogate(actor, process_name, Some(now)).await };
        // Judged again, so that a host's own repository cannot widen a grant.
        let row = harmless(engine, extension.guards_its_lookups(), lookup).await.filter(|row| {
            let scope = row.process_name.as_deref().unwrap_or_default();
            surrogate::in_force([row], &row.operator, scope, now).is_some()
        });
        agents.extend(row.map(|row| row.surrogate));
    }
    agents
}

/// Runs a lookup whose failure must not stop the task. Where a failed statement would spoil the
/// whole transaction, it gets a nested one.
async fn harmless<T: Default + Send>(
    engine: &Engine,
    is_guarded: bool,
    lookup: impl Future<Output = Result<T>> + Send,
) -> T {
    let outcome = match &engine.0.transactions {
        Some(transactions) if !is_guarded && !transactions.survives_failed_reads() => {
            with_tx(&**transactions, without_panic(lookup)).await
        }
        _ => without_panic(lookup).await,
    };
    outcome.unwrap_or_else(|error| {
        tracing::warn!(%error, "a surrogate lookup failed, so it adds no agent");
        T::default()
    })
}
