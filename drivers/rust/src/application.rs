//! An engine and a facade, wired as a host application would, and the calls on them.

use std::{collections::HashMap, sync::Arc};

use jeeflow_core::{
    ActionPermissionProvider, DefaultActionPermissionProvider, EnumDictRegistry, FlowData,
    HandlerMeta, HandlerRegistry, IdGenerator, JeeflowEngine, ServiceContext,
    interceptor::register_builtin_assignment_handlers,
};
use jeeflow_facade::JeeflowFacade;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    handlers::{Evaluator, Permissions, Scripted, UserSearch, Users},
    host::{Host, Script},
    journal::Journal,
    log::Log,
    outcome::{Failure, Outcome, Returned},
    repository::Watched,
    store::{Store, block_on},
    transactions::Template,
    wire::{FromWire, ToWire},
};

const ASSIGNMENT_HANDLER: &str = "AssignmentHandler";

pub struct Application {
    facade: JeeflowFacade,
    listing: HandlerRegistry,
}

impl Application {
    pub fn new(
        host: &Host,
        store: &Store,
        journal: &Arc<Journal>,
        ids: Arc<dyn IdGenerator>,
    ) -> Outcome<Self> {
        let repository = Watched { inner: store.repository.clone(), journal: journal.clone() };
        let mut context = ServiceContext::new()
            .with_repository(Arc::new(repository))
            .with_id_generator(ids)
            .with_surrogate_auto_apply(host.apply_surrogates);
        if host.extension {
            let extension = Watched { inner: store.extension.clone(), journal: journal.clone() };
            context = context.with_ext_repository(Arc::new(extension));
        }
        if let Some(pool) = store.pool.clone().filter(|_| host.transactions) {
            let template = Template::new(pool, journal.clone(), host.after_commit);
            context = context.with_transaction_template(Arc::new(template));
        }
        add_providers(&mut context, host, journal)?;
        register_builtin_assignment_handlers(&mut context);
        add_handlers(&mut context, host, journal);
        Ok(Self { facade: JeeflowFacade::new(context), listing: listing(host) })
    }

    /// Serves the `engine.*` and `facade.*` operations.
    pub fn answer(&self, op: &str, args: &Value) -> Outcome {
        let engine = self.facade.engine();
        let text = |key: &str| String::from_wire(&args[key]);
        let task = || i64::from_wire(&args["taskId"]);
        let (operator, variables) = (&text("operator")?, &FlowData::from_wire(&args["args"])?);
        let value = match op {
            "facade.flow" => return self.flow(&text("action")?, &args["args"]),
            "facade.permissionCodes" => {
                let replaced = engine.context().action_permission_provider.as_deref();
                let provider: &dyn ActionPermissionProvider =
                    replaced.unwrap_or(&DefaultActionPermissionProvider);
                provider.permission_codes(&text("action")?).to_wire()
            }
            "engine.start" => {
                let define = i64::from_wire(&args["defineId"])?;
                engine.start_process_instance(define, operator, variables)?.to_wire()
            }
            "engine.execute" => {
                engine.execute_process_task(task()?, operator, variables)?.to_wire()
            }
            "engine.jumpToEnd" => {
                engine.execute_and_jump_to_end(task()?, operator, variables)?.to_wire()
            }
            "engine.jumpToTask" | "engine.rollback" => {
                let node = args["nodeId"].as_str();
                engine.execute_and_jump_task(task()?, operator, variables, node)?.to_wire()
            }
            "engine.backToFirstTask" => {
                engine.execute_and_jump_to_first_task_node(task()?, operator, variables)?.to_wire()
            }
            "engine.assignmentHandlerNames" => {
                let handlers = self.listing.list_handlers(ASSIGNMENT_HANDLER);
                handlers.iter().map(|handler| handler.class_name.as_str()).collect()
            }
            "engine.stateLabels" => {
                let dictionaries = EnumDictRegistry::new();
                let items = dictionaries.get_dict(&format!("wf_process_{}_state", text("of")?));
                items.into_iter().flatten().map(|item| (&item.value, item.label.as_str())).collect()
            }
            _ => return Err(Failure::unknown(op)),
        };
        Ok(value.into())
    }

    fn flow(&self, action: &str, args: &Value) -> Outcome {
        let args = Option::<HashMap<String, Value>>::deserialize(args)?.unwrap_or_default();
        let mut log = Log::from_now()?;
        let value = block_on(self.facade.flow(action, &args));
        let printed = log.read_new()?;
        let cause = (value["code"] != 0 && !printed.is_empty()).then(|| printed.trim().to_owned());
        Ok(Returned { value, cause })
    }
}

fn add_providers(context: &mut ServiceContext, host: &Host, journal: &Arc<Journal>) -> Outcome<()> {
    if let Some(users) = FromWire::from_wire(&host.users)? {
        context.user_provider = Some(Arc::new(Users(journal.clone(), users)));
    }
    if let Some(organisation) = &host.organisation {
        context.org_user_provider = Some(Arc::new(organisation.clone()));
    }
    if let Some(users) = &host.user_search {
        context.user_search_provider = Some(Arc::new(UserSearch(users.clone())));
    }
    if let Some(scripts) = &host.evaluator {
        context.expression_evaluator = Some(Arc::new(Evaluator(journal.clone(), scripts.clone())));
    }
    if let Some(codes) = &host.permissions {
        context.action_permission_provider = Some(Arc::new(Permissions(codes.clone())));
    }
    Ok(())
}

fn add_handlers(context: &mut ServiceContext, host: &Host, journal: &Arc<Journal>) {
    let scripted = |name: &str, script: &Script, phase| {
        let (journal, name, script) = (journal.clone(), name.to_owned(), script.clone());
        Arc::new(Scripted { journal, name, script, phase })
    };
    for (name, script) in &host.assignment_handlers {
        context.register_assignment_handler(name, scripted(name, script, None));
    }
    for (name, script) in &host.decision_handlers {
        context.register_decision_handler(name, scripted(name, script, None));
    }
    for (name, script) in &host.custom_handlers {
        context.register_custom_handler(name, scripted(name, script, None));
    }
    for (name, script) in &host.named_interceptors {
        context.register_named_interceptor(name, scripted(name, script, None));
    }
    for one in &host.interceptors {
        context.register_pre_interceptor(scripted(&one.name, &one.script, Some("pre")));
        context.register_interceptor(scripted(&one.name, &one.script, Some("post")));
    }
    for one in &host.listeners {
        context.register_event_listener(scripted(&one.name, &one.script, None));
    }
}

/// The stack lists handlers in a registry of their own, which a host fills beside the context.
fn listing(host: &Host) -> HandlerRegistry {
    let mut listing = HandlerRegistry::new();
    for name in host.assignment_handlers.keys() {
        listing.register(HandlerMeta {
            handler_type: ASSIGNMENT_HANDLER.into(),
            class_name: name.clone(),
            display_name: name.clone(),
            order: 0,
            group: String::new(),
        });
    }
    listing
}
