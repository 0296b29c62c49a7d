//! Taking back an instance that is still running.

use super::{Action, Engine};
use crate::{
    Error, Result,
    model::{EventKind, Id, Instance, State},
    rules::actor::ActorId,
};

impl Engine {
    /// Withdraws a running instance and its open tasks.
    ///
    /// `operator` must be the initiator, an actor of an open task, `flow.auto` or `flow.admin`.
    pub async fn withdraw(&self, instance_id: Id, operator: &str) -> Result<()> {
        let (action, operator) = (self.action(), ActorId::required("operator", operator)?);
        action.run(action.withdraw(instance_id, &operator)).await
    }
}

impl Action<'_> {
    /// See [`Engine::withdraw`].
    pub async fn withdraw(&self, instance_id: Id, operator: &ActorId) -> Result<()> {
        let mut instance = self.locked_instance(instance_id).await?;
        // The update cascades to the tasks it carries, so it carries only the open ones.
        instance.tasks.retain(|task| task.state == State::DOING);
        let is_entitled = operator.is_privileged()
            || instance.operator.as_deref() == Some(operator)
            || instance.tasks.iter().any(|task| operator.may_act_among(&task.actors));
        if !is_entitled {
            return Err(Error::forbidden("无权限撤回该流程实例"));
        }
        if instance.state != State::DOING {
            return Err(Error::conflict("流程实例非进行中，无法撤回"));
        }

        let now = self.engine.now();
        instance.state = State::WITHDRAWN;
        instance.audit.touch(operator, now);
        for task in &mut instance.tasks {
            task.state = State::WITHDRAWN;
            task.audit.touch(operator, now);
        }
        self.engine.repository().update_instance(&instance).await?;
        self.raise(EventKind::TaskWithdraw, instance_id, || {
            [("instanceId", instance_id.into()), ("operator", operator.to_string().into())]
        });
        Ok(())
    }

    /// Locks an instance, then reads it.
    pub async fn locked_instance(&self, id: Id) -> Result<Instance> {
        self.engine.repository().lock_instance(id).await?;
        let instance = self.engine.repository().find_instance_by_id(id).await?;
        instance.ok_or_else(|| Error::not_found("流程实例不存在"))
    }
}
