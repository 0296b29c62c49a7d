//! The kit's side of a conversation with one driver process.

use std::{fmt::Display, io, process::Command};

use async_trait::async_trait;
use tokio::{
    io::{AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
};

use super::process::Process;
use crate::{
    Error, Result,
    operations::{Answer, Call, Outcome},
    protocol::{Reply, Request, read_line},
    report::terminal::printable,
    target::{Session, Tap, secrets::Secrets},
};

pub(super) struct DriverSession {
    process: Process,
    /// Dropping it tells the driver to exit.
    requests: Option<ChildStdin>,
    replies: BufReader<ChildStdout>,
    last_id: u64,
    is_idle: bool,
    secrets: Secrets,
    tap: Option<Tap>,
}

impl DriverSession {
    pub fn spawn(command: &mut Command, tap: Option<Tap>) -> io::Result<Self> {
        let (process, stdin, stdout) = Process::spawn(command)?;
        Ok(Self {
            process,
            requests: Some(ChildStdin::from_std(stdin)?),
            replies: BufReader::new(ChildStdout::from_std(stdout)?),
            last_id: 0,
            is_idle: true,
            secrets: Secrets::default(),
            tap,
        })
    }

    /// Ends the driver, and says what it did wrong and what it last printed.
    pub fn abandon(&mut self, fault: impl Display) -> Error {
        self.process.stop();
        self.breakdown(fault)
    }

    fn breakdown(&self, fault: impl Display) -> Error {
        let fault = printable(&self.secrets.mask(&fault.to_string()));
        Error::Breakdown(match self.last_words() {
            Some(tail) => format!("the driver {fault}\nIts stderr ends:\n{tail}"),
            None => format!("the driver {fault}"),
        })
    }

    async fn exchange(&mut self, call: &Call) -> Result<Reply> {
        self.last_id += 1;
        let request = Request { id: self.last_id, call: call.clone() }.line();
        if let Some(tap) = &self.tap {
            tap.sent(&self.secrets.mask(&request));
        }
        if let Some(requests) = &mut self.requests {
            // If the driver has gone, what it left on stdout says more than a broken pipe does.
            let _ = requests.write_all(request.as_bytes()).await;
            let _ = requests.flush().await;
        }
        let op = &call.op;
        let line = match read_line(&mut self.replies).await {
            Ok(Some(line)) => line,
            Ok(None) => {
                self.process.await_exit();
                let status = self.process.stop().map(|status| format!(" ({status})"));
                let status = status.unwrap_or_default();
                return Err(self.breakdown(format!("ended{status} without answering {op}")));
            }
            Err(cause) => return Err(self.abandon(format!("answered {op} with {cause}"))),
        };
        if let Some(tap) = &self.tap {
            tap.received(&self.secrets.mask(&String::from_utf8_lossy(&line)));
        }
        let flaw = match Reply::parse(&line) {
            Ok(reply) if reply.id == self.last_id => return Ok(reply),
            Ok(_) => format!("its `id` should be {}", self.last_id),
            Err(flaw) => flaw,
        };
        let line = self.secrets.excerpt(&line);
        Err(self.abandon(format!(
            "answered {op} with {line}, which is no reply ({flaw}). Only replies may go to stdout."
        )))
    }
}

#[async_trait]
impl Session for DriverSession {
    async fn call(&mut self, call: &Call) -> Result<Answer> {
        self.secrets.learn(&call.args);
        self.is_idle = false;
        let reply = self.exchange(call).await?;
        self.is_idle = true;
        let mut answer = reply
            .answer
            .map_err(|reason| self.breakdown(format!("could not do {}: {reason}", call.op)))?;
        answer.cause = answer.cause.map(|cause| self.secrets.mask(&cause));
        // Other messages are judged, so they stay as they are. This one may quote the address.
        if let Outcome::Error(text) | Outcome::Crash(text) = &mut answer.outcome
            && call.args.get("database").is_some()
        {
            *text = self.secrets.mask(text);
        }
        Ok(answer)
    }

    fn last_words(&self) -> Option<String> {
        Some(printable(&self.secrets.mask(&self.process.stderr_tail()))).filter(|t| !t.is_empty())
    }
}

impl Drop for DriverSession {
    fn drop(&mut self) {
        // A healthy driver may first tidy up. `Process` then kills whatever is left.
        self.requests = None;
        if self.is_idle {
            self.process.await_exit();
        }
    }
}
