//! Tasks together with their actors.

use super::{
    Row, SqlRepository,
    records::{LIST_BATCH, columns},
    statement::Statement,
};
use crate::{
    Result,
    model::{Id, Instance, State, Task, TaskActor},
    rules::{
        columns::{Cell, Kind, Record},
        filter::Test,
        selection::is_at_one_of,
    },
};

impl SqlRepository {
    /// The tasks, as `t`, that `restriction` picks.
    pub(super) async fn tasks(&self, restriction: Statement) -> Result<Vec<Task>> {
        let select = format!(
            "SELECT {}, a.actor_id, a.id FROM wf_process_task t {}",
            columns::<Task>("t"),
            self.dialect.join_actors(),
        );
        // Ordered here, because MySQL would sort the joined documents through a temporary table.
        let mut rows = Vec::new();
        for mut row in self.fetch(self.sql(select).append(&restriction)).await? {
            let (actor_row_id, actor): (Option<Id>, Option<String>) =
                (row.take_last()?, row.take_last()?);
            rows.push(((row.id(), actor_row_id), actor, row));
        }
        rows.sort_by_key(|(order, ..)| *order);

        let mut tasks = Vec::<Task>::new();
        for ((id, _), actor, mut row) in rows {
            match tasks.last_mut() {
                Some(task) if Some(task.id) == id => task.actors.extend(actor),
                _ => tasks.push(Task { actors: Vec::from_iter(actor), ..Task::read(&mut row)? }),
            }
        }
        Ok(tasks)
    }

    pub(super) async fn tasks_of(&self, instance_id: Id) -> Result<Vec<Task>> {
        self.tasks(self.sql(" WHERE t.process_instance_id = ?").bind(&instance_id)).await
    }

    pub(super) async fn tasks_in(
        &self,
        state: State,
        instance_id: Id,
        names: &[String],
    ) -> Result<Vec<Task>> {
        let restriction = self.sql(" WHERE t.process_instance_id = ? AND t.task_state = ?");
        let mut tasks = self.tasks(restriction.bind(&instance_id).bind(&state)).await?;
        tasks.retain(|task| is_at_one_of(task, names));
        Ok(tasks)
    }

    pub(super) async fn with_tasks(&self, instance: Option<Instance>) -> Result<Option<Instance>> {
        let Some(instance) = instance else { return Ok(None) };
        Ok(Some(Instance { tasks: self.tasks_of(instance.id).await?, ..instance }))
    }

    /// Makes `actors` the only actor rows of `tasks`, which are as the caller gave them to be saved.
    pub(super) async fn give_actors(&self, tasks: &[Task], actors: &[TaskActor]) -> Result<()> {
        // Nothing can refer to an id that has only just been generated.
        let given = tasks.iter().filter(|task| task.id != Id::UNSET);
        for ids in Vec::from_iter(given.map(|task| Cell::Integer(task.id.0))).chunks(LIST_BATCH) {
            let stale = self.sql("DELETE FROM wf_process_task_actor WHERE 1 = 1");
            self.execute(stale.and_passes(
                "process_task_id",
                Kind::Integer,
                &Test::In(ids.to_vec()),
            ))
            .await?;
        }
        self.insert_generated(actors).await
    }

    /// The `actor_id` of the rows of `R` that refer to a parent, in the order added.
    pub(super) async fn people<R: Record>(&self, parent: &str, id: Id) -> Result<Vec<String>> {
        let select = format!("SELECT actor_id FROM {} WHERE {parent} = ? ORDER BY id", R::TABLE);
        self.fetch_as(self.sql(select).bind(&id), Row::take).await
    }
}
