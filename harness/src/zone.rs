//! The time zone that stacks run in. Under UTC, a stack that confuses UTC with local time could not fail.

use chrono::FixedOffset;
use jeeflow_reference::spi::SystemClock;

pub(crate) const NAME: &str = "Asia/Shanghai";
pub(crate) const OFFSET_MINUTES: i32 = 8 * 60;

/// The clock of a stack that is this far ahead of UTC.
pub(crate) fn clock(offset_minutes: i32) -> SystemClock {
    FixedOffset::east_opt(offset_minutes.saturating_mul(60))
        .map_or(SystemClock::Local, SystemClock::At)
}
