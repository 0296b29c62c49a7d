//! Handlers that note each call, and then do what the case's script says.

use std::{collections::BTreeMap, sync::Arc};

use async_trait::async_trait;
use jeeflow_reference::{
    Error, Result,
    model::{Event, Time, Variables},
    rules::actor::text_of,
    spi::{
        AssignmentHandler, CandidateHandler, CustomHandler, DecisionHandler, Evaluator, Execution,
        Interceptor, Listener, Phase, SurrogateApplier,
    },
};
use serde_json::Value;

use super::journal::Journal;
use crate::operations::{
    host::{Participant, Script},
    journal::{Entry, HandlerCall},
};

/// A handler of any role.
pub(super) struct Scripted {
    journal: Journal,
    name: String,
    script: Script,
}

impl Scripted {
    pub fn new(journal: &Journal, name: &str, script: &Script) -> Arc<Self> {
        Arc::new(Self { journal: journal.clone(), name: name.to_owned(), script: script.clone() })
    }

    pub fn participant(journal: &Journal, participant: &Participant) -> Arc<Self> {
        let script = Script { fails: participant.fails.clone(), ..Script::default() };
        Self::new(journal, &participant.name, &script)
    }

    fn call_of(&self, role: &'static str, execution: Execution<'_>) -> HandlerCall {
        HandlerCall {
            role,
            name: self.name.clone(),
            node: Some(execution.node_id.to_owned()),
            context: Some(execution.context.clone()),
            ..HandlerCall::default()
        }
    }

    fn answer(&self, call: HandlerCall) -> Result<&Value> {
        self.journal.note(Entry::Handler(call));
        play(&self.script)
    }
}

fn play(script: &Script) -> Result<&Value> {
    script.fails.as_deref().map_or(Ok(&script.returns), |text| Err(Error::internal(text)))
}

/// The ids in a list of ids or of people, blanks and repeats included.
fn ids(returned: &Value) -> Vec<String> {
    let id = |person: &Value| text_of(person.get("userId").unwrap_or(person)).into_owned();
    match returned {
        Value::Null => Vec::new(),
        Value::Array(people) => people.iter().map(id).collect(),
        person => vec![id(person)],
    }
}

#[async_trait]
impl AssignmentHandler for Scripted {
    async fn assign(&self, execution: Execution<'_>) -> Result<Vec<String>> {
        self.answer(self.call_of("assignment", execution)).map(ids)
    }
}

#[async_trait]
impl CandidateHandler for Scripted {
    async fn candidates(&self, execution: Execution<'_>) -> Result<Vec<String>> {
        self.answer(self.call_of("candidate", execution)).map(ids)
    }
}

#[async_trait]
impl DecisionHandler for Scripted {
    async fn decide(&self, execution: Execution<'_>) -> Result<Option<String>> {
        Ok(self.answer(self.call_of("decision", execution))?.as_str().map(str::to_owned))
    }
}

#[async_trait]
impl CustomHandler for Scripted {
    fn has_method(&self, method: &str) -> bool {
        method == "handle" || self.script.methods.iter().any(|own| own == method)
    }

    async fn call(
        &self,
        method: &str,
        args: Vec<Value>,
        execution: Execution<'_>,
    ) -> Result<Value> {
        let (method, args) = (Some(method.to_owned()), Some(args));
        self.answer(HandlerCall { method, args, ..self.call_of("custom", execution) }).cloned()
    }
}

#[async_trait]
impl Interceptor for Scripted {
    async fn intercept(&self, phase: Phase, execution: Execution<'_>) -> Result<()> {
        let phase = Some(match phase {
            Phase::Pre => "pre",
            Phase::Post => "post",
            Phase::Create => "create",
        });
        self.answer(HandlerCall { phase, ..self.call_of("interceptor", execution) }).map(drop)
    }
}

#[async_trait]
impl SurrogateApplier for Scripted {
    async fn agents(&self, actors: &[String], process_name: &str, _: Time) -> Result<Vec<String>> {
        let call = HandlerCall {
            role: "applier",
            name: process_name.to_owned(),
            args: Some(actors.iter().cloned().map(Value::from).collect()),
            ..HandlerCall::default()
        };
        self.answer(call).map(ids)
    }
}

#[async_trait]
impl Listener for Scripted {
    async fn on_event(&self, event: &Event) -> Result<()> {
        self.journal.note(Entry::Event {
            listener: self.name.clone(),
            code: event.kind as u8,
            source_id: event.source_id,
            payload: event.payload.clone(),
        });
        play(&self.script).map(drop)
    }
}

/// An evaluator with a script for each expression that it knows.
pub(super) struct Expressions {
    pub journal: Journal,
    pub scripts: BTreeMap<String, Script>,
}

#[async_trait]
impl Evaluator for Expressions {
    async fn eval(&self, expression: &str, context: &Variables) -> Result<Value> {
        self.journal.note(Entry::Handler(HandlerCall {
            role: "evaluator",
            name: expression.to_owned(),
            context: Some(context.clone()),
            ..HandlerCall::default()
        }));
        let unknown = || Error::internal(format!("unknown expression: {expression}"));
        play(self.scripts.get(expression).ok_or_else(unknown)?).cloned()
    }
}
