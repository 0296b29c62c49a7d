//! Statistics as sums over whole records. SQL aggregates must give the same answers.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    ops::AddAssign,
};

use chrono::Timelike;

use crate::model::{
    CompletedTaskTotals, Define, Group, Id, Instance, InstanceFacts, InstanceGrouping,
    PendingTotals, State, Task, TaskFacts, TaskGrouping, Time, Window,
};

/// Records on loan, so that a store can sum its own without copying them.
pub(crate) trait Rows<'a, R: 'a>: IntoIterator<Item = &'a R> {}
impl<'a, R: 'a, I: IntoIterator<Item = &'a R>> Rows<'a, R> for I {}

/// A count of records, and the durations of those that have one.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tally {
    pub count: u64,
    pub timed: u64,
    pub seconds: i64,
}

impl Tally {
    fn one(seconds: Option<i64>) -> Self {
        Self { count: 1, timed: seconds.is_some().into(), seconds: seconds.unwrap_or(0) }
    }

    /// The mean duration to the nearest second, halves up.
    pub fn mean(self) -> Option<i64> {
        let timed = i128::from(self.timed);
        (2 * i128::from(self.seconds) + timed).checked_div_euclid(2 * timed)?.try_into().ok()
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.timed += other.timed;
        self.seconds = self.seconds.saturating_add(other.seconds);
    }
}

/// Whether `time` lies in `window`. Only a window without bounds holds a missing time.
pub(crate) fn within(window: Window, time: Option<Time>) -> bool {
    window.start.is_none_or(|start| time.is_some_and(|time| start <= time))
        && window.end.is_none_or(|end| time.is_some_and(|time| time.whole_seconds() <= end))
}

/// Merges equal keys, and puts the largest group first and equal ones in key order.
pub(crate) fn ranked<K: AsRef<str> + Ord>(
    tallies: impl IntoIterator<Item = (K, Tally)>,
) -> Vec<Group> {
    let mut groups: Vec<_> = merged(tallies)
        .into_iter()
        .map(|(key, tally)| Group {
            key: key.as_ref().to_owned(),
            label: None,
            count: tally.count,
            avg_duration_seconds: tally.mean(),
        })
        .collect();
    groups.sort_by_key(|group| Reverse(group.count));
    groups
}

pub(crate) fn first(groups: Vec<Group>, limit: u32) -> Vec<Group> {
    groups.into_iter().zip(0..limit).map(|(group, _)| group).collect()
}

/// Groups definitions' tallies by name, labelled as the newest of them. Removed ones form `""`.
pub(crate) fn by_define_name(tallies: &[(Option<&Define>, Tally)]) -> Vec<Group> {
    let mut defines: Vec<_> = tallies.iter().filter_map(|(define, _)| *define).collect();
    defines.sort_by_key(|define| define.id);
    let labels: HashMap<_, _> =
        defines.iter().map(|define| (&define.name, &define.display_name)).collect();
    let mut groups = ranked(
        tallies.iter().map(|(define, tally)| (define.map_or("", |define| &define.name), *tally)),
    );
    for group in &mut groups {
        group.label = labels.get(&group.key).map(|&label| label.clone());
    }
    groups
}

pub(crate) fn started_in<'a>(
    instances: impl Rows<'a, Instance>,
    window: Window,
) -> impl Rows<'a, Instance> {
    instances.into_iter().filter(move |instance| within(window, instance.audit.create_time))
}

pub(crate) fn instance_facts<'a>(
    instances: impl Rows<'a, Instance>,
    states: &[State],
) -> Vec<InstanceFacts> {
    let mut instances = Vec::from_iter(instances);
    instances.retain(|instance| states.is_empty() || states.contains(&instance.state));
    instances.sort_by_key(|instance| (instance.audit.create_time, instance.id));
    let facts = |instance: &Instance| InstanceFacts {
        define_id: instance.define_id,
        state: instance.state,
        operator: instance.operator.clone(),
        create_time: instance.audit.create_time,
    };
    instances.into_iter().map(facts).collect()
}

pub(crate) fn task_facts<'a>(
    tasks: impl Rows<'a, Task>,
    state: Option<State>,
    window: Window,
) -> Vec<TaskFacts> {
    tasks
        .into_iter()
        .filter(|task| state.is_none_or(|state| task.state == state))
        .filter(|task| within(window, task.finish_time))
        .map(|task| TaskFacts {
            operator: task.operator.clone(),
            display_name: task.display_name.clone(),
            perform_type: task.perform_type,
            create_time: task.audit.create_time,
            finish_time: task.finish_time,
            expire_time: task.expire_time,
        })
        .collect()
}

pub(crate) fn pending<'a>(tasks: impl Rows<'a, Task>, now: Time) -> PendingTotals {
    let mut totals = PendingTotals::default();
    for task in in_state(tasks, State::DOING) {
        totals.pending += 1;
        totals.overdue += u64::from(task.expire_time.is_some_and(|expiry| expiry < now));
    }
    totals
}

pub(crate) fn completed<'a>(tasks: impl Rows<'a, Task>) -> CompletedTaskTotals {
    let mut totals = CompletedTaskTotals::default();
    for task in in_state(tasks, State::DONE) {
        let times = task.finish_time.zip(task.expire_time);
        totals.total += 1;
        totals.countersign += u64::from(task.perform_type == 1);
        totals.on_time += u64::from(times.is_some_and(|(finish, expiry)| finish <= expiry));
        totals.with_expiry += u64::from(task.expire_time.is_some());
    }
    totals
}

/// For each finished instance, the seconds from its start to its last task's finish.
pub(crate) fn durations<'a>(
    instances: impl Rows<'a, Instance>,
    tasks: impl Rows<'a, Task>,
) -> Vec<i64> {
    instances.into_iter().filter_map(timer(tasks)).collect()
}

/// Gives an instance's duration, if it is finished.
fn timer<'a>(tasks: impl Rows<'a, Task>) -> impl Fn(&Instance) -> Option<i64> {
    let mut last_finish = HashMap::new();
    for task in tasks {
        let latest = last_finish.entry(task.instance_id).or_insert(None);
        *latest = task.finish_time.max(*latest);
    }
    move |instance| {
        let finish = last_finish.get(&instance.id).filter(|_| instance.state == State::DONE)?;
        seconds_between(instance.audit.create_time, *finish)
    }
}

pub(crate) fn mean(durations: &[i64]) -> i64 {
    let mut tally = Tally::default();
    durations.iter().for_each(|&seconds| tally += Tally::one(Some(seconds)));
    tally.mean().unwrap_or(0)
}

pub(crate) fn define_groups<'a>(
    instances: impl Rows<'a, Instance>,
    tasks: impl Rows<'a, Task>,
    define: impl Fn(Id) -> Option<&'a Define>,
) -> Vec<Group> {
    let duration = timer(tasks);
    let tallies = merged(instances.into_iter().map(|it| (it.define_id, Tally::one(duration(it)))));
    by_define_name(&Vec::from_iter(tallies.into_iter().map(|(id, tally)| (define(id), tally))))
}

pub(crate) fn stuck_nodes<'a>(tasks: impl Rows<'a, Task>) -> Vec<Group> {
    ranked(in_state(tasks, State::DOING).map(|task| (&task.display_name, Tally::one(None))))
}

pub(crate) fn stuck_approvers<'a, A: Rows<'a, String>>(
    tasks: impl Rows<'a, Task>,
    actors: impl Fn(&'a Task) -> A,
) -> Vec<Group> {
    let actors =
        in_state(tasks, State::DOING).flat_map(|task| HashSet::<_>::from_iter(actors(task)));
    ranked(actors.map(|actor| (actor, Tally::one(None))))
}

pub(crate) fn instance_groups<'a>(
    instances: impl Rows<'a, Instance>,
    by: InstanceGrouping,
    define: impl Fn(Id) -> Option<&'a Define>,
) -> Vec<Group> {
    let all = instances.into_iter();
    match by {
        InstanceGrouping::State => {
            counted(all.map(|it| Some(it.state)), |state| state.0.to_string())
        }
        InstanceGrouping::Applicant => counted(all.map(|it| it.operator.as_ref()), String::clone),
        InstanceGrouping::Category => {
            counted(all.map(|it| define(it.define_id)?.category.as_ref()), String::clone)
        }
        InstanceGrouping::Hour => by_hour(all.map(|it| it.audit.create_time)),
    }
}

pub(crate) fn finished_task_groups<'a>(
    tasks: impl Rows<'a, Task>,
    by: TaskGrouping,
    window: Window,
) -> Vec<Group> {
    let finished = in_state(tasks, State::DONE).filter(|task| within(window, task.finish_time));
    match by {
        TaskGrouping::Approver => {
            counted(finished.map(|task| task.operator.as_ref()), String::clone)
        }
        TaskGrouping::Node => ranked(finished.map(|task| {
            let seconds = seconds_between(task.audit.create_time, task.finish_time);
            (&task.display_name, Tally::one(seconds))
        })),
        TaskGrouping::Hour => by_hour(finished.map(|task| task.finish_time)),
    }
}

/// Counts equal keys, and only then turns each into text. A missing one is `""`.
fn counted<K: Ord>(
    keys: impl Iterator<Item = Option<K>>,
    text: impl Fn(K) -> String,
) -> Vec<Group> {
    let tallies = merged(keys.map(|key| (key, Tally::one(None))));
    ranked(tallies.into_iter().map(|(key, tally)| (key.map(&text).unwrap_or_default(), tally)))
}

fn by_hour(times: impl Iterator<Item = Option<Time>>) -> Vec<Group> {
    let hours = times.map(|time| time.map(|time| (time.naive().date(), time.naive().hour())));
    counted(hours, |(day, hour)| format!("{day} {hour:02}:00:00"))
}

fn merged<K: Ord>(tallies: impl IntoIterator<Item = (K, Tally)>) -> BTreeMap<K, Tally> {
    let mut merged = BTreeMap::<K, Tally>::new();
    for (key, tally) in tallies {
        *merged.entry(key).or_default() += tally;
    }
    merged
}

fn in_state<'a>(tasks: impl Rows<'a, Task>, state: State) -> impl Iterator<Item = &'a Task> {
    tasks.into_iter().filter(move |task| task.state == state)
}

fn seconds_between(from: Option<Time>, to: Option<Time>) -> Option<i64> {
    Some((to?.naive() - from?.naive()).num_seconds())
}
