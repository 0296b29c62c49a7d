//! A URL that takes POSTs, and the headers that go with them.

use std::{env, fmt, fs, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use ureq::{
    Agent,
    http::{
        HeaderMap, HeaderValue, StatusCode,
        header::{AUTHORIZATION, CONTENT_TYPE},
    },
    tls::{PemItem, RootCerts, TlsConfig, parse_pem},
};
use url::{Position, Url};

use crate::{Error, Result, protocol::MAX_MESSAGE_BYTES, target::secrets::Secrets};

/// A request gets this long even when the kit waits less, so that it ends before the next case begins.
const TIMEOUT: Duration = Duration::from_secs(30);
const AUTHORITIES_VARIABLE: &str = "SSL_CERT_FILE";

#[derive(Clone)]
pub(super) struct Endpoint {
    /// Without its login, which is among the headers.
    pub url: Url,
    pub headers: HeaderMap,
    agent: Agent,
}

pub(super) struct Response {
    pub status: StatusCode,
    pub body: Vec<u8>,
}

impl Endpoint {
    /// Adds to `secrets` whatever in the URL and the headers could be one.
    pub fn new(
        mut url: Url,
        mut headers: HeaderMap,
        patience: Duration,
        secrets: &mut Secrets,
    ) -> Result<Self> {
        if !url.username().is_empty() || url.password().is_some() {
            let [user, password] = [url.username(), url.password().unwrap_or_default()]
                .map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned());
            let login = format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")));
            let login = HeaderValue::try_from(login).map_err(|e| Error::Input(e.to_string()))?;
            headers.insert(AUTHORIZATION, login);
            secrets.add(if password.is_empty() { &user } else { &password });
            let _ = (url.set_username(""), url.set_password(None));
        }
        url.query_pairs().for_each(|(_, value)| secrets.add(&value));
        for value in headers.values() {
            secrets.add_header(&String::from_utf8_lossy(value.as_bytes()));
        }
        let roots = if url.scheme() == "https" { authorities()? } else { RootCerts::WebPki };
        let config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(patience.max(TIMEOUT)))
            .tls_config(TlsConfig::builder().root_certs(roots).build())
            .user_agent(concat!("jeeflow-tck/", env!("CARGO_PKG_VERSION")));
        Ok(Self { url, headers, agent: config.build().into() })
    }

    /// The endpoint at a `/`-separated path below this one.
    pub fn below(&self, path: &str) -> Self {
        let mut below = self.clone();
        if let Ok(mut segments) = below.url.path_segments_mut() {
            segments.pop_if_empty().extend(path.split('/'));
        }
        below
    }

    /// Blocks until the whole response has come.
    pub fn post(&self, body: &Value) -> Result<Response> {
        let mut request = self.agent.post(self.url.as_str());
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        if !self.headers.contains_key(CONTENT_TYPE) {
            request = request.header(CONTENT_TYPE, "application/json; charset=utf-8");
        }
        let exchange = request.send(body.to_string()).and_then(|mut response| {
            let body = response.body_mut().with_config().limit(MAX_MESSAGE_BYTES as u64);
            Ok(Response { body: body.read_to_vec()?, status: response.status() })
        });
        exchange.map_err(|cause| {
            Error::Breakdown(match cause {
                ureq::Error::BodyExceedsLimit(limit) => {
                    format!("{self} sent a body longer than the limit of {} MiB", limit >> 20)
                }
                // The TLS library's error arrives inside an I/O error, as text.
                cause if cause.to_string().contains("invalid peer certificate") => format!(
                    "{self} failed: the server's certificate is not trusted ({cause}). \
                     To trust an authority of your own, name its PEM file in {AUTHORITIES_VARIABLE}"
                ),
                cause => format!("{self} failed: {cause}"),
            })
        })
    }

    /// Why a response is of no use.
    pub fn refusal(&self, response: &Response, secrets: &Secrets) -> Error {
        let advice = match response.status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => " Pass a login with --header.",
            StatusCode::NOT_FOUND => " Check the URL.",
            status if status.is_redirection() => " Redirects are not followed: give the final URL.",
            _ => "",
        };
        let (status, body) = (response.status, secrets.excerpt(&response.body));
        Error::Breakdown(format!("{self} answered {status} with {body}.{advice}"))
    }
}

/// The authorities in the user's file, or else the public ones.
fn authorities() -> Result<RootCerts> {
    let Some(path) = env::var_os(AUTHORITIES_VARIABLE).filter(|path| !path.is_empty()) else {
        return Ok(RootCerts::WebPki);
    };
    let refuse = |cause: &dyn fmt::Display| {
        Error::Input(format!("{AUTHORITIES_VARIABLE}: {}: {cause}", path.display()))
    };
    let mut certificates = Vec::new();
    for item in parse_pem(&fs::read(&path).map_err(|cause| refuse(&cause))?) {
        if let PemItem::Certificate(certificate) = item.map_err(|cause| refuse(&cause))? {
            certificates.push(certificate);
        }
    }
    if certificates.is_empty() {
        return Err(refuse(&"it holds no PEM certificate"));
    }
    Ok(RootCerts::new_with_certs(&certificates))
}

impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "POST {}", &self.url[..Position::AfterPath])
    }
}
