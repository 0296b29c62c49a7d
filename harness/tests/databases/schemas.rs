use jeeflow_tck::database::{Drift, Kind, Server, Spec, Table};
use rstest::rstest;
use serde_json::json;

use super::support::{Outsider, assert_says, column, family_ddl, input, rows, spec, start};

#[rstest]
#[tokio::test]
async fn the_family_schema_has_exactly_the_declared_columns(
    #[values(Kind::Sqlite, Kind::Mysql, Kind::Postgres)] kind: Kind,
) {
    let Some(server) = start(kind).await else { return };
    assert!(server.version().unwrap().starts_with(|first: char| first.is_ascii_digit()));
    assert_eq!(server.collation().is_some(), kind != Kind::Sqlite);
    let scratch = server.scratch(None).await.unwrap();
    let mut outsider = Outsider::at(scratch.address()).await.unwrap();
    for table in Table::WORKFLOW {
        // A UNION needs the same number of columns on both sides.
        let (columns, name) = (table.columns().join(", "), format!("wf_process_{table}"));
        let union = format!("SELECT {columns} FROM {name} UNION SELECT * FROM {name}");
        assert_eq!(outsider.run(&union).await, 0);
    }
}

#[rstest]
#[tokio::test]
async fn text_ids_in_a_users_schema_still_sort_as_numbers(
    #[values(Kind::Sqlite, Kind::Mysql, Kind::Postgres)] kind: Kind,
) {
    let Some(spec) = spec(kind) else { return };
    let ddl = family_ddl(kind).replace("BIGINT", "VARCHAR(64)").replace("BLOB", "TEXT");
    let server = Server::start(&spec, Some(&ddl)).await.unwrap();
    let mut scratch = server.scratch(Some(Drift::EnabledAsText)).await.unwrap();
    let planted = json!([{"id": "10", "parent_id": "007"}, {"id": "9"}]);
    scratch.plant(Table::Instance, &rows(planted)).await.unwrap();
    let read = scratch.read(Table::Instance).await.unwrap();
    assert_eq!(column(&read, "id"), json!(["9", "10"]));
    assert_eq!(column(&read, "parent_id"), json!([null, "007"]));
    assert!(scratch.read(Table::Business).await.unwrap().is_empty());
}

#[rstest]
#[case(Kind::Sqlite, "PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;", "COMMIT;")]
#[case(
    Kind::Mysql,
    "/*!40101 SET @OLD=@@SESSION.SQL_MODE */;\n# USE a;\nDROP TABLE IF EXISTS `wf_process_task`;",
    "ALTER TABLE wf_process_task COMMENT 'it\\'s a.b; USE c';
     LOCK TABLES `wf_process_task` WRITE;\n/*!40000 ALTER TABLE `wf_process_task` DISABLE KEYS */;"
)]
#[case(
    Kind::Postgres,
    "\\restrict abc\nSET statement_timeout = 0;",
    "SELECT pg_catalog.set_config('search_path', '', false);
     COMMENT ON COLUMN public.wf_process_task.id IS 'it''s; \\connect';\n\\unrestrict abc"
)]
#[tokio::test]
async fn a_dump_applies_and_its_rows_are_removed(
    #[case] kind: Kind,
    #[case] head: &str,
    #[case] tail: &str,
) {
    let Some(spec) = spec(kind) else { return };
    let seed = "INSERT INTO wf_process_instance (id, operator) VALUES (1, ';'); /* USE b; */";
    let dump = format!("\u{feff}{head}\n{}{seed}\n{tail}", family_ddl(kind)).replace('\n', "\r\n");
    let server = Server::start(&spec, Some(&dump)).await.unwrap();
    assert!(server.scratch(None).await.unwrap().read(Table::Instance).await.unwrap().is_empty());
}

#[tokio::test]
async fn the_collation_is_that_of_the_users_tables() {
    let Some(spec) = spec(Kind::Mysql) else { return };
    let ddl = family_ddl(Kind::Mysql).replace("utf8mb4;", "utf8mb4 COLLATE utf8mb4_bin;");
    assert_eq!(Server::start(&spec, Some(&ddl)).await.unwrap().collation(), Some("utf8mb4_bin"));
}

/// The refusal comes before any server is started or reached.
#[rstest]
#[case(Kind::Mysql, "use app;")]
#[case(Kind::Mysql, "CREATE DATABASE /*!32312 IF NOT EXISTS*/ `app`;")]
#[case(Kind::Mysql, "/*!40000 DROP DATABASE IF EXISTS `app`*/;")]
#[case(Kind::Mysql, "DROP SCHEMA app;")]
#[case(Kind::Mysql, "DROP TABLE app.wf_process_task;")]
#[case(Kind::Mysql, "DROP TABLE IF EXISTS a, `app` . `t`;")]
#[case(Kind::Mysql, "INSERT INTO 1app.2t VALUES (1.5);")]
#[case(Kind::Mysql, "SET @@GLOBAL.GTID_PURGED = '';")]
#[case(Kind::Mysql, "SET PASSWORD = 'x';")]
#[case(Kind::Mysql, "DELIMITER ;;")]
#[case(Kind::Postgres, "\\connect app")]
#[case(Kind::Postgres, "DROP DATABASE app;")]
#[case(Kind::Postgres, "ALTER SYSTEM SET fsync = off;")]
#[case(Kind::Postgres, "CREATE ROLE app;")]
#[case(Kind::Postgres, "COMMENT ON DATABASE app IS 'x';")]
#[case(Kind::Sqlite, "ATTACH 'app.db' AS app;")]
#[case(Kind::Sqlite, "VACUUM INTO 'app.db';")]
#[tokio::test]
async fn a_statement_that_reaches_outside_is_refused_by_line(
    #[case] kind: Kind,
    #[case] statement: &str,
) {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let spec = match kind {
        Kind::Sqlite => Spec::embedded(kind),
        _ => format!("{kind}://me@{}", listener.local_addr().unwrap()).parse().unwrap(),
    };
    let ddl = format!("-- it's a dump\nCREATE TABLE a (b CHAR(2) DEFAULT '\n;');\n{statement}\n");
    assert_says(&input(Server::start(&spec, Some(&ddl)).await), &["line 4", "outside"]);
}

#[rstest]
#[tokio::test]
async fn a_schema_that_fails_or_falls_short_is_bad_input(
    #[values(Kind::Sqlite, Kind::Mysql, Kind::Postgres)] kind: Kind,
) {
    let Some(spec) = spec(kind) else { return };
    let broken = "CREATE TABLE a (b INT);\n\nCREATE TABLE (;";
    assert_says(&input(Server::start(&spec, Some(broken)).await), &["line 3", "syntax"]);
    assert_says(&input(Server::start(&spec, Some("")).await), &["wf_process_define"]);
    let renamed = family_ddl(kind).replace("form_key", "form");
    assert_says(&input(Server::start(&spec, Some(&renamed)).await), &["form_key"]);
}
