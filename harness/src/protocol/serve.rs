//! The driver's side of the protocol, for the reference.

use std::io;

use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncWrite, AsyncWriteExt};

use super::{Reply, Request, read_line};
use crate::{
    Error, Result,
    database::Kind,
    operations::{
        Answer, Call, Hello, Outcome, PROTOCOL,
        session::{Declared, Greet},
    },
    target::{InProcess, Session, Stack},
};

/// Answers requests with the reference, in the machine's time zone, until they end.
pub async fn serve(
    mut requests: impl AsyncBufRead + Unpin,
    mut replies: impl AsyncWrite + Unpin,
) -> Result<()> {
    let stack = InProcess::reference().with_local_clock();
    let mut session = stack.open().await?;
    let unread = |cause: io::Error| Error::Input(format!("cannot read a request: {cause}"));
    let unwritten = |cause: io::Error| Error::Breakdown(format!("cannot reply: {cause}"));
    while let Some(line) = read_line(&mut requests).await.map_err(unread)? {
        let reply = match serde_json::from_slice(&line) {
            Ok(Request { id, call }) => {
                Reply { id: id.into(), answer: answer(&stack, &mut *session, &call).await }
            }
            Err(cause) => Reply { id: Value::Null, answer: Err(format!("not a request: {cause}")) },
        };
        replies.write_all(reply.line().as_bytes()).await.map_err(unwritten)?;
        replies.flush().await.map_err(unwritten)?;
    }
    Ok(())
}

async fn answer(
    stack: &InProcess,
    session: &mut dyn Session,
    call: &Call,
) -> Result<Answer, String> {
    if call.op == Greet::NAME {
        return Ok(Outcome::Value(json!(hello(stack))).into());
    }
    session.call(call).await.map_err(|error| error.to_string())
}

fn hello(stack: &InProcess) -> Hello {
    let profile = stack.bundled_profile(Kind::Memory);
    let kinds = [Kind::Memory, Kind::Sqlite, Kind::Mysql, Kind::Postgres].into_iter();
    Hello {
        protocol: PROTOCOL,
        name: profile.name,
        version: profile.version,
        utc_offset_minutes: profile.utc_offset_minutes,
        databases: kinds
            .filter_map(|kind| Some((kind, stack.bundled_profile(kind).capabilities?)))
            .collect(),
    }
}
