//! The two things that the kit does to a running stack: call its facade, and reset it.

use std::{
    io::{Read, Seek},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use serde_json::{Value, json};
use tokio::{process::Command, sync::Mutex, task::spawn_blocking, time::timeout};
use url::Url;

use super::{
    HttpOptions,
    endpoint::{Endpoint, Response},
};
use crate::{
    Error, Result,
    target::{Tap, secrets::Secrets, spec::split_command},
};

const FAILURE_CODE: u64 = 99_999_999;
/// An action that changes nothing, and that no stack has a reason to refuse.
const HARMLESS_ACTION: &str = "processDefine/page";
const RESET_COMMAND_TIMEOUT: Duration = Duration::from_secs(60);
const RESET_OUTPUT_BYTES: u64 = 64 << 10;

#[derive(Clone)]
pub(super) struct Server {
    facade: Endpoint,
    reset: Reset,
    reset_timeout: Duration,
    secrets: Secrets,
    /// Held by a request even after the kit has stopped waiting, so that it cannot write into the next case.
    turn: Arc<Mutex<()>>,
    pub tap: Option<Tap>,
}

#[derive(Clone)]
enum Reset {
    Url(Box<Endpoint>),
    Command(String, Vec<String>),
}

impl Server {
    pub fn new(url: &str, options: &HttpOptions) -> Result<Self> {
        let url = Url::parse(url)
            .map_err(|cause| Error::Input(format!("the stack's URL is not valid: {cause}")))?;
        if url.query().is_some() || url.fragment().is_some() {
            return Err(Error::Input(
                "the stack's URL may have no query or fragment; pass a token with --header".into(),
            ));
        }
        let mut secrets = Secrets::default();
        let root = Endpoint::new(url, options.header_map()?, options.patience, &mut secrets)?;
        let reset = Reset::new(options, &root, &mut secrets)?;
        let names_facade = root.url.path().trim_end_matches('/').ends_with("/wf");
        let facade = if names_facade { root } else { root.below("wf") };
        let reset_timeout = options.patience.max(RESET_COMMAND_TIMEOUT);
        Ok(Self { facade, reset, reset_timeout, secrets, turn: Arc::default(), tap: None })
    }

    /// The envelope that an action gives.
    pub async fn flow(&self, action: &str, args: &Value) -> Result<Value> {
        let endpoint = self.facade.below(action);
        let args = if args.is_null() { json!({}) } else { args.clone() };
        let response = self.post(&endpoint, args).await?;
        let refusal = || endpoint.refusal(&response, &self.secrets);
        let mut envelope: Value = serde_json::from_slice(&response.body).map_err(|_| refusal())?;
        let is_the_stacks = matches!(envelope["code"].as_u64(), Some(0 | FAILURE_CODE))
            || (response.status == 200 && self.lets_calls_through().await?);
        if !is_the_stacks {
            return Err(refusal());
        }
        let is_success = envelope["code"] == 0;
        match &mut envelope {
            Value::Object(members) if is_success => members
                .iter_mut()
                .filter(|(key, _)| *key != "data")
                .for_each(|(_, member)| self.secrets.mask_tokens(member)),
            whole => self.secrets.mask_tokens(whole),
        }
        Ok(envelope)
    }

    /// Many login filters refuse with status 200 and a code of their own. A stack that merely uses
    /// the wrong code for a failure still lets a harmless action through.
    async fn lets_calls_through(&self) -> Result<bool> {
        let control = self.post(&self.facade.below(HARMLESS_ACTION), json!({})).await?;
        let body: Value = serde_json::from_slice(&control.body).unwrap_or_default();
        Ok(body["code"] == 0)
    }

    pub async fn reset(&self) -> Result<()> {
        match &self.reset {
            Reset::Url(endpoint) => {
                let response = self.post(endpoint, json!({})).await?;
                let body: Value = serde_json::from_slice(&response.body).unwrap_or_default();
                if response.status.is_success() && body["code"] != FAILURE_CODE {
                    return Ok(());
                }
                Err(endpoint.refusal(&response, &self.secrets))
            }
            Reset::Command(program, args) => {
                let _turn = self.turn.lock().await;
                self.run(program, args).await.map_err(|cause| {
                    Error::Breakdown(format!("the reset command `{program}` failed: {cause}"))
                })
            }
        }
    }

    pub fn excerpt(&self, value: &Value) -> String {
        self.secrets.excerpt(value.to_string().as_bytes())
    }

    async fn post(&self, endpoint: &Endpoint, body: Value) -> Result<Response> {
        let turn = Arc::clone(&self.turn).lock_owned().await;
        if let Some(tap) = &self.tap {
            tap.sent(&format!("{endpoint} {body}"));
        }
        let endpoint = endpoint.clone();
        let response = spawn_blocking(move || {
            let _turn = turn;
            endpoint.post(&body)
        });
        let response = response.await.map_err(|cause| Error::Breakdown(cause.to_string()))??;
        if let Some(tap) = &self.tap {
            let body = self.secrets.mask(&String::from_utf8_lossy(&response.body));
            tap.received(&format!("{} {body}", response.status.as_u16()));
        }
        Ok(response)
    }

    async fn run(&self, program: &str, args: &[String]) -> std::io::Result<()> {
        // A file, since a server that the command restarts would hold a pipe open.
        let mut log = tempfile::tempfile()?;
        let mut command = Command::new(program);
        command.args(args).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let status = timeout(self.reset_timeout, command.kill_on_drop(true).status()).await??;
        if status.success() {
            return Ok(());
        }
        let mut output = Vec::new();
        log.rewind()?;
        log.take(RESET_OUTPUT_BYTES).read_to_end(&mut output)?;
        Err(std::io::Error::other(format!("{status}, with {}", self.secrets.excerpt(&output))))
    }
}

impl Reset {
    fn new(options: &HttpOptions, root: &Endpoint, secrets: &mut Secrets) -> Result<Self> {
        match (&options.reset_url, &options.reset_command) {
            (Some(url), None) => {
                let url = root.url.join(url).ok().filter(|url| url.scheme().starts_with("http"));
                let url = url.ok_or_else(|| {
                    Error::Input("--reset-url takes an HTTP URL or a path like /api/reset".into())
                })?;
                let is_same_server = url.origin() == root.url.origin();
                let headers =
                    if is_same_server { root.headers.clone() } else { Default::default() };
                Ok(Self::Url(Box::new(Endpoint::new(url, headers, options.patience, secrets)?)))
            }
            (None, Some(line)) => split_command(line)
                .map(|(program, args)| Self::Command(program, args))
                .map_err(|flaw| Error::Input(format!("--reset-command {flaw}"))),
            _ => Err(Error::Input(
                "an HTTP stack needs either --reset-url or --reset-command. The kit writes to the \
                 server and wipes it before each case, so use only a server whose data you can lose"
                    .into(),
            )),
        }
    }
}
