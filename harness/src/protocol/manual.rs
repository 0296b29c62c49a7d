//! The reference of operations in Markdown, made from their declarations.

use serde_json::Value;

use super::schema::Shapes;
use crate::operations::capability;

const INTRODUCTION: &str = "# Operations

<!-- Generated from harness/src/operations. Rewrite it with: JEEFLOW_TCK_BLESS=1 cargo test --test kit -->

These are the calls that [a case](cases.md) can make and [a driver](drivers.md) serves.
[protocol.schema.json](schemas/protocol.schema.json) says the same as a JSON Schema.

A case may leave out an argument marked `?`, and any key of a record that has a default. The kit fills
those in, so a driver always gets every key. An id is a decimal string, and a time is local and
written `yyyy-MM-dd HH:mm:ss[.SSS]`.
";

const FAMILIES: [(&str, &[&str]); 4] = [
    ("Repository operations", &["repo."]),
    ("Engine and facade operations", &["engine.", "facade."]),
    ("Transaction operations", &["tx."]),
    ("Set-up operations", &["hello", "host."]),
];

/// The records that have a section of their own, and its title.
const SECTIONS: [(&str, &str); 2] = [("Host", "Host"), ("Entry", "Journal")];

const CAPABILITIES: &str = "## Capabilities

A driver lists in `hello` what its stack can do on each kind of store. A case that needs more is `unsupported`.

| Name | Meaning |
|---|---|
| An operation's name | The driver serves it. |
| `host.<key>` | It wires that key of [the host](#host). |
| `journal.<kind>` | It records that kind of [entry](#journal). |
| An optional rule's id | The stack claims that rule. |";

/// The text of `docs/operations.md`.
pub fn manual() -> String {
    let shapes = Shapes::new();
    let mut parts = vec![INTRODUCTION.trim_end().to_owned()];
    for (title, prefixes) in FAMILIES {
        let rows = (shapes.operations.iter())
            .filter(|(op, ..)| prefixes.iter().any(|prefix| op.name.starts_with(prefix)))
            .map(|(op, args, result)| {
                let (args, result) = (arguments(args), type_of(result));
                format!("\n| `{}` | {args} | {result} | {} |", op.name, cell(op.about))
            });
        let rows: String = rows.collect();
        parts.push(format!(
            "## {title}\n\n| Operation | Arguments | Result | Does |\n|---|---|---|---|{rows}"
        ));
    }
    for (name, title) in SECTIONS {
        parts.extend(shapes.records.get(name).map(|it| format!("## {title}\n\n{}", record(it))));
    }
    let named = capability::NAMED.map(|(name, meaning)| format!("\n| `{name}` | {meaning} |"));
    parts.push(format!("{CAPABILITIES}{}", named.concat()));
    parts.push("## Records".into());
    let others = shapes.records.iter().filter(|(name, _)| section_of(name).is_none());
    parts.extend(others.map(|(name, schema)| format!("### {name}\n\n{}", record(schema))));
    parts.join("\n\n") + "\n"
}

fn section_of(record: &str) -> Option<&'static str> {
    SECTIONS.iter().find(|(name, _)| *name == record).map(|(_, title)| *title)
}

fn arguments(schema: &Value) -> String {
    if schema.get("$ref").is_some() {
        return format!("the keys of {}", type_of(schema));
    }
    let is_required = |key: &str| list(&schema["required"]).iter().any(|name| name == key);
    let arguments = properties(schema).map(|(key, schema)| {
        format!("`{key}`{}: {}", if is_required(key) { "" } else { "?" }, type_of(schema))
    });
    arguments.collect::<Vec<_>>().join("<br>")
}

fn record(schema: &Value) -> String {
    let mut parts = vec![description(schema)];
    let variants = list(&schema["oneOf"]);
    let (objects, constants): (Vec<_>, Vec<_>) =
        variants.iter().partition(|variant| variant["type"] == "object");
    if !constants.is_empty() {
        let rows =
            constants.iter().map(|it| format!("\n| {} | {} |", type_of(it), description(it)));
        parts.push(format!("| Value | Meaning |\n|---|---|{}", rows.collect::<String>()));
    }
    if schema.get("properties").is_some() {
        let rows = properties(schema)
            .map(|(key, it)| format!("\n| `{key}` | {} | {} |", type_of(it), description(it)));
        parts.push(format!("| Key | Type | Meaning |\n|---|---|---|{}", rows.collect::<String>()));
    } else if variants.is_empty() {
        parts.push(format!("Type: {}.", type_of(schema)));
    }
    if schema.get("$ref").is_some() && schema.get("properties").is_some() {
        parts.push(format!("It also has the keys of {}.", type_of(schema)));
    }
    if !objects.is_empty() {
        parts.push("It takes one of these forms.".into());
        parts.extend(objects.into_iter().map(record));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

fn type_of(schema: &Value) -> String {
    let either = |options: Vec<String>| options.join(" or ");
    if let Some((_, name)) = schema["$ref"].as_str().and_then(|path| path.rsplit_once('/')) {
        return format!("[{name}](#{})", section_of(name).unwrap_or(name).to_lowercase());
    }
    match (&schema["const"], &schema["enum"], &schema["anyOf"], &schema["type"]) {
        (Value::String(constant), ..) => format!("`\"{constant}\"`"),
        (_, Value::Array(values), ..) => {
            either(values.iter().map(|it| format!("`{it}`")).collect())
        }
        (_, _, Value::Array(options), _) => either(options.iter().map(type_of).collect()),
        (.., Value::Array(kinds)) => either(kinds.iter().map(|it| of_kind(it, schema)).collect()),
        (.., kind) => of_kind(kind, schema),
    }
}

fn of_kind(kind: &Value, schema: &Value) -> String {
    match kind.as_str() {
        Some("array") => format!("list of {}", type_of(&schema["items"])),
        Some("object") if schema["additionalProperties"].is_object() => {
            format!("map of {}", type_of(&schema["additionalProperties"]))
        }
        Some(kind) => kind.to_owned(),
        None => "any".to_owned(),
    }
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn description(schema: &Value) -> String {
    cell(schema["description"].as_str().unwrap_or_default())
}

fn cell(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|")
}
