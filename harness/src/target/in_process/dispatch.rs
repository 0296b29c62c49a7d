//! Turns one operation into a call of the engine, the facade, the store or the host.

use std::{any::Any, collections::BTreeMap, panic::AssertUnwindSafe};

use futures_util::FutureExt;
use jeeflow_reference::model::State;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{journal::Journal, rows, wiring::Wired};
use crate::{
    Error, Result,
    operations::{Answer, Call, Outcome, session::*},
};

/// Why a call gave no value.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    /// The stack's answer.
    #[error(transparent)]
    Refused(#[from] jeeflow_reference::Error),
    /// The call never reached the stack, so no case may take this for a refusal.
    #[error(transparent)]
    Unserved(#[from] Error),
}

pub(super) fn lacks(capability: &str) -> Error {
    Error::Input(format!("the stack lacks {capability} here"))
}

pub(super) fn arguments<Args: DeserializeOwned>(call: &Call) -> Result<Args> {
    Args::deserialize(&call.args).map_err(|error| Error::Input(format!("{}: {error}", call.op)))
}

pub(super) fn panic_text(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    format!("panicked: {}", text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message"))
}

/// Runs the stack's code, and says what came of it.
pub(super) async fn observe(
    journal: &Journal,
    work: impl Future<Output = Result<Value, Failure>>,
) -> Result<Answer> {
    let (ended, cause) = journal.listen(AssertUnwindSafe(work).catch_unwind()).await;
    let outcome = match ended {
        Ok(Ok(value)) => Outcome::Value(value),
        Ok(Err(Failure::Refused(error))) => Outcome::Error(error.to_string()),
        Ok(Err(Failure::Unserved(error))) => return Err(error),
        Err(panic) => Outcome::Crash(panic_text(&*panic)),
    };
    Ok(Answer { outcome, cause })
}

impl Wired {
    pub async fn answer(&self, call: &Call) -> Result<Answer> {
        let work = match call.op.split('.').next() {
            Some("engine") => self.call_engine(call).boxed(),
            Some("facade") => self.call_facade(call).boxed(),
            Some("host") => self.call_host(call).boxed(),
            _ => {
                let called =
                    self.store.call(&call.op, &call.args).ok_or_else(|| lacks(&call.op))?;
                async { Ok(called.await?) }.boxed()
            }
        };
        observe(&self.case.journal, work).await
    }

    async fn call_engine(&self, call: &Call) -> Result<Value, Failure> {
        let engine = &self.engine;
        Ok(match call.op.as_str() {
            Start::NAME => {
                let Start { define_id, operator, args } = arguments(call)?;
                json!(engine.start(define_id, &operator, args).await?)
            }
            Execute::NAME => {
                let Execute { task_id, operator, args } = arguments(call)?;
                json!(engine.execute(task_id, &operator, args).await?)
            }
            JumpToEnd::NAME => {
                let JumpToEnd { task_id, operator, args } = arguments(call)?;
                json!(engine.jump_to_end(task_id, &operator, args).await?)
            }
            JumpToTask::NAME => {
                let JumpToTask { task_id, operator, args, node_id } = arguments(call)?;
                json!(engine.jump_to_task(task_id, &operator, args, &node_id).await?)
            }
            RollBack::NAME => {
                let RollBack { task_id, operator, args } = arguments(call)?;
                json!(engine.rollback(task_id, &operator, args).await?)
            }
            BackToFirstTask::NAME => {
                let BackToFirstTask { task_id, operator, args } = arguments(call)?;
                json!(engine.back_to_first_task(task_id, &operator, args).await?)
            }
            SetApplySurrogates::NAME => {
                engine.set_apply_surrogates(arguments::<SetApplySurrogates>(call)?.on);
                Value::Null
            }
            AssignmentHandlerNames::NAME => json!(engine.assignment_handler_names()),
            StateLabels::NAME => json!(state_labels(&arguments::<StateLabels>(call)?.of)?),
            unknown => return Err(lacks(unknown).into()),
        })
    }

    async fn call_facade(&self, call: &Call) -> Result<Value, Failure> {
        match call.op.as_str() {
            Flow::NAME => {
                let Flow { action, args } = arguments(call)?;
                Ok(self.facade.flow(&action, args).await)
            }
            PermissionCodes::NAME => {
                let PermissionCodes { action } = arguments(call)?;
                Ok(json!(self.facade.permission_codes(&action)))
            }
            unknown => Err(lacks(unknown).into()),
        }
    }

    async fn call_host(&self, call: &Call) -> Result<Value, Failure> {
        let Self { case, store, .. } = self;
        let lacking = || lacks(&call.op);
        match call.op.as_str() {
            ReadJournal::NAME => return Ok(json!(case.journal.take())),
            ReadRows::NAME => {
                let ReadRows { table } = arguments(call)?;
                let access = store.rows.as_deref().ok_or_else(lacking)?;
                return Ok(rows::read(access, table).await?.into());
            }
            Plant::NAME => {
                let Plant { table, rows } = arguments(call)?;
                rows::plant(store.rows.as_deref().ok_or_else(lacking)?, table, &rows).await?;
            }
            SetClock::NAME => case.clock.set(arguments::<SetClock>(call)?.time),
            FailRepository::NAME => {
                let unwatched = || {
                    Error::Input(format!("{} needs host.record to hold \"repository\"", call.op))
                };
                case.watch.as_ref().ok_or_else(unwatched)?.fail(arguments(call)?);
            }
            WriteBusinessRow::NAME => {
                let WriteBusinessRow { id, note } = arguments(call)?;
                store.business.as_ref().ok_or_else(lacking)?.write_row(id, &note).await?;
            }
            _ => return Err(lacking().into()),
        }
        Ok(Value::Null)
    }
}

fn state_labels(of: &str) -> Result<BTreeMap<i32, &'static str>> {
    let unused = match of {
        "instance" => None,
        "task" => Some(State::REJECTED),
        _ => return Err(Error::Input(format!("{of:?} is neither \"instance\" nor \"task\""))),
    };
    let labels = State::LABELS.into_iter().filter(|(state, _)| Some(*state) != unused);
    Ok(labels.map(|(state, label)| (state.0, label)).collect())
}
