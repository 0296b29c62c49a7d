//! What one call may use up, over all the moves that it makes.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::{Result, limits};

#[derive(Default)]
pub(super) struct Budget {
    steps: AtomicUsize,
    tasks: AtomicUsize,
    actors: AtomicUsize,
}

impl Budget {
    pub fn spend_steps(&self, count: usize) -> Result<()> {
        let what = "流程可能有不含任务节点的循环: 单次调用经过的节点数";
        limits::check(what, add(&self.steps, count), limits::STEPS_PER_CALL)
    }

    pub fn spend_task(&self) -> Result<()> {
        limits::check("单次调用创建的任务数", add(&self.tasks, 1), limits::TASKS_PER_CALL)
    }

    pub fn spend_actors(&self, count: usize) -> Result<()> {
        limits::check("单次调用指派的参与者人次", add(&self.actors, count), limits::ACTORS_PER_CALL)
    }
}

fn add(spent: &AtomicUsize, count: usize) -> usize {
    spent.fetch_add(count, Relaxed) + count
}
