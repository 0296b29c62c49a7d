//! Opening a task node's rows, and telling when a countersign node is done.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    run::Run,
    variables::{self, MEMBER_COUNT, ROSTER, TURN},
};
use crate::{
    Result,
    flow::{Completion, Node, TaskNode},
    model::{Id, State, Task},
    rules::actor,
};

/// A longer roster stays only on a sequence's first and newest rows. On every row, each step
/// would read back the square of its length.
const SHORT_ROSTER: usize = 32;

impl Run<'_> {
    /// Opens one row for all `actors`, one for each, or one for the first of a sequence.
    pub fn open_node(&mut self, node: &Node, task: &TaskNode, actors: Vec<String>) -> Result<()> {
        match &task.countersign {
            Some(countersign) if countersign.sequential => {
                self.open_turn(node, task, actors.into_iter().map(Value::from).collect(), 0)
            }
            Some(_) if !actors.is_empty() => actors
                .into_iter()
                .try_for_each(|actor| self.add_task(self.task_row(node, task, vec![actor]))),
            _ => self.add_task(self.task_row(node, task, actors)),
        }
    }

    /// Whether the token may leave `node` now that the task at `place` is finished. If so, what is
    /// left of this visit is abandoned; if not, a sequence gets its next row.
    pub async fn countersign_is_over(&mut self, node: &Node, place: usize) -> Result<bool> {
        let Some(properties) = node.task() else { return Ok(true) };
        let Some(countersign) = &properties.countersign else { return Ok(true) };
        let vetoed = countersign.completion == Completion::Veto
            && self.submit_type == Some(variables::DISAGREE);
        if countersign.sequential {
            return Ok(vetoed || !self.open_next_turn(node, properties, place)?);
        }

        // The rows of one visit share their parent, which keeps forks and loops apart.
        let parent_id = self.instance.tasks[place].parent_id;
        let is_member = |task: &Task| task.parent_id == parent_id && task.task_name == node.id;
        let members: Vec<_> = self.instance.tasks.iter().filter(|task| is_member(task)).collect();
        let count = |state| members.iter().filter(|task| task.state == state).count();
        let (open, finished) = (count(State::DOING), count(State::DONE));
        let over = match &countersign.completion {
            Completion::Everyone | Completion::Veto => vetoed || open == 0,
            Completion::Condition(_) if self.was_reopened(place, &members) => open == 0,
            Completion::Condition(condition) => {
                let mut context = self.context.clone();
                context.insert("nrOfInstances".to_owned(), members.len().into());
                context.insert("nrOfActivateInstances".to_owned(), open.into());
                context.insert("nrOfCompletedInstances".to_owned(), finished.into());
                self.engine.holds(condition, &context).await?
            }
        };
        if over {
            self.abandon(is_member);
        }
        Ok(over)
    }

    /// Whether the task at `place` came by rollback, after its visit had passed. Counting its vote
    /// again would overshoot a condition such as `== 2`, and the node would never end.
    fn was_reopened(&self, place: usize, members: &[&Task]) -> bool {
        let members: HashSet<Id> = members.iter().map(|task| task.id).collect();
        let earlier = &self.instance.tasks[..place];
        earlier.iter().any(|task| task.parent_id.is_some_and(|id| members.contains(&id)))
    }

    /// Opens the row of the next person in a sequence, and tells whether there was one.
    fn open_next_turn(&mut self, node: &Node, task: &TaskNode, place: usize) -> Result<bool> {
        let finished = &mut self.instance.tasks[place].variables;
        let turn = finished.get(&key(TURN, node)).and_then(Value::as_u64).unwrap_or(0);
        let next = usize::try_from(turn).unwrap_or(usize::MAX).saturating_add(1);
        let roster_key = key(ROSTER, node);
        let roster = finished.get(&roster_key).and_then(Value::as_array);
        let Some(roster) = roster.filter(|roster| next < roster.len()).cloned() else {
            return Ok(false);
        };
        if turn > 0 && roster.len() > SHORT_ROSTER {
            finished.remove(&roster_key);
        }
        self.open_turn(node, task, roster, next).map(|()| true)
    }

    fn open_turn(
        &mut self,
        node: &Node,
        task: &TaskNode,
        roster: Vec<Value>,
        turn: usize,
    ) -> Result<()> {
        let actors = actor::normalise(roster.get(turn).map(actor::text_of).as_slice());
        let mut row = self.task_row(node, task, actors);
        row.variables.insert(key(TURN, node), turn.into());
        row.variables.insert(key(MEMBER_COUNT, node), roster.len().into());
        row.variables.insert(key(ROSTER, node), roster.into());
        self.add_task(row)
    }
}

fn key(prefix: &str, node: &Node) -> String {
    format!("{prefix}_{}", node.id)
}
