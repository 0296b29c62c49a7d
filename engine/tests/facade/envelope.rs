//! Whatever goes in, an envelope comes out.

use std::sync::Arc;

use jeeflow_reference::{
    Engine, Error, Facade, Result,
    spi::{AssignmentHandler, Execution, Repository, async_trait, with_tx},
    storage::MemoryRepository,
};
use rstest::rstest;
use serde_json::{Map, Value, json};

use crate::{data, linear_flow};

/// The arguments of the actions whose name holds the first text.
const KEYS: [(&str, &str); 9] = [
    ("/", "id operator"),
    ("/page", "pageNum pageSize m_EQ_name m_IN_state m_BT_createTime m_pd_LIKE_name"),
    ("List", "pageNum pageSize m_GT_id m_pi_NIN_state"),
    ("processDefine/", "ids processDefineId processDefineName content opType state"),
    ("processInstance/", "processDefineId processInstanceId actorIds includeNodeName"),
    ("/stats/", "start end stateIn granularity dimension limit"),
    (
        "processTask/",
        "processInstanceId processTaskId submitType actorIds fromActor toActor reason",
    ),
    ("processDesign/", "ids processDesignId content nodes name displayName type icon remark"),
    ("processSurrogate/", "ids surrogate processName startTime endTime enabled"),
];

/// After one of these succeeds, a later call would stop at the missing or closed record.
const USING_UP: [&str; 4] = ["/remove", "/execute", "/withdraw", "/transfer"];

fn odd_values() -> Vec<Value> {
    let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    let Value::Array(mut values) = json!([
        null, true, 0, -1, 1.5, 1e300, i64::MAX, i64::MIN, u64::MAX, "", " ", "x'; --", "\0", "9".repeat(300),
        [], [null, {}], {"a": [1]},
    ]) else {
        unreachable!()
    };
    values.push(deep);
    values
}

/// A facade with one of each record, and arguments that suit `action` there.
async fn seeded(action: &str) -> (Facade, Map<String, Value>) {
    let store = Arc::new(MemoryRepository::new());
    let facade = Facade::new(Engine::builder(store.clone()).extension(store).build());
    let mut args = json!({
        "operator": "ann", "content": linear_flow(json!({"assignee": "ann,bob"})),
        "name": "leave", "processDefineName": "leave", "surrogate": "bob", "opType": 1,
        "actorIds": ["ann"], "fromActor": "ann", "toActor": "cy",
        "start": "2024-01-01", "end": "2024-01-02", "granularity": "day",
    });
    for (seed, answer, key) in [
        ("processDefine/deploy", "processDefineId", "processDefineId"),
        ("processDefine/deploy", "processDefineId", "unusedDefineId"),
        ("processDesign/save", "id", "processDesignId"),
        ("processSurrogate/save", "id", "processSurrogateId"),
        ("processInstance/startAndExecute", "processInstanceId", "processInstanceId"),
        ("processTask/latest", "id", "processTaskId"),
    ] {
        args[key] = data(&facade, seed, args.clone()).await[answer].clone();
    }
    let resource = action.split('/').next().unwrap();
    args["id"] = args[format!("{resource}Id")].clone();
    if action == "processDefine/remove" {
        args["id"] = args["unusedDefineId"].clone();
    }
    (facade, serde_json::from_value(args).unwrap())
}

#[track_caller]
fn assert_answered(reply: &Value, context: &str) {
    assert_eq!(reply.as_object().unwrap().len(), 3, "{context}: {reply}");
    // A caught panic would show as the internal failure.
    assert!(reply["msg"].is_string() && reply["msg"] != "流程处理失败", "{context}: {reply}");
    let is_refusal = reply["code"] == 99_999_999 && reply["data"].is_null();
    assert!(reply["code"] == 0 || is_refusal, "{context}: {reply}");
}

#[tokio::test]
async fn every_action_answers_bad_arguments_without_an_internal_error() {
    assert_eq!(Facade::actions().collect::<std::collections::HashSet<_>>().len(), 47);
    for action in Facade::actions() {
        let (facade, good) = seeded(action).await;
        let reply = facade.flow(action, good.into()).await;
        let needs_a_hook =
            ["processInstance/bizData", "processTask/candidatePage"].contains(&action);
        assert_eq!(reply["code"] == 0, !needs_a_hook, "{action}: {reply}");

        for whole in odd_values().into_iter().chain([json!({})]) {
            assert_answered(&facade.flow(action, whole).await, action);
        }
        let (mut facade, mut good) = seeded(action).await;
        let uses_up_its_record = USING_UP.iter().any(|verb| action.contains(verb));
        let keys = KEYS.iter().filter(|(part, _)| action.contains(part));
        for key in keys.flat_map(|(_, keys)| keys.split(' ')) {
            for value in odd_values().into_iter().map(Some).chain([None]) {
                let (mut args, context) = (good.clone(), format!("{action} {key}={value:?}"));
                args.remove(key);
                args.extend(value.map(|value| (key.to_owned(), value)));
                let reply = facade.flow(action, args.into()).await;
                assert_answered(&reply, &context);
                if uses_up_its_record && reply["code"] == 0 {
                    (facade, good) = seeded(action).await;
                }
            }
        }
    }
}

#[tokio::test]
async fn an_action_goes_by_its_exact_name() {
    let (facade, args) = seeded("processDefine/deploy").await;
    assert_eq!(
        facade.flow("deploy", args.into()).await,
        json!({"code": 99_999_999, "msg": "未知 action: deploy", "data": null})
    );
}

struct Broken(fn() -> Error);

#[async_trait]
impl AssignmentHandler for Broken {
    async fn assign(&self, _: Execution<'_>) -> Result<Vec<String>> {
        Err(self.0())
    }
}

#[rstest]
#[case::panic(|| panic!("the secret"), "流程处理失败")]
#[case::internal(|| Error::internal("the secret"), "流程处理失败")]
#[case::refusal(|| Error::invalid("no budget"), "no budget")]
#[tokio::test]
async fn a_failing_handler_undoes_only_its_own_action(
    #[case] failure: fn() -> Error,
    #[case] message: &str,
) {
    let store = Arc::new(MemoryRepository::new());
    let engine = Engine::builder(store.clone()).assignment_handler("x", Arc::new(Broken(failure)));
    let facade = Facade::new(engine.build());
    let transactions = store.transactions().unwrap();
    let reply = with_tx(&*transactions, async {
        let flow = linear_flow(json!({"assignmentHandler": "x"}));
        let mut args = data(&facade, "processDefine/deploy", flow).await;
        args["operator"] = "ann".into();
        Ok::<_, Error>(facade.flow("processInstance/startAndExecute", args).await)
    });
    assert_eq!(reply.await.unwrap(), json!({"code": 99_999_999, "msg": message, "data": null}));
    assert_eq!(store.get_all_instances().await.unwrap(), []);
    assert!(store.find_define_by_name("leave").await.unwrap().is_some());
}
