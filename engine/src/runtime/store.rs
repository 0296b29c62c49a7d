//! Writing a move, and raising its events.

use std::mem;

use super::run::Run;
use crate::{
    Result,
    model::{CcRecord, EventKind, State, Task, TaskActor},
    rules::limits,
    spi::Phase,
};

impl Run<'_> {
    /// Writes what changed, then copies the instance to `copies`.
    pub async fn store(mut self, copies: &[String]) -> Result<()> {
        self.add_agents().await;
        if self.engine.0.transactions.is_none() {
            self.check_fit(copies)?;
        }
        // New tasks go first: if a write fails with nothing to roll it back, no work has vanished.
        self.save_new_tasks().await?;
        if self.changes.instance || !self.changes.abandoned.is_empty() {
            self.update_instance().await?;
        } else if let Some(finished) = &self.changes.finished {
            self.engine.repository().update_task(&self.instance.tasks[finished.place]).await?;
        }
        self.raise_events();
        self.action.copy_locked(self.instance.id, self.operator, copies).await?;
        self.intercept_creations().await
    }

    async fn save_new_tasks(&mut self) -> Result<()> {
        let tasks = &mut self.instance.tasks[self.changes.first_new_task..];
        tasks.iter_mut().for_each(|task| task.id = self.engine.next_id());
        let ids = self.engine.repository().save_tasks(tasks).await?;
        tasks.iter_mut().zip(ids).for_each(|(task, id)| task.id = id);
        Ok(())
    }

    /// Refuses now what the tables would refuse half way, when nothing could undo the first half.
    fn check_fit(&self, copies: &[String]) -> Result<()> {
        let tasks = &self.instance.tasks;
        limits::check(&*self.instance, |column| column.updated)?;
        if let Some(finished) = &self.changes.finished {
            limits::check(&tasks[finished.place], |column| column.updated)?;
        }
        for task in &tasks[self.changes.first_new_task..] {
            limits::check(task, |_| true)?;
            for actor in task.actors.iter().cloned() {
                limits::check(&TaskActor { actor, ..TaskActor::default() }, |_| true)?;
            }
        }
        let copy = |actor| CcRecord { actor, ..CcRecord::default() };
        copies.iter().cloned().map(copy).try_for_each(|copy| limits::check(&copy, |_| true))
    }

    /// The update cascades to every task it carries, so it carries only those this move closed.
    async fn update_instance(&mut self) -> Result<()> {
        self.instance.audit.touch(self.operator, self.now);
        let finished = self.changes.finished.iter().map(|finished| &finished.place);
        let places = Vec::from_iter(finished.chain(&self.changes.abandoned).copied());
        let mut all = mem::take(&mut self.instance.tasks);
        self.instance.tasks.extend(places.iter().map(|&place| mem::take(&mut all[place])));
        let (repository, instance) = (self.engine.repository(), &*self.instance);
        match self.changes.finished {
            Some(_) => repository.update_task_and_instance(&instance.tasks[0], instance).await?,
            None => repository.update_instance(instance).await?,
        }
        for (place, task) in places.into_iter().zip(self.instance.tasks.drain(..)) {
            all[place] = task;
        }
        self.instance.tasks = all;
        Ok(())
    }

    fn raise_events(&self) {
        let (instance_id, tasks) = (self.instance.id, &self.instance.tasks);
        if let Some(finished) = &self.changes.finished {
            let task_id = tasks[finished.place].id;
            let kind =
                if finished.rejected { EventKind::TaskReject } else { EventKind::TaskComplete };
            self.action.raise(kind, task_id, || {
                [
                    ("instanceId", instance_id.into()),
                    ("taskId", task_id.into()),
                    ("operator", self.operator.to_string().into()),
                    ("submitType", finished.submit_type.into()),
                ]
            });
        }
        let end = self.changes.ended_at.unwrap_or(tasks.len());
        self.announce(&tasks[self.changes.first_new_task..end]);
        if self.changes.ended_at.is_some() {
            self.action.raise(EventKind::InstanceEnd, instance_id, || {
                [("instanceId", instance_id.into()), ("state", self.instance.state.0.into())]
            });
        }
        self.announce(&tasks[end..]);
    }

    fn announce(&self, new_tasks: &[Task]) {
        for task in new_tasks.iter().filter(|task| task.state == State::DOING) {
            self.action.raise(EventKind::TaskStart, task.id, || {
                [
                    ("instanceId", task.instance_id.into()),
                    ("taskId", task.id.into()),
                    ("actors", task.actors.clone().into()),
                ]
            });
        }
    }

    /// Adds the new tasks back one by one, so that each is the instance's last when its turn comes.
    async fn intercept_creations(&mut self) -> Result<()> {
        let interceptors = &self.engine.0.creation_interceptors;
        if interceptors.is_empty() {
            return Ok(());
        }
        for task in self.instance.tasks.split_off(self.changes.first_new_task) {
            let open_node = (task.state == State::DOING).then(|| task.task_name.clone());
            self.instance.tasks.push(task);
            let Some(node_id) = open_node else { continue };
            for (_, interceptor) in interceptors {
                interceptor.intercept(Phase::Create, self.execution(&node_id)).await?;
            }
        }
        Ok(())
    }
}
