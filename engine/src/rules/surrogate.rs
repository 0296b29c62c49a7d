//! Which delegation, if any, holds for a person, a flow and a moment.

use super::{actor, enabled};
use crate::model::{Surrogate, Time};

/// The row of `rows` that delegates `operator`'s work on `process_name` at `time`.
///
/// Only the newest row of a scope is judged, first the flow's own scope and then the global one.
/// Judging before choosing would let an old row outlive the one that switched it off. `rows` may hold
/// anyone's rows in any order, so a SQL lookup can leave case and padding to this comparison.
pub fn in_force<'a>(
    rows: impl IntoIterator<Item = &'a Surrogate> + Clone,
    operator: &str,
    process_name: &str,
    time: Time,
) -> Option<&'a Surrogate> {
    [process_name, ""].into_iter().find_map(|scope| {
        rows.clone()
            .into_iter()
            .filter(|row| row.operator == operator)
            .filter(|row| row.process_name.as_deref().unwrap_or_default() == scope)
            .max_by_key(|row| row.id)
            .filter(|newest| is_effective(newest, time))
    })
}

/// Whether one row is switched on, names someone else, and covers `time`, both ends included.
fn is_effective(row: &Surrogate, time: Time) -> bool {
    enabled::is_on(&row.enabled)
        && actor::named(&row.surrogate).is_some_and(|agent| agent != row.operator.trim())
        && row.start_time.is_none_or(|start| start <= time)
        && row.end_time.is_none_or(|end| time <= end)
}
