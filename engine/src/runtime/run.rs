//! One move of one instance, worked out in memory.

use serde_json::Value;

use super::{
    Action, Engine,
    expiry::expiry,
    route::Step,
    variables::{self, IS_FIRST},
};
use crate::{
    Result,
    flow::{Flow, Node, TaskNode},
    model::{Audit, Define, Id, Instance, State, Task, Time, Variables},
    rules::actor::ActorId,
    spi::Execution,
};

/// Every check and handler runs against the instance in memory, and [`store`](Self::store) then
/// writes what changed. So a refusal loses no task even where nothing can be rolled back.
pub(super) struct Run<'a> {
    pub action: &'a Action<'a>,
    pub engine: &'a Engine,
    pub define: &'a Define,
    pub flow: &'a Flow,
    pub instance: &'a mut Instance,
    pub operator: &'a ActorId,
    pub now: Time,
    pub context: Variables,
    /// From this call's arguments only, like `next_actors`: an earlier call's must not steer it.
    pub submit_type: Option<i64>,
    pub next_actors: Vec<String>,
    /// The parent of the tasks it creates.
    pub parent_id: Id,
    pub changes: Changes,
}

/// What is yet to be written. Tasks go by their place in the instance.
#[derive(Default)]
pub(super) struct Changes {
    pub first_new_task: usize,
    pub finished: Option<Finished>,
    pub abandoned: Vec<usize>,
    pub instance: bool,
    /// If the instance ended, how many tasks it had then, which places the event among theirs.
    pub ended_at: Option<usize>,
}

pub(super) struct Finished {
    pub place: usize,
    pub rejected: bool,
    pub submit_type: Option<i64>,
}

impl<'a> Run<'a> {
    pub fn new(
        action: &'a Action<'a>,
        define: &'a Define,
        flow: &'a Flow,
        instance: &'a mut Instance,
        operator: &'a ActorId,
    ) -> Self {
        Self {
            action,
            engine: action.engine,
            define,
            flow,
            operator,
            now: action.engine.now(),
            context: instance.variables.clone(),
            submit_type: None,
            next_actors: Vec::new(),
            parent_id: Id::UNSET,
            changes: Changes { first_new_task: instance.tasks.len(), ..Changes::default() },
            instance,
        }
    }

    /// Leaves the start node of a new instance.
    pub async fn start(mut self, first_actors: Vec<String>) -> Result<()> {
        self.submit_type = variables::submit_type(&self.context);
        self.next_actors = first_actors;
        self.travel([Step::Enter(self.flow.start())]).await?;
        self.store(&[]).await
    }

    pub fn execution<'s>(&'s self, node_id: &'s str) -> Execution<'s> {
        Execution {
            instance: self.instance,
            node_id,
            operator: self.operator,
            context: &self.context,
        }
    }

    /// Sets a variable of the instance. An unchanged value costs no write.
    pub fn keep(&mut self, key: &str, value: &Value) {
        self.changes.instance |= variables::set(&mut self.instance.variables, key, value);
    }

    /// A row of any node, not yet added to the instance.
    pub fn row(&self, node: &Node, actors: Vec<String>) -> Task {
        Task {
            instance_id: self.instance.id,
            task_name: node.id.clone(),
            display_name: node.label.clone(),
            parent_id: Some(self.parent_id),
            variables: Variables::from_iter([(IS_FIRST.to_owned(), node.is_first.into())]),
            actors,
            audit: Audit::created(self.operator, self.now),
            ..Task::default()
        }
    }

    pub fn task_row(&self, node: &Node, properties: &TaskNode, actors: Vec<String>) -> Task {
        let expression = properties.expire_time.as_deref();
        Task {
            task_type: properties.task_type,
            perform_type: properties.countersign.is_some().into(),
            form_key: properties.form.clone(),
            expire_time: expiry(expression, &self.instance.variables, self.now),
            ..self.row(node, actors)
        }
    }

    pub fn add_task(&mut self, task: Task) -> Result<()> {
        self.instance.tasks.push(task);
        self.action.budget.spend_task()
    }

    /// Abandons the open tasks for which `is_meant` holds.
    pub fn abandon(&mut self, is_meant: impl Fn(&Task) -> bool) {
        for (place, task) in self.instance.tasks.iter_mut().enumerate() {
            if task.state == State::DOING && is_meant(task) {
                task.state = State::ABANDONED;
                task.audit.touch(self.operator, self.now);
                self.changes.abandoned.push(place);
            }
        }
    }

    /// Ends the instance, unless another branch of this call has.
    pub fn end(&mut self, state: State) {
        if self.changes.ended_at.is_none() {
            self.instance.state = state;
            self.changes.instance = true;
            self.changes.ended_at = Some(self.instance.tasks.len());
        }
    }
}
