//! `processSurrogate/*`: the ledger of delegations. No action here touches a task.

use serde_json::Value;

use super::{
    Call,
    args::Args,
    paging,
    view::{self, object},
};
use crate::{
    Error, Result,
    model::{Audit, Id, Surrogate},
    rules::{actor::ActorId, enabled},
    spi::ExtensionRepository,
};

pub(super) async fn page(call: &Call<'_>, args: Args) -> Result<Value> {
    let ledger = call.extension()?;
    let query = args.into_own_query()?;
    Ok(paging::page(&query, ledger.page_surrogates(&query).await?, view::surrogate))
}

pub(super) async fn save(call: &Call<'_>, args: Args) -> Result<Value> {
    let ledger = call.extension()?;
    if args.id_to_update()?.is_some() {
        return update(call, args).await;
    }
    let operator = args.operator()?;
    let grant = Surrogate {
        operator: operator.to_string(),
        audit: Audit::created(&operator, call.engine.now()),
        ..Surrogate::default()
    };
    let grant = Surrogate { id: call.engine.next_id(), ..with_terms(grant, &args)? };
    Ok(object! { "id": ledger.save_surrogate(&grant).await? })
}

pub(super) async fn update(call: &Call<'_>, args: Args) -> Result<Value> {
    let ledger = call.extension()?;
    let (id, operator) = (args.id("id")?, args.operator()?);
    let mut grant = with_terms(require_own(ledger, id, &operator).await?, &args)?;
    grant.audit.touch(&operator, call.engine.now());
    ledger.update_surrogate(&grant).await?;
    Ok(object! { "id": id })
}

pub(super) async fn detail(call: &Call<'_>, args: Args) -> Result<Value> {
    let ledger = call.extension()?;
    require_own(ledger, args.id("id")?, &args.operator()?).await.map(view::surrogate)
}

pub(super) async fn remove(call: &Call<'_>, args: Args) -> Result<Value> {
    let ledger = call.extension()?;
    let (ids, operator) = (args.ids()?, args.operator()?);
    // All are checked first, so that a refusal removes none even without a transaction.
    for id in &ids {
        find_own(ledger, *id, &operator).await?;
    }
    for id in ids {
        ledger.remove_surrogate(id).await?;
    }
    Ok(Value::Null)
}

/// `grant` with every term taken from `args`, so that an omitted one is cleared.
fn with_terms(grant: Surrogate, args: &Args) -> Result<Surrogate> {
    Ok(Surrogate {
        process_name: Some(args.text("processName")?.unwrap_or_default()),
        surrogate: args.optional_person("surrogate")?.as_deref().unwrap_or_default().to_owned(),
        start_time: args.time("startTime")?,
        end_time: args.time("endTime")?,
        enabled: enabled::for_write(args.get("enabled")).into(),
        ..grant
    })
}

/// The row with this id, which only its grantor or a privileged operator may see or change.
async fn find_own(
    ledger: &dyn ExtensionRepository,
    id: Id,
    operator: &ActorId,
) -> Result<Option<Surrogate>> {
    match ledger.find_surrogate_by_id(id).await? {
        Some(grant) if grant.operator != **operator && !operator.is_privileged() => {
            Err(Error::forbidden("无权限操作该委托记录"))
        }
        found => Ok(found),
    }
}

async fn require_own(
    ledger: &dyn ExtensionRepository,
    id: Id,
    operator: &ActorId,
) -> Result<Surrogate> {
    find_own(ledger, id, operator).await?.ok_or_else(|| Error::not_found("委托记录不存在"))
}
