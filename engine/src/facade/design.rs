//! `processDesign/*`: flows being drawn, with a snapshot of each saved state.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use serde_json::Value;

use super::{
    Call,
    args::{self, Args},
    define::{self, DEFAULT_CATEGORY, Deployment},
    paging,
    view::{self, object},
};
use crate::{
    Error, Result,
    model::{Audit, Condition, Define, Design, DesignSnapshot, Id, PageQuery},
};

pub(super) async fn page(call: &Call<'_>, args: Args) -> Result<Value> {
    let query = args.into_query();
    Ok(paging::page(&query, call.extension()?.page_designs(&query).await?, view::design))
}

pub(super) async fn detail(call: &Call<'_>, args: Args) -> Result<Value> {
    let design = require(call, &args, "id").await?;
    let history = call.extension()?.list_design_his(design.id).await?;
    let mut json = match history.first().and_then(|newest| view::json_object(&newest.content)) {
        Some(Value::Object(json)) => json,
        _ => serde_json::Map::new(),
    };
    json.entry("name").or_insert(design.name.as_str().into());
    json.entry("displayName").or_insert(design.display_name.as_str().into());
    json.entry("type").or_insert(design.category.as_deref().into());
    json.entry("processDesignId").or_insert(design.id.into());
    Ok(object! {
        ..view::design(design),
        "jsonObject": json,
        "his": history.into_iter().map(view::snapshot).collect::<Value>(),
    })
}

pub(super) async fn save(call: &Call<'_>, mut args: Args) -> Result<Value> {
    let (designs, operator) = (call.extension()?, args.operator()?);
    let is_new = args.id_to_update()?.is_none();
    let mut design = if is_new {
        new_design(call, &args, &operator)?
    } else {
        require(call, &args, "id").await?
    };
    describe(&mut design, &args)?;
    // Without this check, the design's own fields would be saved as its flow.
    let has_flow = args.given("content").or_else(|| args.given("nodes")).is_some();
    args.0.remove("id");
    let content = has_flow.then(|| args.into_content()).transpose()?;
    if has_flow {
        design.is_deployed = 0;
    }
    let id = if is_new {
        designs.save_design(&design).await?
    } else {
        store(call, design, &operator).await?
    };
    if let Some(content) = content {
        add_snapshot(call, id, content.into(), &operator).await?;
    }
    Ok(object! { "id": id })
}

pub(super) async fn update(call: &Call<'_>, args: Args) -> Result<Value> {
    let mut design = require(call, &args, "id").await?;
    if !args.get("name").is_null() {
        design.name = name(&args)?;
    }
    describe(&mut design, &args)?;
    store(call, design, &args.author()?).await?;
    Ok(Value::Null)
}

pub(super) async fn update_define(call: &Call<'_>, args: Args) -> Result<Value> {
    let (mut design, author) = (require(call, &args, "processDesignId").await?, args.author()?);
    let content: Arc<str> = args.into_content()?.into();
    if let Some(json) = view::json_object(&content) {
        design.name = define::heading(&json, "name").unwrap_or(design.name);
        design.display_name = define::heading(&json, "displayName").unwrap_or(design.display_name);
        design.category = define::heading(&json, "type").or(design.category);
    }
    if newest_content(call, design.id).await?.as_ref() != Some(&content) {
        add_snapshot(call, design.id, content, &author).await?;
    }
    store(call, Design { is_deployed: 0, ..design }, &author).await?;
    Ok(Value::Null)
}

pub(super) async fn deploy(call: &Call<'_>, args: Args) -> Result<Value> {
    let (design, author) = (require(call, &args, "id").await?, args.author()?);
    let id = deployment(call, &design).await?.add_version(call, &author).await?;
    deployed(call, design, id, &author).await
}

pub(super) async fn redeploy(call: &Call<'_>, args: Args) -> Result<Value> {
    let (design, author) = (require(call, &args, "id").await?, args.author()?);
    let deployment = deployment(call, &design).await?;
    let id = match deployment.lock_latest(call).await? {
        Some(latest) => deployment.overwrite(call, latest, &author).await?,
        None => deployment.add_version(call, &author).await?,
    };
    deployed(call, design, id, &author).await
}

pub(super) async fn remove(call: &Call<'_>, args: Args) -> Result<Value> {
    let designs = call.extension()?;
    for id in args.ids()? {
        designs.remove_design(id).await?;
    }
    Ok(Value::Null)
}

pub(super) async fn list_by_type(call: &Call<'_>, _: Args) -> Result<Value> {
    let extension = call.extension()?;
    let designs = paging::every_row(Vec::new(), |query: PageQuery| async move {
        extension.page_designs(&query).await
    });
    let mut by_category: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for batch in designs.await?.chunks(paging::BATCH) {
        let ids: Vec<_> = batch.iter().map(|design| design.id).collect();
        let snapshots = extension.find_newest_design_his(&ids).await?;
        let contents: HashMap<_, _> =
            snapshots.into_iter().map(|newest| (newest.design_id, newest.content)).collect();
        let defines = latest_defines(call, batch).await?;
        for design in batch {
            let define = defines.get(&design.name);
            let entry = object! {
                "processDesignId": design.id,
                "name": design.name.as_str(),
                "displayName": design.display_name.as_str(),
                "icon": design.icon.as_deref(),
                "remark": design.remark.as_deref(),
                "jsonObject": contents.get(&design.id).and_then(|text| view::json_object(text)),
                "processDefineId": define.map(|define| define.id),
                "processDefineState": define.map(|define| define.state),
            };
            by_category.entry(design.category.clone().unwrap_or_default()).or_default().push(entry);
        }
    }
    Ok(by_category.into_iter().collect())
}

/// The latest definition of each of the designs' names.
async fn latest_defines(call: &Call<'_>, designs: &[Design]) -> Result<HashMap<String, Define>> {
    let named = Condition {
        column: "t.name".to_owned(),
        operator: "IN".to_owned(),
        value: designs.iter().map(|design| design.name.as_str()).collect(),
    };
    let repository = call.engine.repository();
    let mut defines = paging::every_row(vec![named], |query: PageQuery| async move {
        repository.page_defines(&query).await
    })
    .await?;
    defines.sort_by_key(|define| (define.version, define.id));
    Ok(defines.into_iter().map(|define| (define.name.clone(), define)).collect())
}

/// The design whose id is the argument `key`.
async fn require(call: &Call<'_>, args: &Args, key: &str) -> Result<Design> {
    let design = call.extension()?.find_design_by_id(args.id(key)?).await?;
    design.ok_or_else(|| Error::not_found("流程设计不存在"))
}

fn name(args: &Args) -> Result<String> {
    args.text("name")?.filter(|name| !name.trim().is_empty()).ok_or_else(|| args::malformed("name"))
}

fn new_design(call: &Call<'_>, args: &Args, author: &str) -> Result<Design> {
    Ok(Design {
        name: name(args)?,
        id: call.engine.next_id(),
        category: Some(DEFAULT_CATEGORY.to_owned()),
        audit: Audit::created(author, call.engine.now()),
        ..Design::default()
    })
}

/// Takes over the descriptive fields that are given.
fn describe(design: &mut Design, args: &Args) -> Result<()> {
    if let Some(display_name) = args.text("displayName")? {
        design.display_name = display_name;
    }
    design.category = args.text("type")?.or(design.category.take());
    design.icon = args.text("icon")?.or(design.icon.take());
    design.remark = args.text("remark")?.or(design.remark.take());
    Ok(())
}

async fn store(call: &Call<'_>, mut design: Design, author: &str) -> Result<Id> {
    design.audit.touch(author, call.engine.now());
    call.extension()?.update_design(&design).await?;
    Ok(design.id)
}

async fn add_snapshot(
    call: &Call<'_>,
    design_id: Id,
    content: Arc<str>,
    author: &str,
) -> Result<Id> {
    let audit = Audit::created(author, call.engine.now());
    let snapshot = DesignSnapshot { id: call.engine.next_id(), design_id, content, audit };
    call.extension()?.save_design_his(&snapshot).await
}

async fn newest_content(call: &Call<'_>, design_id: Id) -> Result<Option<Arc<str>>> {
    let newest = call.extension()?.find_newest_design_his(&[design_id]).await?.pop();
    Ok(newest.map(|snapshot| snapshot.content))
}

async fn deployment(call: &Call<'_>, design: &Design) -> Result<Deployment> {
    let content = newest_content(call, design.id).await?;
    Deployment::read(content.ok_or_else(|| Error::conflict("流程设计没有内容，无法发布"))?)
}

async fn deployed(call: &Call<'_>, design: Design, define_id: Id, author: &str) -> Result<Value> {
    store(call, Design { is_deployed: 1, ..design }, author).await?;
    Ok(object! { "processDefineId": define_id })
}
