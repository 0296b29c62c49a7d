//! The table of actions.

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::{
    Call, args::Args, candidates, cc, define, design, highlight, instance, stats, surrogate, task,
};
use crate::{Result, spi::Access};

type Handler = for<'a> fn(&'a Call<'a>, Args) -> BoxFuture<'a, Result<Value>>;

/// Declares each action's name, access and handler. One that calls the host's code may write.
macro_rules! actions {
    ($($name:literal => $access:ident $handler:path,)*) => {
        pub(super) const NAMES: &[&str] = &[$($name),*];

        pub(super) fn handler(action: &str) -> Option<(Access, Handler)> {
            match action {
                $($name => Some((Access::$access, |call, args| Box::pin($handler(call, args)))),)*
                _ => None,
            }
        }
    };
}

actions! {
    "processDefine/startAndExecute" => Write instance::start_and_execute,
    "processDefine/page" => Read define::page,
    "processDefine/detail" => Read define::detail,
    "processDefine/getLastByName" => Read define::last_by_name,
    "processDefine/deploy" => Write define::deploy,
    "processDefine/redeploy" => Write define::redeploy,
    "processDefine/upAndDown" => Write define::up_and_down,
    "processDefine/remove" => Write define::remove,
    "processInstance/startAndExecute" => Write instance::start_and_execute,
    "processInstance/withdraw" => Write instance::withdraw,
    "processInstance/createCCInstance" => Write cc::create,
    "processInstance/page" => Read instance::page,
    "processInstance/detail" => Read instance::detail,
    "processInstance/highLight" => Write highlight::highlight,
    "processInstance/approvalRecord" => Read instance::approval_record,
    "processInstance/getAssigneeTextData" => Read instance::assignees,
    "processInstance/updateCCStatus" => Write cc::mark_read,
    "processInstance/ccList" => Read cc::page,
    "processInstance/bizData" => Write instance::biz_data,
    "processInstance/stats/overview" => Read stats::overview,
    "processInstance/stats/trend" => Read stats::trend,
    "processInstance/stats/group" => Read stats::group,
    "processTask/execute" => Write task::execute,
    "processTask/addCandidate" => Write task::add_actors,
    "processTask/surrogate" => Write task::add_actors,
    "processTask/transfer" => Write task::transfer,
    "processTask/removeTaskActor" => Write task::remove_actors,
    "processTask/todoList" => Read task::todo_list,
    "processTask/doneList" => Read task::done_list,
    "processTask/detail" => Read task::detail,
    "processTask/latest" => Read task::latest,
    "processTask/jumpAbleTaskNameList" => Read task::jump_targets,
    "processTask/candidatePage" => Write candidates::page,
    "processDesign/page" => Read design::page,
    "processDesign/detail" => Read design::detail,
    "processDesign/save" => Write design::save,
    "processDesign/update" => Write design::update,
    "processDesign/updateDefine" => Write design::update_define,
    "processDesign/deploy" => Write design::deploy,
    "processDesign/redeploy" => Write design::redeploy,
    "processDesign/remove" => Write design::remove,
    "processDesign/listByType" => Read design::list_by_type,
    "processSurrogate/page" => Read surrogate::page,
    "processSurrogate/save" => Write surrogate::save,
    "processSurrogate/update" => Write surrogate::update,
    "processSurrogate/detail" => Read surrogate::detail,
    "processSurrogate/remove" => Write surrogate::remove,
}
