//! The manual's cases run, its commands parse, and its links lead somewhere.

use std::{
    fs,
    io::{Write, stderr},
    path::{Path, PathBuf},
    process::Command,
};

use clap::error::ErrorKind;
use regex::Regex;
use tempfile::TempDir;

use crate::support::{kit, printed};

fn pages() -> Vec<(PathBuf, String)> {
    let folders = [".", "docs", "drivers", "engine"].map(|folder| fs::read_dir(folder).unwrap());
    let paths = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// The fenced blocks of one language, each with its page.
fn blocks(language: &str) -> Vec<(PathBuf, String)> {
    let fence = Regex::new(&format!(r"(?msR)^```{language}$(.*?)^```$")).unwrap();
    let of_page = |(page, text): &(PathBuf, String)| -> Vec<_> {
        fence.captures_iter(text).map(|block| (page.clone(), block[1].to_owned())).collect()
    };
    pages().iter().flat_map(of_page).collect()
}

#[test]
fn every_case_passes_on_the_reference() {
    let folder = TempDir::new().unwrap();
    let mut cases = blocks("json");
    cases.retain(|(_, block)| block.contains("\"steps\"") && block.contains("\"rules\""));
    assert!(cases.len() >= 2);
    for (page, case) in cases {
        let name = page.with_extension("json").file_name().unwrap().to_owned();
        fs::write(folder.path().join(&name), case).unwrap();
        printed(kit(&folder).arg("run").arg(name).output().unwrap(), 0);
    }
}

#[test]
fn every_command_parses() {
    let call = Regex::new(r"(?m)(?:^|^\s*- (?:run: )?)(?:jeeflow-tck|cargo run --release --)( .*)")
        .unwrap();
    // A shell continues a line after a backslash, and YAML on a line that is indented further.
    let continuation = Regex::new(r"\\\r?\n|\r?\n +(--)").unwrap();
    let mut count = 0;
    for (page, block) in blocks("(?:sh|yaml)") {
        let block = block.replace("$CI_NODE_INDEX/$CI_NODE_TOTAL", "1/3");
        for found in call.captures_iter(&continuation.replace_all(&block, " $1")) {
            let words = shlex::split(&format!("jeeflow-tck{}", &found[1])).unwrap();
            let words = words.iter().take_while(|word| !["|", ">", "&&"].contains(&word.as_str()));
            if let Err(error) = jeeflow_tck::cli::command().try_get_matches_from(words) {
                let is_fine =
                    matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion);
                assert!(is_fine, "{}: {}\n{error}", page.display(), &found[0]);
            }
            count += 1;
        }
    }
    assert!(count >= 10);
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|letter| letter.is_alphanumeric() || "-_".contains(*letter)).collect()
    };
    let text = fs::read_to_string(page).unwrap();
    text.lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_relative_link_resolves() {
    // Code is matched only so that it is passed over.
    let link = Regex::new(r"(?s)```.*?```|`[^`\n]*`|\]\(([^):\s]+)\)").unwrap();
    let (mut count, mut broken) = (0, Vec::new());
    for (page, text) in pages() {
        for target in link.captures_iter(&text).filter_map(|found| Some(found.get(1)?.as_str())) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !path.exists() || !(anchor.is_empty() || anchors(&path).contains(&anchor.into())) {
                broken.push(format!("{}: {target}", page.display()));
            }
            count += 1;
        }
    }
    assert!(count >= 10 && broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_first_driver_is_sound_and_holds_the_gate() {
    if Command::new("node").arg("--version").output().is_err() {
        // Written directly, because the test runner hides what a passing test prints.
        return writeln!(stderr(), "LEFT OUT: the guide's driver, since node is missing").unwrap();
    }
    let folder = TempDir::new().unwrap();
    let (_, driver) =
        blocks("js").into_iter().find(|(page, _)| page.ends_with("drivers.md")).unwrap();
    fs::write(folder.path().join("driver.js"), driver).unwrap();
    for command in [&["check-driver"][..], &["run", "--db", "memory", "--stack"]] {
        printed(kit(&folder).args(command).arg("mine=node driver.js").output().unwrap(), 0);
    }
}
