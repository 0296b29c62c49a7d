//! What several test modules share.

use std::{
    env, fs,
    path::Path,
    process::{Command, Output},
};

/// Requires a generated file to hold `text`, or rewrites it if `JEEFLOW_TCK_BLESS` is set.
pub fn assert_current(path: &str, text: &str) {
    if env::var_os("JEEFLOW_TCK_BLESS").is_some() {
        fs::write(path, text).unwrap();
    }
    let is_current = fs::read_to_string(path).is_ok_and(|committed| committed == text);
    assert!(is_current, "{path} is out of date; run this test with JEEFLOW_TCK_BLESS=1");
}

/// The kit's command, working in `folder`.
pub fn kit(folder: impl AsRef<Path>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jeeflow-tck"));
    command.current_dir(folder).env_remove("GITHUB_ACTIONS");
    command
}

/// Requires a command to have ended with `code`, and gives all that it printed.
#[track_caller]
pub fn printed(output: Output, code: i32) -> String {
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{text}");
    text
}
