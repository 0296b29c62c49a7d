//! `processTask/candidatePage`: whom to offer for the tasks that come next.

use serde_json::Value;

use super::{Call, args::Args, paging, routes, task, view::object};
use crate::{
    Error, Result,
    flow::Flow,
    model::{Instance, Page, User},
    rules::actor,
    spi::Execution,
};

pub(super) async fn page(call: &Call<'_>, args: Args) -> Result<Value> {
    let task = task::require(call, args.id_or_short("processTaskId")?).await?;
    let instance = call.instance(task.instance_id).await?;
    let operator = args.optional_person("operator")?;
    let operator = operator.as_deref().unwrap_or_default();
    let named = match call.model(&instance).await? {
        (_, Some(flow)) => named_by_flow(call, &flow, &instance, &task.task_name, operator).await?,
        (_, None) => Vec::new(),
    };
    let query = args.into_query();
    let people = if named.is_empty() {
        let missing = || Error::invalid("未配置 UserSearch（用户搜索钩子）");
        call.engine.user_search().ok_or_else(missing)?.page(&query).await?
    } else {
        let mut rows = Vec::with_capacity(named.len());
        for user_id in named {
            let known = look_up(call, &user_id).await?;
            rows.push(User { user_id, ..known.unwrap_or_default() });
        }
        Page { total: rows.len() as u64, rows }
    };
    Ok(paging::page(&query, people, person))
}

/// The candidates of every task node that can follow `task_name`.
async fn named_by_flow(
    call: &Call<'_>,
    flow: &Flow,
    instance: &Instance,
    task_name: &str,
    operator: &str,
) -> Result<Vec<String>> {
    let Some(origin) = flow.node(task_name) else { return Ok(Vec::new()) };
    let mut people = Vec::new();
    for arrival in routes::from(flow, origin, |_| None) {
        let Some(next) = arrival.node.task() else { continue };
        people.extend_from_slice(&next.candidate_users);
        if let Some(organisation) = call.engine.organisation() {
            for role in &next.candidate_groups {
                people.extend(organisation.find_by_role(role).await?);
            }
        }
        if let Some(name) = &next.candidate_handler {
            let (node_id, context) = (arrival.node.id.as_str(), &instance.variables);
            let execution = Execution { instance, node_id, operator, context };
            people.extend(call.engine.candidate_handler(name)?.candidates(execution).await?);
        }
    }
    Ok(actor::normalise(&people))
}

async fn look_up(call: &Call<'_>, user_id: &str) -> Result<Option<User>> {
    if let Some(search) = call.engine.user_search()
        && let Some(user) = search.find_by_id(user_id).await?
    {
        return Ok(Some(user));
    }
    match call.engine.users() {
        Some(users) => users.get_user(user_id).await,
        None => Ok(None),
    }
}

fn person(user: User) -> Value {
    let mut person = object! {
        "id": &*user.user_id,
        "realName": user.real_name.unwrap_or_else(|| user.user_id.clone()),
        "userId": user.user_id,
    };
    for (key, known) in [("userName", user.user_name), ("deptName", user.dept_name)] {
        if let Some(known) = known {
            person[key] = known.into();
        }
    }
    person
}
