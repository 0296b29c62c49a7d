//! Replaces the name in `{"$flow": name}` with the flow, patched as the case says.

use std::path::Path;

use include_dir::{Dir, include_dir};
use serde_json::{Map, Value, json};

use crate::{
    expect::{is_absent, literal},
    json_file::{JsonFile, read_text},
    suggest,
};

static FLOWS: Dir = include_dir!("$CARGO_MANIFEST_DIR/flows");

/// The name and text of each built-in flow.
pub(crate) fn built_in_flows() -> impl Iterator<Item = (&'static str, &'static str)> {
    FLOWS
        .files()
        .filter_map(|file| Some((file.path().file_stem()?.to_str()?, file.contents_utf8()?)))
}

/// Finds flows for the case file at a path, or for a built-in one.
#[derive(Clone, Copy)]
pub(super) struct Flows<'a>(pub Option<&'a Path>);

impl Flows<'_> {
    /// Inlines each flow in `value`, and gives the bytes that this added.
    pub fn inline(self, value: &mut Value) -> Result<usize, String> {
        match value {
            Value::Object(object) if object.contains_key("$flow") => {
                *value = match object["$flow"].as_str().filter(|_| object.len() == 1) {
                    Some(name) => literal(&self.text(name)?.into()),
                    None => json!({"$flow": self.patched(object)?}),
                };
                Ok(value.as_str().map_or_else(|| value.to_string().len(), str::len))
            }
            Value::Object(object) => object.values_mut().map(|member| self.inline(member)).sum(),
            Value::Array(elements) => elements.iter_mut().map(|element| self.inline(element)).sum(),
            _ => Ok(0),
        }
    }

    fn text(self, name: &str) -> Result<String, String> {
        let case_file = self.0.and_then(|path| std::path::absolute(path).ok());
        let mut candidates = case_file
            .iter()
            .flat_map(|path| path.ancestors().skip(1))
            .map(|folder| folder.join(format!("flows/{name}.json")));
        if let Some(path) = candidates.find(|path| path.is_file()) {
            return read_text(&path).map_err(|cause| cause.to_string());
        }
        let built_in = built_in_flows().find(|(known, _)| *known == name);
        built_in
            .map(|(_, text)| text.to_owned())
            .ok_or_else(|| suggest::unknown("flow", name, built_in_flows().map(|(known, _)| known)))
    }

    fn patched(self, written: &Map<String, Value>) -> Result<Value, String> {
        let mut flow = match &written["$flow"] {
            Value::String(name) => {
                let file = JsonFile::parse(format!("flows/{name}.json"), &self.text(name)?);
                literal(&file.map_err(|cause| cause.to_string())?.value)
            }
            Value::Object(inner) if inner.contains_key("$flow") => self.patched(inner)?,
            document => document.clone(),
        };
        if let Some(root) = written.get("root") {
            patch(&mut flow, root)?;
        }
        for (list, patches) in
            written.iter().filter(|(key, _)| !["$flow", "root"].contains(&key.as_str()))
        {
            let patches =
                patches.as_object().filter(|_| ["nodes", "edges"].contains(&list.as_str()));
            for (id, properties) in patches
                .ok_or("beside `$flow` stand only the objects `root`, `nodes` and `edges`")?
            {
                let mut items =
                    flow.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
                let item = items
                    .find(|item| item["id"] == *id)
                    .ok_or_else(|| format!("the flow has no `{id}` among its {list}"))?;
                patch(&mut item["properties"], properties)?;
            }
        }
        Ok(flow)
    }
}

fn patch(target: &mut Value, changes: &Value) -> Result<(), String> {
    if target.is_null() {
        *target = json!({});
    }
    let (Value::Object(target), Value::Object(changes)) = (target, changes) else {
        return Err(format!(
            "only an object can be patched, and only with an object, not with {changes}"
        ));
    };
    target.extend(changes.clone());
    target.retain(|_, member| !is_absent(member));
    Ok(())
}
