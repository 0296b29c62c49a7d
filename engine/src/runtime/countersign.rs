//! Opening a task node's rows, and telling when a countersign node is done.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    run::Run,
    variables::{self, DISAGREE_FLAG, MEMBER_COUNT, ROSTER, TURN, sequence_key},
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
        if task.countersign.is_some() {
            self.forget_dissent(node);
        }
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

    /// Clears the flag that an earlier vote at `node` raised, or it would decide the new vote too.
    fn forget_dissent(&mut self, node: &Node) {
        let dissents =
            |task: &Task| task.task_name == node.id && task.variables.contains_key(DISAGREE_FLAG);
        if self.context.contains_key(DISAGREE_FLAG) && self.instance.tasks.iter().any(dissents) {
            self.context.remove(DISAGREE_FLAG);
            self.instance.variables.remove(DISAGREE_FLAG);
            self.changes.instance = true;
        }
    }

    /// Abandons the other votes when the countersigner at `place` sends the work elsewhere. Left
    /// open, they would pass the node as if that person had agreed.
    pub fn call_off_vote(&mut self, place: usize) {
        let leaver = &self.instance.tasks[place];
        if leaver.perform_type == 1 {
            self.abandon(same_visit(leaver));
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

        let is_member = same_visit(&self.instance.tasks[place]);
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
        let turn = turn_of(&self.instance.tasks[place]);
        let finished = &mut self.instance.tasks[place].variables;
        let next = usize::try_from(turn).unwrap_or(usize::MAX).saturating_add(1);
        let roster_key = sequence_key(ROSTER, &node.id);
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
        row.variables.insert(sequence_key(TURN, &node.id), turn.into());
        row.variables.insert(sequence_key(MEMBER_COUNT, &node.id), roster.len().into());
        row.variables.insert(sequence_key(ROSTER, &node.id), roster.into());
        self.add_task(row)
    }
}

/// How many people of its sequence came before this row's.
pub(super) fn turn_of(task: &Task) -> u64 {
    task.variables.get(&sequence_key(TURN, &task.task_name)).and_then(Value::as_u64).unwrap_or(0)
}

/// Tells the rows of the same visit as `member`. They share their parent, which keeps forks and
/// loops apart.
fn same_visit(member: &Task) -> impl Fn(&Task) -> bool + use<> {
    let (parent_id, node_id) = (member.parent_id, member.task_name.clone());
    move |task| task.parent_id == parent_id && task.task_name == node_id
}
