//! Twists between a case and the session that serves it.

use std::sync::Arc;

use async_trait::async_trait;
use jeeflow_tck::{
    Result,
    operations::{Answer, Call, Outcome},
    target::Session,
};
use serde_json::{Value, json};

use crate::{
    notes::{Notes, Request},
    variant::{Twist, WrapHook},
};

/// The session beneath a twist.
pub struct Caller<'a> {
    session: &'a mut dyn Session,
    pub notes: &'a Notes,
    pub name: String,
    pub outside: bool,
}

impl Caller<'_> {
    /// Makes the call that was taken over.
    pub async fn pass(&mut self, args: Value) -> Result<Outcome> {
        self.call(&self.name.clone(), args).await
    }

    pub async fn call(&mut self, name: &str, args: Value) -> Result<Outcome> {
        let request = Request { name: name.into(), args, outside: self.outside };
        Ok(self.session.call(&request.into_call()).await?.outcome)
    }

    /// The value of a call, or null if it fails.
    pub async fn value(&mut self, name: &str, args: Value) -> Result<Value> {
        Ok(match self.call(name, args).await? {
            Outcome::Value(value) => value,
            _ => Value::Null,
        })
    }
}

/// The facade's envelope for an action that did as asked.
pub fn success() -> Outcome {
    Outcome::Value(json!({"code": 0, "msg": "成功", "data": null}))
}

/// The facade's envelope for an action that it refused.
pub fn refusal(message: &str) -> Outcome {
    Outcome::Value(json!({"code": 99_999_999, "msg": message, "data": null}))
}

/// The message of an error, or of a failure envelope.
pub fn complaint(outcome: &mut Outcome) -> Option<&mut String> {
    match outcome {
        Outcome::Error(message) => Some(message),
        Outcome::Value(envelope) if envelope["code"] != 0 => match envelope.get_mut("msg") {
            Some(Value::String(message)) => Some(message),
            _ => None,
        },
        _ => None,
    }
}

pub fn wrapped(
    mut session: Box<dyn Session>,
    twists: &[Arc<Twist<WrapHook>>],
    notes: &Notes,
) -> Box<dyn Session> {
    for twist in twists {
        session = Box::new(Wrapped { session, twist: twist.clone(), notes: notes.clone() });
    }
    Box::new(Noted { session, notes: notes.clone() })
}

struct Wrapped {
    session: Box<dyn Session>,
    twist: Arc<Twist<WrapHook>>,
    notes: Notes,
}

#[async_trait]
impl Session for Wrapped {
    async fn call(&mut self, call: &Call) -> Result<Answer> {
        let Request { name, args, outside } = Request::of(call);
        if !self.twist.takes(&name, &self.notes) {
            return self.session.call(call).await;
        }
        let caller = Caller { session: &mut *self.session, notes: &self.notes, name, outside };
        Ok((self.twist.hook)(caller, args).await?.into())
    }
}

struct Noted {
    session: Box<dyn Session>,
    notes: Notes,
}

#[async_trait]
impl Session for Noted {
    async fn call(&mut self, call: &Call) -> Result<Answer> {
        self.notes.enter(Request::of(call));
        self.session.call(call).await
    }
}
