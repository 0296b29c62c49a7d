//! What several test modules share.

use std::{env, fs};

/// Requires a generated file to hold `text`, or rewrites it if `JEEFLOW_TCK_BLESS` is set.
pub fn assert_current(path: &str, text: &str) {
    if env::var_os("JEEFLOW_TCK_BLESS").is_some() {
        fs::write(path, text).unwrap();
    }
    let is_current = fs::read_to_string(path).is_ok_and(|committed| committed == text);
    assert!(is_current, "{path} is out of date; run this test with JEEFLOW_TCK_BLESS=1");
}
