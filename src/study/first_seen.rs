//! Numbers things in the order in which they first appear.

use std::collections::HashMap;
use std::hash::Hash;

pub struct FirstSeen<Key, Item = String> {
    numbers: HashMap<Key, usize>,
    pub items: Vec<Item>,
}

impl<Key: Eq + Hash, Item> FirstSeen<Key, Item> {
    pub fn new() -> Self {
        Self { numbers: HashMap::new(), items: Vec::new() }
    }

    /// `item` is called for a new key only.
    pub fn number(&mut self, key: Key, item: impl FnOnce() -> Item) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.items.push(item());
            self.items.len() - 1
        })
    }
}
