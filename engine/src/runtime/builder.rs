use std::sync::Arc;

use super::{Engine, Parts, built_in, registry::Registry};
use crate::{
    expression::BuiltInEvaluator,
    flow::FlowCache,
    spi::{
        AssignmentHandler, CandidateHandler, Clock, CustomHandler, DecisionHandler, Evaluator,
        ExtensionRepository, IdGenerator, Interceptor, Listener, Organisation, Repository,
        SurrogateApplier, SystemClock, Transactions, UserProvider, UserSearch,
    },
};

/// Wires an [`Engine`]. Everything but the repository is optional.
#[must_use]
pub struct EngineBuilder(Parts);

impl EngineBuilder {
    pub(super) fn new(repository: Arc<dyn Repository>) -> Self {
        Self(Parts {
            transactions: repository.transactions(),
            repository,
            extension: None,
            clock: Arc::new(SystemClock::Local),
            ids: None,
            users: None,
            organisation: None,
            user_search: None,
            evaluator: Arc::new(BuiltInEvaluator),
            surrogate_applier: None,
            apply_surrogates: true.into(),
            assignment_handlers: Registry::new("参与者处理器"),
            decision_handlers: Registry::new("决策处理器"),
            candidate_handlers: Registry::new("候选人处理器"),
            custom_handlers: Registry::new("自定义节点处理器"),
            named_interceptors: Registry::new("拦截器"),
            interceptors: Vec::new(),
            creation_interceptors: Vec::new(),
            listeners: Vec::new(),
            flows: FlowCache::default(),
        })
    }

    /// Stores designs and surrogates. With it, surrogates apply to new tasks.
    pub fn extension(mut self, extension: Arc<dyn ExtensionRepository>) -> Self {
        self.0.extension = Some(extension);
        self
    }

    /// Replaces the machine's local clock.
    pub fn clock(mut self, clock: Arc<dyn Clock>) -> Self {
        self.0.clock = clock;
        self
    }

    /// Supplies the ids of the records that the engine saves. By default the repository does.
    pub fn ids(mut self, ids: Arc<dyn IdGenerator>) -> Self {
        self.0.ids = Some(ids);
        self
    }

    /// Replaces the repository's own transaction template.
    pub fn transactions(mut self, transactions: Arc<dyn Transactions>) -> Self {
        self.0.transactions = Some(transactions);
        self
    }

    /// Opens no transactions: each write commits alone, and simultaneous calls can both succeed.
    pub fn without_transactions(mut self) -> Self {
        self.0.transactions = None;
        self
    }

    /// Supplies the `u_*` variables, and the departments that the built-in handlers ask about.
    pub fn users(mut self, users: Arc<dyn UserProvider>) -> Self {
        self.0.users = Some(users);
        self
    }

    /// Supplies leaders and role holders. Without it the handlers that need them assign nobody.
    pub fn organisation(mut self, organisation: Arc<dyn Organisation>) -> Self {
        self.0.organisation = Some(organisation);
        self
    }

    /// Supplies user pickers with people when the flow names no candidates.
    pub fn user_search(mut self, user_search: Arc<dyn UserSearch>) -> Self {
        self.0.user_search = Some(user_search);
        self
    }

    /// Replaces the built-in evaluator for decisions, countersign conditions and highlighting.
    pub fn evaluator(mut self, evaluator: Arc<dyn Evaluator>) -> Self {
        self.0.evaluator = evaluator;
        self
    }

    /// Replaces the lookup of surrogates in the extension repository.
    pub fn surrogate_applier(mut self, applier: Arc<dyn SurrogateApplier>) -> Self {
        self.0.surrogate_applier = Some(applier);
        self
    }

    /// Whether agents join new tasks, as they do by default. See also [`Engine::set_apply_surrogates`].
    pub fn apply_surrogates(self, apply: bool) -> Self {
        self.0.set_apply_surrogates(apply);
        self
    }

    /// Registers a handler for `assignmentHandler`. It replaces a built-in one of the same name.
    pub fn assignment_handler(
        mut self,
        name: impl Into<String>,
        handler: Arc<dyn AssignmentHandler>,
    ) -> Self {
        self.0.assignment_handlers.insert(name.into(), handler);
        self
    }

    /// Registers a handler for a decision's `handleClass`.
    pub fn decision_handler(
        mut self,
        name: impl Into<String>,
        handler: Arc<dyn DecisionHandler>,
    ) -> Self {
        self.0.decision_handlers.insert(name.into(), handler);
        self
    }

    /// Registers a handler for `candidateHandler`.
    pub fn candidate_handler(
        mut self,
        name: impl Into<String>,
        handler: Arc<dyn CandidateHandler>,
    ) -> Self {
        self.0.candidate_handlers.insert(name.into(), handler);
        self
    }

    /// Registers a handler for a custom node's `clazz`.
    pub fn custom_handler(
        mut self,
        name: impl Into<String>,
        handler: Arc<dyn CustomHandler>,
    ) -> Self {
        self.0.custom_handlers.insert(name.into(), handler);
        self
    }

    /// Registers an interceptor for `preInterceptors` and `postInterceptors`.
    pub fn named_interceptor(
        mut self,
        name: impl Into<String>,
        interceptor: Arc<dyn Interceptor>,
    ) -> Self {
        self.0.named_interceptors.insert(name.into(), interceptor);
        self
    }

    /// Adds an interceptor that runs in each phase for which neither the node nor the flow names any.
    pub fn interceptor(mut self, interceptor: Arc<dyn Interceptor>) -> Self {
        self.0.interceptors.push(interceptor);
        self
    }

    /// Adds an interceptor that runs for each new open task once it is stored, lowest `order` first.
    pub fn creation_interceptor(mut self, order: i32, interceptor: Arc<dyn Interceptor>) -> Self {
        self.0.creation_interceptors.push((order, interceptor));
        self
    }

    /// Adds a listener. Listeners hear each event in the order added.
    pub fn listener(mut self, listener: Arc<dyn Listener>) -> Self {
        self.0.listeners.push(listener);
        self
    }

    /// The engine.
    pub fn build(self) -> Engine {
        let mut parts = self.0;
        built_in::register(&mut parts);
        parts.creation_interceptors.sort_by_key(|(order, _)| *order);
        Engine(Arc::new(parts))
    }
}
