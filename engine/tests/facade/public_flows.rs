//! The family's own sample flows run unchanged. `JEEFLOW_TCK_PUBLIC_FLOWS` names their folder.

use std::{env, fs, io::Write, sync::Arc};

use jeeflow_reference::{
    Facade, Result,
    model::User,
    spi::{CustomHandler, Execution, Organisation, UserProvider, async_trait},
};
use rstest::rstest;
use serde_json::{Value, json};

use crate::{
    approve_next, data, engine_on, start,
    stores::{Kind, Kind::*, names, on},
};

const FOLDER: &str = "JEEFLOW_TCK_PUBLIC_FLOWS";
const MOST_TASKS: usize = 100;

/// One department, with one holder of every role.
struct Host;

#[async_trait]
impl UserProvider for Host {
    async fn get_user(&self, user_id: &str) -> Result<Option<User>> {
        Ok(Some(User { user_id: user_id.into(), dept_id: Some("D01".into()), ..User::default() }))
    }
}

#[async_trait]
impl Organisation for Host {
    async fn find_dept_leaders(&self, _: &str) -> Result<Vec<String>> {
        Ok(names(&["leader"]))
    }

    async fn find_dept_main_leaders(&self, _: &str) -> Result<Vec<String>> {
        Ok(names(&["manager"]))
    }

    async fn find_by_role(&self, role: &str) -> Result<Vec<String>> {
        Ok(names(&[role]))
    }
}

#[async_trait]
impl CustomHandler for Host {
    fn has_method(&self, method: &str) -> bool {
        method == "execute"
    }

    async fn call(&self, _: &str, args: Vec<Value>, _: Execution<'_>) -> Result<Value> {
        Ok(args.into())
    }
}

#[rstest]
#[tokio::test]
async fn public_flows_run_to_their_end(#[values(Memory, Sqlite, MySql, Postgres)] kind: Kind) {
    let Some(folder) = env::var_os(FOLDER) else {
        // Written directly, because the test runner hides what a passing test prints.
        return writeln!(std::io::stderr(), "left out: the public flows need {FOLDER}").unwrap();
    };
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.extension() == Some("json".as_ref())).collect();
    assert!(!files.is_empty(), "{FOLDER} holds no flow");

    on(kind, async |store| {
        let engine = engine_on(&store)
            .users(Arc::new(Host))
            .organisation(Arc::new(Host))
            .custom_handler("com.mldong.jeeflow.test.TestCustomHandler", Arc::new(Host));
        let facade = Facade::new(engine.build());
        for file in &files {
            // One amount for each side of the flows' decisions.
            for amount in [10, 10_000] {
                let content = fs::read_to_string(file).unwrap().into();
                let variables = json!({"amount": amount, "finalAmount": amount, "f_task1": "bob"});
                let id = start(&facade, content, variables).await;
                let mut approvals = 0;
                while approvals < MOST_TASKS && approve_next(&facade, &id, json!({})).await {
                    approvals += 1;
                }
                let detail = data(&facade, "processInstance/detail", json!({"id": id})).await;
                assert_eq!(detail["state"], 20, "{} with {amount}", file.display());
            }
        }
    })
    .await;
}
