//! Statistics as aggregates, with the answers of [`rules::stats`](crate::rules::stats).

use std::cmp::Ordering;

use chrono::{Datelike, Timelike};

use super::{Row, SqlRepository, statement::Statement};
use crate::{
    Result,
    model::{
        CompletedTaskTotals, Define, Group, Id, InstanceFacts, InstanceGrouping, PendingTotals,
        State, TaskFacts, TaskGrouping, Time, Window,
    },
    rules::{
        columns::{Cell, Kind},
        filter::Test,
        limits,
        stats::{self, Tally},
    },
};

const DOING: i32 = State::DOING.0;
const DONE: i32 = State::DONE.0;

impl SqlRepository {
    pub(super) async fn instance_facts(
        &self,
        states: &[State],
        window: Window,
    ) -> Result<Vec<InstanceFacts>> {
        let mut select = self
            .sql("SELECT t.process_define_id, t.state, t.operator, t.create_time")
            .append(&self.started_in(window, ""));
        if !states.is_empty() {
            let codes = std::collections::BTreeSet::from_iter(states);
            let codes = codes.into_iter().map(|state| Cell::Integer(state.0.into())).collect();
            select = select.and_passes("t.state", Kind::Integer, &Test::In(codes));
        }
        let mut facts = self
            .fetch_as(select.push(" ORDER BY t.id"), |row| {
                Ok(InstanceFacts {
                    define_id: row.take()?,
                    state: row.take()?,
                    operator: row.take()?,
                    create_time: row.take()?,
                })
            })
            .await?;
        // The databases disagree on where NULL sorts.
        facts.sort_by_key(|facts| facts.create_time);
        Ok(facts)
    }

    pub(super) async fn task_facts(
        &self,
        state: Option<State>,
        window: Window,
    ) -> Result<Vec<TaskFacts>> {
        let select = self.sql(
            "SELECT t.operator, t.display_name, t.perform_type, t.create_time, t.finish_time, t.expire_time",
        );
        self.fetch_as(
            select.append(&self.finished_in(state, window)).push(" ORDER BY t.id"),
            |row| {
                Ok(TaskFacts {
                    operator: row.take()?,
                    display_name: row.take()?,
                    perform_type: row.take()?,
                    create_time: row.take()?,
                    finish_time: row.take()?,
                    expire_time: row.take()?,
                })
            },
        )
        .await
    }

    pub(super) async fn pending_totals(&self, now: Time) -> Result<PendingTotals> {
        let select = self
            .sql("SELECT COUNT(*), COUNT(CASE WHEN 1 = 1")
            .and_passes("expire_time", Kind::Timestamp, &beyond(Ordering::Less, false, now))
            .push(&format!(" THEN 1 END) FROM wf_process_task WHERE task_state = {DOING}"));
        self.fetch_total(select, |row| {
            Ok(PendingTotals { pending: row.take()?, overdue: row.take()? })
        })
        .await
    }

    pub(super) async fn completed_totals(&self) -> Result<CompletedTaskTotals> {
        let [finish, expiry] =
            ["finish_time", "expire_time"].map(|time| self.dialect.instant(time));
        let select = format!(
            "SELECT COUNT(*), COUNT(CASE WHEN perform_type = 1 THEN 1 END), \
             COUNT(CASE WHEN {finish} <= {expiry} THEN 1 END), COUNT({expiry}) \
             FROM wf_process_task WHERE task_state = {DONE}"
        );
        self.fetch_total(self.sql(select), |row| {
            Ok(CompletedTaskTotals {
                total: row.take()?,
                countersign: row.take()?,
                on_time: row.take()?,
                with_expiry: row.take()?,
            })
        })
        .await
    }

    pub(super) async fn durations(&self, window: Window) -> Result<Vec<i64>> {
        let select = self
            .sql(format!("SELECT {}", self.instance_duration()))
            .append(&self.started_in(window, ""))
            .push(&format!(" AND t.state = {DONE} ORDER BY t.id"));
        Ok(self.fetch_as(select, Row::take::<Option<i64>>).await?.into_iter().flatten().collect())
    }

    pub(super) async fn mean_duration(&self, window: Window) -> Result<i64> {
        let source = self.started_in(window, "").push(&format!(" AND t.state = {DONE}"));
        let groups = self.groups("''", Some(&self.instance_duration()), &source).await?;
        Ok(groups.first().and_then(|all| all.avg_duration_seconds).unwrap_or(0))
    }

    pub(super) async fn define_groups(&self, window: Window) -> Result<Vec<Group>> {
        let by_id = self.tallies(
            "t.process_define_id",
            Some(&self.instance_duration()),
            &self.started_in(window, ""),
        );
        let select = self
            .sql("SELECT pd.id, pd.name, pd.display_name, tallies.total, tallies.timed, tallies.seconds FROM (")
            .append(&by_id)
            .push(") tallies LEFT JOIN wf_process_define pd ON pd.id = tallies.label");
        let rows = self
            .fetch_as(select, |row| {
                let (id, name, display_name): (Option<Id>, _, _) =
                    (row.take()?, row.take()?, row.take()?);
                Ok((
                    id.map(|id| Define { id, name, display_name, ..Define::default() }),
                    tally(row)?,
                ))
            })
            .await?;
        Ok(stats::by_define_name(&Vec::from_iter(
            rows.iter().map(|(define, tally)| (define.as_ref(), *tally)),
        )))
    }

    pub(super) async fn stuck_nodes(&self) -> Result<Vec<Group>> {
        self.groups(
            "t.display_name",
            None,
            &self.finished_in(Some(State::DOING), Window::default()),
        )
        .await
    }

    pub(super) async fn stuck_approvers(&self) -> Result<Vec<Group>> {
        let source = format!(
            " FROM (SELECT DISTINCT t.id, {} AS actor FROM wf_process_task t \
             JOIN wf_process_task_actor a ON a.process_task_id = t.id WHERE t.task_state = {DOING}) pairs",
            self.dialect.exact("a.actor_id"),
        );
        self.groups("pairs.actor", None, &self.sql(source)).await
    }

    pub(super) async fn instance_groups(
        &self,
        by: InstanceGrouping,
        window: Window,
    ) -> Result<Vec<Group>> {
        let (key, joins) = match by {
            InstanceGrouping::State => (self.dialect.text("t.state"), ""),
            InstanceGrouping::Applicant => ("t.operator".to_owned(), ""),
            InstanceGrouping::Category => ("pd.type".to_owned(), super::pages::JOIN_DEFINE),
            InstanceGrouping::Hour => (self.dialect.hour_text("t.create_time"), ""),
        };
        self.groups(&key, None, &self.started_in(window, joins)).await
    }

    pub(super) async fn finished_task_groups(
        &self,
        by: TaskGrouping,
        window: Window,
    ) -> Result<Vec<Group>> {
        let (key, duration) = match by {
            TaskGrouping::Approver => ("t.operator".to_owned(), None),
            TaskGrouping::Node => (
                "t.display_name".to_owned(),
                Some(self.dialect.seconds_between("t.create_time", "t.finish_time")),
            ),
            TaskGrouping::Hour => (self.dialect.hour_text("t.finish_time"), None),
        };
        self.groups(&key, duration.as_deref(), &self.finished_in(Some(State::DONE), window)).await
    }

    /// The rows of `source` by a text key. NULL reads as `""`, and ranking merges the two.
    async fn groups(
        &self,
        key: &str,
        duration: Option<&str>,
        source: &Statement,
    ) -> Result<Vec<Group>> {
        let select = self.tallies(&self.dialect.exact(key), duration, source);
        Ok(stats::ranked(
            self.fetch_as(select, |row| Ok((row.take::<String>()?, tally(row)?))).await?,
        ))
    }

    fn tallies(&self, key: &str, duration: Option<&str>, source: &Statement) -> Statement {
        let duration = duration.map_or_else(|| self.dialect.integer("NULL"), str::to_owned);
        let sum = self.dialect.integer("SUM(duration)");
        self.sql(format!(
            "SELECT label, COUNT(*) AS total, COUNT(duration) AS timed, {sum} AS seconds \
             FROM (SELECT {key} AS label, {duration} AS duration"
        ))
        .append(source)
        .push(") facts GROUP BY label")
    }

    /// The seconds that the instance `t` took, if it is finished.
    fn instance_duration(&self) -> String {
        let last_finish = format!(
            "(SELECT MAX({}) FROM wf_process_task k WHERE k.process_instance_id = t.id)",
            self.dialect.instant("k.finish_time"),
        );
        format!(
            "CASE WHEN t.state = {DONE} THEN {} END",
            self.dialect.seconds_between("t.create_time", &last_finish)
        )
    }

    fn started_in(&self, window: Window, joins: &str) -> Statement {
        within(
            self.sql(format!(" FROM wf_process_instance t{joins} WHERE 1 = 1")),
            "t.create_time",
            window,
        )
    }

    fn finished_in(&self, state: Option<State>, window: Window) -> Statement {
        let source =
            within(self.sql(" FROM wf_process_task t WHERE 1 = 1"), "t.finish_time", window);
        match state {
            Some(state) => source.push(" AND t.task_state = ?").bind(&state),
            None => source,
        }
    }
}

fn tally(row: &mut Row) -> Result<Tally> {
    Ok(Tally { count: row.take()?, timed: row.take()?, seconds: row.take()? })
}

fn within(source: Statement, column: &str, window: Window) -> Statement {
    let start = window.start.map(|start| beyond(Ordering::Greater, true, start));
    let end = window.end.map(|end| beyond(Ordering::Less, true, last_millisecond(end)));
    start
        .iter()
        .chain(&end)
        .fold(source, |source, test| source.and_passes(column, Kind::Timestamp, test))
}

fn last_millisecond(time: Time) -> Time {
    time.naive().with_nanosecond(999_000_000).map_or(time, Time::from)
}

/// The test for times on one side of `bound`, which need not be a time that a database can take.
fn beyond(side: Ordering, inclusive: bool, bound: Time) -> Test {
    let before_leap_second = last_millisecond(bound);
    if limits::is_storable_time(bound) {
        Test::Beyond { side, inclusive, bound: Cell::Time(bound) }
    } else if limits::is_storable_time(before_leap_second) {
        Test::Beyond {
            side,
            inclusive: side == Ordering::Less,
            bound: Cell::Time(before_leap_second),
        }
    } else if 1.cmp(&bound.naive().year()) == side {
        Test::NotIn(Vec::new())
    } else {
        Test::In(Vec::new())
    }
}
