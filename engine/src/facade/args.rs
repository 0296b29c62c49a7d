//! Reads an action's arguments, and names the one at fault.

use serde_json::Value;

use crate::{
    Error, Result, limits,
    model::{Id, Time, Variables},
    rules::{
        actor::{self, ActorId},
        limits::is_storable_time,
    },
};

/// The arguments of one call. An absent key and a JSON null are the same.
pub(super) struct Args(pub(super) Variables);

impl TryFrom<Value> for Args {
    type Error = Error;

    fn try_from(args: Value) -> Result<Self> {
        match args {
            Value::Object(args) => limits::check_depth(args.values()).map(|()| Self(args)),
            Value::Null => Ok(Self(Variables::new())),
            _ => Err(Error::invalid("args 必须是 JSON 对象")),
        }
    }
}

/// The failure for an argument that is missing or has the wrong form.
pub(super) fn malformed(key: &str) -> Error {
    Error::invalid(format!("{key} 缺失或非法"))
}

/// An integer, or an integer written as text.
pub(super) fn integer(value: &Value) -> Option<i64> {
    Id::from_json(value).map(|id| id.0)
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

fn record_id(value: &Value) -> Option<Id> {
    Id::from_json(value).filter(|id| *id > Id::UNSET)
}

impl Args {
    pub(super) fn get(&self, key: &str) -> &Value {
        self.0.get(key).unwrap_or(&Value::Null)
    }

    /// The argument, unless it is null or blank, which is how a form sends a field left empty.
    pub(super) fn given(&self, key: &str) -> Option<&Value> {
        self.0.get(key).filter(|value| !is_blank(value))
    }

    /// The argument as an id that a record can have.
    pub(super) fn usable_id(&self, key: &str) -> Option<Id> {
        record_id(self.get(key))
    }

    pub(super) fn id(&self, key: &str) -> Result<Id> {
        self.usable_id(key).ok_or_else(|| malformed(key))
    }

    /// The id under `key`, or under its short name `id`.
    pub(super) fn id_or_short(&self, key: &str) -> Result<Id> {
        let id = self.given(key).or_else(|| self.given("id")).and_then(record_id);
        id.ok_or_else(|| Error::invalid(format!("{key} 缺失")))
    }

    /// The `id` of a save, which is absent or 0 for a new record.
    pub(super) fn id_to_update(&self) -> Result<Option<Id>> {
        match self.integer("id")? {
            None | Some(0) => Ok(None),
            Some(_) => self.id("id").map(Some),
        }
    }

    /// The array `ids`, else the one `id`.
    pub(super) fn ids(&self) -> Result<Vec<Id>> {
        let ids = match self.get("ids") {
            Value::Null => self.usable_id("id").map(|id| vec![id]),
            Value::Array(ids) if !ids.is_empty() => ids.iter().map(record_id).collect(),
            _ => None,
        };
        ids.ok_or_else(|| malformed("id"))
    }

    /// The record id under `key` together with `actorIds`. Lacking either is one failure.
    pub(super) fn id_and_actors(&self, key: &str) -> Result<(Id, Vec<String>)> {
        let actors = actor::from_argument(self.get("actorIds"));
        match self.usable_id(key) {
            Some(id) if !actors.is_empty() => Ok((id, actors)),
            _ => Err(Error::invalid(format!("{key}/actorIds 缺失"))),
        }
    }

    pub(super) fn integer(&self, key: &str) -> Result<Option<i64>> {
        self.given(key).map(|value| integer(value).ok_or_else(|| malformed(key))).transpose()
    }

    /// Text as given, even if blank. A number counts as its digits.
    pub(super) fn text(&self, key: &str) -> Result<Option<String>> {
        match self.get(key) {
            Value::Null => Ok(None),
            value @ (Value::String(_) | Value::Number(_)) => Ok(Some(actor::text_of(value).into())),
            _ => Err(malformed(key)),
        }
    }

    /// A time that every database can hold. Junk is refused, since "no limit" would widen a grant.
    pub(super) fn time(&self, key: &str) -> Result<Option<Time>> {
        let Some(value) = self.given(key) else { return Ok(None) };
        match value.as_str().and_then(|text| text.parse().ok()).filter(|at| is_storable_time(*at)) {
            Some(time) => Ok(Some(time)),
            None => Err(Error::invalid(format!("{key} 时间格式非法，应为 yyyy-MM-dd HH:mm:ss"))),
        }
    }

    /// The one person whom `key` must name.
    pub(super) fn person(&self, key: &str) -> Result<ActorId> {
        ActorId::single(self.get(key)).ok_or_else(|| actor::missing(key))
    }

    /// As [`person`](Self::person), where the argument may be left out.
    pub(super) fn optional_person(&self, key: &str) -> Result<Option<ActorId>> {
        self.given(key).map(|_| self.person(key)).transpose()
    }

    pub(super) fn operator(&self) -> Result<ActorId> {
        self.person("operator")
    }

    /// Whom to record as the author of a definition or a design.
    pub(super) fn author(&self) -> Result<String> {
        Ok(self.optional_person("operator")?.as_deref().unwrap_or("system").to_owned())
    }

    /// The flow's JSON text: `content`, else the arguments that do not address a record.
    pub(super) fn into_content(mut self) -> Result<String> {
        match self.0.remove("content").filter(|content| !is_blank(content)) {
            Some(Value::String(text)) => Ok(text),
            Some(flow) => Ok(flow.to_string()),
            None => match self.without(&["operator", "processDefineId", "processDesignId"]) {
                flow if flow.is_empty() => Err(Error::invalid("content 缺失")),
                flow => Ok(Value::Object(flow).to_string()),
            },
        }
    }

    /// The arguments other than `keys`.
    pub(super) fn without(mut self, keys: &[&str]) -> Variables {
        for key in keys {
            self.0.remove(*key);
        }
        self.0
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    fn args(value: Value) -> Args {
        value.try_into().unwrap()
    }

    #[rstest]
    #[case(json!("2024-02-29 08:30:00"), Some("2024-02-29 08:30:00"))]
    #[case(json!("2024-02-29T08:30:00"), Some("2024-02-29 08:30:00"))]
    #[case(json!("2024-02-29 08:30:00.000"), Some("2024-02-29 08:30:00"))]
    #[case(json!("2024-02-29"), Some("2024-02-29 00:00:00"))]
    #[case(json!(" "), None)]
    #[case(json!(null), None)]
    fn time_is_read(#[case] given: Value, #[case] expected: Option<&str>) {
        let time = args(json!({"at": given})).time("at").unwrap();
        assert_eq!(time.map(|time| time.to_string()).as_deref(), expected);
    }

    #[rstest]
    fn time_refuses_junk(
        #[values(
            json!("soon"), json!("2023-02-29"), json!("+12345-01-01"),
            json!("2016-12-31 23:59:60"), json!(1_700_000_000), json!([])
        )]
        given: Value,
    ) {
        let error = args(json!({"endTime": given})).time("endTime").unwrap_err();
        assert!(error.to_string().starts_with("endTime 时间格式非法"), "{error}");
    }

    #[rstest]
    #[case(json!({"ids": [1, "9007199254740993"], "id": 3}), Some(vec![1, 9_007_199_254_740_993]))]
    #[case(json!({"id": "3"}), Some(vec![3]))]
    #[case(json!({"ids": [], "id": 3}), None)]
    #[case(json!({"ids": [1, "x"]}), None)]
    #[case(json!({"ids": [1.5]}), None)]
    #[case(json!({"id": -1}), None)]
    #[case(json!({}), None)]
    fn ids_are_all_usable_or_refused(#[case] given: Value, #[case] expected: Option<Vec<i64>>) {
        let expected = expected.map(|ids| ids.into_iter().map(Id).collect::<Vec<_>>());
        assert_eq!(args(given).ids().ok(), expected);
    }

    #[rstest]
    #[case(json!({"content": "{ }", "name": "a"}), Some("{ }"))]
    #[case(json!({"content": {"name": "a"}}), Some(r#"{"name":"a"}"#))]
    #[case(json!({"name": "a", "operator": "ann", "processDefineId": 1}), Some(r#"{"name":"a"}"#))]
    #[case(json!({"content": null, "operator": "ann"}), None)]
    #[case(json!({"content": ""}), None)]
    fn content_has_three_forms(#[case] given: Value, #[case] expected: Option<&str>) {
        assert_eq!(args(given).into_content().ok().as_deref(), expected);
    }
}
