//! The entry points, as they run inside an action.

use serde_json::Value;

use super::{
    Action, Route,
    complete::{check_may_complete, no_open_task},
    expiry::expiry,
    run::Run,
    variables::{self, CC_ON_START, NEXT_ACTORS, NEXT_ACTORS_ON_START, SUBMIT_TYPE, people},
};
use crate::{
    Error, Result,
    flow::Flow,
    limits,
    model::{Audit, Define, EventKind, Id, Instance, State, Task, Variables},
    rules::actor::{self, ActorId},
};

const AUTOMATIC_OPERATOR: &str = "flow.auto";

impl Action<'_> {
    /// See [`Engine::start`](super::Engine::start).
    pub async fn start(&self, define_id: Id, operator: &str, args: Variables) -> Result<Instance> {
        let operator = check_call(operator, &args)?;
        let define = self.enabled_define(define_id).await?;
        let flow = self.engine.flow(&define)?;
        let mut first_actors = people(&args, NEXT_ACTORS_ON_START);
        if first_actors.is_empty() {
            first_actors = people(&args, NEXT_ACTORS);
        }
        self.begin(&define, &flow, &operator, args, first_actors).await
    }

    /// See [`Engine::start_and_execute`](super::Engine::start_and_execute).
    pub async fn start_and_execute(
        &self,
        define_id: Id,
        operator: &str,
        mut args: Variables,
    ) -> Result<Instance> {
        let operator = check_call(operator, &args)?;
        let define = self.enabled_define(define_id).await?;
        let flow = self.engine.flow(&define)?;
        let mut instance = self.begin(&define, &flow, &operator, args.clone(), Vec::new()).await?;

        // `flow.auto` has no `u_*` of its own to lay over those that the caller may have made up.
        for (key, value) in args.iter_mut().filter(|(key, _)| variables::describes_user(key)) {
            *value = instance.variables.get(key).cloned().unwrap_or_default();
        }
        args.insert(SUBMIT_TYPE.to_owned(), variables::APPLY.into());
        if !people(&args, NEXT_ACTORS_ON_START).is_empty() {
            args.insert(NEXT_ACTORS.to_owned(), args[NEXT_ACTORS_ON_START].clone());
        }
        let automatic = check_call(AUTOMATIC_OPERATOR, &args)?;
        for place in 0..instance.tasks.len() {
            // Submitting one task may close another, or end the instance.
            let task = &mut instance.tasks[place];
            if task.state != State::DOING || instance.state != State::DOING {
                continue;
            }
            if !task.actors.iter().any(|actor| **actor == *operator) {
                let added = [operator.to_string()];
                self.engine.repository().add_task_actor(task.id, &added).await?;
                task.actors.extend(added);
            }
            Run::new(self, &define, &flow, &mut instance, &automatic)
                .complete(place, args.clone(), Route::Onward)
                .await?;
        }
        Ok(instance)
    }

    /// Completes a task, takes `route` from it, and returns the open tasks that this created.
    pub async fn complete(
        &self,
        task_id: Id,
        operator: &str,
        args: Variables,
        route: Route<'_>,
    ) -> Result<Vec<Task>> {
        let operator = check_call(operator, &args)?;
        let locked = self.engine.repository().lock_instance_of_task(task_id).await?;
        let mut instance = locked.ok_or_else(no_open_task)?;
        let place =
            instance.tasks.iter().rposition(|task| task.id == task_id).ok_or_else(no_open_task)?;
        check_may_complete(instance.state, &instance.tasks[place], &operator)?;
        let define = self.engine.repository().find_define_by_id(instance.define_id).await?;
        let define = define.ok_or_else(no_define)?;
        let flow = self.engine.flow(&define)?;

        let before = instance.tasks.len();
        Run::new(self, &define, &flow, &mut instance, &operator)
            .complete(place, args, route)
            .await?;
        Ok(instance.tasks.drain(before..).filter(|task| task.state == State::DOING).collect())
    }

    /// See [`Engine::copy_to`](super::Engine::copy_to).
    pub async fn copy_to(
        &self,
        instance_id: Id,
        creator: &str,
        actors: &[String],
    ) -> Result<Vec<String>> {
        let actors = actor::normalise(actors);
        if !actors.is_empty() {
            self.engine.repository().lock_instance(instance_id).await?;
        }
        self.copy_locked(instance_id, creator, &actors).await
    }

    /// The one way in for copies. The instance must be locked or new, since no unique key backs dedup.
    pub async fn copy_locked(
        &self,
        instance_id: Id,
        creator: &str,
        actors: &[String],
    ) -> Result<Vec<String>> {
        if actors.is_empty() {
            return Ok(Vec::new());
        }
        let repository = self.engine.repository();
        let added = repository.create_cc_instance_if_absent(instance_id, creator, actors).await?;
        for actor in &added {
            self.raise(EventKind::CcCreate, instance_id, || [("ccActorId", actor.as_str().into())]);
        }
        Ok(added)
    }

    async fn begin(
        &self,
        define: &Define,
        flow: &Flow,
        operator: &ActorId,
        mut variables: Variables,
        first_actors: Vec<String>,
    ) -> Result<Instance> {
        let now = self.engine.now();
        variables.extend(variables::of_user(self.engine, operator).await?);
        variables::add_title(&mut variables, &define.display_name, now);
        let mut instance = Instance {
            id: self.engine.next_id(),
            define_id: define.id,
            business_no: variables.get("BUSINESS_NO").and_then(Value::as_str).map(str::to_owned),
            operator: Some(operator.to_string()),
            expire_time: expiry(flow.expire_time.as_deref(), &variables, now),
            variables,
            audit: Audit::created(operator, now),
            ..Instance::default()
        };
        // Saved before the move is worked out, because handlers need its id.
        let id = self.engine.repository().save_instance(&instance).await?;
        instance.id = id;
        self.raise(EventKind::InstanceStart, id, || [("instanceId", id.into())]);
        let moved = async {
            self.copy_locked(id, operator, &people(&instance.variables, CC_ON_START)).await?;
            Run::new(self, define, flow, &mut instance, operator).start(first_actors).await
        }
        .await;
        if moved.is_err()
            && self.engine.0.transactions.is_none()
            && let Err(error) = self.abandon_if_taskless(id).await
        {
            tracing::warn!(%error, %id, "an instance that failed to start is still running");
        }
        moved.map(|()| instance)
    }

    /// Where a failed start cannot be rolled back, keeps its instance from running for ever.
    async fn abandon_if_taskless(&self, id: Id) -> Result<()> {
        let repository = self.engine.repository();
        let stored = repository.find_instance_by_id(id).await?;
        let Some(instance) = stored.filter(|it| it.tasks.is_empty()) else { return Ok(()) };
        repository.update_instance(&Instance { state: State::ABANDONED, ..instance }).await
    }

    async fn enabled_define(&self, id: Id) -> Result<Define> {
        let define = self.engine.repository().hold_define(id).await?.ok_or_else(no_define)?;
        if define.state == 1 { Ok(define) } else { Err(Error::conflict("流程定义已停用")) }
    }
}

fn no_define() -> Error {
    Error::not_found("没有流程定义")
}

fn check_call(operator: &str, args: &Variables) -> Result<ActorId> {
    limits::check_depth(args.values())?;
    ActorId::required("operator", operator)
}
