//! The two shapes of secondary index.

use std::collections::{BTreeMap, HashMap, btree_map::Entry};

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

/// The ids of the rows that refer to a parent row.
#[derive(Default)]
pub(super) struct ByParent(Counted<(Id, Id)>);

impl ByParent {
    pub fn apply(&mut self, change: Change, parent: Id, child: Id) {
        count(&mut self.0, change, (parent, child));
    }

    /// The children of `parent`, least first.
    pub fn of(&self, parent: Id) -> impl DoubleEndedIterator<Item = Id> {
        self.0.range((parent, Id(i64::MIN))..=(parent, Id(i64::MAX))).map(|(&(_, child), _)| child)
    }
}

/// Sorted entries under a name.
#[derive(Default)]
pub(super) struct ByName<V = Id> {
    names: HashMap<String, Counted<V>>,
    none: Counted<V>,
}

impl<V: Ord + Copy> ByName<V> {
    pub fn apply(&mut self, change: Change, name: &str, value: V) {
        match self.names.get_mut(name) {
            Some(entries) => count(entries, change, value),
            None => count(self.names.entry(name.to_owned()).or_default(), change, value),
        }
    }

    /// The entries under `name`, greatest first.
    pub fn of<'a>(&'a self, name: &str) -> impl ExactSizeIterator<Item = V> + Clone + use<'a, V> {
        self.names.get(name).unwrap_or(&self.none).keys().rev().copied()
    }
}
