//! Finishing a task, and the ways on from it.

use super::{
    countersign::turn_of,
    expiry::expiry,
    route::Step,
    run::{Finished, Run},
    variables::{self, CC_ON_EXECUTE, IS_FIRST, NEXT_ACTORS, SUBMIT_TYPE, USER_ID, people},
};
use crate::{
    Error, Result,
    flow::Node,
    model::{Audit, State, Task, Variables},
    rules::actor::ActorId,
    spi::Phase,
};

const NO_PARENT: &str = "上一步任务ID为空，无法驳回至上一步处理";
const PARENT_OUT_OF_REACH: &str =
    "无法驳回至上一步处理，请确认上一步骤并非fork、join、suprocess以及会签任务";

/// Where to go once a task is complete.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Route<'a> {
    /// Along its node's edges.
    Onward,
    /// Nowhere: the instance is rejected.
    End,
    Node(&'a str),
    /// Back to the task before it.
    Parent,
    /// Back to the flow's first tasks.
    First,
}

impl<'a> Route<'a> {
    /// To the node of this id or, if it is blank, back to the parent.
    pub fn to_node(id: &'a str) -> Self {
        if id.trim().is_empty() { Self::Parent } else { Self::Node(id) }
    }

    /// The `submitType` that a route which refuses the work stands for.
    fn refusal(self) -> Option<i64> {
        match self {
            Self::Onward | Self::Node(_) => None,
            Self::End => Some(variables::REJECT),
            Self::Parent => Some(variables::ROLLBACK),
            Self::First => Some(variables::BACK_TO_FIRST),
        }
    }
}

/// Refuses unless the task is open, its instance is running and `operator` may act on it.
pub(crate) fn check_may_complete(instance: State, task: &Task, operator: &ActorId) -> Result<()> {
    if task.state != State::DOING {
        Err(no_open_task())
    } else if !operator.may_act_among(&task.actors) {
        Err(Error::forbidden("当前参与者不能执行该流程任务"))
    } else if instance != State::DOING {
        Err(Error::conflict("流程实例非进行中，无法办理任务"))
    } else {
        Ok(())
    }
}

pub(super) fn no_open_task() -> Error {
    Error::conflict("没有进行中的流程任务")
}

impl<'a> Run<'a> {
    /// Completes the task at `place` in the instance, takes `route`, and stores the result.
    pub async fn complete(
        mut self,
        place: usize,
        mut args: Variables,
        route: Route<'_>,
    ) -> Result<()> {
        let flow = self.flow;
        // A redeploy may have removed the node. Its task can then still jump or reject.
        let node = flow.require_node(&self.instance.tasks[place].task_name);
        if let Some(properties) = node.as_ref().ok().and_then(|node| node.task()) {
            properties.drop_protected_fields(&mut args);
        }
        let mut copies = people(&args, CC_ON_EXECUTE);
        if !matches!(route, Route::Onward) {
            copies.clear();
        }
        self.finish(place, args, route).await?;
        if !matches!(route, Route::Onward) {
            self.call_off_vote(place);
        }

        match route {
            Route::Onward => {
                let node = node?;
                self.intercept(Phase::Post, node).await?;
                if self.countersign_is_over(node, place).await? {
                    self.travel(flow.successors(node).map(Step::Enter)).await?;
                }
            }
            Route::End => {
                self.abandon(|_| true);
                self.end(State::REJECTED);
            }
            Route::Node(id) => self.travel([Step::Return(flow.require_node(id)?)]).await?,
            Route::Parent => self.reopen_parent(node?, place)?,
            Route::First => self.travel(flow.successors(flow.start()).map(Step::Return)).await?,
        }
        self.store(&copies).await
    }

    async fn finish(&mut self, place: usize, mut args: Variables, route: Route<'_>) -> Result<()> {
        self.submit_type = variables::submit_type(&args);
        self.next_actors = people(&args, NEXT_ACTORS);
        if self.submit_type == Some(variables::DISAGREE) {
            args.insert(variables::DISAGREE_FLAG.to_owned(), 1.into());
        }
        self.context.remove(SUBMIT_TYPE);
        for (key, value) in &args {
            variables::set(&mut self.context, key, value);
            if variables::outlives_task(key) {
                self.keep(key, value);
            }
        }
        let user = variables::of_user(self.engine, self.operator).await?;

        let task = &mut self.instance.tasks[place];
        args.retain(|key, _| !variables::is_engines_own(key));
        task.variables.extend(args);
        if variables::is_first(task) {
            // Who gets the task back on a rollback, so a caller's own word for it does not count.
            task.variables.remove(USER_ID);
            task.variables.extend(user.get(USER_ID).map(|id| (USER_ID.to_owned(), id.clone())));
        }
        task.state = State::DONE;
        task.operator = Some(self.operator.to_string());
        task.finish_time = Some(self.now);
        task.audit.touch(self.operator, self.now);
        self.parent_id = task.id;
        self.context.extend(user);

        let submit_type = self.submit_type.or(route.refusal());
        let rejected = route.refusal().is_some() || submit_type.is_some_and(variables::is_refusal);
        self.changes.finished = Some(Finished { place, rejected, submit_type });
        Ok(())
    }

    fn reopen_parent(&mut self, leaving: &Node, place: usize) -> Result<()> {
        let tasks = &self.instance.tasks;
        let parent = tasks.iter().find(|task| Some(task.id) == tasks[place].parent_id);
        let parent = parent.ok_or_else(|| Error::conflict(NO_PARENT))?;
        let node = self.flow.node(&parent.task_name);
        // A loop leads back to a sequence's own node, but a reopened row has no roster and would end it.
        let node = node
            .filter(|node| turn_of(&tasks[place]) == 0 && self.flow.can_roll_back(leaving, node))
            .ok_or_else(|| Error::conflict(PARENT_OUT_OF_REACH))?;

        // A first task is usually submitted by `flow.auto`, on behalf of the initiator.
        let is_first = variables::is_first(parent);
        let handler = if is_first {
            let recorded = parent.variables.get(USER_ID).and_then(ActorId::single);
            recorded.or_else(|| ActorId::new(self.instance.operator.as_deref()?))
        } else {
            parent.operator.as_deref().and_then(ActorId::new)
        };
        let actors = match handler.ok_or_else(|| Error::conflict(NO_PARENT))? {
            // Nobody reads the todo list of `flow.auto` or `flow.admin`.
            system if system.is_privileged() && !parent.actors.is_empty() => parent.actors.clone(),
            person => vec![person.to_string()],
        };

        let mut variables = parent.variables.clone();
        variables.retain(|key, _| variables::survives_rollback(key));
        variables.insert(IS_FIRST.to_owned(), is_first.into());
        let expression = leaving.task().and_then(|properties| properties.expire_time.as_deref());
        let row = self.row(node, actors);
        let reopened = Task {
            task_type: parent.task_type,
            perform_type: parent.perform_type,
            form_key: parent.form_key.clone(),
            parent_id: Some(parent.parent_id.unwrap_or_default()),
            expire_time: expiry(expression, &variables, self.now),
            variables,
            audit: Audit { create_user: parent.audit.create_user.clone(), ..row.audit },
            ..row
        };
        self.add_task(reopened)
    }
}
