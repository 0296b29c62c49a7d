use rstest::rstest;
use serde_json::{Value, json};

use crate::{
    model::{Instance, Variables},
    rules::limits,
};

fn nested(levels: usize) -> Value {
    (0..levels).fold(json!(1), |inner, _| json!({"a": inner}))
}

#[rstest]
#[case::characters_not_bytes(json!({"operator": "😀".repeat(64)}), None)]
#[case::too_wide(json!({"operator": "x".repeat(65)}), Some("operator 超过 64 个字符"))]
#[case::nul(json!({"businessNo": "a\0"}), Some("business_no 含有 NUL 字符"))]
#[case::escaped_nul(json!({"variables": {"a": "\0"}}), None)]
#[case::full_document(json!({"variables": {"a": "x".repeat(65_527)}}), None)]
#[case::one_byte_more(json!({"variables": {"a": "x".repeat(65_528)}}), Some("variable 超过 65535 字节"))]
#[case::grows_when_escaped(json!({"variables": {"a": "\u{1}".repeat(11_000)}}), Some("variable 超过 65535 字节"))]
#[case::deep(json!({"variables": nested(100)}), None)]
#[case::too_deep(json!({"variables": nested(101)}), Some("variable 嵌套超过 100 层"))]
#[case::last_moment(json!({"expireTime": "9999-12-31 23:59:59.999"}), None)]
#[case::year_zero(json!({"createTime": "0000-01-01"}), Some("create_time 时间超出范围: 0000-01-01 00:00:00"))]
#[case::leap_second(json!({"expireTime": "2016-12-31 23:59:60"}), Some("expire_time 时间超出范围: 2016-12-31 23:59:60"))]
fn instance_fits(#[case] fields: Value, #[case] fault: Option<&str>) {
    let instance: Instance = serde_json::from_value(fields).unwrap();
    let refusal = limits::check(&instance, |_| true).err().map(|error| error.to_string());
    assert_eq!(refusal, fault.map(|fault| format!("wf_process_instance.{fault}")));
}

#[test]
fn deepest_variables_can_be_read_back() {
    let stored = nested(limits::VARIABLE_DEPTH).to_string();
    assert!(serde_json::from_str::<Variables>(&stored).is_ok());
}
