//! Matches two lists of ids. A match is made only where it is the only one possible, and never by position.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use super::words::{is_filler, is_separator, is_side_word, words};
use crate::formats::{FileKind, kind, stem};
use crate::text::path::file_name;

/// More ids than this with the same numbers are told apart by their letters alone, so loose matching leaves them.
const MAX_LOOSE_CANDIDATES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IdMatch {
    Exact(usize),
    /// Spelled differently, as `0027018` and `27018.0`, or `RET002OD` and `002OD`.
    Loose(usize),
    /// The start of the id, as `sub-01` is of `sub-01_T2w`. Other ids may have the same partner.
    Leading(usize),
    /// It could be any of these, or another id could equally be the one.
    Ambiguous(Vec<usize>),
    None,
}

impl IdMatch {
    pub fn index(&self) -> Option<usize> {
        match *self {
            Self::Exact(index) | Self::Loose(index) | Self::Leading(index) => Some(index),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    OneToOne,
    /// A patient's row may serve both `002OD` and `002OS`, and every id that starts with the patient's.
    BetweenSides,
}

/// An id without its spelling: case, separators, leading zeros and words such as `mask`.
struct Key {
    /// Each followed by a space.
    numbers: String,
    /// With a space where each number stands.
    letters: String,
    /// How many bytes of `letters` are a last word such as `OD` or `left`.
    side_len: usize,
}

impl Key {
    fn new(id: &str) -> Self {
        let id = if kind(id) == FileKind::Mask { stem(id.rsplit('\\').next().map_or(id, file_name)) } else { id };
        // A spreadsheet's way of writing a whole number.
        let id = id.strip_suffix(".0").filter(|whole| whole.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or(id);
        let mut key = Self { numbers: String::new(), letters: String::new(), side_len: 0 };
        for word in words(id).iter().filter(|word| !is_filler(word)) {
            key.side_len = if is_side_word(word) { word.len() } else { 0 };
            if word.starts_with(|character: char| character.is_ascii_digit()) {
                key.numbers.extend([word.trim_start_matches('0'), " "]);
                key.letters.push(' ');
            } else {
                key.letters.push_str(word);
            }
        }
        key
    }

    fn without_side(&self) -> &str {
        &self.letters[..self.letters.len() - self.side_len]
    }

    /// Whether one only adds to the other's start or end. So `train_1` is not `test_1`, nor `2OD` `2OS`.
    fn resembles(&self, other: &Self) -> bool {
        let (a, b) = (&self.letters, &other.letters);
        !self.numbers.is_empty() && (a.contains(b) || b.contains(a))
    }
}

/// The keys of an id's starts, the longest first. Each ends at a separator, so `case1` does not start `case10`.
fn leading_keys(id: &str) -> impl Iterator<Item = Key> {
    let starts = id.rmatch_indices(is_separator).map(|(end, _)| Key::new(&id[..end]));
    starts.filter(|key| !key.letters.is_empty())
}

/// The keys of a list, without a last word that its ids have in common, such as the `_unet` of `case1_unet`.
///
/// A table may hold a stray id without that word, which must not change how its other rows are read.
fn keys_of<'a>(ids: &[&'a str], may_have_strays: bool) -> Vec<Key> {
    let tag_of = |id: &&'a str| {
        let tag = &id[id.rfind(is_separator)?..];
        let word = &tag[1..];
        (word.len() > 2 && word.chars().all(char::is_alphabetic) && !is_side_word(&word.to_lowercase())).then_some(tag)
    };
    let stray_count = if may_have_strays && ids.len() > 2 { ids.len().div_ceil(10) } else { 0 };
    let is_common = |tag: &&str| ids.len() > 1 && ids.iter().filter(|id| !id.ends_with(tag)).count() <= stray_count;
    let tags: BTreeSet<&str> = ids.iter().take(stray_count.min(MAX_LOOSE_CANDIDATES) + 1).filter_map(tag_of).collect();
    let tag = tags.into_iter().find(is_common).unwrap_or("");
    ids.iter().map(|id| Key::new(id.strip_suffix(tag).unwrap_or(id))).collect()
}

/// The ids to find partners for. They must be distinct.
pub struct IdMatcher<'a> {
    ids: Vec<&'a str>,
    keys: OnceCell<Vec<Key>>,
}

impl<'a> IdMatcher<'a> {
    pub fn new(ids: impl IntoIterator<Item = &'a str>) -> Self {
        Self { ids: ids.into_iter().collect(), keys: OnceCell::new() }
    }

    /// For each id, its partner among `others`, which must be distinct too.
    pub fn find(&self, others: &[&str], sharing: Sharing) -> Vec<IdMatch> {
        let index_of: HashMap<&str, usize> = others.iter().zip(0..).map(|(&id, index)| (id, index)).collect();
        let exact = |id: &&str| index_of.get(id).map_or(IdMatch::None, |&index| IdMatch::Exact(index));
        let mut matches: Vec<IdMatch> = self.ids.iter().map(exact).collect();
        if !matches.contains(&IdMatch::None) {
            return matches;
        }
        let keys = self.keys.get_or_init(|| keys_of(&self.ids, false));
        let other_keys = keys_of(others, sharing != Sharing::OneToOne);

        // Those already taken count here, so that `07` is refused beside a `7`.
        let mut by_key: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, key) in other_keys.iter().enumerate() {
            by_key.entry((&key.numbers, &key.letters)).or_default().push(index);
        }
        let same_key = |key: &Key| -> Vec<usize> {
            let found = by_key.get(&(&key.numbers, &key.letters)).into_iter().flatten();
            found.copied().take(MAX_LOOSE_CANDIDATES).collect()
        };
        settle(&mut matches, keys, Sharing::OneToOne, same_key);

        let mut is_taken = vec![false; others.len()];
        matches.iter().filter_map(IdMatch::index).for_each(|index| is_taken[index] = true);
        let mut by_numbers: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, key) in other_keys.iter().enumerate().filter(|&(index, _)| !is_taken[index]) {
            by_numbers.entry(&key.numbers).or_default().push(index);
        }
        let resembling = |key: &Key| {
            let found = by_numbers.get(key.numbers.as_str()).filter(|found| found.len() <= MAX_LOOSE_CANDIDATES);
            found.into_iter().flatten().copied().filter(|&index| key.resembles(&other_keys[index])).collect()
        };
        let unmatched: Vec<usize> = (0..matches.len()).filter(|&id| matches[id] == IdMatch::None).collect();
        settle(&mut matches, keys, sharing, resembling);

        for id in unmatched.into_iter().filter(|_| sharing != Sharing::OneToOne) {
            let longest = leading_keys(self.ids[id]).map(|key| same_key(&key)).find(|found| !found.is_empty());
            match (longest.as_deref(), &matches[id]) {
                (None, _) | (_, IdMatch::Loose(_)) => {}
                (Some(&[only]), _) => matches[id] = IdMatch::Leading(only),
                (Some(several), _) => matches[id] = IdMatch::Ambiguous(several.into()),
            }
        }
        matches
    }
}

/// Gives each unmatched id its one candidate, unless another id has a claim on that.
fn settle(matches: &mut [IdMatch], keys: &[Key], sharing: Sharing, candidates: impl Fn(&Key) -> Vec<usize>) {
    let mut claims: HashMap<usize, Vec<usize>> = HashMap::new();
    let mut wishes = Vec::new();
    for (id, found) in matches.iter().enumerate() {
        let wanted = if *found == IdMatch::None { candidates(&keys[id]) } else { Vec::new() };
        for other in wanted.iter().copied().chain(found.index()) {
            claims.entry(other).or_default().push(id);
        }
        wishes.push(wanted);
    }
    let may_share = |a: &Key, b: &Key| {
        sharing == Sharing::BetweenSides && a.without_side() == b.without_side() && a.letters != b.letters
    };
    for (id, wanted) in wishes.into_iter().enumerate() {
        matches[id] = match wanted[..] {
            [] => continue,
            [only] if claims[&only].iter().all(|&rival| rival == id || may_share(&keys[id], &keys[rival])) => {
                IdMatch::Loose(only)
            }
            _ => IdMatch::Ambiguous(wanted),
        };
    }
}
