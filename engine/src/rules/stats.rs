//! Statistics as sums over whole records. SQL aggregates must give the same answers.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    ops::AddAssign,
};

use crate::model::{
    CompletedTaskTotals, Define, Group, Id, Instance, InstanceFacts, InstanceGrouping,
    PendingTotals, State, Task, TaskFacts, TaskGrouping, Time, Window,
};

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

pub(crate) fn started_in(mut instances: Vec<Instance>, window: Window) -> Vec<Instance> {
    instances.retain(|instance| within(window, instance.audit.create_time));
    instances
}

pub(crate) fn instance_facts(mut instances: Vec<Instance>, states: &[State]) -> Vec<InstanceFacts> {
    instances.retain(|instance| states.is_empty() || states.contains(&instance.state));
    instances.sort_by_key(|instance| (instance.audit.create_time, instance.id));
    let facts = |Instance { define_id, state, operator, audit, .. }| InstanceFacts {
        define_id,
        state,
        operator,
        create_time: audit.create_time,
    };
    instances.into_iter().map(facts).collect()
}

pub(crate) fn task_facts(tasks: Vec<Task>, state: Option<State>, window: Window) -> Vec<TaskFacts> {
    tasks
        .into_iter()
        .filter(|task| state.is_none_or(|state| task.state == state))
        .filter(|task| within(window, task.finish_time))
        .map(|task| TaskFacts {
            operator: task.operator,
            display_name: task.display_name,
            perform_type: task.perform_type,
            create_time: task.audit.create_time,
            finish_time: task.finish_time,
            expire_time: task.expire_time,
        })
        .collect()
}

pub(crate) fn pending(tasks: &[Task], now: Time) -> PendingTotals {
    let mut totals = PendingTotals::default();
    for task in in_state(tasks, State::DOING) {
        totals.pending += 1;
        totals.overdue += u64::from(task.expire_time.is_some_and(|expiry| expiry < now));
    }
    totals
}

pub(crate) fn completed(tasks: &[Task]) -> CompletedTaskTotals {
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

/// For each instance, the seconds from its start to its last task's finish, if it is finished.
pub(crate) fn durations(instances: &[Instance], tasks: &[Task]) -> Vec<Option<i64>> {
    let mut last_finish = HashMap::new();
    for task in tasks {
        let latest = last_finish.entry(task.instance_id).or_insert(None);
        *latest = task.finish_time.max(*latest);
    }
    let duration = |instance: &Instance| {
        let finish = last_finish.get(&instance.id).filter(|_| instance.state == State::DONE)?;
        seconds_between(instance.audit.create_time, *finish)
    };
    instances.iter().map(duration).collect()
}

pub(crate) fn mean(durations: &[i64]) -> i64 {
    let mut tally = Tally::default();
    durations.iter().for_each(|&seconds| tally += Tally::one(Some(seconds)));
    tally.mean().unwrap_or(0)
}

pub(crate) fn define_groups(
    instances: &[Instance],
    tasks: &[Task],
    defines: &HashMap<Id, Define>,
) -> Vec<Group> {
    let ids = instances.iter().map(|instance| instance.define_id);
    let tallies = merged(ids.zip(durations(instances, tasks).into_iter().map(Tally::one)));
    by_define_name(&Vec::from_iter(tallies.iter().map(|(id, tally)| (defines.get(id), *tally))))
}

pub(crate) fn stuck_nodes(tasks: &[Task]) -> Vec<Group> {
    ranked(in_state(tasks, State::DOING).map(|task| (&task.display_name, Tally::one(None))))
}

pub(crate) fn stuck_approvers(tasks: &[Task]) -> Vec<Group> {
    let actors =
        in_state(tasks, State::DOING).flat_map(|task| HashSet::<_>::from_iter(&task.actors));
    ranked(actors.map(|actor| (actor, Tally::one(None))))
}

pub(crate) fn instance_groups(
    instances: &[Instance],
    by: InstanceGrouping,
    defines: &HashMap<Id, Define>,
) -> Vec<Group> {
    ranked(instances.iter().map(|instance| {
        let key = match by {
            InstanceGrouping::State => Some(instance.state.0.to_string()),
            InstanceGrouping::Applicant => instance.operator.clone(),
            InstanceGrouping::Category => {
                defines.get(&instance.define_id).and_then(|define| define.category.clone())
            }
            InstanceGrouping::Hour => instance.audit.create_time.map(hour_of),
        };
        (key.unwrap_or_default(), Tally::one(None))
    }))
}

pub(crate) fn finished_task_groups(tasks: &[Task], by: TaskGrouping, window: Window) -> Vec<Group> {
    let finished = in_state(tasks, State::DONE).filter(|task| within(window, task.finish_time));
    ranked(finished.map(|task| {
        let (key, seconds) = match by {
            TaskGrouping::Approver => (task.operator.clone(), None),
            TaskGrouping::Node => (
                Some(task.display_name.clone()),
                seconds_between(task.audit.create_time, task.finish_time),
            ),
            TaskGrouping::Hour => (task.finish_time.map(hour_of), None),
        };
        (key.unwrap_or_default(), Tally::one(seconds))
    }))
}

fn merged<K: Ord>(tallies: impl IntoIterator<Item = (K, Tally)>) -> BTreeMap<K, Tally> {
    let mut merged = BTreeMap::<K, Tally>::new();
    for (key, tally) in tallies {
        *merged.entry(key).or_default() += tally;
    }
    merged
}

fn in_state(tasks: &[Task], state: State) -> impl Iterator<Item = &Task> {
    tasks.iter().filter(move |task| task.state == state)
}

fn seconds_between(from: Option<Time>, to: Option<Time>) -> Option<i64> {
    Some((to?.naive() - from?.naive()).num_seconds())
}

fn hour_of(time: Time) -> String {
    time.naive().format("%Y-%m-%d %H:00:00").to_string()
}
