//! Keeps passwords and tokens out of the text that a stack sends back.

use std::collections::BTreeSet;

use serde_json::Value;
use url::Url;

use crate::report::terminal::printable;

pub(super) const MASK: &str = "***";
#[cfg(feature = "cli")]
const SHORTEST_TOKEN: usize = 8;
const EXCERPT_CHARACTERS: usize = 200;

/// Text that must appear in no message.
#[derive(Clone, Default)]
pub(crate) struct Secrets(BTreeSet<String>);

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        if !secret.is_empty() {
            let in_json = Value::from(secret).to_string();
            self.0.extend([secret.to_owned(), in_json[1..in_json.len() - 1].to_owned()]);
        }
    }

    /// Notes the password of the database that a call's arguments name, as it is and as its URL spells it.
    pub fn learn(&mut self, args: &Value) {
        let database = &args["database"];
        self.add(database["password"].as_str().unwrap_or_default());
        if let Some(url) = database["url"].as_str().and_then(|url| Url::parse(url).ok()) {
            self.add(url.password().unwrap_or_default());
        }
    }

    pub fn mask(&self, text: &str) -> String {
        // In reverse order a secret comes before its own prefixes.
        self.0.iter().rev().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }

    /// Notes a header's value, and the tokens in it, which a server may quote without their scheme or name.
    #[cfg(feature = "cli")]
    pub fn add_header(&mut self, value: &str) {
        self.add(value);
        let mut words = value.rsplit([' ', '=', ';', ',', '"']).filter(|word| !word.is_empty());
        self.add(words.next().unwrap_or_default());
        words.filter(|word| word.len() >= SHORTEST_TOKEN).for_each(|word| self.add(word));
    }

    /// Masks the text in a value that is judged, so a secret short enough to be there by chance stays.
    #[cfg(feature = "cli")]
    pub fn mask_tokens(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                let tokens = self.0.iter().filter(|secret| secret.len() >= SHORTEST_TOKEN);
                *text = Self(tokens.cloned().collect()).mask(text);
            }
            Value::Array(elements) => elements.iter_mut().for_each(|it| self.mask_tokens(it)),
            Value::Object(members) => members.values_mut().for_each(|it| self.mask_tokens(it)),
            _ => {}
        }
    }

    /// The start of what a stack sent, safe to print.
    pub fn excerpt(&self, bytes: &[u8]) -> String {
        let text = self.mask(String::from_utf8_lossy(bytes).trim_end());
        let mut rest = text.chars();
        let start: String = rest.by_ref().take(EXCERPT_CHARACTERS).collect();
        format!("`{}{}`", printable(&start), if rest.next().is_some() { "…" } else { "" })
    }
}
