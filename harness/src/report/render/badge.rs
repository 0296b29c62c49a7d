//! A stack's score on the `must` rules, as an SVG image.

use minijinja::{Environment, context};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{clip, printable, unrenderable};
use crate::{
    Result,
    report::overview::{Column, Verdict},
};

pub(super) fn file_name(stack: &str) -> String {
    const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    // Letters of any script are safe in a file name, and encoding them would make it too long.
    let encode = |c: char| match c {
        _ if c.is_alphanumeric() => c.to_string(),
        _ => utf8_percent_encode(&c.to_string(), UNSAFE).collect(),
    };
    format!("badge-{}.svg", stack.chars().map(encode).collect::<String>())
}

/// The worst verdict of the stack's databases, and its score over those on which it was judged.
pub(super) fn badge(stack: &str, columns: &[&Column]) -> Result<String> {
    let musts = || columns.iter().map(|column| column.score.must);
    let judged = || musts().filter(|must| must.judged() > 0);
    let passed: usize = judged().map(|must| must.passed).sum();
    let total: usize = judged().map(|must| must.total).sum();
    let partial = musts().any(|must| must.is_partial());
    let (words, colour) = match columns.iter().map(|column| column.verdict).max() {
        Some(Verdict::Fails) if partial => ("fails, partial", "#c62828"),
        Some(Verdict::Fails) => ("fails", "#c62828"),
        Some(Verdict::Broken) => ("no verdict", "#6b7280"),
        Some(Verdict::Untested) | None => ("not tested", "#6b7280"),
        Some(_) if partial => ("partial", "#946200"),
        Some(_) => ("passes", "#1a7f37"),
    };
    let label = format!("jeeflow-tck {}", printable(&clip(stack, 40)));
    let message =
        if total > 0 { format!("{words} · must {passed}/{total}") } else { words.into() };
    let (left, right) = (width(&label), width(&message));
    Environment::new()
        .render_named_str(
            "badge.xml",
            include_str!("badge.svg"),
            context! { label, message, colour, left, right },
        )
        .map_err(unrenderable)
}

/// An estimate in pixels. The image fits its text to it.
fn width(text: &str) -> usize {
    console::measure_text_width(text) * 6 + 14
}
