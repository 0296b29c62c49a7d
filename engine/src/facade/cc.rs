//! The copies (CC) of an instance.

use serde_json::Value;

use super::{Call, args::Args, paging, view};
use crate::Result;

pub(super) async fn create(call: &Call<'_>, args: Args) -> Result<Value> {
    let (instance_id, actors) = args.id_and_actors("processInstanceId")?;
    let operator = args.operator()?;
    call.action.locked_instance(instance_id).await?;
    call.action.copy_locked(instance_id, &operator, &actors).await?;
    Ok(Value::Null)
}

pub(super) async fn mark_read(call: &Call<'_>, args: Args) -> Result<Value> {
    let (instance_id, reader) = (args.id("processInstanceId")?, args.operator()?);
    call.engine.repository().update_cc_status(instance_id, &reader).await?;
    Ok(Value::Null)
}

pub(super) async fn page(call: &Call<'_>, args: Args) -> Result<Value> {
    let query = args.into_own_query()?;
    let copies = call.engine.repository().page_cc_instances(&query).await?;
    Ok(paging::page(&query, copies, view::instance_row))
}
