//! Plays one case's steps on one session, until one is not as expected.

use std::{collections::BTreeMap, sync::Arc};

use jeeflow_reference::model::Time;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::subject::Subject;
use crate::{
    Error, Result,
    database::{Row, Table},
    expect::{Captures, Scope},
    judge::{Ending, Transcript, Volatile, open_envelope},
    operations::{
        Answer, Call, Outcome,
        host::Host,
        session::{Begin, Commit, Declared, Flow, Race, ReadJournal, Reset, Rollback, SetClock},
    },
    report::{Exchange, Phase},
    suite::{Action, Case, Expectation, Packed, Request, Step},
};

/// The name of the step that follows an `atomic` call.
pub(crate) const AFTER_REFUSAL: &str = "tables changed by a refused call";

pub(super) struct Player<'a> {
    case: &'a Arc<Case>,
    pub subject: Subject<'a>,
    transcript: Transcript,
    captures: Captures,
    journal: Vec<Value>,
    phase: Phase,
    fixed_time: Option<Time>,
    /// The line of the step being played.
    line: usize,
}

impl<'a> Player<'a> {
    pub fn new(case: &'a Arc<Case>, subject: Subject<'a>) -> Self {
        let secrets = subject.site.server.secrets();
        let private = subject.scratch.address().name.iter().chain(secrets).cloned().collect();
        let transcript = Transcript::new(Volatile::new(Arc::clone(case), subject.now(), private));
        let (captures, journal) = Default::default();
        Self {
            case,
            subject,
            transcript,
            captures,
            journal,
            phase: Phase::Setup,
            fixed_time: None,
            line: case.line,
        }
    }

    pub async fn play(&mut self) -> Result<()> {
        let case = self.case;
        let host: Host = self.typed(self.data(&case.host)?)?;
        self.fixed_time = host.clock;
        let keeps_journal = !host.record.is_empty();
        let database = self.subject.scratch.address().clone();
        self.subject.demand::<Value>(&Reset { database, host }.call()).await?;
        self.steps(&case.setup).await?;
        if keeps_journal {
            self.subject.demand::<Value>(&ReadJournal {}.call()).await?;
        }
        self.phase = Phase::Steps;
        self.steps(&case.steps).await
    }

    pub fn finish(mut self, tables: BTreeMap<Table, Vec<Row>>) -> Transcript {
        self.transcript.volatile.close(self.subject.now(), self.captures);
        Transcript { tables, ..self.transcript }
    }

    async fn steps(&mut self, steps: &[Step]) -> Result<()> {
        for step in steps {
            if self.transcript.stumble.is_none() {
                self.line = step.line;
                self.step(step).await?;
            }
        }
        Ok(())
    }

    async fn step(&mut self, step: &Step) -> Result<()> {
        match &step.action {
            Action::Call { request, outside, atomic: false, expectation } => {
                self.call(request, *outside, expectation).await
            }
            Action::Call { request, outside, atomic: true, expectation } => {
                let before = self.subject.tables().await?;
                self.call(request, *outside, expectation).await?;
                self.check_refusal(before).await
            }
            Action::Table { table, filter, expect } => {
                let rows =
                    self.subject.rows(*table).await?.into_iter().map(Value::Object).collect();
                self.conclude_list(&format!("table {table}"), rows, filter, expect)
            }
            Action::Plant { table, rows } => self.plant(*table, self.data(rows)?).await,
            Action::Journal { filter, expect } => {
                let entries: Vec<Value> = self.subject.demand(&ReadJournal {}.call()).await?;
                self.journal.extend(entries);
                self.conclude_list("journal", self.journal.clone(), filter, expect)
            }
            Action::Transaction { commit, steps, expectation } => {
                Box::pin(self.transaction(*commit, steps, expectation)).await
            }
            Action::Race { requests, succeed } => self.race(requests, *succeed).await,
        }
    }

    async fn call(
        &mut self,
        request: &Request,
        outside: bool,
        expectation: &Expectation,
    ) -> Result<()> {
        let (call, args) = self.call_for(request)?;
        if call.op == SetClock::NAME {
            self.fixed_time = Some(self.typed::<SetClock>(args.clone())?.time);
        }
        let answer = self.subject.ask(&Call { outside, ..call }).await?;
        self.conclude(&request.name, args, seen_by(request, answer), expectation)
    }

    /// If the last call was refused, requires the tables to be as `before`.
    async fn check_refusal(&mut self, before: BTreeMap<Table, Vec<Row>>) -> Result<()> {
        let mut changed: Vec<&Table> = Vec::new();
        match self.transcript.entries.last().map(|entry| &entry.exchange.answer.outcome) {
            _ if self.transcript.stumble.is_some() => return Ok(()),
            Some(Outcome::Error(_)) => {
                let after = self.subject.tables().await?;
                changed.extend(before.keys().filter(|table| before.get(table) != after.get(table)));
            }
            _ => {}
        }
        self.conclude(
            AFTER_REFUSAL,
            json!({}),
            Outcome::Value(json!(changed)).into(),
            &Expectation::Success(Some(Packed::new(&json!([])))),
        )
    }

    async fn plant(&mut self, table: Table, written: Value) -> Result<()> {
        let rows = self.typed(written.clone())?;
        self.subject.plant(table, rows).await?;
        self.conclude(
            &format!("plant {table}"),
            written,
            Outcome::Value(Value::Null).into(),
            &Expectation::Success(None),
        )
    }

    async fn transaction(
        &mut self,
        commit: bool,
        steps: &[Step],
        expectation: &Expectation,
    ) -> Result<()> {
        let line = self.line;
        let begun = self.subject.ask(&Begin {}.call()).await?;
        self.conclude(Begin::NAME, json!({}), begun, &Expectation::Success(None))?;
        if self.transcript.stumble.is_some() {
            return Ok(());
        }
        self.steps(steps).await?;
        self.line = line;
        let has_stumbled = self.transcript.stumble.is_some();
        let end = if commit && !has_stumbled { Commit {}.call() } else { Rollback {}.call() };
        let ended = self.subject.ask(&end).await?;
        if has_stumbled { Ok(()) } else { self.conclude(&end.op, json!({}), ended, expectation) }
    }

    async fn race(&mut self, requests: &[Request], succeed: usize) -> Result<()> {
        let (calls, args): (Vec<_>, Vec<_>) =
            requests.iter().map(|request| self.call_for(request)).collect::<Result<_>>()?;
        let answers: Vec<Answer> = self.subject.demand(&Race { calls }.call()).await?;
        if answers.len() != requests.len() {
            let (op, given, asked) = (Race::NAME, answers.len(), requests.len());
            return Err(Error::Breakdown(format!("{op} gave {given} answers to {asked} calls")));
        }
        let answers: Vec<_> = requests
            .iter()
            .zip(answers)
            .map(|(request, answer)| seen_by(request, answer))
            .collect();
        let count =
            |is: fn(&Outcome) -> bool| answers.iter().filter(|answer| is(&answer.outcome)).count();
        let tally = json!({
            "succeeded": count(|outcome| matches!(outcome, Outcome::Value(_))),
            "refused": count(|outcome| matches!(outcome, Outcome::Error(_))),
            "answers": answers,
        });
        let expect = json!({"succeeded": succeed, "refused": requests.len() - succeed});
        self.conclude(
            "race",
            args.into(),
            Outcome::Value(tally).into(),
            &Expectation::Success(Some(Packed::new(&expect))),
        )
    }

    /// The call to send, and its arguments as the case gives them.
    fn call_for(&self, request: &Request) -> Result<(Call, Value)> {
        let args = self.data(&request.args)?;
        let call = match request.action {
            Some(action) => Flow { action: action.to_owned(), args: args.clone() }.call(),
            // A captured value of the wrong type is passed on as it is, for the stack to answer for.
            None => Call::new(
                request.operation.name,
                (request.operation.complete)(&args).unwrap_or_else(|_| args.clone()),
            ),
        };
        Ok((call, args))
    }

    fn conclude_list(
        &mut self,
        step: &str,
        mut items: Vec<Value>,
        filter: &Packed,
        expect: &Packed,
    ) -> Result<()> {
        let (filter, shown) =
            self.scope().matcher(&filter.unpack()).map_err(|cause| self.flawed(cause))?;
        items.retain(|item| filter.accepts(item));
        self.conclude(
            step,
            shown,
            Outcome::Value(items.into()).into(),
            &Expectation::Success(Some(expect.clone())),
        )
    }

    /// Judges an answer, and enters it in the transcript.
    fn conclude(
        &mut self,
        step: &str,
        args: Value,
        answer: Answer,
        expectation: &Expectation,
    ) -> Result<()> {
        let ending =
            Ending::compute(expectation, self.scope()).map_err(|cause| self.flawed(cause))?;
        let exchange = Exchange { line: self.line, step: step.to_owned(), args, answer };
        self.captures.extend(self.transcript.enter(self.phase, exchange, ending));
        Ok(())
    }

    fn scope(&self) -> Scope<'_> {
        let now = self.fixed_time.unwrap_or_else(|| self.subject.now());
        Scope { captures: &self.captures, now }
    }

    fn data(&self, written: &Packed) -> Result<Value> {
        self.scope().data(&written.unpack()).map_err(|cause| self.flawed(cause))
    }

    fn typed<T: DeserializeOwned>(&self, value: Value) -> Result<T> {
        serde_json::from_value(value).map_err(|cause| self.flawed(cause.to_string()))
    }

    /// A step that passed its checks, yet cannot be computed from what this stack gave earlier ones.
    fn flawed(&self, cause: String) -> Error {
        Error::Breakdown(format!("{}:{}: {cause}", self.case.file, self.line))
    }
}

fn seen_by(request: &Request, answer: Answer) -> Answer {
    if request.action.is_some() {
        Answer { outcome: open_envelope(answer.outcome), ..answer }
    } else {
        answer
    }
}
