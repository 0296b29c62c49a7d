//! What both Rust workers do: answer each JSON line on stdin with the time that it took, in process.
//!
//! `{action, args}` is one facade call. `{define, count, clients, approvers}` starts `count` instances,
//! and has each of `approvers` in turn find the open task and complete it.

use std::{error::Error, io, sync::Arc, time::Instant};

use serde_json::{Value, json};

/// The size of every pool.
pub const CONNECTIONS: u32 = 8;

pub type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// A stack's facade.
pub trait Stack: Send + Sync + 'static {
    fn flow(&self, action: &str, args: Value) -> impl Future<Output = Value> + Send;

    fn data(&self, action: &str, args: Value) -> impl Future<Output = Outcome<Value>> + Send {
        async move {
            let mut reply = self.flow(action, args).await;
            match reply["code"].as_i64() {
                Some(0) => Ok(reply["data"].take()),
                _ => Err(format!("{action}: {reply}").into()),
            }
        }
    }
}

/// Serves the stack that `open` makes of the first argument: `memory` or a database's URL.
pub fn serve<S: Stack>(open: impl AsyncFnOnce(&str) -> Outcome<S>) -> Outcome<()> {
    let url = std::env::args().nth(1).ok_or("expected `memory` or a database's URL")?;
    let runtime = tokio::runtime::Runtime::new()?;
    let stack = Arc::new(runtime.block_on(open(&url))?);
    for line in io::stdin().lines() {
        let request = serde_json::from_str(&line?)?;
        println!("{}", runtime.block_on(runtime.spawn(answer(stack.clone(), request)))??);
    }
    Ok(())
}

async fn answer(stack: Arc<impl Stack>, mut request: Value) -> Outcome<Value> {
    let (args, started) = (request["args"].take(), Instant::now());
    let data = match request["action"].as_str() {
        Some(action) => stack.data(action, args).await?,
        None => {
            let clients = request["clients"].as_u64().ok_or("no clients")?;
            let share = request["count"].as_u64().ok_or("no count")? / clients;
            let spawn = |_| tokio::spawn(instances(stack.clone(), request.clone(), share));
            for client in Vec::from_iter((0..clients).map(spawn)) {
                client.await??;
            }
            Value::Null
        }
    };
    let seconds = started.elapsed().as_secs_f64();
    Ok(json!({"seconds": seconds, "data": data}))
}

async fn instances(stack: Arc<impl Stack>, request: Value, count: u64) -> Outcome<()> {
    for _ in 0..count {
        let start = json!({"processDefineId": request["define"], "operator": "ann", "f_days": 3});
        let instance = stack.data("processInstance/startAndExecute", start).await?;
        for approver in request["approvers"].as_array().ok_or("no approvers")? {
            let task = stack.data("processTask/latest", instance.clone()).await?;
            let vote = json!({"processTaskId": task["id"], "operator": approver, "submitType": 1});
            stack.data("processTask/execute", vote).await?;
        }
    }
    Ok(())
}
