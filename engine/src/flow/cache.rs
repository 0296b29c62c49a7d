use std::{
    collections::HashMap,
    sync::{Arc, PoisonError, RwLock},
};

use super::Flow;
use crate::{
    Result,
    model::{Define, Id},
};

/// How much flow text the cache stands for before it drops entries.
const CAPACITY_BYTES: usize = 16 << 20;

/// Parsed flows. An entry answers only for the very content it was parsed from, because a redeploy,
/// perhaps by another engine, keeps a definition's id and version.
#[derive(Default)]
pub(crate) struct FlowCache(RwLock<Entries>);

#[derive(Default)]
struct Entries {
    by_define: HashMap<Id, (Arc<str>, Arc<Flow>)>,
    bytes: usize,
}

impl FlowCache {
    pub fn get(&self, define: &Define) -> Result<Arc<Flow>> {
        if let Some((content, flow)) =
            self.0.read().unwrap_or_else(PoisonError::into_inner).by_define.get(&define.id)
            && (Arc::ptr_eq(content, &define.content) || *content == define.content)
        {
            return Ok(flow.clone());
        }
        let flow = Arc::new(Flow::parse(&define.content)?);
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(define, flow.clone());
        Ok(flow)
    }
}

impl Entries {
    fn insert(&mut self, define: &Define, flow: Arc<Flow>) {
        self.remove(define.id);
        self.bytes += define.content.len();
        // Hash order makes this random eviction, which needs no bookkeeping on a hit.
        while self.bytes > CAPACITY_BYTES
            && let Some(&victim) = self.by_define.keys().next()
        {
            self.remove(victim);
        }
        self.by_define.insert(define.id, (define.content.clone(), flow));
    }

    fn remove(&mut self, id: Id) {
        if let Some((content, _)) = self.by_define.remove(&id) {
            self.bytes -= content.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn define(id: i64, name: &str) -> Define {
        let content = format!(r#"{{"name":"{name}","nodes":[{{"id":"s","type":"start"}}]}}"#);
        Define { id: Id(id), content: content.into(), ..Define::default() }
    }

    #[test]
    fn parses_again_only_when_the_content_changes() {
        let cache = FlowCache::default();
        let first = cache.get(&define(1, "old")).unwrap();
        assert!(Arc::ptr_eq(&first, &cache.get(&define(1, "old")).unwrap()));
        assert_eq!(cache.get(&define(1, "new")).unwrap().name.as_deref(), Some("new"));
    }

    #[test]
    fn stays_within_its_capacity() {
        let (cache, name) = (FlowCache::default(), "x".repeat(1_000_000));
        for id in 1..=20 {
            cache.get(&define(id, &name)).unwrap();
        }
        assert_eq!(cache.0.read().unwrap().by_define.len(), 16);
    }
}
