use rstest::rstest;
use serde_json::{Value, json};

use crate::rules::enabled;

#[rstest]
#[case(json!(1), true, 1)]
#[case(json!(0), false, 0)]
#[case(json!(2), false, 2)]
#[case(json!(null), false, 1)]
#[case(json!(true), false, 1)]
#[case(json!(false), false, 0)]
#[case(json!("1"), false, 1)]
#[case(json!(" 1"), false, 1)]
#[case(json!("01"), false, 1)]
#[case(json!("2"), false, 2)]
#[case(json!(""), false, 0)]
#[case(json!("1abc"), false, 0)]
#[case(json!("1.0"), false, 0)]
#[case(json!("true"), false, 0)]
#[case(json!(1.0), false, 0)]
#[case(json!(4_294_967_297_i64), false, 0)]
#[case(json!([1]), false, 0)]
fn reads_and_writes(#[case] value: Value, #[case] reads_on: bool, #[case] written: i32) {
    assert_eq!((enabled::is_on(&value), enabled::for_write(&value)), (reads_on, written));
}

#[rstest]
fn canonical_integer_is_restored(#[values(1, 0, -7, 20)] number: i64) {
    assert_eq!(enabled::hydrate(&number.to_string()), json!(number));
}

#[rstest]
fn other_text_stays_text(#[values("", "abc", "1.0", " 1", "1\n", "01", "+1")] text: &str) {
    assert_eq!(enabled::hydrate(text), json!(text));
}
