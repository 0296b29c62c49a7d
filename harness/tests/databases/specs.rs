use jeeflow_tck::database::{Kind, Server, Spec, Table};
use rstest::rstest;

use super::support::{assert_says, input};

#[rstest]
#[case("memory", Kind::Memory, "memory", "memory")]
#[case("sqlite", Kind::Sqlite, "sqlite", "sqlite")]
#[case("postgres", Kind::Postgres, "postgres", "postgres")]
#[case("new=mysql", Kind::Mysql, "new", "new=mysql")]
#[case("mysql://root@db", Kind::Mysql, "mysql", "mysql://root@db")]
#[case("mysql://root:hush=@db:1/app", Kind::Mysql, "mysql", "mysql://root:***@db:1/app")]
#[case("v5.7=mysql://root:hu@sh@db", Kind::Mysql, "v5.7", "v5.7=mysql://root:***@db")]
#[case("mysql://root:hu,sh@db", Kind::Mysql, "mysql", "mysql://root:***@db")]
#[case(
    "postgresql://me:hush@db?sslmode=require",
    Kind::Postgres,
    "postgres",
    "postgresql://me:***@db?sslmode=require"
)]
fn each_form_is_read(
    #[case] text: &str,
    #[case] kind: Kind,
    #[case] label: &str,
    #[case] rerun: &str,
) {
    let spec: Spec = text.parse().unwrap();
    assert_eq!((spec.kind(), spec.label(), &*spec.rerun_argument()), (kind, label, rerun));
    assert_eq!(format!("{spec:?}"), format!("Spec({rerun:?})"));
}

#[test]
fn a_list_keeps_its_order() {
    let specs = Spec::parse_list("sqlite, a=mysql://root:x%2Cy@db,memory").unwrap();
    assert_eq!(specs.iter().map(Spec::label).collect::<Vec<_>>(), ["sqlite", "a", "memory"]);
}

#[test]
fn secrets_hold_each_spelling_of_the_password() {
    let spec: Spec = "mysql://root:a%22b@db".parse().unwrap();
    assert_eq!(spec.secrets(), ["a%22b", r#"a\"b"#, r#"a"b"#]);
    assert!("mysql://root:@db".parse::<Spec>().unwrap().secrets().is_empty());
}

#[rstest]
#[case("sqlite,mysq", "unknown database \"mysq\"")]
#[case("sqlite,", "unknown database")]
#[case("http", "unknown database")]
#[case("host=db password=hush", "unknown database")]
#[case("mysql://root:12,hush", "unknown database")]
#[case("root:hush@db", "part of a URL")]
#[case("mysql://root:hush,hush@db", "%2C")]
#[case("mysql://root:12,sqlite,hush@db", "%2C")]
#[case("mysql://root:12/hush@db", "follows the host")]
#[case("mysql://root:12#hush@db", "follows the host")]
#[case("mysql://root:12?hush@db", "follows the host")]
#[case("mysql://root:hush", "invalid port")]
#[case("mysql:///hush", "no host")]
#[case("oracle://root:hush@db", "neither")]
#[case("postgres://me@db?password=hush", "only options")]
#[case("postgres://me:hush@db?dbname=production", "only options")]
#[case("=mysql://root:hush@db", "label")]
#[case("a b=mysql://root:hush@db", "label")]
#[case("postgres=mysql://root:hush@db", "cannot label")]
fn bad_input_names_its_cause_and_no_password(#[case] text: &str, #[case] cause: &str) {
    let message = input(Spec::parse_list(text));
    assert_says(&message, &[cause]);
    assert!(!message.contains("hush"), "{message}");
}

#[rstest]
#[tokio::test]
async fn a_store_without_tables_has_only_an_address(
    #[values(Kind::Memory, Kind::Http)] kind: Kind,
) {
    let server = Server::start(&Spec::embedded(kind), Some("USE ignored")).await.unwrap();
    let mut scratch = server.scratch(None).await.unwrap();
    assert_eq!((scratch.address().kind, &scratch.address().url), (kind, &None));
    scratch.clear().await.unwrap();
    assert_says(&input(scratch.read(Table::Task).await), &["cannot reach the tables"]);
}
