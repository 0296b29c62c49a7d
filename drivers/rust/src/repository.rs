//! The `repo.*` operations. One list gives their names, their dispatch, and the proxies round a repository.

use std::sync::Arc;

use jeeflow_core::{
    DefineRow, InstanceRow, JeeflowResult, PageQuery, PageResult, ProcessDefine, ProcessDesign,
    ProcessDesignHis, ProcessExtRepository, ProcessInstance, ProcessRepository, ProcessSurrogate,
    ProcessTask, TaskRow,
};
use serde_json::{Value, json};

use crate::{
    journal::Journal,
    memory::MemoryRepository,
    outcome::Outcome,
    records::Saved,
    wire::{FromWire, ToWire},
};

/// A repository as the engine and the facade see it: journalled, and failing on request.
pub struct Watched<R: ?Sized> {
    pub inner: Arc<R>,
    pub journal: Arc<Journal>,
}

impl<R: ?Sized> Watched<R> {
    fn before(&self, operation: &str, args: impl FnOnce() -> Value) -> JeeflowResult<()> {
        self.journal.repository_call(operation, args())
    }
}

/// The repository of a user who wrote only the CC methods that the trait demands.
pub struct DefaultCcMethods {
    pub inner: Arc<MemoryRepository>,
}

impl DefaultCcMethods {
    fn before(&self, _: &str, _: impl FnOnce() -> Value) -> JeeflowResult<()> {
        Ok(())
    }
}

/// A parameter type, and the type that owns its value.
trait Parameter<'a> {
    type Owned: FromWire;
    fn lend(owned: &'a Self::Owned) -> Self;
}

macro_rules! parameters {
    ($($parameter:ty: $owned:ty = |$value:ident| $lend:expr;)*) => {
        $(impl<'a> Parameter<'a> for $parameter {
            type Owned = $owned;
            fn lend($value: &'a $owned) -> Self {
                $lend
            }
        })*
    };
}

parameters! {
    i64: i64 = |number| *number;
    i32: i32 = |number| *number;
    &'a str: String = |text| text;
    &'a [String]: Vec<String> = |list| list;
}

/// A trait method that passes the call on.
macro_rules! forward {
    ($op:literal $method:ident [save $record:ty] -> $output:ty) => {
        fn $method(&self, record: &mut $record) -> JeeflowResult<$output> {
            self.before($op, || record.to_wire())?;
            self.inner.$method(record)
        }
    };
    ($op:literal $method:ident [$record:ty] -> $output:ty) => {
        fn $method(&self, record: &$record) -> JeeflowResult<$output> {
            self.before($op, || record.to_wire())?;
            self.inner.$method(record)
        }
    };
    ($op:literal $method:ident ($($key:literal $name:ident: $type:ty),*) -> $output:ty) => {
        fn $method(&self, $($name: $type),*) -> JeeflowResult<$output> {
            self.before($op, || json!({$($key: $name.to_wire()),*}))?;
            self.inner.$method($($name),*)
        }
    };
}

/// A call of a method with an operation's arguments.
macro_rules! invoke {
    ($repository:ident $args:ident count_todo_tasks $parameters:tt) => {
        json!($repository.count_todo_tasks(&String::from_wire(&$args["actor"])?)?)
    };
    ($repository:ident $args:ident $method:ident [save $record:ty]) => {{
        let mut record = <$record>::from_wire($args)?;
        $repository.$method(&mut record)?;
        record.id().to_wire()
    }};
    ($repository:ident $args:ident $method:ident [$record:ty]) => {
        $repository.$method(&<$record>::from_wire($args)?)?.to_wire()
    };
    ($repository:ident $args:ident $method:ident ($($key:literal $name:ident: $type:ty),*)) => {
        $repository.$method($(<$type>::lend(&FromWire::from_wire(&$args[$key])?)),*)?.to_wire()
    };
}

macro_rules! operations {
    ($trait:ident, $names:ident, $call:ident { $($op:literal $method:ident $parameters:tt -> $output:ty;)* }) => {
        pub const $names: &[&str] = &[$($op),*];

        /// The result of the operation, or nothing if it is not one of this trait's.
        pub fn $call(repository: &dyn $trait, op: &str, args: &Value) -> Outcome<Option<Value>> {
            Ok(Some(match op {
                $($op => invoke!(repository args $method $parameters),)*
                _ => return Ok(None),
            }))
        }

        impl $trait for Watched<dyn $trait> {
            $(forward!($op $method $parameters -> $output);)*
        }
    };
}

/// The operations of `ProcessRepository`. `DefaultCcMethods` does not pass on the second group.
macro_rules! core_operations {
    ({ $($op:literal $method:ident $parameters:tt -> $output:ty;)* } { $($cc:tt)* }) => {
        operations!(ProcessRepository, CORE, call_core {
            $($op $method $parameters -> $output;)* $($cc)*
        });

        impl ProcessRepository for DefaultCcMethods {
            $(forward!($op $method $parameters -> $output);)*

            fn create_cc_instance(&self, id: i64, creator: &str, actors: &[String]) -> JeeflowResult<()> {
                actors.iter().for_each(|actor| self.inner.insert_copy(id, creator, actor));
                Ok(())
            }
        }
    };
}

core_operations!({
    "repo.findDefineById" find_define_by_id("id" id: i64) -> Option<ProcessDefine>;
    "repo.saveDefine" save_define[save ProcessDefine] -> ();
    "repo.updateDefine" update_define[ProcessDefine] -> ();
    "repo.updateDefineState" update_define_state("id" id: i64, "state" state: i32) -> ();
    "repo.removeDefine" remove_define("id" id: i64) -> ();
    "repo.hasInstancesByDefineId" has_instances_by_define_id("id" id: i64) -> bool;
    "repo.findInstanceById" find_instance_by_id("id" id: i64) -> Option<ProcessInstance>;
    "repo.saveInstance" save_instance[save ProcessInstance] -> ();
    "repo.updateInstance" update_instance[ProcessInstance] -> ();
    "repo.findTaskById" find_task_by_id("id" id: i64) -> Option<ProcessTask>;
    "repo.saveTask" save_task[save ProcessTask] -> ();
    "repo.updateTask" update_task[ProcessTask] -> ();
    "repo.findDoingTasks" find_doing_tasks("instanceId" id: i64, "taskNames" names: &[String]) -> Vec<ProcessTask>;
    "repo.findDoneTasks" find_done_tasks("instanceId" id: i64, "taskNames" names: &[String]) -> Vec<ProcessTask>;
    "repo.findHistoryTasks" find_history_tasks("instanceId" id: i64) -> Vec<ProcessTask>;
    "repo.findTaskActors" find_task_actors("taskId" id: i64) -> Vec<String>;
    "repo.addTaskActor" add_task_actor("taskId" id: i64, "actors" actors: &[String]) -> ();
    "repo.removeTaskActor" remove_task_actor("taskId" id: i64, "actors" actors: &[String]) -> ();
    "repo.updateCcStatus" update_cc_status("instanceId" id: i64, "actor" actor: &str) -> ();
    "repo.pageDefines" page_defines[PageQuery] -> PageResult<DefineRow>;
    "repo.pageInstances" page_instances[PageQuery] -> PageResult<InstanceRow>;
    "repo.pageCcInstances" page_cc_instances[PageQuery] -> PageResult<InstanceRow>;
    "repo.pageTodoTasks" page_todo_tasks[PageQuery] -> PageResult<TaskRow>;
    "repo.pageDoneTasks" page_done_tasks[PageQuery] -> PageResult<TaskRow>;
    "repo.countTodoTasks" count_todo_tasks("actor" actor: &str) -> i64;
    "repo.getAllInstances" get_all_instances() -> Vec<ProcessInstance>;
    "repo.getAllTasks" get_all_tasks() -> Vec<ProcessTask>;
} {
    "repo.createCcInstance" create_cc_instance("instanceId" id: i64, "creator" creator: &str, "actors" actors: &[String]) -> ();
    "repo.findCcActorIds" find_cc_actor_ids("instanceId" id: i64) -> Vec<String>;
    "repo.createCcInstanceIfAbsent" create_cc_instance_if_absent("instanceId" id: i64, "creator" creator: &str, "actors" actors: &[String]) -> Vec<String>;
});

operations!(ProcessExtRepository, EXTENSION, call_extension {
    "repo.findDesignById" find_design_by_id("id" id: i64) -> Option<ProcessDesign>;
    "repo.saveDesign" save_design[save ProcessDesign] -> ();
    "repo.updateDesign" update_design[ProcessDesign] -> ();
    "repo.removeDesign" remove_design("id" id: i64) -> ();
    "repo.pageDesigns" page_designs[PageQuery] -> PageResult<ProcessDesign>;
    "repo.saveDesignHis" save_design_his[save ProcessDesignHis] -> ();
    "repo.listDesignHis" list_design_his("designId" id: i64) -> Vec<ProcessDesignHis>;
    "repo.findSurrogateById" find_surrogate_by_id("id" id: i64) -> Option<ProcessSurrogate>;
    "repo.saveSurrogate" save_surrogate[save ProcessSurrogate] -> ();
    "repo.updateSurrogate" update_surrogate[ProcessSurrogate] -> ();
    "repo.removeSurrogate" remove_surrogate("id" id: i64) -> ();
    "repo.pageSurrogates" page_surrogates[PageQuery] -> PageResult<ProcessSurrogate>;
    "repo.getSurrogate" get_surrogate("operator" operator: &str, "processName" name: &str, "time" time: &str) -> Option<ProcessSurrogate>;
});
