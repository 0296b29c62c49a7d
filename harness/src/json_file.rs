//! Reads the JSON files that people write, so that every complaint can name a line.

use std::{collections::HashSet, fmt::Display, fs::File, io::Read, path::Path};

use jsonc_parser::{ast, common::Ranged};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

use crate::{Error, Result};

/// The size of the largest file that is read.
pub(crate) const MAX_BYTES: usize = 8 << 20;
const MAX_DEPTH: usize = 64;

/// A file's text, without the byte order mark that some editors add.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let refuse = |cause: &dyn Display| Error::Input(format!("{}: {cause}", path.display()));
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| refuse(&cause))?;
    if bytes.len() > MAX_BYTES {
        return Err(refuse(&format!(
            "the file is larger than the limit of {} MiB",
            MAX_BYTES >> 20
        )));
    }
    let text = str::from_utf8(&bytes)
        .map_err(|cause| refuse(&format!("save the file as UTF-8 ({cause})")))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// A parsed file that knows the line of each of its values.
pub(crate) struct JsonFile {
    pub name: String,
    pub value: Value,
    outline: Outline,
}

/// A value's line, and its members by key or index.
struct Outline {
    line: usize,
    members: Vec<(String, Outline)>,
}

impl JsonFile {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path.display().to_string(), &read_text(path)?)
    }

    pub fn parse(name: String, text: &str) -> Result<Self> {
        let refuse =
            |(line, cause): (usize, String)| Error::Input(format!("{name}:{line}: {cause}"));
        let value = serde_json::from_str(text)
            .map_err(|cause| refuse((cause.line(), format!("not JSON: {cause}"))))?;
        let tree = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
            .map_err(|cause| refuse((cause.line_display(), format!("not JSON: {cause}"))))?
            .value
            .ok_or_else(|| refuse((1, "the file is empty".into())))?;
        let line_ends: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let outline = outline(&tree, tree.start(), &line_ends, 0).map_err(refuse)?;
        Ok(Self { name, value, outline })
    }

    /// The line of the value at a `/`-separated path, or of the nearest value round it that the file has.
    pub fn line(&self, path: &str) -> usize {
        let mut outline = &self.outline;
        for key in path.split('/').skip(1) {
            let at_index = key.parse().ok().and_then(|index: usize| outline.members.get(index));
            let named = |(name, _): &&(String, Outline)| name == key;
            match at_index.filter(named).or_else(|| outline.members.iter().find(named)) {
                Some((_, member)) => outline = member,
                None => break,
            }
        }
        outline.line
    }

    pub fn error(&self, path: &str, cause: impl Display) -> Error {
        Error::Input(format!("{}:{}: {cause}", self.name, self.line(path)))
    }

    /// Gives `value`, which stands at `path` in this file, its type.
    pub fn decode<T: DeserializeOwned>(&self, path: &str, value: &Value) -> Result<T> {
        decode(value).map_err(|flaw| self.error(&format!("{path}{}", flaw.path), flaw.cause))
    }
}

/// What is wrong with a value, and where in it.
#[derive(Debug)]
pub(crate) struct Flaw {
    pub path: String,
    pub cause: String,
}

impl Flaw {
    pub fn at(path: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { path: path.into(), cause: cause.into() }
    }
}

impl From<String> for Flaw {
    fn from(cause: String) -> Self {
        Self::at("", cause)
    }
}

pub(crate) fn decode<T: DeserializeOwned>(value: &Value) -> Result<T, Flaw> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let segments = error.path().iter().map(|segment| match segment {
            Segment::Seq { index } => format!("/{index}"),
            other => format!("/{other}"),
        });
        Flaw { path: segments.collect(), cause: error.to_string() }
    })
}

fn outline(
    value: &ast::Value,
    start: usize,
    line_ends: &[usize],
    depth: usize,
) -> Result<Outline, (usize, String)> {
    let line = line_ends.partition_point(|&end| end < start) + 1;
    if depth > MAX_DEPTH {
        return Err((line, format!("nested deeper than the limit of {MAX_DEPTH}")));
    }
    let mut members = Vec::new();
    if let Some(object) = value.as_object() {
        let mut seen = HashSet::new();
        for property in &object.properties {
            let key = property.name.as_str();
            let member = outline(&property.value, property.start(), line_ends, depth + 1)?;
            if !seen.insert(key) {
                return Err((member.line, format!("the key `{key}` is repeated")));
            }
            members.push((key.to_owned(), member));
        }
    } else if let Some(array) = value.as_array() {
        for (index, element) in array.elements.iter().enumerate() {
            members.push((
                index.to_string(),
                outline(element, element.start(), line_ends, depth + 1)?,
            ));
        }
    }
    Ok(Outline { line, members })
}
