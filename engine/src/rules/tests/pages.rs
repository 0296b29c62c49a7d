use rstest::rstest;
use serde_json::{Value, json};

use super::time;
use crate::{
    model::{Condition, Id, Instance, PageQuery},
    rules::{
        paging::Bounds,
        selection::{List, Selection},
    },
};

fn condition(column: &str, operator: &str, value: Value) -> Condition {
    Condition { column: column.into(), operator: operator.into(), value }
}

#[rstest]
#[case::defaults((0, -1), (1, 10, 0, 3))]
#[case::third((3, 5), (3, 5, 10, 5))]
#[case::huge((i64::MAX, i64::MAX), (i64::MAX, i64::MAX, i64::MAX, 1))]
fn bounds(#[case] asked: (i64, i64), #[case] expected: (i64, i64, i64, u64)) {
    let page =
        Bounds::of(&PageQuery { page_num: asked.0, page_size: asked.1, ..PageQuery::default() });
    assert_eq!((page.number(), page.size(), page.offset(), page.page_count(25)), expected);
}

#[rstest]
#[case::id_as_text("t.id", "eq", json!("10"), true)]
#[case::typed_order("t.id", "GT", json!("9"), true)]
#[case::strict_bound("t.id", "LT", json!(10), false)]
#[case::junk_equals_nothing("t.id", "EQ", json!("10x"), false)]
#[case::junk_differs("t.id", "NE", json!("10x"), true)]
#[case::junk_has_no_order("t.id", "GE", json!("x"), false)]
#[case::digits("t.id", "LLIKE", json!(0), true)]
#[case::comma_list("t.id", "IN", json!("9, 10"), true)]
#[case::array("t.id", "NIN", json!([9, "10"]), false)]
#[case::empty_list("t.id", "IN", json!([]), true)]
#[case::between("t.id", "BT", json!([10, 10]), true)]
#[case::between_open_side("t.id", "BT", json!(",9"), false)]
#[case::case_matters("t.business_no", "EQ", json!("ab_1"), false)]
#[case::padding_matters("t.business_no", "EQ", json!("Ab_1 "), false)]
#[case::no_wildcard("t.business_no", "LIKE", json!("A_"), false)]
#[case::contains("t.business_no", "LIKE", json!("b_"), true)]
#[case::starts("t.business_no", "RLIKE", json!("Ab"), true)]
#[case::ends("t.business_no", "LLIKE", json!("Ab"), false)]
#[case::empty_value("t.business_no", "EQ", json!(""), true)]
#[case::null_value("t.business_no", "EQ", json!(null), true)]
#[case::null_column("t.operator", "NE", json!("a"), false)]
#[case::date_is_midnight("t.expire_time", "GT", json!("2024-05-06"), true)]
#[case::time_text("t.expire_time", "LLIKE", json!("08:09"), true)]
#[case::unknown_operator("t.id", "XX", json!(1), true)]
#[case::column_off_the_whitelist("t.create_user", "EQ", json!("a"), true)]
#[case::column_with_sql("t.id; --", "EQ", json!(1), true)]
fn condition_admits(
    #[case] column: &str,
    #[case] operator: &str,
    #[case] value: Value,
    #[case] admitted: bool,
) {
    let instance = Instance {
        id: Id(10),
        business_no: Some("Ab_1".into()),
        expire_time: Some(time("2024-05-06 07:08:09.5")),
        ..Instance::default()
    };
    let query =
        PageQuery { conditions: vec![condition(column, operator, value)], ..PageQuery::default() };
    assert_eq!(
        Selection::of(List::Instances, &query).unwrap().admits("t", || Some(&instance)),
        admitted
    );
}

#[rstest]
#[case(Some(" a "), None, &["a"])]
#[case(Some(" "), None, &[])]
#[case(Some("a\0"), None, &[])]
#[case(None, Some(("eq", json!(" a"))), &["a"])]
#[case(Some(""), Some(("IN", json!("b,a"))), &["a", "b"])]
#[case(Some("a"), Some(("IN", json!(["a", "b"]))), &["a"])]
#[case(Some("a"), Some(("EQ", json!("b"))), &[])]
#[case(Some("a"), Some(("EQ", json!(""))), &[])]
#[case(None, Some(("IN", json!([]))), &[])]
#[case(None, Some(("NE", json!("a"))), &[])]
#[case(None, Some(("LIKE", json!("a"))), &[])]
fn cc_owners(
    #[case] owner: Option<&str>,
    #[case] on_actor: Option<(&str, Value)>,
    #[case] owners: &[&str],
) {
    let conditions =
        Vec::from_iter(on_actor.map(|(operator, value)| condition("cc.actor_id", operator, value)));
    let query = PageQuery { owner: owner.map(Into::into), conditions, ..PageQuery::default() };
    assert_eq!(Selection::of(List::Copies, &query).unwrap().owners, owners);
}

#[rstest]
#[case(100, 50, true)]
#[case(101, 1, false)]
#[case(1, 5_001, false)]
fn query_size_is_limited(#[case] conditions: usize, #[case] values: i64, #[case] accepted: bool) {
    let conditions = vec![condition("t.id", "IN", (0..values).collect()); conditions];
    let query = PageQuery { conditions, ..PageQuery::default() };
    assert_eq!(Selection::of(List::Defines, &query).is_ok(), accepted);
}
