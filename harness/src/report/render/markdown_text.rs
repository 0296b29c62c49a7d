//! Markdown in which other people's text stays text, and that keeps within a size.

use super::{clip, printable};

/// Prose on one line, from which GitHub makes no markup, link or mention.
pub(super) fn prose(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(&clip(text, 400)).chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\n' => escaped.push(' '),
            // Mentions are found after escapes are read, so only a word joiner stops them.
            '@' | '#' => escaped.extend(['\\', c, '\u{2060}']),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            '/' if escaped.ends_with(':') => escaped.push_str("\\/"),
            '.' if escaped.ends_with("www") => escaped.push_str("\\."),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// A name, as code if it is plain enough to need no escapes.
pub(super) fn code(text: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "-_./*+ ".contains(c);
    if !text.is_empty() && text.chars().all(plain) {
        format!("`{}`", clip(text, 200))
    } else {
        prose(text)
    }
}

pub(super) fn row(cells: impl IntoIterator<Item = impl Into<String>>) -> String {
    format!("| {} |\n", cells.into_iter().map(Into::into).collect::<Vec<_>>().join(" | "))
}

/// A heading with a table.
pub(super) struct Section {
    head: String,
    rows: Vec<String>,
}

impl Section {
    pub fn new(intro: &str, columns: Vec<String>, rows: Vec<String>) -> Self {
        let rule = "|---".repeat(columns.len());
        Self { head: format!("\n{intro}\n\n{}{rule}|\n", row(columns)), rows }
    }

    fn size(&self) -> usize {
        self.head.len() + self.rows.iter().map(String::len).sum::<usize>()
    }

    fn within(&self, bytes: usize) -> String {
        if self.size() <= bytes {
            return self.head.clone() + &self.rows.concat();
        }
        let note = |rows| format!("\n{rows} more rows are in report.html.\n");
        let mut room = bytes.saturating_sub(note(self.rows.len()).len() + self.head.len());
        let fits = |row: &&String| room.checked_sub(row.len()).map(|left| room = left).is_some();
        let shown: Vec<_> = self.rows.iter().take_while(fits).map(String::as_str).collect();
        let head = if shown.is_empty() { "" } else { &self.head };
        format!("{head}{}{}", shown.concat(), note(self.rows.len() - shown.len()))
    }
}

/// The sections that have rows. Earlier ones get room first, but each keeps a share.
pub(super) fn fit(mut sections: Vec<Section>, mut bytes: usize) -> String {
    sections.retain(|section| !section.rows.is_empty());
    let share = bytes / 2 / sections.len().max(1);
    let mut text = String::new();
    for (index, section) in sections.iter().enumerate() {
        let kept: usize = sections[index + 1..].iter().map(|later| later.size().min(share)).sum();
        let part = section.within(bytes.saturating_sub(kept));
        bytes = bytes.saturating_sub(part.len());
        text.push_str(&part);
    }
    text
}
