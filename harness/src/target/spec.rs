//! Reads the value of `--stack`.

use std::{path::Path, sync::Arc};

use super::{Driver, HttpOptions, InProcess, NamedStack, REFERENCE, Stack, http, python::Python};
use crate::{Error, Result};

const PYTHON: &str = "python";
const FORMS: &str = "reference, python, NAME=COMMAND or NAME=http://…";

/// The stack that `text` names: `reference`, `python`, `NAME=COMMAND` or `NAME=http://…`.
pub fn parse_stack(text: &str, http: &HttpOptions) -> Result<NamedStack> {
    let (name, stack) = match text.split_once('=') {
        None if text == REFERENCE => (text, Arc::new(InProcess::reference()) as Arc<dyn Stack>),
        None if text == PYTHON => (text, command(text, text)?),
        Some((REFERENCE, _)) => {
            return Err(Error::Input(format!(
                "the stack name `{REFERENCE}` is reserved for the kit's own engine; choose another"
            )));
        }
        Some((name, url)) if is_name(name) && is_http(url) => (name, http::stack(url, http)?),
        Some((name, line)) if is_name(name) => (name, command(name, line)?),
        None if is_name(text) => {
            return Err(Error::Input(format!("unknown stack `{text}`; write {FORMS}")));
        }
        // The text is not repeated, because a URL may hold a password.
        _ => {
            return Err(Error::Input(format!(
                "a stack is {FORMS}, where NAME has only letters, digits and -_."
            )));
        }
    };
    Ok(NamedStack { name: name.to_owned(), stack })
}

/// As [`parse_stack`], where a stack behind HTTP will not do.
pub(crate) fn parse_driver(text: &str) -> Result<NamedStack> {
    if http_parts(text).is_some() {
        return Err(Error::Input("a stack behind HTTP has no driver".into()));
    }
    parse_stack(text, &HttpOptions::default())
}

/// The arguments that name a stack again, with whatever may be secret masked.
pub(crate) fn stack_arguments(text: &str, http: &HttpOptions) -> Vec<String> {
    let Some((name, url)) = http_parts(text) else { return vec!["--stack".into(), text.into()] };
    let stack = ["--stack".to_owned(), format!("{name}={}", http::masked_url(url))];
    stack.into_iter().chain(http.masked_arguments()).collect()
}

fn http_parts(text: &str) -> Option<(&str, &str)> {
    text.split_once('=').filter(|(_, url)| is_http(url))
}

fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
        && text.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

fn is_http(text: &str) -> bool {
    text.split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].contains(&&*scheme.to_lowercase()))
}

fn command(name: &str, line: &str) -> Result<Arc<dyn Stack>> {
    let (program, args) = split_command(line)
        .map_err(|flaw| Error::Input(format!("the command of stack `{name}` {flaw}")))?;
    if !means_embedded_driver(&program, &args) {
        return Ok(Arc::new(Driver::new(program, args)));
    }
    let interpreter = if program == PYTHON { "python3" } else { &program };
    Ok(Arc::new(Python::new(interpreter, &args)?))
}

/// A command's program and arguments, split as a shell would but with nothing expanded.
pub(super) fn split_command(line: &str) -> Result<(String, Vec<String>), &'static str> {
    let mut words = shlex::split(line).ok_or("has an unclosed quote")?.into_iter();
    Ok((words.next().ok_or("is empty")?, words.collect()))
}

/// Whether this is a Python interpreter with no script of its own to run.
fn means_embedded_driver(program: &str, args: &[String]) -> bool {
    const OPTIONS: [&str; 2] = ["--factory", "--stores"];
    let file = Path::new(program).file_stem().and_then(|stem| stem.to_str());
    matches!(file, Some(PYTHON | "python3"))
        && args.first().is_none_or(|first| OPTIONS.iter().any(|option| first.starts_with(option)))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(".venv/bin/python3.12", true)]
    #[case("python --factory repo.py:make --stores mysql", true)]
    #[case("python --stores mysql --factory repo.py:make", true)]
    #[case("python3 driver.py", false)]
    #[case("node --factory x", false)]
    fn only_an_interpreter_without_a_script_gets_the_embedded_driver(
        #[case] line: &str,
        #[case] is_embedded: bool,
    ) {
        let (program, args) = split_command(line).unwrap();
        assert_eq!(means_embedded_driver(&program, &args), is_embedded);
    }
}
