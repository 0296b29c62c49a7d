use std::{fmt, str::FromStr, sync::LazyLock};

use chrono::{
    NaiveDate, NaiveDateTime, NaiveTime, SubsecRound,
    format::{self, Item, Parsed, StrftimeItems},
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Error;

static FORMAT: LazyLock<Vec<Item>> =
    LazyLock::new(|| StrftimeItems::new("%Y-%m-%d %H:%M:%S%.f").collect());

/// A local time without a zone, as the tables hold it: `yyyy-MM-dd HH:mm:ss[.SSS]`.
///
/// It is cut to milliseconds on creation. MySQL and Postgres would round instead, which moves
/// 23:59:59.9996 into the next day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(with = "String"))]
pub struct Time(NaiveDateTime);

impl Time {
    /// The time as chrono's type.
    pub fn naive(self) -> NaiveDateTime {
        self.0
    }

    /// The time without its milliseconds, as the facade shows it.
    pub fn whole_seconds(self) -> Self {
        Self(self.0.trunc_subsecs(0))
    }
}

impl From<NaiveDateTime> for Time {
    fn from(time: NaiveDateTime) -> Self {
        Self(time.trunc_subsecs(3))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Also reads a `T` between date and time, and a date alone, which means midnight.
impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let trimmed = text.trim();
        let mut parsed = Parsed::new();
        format::parse(&mut parsed, &trimmed.replacen('T', " ", 1), FORMAT.iter())
            .and_then(|()| parsed.to_naive_datetime_with_offset(0))
            .or_else(|_| trimmed.parse::<NaiveDate>().map(|day| day.and_time(NaiveTime::MIN)))
            .map(Self::from)
            .map_err(|_| Error::invalid(format!("时间格式非法: {text}")))
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map_err(|_| de::Error::custom(format!("{text:?} is not a time")))
    }
}
