//! The bundled reader of business tables.

use std::{fs, sync::Arc};

use jeeflow_reference::{
    Engine, Error, ErrorKind, Facade,
    biz_data::{JsonMetaProvider, MetaProvider, MetaTableReader, TableMeta, TableReader},
    model::Id,
    spi::{BizDataReader, Repository, with_tx},
    storage::SqlRepository,
};
use rstest::rstest;
use serde_json::{Value, json};

use crate::{
    data, linear_flow,
    stores::{Kind, host_sql, on},
};

/// The neighbouring instance ids are one and the same float.
const INSTANCE: Id = Id(9_007_199_254_740_993);

const TABLES: &str = r#"
    CREATE TABLE biz_leave (id BIGINT, process_instance_id BIGINT, leave_days DECIMAL(6,2), why TEXT,
        city VARCHAR(20), street VARCHAR(20), tags TEXT, broken TEXT, note TEXT, due {TIME}, Extra INT);
    CREATE TABLE biz_trip (id BIGINT, leave_id VARCHAR(20), trip_code VARCHAR(20));
    CREATE TABLE biz_stop (id BIGINT, trip_code VARCHAR(20), cost DECIMAL(6,2));
    CREATE TABLE biz_cover (id BIGINT, who VARCHAR(20));
    CREATE TABLE sys_user (id BIGINT, process_instance_id BIGINT);
    INSERT INTO biz_leave (id, process_instance_id) VALUES (1, 9007199254740992), (10, 9007199254740993);
    INSERT INTO biz_leave VALUES (9, 9007199254740993, 2.50, '探亲', 'Xian', NULL, '["a",1]', '{oops',
        NULL, '2024-02-29 08:30:00', 7);
    INSERT INTO biz_trip VALUES (10, '9', 'x'') OR 1=1 --'), (2, '9', 'Rail'), (3, '10', 'air');
    INSERT INTO biz_stop VALUES (1, 'x'') OR 1=1 --', 12.00), (2, 'rail', 1), (3, 'air', 2);
    INSERT INTO biz_cover VALUES (9, 'bob'), (10, 'cy');
    INSERT INTO sys_user VALUES (1, 9007199254740993)
"#;

async fn with_tables(kind: Kind, test: impl AsyncFnOnce(Arc<SqlRepository>)) {
    let time = if kind == Kind::MySql { "DATETIME(3)" } else { "TIMESTAMP(3)" };
    on(kind, async |store| {
        host_sql(store.sql(), &TABLES.replace("{TIME}", time)).await.unwrap();
        test(Arc::new(store.sql().clone())).await;
    })
    .await;
}

fn reader(store: &Arc<SqlRepository>, metadata: Value) -> MetaTableReader {
    let metadata: Vec<TableMeta> = serde_json::from_value(metadata).unwrap();
    MetaTableReader::new(store.clone(), Arc::new(metadata))
}

#[rstest]
#[tokio::test]
async fn every_storage_type_is_read(
    #[values(Kind::Sqlite, Kind::MySql, Kind::Postgres)] kind: Kind,
) {
    with_tables(kind, async |store| {
        let reader = reader(&store, json!([
            {"tableName": "biz_leave", "fields": [
                {"name": "leaveDays"},
                {"name": "reason", "columnName": "WHY", "storageType": "NORMAL"},
                {"name": "note", "storageType": 1},
                {"name": "address", "storageType": "expand", "expandFields": {"town": "city", "road": "street"}},
                {"name": "tags", "storageType": 3},
                {"name": "broken", "storageType": "JSON"},
                {"name": "cover", "storageType": "ONE2ONE", "targetTable": "biz_cover"},
                {"name": "trips", "storageType": 5, "targetTable": "biz_trip", "foreignKey": "leave_id"},
            ]},
            {"tableName": "biz_trip", "primaryKey": "trip_code", "fields": [
                {"name": "stops", "storageType": "ONE2MANY", "targetTable": "biz_stop"},
            ]},
        ]));
        let found = reader.read("biz_leave", INSTANCE).await;
        let absent = reader.read("biz_leave", Id(5)).await;

        let odd = "x') OR 1=1 --";
        assert_eq!(Value::from(found.unwrap()), json!({
            "id": 9, "process_instance_id": "9007199254740993", "due": "2024-02-29 08:30:00", "extra": 7,
            "leaveDays": 2.5, "reason": "探亲", "address": {"town": "Xian"}, "tags": ["a", 1], "broken": "{oops",
            "cover": {"id": 9, "who": "bob"},
            "trips": [
                {"id": 2, "leave_id": "9", "trip_code": "Rail", "stops": []},
                {"id": 10, "leave_id": "9", "trip_code": odd, "stops": [{"id": 1, "trip_code": odd, "cost": 12}]},
            ],
        }));
        assert_eq!(absent.unwrap(), None);
    }).await;
}

#[tokio::test]
async fn a_cycle_in_the_metadata_ends() {
    with_tables(Kind::Sqlite, async |store| {
        let link = |from, name, to| {
            json!({"tableName": from, "fields": [{"name": name, "storageType": 4, "targetTable": to}]})
        };
        let metadata =
            json!([link("biz_leave", "cover", "biz_cover"), link("biz_cover", "leave", "biz_leave")]);
        let record = reader(&store, metadata).read("biz_leave", INSTANCE).await.unwrap().unwrap();
        assert_eq!(record["cover"]["leave"]["id"], 9);
        assert_eq!(record["cover"]["leave"].get("cover"), None);
    }).await;
}

#[rstest]
#[tokio::test]
async fn a_name_that_is_not_plain_is_refused(
    #[values(
        "",
        "biz_leave; DROP TABLE biz_trip",
        "biz_leave\" --",
        "main.biz_leave",
        "../x",
        "请假"
    )]
    name: &str,
) {
    with_tables(Kind::Sqlite, async |store| {
        let keys = ["9".to_owned()];
        let child = json!([{"tableName": "biz_leave", "fields": [{"name": "c", "storageType": 5, "targetTable": name}]}]);
        for refusal in [
            store.rows(name, "id", &keys).await.unwrap_err(),
            store.rows("biz_leave", name, &keys).await.unwrap_err(),
            reader(&store, json!([])).read(name, INSTANCE).await.unwrap_err(),
            reader(&store, child).read("biz_leave", INSTANCE).await.unwrap_err(),
        ] {
            assert_eq!(refusal.kind(), ErrorKind::Invalid, "{refusal}");
        }
    }).await;
}

#[rstest]
#[tokio::test]
async fn a_system_table_is_refused(#[values("sys_user", "SYS_user")] table: &str) {
    with_tables(Kind::Sqlite, async |store| {
        let refusal = reader(&store, json!([])).read(table, INSTANCE).await.unwrap_err();
        assert_eq!(refusal.to_string(), format!("业务表名非法: {table}"));
    })
    .await;
}

#[tokio::test]
async fn the_action_sees_the_open_transaction() {
    with_tables(Kind::Sqlite, async |store| {
        let facade = Facade::new(Engine::builder(store.clone()).build())
            .with_biz_data(Arc::new(reader(&store, json!([]))));
        let mut flow = linear_flow(json!({"assignee": "bob"}));
        flow["relTableName"] = "order".into();
        let mut start = data(&facade, "processDefine/deploy", flow).await;
        start["operator"] = "ann".into();
        let transactions = store.transactions().unwrap();
        let read = with_tx(&*transactions, async {
            let started = data(&facade, "processInstance/startAndExecute", start).await;
            let id = started["processInstanceId"].clone();
            let sql = format!(
                r#"CREATE TABLE "order" AS SELECT {id} AS process_instance_id, NULL AS Note"#
            );
            host_sql(&store, &sql).await?;
            Ok::<_, Error>((id, data(&facade, "processInstance/bizData", started).await))
        });
        let (id, record) = read.await.unwrap();
        assert_eq!(record, json!({"process_instance_id": id, "Note": null}));
    })
    .await;
}

#[tokio::test]
async fn json_metadata_comes_only_from_its_folder() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("meta");
    fs::create_dir(&folder).unwrap();
    fs::write(root.path().join("outside.json"), "{}").unwrap();
    fs::write(folder.join("biz_leave.json"), r#"{"fields": [{"name": "days"}]}"#).unwrap();
    fs::write(folder.join("biz_bad.json"), r#"{"fields": [{"name": "a", "storageType": 6}]}"#)
        .unwrap();
    let provider = JsonMetaProvider::new(folder);

    assert_eq!(provider.table_meta("biz_leave").await.unwrap().unwrap().fields[0].name, "days");
    assert_eq!(provider.table_meta("outside").await.unwrap(), None);
    for way_out in ["../outside", root.path().join("outside").to_str().unwrap()] {
        assert_eq!(provider.table_meta(way_out).await.unwrap_err().kind(), ErrorKind::Invalid);
    }
    let fault = provider.table_meta("biz_bad").await.unwrap_err().to_string();
    assert!(fault.contains("biz_bad.json: 6 is not a storage type"), "{fault}");
}
