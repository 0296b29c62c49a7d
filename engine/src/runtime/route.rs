//! Passing tokens from node to node until each rests at a task, a join or an end.

use serde_json::Value;

use super::{run::Run, variables};
use crate::{
    Error, Result,
    flow::{CustomNode, DecisionNode, Node, NodeKind},
    limits,
    model::{State, Task},
    rules::actor,
    spi::Phase,
};

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Enter(&'a Node),
    /// Enters by a jump, which gives a first task to the initiator.
    Return(&'a Node),
    /// Runs the post interceptors, once everything after the node has been entered.
    Leave(&'a Node),
}

impl<'a> Run<'a> {
    /// Takes `steps` and all that they lead to, depth first in file order.
    pub async fn travel(&mut self, steps: impl IntoIterator<Item = Step<'a>>) -> Result<()> {
        let mut pending: Vec<Step<'a>> = steps.into_iter().collect();
        pending.reverse();
        self.action.budget.spend_steps(pending.len())?;
        while let Some(step) = pending.pop() {
            let node = match step {
                Step::Leave(node) => {
                    self.intercept(Phase::Post, node).await?;
                    continue;
                }
                Step::Enter(node) | Step::Return(node) => node,
            };
            if !matches!(node.kind, NodeKind::Start | NodeKind::Task(_) | NodeKind::Custom(_)) {
                self.intercept(Phase::Pre, node).await?;
                pending.push(Step::Leave(node));
            }
            let edges = match &node.kind {
                NodeKind::Start | NodeKind::Fork => &node.edges[..],
                NodeKind::Join if self.join_waits(node, &pending) => &[],
                NodeKind::Join => &node.edges,
                NodeKind::Decision(decision) => {
                    let chosen = self.decide(node, decision).await?;
                    &node.edges[chosen..=chosen]
                }
                NodeKind::Custom(custom) => {
                    self.run_custom(node, custom).await?;
                    &node.edges
                }
                NodeKind::Task(properties) => {
                    let to_initiator = node.is_first && matches!(step, Step::Return(_));
                    let actors = self.assign(node, properties, to_initiator).await?;
                    self.open_node(node, properties, actors)?;
                    &[]
                }
                NodeKind::End => {
                    let rejected = self.submit_type == Some(variables::REJECT);
                    self.end(if rejected { State::REJECTED } else { State::DONE });
                    &[]
                }
            };
            self.action.budget.spend_steps(edges.len())?;
            pending.extend(edges.iter().rev().map(|edge| Step::Enter(self.flow.target(edge))));
        }
        Ok(())
    }

    /// Runs the node's interceptors, else the flow's, else the engine's.
    pub async fn intercept(&self, phase: Phase, node: &Node) -> Result<()> {
        let parts = &self.engine.0;
        let declared = [&node.interceptors, &self.flow.interceptors]
            .map(|lists| if phase == Phase::Pre { &lists.pre } else { &lists.post });
        let interceptors: Vec<_> = match declared.into_iter().find(|names| !names.is_empty()) {
            None => parts.interceptors.iter().map(|interceptor| &**interceptor).collect(),
            Some(names) => names
                .iter()
                .map(|name| parts.named_interceptors.require(name))
                .collect::<Result<_>>()?,
        };
        for interceptor in interceptors {
            interceptor.intercept(phase, self.execution(&node.id)).await?;
        }
        Ok(())
    }

    /// Whether an open task, or a token that this call has yet to move, may still arrive.
    fn join_waits(&self, join: &Node, pending: &[Step<'_>]) -> bool {
        let tokens = pending.iter().rev().filter_map(|step| match step {
            Step::Enter(node) | Step::Return(node) => Some(*node),
            Step::Leave(_) => None,
        });
        let open = self.instance.tasks.iter().rev().filter(|task| task.state == State::DOING);
        tokens
            .chain(open.filter_map(|task| self.flow.node(&task.task_name)))
            .any(|node| node.place == join.place || self.flow.join_awaits(join, node))
    }

    /// The place of the edge to take: the first whose condition holds, else the one without a
    /// condition whose target the node names, else the first without a condition.
    async fn decide(&self, node: &Node, decision: &DecisionNode) -> Result<usize> {
        let parts = &self.engine.0;
        let handler = decision.handler.as_deref().filter(|_| decision.expr.is_none());
        let handler = handler.map(|name| parts.decision_handlers.require(name)).transpose()?;
        for (place, edge) in node.edges.iter().enumerate() {
            if let Some(condition) = &edge.expr
                && self.engine.holds(condition, &self.context).await?
            {
                return Ok(place);
            }
        }
        let default = node.edges.iter().position(|edge| edge.expr.is_none()).ok_or_else(|| {
            Error::invalid(format!("decision节点无法确定下一步执行路线: {}", node.id))
        })?;
        let named = match (&decision.expr, handler) {
            (Some(expression), _) => {
                let value = parts.evaluator.eval(expression, &self.context).await?;
                Some(actor::text_of(&value).into_owned())
            }
            (None, Some(handler)) => handler.decide(self.execution(&node.id)).await?,
            (None, None) => None,
        };
        let chosen = node.edges.iter().position(|edge| {
            edge.expr.is_none() && named.as_ref() == Some(&self.flow.target(edge).id)
        });
        if let Some(named) = named.filter(|id| chosen.is_none() && !id.is_empty()) {
            tracing::warn!(
                node = node.id,
                named,
                "a decision named a node that it has no plain edge to"
            );
        }
        Ok(chosen.unwrap_or(default))
    }

    /// Calls the node's handler, if it has one, and records the visit as a finished row.
    async fn run_custom(&mut self, node: &Node, custom: &CustomNode) -> Result<()> {
        let handlers = &self.engine.0.custom_handlers;
        match custom.class.as_deref().map(|class| (class, handlers.get(class))) {
            None => tracing::warn!(node = node.id, "a custom node names no clazz"),
            Some((class, None)) => {
                tracing::warn!(node = node.id, class, "a custom node's clazz is not registered");
            }
            Some((class, Some(handler))) if !handler.has_method(&custom.method) => {
                let method = &custom.method;
                return Err(Error::invalid(format!(
                    "自定义模型[class={class}]无法找到方法名称:{method}"
                )));
            }
            Some((_, Some(handler))) => {
                let value_of = |key| self.context.get(key).cloned().unwrap_or(Value::Null);
                let args = custom.args.iter().map(value_of).collect();
                let result = handler.call(&custom.method, args, self.execution(&node.id)).await?;
                if !result.is_null() {
                    limits::check_depth([&result].into_iter())?;
                    self.keep(&custom.result_key, &result);
                    self.context.insert(custom.result_key.clone(), result);
                }
            }
        }
        self.add_task(Task {
            state: State::DONE,
            operator: Some(self.operator.to_string()),
            finish_time: Some(self.now),
            ..self.row(node, vec![self.operator.to_string()])
        })
    }
}
