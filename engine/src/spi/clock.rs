use chrono::{FixedOffset, Local, Utc};

use crate::model::Time;

/// The one source of time for writes and for surrogate windows. A [`Time`] is a clock that stands still.
pub trait Clock: Send + Sync {
    /// The local time now.
    fn now(&self) -> Time;
}

impl Clock for Time {
    fn now(&self) -> Time {
        *self
    }
}

/// The machine's clock.
#[derive(Debug, Clone, Copy, Default)]
pub enum SystemClock {
    /// In the machine's own zone.
    #[default]
    Local,
    /// In another zone, for a server that does not run where its users are.
    At(FixedOffset),
}

impl Clock for SystemClock {
    fn now(&self) -> Time {
        match self {
            Self::Local => Local::now().naive_local(),
            Self::At(offset) => Utc::now().with_timezone(offset).naive_local(),
        }
        .into()
    }
}
