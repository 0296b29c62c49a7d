//! The calls that sequences are made of. In `moves.json`, `"@pool"` stands for one of that pool's values,
//! plainest first, so that shrinking a pick towards zero tames it.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;
use serde_json::Value;

pub(super) static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    serde_json::from_str(include_str!("moves.json")).expect("the fuzz tests read this file")
});

pub(super) type Pools = BTreeMap<String, Vec<Value>>;

#[derive(Deserialize)]
pub(super) struct Grammar {
    pools: Pools,
    /// The set-up of a sequence that runs a flow.
    pub opening: Vec<Value>,
    pub storage: Vec<Move>,
    pub facade: Vec<Move>,
    pub invariants: Vec<Invariant>,
}

/// A call, after any steps that look up its arguments.
#[derive(Debug, Deserialize)]
pub(super) struct Move {
    pub weight: usize,
    pub steps: Vec<Value>,
}

/// A step that must pass after any sequence.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Invariant {
    pub rule: String,
    /// It holds only if the facade alone drives a flow that can always go on.
    #[serde(default)]
    pub needs_progress: bool,
    pub step: Value,
}

/// `template` with each pool replaced by the value that the next pick chooses, or its first when picks run out.
pub(super) fn fill(
    template: &Value,
    flow_pools: &Pools,
    picks: &mut impl Iterator<Item = u8>,
) -> Value {
    match template {
        Value::String(text) => {
            let name = text.strip_prefix('@').unwrap_or_default();
            let mut choose =
                |pool: &'_ [Value]| usize::from(picks.next().unwrap_or(0)) * pool.len() / 256;
            match (flow_pools.get(name), GRAMMAR.pools.get(name)) {
                // A flow's own text is never a template.
                (Some(pool), _) => pool[choose(pool)].clone(),
                (None, Some(pool)) => fill(&pool[choose(pool)], flow_pools, picks),
                (None, None) => template.clone(),
            }
        }
        Value::Array(elements) => {
            elements.iter().map(|element| fill(element, flow_pools, picks)).collect()
        }
        Value::Object(object) => object
            .iter()
            .map(|(key, member)| (key.clone(), fill(member, flow_pools, picks)))
            .collect(),
        other => other.clone(),
    }
}
