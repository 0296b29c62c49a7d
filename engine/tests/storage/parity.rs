//! Every operation, on awkward data: each SQL store must answer as memory does.

use jeeflow_reference::{
    Result,
    model::{
        Audit, Condition, Define, Design, DesignSnapshot, Id, Instance, InstanceGrouping,
        PageQuery, State, Surrogate, Task, TaskGrouping, Time, Window,
    },
    spi::with_tx,
};
use rstest::rstest;
use serde::Serialize;
use serde_json::{Value, json};

use crate::stores::{Both, Kind, Kind::*, Store, names, on, time};

const TEXTS: [&str; 9] = ["bob", "Bob", "bob ", "böb", "", "50%_\\'?;--", "审批😀", " ", "a\0b"];

#[derive(Default)]
struct Transcript(Vec<(String, Value)>);

impl Transcript {
    fn note(&mut self, call: String, answer: Result<impl Serialize>) {
        let answer = answer.map_or_else(
            |error| json!([format!("{:?}", error.kind()), error.to_string()]),
            |value| json!(value),
        );
        self.0.push((call, answer));
    }
}

/// Awaits each call and notes its answer, under the call's text and `$about`.
macro_rules! note {
    ($transcript:ident, $about:expr; $($call:expr),+ $(,)?) => {
        $($transcript.note(format!("{} with {:?}", stringify!($call), $about), $call.await);)+
    };
}

fn text(seed: i64) -> String {
    TEXTS[seed as usize % (TEXTS.len() - 1)].to_owned()
}

fn maybe(seed: i64) -> Option<String> {
    (seed % 5 != 4).then(|| text(seed))
}

fn moment(seed: i64) -> Option<Time> {
    let moments =
        ["2024-01-01", "2024-01-01 23:59:59.999", "2024-01-02 00:00:00.5", "2024-03-01 10:30:00"];
    moments.get(seed as usize % 5).map(|text| time(text))
}

fn audit(seed: i64) -> Audit {
    Audit {
        create_time: moment(seed),
        create_user: maybe(seed),
        update_time: None,
        update_user: maybe(seed + 1),
    }
}

/// One record of each table under `id`, with contents that vary by `seed`.
fn records(id: i64, seed: i64) -> (Define, Instance, Task, Design, Surrogate) {
    let (audit, small) = (audit(seed), (seed % 3) as i32);
    let variables =
        json!({"who": text(seed), "n": [seed, 0.5, null, "\0"]}).as_object().cloned().unwrap();
    let state = [State::DONE, State::DOING, State::DONE, State::DOING, State::WITHDRAWN]
        [seed as usize / 2 % 5];
    let instance = Instance {
        id: Id(id),
        parent_id: (small > 0).then_some(Id(seed)),
        define_id: Id(seed % 9 * 4),
        state,
        parent_node_name: maybe(seed + 2),
        business_no: maybe(seed / 2),
        operator: maybe(seed % 3),
        expire_time: moment(seed + 1),
        variables: variables.clone(),
        tasks: Vec::new(),
        audit: audit.clone(),
    };
    let task = Task {
        id: Id(id),
        instance_id: Id(seed / 2 + 18 * (seed % 2)),
        task_name: text(seed),
        display_name: text(seed / 3),
        task_type: small,
        perform_type: small % 2,
        state,
        operator: maybe(seed % 3),
        finish_time: moment(seed / 3),
        expire_time: moment(seed / 2),
        form_key: maybe(seed),
        parent_id: instance.parent_id,
        variables,
        actors: vec![text(seed), text(seed / 2), text(1)],
        audit: audit.clone(),
    };
    let define = Define {
        id: Id(id),
        name: text(seed / 3),
        display_name: text(seed + 1),
        category: maybe(seed / 2),
        state: small % 2,
        content: text(seed).into(),
        version: small,
        audit: audit.clone(),
    };
    let design = Design {
        id: Id(id),
        name: text(seed),
        display_name: text(seed + 1),
        category: maybe(seed),
        icon: maybe(seed + 3),
        is_deployed: small % 2,
        remark: maybe(seed / 2),
        audit: audit.clone(),
    };
    let surrogate = Surrogate {
        id: Id(id),
        process_name: maybe(seed / 2),
        operator: text(seed % 3),
        surrogate: text(seed + 3),
        start_time: moment(seed),
        end_time: moment(seed / 4),
        enabled: json!([1, null, "1", "x", 2, true, 1])[seed as usize % 7].clone(),
        audit,
    };
    (define, instance, task, design, surrogate)
}

async fn write(repo: &dyn Both, log: &mut Transcript) {
    for id in (1..=30).chain([0, 1]) {
        let (define, instance, task, design, surrogate) = records(id, id);
        let snapshot = DesignSnapshot {
            id: Id(id),
            design_id: Id(id % 3),
            content: text(id).into(),
            audit: audit(id),
        };
        let people = [text(id), text(id + 1), text(0)];
        note!(log, id;
            repo.add_task_actor(Id(id + 1), &people), repo.save_define(&define), repo.save_instance(&instance),
            repo.save_task(&task), repo.save_design(&design), repo.save_design_his(&snapshot),
            repo.save_surrogate(&surrogate), repo.create_cc_instance_if_absent(Id(id + 2), "ann", &people),
            repo.create_cc_instance(Id(id), "ann", &people[..1]), repo.update_cc_status(Id(id), &text(id)),
        );
    }
    for id in [3, 4, 99] {
        let (define, mut instance, task, design, surrogate) = records(id, id + 7);
        instance.tasks = (0..id.min(11)).map(|n| records(20 + n % 6, n + id).2).collect();
        note!(log, id;
            repo.update_define(&define), repo.update_instance(&instance), repo.update_task(&task),
            repo.update_design(&design), repo.update_surrogate(&surrogate), repo.update_define_state(Id(id + 2), 7),
            repo.remove_define(Id(id * 2)), repo.remove_design(Id(id - 2)), repo.remove_surrogate(Id(id * 2)),
        );
    }
    let crowd = Vec::from_iter((0..2100).map(|n| format!(" p{n}")));
    note!(log, "a crowd";
        repo.add_task_actor(Id(2), &crowd), repo.remove_task_actor(Id(2), &crowd[3..]),
        repo.remove_task_actor(Id(7), &names(&["BOB", "böb ", "a\0b", ""])),
    );
    for odd in
        ["😀".repeat(64), "x".repeat(65), "a\0b".into(), "\"".repeat(32_760), "x".repeat(65_536)]
    {
        let variables = json!({"a": odd}).as_object().cloned().unwrap();
        let people = ["fine".to_owned(), odd.clone()];
        note!(log, odd.len();
            repo.save_instance(&Instance { variables, ..Instance::default() }),
            repo.save_define(&Define { content: odd.as_str().into(), ..Define::default() }),
            repo.save_task(&Task { actors: people.to_vec(), ..Task::default() }),
            repo.create_cc_instance_if_absent(Id(5), "ann", &people),
        );
    }
    for edge in ["0001-01-01", "9999-12-31 23:59:59.999", "0000-01-01", "2016-12-31 23:59:60"] {
        note!(log, edge; repo.save_instance(&Instance { expire_time: Some(time(edge)), ..Instance::default() }));
    }
}

async fn look_up(store: &Store, log: &mut Transcript) {
    let repo = &*store.repo;
    for id in (0..=32).map(Id) {
        note!(log, id;
            repo.find_define_by_id(id), repo.has_instances_by_define_id(id), repo.find_instance_by_id(id),
            repo.lock_instance(id), repo.lock_instance_of_task(id), repo.find_task_by_id(id),
            repo.find_doing_tasks(id, &[]), repo.find_done_tasks(id, &names(&["bob", ""])), repo.find_history_tasks(id),
            repo.find_task_actors(id), repo.find_cc_actor_ids(id), repo.find_design_by_id(id),
            repo.list_design_his(id), repo.find_surrogate_by_id(id),
        );
    }
    for name in TEXTS {
        note!(log, name; repo.find_define_by_name(name), repo.count_todo_tasks(name));
        for (flow, at) in TEXTS.into_iter().zip(0..) {
            note!(log, (name, flow);
                repo.get_surrogate(name, flow, moment(at)),
                with_tx(&*store.tx, repo.get_surrogate(name, flow, moment(at + 1))),
            );
        }
    }
    note!(log, (); repo.get_all_instances(), repo.get_all_tasks(), repo.stats_completed_task_aggregate());
}

async fn sum_up(repo: &dyn Both, log: &mut Transcript) {
    let bounds = [
        "2024-01-01 23:59:59",
        "2024-01-02 00:00:00.5",
        "2024-01-01 23:59:60",
        "0000-01-01",
        "+12000-01-01",
    ];
    let windows = bounds.map(time).into_iter().flat_map(|at| [(Some(at), None), (None, Some(at))]);
    for (window, limit) in
        windows.chain([(None, None)]).map(|(start, end)| Window { start, end }).zip(0..)
    {
        note!(log, window;
            repo.query_instances_for_stats(&[], window), repo.query_instances_for_stats(&[State::DONE, State::WITHDRAWN], window),
            repo.query_tasks_for_stats(None, window), repo.query_tasks_for_stats(Some(State::DONE), window),
            repo.stats_pending_and_overdue_count(window.start.unwrap_or(time("2024-02-01"))),
            repo.stats_completed_instance_durations(window), repo.stats_avg_completed_duration_seconds(window),
            repo.stats_define_group(window, limit), repo.stats_stuck_node_group(limit), repo.stats_stuck_approver_group(limit),
        );
        for by in [
            InstanceGrouping::State,
            InstanceGrouping::Applicant,
            InstanceGrouping::Category,
            InstanceGrouping::Hour,
        ] {
            note!(log, (by, window); repo.stats_instance_group(by, window));
        }
        for by in [TaskGrouping::Approver, TaskGrouping::Node, TaskGrouping::Hour] {
            note!(log, (by, window); repo.stats_finished_task_group(by, window));
        }
    }
}

fn queries() -> Vec<PageQuery> {
    let operands = [
        (
            "t.display_name t.variable t.operator t.remark pd.type pta.actor_id cc.actor_id",
            json!(["bob", "bob ,Bob", "%_\\'?", "😀", "\0"]),
        ),
        ("t.id t.enabled pi.state cc.state", json!([1, "2,20", "x"])),
        ("t.create_time", json!(["2024-01-02 00:00:00.500", "2024-01-01,2024-01-02", ":59"])),
    ];
    let query = |owner: &str, page_num, page_size, conditions| PageQuery {
        page_num,
        page_size,
        owner: Some(owner.into()),
        conditions,
    };
    let mut queries = Vec::from_iter(TEXTS.map(|owner| query(owner, 0, 0, vec![])));
    queries.extend(
        [(2, 3), (3, 4), (99, 3), (1, i64::MAX), (i64::MAX, i64::MAX)]
            .map(|(number, size)| query("bob", number, size, vec![])),
    );
    let owners = Condition {
        column: "cc.actor_id".into(),
        operator: "IN".into(),
        value: json!("bob,Bob,böb"),
    };
    queries.push(query("", 2, 20, vec![owners]));
    for (columns, values) in &operands {
        for column in columns.split(' ') {
            for operator in ["EQ", "NE", "GT", "LE", "LIKE", "LLIKE", "RLIKE", "IN", "NIN", "BT"] {
                queries.extend(values.as_array().unwrap().iter().map(|value| {
                    query(
                        "bob",
                        1,
                        2,
                        vec![Condition {
                            column: column.into(),
                            operator: operator.into(),
                            value: value.clone(),
                        }],
                    )
                }));
            }
        }
    }
    queries
}

async fn transcript(store: Store) -> Vec<(String, Value)> {
    let (repo, mut log) = (&*store.repo, Transcript::default());
    store
        .tx
        .run(Box::pin(async {
            write(repo, &mut log).await;
            Ok(())
        }))
        .await
        .unwrap();
    look_up(&store, &mut log).await;
    sum_up(repo, &mut log).await;
    for query in &queries() {
        let column = query.conditions.first().map_or("", |condition| &condition.column);
        let applies =
            |columns: &str| column.is_empty() || columns.split(' ').any(|known| known == column);
        if applies("t.display_name t.remark t.id") {
            note!(log, query; repo.page_defines(query), repo.page_designs(query));
        }
        if applies("t.operator t.create_time pd.type cc.actor_id cc.state") {
            note!(log, query; repo.page_instances(query), repo.page_cc_instances(query));
        }
        if applies("t.variable pd.type pta.actor_id pi.state") {
            note!(log, query; repo.page_todo_tasks(query), repo.page_done_tasks(query));
        }
        if applies("t.enabled") {
            note!(log, query; repo.page_surrogates(query));
        }
    }
    log.0
}

#[rstest]
#[tokio::test]
async fn sql_answers_as_memory_does(#[values(Sqlite, MySql, Postgres)] kind: Kind) {
    let Some(answers) = on(kind, transcript).await else { return };
    let expected = on(Memory, transcript).await.unwrap();
    let with_rows = expected.iter().filter(|(_, answer)| answer["total"].as_u64() > Some(0));
    assert!(with_rows.count() > 400, "the pages compared are mostly empty");

    let differences: Vec<_> = expected
        .iter()
        .zip(&answers)
        .filter(|(expected, answer)| expected != answer)
        .map(|((call, expected), (_, answer))| {
            format!(
                "{call}\n  memory: {:.600}\n  {kind:?}: {:.600}",
                expected.to_string(),
                answer.to_string()
            )
        })
        .collect();
    assert!(
        differences.is_empty(),
        "{} differ:\n{}",
        differences.len(),
        differences[..differences.len().min(6)].join("\n")
    );
}
