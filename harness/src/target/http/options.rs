use std::{env, time::Duration};

use ureq::http::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use crate::{Error, Result, suggest, suite::Suite, target::secrets::MASK};

const HEADING: &str = "HTTP stacks";
const HEADERS_VARIABLE: &str = "JEEFLOW_TCK_HEADERS";

/// The options of a stack given as `NAME=http://…`.
#[derive(Clone, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct HttpOptions {
    /// POST to this URL or path before each case, to wipe the server's workflow data
    #[arg(long, value_name = "URL", conflicts_with = "reset_command", help_heading = HEADING)]
    pub reset_url: Option<String>,
    /// Run this command before each case, to wipe the server's workflow data
    #[arg(long, value_name = "COMMAND", help_heading = HEADING)]
    pub reset_command: Option<String>,
    /// Send this header with each request. JEEFLOW_TCK_HEADERS may hold more, one a line
    #[arg(long = "header", value_name = "NAME: VALUE", help_heading = HEADING)]
    pub headers: Vec<String>,
    /// Judge the server on this optional rule too, such as expr.default
    #[arg(long = "claim", value_name = "RULE", value_delimiter = ',', help_heading = HEADING)]
    pub claims: Vec<String>,
    /// How long a request or a reset may take, if that is longer than usual.
    #[arg(skip)]
    pub patience: Duration,
}

impl HttpOptions {
    /// These options as arguments, with whatever may be secret masked.
    pub(crate) fn masked_arguments(&self) -> Vec<String> {
        let reset_url = self.reset_url.iter().map(|url| ("--reset-url", masked_url(url)));
        // A command that wipes a database is likely to hold its password.
        let reset_command = self.reset_command.iter().map(|_| ("--reset-command", MASK.to_owned()));
        let headers = self.headers.iter().filter_map(|line| line.split_once(':'));
        let headers = headers.map(|(name, _)| ("--header", format!("{name}: {MASK}")));
        let claims = self.claims.iter().map(|rule| ("--claim", rule.clone()));
        let options = reset_url.chain(reset_command).chain(headers).chain(claims);
        options.flat_map(|(option, value)| [option.to_owned(), value]).collect()
    }

    pub(super) fn checked_claims(&self) -> Result<Vec<String>> {
        let rules = Suite::built_in_rules()?;
        let optional = || rules.values().filter(|rule| rule.optional).map(|rule| rule.id.as_str());
        match self.claims.iter().find(|claim| optional().all(|rule| rule != *claim)) {
            Some(claim) => Err(Error::Input(suggest::unknown("optional rule", claim, optional()))),
            None => Ok(self.claims.clone()),
        }
    }

    /// The headers from the environment and the command line. No error repeats one.
    pub(super) fn header_map(&self) -> Result<HeaderMap> {
        let inherited = env::var_os(HEADERS_VARIABLE).unwrap_or_default();
        let inherited = inherited.to_string_lossy();
        let inherited = inherited.lines().filter(|line| !line.trim().is_empty());
        let inherited = inherited.map(|line| (HEADERS_VARIABLE, line));
        let given = self.headers.iter().map(|line| ("--header", line.as_str()));
        inherited
            .chain(given)
            .map(|(source, line)| {
                parse_header(line).ok_or_else(|| {
                    Error::Input(format!("{source}: write a header as 'Name: value', on one line"))
                })
            })
            .collect()
    }
}

/// A URL or a path, with its login and its query masked.
pub(crate) fn masked_url(text: &str) -> String {
    let (place, query) = text
        .split_once('?')
        .map_or((text, String::new()), |(place, _)| (place, format!("?{MASK}")));
    match Url::parse(place) {
        Ok(mut url) if place.contains('@') => {
            let _ = (url.set_username(MASK), url.set_password(None));
            format!("{url}{query}")
        }
        Err(_) if place.contains('@') => MASK.to_owned(),
        _ => format!("{place}{query}"),
    }
}

fn parse_header(line: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = line.split_once(':')?;
    let mut value: HeaderValue = value.trim().parse().ok()?;
    value.set_sensitive(true);
    Some((name.trim().parse().ok()?, value))
}
