//! `processInstance/stats/*`. The repository does the counting; nothing here loads a table.

mod buckets;

use chrono::NaiveTime;
use serde_json::Value;

use self::buckets::Granularity;
use super::{
    Call,
    args::{self, Args},
    view::object,
};
use crate::{
    Error, Result,
    model::{Group, InstanceGrouping, State, TaskGrouping, Window},
};

const DAY: i64 = 24 * 60 * 60;

/// Each duration bucket's key, and the first and last second that it holds.
const DURATIONS: [(&str, i64, i64); 4] = [
    ("sameDay", i64::MIN, DAY - 1),
    ("1to3d", DAY, 3 * DAY - 1),
    ("3to7d", 3 * DAY, 7 * DAY - 1),
    ("over7d", 7 * DAY, i64::MAX),
];

/// The states that the overview counts unless `stateIn` names others.
const COUNTED: [State; 6] = [
    State::DOING,
    State::DONE,
    State::WITHDRAWN,
    State::INTERRUPTED,
    State::REJECTED,
    State::SUSPENDED,
];

pub(super) async fn overview(call: &Call<'_>, args: Args) -> Result<Value> {
    let (repository, now) = (call.engine.repository(), call.engine.now());
    let (window, states) = (window(&args)?, states(&args)?);
    let mut by_state = repository.stats_instance_group(InstanceGrouping::State, window).await?;
    by_state.retain(|group| group.key.parse().is_ok_and(|code| states.contains(&code)));
    let count = |state: State| {
        let key = state.0.to_string();
        by_state.iter().find(|group| group.key == key).map_or(0, |group| group.count)
    };
    let (completed, rejected) = (count(State::DONE), count(State::REJECTED));

    let date = now.naive().date();
    let today = Window {
        start: Some(date.and_time(NaiveTime::MIN).into()),
        end: date.and_hms_opt(23, 59, 59).map(Into::into),
    };
    let new_today = repository.stats_instance_group(InstanceGrouping::State, today).await?;
    let average = repository.stats_avg_completed_duration_seconds(window).await?;
    let open = repository.stats_pending_and_overdue_count(now).await?;
    let finished = repository.stats_completed_task_aggregate().await?;
    Ok(object! {
        "total": total(&by_state),
        "inProgress": count(State::DOING),
        "completed": completed,
        "withdrawn": count(State::WITHDRAWN),
        "rejected": rejected,
        "suspended": count(State::SUSPENDED),
        "rejectRate": rate(rejected, completed + rejected),
        "avgDurationSeconds": average,
        "todayNew": total(&new_today),
        "pendingTaskCount": open.pending,
        "overdueTaskCount": open.overdue,
        "countersignRate": rate(finished.countersign, finished.total),
        "onTimeRate": rate(finished.on_time, finished.with_expiry),
    })
}

pub(super) async fn trend(call: &Call<'_>, args: Args) -> Result<Value> {
    let window = window(&args)?;
    let granularity = args.text("granularity")?.filter(|name| !name.is_empty());
    let (Some(start), Some(end), Some(granularity)) = (window.start, window.end, granularity)
    else {
        return Err(Error::invalid("trend 缺少必填参数：start/end/granularity"));
    };
    let granularity: Granularity = granularity.parse()?;
    let buckets = granularity.buckets(start, end)?;

    let repository = call.engine.repository();
    let started = repository.stats_instance_group(InstanceGrouping::Hour, window).await?;
    let finished = repository.stats_finished_task_group(TaskGrouping::Hour, window).await?;
    let (started, finished) = (granularity.sum(&started)?, granularity.sum(&finished)?);
    let point = |bucket: String| {
        object! {
            "started": started.get(&bucket).copied().unwrap_or(0),
            "finished": finished.get(&bucket).copied().unwrap_or(0),
            "bucket": bucket,
        }
    };
    Ok(buckets.into_iter().map(point).collect())
}

pub(super) async fn group(call: &Call<'_>, args: Args) -> Result<Value> {
    let (repository, window) = (call.engine.repository(), window(&args)?);
    let limit = args::integer(args.get("limit")).filter(|limit| *limit > 0).unwrap_or(10);
    let limit = u32::try_from(limit).unwrap_or(u32::MAX);
    let instances = |by| repository.stats_instance_group(by, window);
    let tasks = |by| repository.stats_finished_task_group(by, window);
    let groups = match args.text("dimension")?.as_deref().unwrap_or_default() {
        "" | "define" => repository.stats_define_group(window, limit).await?,
        "state" => instances(InstanceGrouping::State).await?,
        "category" => instances(InstanceGrouping::Category).await?,
        "applicant" => named(instances(InstanceGrouping::Applicant).await?),
        "approver" => named(tasks(TaskGrouping::Approver).await?),
        "node" => named(tasks(TaskGrouping::Node).await?),
        "stuckNode" => repository.stats_stuck_node_group(limit).await?,
        "stuckApprover" => repository.stats_stuck_approver_group(limit).await?,
        "durationBucket" => {
            let durations = repository.stats_completed_instance_durations(window).await?;
            return Ok(duration_groups(&durations).map(group_view).collect());
        }
        other => return Err(Error::invalid(format!("不支持的 dimension: {other}"))),
    };
    Ok(groups.into_iter().take(limit as usize).map(group_view).collect())
}

fn window(args: &Args) -> Result<Window> {
    Ok(Window { start: args.time("start")?, end: args.time("end")? })
}

/// The state codes in `stateIn`: an array, a comma list or one code.
fn states(args: &Args) -> Result<Vec<i64>> {
    let codes: Option<Vec<i64>> = match args.given("stateIn") {
        None => Some(Vec::new()),
        Some(Value::Array(codes)) => codes.iter().map(args::integer).collect(),
        Some(Value::String(list)) => list.split(',').map(|code| code.trim().parse().ok()).collect(),
        Some(code) => code.as_i64().map(|code| vec![code]),
    };
    let codes = codes.ok_or_else(|| args::malformed("stateIn"))?;
    Ok(if codes.is_empty() { COUNTED.map(|state| state.0.into()).to_vec() } else { codes })
}

fn total(groups: &[Group]) -> u64 {
    groups.iter().map(|group| group.count).sum()
}

/// `part` of `whole` to four decimals, or 0 of nothing.
fn rate(part: u64, whole: u64) -> f64 {
    (part as f64 / whole.max(1) as f64 * 10_000.0).round() / 10_000.0
}

fn named(mut groups: Vec<Group>) -> Vec<Group> {
    groups.retain(|group| !group.key.is_empty());
    groups
}

fn duration_groups(durations: &[i64]) -> impl Iterator<Item = Group> {
    DURATIONS.into_iter().map(|(key, first, last)| Group {
        key: key.to_owned(),
        count: durations.iter().filter(|seconds| (first..=last).contains(seconds)).count() as u64,
        ..Group::default()
    })
}

fn group_view(group: Group) -> Value {
    object! {
        "key": group.key,
        "label": group.label,
        "count": group.count,
        "avgDurationSeconds": group.avg_duration_seconds,
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(0, "sameDay")]
    #[case(86_399, "sameDay")]
    #[case(86_400, "1to3d")]
    #[case(259_199, "1to3d")]
    #[case(259_200, "3to7d")]
    #[case(604_799, "3to7d")]
    #[case(604_800, "over7d")]
    fn a_duration_falls_in_one_bucket(#[case] seconds: i64, #[case] key: &str) {
        let filled: Vec<_> = duration_groups(&[seconds]).filter(|group| group.count > 0).collect();
        assert_eq!(filled, [Group { key: key.to_owned(), count: 1, ..Group::default() }]);
    }

    #[rstest]
    #[case(0, 0, 0.0)]
    #[case(2, 3, 0.6667)]
    #[case(5, 5, 1.0)]
    fn rates_have_four_decimals(#[case] part: u64, #[case] whole: u64, #[case] expected: f64) {
        assert_eq!(rate(part, whole), expected);
    }
}
