use rstest::rstest;
use serde_json::{Value, json};

use super::{Captures, Matcher, Scope, literal};

fn in_scope<T>(work: impl FnOnce(Scope) -> T) -> T {
    let captures = Captures::from([("task".into(), json!("9007199254740993"))]);
    work(Scope { captures: &captures, now: "2020-03-01 00:30:00.250".parse().unwrap() })
}

fn matcher(written: &Value) -> Matcher {
    in_scope(|scope| scope.matcher(written)).unwrap().0
}

#[rstest]
#[case::integer(json!(1), json!(1), json!([2, "1", 1.0, true, null]))]
#[case::text(json!("a"), json!("a"), json!(["A", "a ", ["a"]]))]
#[case::null(json!({"a": null}), json!({"a": null}), json!([{}, {"a": ""}, {"a": 0}]))]
#[case::object(json!({"a": 1}), json!({"a": 1, "b": 2}), json!([{"a": 2}, {"b": 1}, null, [1]]))]
#[case::array(json!([1, 2]), json!([1, 2]), json!([[2, 1], [1], [1, 2, 2], null]))]
#[case::empty(json!([]), json!([]), json!([[1], null, {}, ""]))]
#[case::unordered(json!({"$unordered": [1, 1, 2]}), json!([1, 2, 1]), json!([[1, 2], [1, 2, 2], [1, 1, 2, 3], null]))]
#[case::unordered_overlap(json!({"$unordered": [{}, {"a": 1}]}), json!([{"a": 1}, {"a": 2}]), json!([[{"a": 2}, {"a": 2}]]))]
#[case::includes(json!({"$includes": [1, 1]}), json!([1, 2, 1]), json!([[1, 2], [], null]))]
#[case::excludes(json!({"$excludes": [1, {"a": 1}]}), json!([2]), json!([[2, 1], [{"a": 1, "b": 2}], null]))]
#[case::every(json!({"$every": 1}), json!([1, 1]), json!([[1, 2], [], 1]))]
#[case::length(json!({"$length": 2}), json!([5, 6]), json!([[5], [5, 6, 7], "ab"]))]
#[case::distinct(json!({"$distinct": ["a"]}), json!([{"a": 1, "b": 1}, {"a": "1", "b": 1}]), json!([[{"a": 1, "b": 1}, {"a": 1, "b": 2}], null]))]
#[case::exact(json!({"$exact": {"a": 1}}), json!({"a": 1}), json!([{"a": 1, "b": 2}, {}]))]
#[case::absent(json!({"a": {"$absent": true}}), json!({"b": 1}), json!([{"a": null}, null]))]
#[case::one_of(json!({"a": {"$oneOf": [1, {"$absent": true}]}}), json!({}), json!([{"a": 2}, {"a": null}]))]
#[case::all(json!({"$all": [{"$gt": 1}, {"$lt": 3}]}), json!(2), json!([1, 3]))]
#[case::not(json!({"a": {"$not": 1}}), json!({"a": 2}), json!([{"a": 1}, {}]))]
#[case::type_null(json!({"$type": "null"}), json!(null), json!(["", 0]))]
#[case::type_boolean(json!({"$type": "boolean"}), json!(false), json!([0, "true"]))]
#[case::type_integer(json!({"$type": "integer"}), json!(1), json!([1.0, "1", true]))]
#[case::type_number(json!({"$type": "number"}), json!(1.5), json!(["1.5", null]))]
#[case::type_string(json!({"$type": "string"}), json!(""), json!([1, null]))]
#[case::type_array(json!({"$type": "array"}), json!([]), json!([{}, null]))]
#[case::type_object(json!({"$type": "object"}), json!({}), json!([[], null]))]
#[case::type_id(json!({"$type": "id"}), json!("7"), json!([7, "0", "-7", "07", " 7", "7.0"]))]
#[case::type_time(json!({"$type": "time"}), json!("2020-01-01 00:00:00"), json!(["soon", "", 0]))]
#[case::contains(json!({"$contains": "b"}), json!("abc"), json!(["aBc", ["b"]]))]
#[case::prefix(json!({"$prefix": "a"}), json!("ab"), json!(["ba", null]))]
#[case::regex(json!({"$regex": "^a+$"}), json!("aa"), json!(["ab", 1]))]
#[case::greater_id(json!({"$gt": "$task"}), json!("10000000000000000"), json!(["9007199254740993", "99", 1e17]))]
#[case::greater_integer(json!({"$gt": 9007199254740992_i64}), json!(9007199254740993_i64), json!([1, null]))]
#[case::earlier(json!({"$lt": {"$now": "0s"}}), json!("2020-03-01 00:29:59.999"), json!(["2020-03-01 00:30:00"]))]
#[case::near_time(json!({"$near": {"$now": "-1h"}}), json!("2020-02-29 23:30:59"), json!(["2020-02-29 23:31:01", null]))]
#[case::near_number(json!({"$near": 0}), json!(0.0), json!([0.0001, "0"]))]
#[case::json_text(json!({"$json": {"a": 1}}), json!("{\"a\": 1}"), json!(["{\"a\": 2}", "{", {"a": 1}]))]
#[case::capture(json!({"a": {"$capture": "x"}}), json!({"a": 0}), json!([{"a": null}, {}]))]
#[case::escaped(json!({"$$key": "$$task"}), json!({"$key": "$task"}), json!([{"$key": "9007199254740993"}]))]
fn matcher_accepts_one_value_and_fails_others(
    #[case] written: Value,
    #[case] good: Value,
    #[case] bad: Value,
) {
    let matcher = matcher(&written);
    assert!(matcher.judge(&good).is_ok());
    for value in bad.as_array().unwrap() {
        assert!(matcher.judge(value).is_err(), "{written} accepted {value}");
    }
}

#[test]
fn judging_reports_every_mismatch_with_its_path() {
    let mismatches = matcher(&json!({"a": 1, "b": [{"c": 2}]}))
        .judge(&json!({"a": 0, "b": [{"c": 0}]}))
        .unwrap_err();
    assert_eq!(
        mismatches.iter().map(|mismatch| &mismatch.path).collect::<Vec<_>>(),
        ["/a", "/b/0/c"]
    );
}

#[test]
fn capture_comes_from_the_element_that_was_paired() {
    let written = json!({"$includes": [{"name": "b", "id": {"$capture": "id"}}]});
    let captures = matcher(&written)
        .judge(&json!([{"name": "a", "id": "1"}, {"name": "b", "id": "2"}]))
        .unwrap();
    assert_eq!(captures["id"], "2");
}

#[test]
fn projection_keeps_only_what_is_asserted() {
    let actual = json!({"rows": [{"id": "2", "at": "x"}, {"id": "1", "at": "y"}], "total": 2});
    let projected = matcher(&json!({"rows": {"$unordered": [{"id": "1"}]}})).project(&actual);
    assert_eq!(projected, json!({"rows": [{"id": "1"}, {"id": "2"}]}));
}

#[rstest]
#[case(json!({"$concat": ["a", 1, "$task"]}), json!("a19007199254740993"))]
#[case(json!({"$repeat": ["ab", 2]}), json!("abab"))]
#[case(json!({"$number": "$task"}), json!(9007199254740993_i64))]
#[case(json!({"$parse": {"$flow": {"a": "${x} > 1"}}}), json!({"a": "${x} > 1"}))]
#[case(json!({"a": 1, "b": 1, "c": {"$absent": true}, "$merge": {"a": 2, "b": {"$absent": true}}}), json!({"a": 2}))]
#[case(literal(&json!({"$now": ["$task", "$$", "${x}"]})), json!({"$now": ["$task", "$$", "${x}"]}))]
fn values_are_computed(#[case] written: Value, #[case] computed: Value) {
    assert_eq!(in_scope(|scope| scope.data(&written)).unwrap(), computed);
}

#[rstest]
#[case(json!({"$unorderd": []}), "did you mean `$unordered`")]
#[case(json!({"$gt": 1, "$lt": 3}), "combine with `$all`")]
#[case(json!({"$contains": ""}), "takes some text")]
#[case(json!({"$oneOf": []}), "at least one")]
#[case(json!("$tasks"), "did you mean `task`")]
#[case(json!({"$now": "5"}), "takes a shift")]
#[case(json!({"$repeat": ["a", 9_000_000]}), "8 MiB")]
fn malformed_matcher_is_refused(#[case] written: Value, #[case] cause: &str) {
    let refusal = in_scope(|scope| scope.matcher(&written)).unwrap_err();
    assert!(refusal.contains(cause), "{refusal}");
}
