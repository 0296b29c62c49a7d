//! The worker's side of the protocol: one JSON request per line in, one JSON reply per line out.

use std::{
    any::Any,
    io::{self, BufRead, BufReader, Lines, Write},
    os::{fd::AsFd, unix::net::UnixStream},
};

use jeeflow_core::{JeeflowError, JeeflowResult, TransactionTemplate};
use serde::Deserialize;
use serde_json::Value;
use tokio::runtime;

use crate::{
    capabilities::hello,
    case::{Call, Case},
    outcome::{Failure, Outcome, reply_line},
    store::Pools,
};

const ROLLBACK_REQUESTED: &str = "the transaction's callback failed on request";

#[derive(Deserialize)]
struct Request {
    id: Value,
    #[serde(flatten)]
    call: Call,
}

struct Server {
    requests: Lines<BufReader<UnixStream>>,
    replies: UnixStream,
    /// A reset that arrived inside a transaction, and waits for it to roll back.
    postponed: Option<Request>,
    pools: Pools,
    case: Option<Case>,
}

pub fn run() -> io::Result<()> {
    // The stack blocks in place, which only a multi-thread runtime allows.
    let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let _context = runtime.enter();
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut server = Server {
        requests: BufReader::new(socket.try_clone()?).lines(),
        replies: socket,
        postponed: None,
        pools: Pools::default(),
        case: None,
    };
    while let Some(request) = server.next_request() {
        server.serve(request);
    }
    Ok(())
}

impl Server {
    fn next_request(&mut self) -> Option<Request> {
        while self.postponed.is_none() {
            match serde_json::from_str(&self.requests.next()?.ok()?) {
                Ok(request) => return Some(request),
                Err(error) => self.reply(&Value::Null, Err(error.into())),
            }
        }
        self.postponed.take()
    }

    fn reply(&mut self, id: &Value, outcome: Outcome) {
        // If the supervisor is gone, the next read ends the worker.
        self.replies.write_all(reply_line(id, outcome).as_bytes()).ok();
    }

    fn serve(&mut self, Request { mut id, call }: Request) {
        let outcome = match (call.op.as_str(), &self.case) {
            ("hello", _) => Ok(hello().into()),
            ("host.reset", _) => {
                self.case = None;
                Case::start(&call.args, &mut self.pools).map(|case| {
                    self.case = Some(case);
                    Value::Null.into()
                })
            }
            (op, None) => Err(Failure::Broken(format!("{op} before host.reset"))),
            ("tx.begin", Some(case)) => case.template().and_then(|template| {
                match template.execute_in_tx(Box::new(|| self.serve_inside(&mut id))) {
                    Err(error) if error.message() != ROLLBACK_REQUESTED => Err(error.into()),
                    _ => Ok(Value::Null.into()),
                }
            }),
            (_, Some(case)) => case.answer(&call, &mut self.pools),
        };
        if self.postponed.is_none() {
            self.reply(&id, outcome);
        }
    }

    /// The transaction's callback. It answers the request `owed`, and leaves there the one that ends it.
    fn serve_inside(&mut self, owed: &mut Value) -> JeeflowResult<Box<dyn Any + Send>> {
        self.reply(owed, Ok(Value::Null.into()));
        while let Some(request) = self.next_request() {
            *owed = request.id.clone();
            match request.call.op.as_str() {
                "tx.commit" => return Ok(Box::new(())),
                "tx.rollback" => break,
                "host.reset" => {
                    self.postponed = Some(request);
                    break;
                }
                _ => self.serve(request),
            }
        }
        Err(JeeflowError::Business(ROLLBACK_REQUESTED.into()))
    }
}
