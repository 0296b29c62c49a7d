//! What the host saw during one case, the engine's log included.

use std::{
    collections::BTreeSet,
    fmt::{self, Write},
    mem,
    sync::{Arc, Mutex},
};

use tracing::{
    Dispatch, Event, Level, Metadata, Subscriber, field::Field, instrument::WithSubscriber,
    level_filters::LevelFilter, span,
};

use super::lock;
use crate::operations::journal::{Entry, EntryKind};

/// Clones share the entries.
#[derive(Clone)]
pub(super) struct Journal(Arc<Pages>);

struct Pages {
    kinds: BTreeSet<EntryKind>,
    entries: Mutex<Vec<Entry>>,
    log: Dispatch,
}

tokio::task_local! {
    static LISTENING: Arc<Listening>;
}

/// Where one call's log goes. Calls that race share a journal, but each has its own cause.
struct Listening {
    journal: Journal,
    cause: Mutex<Option<String>>,
}

impl Journal {
    /// An empty journal. `log` comes from [`engine_log`].
    pub fn new(kinds: BTreeSet<EntryKind>, log: Dispatch) -> Self {
        Self(Arc::new(Pages { kinds, entries: Mutex::default(), log }))
    }

    pub fn records(&self, kind: EntryKind) -> bool {
        self.0.kinds.contains(&kind)
    }

    pub fn note(&self, entry: Entry) {
        if self.records(entry.kind()) {
            lock(&self.0.entries).push(entry);
        }
    }

    pub fn take(&self) -> Vec<Entry> {
        mem::take(&mut lock(&self.0.entries))
    }

    /// Runs `work`, notes the warnings that it logs, and gives the last error that it logs.
    pub async fn listen<T>(&self, work: impl Future<Output = T>) -> (T, Option<String>) {
        let listening = Arc::new(Listening { journal: self.clone(), cause: Mutex::default() });
        let work = work.with_subscriber(self.0.log.clone());
        let value = LISTENING.scope(listening.clone(), work).await;
        (value, lock(&listening.cause).take())
    }
}

/// A subscriber for journals to listen through. Making one visits every call site, so a session keeps its own.
pub(super) fn engine_log() -> Dispatch {
    Dispatch::new(EngineLog)
}

struct EngineLog;

impl Subscriber for EngineLog {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        *metadata.level() <= Level::WARN && metadata.target().starts_with("jeeflow_reference")
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(LevelFilter::WARN)
    }

    fn event(&self, event: &Event<'_>) {
        let Ok(listening) = LISTENING.try_with(Arc::clone) else { return };
        let mut text = String::new();
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            let _infallible = match field.name() {
                "message" => write!(text, "{value:?}"),
                name => write!(text, " {name}={value:?}"),
            };
        });
        match *event.metadata().level() {
            Level::ERROR => *lock(&listening.cause) = Some(text),
            _ => listening.journal.note(Entry::Warning { text }),
        }
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}

    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}

    fn enter(&self, _: &span::Id) {}

    fn exit(&self, _: &span::Id) {}
}
