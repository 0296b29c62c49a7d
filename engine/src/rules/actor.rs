//! Who counts as a person: trimmed, never blank, compared exactly.

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashSet},
    fmt,
    ops::Deref,
};

use serde_json::Value;

use crate::{Error, Result, model::Id};

/// A person's id. It is trimmed and never blank; `"0"` is as good as any other.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActorId(String);

impl ActorId {
    /// The person that `text` names, if any.
    pub fn new(text: &str) -> Option<Self> {
        named(text).map(|id| Self(id.to_owned()))
    }

    /// The person that `text` names. A blank fails, naming the `argument` it came from.
    pub fn required(argument: &str, text: &str) -> Result<Self> {
        Self::new(text).ok_or_else(|| missing(argument))
    }

    /// The one person that an argument names. Commas do not split, and a list must name exactly one.
    pub fn single(value: &Value) -> Option<Self> {
        match value {
            Value::Array(_) => match from_argument(value).as_slice() {
                [only] => Self::new(only),
                _ => None,
            },
            scalar => Self::new(&text_of(scalar)),
        }
    }

    /// Whether this is `flow.auto` or `flow.admin`, who may act on any task.
    pub fn is_privileged(&self) -> bool {
        ["flow.auto", "flow.admin"].iter().any(|name| self.0.eq_ignore_ascii_case(name))
    }

    /// Whether this person may act on a task that has these actors.
    pub fn may_act_among(&self, actors: &[String]) -> bool {
        self.is_privileged() || actors.contains(&self.0)
    }
}

impl Deref for ActorId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ActorId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// The failure for an `argument` that must name one person and does not.
pub(crate) fn missing(argument: &str) -> Error {
    Error::invalid(format!("{argument} 必填"))
}

/// `text` without its padding, unless it is blank.
pub fn named(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|id| !id.is_empty())
}

/// One JSON value as an actor's text: a number in decimal, and anything but text or a number blank.
pub fn text_of(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => Cow::Borrowed(text),
        Value::Number(number) => Cow::Owned(number.to_string()),
        _ => Cow::Borrowed(""),
    }
}

/// The people in `actors`: trimmed, without blanks or repeats, in their first order.
pub fn normalise<S: AsRef<str>>(actors: &[S]) -> Vec<String> {
    newcomers([], actors)
}

/// The people that an argument names: a comma list, or an array whose elements are never split.
pub fn from_argument(value: &Value) -> Vec<String> {
    match value {
        Value::Array(elements) => normalise(&elements.iter().map(text_of).collect::<Vec<_>>()),
        scalar => from_comma_list(&text_of(scalar)),
    }
}

/// The people in a comma list.
pub fn from_comma_list(list: &str) -> Vec<String> {
    normalise(&list.split(',').collect::<Vec<_>>())
}

/// The people in `actors` who are not yet `present`: the rows to add to a task or a CC list.
pub fn newcomers<'a, S: AsRef<str>>(
    present: impl IntoIterator<Item = &'a str>,
    actors: &'a [S],
) -> Vec<String> {
    let mut named = actors.iter().filter_map(|actor| named(actor.as_ref())).peekable();
    let present = named.peek().map(|_| present).into_iter().flatten();
    let mut seen = BTreeSet::from_iter(present);
    named.filter(|actor| seen.insert(actor)).map(str::to_owned).collect()
}

/// The stored values that removing `actors` deletes: each as given, and trimmed. Blanks match nothing.
pub fn removal_forms(actors: &[String]) -> HashSet<&str> {
    actors.iter().filter_map(|actor| Some([actor.as_str(), named(actor)?])).flatten().collect()
}

/// Refuses an id that cannot be a task's, so that no actor row is left without a task.
pub fn require_task_id(task_id: Id) -> Result<()> {
    if task_id > Id::UNSET { Ok(()) } else { Err(Error::invalid("processTaskId 缺失")) }
}
