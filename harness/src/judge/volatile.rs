//! Tells what differs from run to run, generated ids and the present time, from what a stack chose.

use std::sync::{Arc, LazyLock};

use chrono::TimeDelta;
use jeeflow_reference::model::Time;
use regex::Regex;

use crate::{expect::Captures, suite::Case};

/// Generators that use the time give at least this many digits. Counters give few, but repeat exactly.
const GENERATED_DIGITS: usize = 13;
/// A time this close to the present is taken to be derived from it.
const NEAR: TimeDelta = TimeDelta::days(400);

/// A time or a number inside text.
pub(super) static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[ T][0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?|[0-9]+")
        .expect("the pattern is valid")
});

/// What was particular to one playing of a case.
pub(crate) struct Volatile {
    case: Arc<Case>,
    started: Time,
    ended: Time,
    captures: Captures,
    /// The scratch database's name and password.
    private: Vec<String>,
}

impl Volatile {
    pub fn new(case: Arc<Case>, started: Time, private: Vec<String>) -> Self {
        Self { case, started, ended: started, captures: Captures::new(), private }
    }

    pub fn close(&mut self, ended: Time, captures: Captures) {
        (self.ended, self.captures) = (ended, captures);
    }

    pub(super) fn is_generated(&self, token: &str) -> bool {
        token.len() >= GENERATED_DIGITS
            && token.bytes().all(|digit| digit.is_ascii_digit())
            && !self.case.literals.contains(token)
    }

    /// For a time derived from the present, the least and the most that can have been added to it.
    pub(super) fn shift(&self, token: &str) -> Option<(TimeDelta, TimeDelta)> {
        let time = token.parse::<Time>().ok()?.naive();
        let is_fixed = self.case.stops_clock || self.case.literals.contains(token);
        // A time cut or rounded to whole seconds can lie a second either side of the playing.
        let (least, most) = (
            time - self.ended.naive() - TimeDelta::seconds(1),
            time - self.started.naive() + TimeDelta::seconds(1),
        );
        (!is_fixed && most.abs() < NEAR).then_some((least, most))
    }

    /// `text` with names in place of all that is volatile or private.
    pub(super) fn mask(&self, text: &str) -> String {
        let secrets = self.private.iter().filter(|secret| !secret.is_empty());
        let public = secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "***"));
        TOKEN
            .replace_all(&public, |found: &regex::Captures| {
                self.name(&found[0]).unwrap_or_else(|| found[0].to_owned())
            })
            .into_owned()
    }

    fn name(&self, token: &str) -> Option<String> {
        if self.is_generated(token) {
            let captured = self.captures.iter().find(|(_, value)| *value == token);
            return Some(
                captured.map_or_else(|| "<id>".to_owned(), |(name, _)| format!("${name}")),
            );
        }
        let (least, most) = self.shift(token)?;
        let minutes = ((least + most).num_seconds() / 2 + 30).div_euclid(60);
        let (unit, length) = [("d", 1_440), ("h", 60)]
            .into_iter()
            .find(|(_, length)| minutes % length == 0)
            .unwrap_or(("m", 1));
        Some(if minutes == 0 {
            "<now>".to_owned()
        } else {
            format!("<now{:+}{unit}>", minutes / length)
        })
    }
}
