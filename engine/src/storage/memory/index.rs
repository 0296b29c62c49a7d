//! The two shapes of secondary index.

use std::{
    borrow::Borrow,
    collections::{BTreeMap, btree_map::Entry},
    hash::Hash,
};

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::model::Id;

/// Whether a row is entering or leaving the indexes.
#[derive(Clone, Copy)]
pub(super) enum Change {
    Add,
    Remove,
}

/// Sorted entries, each with a count: legacy rows can repeat one, and so does an update in progress.
type Counted<V> = BTreeMap<V, u32>;

fn count<V: Ord>(entries: &mut Counted<V>, change: Change, value: V) {
    match (change, entries.entry(value)) {
        (Change::Add, entry) => *entry.or_default() += 1,
        (Change::Remove, Entry::Occupied(entry)) if *entry.get() == 1 => {
            entry.remove();
        }
        (Change::Remove, entry) => {
            entry.and_modify(|count| *count -= 1);
        }
    }
}

/// The ids of the few rows that refer to a parent row. An update in progress repeats one.
#[derive(Default)]
pub(super) struct ByParent(HashMap<Id, SmallVec<[Id; 2]>>);

impl ByParent {
    pub fn apply(&mut self, change: Change, parent: Id, child: Id) {
        let children = self.0.entry(parent).or_default();
        // Ids rise, so the place is nearly always at the end.
        match (change, children.binary_search(&child)) {
            (Change::Add, Ok(place) | Err(place)) => children.insert(place, child),
            (Change::Remove, Ok(place)) => drop(children.remove(place)),
            (Change::Remove, Err(_)) => {}
        }
        if children.is_empty() {
            self.0.remove(&parent);
        }
    }

    /// The children of `parent`, least first.
    pub fn of(&self, parent: Id) -> impl DoubleEndedIterator<Item = Id> {
        self.0.get(&parent).map_or(&[][..], SmallVec::as_slice).iter().copied()
    }
}

/// Sorted entries under a key, of which there may be very many.
#[derive(Default)]
pub(super) struct ByKey<K, V = Id> {
    keys: HashMap<K, Counted<V>>,
    none: Counted<V>,
}

pub(super) type ByName<V = Id> = ByKey<String, V>;

impl<K: Hash + Eq, V: Ord + Copy> ByKey<K, V> {
    pub fn apply<Q>(&mut self, change: Change, key: &Q, value: V)
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        match self.keys.get_mut(key) {
            Some(entries) => count(entries, change, value),
            None => count(self.keys.entry(key.to_owned()).or_default(), change, value),
        }
    }

    /// The entries under `key`, greatest first.
    pub fn of<'a, Q>(
        &'a self,
        key: &Q,
    ) -> impl ExactSizeIterator<Item = V> + Clone + use<'a, K, V, Q>
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ?Sized,
    {
        self.keys.get(key).unwrap_or(&self.none).keys().rev().copied()
    }
}
