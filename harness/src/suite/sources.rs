//! Finds case files, in the binary or on disk.

use std::path::{Path, PathBuf};

use include_dir::{Dir, File, include_dir};
use rayon::prelude::*;
use serde_json::Value;
use walkdir::WalkDir;

use super::{
    all_or_every_error,
    format::{FORMAT, Group},
};
use crate::{Error, Result, json_file::JsonFile};

static CASES: Dir = include_dir!("$CARGO_MANIFEST_DIR/cases");

/// One case file.
pub(super) struct Source {
    pub file: JsonFile,
    pub group: Group,
    /// Whether the file is one case and not a group.
    pub is_single: bool,
    /// Where it is on disk.
    pub path: Option<PathBuf>,
}

impl Source {
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Self::new(JsonFile::parse(name.to_owned(), text)?, None)
    }

    fn new(mut file: JsonFile, path: Option<PathBuf>) -> Result<Self> {
        let Value::Object(mut content) = file.value.take() else {
            return Err(
                file.error("", "a case file holds an object: one case, or {\"cases\": [...]}")
            );
        };
        content.remove("$schema");
        if let Some(format) = content.remove("format").filter(|format| *format != FORMAT) {
            return Err(file.error(
                "/format",
                format!("this kit reads case format {FORMAT}, not {format}; upgrade it"),
            ));
        }
        let is_single = ["id", "title", "steps"].iter().any(|key| content.contains_key(*key));
        let mut group = Group::default();
        if is_single {
            group.cases.push(content.into());
        } else {
            group = file.decode("", &content.into())?;
        }
        if group.cases.is_empty() && group.catalogue.is_empty() && group.routines.is_empty() {
            return Err(file.error("", "the file holds no case, rule or routine"));
        }
        Ok(Self { file, group, is_single, path })
    }
}

/// The built-in files under `cases/<folder>`.
pub(super) fn built_in(folder: &str) -> Result<Vec<Source>> {
    parse_all(CASES.dirs().filter(|family| family.path().starts_with(folder)).flat_map(Dir::files))
}

/// The path below `cases/` and the text of each built-in file.
#[cfg(feature = "cli")]
pub(crate) fn built_in_case_files() -> impl Iterator<Item = (&'static Path, &'static str)> {
    CASES.dirs().flat_map(Dir::files).filter_map(|file| Some((file.path(), file.contents_utf8()?)))
}

/// The built-in files that mention `id`, or the id that it had before its examples were added.
pub(super) fn built_in_mentioning(id: &str) -> Result<Vec<Source>> {
    let ends = id.match_indices('/').skip(1).map(|(end, _)| end).chain([id.len()]);
    let quoted: Vec<_> = ends.map(|end| format!("\"{}\"", &id[..end])).collect();
    parse_all(CASES.dirs().flat_map(Dir::files).filter(|file| {
        file.contents_utf8().is_some_and(|text| quoted.iter().any(|id| text.contains(id)))
    }))
}

fn parse_all<'a>(files: impl Iterator<Item = &'a File<'a>>) -> Result<Vec<Source>> {
    let parsed = Vec::from_iter(files).into_par_iter().map(|file| {
        let name = format!("cases/{}", file.path().display()).replace('\\', "/");
        Source::parse(&name, file.contents_utf8().unwrap_or_default())
    });
    all_or_every_error(parsed.collect::<Vec<_>>())
}

pub(super) fn on_disk(paths: &[PathBuf]) -> Result<Vec<Source>> {
    let mut files = Vec::new();
    for path in paths {
        check_exists(path)?;
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_passed_over(entry.path()))
        {
            let entry = entry.map_err(|cause| Error::Input(cause.to_string()))?;
            let is_json =
                entry.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
            if !entry.file_type().is_dir() && (entry.depth() == 0 || is_json) {
                files.push(entry.into_path());
            }
        }
    }
    let mut seen = std::collections::HashSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    let parsed = files.into_par_iter().map(|path| Source::new(JsonFile::read(&path)?, Some(path)));
    all_or_every_error(parsed.collect::<Vec<_>>())
}

fn check_exists(path: &Path) -> Result<()> {
    let Err(cause) = path.metadata() else { return Ok(()) };
    // It is not repeated, because a URL may hold a password.
    Err(Error::Input(if path.to_string_lossy().contains("://") {
        "a URL stands in place of a case file; put --db or --stack before it".into()
    } else {
        format!("{}: {cause}", path.display())
    }))
}

/// Hidden files are editors' and archivers' leavings, and a `flows` folder holds no cases.
fn is_passed_over(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "flows")
}
