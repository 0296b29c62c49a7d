//! The operations of the engine, the facade, transactions and the host.

use std::collections::BTreeMap;

use jeeflow_reference::model::{Id, Instance, Task, Time, Variables};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Answer, Call, Hello, Operation, host::Host, journal::Entry};
use crate::database::{Address, Row, Table};

/// The arguments of one operation.
pub(crate) trait Declared: Serialize {
    /// The operation's name.
    const NAME: &str;

    fn call(&self) -> Call {
        Call::new(Self::NAME, serde_json::json!(self))
    }
}

operations! {
    SESSION {
        /// Describes the stack. It is the first call to a driver.
        "hello" Greet { protocol: u32 } -> Hello;
        /// Starts a case: a new engine and facade, wired as `host` says, and an empty journal. Memory starts
        /// empty; SQL tables have been emptied by the kit. Keep a pool of at most 4 connections per address.
        "host.reset" Reset { database: Address, host: Host } -> ();
        /// Moves the clock that `host.clock` wired.
        "host.setClock" SetClock { time: Time } -> ();
        /// Makes the engine's and the facade's calls of a repository operation raise an error from now on:
        /// those whose arguments have the values in `when`, after the first `skip` of them.
        "host.failRepository" FailRepository { operation: String, #[serde(default)] when: Variables, #[serde(default)] skip: u32 } -> ();
        /// The journal entries since this was last called.
        "host.journal" ReadJournal {} -> Vec<Entry>;
        /// Memory only: stores rows exactly as given, behind the repository's write path.
        "host.plant" Plant { table: Table, rows: Vec<Row> } -> ();
        /// Memory only: a table's rows, oldest first, without the columns that the store does not keep.
        "host.rows" ReadRows { table: Table } -> Vec<Row>;
        /// SQL only: inserts into `tck_business` as a host's own code would, on the transaction's connection if one is open.
        "host.writeBusinessRow" WriteBusinessRow { id: Id, #[serde(default)] note: String } -> ();
        /// Makes facade or engine calls at the same moment, each on its own engine and connection pool over
        /// the one store, all wired alike and sharing the journal. Gives their answers in order.
        "host.race" Race { calls: Vec<Call> } -> Vec<Answer>;
        /// Enters the stack's transaction wrapper, and serves the following calls from inside its callback.
        "tx.begin" Begin {} -> ();
        /// Returns from that callback, and answers once the wrapper has returned.
        "tx.commit" Commit {} -> ();
        /// Raises an error from that callback, and answers null once the wrapper has passed it on.
        "tx.rollback" Rollback {} -> ();
        /// Starts an instance.
        "engine.start" Start { define_id: Id, operator: String, #[serde(default)] args: Variables } -> Instance;
        /// Completes a task, and gives the tasks that this opened.
        "engine.execute" Execute { task_id: Id, operator: String, #[serde(default)] args: Variables } -> Vec<Task>;
        /// Completes a task and rejects its instance.
        "engine.jumpToEnd" JumpToEnd { task_id: Id, operator: String, #[serde(default)] args: Variables } -> Vec<Task>;
        /// Completes a task and enters a node.
        "engine.jumpToTask" JumpToTask { task_id: Id, operator: String, #[serde(default)] args: Variables, node_id: String } -> Vec<Task>;
        /// Completes a task and reopens its parent: a jump without a node.
        "engine.rollback" RollBack { task_id: Id, operator: String, #[serde(default)] args: Variables } -> Vec<Task>;
        /// Completes a task and enters the first task node again.
        "engine.backToFirstTask" BackToFirstTask { task_id: Id, operator: String, #[serde(default)] args: Variables } -> Vec<Task>;
        /// Turns the surrogate switch of the running engine on or off.
        "engine.setApplySurrogates" SetApplySurrogates { on: bool } -> ();
        /// The names of the assignment handlers that the stack lists as built in or registered.
        "engine.assignmentHandlerNames" AssignmentHandlerNames {} -> Vec<String>;
        /// The stack's dictionary of the states of `instance` or `task`, from code to label.
        "engine.stateLabels" StateLabels { of: String } -> BTreeMap<String, String>;
        /// Calls the facade, and gives its envelope as the stack would send it over HTTP.
        "facade.flow" Flow { action: String, #[serde(default)] args: Value } -> Value;
        /// The permission codes of an action, any one of which suffices. Empty if it needs none.
        "facade.permissionCodes" PermissionCodes { action: String } -> Vec<String>;
    }
}
