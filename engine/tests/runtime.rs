//! The runtime on the memory repository: each kind of node once, and what case files cannot show.

use std::sync::{Arc, Mutex};

use jeeflow_reference::{
    Engine, EngineBuilder, Error, ErrorKind, Result, limits,
    model::{Define, Event, Id, Instance, State, Surrogate, Task, Time, Variables},
    spi::{
        CustomHandler, Execution, ExtensionRepository, Interceptor, Listener, Phase, Repository,
        SurrogateApplier, async_trait, with_tx,
    },
    storage::MemoryRepository,
};
use rstest::rstest;
use serde_json::{Value, json};

/// A nameless flow from `a>b` and `a>b?condition` edges. `start`, `end`, `fork…`, `join…`,
/// `decision…` and `custom…` are what they say; any other node is a task for the person of its name.
fn flow(edges: &str, properties: Value) -> String {
    let mut ids = Vec::new();
    let mut edge = |text: &str| {
        let (ends, condition) = text.split_once('?').unwrap_or((text, ""));
        let (from, to) = ends.split_once('>').unwrap();
        ids.extend([from.to_owned(), to.to_owned()]);
        json!({"sourceNodeId": from, "targetNodeId": to, "properties": {"expr": condition}})
    };
    let edges: Vec<_> = edges.split(' ').map(&mut edge).collect();
    ids.sort();
    ids.dedup();
    let node = |id: &String| {
        let kinds = ["start", "end", "fork", "join", "decision", "custom"];
        let kind = kinds.into_iter().find(|kind| id.starts_with(kind)).unwrap_or("task");
        let properties = properties.get(id).cloned().unwrap_or(json!({"assignee": id}));
        json!({"id": id, "type": kind, "properties": properties})
    };
    json!({"nodes": ids.iter().map(node).collect::<Vec<_>>(), "edges": edges}).to_string()
}

fn variables(object: Value) -> Variables {
    serde_json::from_value(object).unwrap()
}

/// Plays every part that a host can, and notes each call.
#[derive(Default)]
struct Notes(Mutex<Vec<String>>);

impl Notes {
    fn add(&self, note: String) {
        self.0.lock().unwrap().push(note);
    }

    fn take(&self) -> String {
        std::mem::take(&mut *self.0.lock().unwrap()).join(" ")
    }
}

#[async_trait]
impl Listener for Notes {
    async fn on_event(&self, event: &Event) -> Result<()> {
        self.add((event.kind as i32).to_string());
        Ok(())
    }
}

#[async_trait]
impl Interceptor for Notes {
    async fn intercept(&self, phase: Phase, execution: Execution<'_>) -> Result<()> {
        let newest = execution.instance.tasks.last().filter(|_| phase == Phase::Create);
        let subject = newest.map_or(execution.node_id, |task| &task.actors[0]);
        self.add(format!("{phase:?}:{subject}"));
        Ok(())
    }
}

#[async_trait]
impl CustomHandler for Notes {
    async fn call(&self, _: &str, args: Vec<Value>, _: Execution<'_>) -> Result<Value> {
        Ok(args[0].as_i64().ok_or_else(|| Error::internal("no number"))?.pow(2).into())
    }
}

#[async_trait]
impl SurrogateApplier for Notes {
    async fn agents(&self, _: &[String], process_name: &str, _: Time) -> Result<Vec<String>> {
        self.add(process_name.to_owned());
        Ok(Vec::new())
    }
}

struct Panics;

#[async_trait]
impl Listener for Panics {
    async fn on_event(&self, _: &Event) -> Result<()> {
        panic!("a listener's bug")
    }
}

#[async_trait]
impl SurrogateApplier for Panics {
    async fn agents(&self, _: &[String], _: &str, _: Time) -> Result<Vec<String>> {
        panic!("an applier's bug")
    }
}

struct Host {
    store: Arc<MemoryRepository>,
    engine: Engine,
    notes: Arc<Notes>,
}

const ONLY: Id = Id(1);

impl Host {
    async fn new(content: String) -> Self {
        Self::wired(content, |builder, _| builder).await
    }

    async fn wired(content: String, wire: fn(EngineBuilder, Arc<Notes>) -> EngineBuilder) -> Self {
        let (store, notes) = (Arc::new(MemoryRepository::new()), Arc::new(Notes::default()));
        let (name, content) = (" leave ".to_owned(), content.into());
        let define = Define { id: ONLY, name, state: 1, content, ..Define::default() };
        store.save_define(&define).await.unwrap();
        let builder = Engine::builder(store.clone())
            .extension(store.clone())
            .custom_handler("Square", notes.clone());
        Self { engine: wire(builder, notes.clone()).build(), store, notes }
    }

    async fn start(&self, args: Value) -> Result<Instance> {
        self.engine.start(ONLY, "ann", variables(args)).await
    }

    async fn task_of(&self, actor: &str) -> Id {
        let tasks = self.store.get_all_tasks().await.unwrap();
        let is_theirs =
            |task: &&Task| task.state == State::DOING && task.actors.contains(&actor.to_owned());
        tasks.iter().find(is_theirs).unwrap_or_else(|| panic!("{actor} has no task")).id
    }

    async fn execute(&self, actor: &str, args: Value) -> Result<Vec<Task>> {
        self.engine.execute(self.task_of(actor).await, actor, variables(args)).await
    }

    /// Has each of `actors` agree, and tells who then has a task, or else the instance's state.
    async fn after(&self, actors: &str) -> String {
        for actor in actors.split_whitespace() {
            self.execute(actor, json!({})).await.unwrap();
        }
        let tasks = self.store.get_all_tasks().await.unwrap();
        let open = tasks.iter().filter(|task| task.state == State::DOING);
        let open: Vec<_> = open.map(|task| task.actors.join("+")).collect();
        let state = self.store.get_all_instances().await.unwrap()[0].state;
        if open.is_empty() { state.0.to_string() } else { open.join(" ") }
    }
}

fn vote(order: &str, condition: &str) -> Value {
    json!({"vote": {
        "assignee": "a,b,c", "performType": 1,
        "countersignType": order, "countersignCompletionCondition": condition,
    }})
}

const NESTED: &str = "start>fork1 fork1>fork2 fork1>c fork2>a fork2>b a>join2 b>join2 join2>x \
    x>join1 c>join1 join1>y y>end";

#[rstest]
#[case::tasks("start>a a>b b>end", "a", "b")]
#[case::end("start>a a>end", "a", "20")]
#[case::first_true_edge("start>decision decision>a?n>3 decision>b?n>2 decision>c?n>1", "", "b")]
#[case::default_edge("start>decision decision>a decision>b?n>3", "", "a")]
#[case::join_waits(NESTED, "a c", "b")]
#[case::inner_join_ignores_the_outer_branch(NESTED, "a b", "c x")]
#[case::outer_join_passes_once(NESTED, "a b x c", "y")]
#[case::join_waits_for_a_moving_token("start>fork fork>join fork>a a>join join>b", "", "a")]
#[case::join_without_tasks("start>fork fork>join fork>custom custom>join join>b", "", "b")]
#[tokio::test]
async fn routes(#[case] edges: &str, #[case] actors: &str, #[case] expected: &str) {
    let host = Host::new(flow(edges, json!({}))).await;
    host.start(json!({"n": 3})).await.unwrap();
    assert_eq!(host.after(actors).await, expected);
}

#[rstest]
#[case::parallel_waits(vote("PARALLEL", ""), "c a", "b")]
#[case::parallel_ends(vote("PARALLEL", ""), "c a b", "z")]
#[case::sequential_waits(vote("SEQUENTIAL", ""), "a", "b")]
#[case::sequential_ends(vote("SEQUENTIAL", ""), "a b c", "z")]
#[case::condition(vote("RATIO", "#nrOfCompletedInstances==2"), "c a", "z")]
#[case::second_visit(vote("RATIO", "#nrOfCompletedInstances==2"), "c a z b", "a c")]
#[tokio::test]
async fn countersigns(#[case] properties: Value, #[case] actors: &str, #[case] expected: &str) {
    let host = Host::new(flow("start>vote vote>z z>vote", properties)).await;
    host.start(json!({})).await.unwrap();
    assert_eq!(host.after(actors).await, expected);
}

#[rstest]
#[tokio::test]
async fn veto_ends_the_node(#[values("PARALLEL", "SEQUENTIAL")] order: &str) {
    let host = Host::new(flow("start>vote vote>z", vote(order, "ONE_VOTE_VETO"))).await;
    host.start(json!({})).await.unwrap();
    host.execute("a", json!({"submitType": 20})).await.unwrap();
    assert_eq!(host.after("").await, "z");
}

#[tokio::test]
async fn arguments_cannot_skip_countersigners() {
    let host = Host::new(flow("start>vote vote>z", vote("SEQUENTIAL", ""))).await;
    host.start(json!({})).await.unwrap();
    host.execute("a", json!({"loopCounter_vote": 2, "operatorList_vote": ["a"]})).await.unwrap();
    assert_eq!(host.after("").await, "b");
}

#[tokio::test]
async fn a_long_sequence_keeps_its_roster_on_the_first_and_newest_rows() {
    let people: Vec<_> = (0..40).map(|n| format!("p{n}")).collect();
    let properties = json!({"vote": {"assignee": "line", "performType": 1, "countersignType": 1}});
    let host = Host::new(flow("start>vote vote>end", properties)).await;
    host.start(json!({"line": people})).await.unwrap();
    assert_eq!(host.after(&people.join(" ")).await, "20");
    let rows = host.store.get_all_tasks().await.unwrap();
    let holders = rows.iter().filter(|row| row.variables.contains_key("operatorList_vote"));
    assert_eq!(holders.map(|row| &row.actors[0]).collect::<Vec<_>>(), ["p0", "p39"]);
}

#[tokio::test]
async fn a_vote_reopened_by_rollback_passes_again() {
    let properties = vote("RATIO", "#nrOfCompletedInstances==2");
    let host = Host::new(flow("start>first first>vote vote>z", properties)).await;
    host.start(json!({})).await.unwrap();
    host.after("first a b").await;
    host.engine.rollback(host.task_of("z").await, "z", Variables::new()).await.unwrap();
    assert_eq!(host.after("b").await, "z");
}

#[tokio::test]
async fn a_join_waits_for_a_branch_that_was_sent_back() {
    let edges = "start>first first>fork fork>a fork>b a>join b>join join>z";
    let host = Host::new(flow(edges, json!({}))).await;
    host.engine.start_and_execute(ONLY, "ann", Variables::new()).await.unwrap();
    host.engine.back_to_first_task(host.task_of("a").await, "a", Variables::new()).await.unwrap();
    assert_eq!(host.after("b").await, "ann");
    assert_eq!(host.after("ann a b").await, "z");
}

#[tokio::test]
async fn a_custom_result_steers_the_next_decision() {
    let properties = json!({"custom": {"clazz": "Square", "args": "n", "val": "square"}});
    let edges = "start>custom custom>decision decision>a decision>b?square==9";
    let host = Host::new(flow(edges, properties)).await;
    let started = host.start(json!({"n": 3})).await.unwrap();
    assert_eq!(host.after("").await, "b");
    let stored = host.store.find_instance_by_id(started.id).await.unwrap().unwrap();
    assert_eq!((&stored.variables["square"], stored.tasks[0].state), (&json!(9), State::DONE));
}

#[tokio::test]
async fn an_agent_joins_the_delegators_vote() {
    let host = Host::new(flow("start>vote vote>z", vote("PARALLEL", ""))).await;
    let grant = json!({"operator": "b", "surrogate": "x", "processName": "leave", "enabled": 1});
    let grant: Surrogate = serde_json::from_value(grant).unwrap();
    host.store.save_surrogate(&grant).await.unwrap();
    host.start(json!({})).await.unwrap();
    assert_eq!(host.after("").await, "a b+x c");
    assert_eq!(host.after("a x c").await, "z");
}

#[tokio::test]
async fn the_definitions_name_is_read_once_for_all_tasks_of_a_call() {
    struct Renames(Arc<MemoryRepository>);

    #[async_trait]
    impl Interceptor for Renames {
        async fn intercept(&self, _: Phase, _: Execution<'_>) -> Result<()> {
            let define = self.0.find_define_by_id(ONLY).await?.unwrap();
            self.0.update_define(&Define { name: "renamed".into(), ..define }).await
        }
    }

    let host = Host::new(flow("start>fork fork>a fork>b", json!({}))).await;
    let engine = Engine::builder(host.store.clone())
        .interceptor(Arc::new(Renames(host.store.clone())))
        .surrogate_applier(host.notes.clone())
        .build();
    for _ in 0..2 {
        engine.start(ONLY, "ann", Variables::new()).await.unwrap();
    }
    assert_eq!(host.notes.take(), "leave leave renamed renamed");
}

#[tokio::test]
async fn panics_in_a_listener_or_an_applier_stop_nothing() {
    let host = Host::wired(flow("start>a a>end", json!({})), |builder, notes| {
        builder.surrogate_applier(Arc::new(Panics)).listener(Arc::new(Panics)).listener(notes)
    })
    .await;
    host.start(json!({"f_ccActors": "cy"})).await.unwrap();
    assert_eq!(host.after("a").await, "20");
    assert_eq!(host.notes.take(), "1 4 3 5 2");
}

#[tokio::test]
async fn interceptors_nest_and_creation_ones_see_each_new_task() {
    let content = flow("start>a a>fork fork>decision decision>vote", vote("PARALLEL", ""));
    let host = Host::wired(content, |builder, notes| {
        builder.interceptor(notes.clone()).creation_interceptor(0, notes)
    })
    .await;
    host.start(json!({})).await.unwrap();
    host.after("a").await;
    let expected = "Create:a Post:a Pre:fork Pre:decision Post:decision Post:fork \
        Create:a Create:b Create:c";
    assert_eq!(host.notes.take(), expected);
}

#[tokio::test]
async fn a_failed_start_leaves_nothing_in_the_callers_transaction() {
    let content = flow("start>decision decision>a?go", json!({}));
    let host = Host::wired(content, |builder, notes| builder.listener(notes)).await;
    let work = async {
        host.start(json!({"go": false})).await.unwrap_err();
        host.start(json!({"go": true})).await?;
        assert_eq!(host.notes.take(), "", "events wait for the commit");
        Ok::<_, Error>(())
    };
    with_tx(&*host.store.transactions().unwrap(), work).await.unwrap();
    assert_eq!(host.notes.take(), "1 3");
    assert_eq!(host.store.get_all_instances().await.unwrap().len(), 1);
}

fn nested(levels: usize) -> Value {
    (0..levels).fold(json!(0), |inner, _| json!([inner]))
}

#[rstest]
#[case::no_route("a>decision decision>b?missing", json!({}), "无法确定下一步")]
#[case::endless_loop("a>decision decision>fork fork>decision", json!({}), "循环")]
#[case::endless_records("a>custom custom>custom", json!({}), "循环")]
#[case::deep_arguments("a>b", json!({"x": nested(limits::JSON_DEPTH)}), "嵌套层数")]
#[case::large_comment("a>b", json!({"tf_comment": "x".repeat(70_000)}), "65535")]
#[case::wide_actor("a>fork fork>b fork>c", json!({"c": "x".repeat(65)}), "64")]
#[case::wide_copy("a>b", json!({"tf_ccActors": "x".repeat(65)}), "64")]
#[case::crowd("a>b", json!({"b": Vec::from_iter(0..=limits::ACTORS_PER_NODE)}), "参与者人数")]
#[tokio::test]
async fn a_refusal_writes_nothing_even_without_transactions(
    #[case] edges: &str,
    #[case] args: Value,
    #[case] cause: &str,
) {
    let content = flow(&format!("start>a {edges}"), json!({}));
    let host = Host::wired(content, |builder, _| builder.without_transactions()).await;
    host.start(json!({})).await.unwrap();
    let before = host.store.export().await;
    let error = host.execute("a", args).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.to_string().contains(cause), "{error}");
    assert_eq!(host.store.export().await, before);
}

#[rstest]
#[case::tasks(1, limits::TASKS_PER_CALL, "任务数")]
#[case::actors(0, limits::ACTORS_PER_CALL, "参与者人次")]
#[tokio::test]
async fn a_limit_holds_over_all_moves_of_a_call(
    #[case] perform_type: i32,
    #[case] limit: usize,
    #[case] cause: &str,
) {
    let crowd = limits::ACTORS_PER_NODE;
    // Each first task is a move of its own, and within every limit.
    let edges = vec!["start>a"; limit / crowd + 1].join(" ") + " a>b";
    let properties = json!({"b": {"assignee": "crowd", "performType": perform_type}});
    let host = Host::new(flow(&edges, properties)).await;
    let args = variables(json!({"crowd": Vec::from_iter(0..crowd)}));
    let error = host.engine.start_and_execute(ONLY, "ann", args).await.unwrap_err();
    assert!(error.to_string().contains(&format!("{cause}超过上限 {limit}")), "{error}");
    assert_eq!(host.store.get_all_tasks().await.unwrap(), []);
}

#[tokio::test]
async fn a_failed_start_without_transactions_abandons_its_instance() {
    let content = flow("start>decision decision>a?go", json!({}));
    let host = Host::wired(content, |builder, _| builder.without_transactions()).await;
    host.start(json!({"go": false})).await.unwrap_err();
    assert_eq!(host.after("").await, "99");
}

#[tokio::test]
async fn arguments_cannot_erase_a_transfer() {
    let host = Host::new(flow("start>a a>end", json!({}))).await;
    let task_id = host.start(json!({})).await.unwrap().tasks[0].id;
    host.engine.transfer(task_id, "a", "a", "b", "").await.unwrap();
    host.execute("b", json!({"tf_transferHistory": []})).await.unwrap();
    let task = host.store.find_task_by_id(task_id).await.unwrap().unwrap();
    assert_eq!(task.variables["tf_transferHistory"][0]["toActor"], "b");
}

#[tokio::test(flavor = "multi_thread")]
async fn of_two_calls_on_one_task_one_wins() {
    let host = Host::new(flow("start>a a>b", json!({}))).await;
    let task_id = host.start(json!({})).await.unwrap().tasks[0].id;
    let call = |engine: Engine| {
        tokio::spawn(async move { engine.execute(task_id, "a", Variables::new()).await })
    };
    let (one, other) = tokio::join!(call(host.engine.clone()), call(host.engine.clone()));
    assert_ne!(one.unwrap().is_ok(), other.unwrap().is_ok());
    assert_eq!(host.after("").await, "b");
}
