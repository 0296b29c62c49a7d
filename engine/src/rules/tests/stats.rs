use std::collections::HashMap;

use rstest::rstest;
use serde_json::{from_value, json};

use super::time;
use crate::{
    model::{Define, Instance, Task, Window},
    rules::stats,
};

#[rstest]
#[case(Some("2023-12-31 23:59:59.999"), false)]
#[case(Some("2024-01-01"), true)]
#[case(Some("2024-01-01 23:59:59.999"), true)]
#[case(Some("2024-01-02"), false)]
#[case(None, false)]
fn window_holds_the_whole_last_second(#[case] moment: Option<&str>, #[case] held: bool) {
    let day = Window { start: Some(time("2024-01-01")), end: Some(time("2024-01-01 23:59:59")) };
    assert_eq!(stats::within(day, moment.map(time)), held);
    assert!(stats::within(Window::default(), moment.map(time)));
}

#[rstest]
#[case(&[], 0)]
#[case(&[1, 2], 2)]
#[case(&[1, 1, 2], 1)]
fn mean_is_to_the_nearest_second(#[case] durations: &[i64], #[case] mean: i64) {
    assert_eq!(stats::mean(durations), mean);
}

#[test]
fn versions_of_a_definition_form_one_group() {
    let defines: Vec<Define> = from_value(json!([
        {"id": 1, "name": "leave", "displayName": "Old"},
        {"id": 2, "name": "leave", "displayName": "New"},
    ]))
    .unwrap();
    let instances: Vec<Instance> = from_value(json!([
        {"id": 1, "defineId": 1, "state": 20, "createTime": "2024-01-01"},
        {"id": 2, "defineId": 2, "state": 10, "createTime": "2024-01-01"},
        {"id": 3, "defineId": 9, "state": 20, "createTime": "2024-01-01"},
    ]))
    .unwrap();
    let tasks: Vec<Task> = from_value(json!([
        {"instanceId": 1, "finishTime": "2024-01-01 00:01:00.9"},
        {"instanceId": 1, "finishTime": "2024-01-01 00:00:05"},
        {"instanceId": 2, "finishTime": "2024-01-01 09:00:00"},
    ]))
    .unwrap();
    let defines = HashMap::<_, _>::from_iter(defines.into_iter().map(|define| (define.id, define)));
    assert_eq!(
        json!(stats::define_groups(&instances, &tasks, |id| defines.get(&id))),
        json!([
            {"key": "leave", "label": "New", "count": 2, "avgDurationSeconds": 60},
            {"key": "", "label": null, "count": 1, "avgDurationSeconds": null},
        ])
    );
}
