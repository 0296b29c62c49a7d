//! The protocol's JSON Schema, made from the declarations of the operations.

use schemars::{SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value, json};

use super::message::OUTCOMES;
use crate::operations::{Operation, PROTOCOL};

/// The schemas of every operation, and of the records that they name.
pub(super) struct Shapes {
    /// Each operation with its arguments and its result.
    pub operations: Vec<(&'static Operation, Value, Value)>,
    pub records: Map<String, Value>,
}

impl Shapes {
    pub fn new() -> Self {
        let mut generator = SchemaGenerator::new(SchemaSettings::draft2020_12());
        let operations = Operation::all()
            .map(|operation| {
                let args = without_defaults((operation.args_schema)(&mut generator).to_value());
                (operation, args, (operation.result_schema)(&mut generator).to_value())
            })
            .collect();
        Self { operations, records: generator.take_definitions(true) }
    }
}

/// A driver gets every argument, so it needs no defaults. One of them is the present, which would date the schema.
fn without_defaults(mut args: Value) -> Value {
    let properties = args.get_mut("properties").and_then(Value::as_object_mut);
    for property in properties.into_iter().flat_map(Map::values_mut) {
        if let Some(property) = property.as_object_mut() {
            property.remove("default");
        }
    }
    args
}

/// The JSON Schema of one line of the protocol. `$defs/result.<op>` describes an operation's `value`.
pub fn json_schema() -> Value {
    let Shapes { operations, records: mut definitions } = Shapes::new();
    let mut requests = Vec::new();
    for (Operation { name, about, .. }, args, result) in operations {
        definitions.insert(format!("args.{name}"), args);
        definitions.insert(format!("result.{name}"), result);
        requests.push(json!({
            "description": about.trim(),
            "properties": {"op": {"const": name}, "args": {"$ref": format!("#/$defs/args.{name}")}},
        }));
    }
    let request = json!({
        "description": "A line that the kit writes to the driver's stdin.",
        "type": "object",
        "required": ["id", "op", "args"],
        "properties": {
            "id": {"type": "integer", "minimum": 0},
            "outside": {"type": "boolean", "description": "True runs the call outside the open transaction."},
        },
        "oneOf": requests,
    });
    let text = |description| json!({"type": "string", "description": description});
    let reply = json!({
        "description": "A line that the driver writes to its stdout.",
        "type": "object",
        "required": ["id"],
        "properties": {
            "id": {"type": "integer", "description": "The request's id."},
            "value": {"description": "The stack returned this: see `result.<op>`."},
            "error": text("The stack refused, with this message."),
            "crash": text("The stack panicked, or raised what only a bug raises."),
            "broken": text("The driver could not do the call, so there is no verdict."),
            "cause": {"type": ["string", "null"], "description": "The exception behind a generic failure envelope."},
        },
        "oneOf": OUTCOMES.map(|key| json!({"required": [key]})),
    });
    definitions.extend([("request".into(), request), ("reply".into(), reply)]);
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": format!("jeeflow-tck driver protocol, version {PROTOCOL}"),
        "anyOf": [{"$ref": "#/$defs/request"}, {"$ref": "#/$defs/reply"}],
        "$defs": definitions,
    })
}
