//! `processDefine/*`: the deployed versions of flows.

use std::sync::Arc;

use serde_json::Value;

use super::{
    Call,
    args::{self, Args},
    paging,
    view::{self, object},
};
use crate::{
    Error, Result,
    flow::{self, Flow},
    model::{Audit, Define, Id},
    rules::actor,
};

/// The category of a flow or a design that names none.
pub(super) const DEFAULT_CATEGORY: &str = "approval";

pub(super) async fn page(call: &Call<'_>, args: Args) -> Result<Value> {
    let query = args.into_query();
    Ok(paging::page(&query, call.engine.repository().page_defines(&query).await?, view::define))
}

pub(super) async fn detail(call: &Call<'_>, args: Args) -> Result<Value> {
    let define = call.define(args.id("id")?).await?;
    let json = view::json_object(&define.content);
    Ok(object! { ..view::define(define), "jsonObject": json })
}

pub(super) async fn last_by_name(call: &Call<'_>, args: Args) -> Result<Value> {
    let name = args.text("processDefineName")?.unwrap_or_default();
    let latest = call.engine.repository().find_define_by_name(&name).await?;
    latest.map(view::define).ok_or_else(|| Error::not_found(format!("流程定义不存在: {name}")))
}

pub(super) async fn deploy(call: &Call<'_>, args: Args) -> Result<Value> {
    let author = args.author()?;
    let id = Deployment::read(args.into_content()?.into())?.add_version(call, &author).await?;
    Ok(object! { "processDefineId": id })
}

pub(super) async fn redeploy(call: &Call<'_>, args: Args) -> Result<Value> {
    let (id, author) = (args.id("processDefineId")?, args.author()?);
    let deployment = Deployment::read(args.into_content()?.into())?;
    call.engine.repository().lock_define(id).await?;
    deployment.overwrite(call, call.define(id).await?, &author).await?;
    Ok(Value::Null)
}

pub(super) async fn up_and_down(call: &Call<'_>, args: Args) -> Result<Value> {
    let state = match args.given("opType").or_else(|| args.given("state")).and_then(args::integer) {
        Some(0) => 0,
        Some(1) => 1,
        _ => return Err(args::malformed("opType/state")),
    };
    for id in args.ids()? {
        call.engine.repository().update_define_state(id, state).await?;
    }
    Ok(Value::Null)
}

pub(super) async fn remove(call: &Call<'_>, args: Args) -> Result<Value> {
    let (repository, mut ids) = (call.engine.repository(), args.ids()?);
    // Callers who lock in one order cannot deadlock.
    ids.sort_unstable();
    for id in &ids {
        repository.lock_define(*id).await?;
        if repository.has_instances_by_define_id(*id).await? {
            return Err(Error::conflict("存在正在未完成的流程实例，不允许删除！"));
        }
    }
    for id in ids {
        repository.remove_define(id).await?;
    }
    Ok(Value::Null)
}

/// The text under `key` at the top of a flow, unless it is blank.
pub(super) fn heading(flow: &Value, key: &str) -> Option<String> {
    let text = actor::text_of(&flow[key]);
    (!text.trim().is_empty()).then(|| text.into_owned())
}

/// A flow that is fit to be stored as a definition.
pub(super) struct Deployment {
    name: String,
    display_name: String,
    category: String,
    content: Arc<str>,
}

impl Deployment {
    /// Refuses a nameless flow and a broken graph. A flow with no nodes yet passes, and cannot start.
    pub(super) fn read(content: Arc<str>) -> Result<Self> {
        let json = flow::read_json(&content)?;
        let name = heading(&json, "name").ok_or_else(|| Error::invalid("流程定义缺少 name"))?;
        if !json["nodes"].is_null() && json["nodes"] != Value::Array(Vec::new()) {
            Flow::parse(&content)?;
        }
        Ok(Self {
            name,
            display_name: heading(&json, "displayName").unwrap_or_default(),
            category: heading(&json, "type").unwrap_or_else(|| DEFAULT_CATEGORY.to_owned()),
            content,
        })
    }

    /// The latest definition of its name, which other deployments then have to wait for.
    pub(super) async fn lock_latest(&self, call: &Call<'_>) -> Result<Option<Define>> {
        let (repository, mut locked) = (call.engine.repository(), None);
        // Whoever held the lock may have added a later version.
        loop {
            match repository.find_define_by_name(&self.name).await? {
                Some(latest) if locked != Some(latest.id) => {
                    repository.lock_define(latest.id).await?;
                    locked = Some(latest.id);
                }
                latest => return Ok(latest),
            }
        }
    }

    /// Stores it, switched on, as the next version of its name.
    pub(super) async fn add_version(self, call: &Call<'_>, author: &str) -> Result<Id> {
        let latest = self.lock_latest(call).await?;
        let define = Define {
            id: call.engine.next_id(),
            state: 1,
            version: latest.map_or(0, |latest| latest.version.saturating_add(1)),
            audit: Audit::created(author, call.engine.now()),
            ..Define::default()
        };
        call.engine.repository().save_define(&self.into_define(define)).await
    }

    /// Stores it in place of `define`, which keeps its id, version and state.
    pub(super) async fn overwrite(
        self,
        call: &Call<'_>,
        mut define: Define,
        author: &str,
    ) -> Result<Id> {
        define.audit.touch(author, call.engine.now());
        let define = self.into_define(define);
        call.engine.repository().update_define(&define).await?;
        Ok(define.id)
    }

    fn into_define(self, base: Define) -> Define {
        let Self { name, display_name, category, content } = self;
        Define { name, display_name, category: Some(category), content, ..base }
    }
}
