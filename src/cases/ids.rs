//! Matches two lists of ids. A match is made only where it is the only one possible, and never by position.

use std::cell::OnceCell;
use std::collections::HashMap;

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
    /// It could be any of these, or another id could equally be the one.
    Ambiguous(Vec<usize>),
    None,
}

impl IdMatch {
    pub fn index(&self) -> Option<usize> {
        match *self {
            Self::Exact(index) | Self::Loose(index) => Some(index),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    OneToOne,
    /// A patient's row may serve both `002OD` and `002OS`.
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

/// The keys of a list, without a last word that every id has, such as the `_unet` of `case1_unet`.
fn keys_of(ids: &[&str]) -> Vec<Key> {
    let tag = ids.first().and_then(|id| Some(&id[id.rfind(is_separator)?..])).filter(|tag| {
        let word = &tag[1..];
        ids.len() > 1
            && word.len() > 2
            && word.chars().all(char::is_alphabetic)
            && !is_side_word(&word.to_lowercase())
            && ids.iter().all(|id| id.ends_with(tag))
    });
    ids.iter().map(|id| Key::new(&id[..id.len() - tag.map_or(0, str::len)])).collect()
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
        let (keys, other_keys) = (self.keys.get_or_init(|| keys_of(&self.ids)), keys_of(others));

        // Those already taken count here, so that `07` is refused beside a `7`.
        let mut by_key: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, key) in other_keys.iter().enumerate() {
            by_key.entry((&key.numbers, &key.letters)).or_default().push(index);
        }
        let same_key = |key: &Key| {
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
        settle(&mut matches, keys, sharing, resembling);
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
