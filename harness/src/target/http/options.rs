use std::env;

use ureq::http::{HeaderMap, HeaderName, HeaderValue};

use crate::{Error, Result};

const HEADERS_VARIABLE: &str = "JEEFLOW_TCK_HEADERS";

/// The options of a stack given as `NAME=http://…`.
#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "HTTP stacks", about = None, long_about = None)]
pub struct HttpOptions {
    /// POST to this URL or path before each case, to wipe the server's workflow data
    #[arg(long, value_name = "URL", conflicts_with = "reset_command")]
    pub reset_url: Option<String>,
    /// Run this command before each case, to wipe the server's workflow data
    #[arg(long, value_name = "COMMAND")]
    pub reset_command: Option<String>,
    /// Send this header with each request. JEEFLOW_TCK_HEADERS may hold more, one a line
    #[arg(long = "header", value_name = "NAME: VALUE")]
    pub headers: Vec<String>,
    /// Judge the server on this optional rule too, such as expr.default
    #[arg(long = "claim", value_name = "RULE", value_delimiter = ',')]
    pub claims: Vec<String>,
}

impl HttpOptions {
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

fn parse_header(line: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = line.split_once(':')?;
    let mut value: HeaderValue = value.trim().parse().ok()?;
    value.set_sensitive(true);
    Some((name.trim().parse().ok()?, value))
}
