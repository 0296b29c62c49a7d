//! A server's URL, and keeping its password out of sight.

use std::cmp::Reverse;

use percent_encoding::percent_decode_str;
use url::{Host, Url};

use super::{Address, Kind};
use crate::{Error, Result};

const MASK: &str = "***";

/// Any other option is refused: `dbname` or `host` would lead a stack out of its scratch database.
const OPTIONS: [&str; 9] = [
    "sslmode",
    "ssl-mode",
    "sslrootcert",
    "ssl-ca",
    "sslcert",
    "ssl-cert",
    "sslkey",
    "ssl-key",
    "tls-sni-servername",
];

/// How to log in to a MySQL or Postgres server.
#[derive(Clone)]
pub(super) struct Login {
    kind: Kind,
    url: Url,
}

impl Login {
    /// Errors quote nothing, because in a malformed URL any part may be the password.
    pub fn parse(text: &str) -> Result<Self> {
        let refuse = |cause: &str| {
            Error::Input(format!(
                "bad database URL: {cause}. Write it as mysql://USER:PASSWORD@HOST:PORT or \
                 postgres://…, and percent-encode any of , / ? # @ % in the password"
            ))
        };
        let url = Url::parse(text).map_err(|error| refuse(&error.to_string()))?;
        let kind = match url.scheme() {
            "mysql" => Kind::Mysql,
            "postgres" | "postgresql" => Kind::Postgres,
            _ => return Err(refuse("it starts with neither mysql:// nor postgres://")),
        };
        if url.host_str().is_none_or(str::is_empty) {
            return Err(refuse("it names no host"));
        }
        if url.fragment().is_some() || url[url::Position::BeforePath..].contains('@') {
            return Err(refuse("a # or an @ follows the host"));
        }
        if url.query_pairs().any(|(key, _)| !OPTIONS.contains(&&*key)) {
            return Err(refuse(&format!("its only options can be {}", OPTIONS.join(", "))));
        }
        Ok(Self { kind, url })
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn masked(&self) -> String {
        let mut url = self.url.clone();
        if url.password().is_some() {
            // This fails only without a host, which `parse` refuses.
            let _ = url.set_password(Some(MASK));
        }
        url.into()
    }

    /// The password as it is, as in the URL and as in JSON, longest first.
    pub fn secrets(&self) -> Vec<String> {
        let Some(encoded) = self.url.password() else { return Vec::new() };
        let plain = decode(encoded);
        let quoted = serde_json::Value::from(plain.as_str()).to_string();
        let mut forms = vec![encoded.to_owned(), plain, quoted[1..quoted.len() - 1].to_owned()];
        forms.sort_by_key(|form| Reverse(form.len()));
        forms.dedup();
        forms
    }

    /// Where to create and drop databases from. Only Postgres needs a database to log in to.
    pub fn lobby(&self) -> Address {
        match (self.kind, self.url.path().trim_start_matches('/')) {
            (Kind::Postgres, "") => self.address("postgres"),
            (Kind::Postgres, named) => self.address(named),
            _ => self.address(""),
        }
    }

    pub fn address(&self, database: &str) -> Address {
        let mut url = self.url.clone();
        url.set_path(&format!("/{database}"));
        let usual_port = if self.kind == Kind::Mysql { 3306 } else { 5432 };
        Address {
            kind: self.kind,
            host: url.host().map(|host| match host {
                Host::Ipv6(unbracketed) => unbracketed.to_string(),
                other => decode(&other.to_string()),
            }),
            port: Some(url.port().unwrap_or(usual_port)),
            user: Some(decode(url.username())).filter(|user| !user.is_empty()),
            password: url.password().map(decode),
            name: Some(database.to_owned()),
            url: Some(url.into()),
        }
    }
}

pub(super) fn redact<'a>(text: &str, secrets: impl IntoIterator<Item = &'a String>) -> String {
    secrets.into_iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
}

/// Hex digits that no other run will pick and nobody can guess.
pub(super) fn random_word() -> Result<String> {
    getrandom::u64()
        .map(|bits| format!("{bits:016x}"))
        .map_err(|error| Error::Breakdown(format!("the system gave no random bytes: {error}")))
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
