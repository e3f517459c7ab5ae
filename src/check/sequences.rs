//! Ways to cut up a sequence, which the readers and the rules share.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;

/// Cuts a sequence wherever an item repeats one since the last cut: `a b a b c` gives `0..2` and `2..5`.
///
/// This is how a spanning label's extent is found once its span is lost.
pub(super) fn runs<T: Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<Range<usize>> {
    let mut seen = HashSet::new();
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (index, item) in items.into_iter().enumerate() {
        match runs.last_mut() {
            Some(run) if !seen.contains(&item) => run.end = index + 1,
            _ => {
                seen.clear();
                runs.push(index..index + 1);
            }
        }
        seen.insert(item);
    }
    runs
}

/// Groups items by a key, in the order that each key first appears.
pub(super) fn gather<T, K: Eq + Hash>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let (mut indices, mut gathered) = (HashMap::new(), Vec::<Vec<T>>::new());
    for item in items {
        let index = *indices.entry(key(&item)).or_insert(gathered.len());
        gathered.resize_with(gathered.len().max(index + 1), Vec::new);
        gathered[index].push(item);
    }
    gathered
}

/// Each item once, in the order that it first appears.
pub(super) fn distinct<T: Eq + Hash + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

/// The item, if there is exactly one.
pub(super) fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}
