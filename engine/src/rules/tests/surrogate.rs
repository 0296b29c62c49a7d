use rstest::rstest;
use serde_json::{Value, json};

use super::time;
use crate::{model::Surrogate, rules::surrogate::in_force};

/// Each row is a switched-on grant from a to b, but for the fields given.
#[rstest]
#[case::exact_beats_newer_global(json!([{"id": 1, "processName": "leave"}, {"id": 2}]), Some(1))]
#[case::empty_name_is_global(json!([{"id": 1, "processName": ""}]), Some(1))]
#[case::blank_name_is_not_global(json!([{"processName": " "}]), None)]
#[case::other_flow(json!([{"processName": "Leave"}]), None)]
#[case::other_operator(json!([{"operator": "A"}, {"operator": "a "}]), None)]
#[case::greatest_id(json!([{"id": 10}, {"id": 9}]), Some(10))]
#[case::newest_is_off(json!([{"id": 1}, {"id": 2, "enabled": 0}]), None)]
#[case::newest_has_expired(json!([{"id": 1}, {"id": 2, "endTime": "2020-01-01"}]), None)]
#[case::falls_back_to_global(json!([{"id": 1}, {"id": 2, "processName": "leave", "enabled": 0}]), Some(1))]
#[case::text_flag(json!([{"enabled": "1"}]), None)]
#[case::self_delegation(json!([{"surrogate": " a "}]), None)]
#[case::blank_agent(json!([{"surrogate": " "}]), None)]
#[case::both_ends(json!([{"id": 1, "startTime": "2024-01-01 10:00:00", "endTime": "2024-01-01 10:00:00"}]), Some(1))]
#[case::just_early(json!([{"startTime": "2024-01-01 10:00:00.001"}]), None)]
#[case::just_late(json!([{"endTime": "2024-01-01 09:59:59.999"}]), None)]
fn row_in_force(#[case] rows: Value, #[case] expected: Option<i64>) {
    let grant = |fields: &Value| {
        let mut row = json!({"operator": "a", "surrogate": "b", "enabled": 1});
        row.as_object_mut().unwrap().extend(fields.as_object().cloned().unwrap());
        serde_json::from_value(row).unwrap()
    };
    let rows: Vec<Surrogate> = rows.as_array().unwrap().iter().map(grant).collect();
    let found = in_force(&rows, "a", "leave", time("2024-01-01 10:00:00"));
    assert_eq!(found.map(|row| row.id.0), expected);
}
