//! Changing who may handle an open task.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{
    Action, Engine,
    variables::{SUBMIT_TYPE, TRANSFER, TRANSFER_HISTORY},
};
use crate::{
    Error, Result,
    model::{EventKind, Id, State, Task, Time, Variables},
    rules::actor::{self, ActorId},
};

/// One actor's place on a task going to another.
pub(crate) struct Transfer<'a> {
    pub from: ActorId,
    pub to: ActorId,
    pub reason: &'a str,
}

impl Engine {
    /// Lets `actors` handle an open task too.
    ///
    /// An `operator` must be one of its actors, `flow.auto` or `flow.admin`. `None` is the host itself.
    pub async fn add_actors(
        &self,
        task_id: Id,
        operator: Option<&str>,
        actors: &[String],
    ) -> Result<()> {
        let operator = operator.map(|it| ActorId::required("operator", it)).transpose()?;
        let action = self.action();
        action.run(action.add_actors(task_id, operator.as_ref(), actors)).await
    }

    /// Takes `actors` off an open task, unless nobody would be left. Strangers are ignored.
    ///
    /// `operator` must be one of those taken off, or be `flow.auto` or `flow.admin`.
    pub async fn remove_actors(
        &self,
        task_id: Id,
        operator: &str,
        actors: &[String],
    ) -> Result<()> {
        let (action, operator) = (self.action(), ActorId::required("operator", operator)?);
        action.run(action.remove_actors(task_id, &operator, actors)).await
    }

    /// Puts `to` in the place of `from` on an open task, and notes it in the task's variables.
    ///
    /// `operator` must be `from`, `flow.auto` or `flow.admin`. `reason` may be empty.
    pub async fn transfer(
        &self,
        task_id: Id,
        operator: &str,
        from: &str,
        to: &str,
        reason: &str,
    ) -> Result<()> {
        let (action, operator) = (self.action(), ActorId::required("operator", operator)?);
        let (from, to) = (ActorId::required("fromActor", from)?, ActorId::required("toActor", to)?);
        action.run(action.transfer(task_id, &operator, Transfer { from, to, reason })).await
    }
}

impl Action<'_> {
    /// See [`Engine::add_actors`].
    pub async fn add_actors(
        &self,
        task_id: Id,
        operator: Option<&ActorId>,
        actors: &[String],
    ) -> Result<()> {
        let task = self.locked_task(task_id).await?;
        if operator.is_some_and(|operator| !operator.may_act_among(&task.actors)) {
            return Err(Error::forbidden("无权限添加该任务参与人"));
        }
        require_open(&task, "添加参与人")?;
        self.engine.repository().add_task_actor(task_id, actors).await
    }

    /// See [`Engine::remove_actors`].
    pub async fn remove_actors(
        &self,
        task_id: Id,
        operator: &ActorId,
        actors: &[String],
    ) -> Result<()> {
        let task = self.locked_task(task_id).await?;
        let named: HashSet<_> = actors.iter().filter_map(|it| actor::named(it)).collect();
        let forbidden = || Error::forbidden("无权限摘除该任务参与人");
        if !operator.is_privileged() && !named.contains(&**operator) {
            return Err(forbidden());
        }
        require_open(&task, "摘除参与人")?;
        // A legacy row may be padded, and then goes too, or blank, and then is nobody.
        let people = task.actors.into_iter().filter(|row| actor::named(row).is_some());
        let (leaving, staying): (Vec<_>, Vec<_>) =
            people.partition(|row| named.contains(row.trim()));
        if leaving.is_empty() {
            return Ok(());
        }
        // Otherwise a stranger could remove anyone, just by listing their own id too.
        if !operator.may_act_among(&actor::normalise(&leaving)) {
            return Err(forbidden());
        }
        if staying.is_empty() {
            return Err(Error::conflict("至少需保留一名参与人"));
        }
        self.engine.repository().remove_task_actor(task_id, &leaving).await
    }

    /// See [`Engine::transfer`].
    pub async fn transfer(
        &self,
        task_id: Id,
        operator: &ActorId,
        transfer: Transfer<'_>,
    ) -> Result<()> {
        let mut task = self.locked_task(task_id).await?;
        if *operator != transfer.from && !operator.is_privileged() {
            return Err(Error::forbidden("无权限转办该任务"));
        }
        require_open(&task, "转办")?;
        let (from, to) = ([transfer.from.to_string()], [transfer.to.to_string()]);
        if !task.actors.contains(&from[0]) {
            return Err(Error::conflict("原办理人不是该任务参与人"));
        }
        if task.actors.contains(&to[0]) {
            return Err(Error::conflict("目标人已是该任务参与人"));
        }

        let (repository, now) = (self.engine.repository(), self.engine.now());
        // Adding comes first: if a write fails with nothing to roll it back, the task has an actor.
        repository.add_task_actor(task_id, &to).await?;
        repository.remove_task_actor(task_id, &from).await?;
        task.actors.retain(|actor| *actor != from[0]);
        task.actors.extend(to);
        transfer.note(&mut task.variables, operator, now);
        task.audit.touch(operator, now);
        repository.update_task(&task).await?;
        self.raise(EventKind::TaskTransfer, task_id, || {
            [
                ("instanceId", task.instance_id.into()),
                ("taskId", task_id.into()),
                ("fromActor", transfer.from.to_string().into()),
                ("toActor", transfer.to.to_string().into()),
                ("operator", operator.to_string().into()),
            ]
        });
        Ok(())
    }

    /// Locks a task's instance, then reads the task.
    async fn locked_task(&self, id: Id) -> Result<Task> {
        actor::require_task_id(id)?;
        let instance = self.engine.repository().lock_instance_of_task(id).await?;
        let task = instance.into_iter().flat_map(|it| it.tasks).find(|task| task.id == id);
        task.ok_or_else(|| Error::not_found("任务不存在"))
    }
}

impl Transfer<'_> {
    /// Records this transfer in a task's variables.
    fn note(&self, variables: &mut Variables, operator: &str, now: Time) {
        let (from, to, reason) = (&*self.from, &*self.to, self.reason.trim());
        let comment = match reason {
            "" => format!("{from} 转办给 {to}"),
            _ => format!("{from} 转办给 {to}（{reason}）"),
        };
        variables.insert(SUBMIT_TYPE.to_owned(), TRANSFER.into());
        variables.insert("tf_transferTo".to_owned(), to.into());
        variables.insert("tf_transferReason".to_owned(), reason.into());
        variables.insert("tf_approvalComment".to_owned(), comment.into());
        let entry = json!({
            "submitType": TRANSFER,
            "fromActor": from,
            "toActor": to,
            "reason": reason,
            "time": now.whole_seconds(),
            "operator": operator,
        });
        match variables.entry(TRANSFER_HISTORY).or_insert(Value::Null) {
            Value::Array(history) => history.push(entry),
            other => *other = Value::Array(vec![entry]),
        }
    }
}

fn require_open(task: &Task, verb: &str) -> Result<()> {
    match task.state {
        State::DOING => Ok(()),
        _ => Err(Error::conflict(format!("任务非进行中，不可{verb}"))),
    }
}
