//! The published description of case files, for editors and other runners.

use serde_json::{Value, json};

use super::format::{FORMAT, Group, WrittenCase};

/// The JSON Schema of a case file.
pub fn schema() -> Value {
    let mut generator = schemars::SchemaGenerator::default();
    let forms = [generator.subschema_for::<WrittenCase>(), generator.subschema_for::<Group>()];
    let mut definitions = generator.take_definitions(true);
    for (name, definition) in &mut definitions {
        if ["Case", "Group"].contains(&name.as_str()) {
            definition["properties"]["$schema"] = json!({"type": "string"});
            definition["properties"]["format"] = json!({"const": FORMAT});
        }
        for property in
            definition.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten()
        {
            or_parameter(property.1);
        }
        if !["Case", "Group"].contains(&name.as_str()) {
            or_parameter(definition);
        }
    }
    let computed =
        json!({"type": "object", "minProperties": 1, "propertyNames": {"pattern": "^\\$"}});
    definitions.insert(
        "Parameter".into(),
        json!({"anyOf": [{"type": "string", "pattern": "^\\$"}, computed]}),
    );
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "jeeflow-tck case file",
        "anyOf": forms,
        "$defs": definitions,
    })
}

/// Lets a parameter or a computed value stand where `schema` applies.
fn or_parameter(schema: &mut Value) {
    let description = schema.as_object_mut().and_then(|keywords| keywords.remove("description"));
    *schema = json!({"anyOf": [schema.take(), {"$ref": "#/$defs/Parameter"}]});
    if let Some(description) = description {
        schema["description"] = description;
    }
}
