//! The one JSON call that front ends use: an action's name and arguments in, an envelope out.

mod actions;
mod args;
mod candidates;
mod cc;
mod define;
mod design;
mod highlight;
mod instance;
mod paging;
mod routes;
mod stats;
mod surrogate;
mod task;
mod view;

use std::sync::Arc;

use serde_json::Value;

use self::{args::Args, view::object};
use crate::{
    Engine, Error, ErrorKind, Result,
    flow::Flow,
    model::{Define, Id, Instance},
    runtime::{Action, without_panic},
    spi::{BizDataReader, DefaultPermissions, ExtensionRepository, PermissionProvider},
};

/// The code of every failure.
const FAILED: i32 = 99_999_999;

/// The engine behind the JSON actions that all jeeflow stacks share. Clones are cheap.
///
/// It has no login: the host authenticates, checks the [permission codes](Self::permission_codes),
/// and sets `operator` itself.
#[derive(Clone)]
pub struct Facade {
    engine: Engine,
    biz_data: Option<Arc<dyn BizDataReader>>,
    permissions: Arc<dyn PermissionProvider>,
}

impl Facade {
    /// A facade over `engine`. Design and surrogate actions need its extension repository.
    pub fn new(engine: Engine) -> Self {
        Self { engine, biz_data: None, permissions: Arc::new(DefaultPermissions) }
    }

    /// Supplies the reader that `processInstance/bizData` needs.
    pub fn with_biz_data(self, reader: Arc<dyn BizDataReader>) -> Self {
        Self { biz_data: Some(reader), ..self }
    }

    /// Replaces the [default](DefaultPermissions) permission codes.
    pub fn with_permissions(self, permissions: Arc<dyn PermissionProvider>) -> Self {
        Self { permissions, ..self }
    }

    /// The name of every action.
    pub fn actions() -> impl Iterator<Item = &'static str> {
        actions::NAMES.iter().copied()
    }

    /// The codes of which a caller of `action` needs any one. Empty if it needs none.
    pub fn permission_codes(&self, action: &str) -> Vec<String> {
        self.permissions.codes(action)
    }

    /// Runs one action as one transaction, or inside the caller's, and returns `{code, msg, data}`.
    ///
    /// `code` is 0 or 99999999. The text of an internal error, a handler's panic included, goes to
    /// the log and never into `msg`.
    pub async fn flow(&self, action: &str, args: Value) -> Value {
        let (code, message, data) = match without_panic(self.run(action, args)).await {
            Ok(data) => (0, "成功".to_owned(), data),
            Err(error) if error.kind() == ErrorKind::Internal => {
                tracing::error!(action, %error, "a facade action failed");
                (FAILED, "流程处理失败".to_owned(), Value::Null)
            }
            Err(refusal) => (FAILED, refusal.to_string(), Value::Null),
        };
        object! { "code": code, "msg": message, "data": data }
    }

    async fn run(&self, action: &str, args: Value) -> Result<Value> {
        let (access, handler) = actions::handler(action)
            .ok_or_else(|| Error::invalid(format!("未知 action: {action}")))?;
        let args = Args::try_from(args)?;
        let biz_data = self.biz_data.as_deref();
        let call = Call { engine: &self.engine, action: self.engine.action(), biz_data };
        // Caught inside the transaction too, a panic rolls back as any failure does.
        call.action.run_with(access, without_panic(handler(&call, args))).await
    }
}

/// What a handler works with. It runs inside the transaction of `action`.
struct Call<'a> {
    engine: &'a Engine,
    action: Action<'a>,
    biz_data: Option<&'a dyn BizDataReader>,
}

impl Call<'_> {
    fn extension(&self) -> Result<&dyn ExtensionRepository> {
        let missing = || Error::invalid("未配置 ProcessExtRepository（扩展仓储）");
        self.engine.extension().ok_or_else(missing)
    }

    async fn define(&self, id: Id) -> Result<Define> {
        let define = self.engine.repository().find_define_by_id(id).await?;
        define.ok_or_else(|| Error::not_found("流程定义不存在"))
    }

    async fn instance(&self, id: Id) -> Result<Instance> {
        let instance = self.engine.repository().find_instance_by_id(id).await?;
        instance.ok_or_else(|| Error::not_found("流程实例不存在"))
    }

    /// An instance's definition and flow. A view goes on without what is gone or does not load.
    async fn model(&self, instance: &Instance) -> Result<(Option<Define>, Option<Arc<Flow>>)> {
        let define = self.engine.repository().find_define_by_id(instance.define_id).await?;
        let flow = define.as_ref().and_then(|define| {
            let log =
                |error: &Error| tracing::warn!(%error, id = %define.id, "a flow does not load");
            self.engine.flow(define).inspect_err(log).ok()
        });
        Ok((define, flow))
    }
}
