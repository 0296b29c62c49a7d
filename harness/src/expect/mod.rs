//! The little language of case files: values that are computed, and matchers that judge results.

mod matcher;
mod matching;
mod pairing;
mod projection;
#[cfg(test)]
mod tests;
mod value;

use std::collections::BTreeMap;

pub(crate) use matcher::Matcher;
pub(crate) use matching::Mismatch;
pub(crate) use value::{Scope, is_absent, literal, reference};

/// The values that a case has captured, by name.
pub(crate) type Captures = BTreeMap<String, serde_json::Value>;
