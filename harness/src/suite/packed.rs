//! JSON that waits as text until its case runs. As a tree it would take ten times the memory.

use std::{cell::RefCell, collections::HashSet, sync::Arc};

use serde::Deserialize;
use serde_json::Value;

/// One JSON value. Clones share the text.
#[derive(Clone)]
pub(crate) struct Packed(Arc<str>);

impl Packed {
    pub fn new(value: &Value) -> Self {
        Self(value.to_string().into())
    }

    pub fn unpack(&self) -> Value {
        let mut text = serde_json::Deserializer::from_str(&self.0);
        // Compiling has bounded the depth, though more loosely than serde_json would.
        text.disable_recursion_limit();
        Value::deserialize(&mut text).expect("the text was written from a value")
    }
}

/// Packs equal values once, since the cases of a file share most of their steps.
#[derive(Default)]
pub(super) struct Packer(RefCell<HashSet<Arc<str>>>);

impl Packer {
    pub fn pack(&self, value: &Value) -> Packed {
        let (mut known, Packed(text)) = (self.0.borrow_mut(), Packed::new(value));
        Packed(known.get(&text).cloned().unwrap_or_else(|| {
            known.insert(Arc::clone(&text));
            text
        }))
    }
}
