//! A stack behind a process that speaks the driver protocol.

mod process;
mod session;

use std::{ffi::OsString, process::Command, time::Duration};

use async_trait::async_trait;
use tokio::{sync::OnceCell, time::timeout};

use self::session::DriverSession;
use super::{Profile, Session, Stack, Tap};
use crate::{
    Error, Result,
    database::Address,
    json_file::decode,
    operations::{
        Hello, Outcome, PROTOCOL,
        capability::{BARE_HOST, EMPTY_STORE},
        session::{Declared, Greet},
    },
    zone,
};

/// Long enough for a virtual machine to start on a busy host.
const START_TIMEOUT: Duration = Duration::from_secs(60);

/// A stack behind a driver program. Each session is a process of its own.
pub struct Driver {
    program: OsString,
    args: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    start_timeout: Duration,
    hello: OnceCell<Hello>,
}

impl Driver {
    /// The driver that this program starts. No shell is involved.
    pub fn new(
        program: impl Into<OsString>,
        args: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        Self {
            program: program.into(),
            args: args.into_iter().map(Into::into).collect(),
            environment: vec![("TZ".into(), zone::NAME.into())],
            start_timeout: START_TIMEOUT,
            hello: OnceCell::new(),
        }
    }

    /// Sets an environment variable for the driver.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    /// Sets how long the driver may take to answer `hello`. The default is a minute.
    pub fn start_timeout(mut self, limit: Duration) -> Self {
        self.start_timeout = limit;
        self
    }

    async fn start(&self, tap: Option<Tap>) -> Result<(DriverSession, Hello)> {
        let mut command = Command::new(&self.program);
        command.args(&self.args).envs(self.environment.iter().cloned());
        let mut session = DriverSession::spawn(&mut command, tap).map_err(|cause| {
            let program = self.program.display();
            Error::Breakdown(format!("cannot start the driver `{program}`: {cause}"))
        })?;
        let greeting = Greet { protocol: PROTOCOL }.call();
        let hello = match timeout(self.start_timeout, session.call(&greeting)).await {
            Ok(answer) => read_hello(answer?.outcome),
            Err(_) => Err(format!(
                "did not answer hello within {:?}. It must flush stdout after each reply.",
                self.start_timeout
            )),
        };
        match hello {
            Ok(hello) => Ok((session, hello)),
            Err(fault) => Err(session.abandon(fault)),
        }
    }
}

fn read_hello(outcome: Outcome) -> Result<Hello, String> {
    match outcome {
        Outcome::Error(text) | Outcome::Crash(text) => Err(format!("refused hello: {text}")),
        // Another version's hello may have another shape, so the version is checked first.
        Outcome::Value(hello) if hello["protocol"] != PROTOCOL => {
            Err(format!("speaks protocol {}, and this kit speaks {PROTOCOL}", hello["protocol"]))
        }
        Outcome::Value(hello) => {
            decode(&hello).map_err(|flaw| format!("sent a malformed hello: {}", flaw.cause))
        }
    }
}

#[async_trait]
impl Stack for Driver {
    async fn describe(&self, address: &Address) -> Result<Profile> {
        let hello =
            self.hello.get_or_try_init(async || self.start(None).await.map(|(_, hello)| hello));
        let hello = hello.await?;
        Ok(Profile {
            name: hello.name.clone(),
            version: hello.version.clone(),
            utc_offset_minutes: hello.utc_offset_minutes,
            capabilities: hello.databases.get(&address.kind).map(|own| {
                own.iter().cloned().chain([EMPTY_STORE, BARE_HOST].map(String::from)).collect()
            }),
        })
    }

    async fn open(&self) -> Result<Box<dyn Session>> {
        Ok(Box::new(self.start(None).await?.0))
    }

    async fn open_tapped(&self, tap: Tap) -> Result<Box<dyn Session>> {
        Ok(Box::new(self.start(Some(tap)).await?.0))
    }
}
