use rstest::rstest;
use serde_json::{Value, json};

use crate::{
    model::Id,
    rules::actor::{self, ActorId},
};

#[rstest]
#[case::blanks(json!(["", "  ", null, "\u{a0}\u{3000}\t", "a"]), &["a"])]
#[case::padding(json!([" 123 ", "\u{3000}b\n"]), &["123", "b"])]
#[case::repeats(json!(["b", "a", " b "]), &["b", "a"])]
#[case::case_matters(json!(["Bob", "bob"]), &["Bob", "bob"])]
#[case::zeros(json!([0, "0", "00"]), &["0", "00"])]
#[case::comma_list(json!("a, ,b,"), &["a", "b"])]
#[case::element_with_comma(json!(["a,b"]), &["a,b"])]
#[case::number(json!(9_007_199_254_740_993_i64), &["9007199254740993"])]
#[case::no_people(json!([true, {}, ["a"]]), &[])]
#[case::empty(json!(""), &[])]
#[case::null(json!(null), &[])]
fn argument_names(#[case] argument: Value, #[case] people: &[&str]) {
    assert_eq!(actor::from_argument(&argument), people);
}

#[rstest]
#[case(json!(" a,b "), Some("a,b"))]
#[case(json!(0), Some("0"))]
#[case(json!(["x", " x", ""]), Some("x"))]
#[case(json!(["x", "y"]), None)]
#[case(json!([]), None)]
#[case(json!(" "), None)]
#[case(json!(null), None)]
fn single_argument_names(#[case] argument: Value, #[case] person: Option<&str>) {
    assert_eq!(ActorId::single(&argument).as_deref(), person);
}

#[rstest]
#[case(&["a"], &[" a ", "b", "b"], &["b"])]
#[case::legacy_padded_row_is_someone_else(&[" a "], &["a"], &["a"])]
#[case(&["a"], &["A", ""], &["A"])]
fn newcomers(#[case] present: &[&str], #[case] given: &[&str], #[case] added: &[&str]) {
    assert_eq!(actor::newcomers(present.iter().copied(), given), added);
}

#[rstest]
#[case(" a ", &[" a ", "a"])]
#[case("a", &["a"])]
#[case(" ", &[])]
#[case("", &[])]
fn removal_forms(#[case] given: String, #[case] forms: &[&str]) {
    assert_eq!(actor::removal_forms(&[given]), forms.iter().copied().collect());
}

#[rstest]
#[case(1, true)]
#[case(0, false)]
#[case(-1, false)]
fn task_id_must_be_positive(#[case] id: i64, #[case] accepted: bool) {
    assert_eq!(actor::require_task_id(Id(id)).is_ok(), accepted);
}

#[rstest]
#[case(" FLOW.Admin", true)]
#[case("flow.auto", true)]
#[case("admin", false)]
fn privileged(#[case] id: &str, #[case] expected: bool) {
    assert_eq!(ActorId::new(id).unwrap().is_privileged(), expected);
}
