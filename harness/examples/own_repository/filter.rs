//! Page conditions, on the columns that this repository's users filter by.

use std::cmp::Ordering;

use jeeflow_reference::{
    model::{Condition, Define, Id, Instance, Page, PageQuery, Task},
    rules::{actor, paging::Bounds},
};
use serde_json::{Value, json};

/// The page that `query` asks for, of `rows` in rising id order. `cell` looks up `alias.column`.
pub fn page<T>(
    rows: impl DoubleEndedIterator<Item = T>,
    query: &PageQuery,
    cell: impl Fn(&T, &str, &str) -> Option<Value>,
) -> Page<T> {
    let passes = |row: &T, condition: &Condition| {
        let cell =
            condition.column.split_once('.').and_then(|(alias, name)| cell(row, alias, name));
        cell.is_none_or(|cell| holds(&cell, condition))
    };
    let admitted = rows.rev().filter(|row| query.conditions.iter().all(|each| passes(row, each)));
    let admitted = Vec::from_iter(admitted);
    Page {
        total: admitted.len() as u64,
        rows: Bounds::of(query).slice(admitted.into_iter()).collect(),
    }
}

fn holds(cell: &Value, Condition { operator, value, .. }: &Condition) -> bool {
    let (text, wanted, listed) =
        (actor::text_of(cell), actor::text_of(value), actor::from_argument(value));
    let against = |other: &str| match (cell.as_i64(), other.parse::<i64>()) {
        (Some(number), Ok(other)) => number.cmp(&other),
        _ => (*text).cmp(other),
    };
    let passes = match (operator.to_ascii_uppercase().as_str(), listed.as_slice()) {
        (_, []) => return true,
        ("EQ", _) => against(&wanted).is_eq(),
        ("NE", _) => against(&wanted).is_ne(),
        ("GT", _) => against(&wanted).is_gt(),
        ("GE", _) => against(&wanted).is_ge(),
        ("LT", _) => against(&wanted).is_lt(),
        ("LE", _) => against(&wanted).is_le(),
        ("LIKE", _) => text.contains(&*wanted),
        ("LLIKE", _) => text.ends_with(&*wanted),
        ("RLIKE", _) => text.starts_with(&*wanted),
        ("IN", _) => listed.iter().map(|item| against(item)).any(Ordering::is_eq),
        ("NIN", _) => listed.iter().map(|item| against(item)).all(Ordering::is_ne),
        ("BT", [low, high]) => against(low).is_ge() && against(high).is_le(),
        _ => return true,
    };
    passes && !cell.is_null()
}

pub fn define_cell(define: &Define, column: &str) -> Option<Value> {
    Some(match column {
        "id" => json!(define.id.0),
        "name" => json!(define.name),
        "display_name" => json!(define.display_name),
        "type" => json!(define.category),
        "state" => json!(define.state),
        "version" => json!(define.version),
        "create_time" => json!(define.audit.create_time),
        _ => return None,
    })
}

pub fn instance_cell(instance: &Instance, column: &str) -> Option<Value> {
    Some(match column {
        "id" => json!(instance.id.0),
        "parent_id" => json!(instance.parent_id.map(|Id(id)| id)),
        "process_define_id" => json!(instance.define_id.0),
        "state" => json!(instance.state),
        "business_no" => json!(instance.business_no),
        "operator" => json!(instance.operator),
        "create_time" => json!(instance.audit.create_time),
        _ => return None,
    })
}

pub fn task_cell(task: &Task, column: &str) -> Option<Value> {
    Some(match column {
        "id" => json!(task.id.0),
        "process_instance_id" => json!(task.instance_id.0),
        "task_name" => json!(task.task_name),
        "display_name" => json!(task.display_name),
        "task_state" => json!(task.state),
        "create_time" => json!(task.audit.create_time),
        _ => return None,
    })
}
