//! The table of actions.

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::{
    Call, args::Args, candidates, cc, define, design, highlight, instance, stats, surrogate, task,
};
use crate::Result;

type Handler = for<'a> fn(&'a Call<'a>, Args) -> BoxFuture<'a, Result<Value>>;

/// Declares each action's name and handler.
macro_rules! actions {
    ($($name:literal => $handler:path,)*) => {
        pub(super) const NAMES: &[&str] = &[$($name),*];

        pub(super) fn handler(action: &str) -> Option<Handler> {
            match action {
                $($name => Some(|call, args| Box::pin($handler(call, args))),)*
                _ => None,
            }
        }
    };
}

actions! {
    "processDefine/startAndExecute" => instance::start_and_execute,
    "processDefine/page" => define::page,
    "processDefine/detail" => define::detail,
    "processDefine/getLastByName" => define::last_by_name,
    "processDefine/deploy" => define::deploy,
    "processDefine/redeploy" => define::redeploy,
    "processDefine/upAndDown" => define::up_and_down,
    "processDefine/remove" => define::remove,
    "processInstance/startAndExecute" => instance::start_and_execute,
    "processInstance/withdraw" => instance::withdraw,
    "processInstance/createCCInstance" => cc::create,
    "processInstance/page" => instance::page,
    "processInstance/detail" => instance::detail,
    "processInstance/highLight" => highlight::highlight,
    "processInstance/approvalRecord" => instance::approval_record,
    "processInstance/getAssigneeTextData" => instance::assignees,
    "processInstance/updateCCStatus" => cc::mark_read,
    "processInstance/ccList" => cc::page,
    "processInstance/bizData" => instance::biz_data,
    "processInstance/stats/overview" => stats::overview,
    "processInstance/stats/trend" => stats::trend,
    "processInstance/stats/group" => stats::group,
    "processTask/execute" => task::execute,
    "processTask/addCandidate" => task::add_actors,
    "processTask/surrogate" => task::add_actors,
    "processTask/transfer" => task::transfer,
    "processTask/removeTaskActor" => task::remove_actors,
    "processTask/todoList" => task::todo_list,
    "processTask/doneList" => task::done_list,
    "processTask/detail" => task::detail,
    "processTask/latest" => task::latest,
    "processTask/jumpAbleTaskNameList" => task::jump_targets,
    "processTask/candidatePage" => candidates::page,
    "processDesign/page" => design::page,
    "processDesign/detail" => design::detail,
    "processDesign/save" => design::save,
    "processDesign/update" => design::update,
    "processDesign/updateDefine" => design::update_define,
    "processDesign/deploy" => design::deploy,
    "processDesign/redeploy" => design::redeploy,
    "processDesign/remove" => design::remove,
    "processDesign/listByType" => design::list_by_type,
    "processSurrogate/page" => surrogate::page,
    "processSurrogate/save" => surrogate::save,
    "processSurrogate/update" => surrogate::update,
    "processSurrogate/detail" => surrogate::detail,
    "processSurrogate/remove" => surrogate::remove,
}
