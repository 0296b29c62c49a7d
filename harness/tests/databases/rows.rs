use jeeflow_tck::database::{Drift, Kind, Table};
use rstest::rstest;
use serde_json::{Value, json};

use super::support::{Outsider, assert_says, breakdown, column, input, rows, start};

#[rstest]
#[tokio::test]
async fn planted_values_read_back_alike_everywhere(
    #[values(Kind::Sqlite, Kind::Mysql, Kind::Postgres)] kind: Kind,
) {
    let Some(server) = start(kind).await else { return };
    let mut scratch = server.scratch(None).await.unwrap();
    let awkward = " 张😀'); DROP TABLE x; -- \\ ? $1 ";
    let planted = json!([
        {"id": "9007199254740993", "parent_id": "9007199254740995", "variable": "{not json"},
        {"id": "10", "state": -1, "operator": awkward, "variable": {"n": [1, "1"]},
         "expire_time": "2030-01-02 03:04:05.060"},
        {"id": "9", "state": null, "operator": "", "expire_time": "2030-01-02 03:04:05.000"},
    ]);
    scratch.plant(Table::Instance, &rows(planted)).await.unwrap();
    let read = scratch.read(Table::Instance).await.unwrap();
    assert_eq!(column(&read, "id"), json!(["9", "10", "9007199254740993"]));
    assert_eq!(column(&read, "parent_id"), json!([null, null, "9007199254740995"]));
    assert_eq!(column(&read, "state"), json!([null, -1, null]));
    assert_eq!(column(&read, "operator"), json!(["", awkward, null]));
    assert_eq!(column(&read, "variable"), json!([null, {"n": [1, "1"]}, "{not json"]));
    let times = json!(["2030-01-02 03:04:05", "2030-01-02 03:04:05.060", null]);
    assert_eq!(column(&read, "expire_time"), times);

    let planted = json!([
        {"id": "1", "process_design_id": "1", "content": {"name": "请假"}},
        {"id": "2", "process_design_id": "1", "content": "{ }"},
        {"id": "3", "process_design_id": "1", "content": ""},
    ]);
    scratch.plant(Table::DesignHis, &rows(planted)).await.unwrap();
    let read = scratch.read(Table::DesignHis).await.unwrap();
    assert_eq!(column(&read, "content"), json!([r#"{"name":"请假"}"#, "{ }", ""]));
}

#[rstest]
#[tokio::test]
async fn every_table_is_planted_seen_and_cleared(
    #[values(Kind::Sqlite, Kind::Mysql, Kind::Postgres)] kind: Kind,
) {
    let Some(server) = start(kind).await else { return };
    let mut scratch = server.scratch(None).await.unwrap();
    let mut untouched = server.scratch(None).await.unwrap();
    let mut outsider = Outsider::at(scratch.address()).await.unwrap();
    let mut expected = std::collections::BTreeMap::new();
    for table in Table::WORKFLOW.into_iter().chain([Table::Business]) {
        let sample = |(position, name): (usize, &str)| -> (String, Value) {
            let value = match name {
                "state" | "version" | "enabled" | "is_deployed" | "amount" | "task_type"
                | "perform_type" | "task_state" => json!(position),
                "variable" => json!({}),
                _ if name.ends_with("_time") => json!(format!("2030-01-01 00:00:{position:02}")),
                _ => json!(position.to_string()),
            };
            (name.to_owned(), value)
        };
        let planted = vec![table.columns().into_iter().enumerate().map(sample).collect()];
        scratch.plant(table, &planted).await.unwrap();
        assert_eq!(scratch.read(table).await.unwrap(), planted);
        expected.insert(table, planted);
    }
    expected.remove(&Table::Business);
    assert_eq!(scratch.snapshot().await.unwrap(), expected);
    assert_eq!(outsider.run("SELECT * FROM wf_process_task").await, 1);

    expected.values_mut().for_each(Vec::clear);
    assert_eq!(untouched.snapshot().await.unwrap(), expected);
    scratch.clear().await.unwrap();
    assert_eq!(scratch.snapshot().await.unwrap(), expected);
    assert_eq!(outsider.run("SELECT * FROM tck_business").await, 0);
}

#[rstest]
#[case::declared(None, json!([1, 0, null]))]
#[case::drifted(Some(Drift::EnabledAsText), json!(["1", "0", null]))]
#[tokio::test]
async fn enabled_reads_as_its_column_holds_it(
    #[values(Kind::Sqlite, Kind::Mysql, Kind::Postgres)] kind: Kind,
    #[case] drift: Option<Drift>,
    #[case] expected: Value,
) {
    let Some(server) = start(kind).await else { return };
    let mut scratch = server.scratch(drift).await.unwrap();
    let planted = json!([
        {"id": "1", "operator": "ann", "surrogate": "bob"},
        {"id": "2", "operator": "ann", "surrogate": "bob", "enabled": 0},
        {"id": "3", "operator": "ann", "surrogate": "bob", "enabled": null},
    ]);
    scratch.plant(Table::Surrogate, &rows(planted)).await.unwrap();
    assert_eq!(column(&scratch.read(Table::Surrogate).await.unwrap(), "enabled"), expected);

    let padded = json!([{"id": "4", "operator": "ann", "surrogate": "bob", "enabled": "01"}]);
    scratch.plant(Table::Surrogate, &rows(padded)).await.unwrap();
    let stored = if drift.is_some() { json!("01") } else { json!(1) };
    assert_eq!(scratch.read(Table::Surrogate).await.unwrap()[3]["enabled"], stored);
}

#[rstest]
#[tokio::test]
async fn a_row_that_does_not_fit_is_bad_input(
    #[values(Kind::Sqlite, Kind::Mysql, Kind::Postgres)] kind: Kind,
) {
    let Some(server) = start(kind).await else { return };
    let mut scratch = server.scratch(None).await.unwrap();
    let unknown = scratch.plant(Table::Instance, &rows(json!([{"id": "1", "x)": 1}]))).await;
    assert_says(&input(unknown), &["no column \"x)\"", "business_no"]);
    let without_id = scratch.plant(Table::Instance, &rows(json!([{"state": 10}]))).await;
    assert_says(&input(without_id), &["refused a row for instance", "id"]);
    assert!(scratch.read(Table::Instance).await.unwrap().is_empty());
}

#[rstest]
#[tokio::test]
async fn an_open_transaction_stops_clearing_but_not_shutting_down(
    #[values(Kind::Sqlite, Kind::Mysql, Kind::Postgres)] kind: Kind,
) {
    let Some(server) = start(kind).await else { return };
    let mut scratch = server.scratch(None).await.unwrap();
    let drifted = server.scratch(Some(Drift::EnabledAsText)).await.unwrap();
    scratch.plant(Table::Instance, &rows(json!([{"id": "1"}]))).await.unwrap();
    let mut stack = Outsider::at(scratch.address()).await.unwrap();
    stack.run("BEGIN; UPDATE wf_process_instance SET state = 20").await;

    assert_says(&breakdown(scratch.clear().await), &["left open"]);
    server.check().await.unwrap();
    server.shut_down().await.unwrap();
    server.shut_down().await.unwrap();
    assert!(Outsider::at(scratch.address()).await.is_err());
    assert!(Outsider::at(drifted.address()).await.is_err());
    assert_says(&breakdown(server.scratch(None).await), &["shut down"]);
    assert_says(&breakdown(server.check().await), &["shut down"]);
}

#[rstest]
#[tokio::test]
async fn a_dropped_server_takes_only_its_own_databases(
    #[values(Kind::Sqlite, Kind::Mysql, Kind::Postgres)] kind: Kind,
) {
    let (Some(first), Some(second)) = (start(kind).await, start(kind).await) else { return };
    let gone = first.scratch(None).await.unwrap();
    let mut kept = second.scratch(None).await.unwrap();
    drop(first);
    assert!(Outsider::at(gone.address()).await.is_err());
    kept.clear().await.unwrap();
}
