//! Adding agents to new tasks. Every path that creates a task passes through here.

use std::sync::atomic::Ordering;

use super::{Engine, action::without_panic, run::Run};
use crate::{
    Result,
    model::{State, Time},
    rules::{actor, surrogate},
    spi::with_tx,
};

impl Run<'_> {
    /// An agent joins the delegator's own row, so on a countersign node they add no vote.
    pub async fn add_agents(&mut self) {
        if !self.engine.0.apply_surrogates.load(Ordering::Relaxed) {
            return;
        }
        let process_name = self.flow.name.as_deref().unwrap_or(self.define.name.trim());
        for task in &mut self.instance.tasks[self.changes.first_new_task..] {
            if task.state == State::DOING && !task.actors.is_empty() {
                let agents = agents(self.engine, &task.actors, process_name, self.now).await;
                let added = actor::newcomers(task.actors.iter().map(String::as_str), &agents);
                task.actors.extend(added);
            }
        }
    }
}

async fn agents(engine: &Engine, actors: &[String], process_name: &str, now: Time) -> Vec<String> {
    if let Some(applier) = &engine.0.surrogate_applier {
        return harmless(engine, async { applier.agents(actors, process_name, now).await }).await;
    }
    let mut agents = Vec::new();
    let Some(extension) = engine.extension() else { return agents };
    for actor in actors {
        let lookup = async { extension.get_surrogate(actor, process_name, Some(now)).await };
        // Judged again, so that a host's own repository cannot widen a grant.
        let row = harmless(engine, lookup).await.filter(|row| {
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
    lookup: impl Future<Output = Result<T>> + Send,
) -> T {
    let outcome = match &engine.0.transactions {
        Some(transactions) if !transactions.survives_failed_reads() => {
            with_tx(&**transactions, without_panic(lookup)).await
        }
        _ => without_panic(lookup).await,
    };
    outcome.unwrap_or_else(|error| {
        tracing::warn!(%error, "a surrogate lookup failed, so it adds no agent");
        T::default()
    })
}
