//! When an instance or a task falls overdue.

use chrono::{DateTime, Local, NaiveDateTime, TimeDelta, TimeZone};
use serde_json::Value;

use crate::{
    model::{Time, Variables},
    rules::limits,
};

const UNIT_SECONDS: [(char, i64); 4] = [('s', 1), ('m', 60), ('h', 3_600), ('d', 86_400)];

/// The time that an `expireTime` gives: a variable's, one relative to `now`, or a literal one.
/// What cannot be read, or cannot be stored, gives none.
pub fn expiry(expression: Option<&str>, variables: &Variables, now: Time) -> Option<Time> {
    let expression = expression?;
    let time = match variables.get(expression) {
        Some(Value::Number(millis)) => {
            let instant = DateTime::from_timestamp_millis(millis.as_i64()?)?.naive_utc();
            instant.checked_add_offset(Local.offset_from_utc_datetime(&instant))?
        }
        Some(Value::String(text)) => literal(text)?,
        _ => relative(expression, now).or_else(|| literal(expression))?,
    };
    Some(time.into()).filter(|&time| limits::is_storable_time(time))
}

fn relative(expression: &str, now: Time) -> Option<NaiveDateTime> {
    let (count, seconds) = UNIT_SECONDS
        .into_iter()
        .find_map(|(unit, seconds)| Some((expression.strip_suffix(unit)?, seconds)))?;
    let count = count.trim().parse::<i64>().ok().filter(|&count| count >= 0)?;
    now.naive().checked_add_signed(TimeDelta::try_seconds(count.checked_mul(seconds)?)?)
}

fn literal(text: &str) -> Option<NaiveDateTime> {
    NaiveDateTime::parse_from_str(text, "%Y-%m-%d %H:%M:%S").ok()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    fn read(expression: &str, variables: Value) -> Option<Time> {
        let now = "2030-01-31 23:59:00".parse().unwrap();
        expiry(Some(expression), variables.as_object().unwrap(), now)
    }

    #[rstest]
    #[case("0s", Some("2030-01-31 23:59:00"))]
    #[case("90s", Some("2030-02-01 00:00:30"))]
    #[case("2 m", Some("2030-02-01 00:01:00"))]
    #[case("25h", Some("2030-02-02 00:59:00"))]
    #[case("1d", Some("2030-02-01 23:59:00"))]
    #[case("2031-05-06 07:08:09", Some("2031-05-06 07:08:09"))]
    #[case("due", Some("2032-01-01 00:00:00"))]
    #[case("3d", None)]
    #[case("far", None)]
    #[case("chronos_last", None)]
    #[case("2031-05-06 07:08:60", None)]
    #[case("-1d", None)]
    #[case("1.5h", None)]
    #[case("d", None)]
    #[case("3天", None)]
    #[case("2031-05-06", None)]
    #[case("3000000d", None)]
    #[case("9223372036854775807s", None)]
    #[case("9223372036854775807d", None)]
    fn reads(#[case] expression: &str, #[case] expected: Option<&str>) {
        let variables = json!({"due": "2032-01-01 00:00:00", "3d": "soon", "far": i64::MAX, "chronos_last": 8_210_266_876_799_999_i64});
        let time = read(expression, variables).map(|time| time.to_string());
        assert_eq!(time.as_deref(), expected);
    }

    #[test]
    fn reads_epoch_milliseconds_as_local_time() {
        let due = Local.with_ymd_and_hms(2031, 5, 6, 7, 8, 9).unwrap().timestamp_millis();
        assert_eq!(read("due", json!({"due": due})), "2031-05-06 07:08:09".parse().ok());
    }
}
