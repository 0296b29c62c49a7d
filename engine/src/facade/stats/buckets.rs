//! The periods of a trend.

use std::{collections::HashMap, iter, str::FromStr};

use chrono::{Datelike, Days, Months, NaiveDateTime, NaiveTime, TimeDelta, Timelike, Weekday};

use crate::{
    Error, Result,
    model::{Group, Time},
};

/// Enough for a year by the hour.
const MAX_BUCKETS: usize = 10_000;

#[derive(Debug, Clone, Copy)]
pub(super) enum Granularity {
    Hour,
    Day,
    Week,
    Month,
}

impl FromStr for Granularity {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "hour" => Ok(Self::Hour),
            "day" => Ok(Self::Day),
            "week" => Ok(Self::Week),
            "month" => Ok(Self::Month),
            _ => Err(Error::invalid(format!("不支持的 granularity: {name}"))),
        }
    }
}

impl Granularity {
    /// The name of every period from the one holding `start` to the one holding `end`.
    pub(super) fn buckets(self, start: Time, end: Time) -> Result<Vec<String>> {
        let periods: Vec<_> = iter::successors(self.floor(start.naive()), |at| self.next(*at))
            .take_while(|at| *at <= end.naive())
            .take(MAX_BUCKETS + 1)
            .collect();
        if periods.len() > MAX_BUCKETS {
            return Err(Error::invalid(format!("trend 时间桶超过上限 {MAX_BUCKETS} 个")));
        }
        Ok(periods.into_iter().map(|at| self.name(at)).collect())
    }

    /// Adds up hourly groups by the period that they fall in.
    pub(super) fn sum(self, hours: &[Group]) -> Result<HashMap<String, u64>> {
        let mut counts = HashMap::new();
        for hour in hours {
            let at: Time = hour.key.parse().map_err(Error::internal)?;
            *counts.entry(self.name(at.naive())).or_default() += hour.count;
        }
        Ok(counts)
    }

    fn name(self, at: NaiveDateTime) -> String {
        let format = match self {
            Self::Hour => "%Y-%m-%d %H:00",
            Self::Day => "%Y-%m-%d",
            Self::Week => "%G-W%V",
            Self::Month => "%Y-%m",
        };
        at.format(format).to_string()
    }

    fn floor(self, at: NaiveDateTime) -> Option<NaiveDateTime> {
        let day = match self {
            Self::Hour => return at.date().and_hms_opt(at.hour(), 0, 0),
            Self::Day => at.date(),
            Self::Week => at.date().week(Weekday::Mon).checked_first_day()?,
            Self::Month => at.date().with_day(1)?,
        };
        Some(day.and_time(NaiveTime::MIN))
    }

    fn next(self, at: NaiveDateTime) -> Option<NaiveDateTime> {
        match self {
            Self::Hour => at.checked_add_signed(TimeDelta::hours(1)),
            Self::Day => at.checked_add_days(Days::new(1)),
            Self::Week => at.checked_add_days(Days::new(7)),
            Self::Month => at.checked_add_months(Months::new(1)),
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn buckets(granularity: &str, start: &str, end: &str) -> Result<Vec<String>> {
        granularity.parse::<Granularity>()?.buckets(start.parse()?, end.parse()?)
    }

    #[rstest]
    #[case("hour", "2024-01-01 23:59:59", "2024-01-02", &["2024-01-01 23:00", "2024-01-02 00:00"])]
    #[case("day", "2024-02-28 12:00:00", "2024-03-01", &["2024-02-28", "2024-02-29", "2024-03-01"])]
    #[case("week", "2021-01-03", "2021-01-04", &["2020-W53", "2021-W01"])]
    #[case("month", "2023-12-31", "2024-02-01", &["2023-12", "2024-01", "2024-02"])]
    #[case("day", "2024-01-02", "2024-01-01", &[])]
    fn periods_have_no_gap(
        #[case] granularity: &str,
        #[case] start: &str,
        #[case] end: &str,
        #[case] expected: &[&str],
    ) {
        assert_eq!(buckets(granularity, start, end).unwrap(), expected);
    }

    #[test]
    fn too_many_periods_are_refused() {
        assert_eq!(buckets("hour", "2024-01-01", "2024-12-31 23:00:00").unwrap().len(), 8784);
        let error = buckets("hour", "0001-01-01", "9999-12-31").unwrap_err();
        assert_eq!(error.to_string(), "trend 时间桶超过上限 10000 个");
    }

    #[test]
    fn hours_add_up_to_their_period() {
        let hour = |key: &str, count| Group { key: key.to_owned(), count, ..Group::default() };
        let hours = [hour("2020-12-31 09:00:00", 2), hour("2021-01-03 23:00:00", 3)];
        assert_eq!(Granularity::Week.sum(&hours).unwrap(), [("2020-W53".to_owned(), 5)].into());
    }
}
