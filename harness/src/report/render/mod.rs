//! The renderings of a report. Each is a pure function of it.

mod badge;
mod github;
mod html;
mod junit;
mod markdown;
mod markdown_text;
mod objection;

use std::path::Path;

pub(crate) use github::annotations;
pub(crate) use markdown::markdown;

use super::{Report, file::write_atomically, overview::Overview, terminal::printable};
use crate::{Error, Result};

/// Writes `report.json` and every rendering of it into a folder.
pub(crate) fn write_all(report: &Report, folder: &Path) -> Result<()> {
    let json = serde_json::to_string_pretty(report).map_err(unrenderable)?;
    write_atomically(&folder.join("report.json"), &(json + "\n"))?;
    let overview = Overview::of(report);
    write_atomically(&folder.join("report.html"), &html::page(report, &overview)?)?;
    write_atomically(&folder.join("report.md"), &markdown(report))?;
    write_atomically(&folder.join("junit.xml"), &junit::junit(report)?)?;
    for (stack, columns) in overview.stacks() {
        write_atomically(&folder.join(badge::file_name(stack)), &badge::badge(stack, &columns)?)?;
    }
    Ok(())
}

fn unrenderable(cause: impl std::fmt::Display) -> Error {
    Error::Breakdown(format!("cannot render the report: {cause:#}"))
}

/// At most `limit` characters of a text, with an ellipsis if it had more.
fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
