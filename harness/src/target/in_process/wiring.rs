//! An engine and a facade, wired as a case's host says.

use std::{collections::BTreeMap, sync::Arc};

use jeeflow_reference::{
    Engine, EngineBuilder, Facade,
    biz_data::{MetaTableReader, TableMeta},
    spi::{PermissionProvider, Transactions},
};
use serde::Deserialize;

use super::{
    Context, Store,
    context::CaseClock,
    dispatch::lacks,
    handlers::{Expressions, Scripted},
    journal::Journal,
    people::People,
    template::{Journalled, WithoutHook},
    watch::{Watch, with_default_cc_methods},
};
use crate::{Error, Result, operations::host::Host};

/// What all the engines of one case share.
pub(super) struct Case {
    pub host: Host,
    pub context: Context,
    pub clock: Arc<CaseClock>,
    pub journal: Journal,
    pub watch: Option<Watch>,
    pub transactions: bool,
}

/// One engine and facade of a case.
pub(super) struct Wired {
    pub case: Arc<Case>,
    /// The store as the case's own calls reach it, unwatched.
    pub store: Store,
    pub template: Option<Arc<dyn Transactions>>,
    pub engine: Engine,
    pub facade: Facade,
}

impl Wired {
    pub fn new(case: Arc<Case>, mut store: Store) -> Result<Arc<Self>> {
        if case.host.default_cc_methods {
            store = with_default_cc_methods(store, &case.context)
                .ok_or_else(|| lacks("host.defaultCcMethods"))?;
        }
        let template = case.template(&store);
        let engine = case.with_handlers(case.builder(&store, template.clone())).build();
        let facade = case.facade(engine.clone(), &store)?;
        Ok(Arc::new(Self { case, store, template, engine, facade }))
    }
}

impl Case {
    fn template(&self, store: &Store) -> Option<Arc<dyn Transactions>> {
        let inner = store.repository.transactions().filter(|_| self.transactions)?;
        let journalled = Arc::new(Journalled { inner, journal: self.journal.clone() });
        Some(if self.host.after_commit { journalled } else { Arc::new(WithoutHook(journalled)) })
    }

    fn builder(&self, store: &Store, template: Option<Arc<dyn Transactions>>) -> EngineBuilder {
        let Self { host, context, journal, .. } = self;
        let store = self.watch.iter().cloned().fold(store.clone(), Store::layered);
        let people = |known| Arc::new(People { journal: journal.clone(), known });
        let mut builder = Engine::builder(store.repository)
            .clock(context.clock.clone())
            .apply_surrogates(host.apply_surrogates)
            .without_transactions();
        if let Some(template) = template.filter(|_| host.transactions) {
            builder = builder.transactions(template);
        }
        if let Some(extension) = store.extension.filter(|_| host.extension) {
            builder = builder.extension(extension);
        }
        if host.ids.is_some() {
            builder = builder.ids(context.ids.clone());
        }
        if let Some(known) = host.users.clone() {
            builder = builder.users(people(known));
        }
        if let Some(known) = host.user_search.clone() {
            builder = builder.user_search(people(known));
        }
        if let Some(organisation) = host.organisation.clone() {
            builder = builder.organisation(Arc::new(organisation));
        }
        if let Some(scripts) = host.evaluator.clone() {
            builder =
                builder.evaluator(Arc::new(Expressions { journal: journal.clone(), scripts }));
        }
        builder
    }

    fn with_handlers(&self, mut builder: EngineBuilder) -> EngineBuilder {
        let Self { host, journal, .. } = self;
        if let Some(script) = &host.surrogate_applier {
            builder = builder.surrogate_applier(Scripted::new(journal, "", script));
        }
        for (name, script) in &host.assignment_handlers {
            builder = builder.assignment_handler(name, Scripted::new(journal, name, script));
        }
        for (name, script) in &host.decision_handlers {
            builder = builder.decision_handler(name, Scripted::new(journal, name, script));
        }
        for (name, script) in &host.candidate_handlers {
            builder = builder.candidate_handler(name, Scripted::new(journal, name, script));
        }
        for (name, script) in &host.custom_handlers {
            builder = builder.custom_handler(name, Scripted::new(journal, name, script));
        }
        for (name, script) in &host.named_interceptors {
            builder = builder.named_interceptor(name, Scripted::new(journal, name, script));
        }
        for each in &host.interceptors {
            builder = builder.interceptor(Scripted::participant(journal, each));
        }
        for each in &host.creation_interceptors {
            builder =
                builder.creation_interceptor(each.order, Scripted::participant(journal, each));
        }
        for each in &host.listeners {
            builder = builder.listener(Scripted::participant(journal, each));
        }
        builder
    }

    fn facade(&self, engine: Engine, store: &Store) -> Result<Facade> {
        let mut facade = Facade::new(engine);
        if let Some(codes) = self.host.permissions.clone() {
            facade = facade.with_permissions(Arc::new(Codes(codes)));
        }
        if let Some(metadata) = &self.host.biz_data {
            let tables = store.business.as_ref().ok_or_else(|| lacks("host.bizData"))?.tables();
            let metadata: Result<Vec<_>, _> = metadata.iter().map(TableMeta::deserialize).collect();
            let metadata =
                metadata.map_err(|error| Error::Input(format!("host.bizData: {error}")))?;
            facade =
                facade.with_biz_data(Arc::new(MetaTableReader::new(tables, Arc::new(metadata))));
        }
        Ok(facade)
    }
}

struct Codes(BTreeMap<String, Vec<String>>);

impl PermissionProvider for Codes {
    fn codes(&self, action: &str) -> Vec<String> {
        self.0.get(action).cloned().unwrap_or_default()
    }
}
