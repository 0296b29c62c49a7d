//! Requests and replies, and their form as lines.

use std::io;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

use crate::operations::{Answer, Call};

/// The length of the longest line or HTTP body that is read.
pub(crate) const MAX_MESSAGE_BYTES: usize = 32 << 20;

pub(super) const OUTCOMES: [&str; 4] = ["value", "error", "crash", "broken"];

#[derive(Deserialize)]
pub(crate) struct Request {
    pub id: u64,
    #[serde(flatten)]
    pub call: Call,
}

impl Request {
    pub fn line(&self) -> String {
        let Call { op, args, outside } = &self.call;
        let outside = if *outside { r#","outside":true"# } else { "" };
        // Written by hand so that a reader sees the id and the operation first.
        format!("{{\"id\":{},\"op\":{},\"args\":{args}{outside}}}\n", self.id, json!(op))
    }
}

pub(crate) struct Reply {
    pub id: Value,
    /// What the stack made of the call, or why the driver could not make it.
    pub answer: Result<Answer, String>,
}

impl Reply {
    pub fn line(&self) -> String {
        let mut reply = match &self.answer {
            Ok(answer) => json!(answer),
            Err(reason) => json!({"broken": reason}),
        };
        reply["id"] = self.id.clone();
        format!("{reply}\n")
    }

    pub fn parse(line: &[u8]) -> Result<Self, String> {
        let mut reply: Map<String, Value> =
            serde_json::from_slice(line).map_err(|cause| format!("not a JSON object: {cause}"))?;
        let id = reply.remove("id").ok_or("it has no `id`")?;
        if OUTCOMES.iter().filter(|&&key| reply.contains_key(key)).count() != 1 {
            return Err("it must have exactly one of `value`, `error`, `crash` and `broken`".into());
        }
        let answer = match reply.remove("broken") {
            Some(reason) => String::deserialize(reason).map(Err),
            None => Answer::deserialize(Value::Object(reply)).map(Ok),
        };
        Ok(Self { id, answer: answer.map_err(|cause| cause.to_string())? })
    }
}

/// The next line, or none at the end of input. A line past the limit is `InvalidData`.
pub(crate) async fn read_line(
    input: &mut (impl AsyncBufRead + Unpin),
) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    input.take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line).await?;
    if line.len() > MAX_MESSAGE_BYTES {
        let cause = format!("a line longer than the limit of {} MiB", MAX_MESSAGE_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}
