//! Relays requests to a worker, and reports the worker's death as the stack's crash.

use std::{
    env,
    io::{self, BufRead, BufReader, Write},
    os::{
        fd::OwnedFd,
        unix::{net::UnixStream, process::ExitStatusExt},
    },
    process::{Child, Command},
};

use serde_json::Value;

use crate::{
    WORKER,
    log::Log,
    outcome::{Failure, reply_line},
};

/// How Rust ends a process whose stack overflows, or that panics while panicking.
const SIGABRT: i32 = 6;

pub fn run() -> io::Result<()> {
    let mut worker = Worker::start()?;
    let mut last_reset = None;
    for line in io::stdin().lines() {
        let line = line?;
        let request: Value = serde_json::from_str(&line).unwrap_or_default();
        let reply = worker.ask(&line);
        let printed = worker.log.read_new()?;
        eprint!("{printed}");
        if let Some(reply) = reply {
            io::stdout().write_all(reply.as_bytes())?;
            if request["op"] == "host.reset" {
                last_reset = Some(line);
            }
            continue;
        }
        let status = worker.process.wait()?;
        let last_words = printed.lines().last().unwrap_or_default();
        let text = format!("the process ended with {status}: {last_words}");
        let failure = match status.signal() {
            Some(SIGABRT) => Failure::Crash(text),
            _ => Failure::Broken(text),
        };
        io::stdout().write_all(reply_line(&request["id"], Err(failure)).as_bytes())?;
        worker = Worker::start()?;
        // The case has failed, but the kit still reads its tables. Memory is lost, as a host's would be.
        if let Some(reset) = &last_reset {
            worker.ask(reset);
        }
    }
    drop(worker.socket);
    worker.process.wait().map(drop)
}

/// Its stdin is a socket that carries both requests and replies, so whatever it prints is log.
struct Worker {
    process: Child,
    socket: BufReader<UnixStream>,
    log: Log,
}

impl Worker {
    fn start() -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let file = tempfile::tempfile()?;
        let process = Command::new(env::current_exe()?)
            .arg(WORKER)
            .stdin(OwnedFd::from(theirs))
            .stdout(file.try_clone()?)
            .stderr(file.try_clone()?)
            .spawn()?;
        Ok(Self { process, socket: BufReader::new(ours), log: Log::new(file) })
    }

    /// The reply, or nothing if the worker has died.
    fn ask(&mut self, request: &str) -> Option<String> {
        self.socket.get_mut().write_all(format!("{request}\n").as_bytes()).ok()?;
        let mut reply = String::new();
        self.socket.read_line(&mut reply).ok()?;
        reply.ends_with('\n').then_some(reply)
    }
}
