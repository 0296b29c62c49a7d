//! Who gets a new task.

use super::run::Run;
use crate::{
    Result,
    flow::{Node, TaskNode},
    limits,
    rules::actor,
};

/// In `assignee`, stands for the initiator.
const APPLICANT: &str = "applicant";

impl Run<'_> {
    /// The people whom the call names, else the node's `assignee`, else its handler's.
    pub async fn assign(
        &self,
        node: &Node,
        properties: &TaskNode,
        to_initiator: bool,
    ) -> Result<Vec<String>> {
        let initiator = self.instance.operator.as_deref().unwrap_or_default();
        let named = if !self.next_actors.is_empty() {
            self.next_actors.clone()
        } else if to_initiator {
            vec![initiator.to_owned()]
        } else if !properties.assignee.is_empty() {
            properties.assignee.iter().flat_map(|token| self.resolve(token, initiator)).collect()
        } else if let Some(name) = &properties.assignment_handler {
            let handler = self.engine.0.assignment_handlers.require(name)?;
            handler.assign(self.execution(&node.id)).await?
        } else {
            Vec::new()
        };
        let actors = actor::normalise(&named);
        limits::check("一个节点的参与者人数", actors.len(), limits::ACTORS_PER_NODE)?;
        self.action.budget.spend_actors(actors.len())?;
        Ok(actors)
    }

    /// One item of `assignee`: the initiator, the people in a variable, or a literal id.
    fn resolve(&self, token: &str, initiator: &str) -> Vec<String> {
        if token == APPLICANT {
            // Never looked up: a variable named like the initiator must not take their task.
            return vec![initiator.to_owned()];
        }
        let token = token.replace(APPLICANT, initiator);
        self.context.get(&token).map(actor::from_argument).unwrap_or_else(|| vec![token])
    }
}
