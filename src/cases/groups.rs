//! An attribute's cells to groups of cases.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::ages;
use super::cells::is_blank;
use super::columns::Attribute;
use crate::formats::table::parse_number;
use crate::problem::Problem;
use crate::text::{narrowed, one_line, some_of};

/// A column with more distinct numbers than this is a measurement to bin. With fewer, the numbers are codes.
pub(super) const MAX_NUMERIC_CODES: usize = 10;

pub const MAX_GROUPS: usize = 60;

/// Groups of one column that the user has merged, or has left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ChosenGroups {
    pub column: String,
    pub groups: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Grouping {
    pub name: String,
    /// Only groups that have a case: bins and codes in numeric order, then words in alphabetical order.
    pub labels: Vec<String>,
    /// Indexes `labels`. `None` is unknown, which is no group.
    pub group_of_case: Vec<Option<u32>>,
    /// Where each bin after the first starts, when the column was binned.
    pub bin_edges: Option<Vec<f64>>,
}

/// What a cell says, once case, spacing, full-width letters and a closing full stop are set aside.
#[derive(Clone, Debug, PartialEq)]
enum Reading {
    Unknown,
    Number(f64),
    Word(String),
}

fn number(cell: &str) -> Option<f64> {
    // Adding zero turns -0 into 0.
    parse_number(cell).map(|value| value + 0.0)
}

fn read(cell: &str) -> Reading {
    let word = one_line(&narrowed(cell)).to_lowercase();
    let word = word.trim_end_matches('.').to_string();
    if is_blank(&word) {
        return Reading::Unknown;
    }
    number(&word).map_or(Reading::Word(word), Reading::Number)
}

/// Settles the readings that depend on the rest of their column.
fn read_in_column(heading: &str, readings: &mut [Reading]) {
    let words =
        readings.iter().filter_map(|reading| if let Reading::Word(word) = reading { Some(&**word) } else { None });
    let are_ages = ages::are_ages(heading, words);
    let any_number =
        |test: fn(f64) -> bool| readings.iter().any(|reading| matches!(*reading, Reading::Number(v) if test(v)));
    // Among words, `inf` is inferior. In a signed measurement such as refraction, -1 is a value.
    let (is_numeric, is_signed) = (are_ages || any_number(|_| true), any_number(|value| value < 0.0 && value != -1.0));
    let is_infinite =
        |word: &str| word.trim_start_matches(['+', '-']) == "∞" || word.parse().is_ok_and(f64::is_infinite);
    for reading in readings {
        *reading = match reading {
            Reading::Number(-1.0) if !is_signed => Reading::Unknown,
            Reading::Word(word) if is_numeric && is_infinite(word) => Reading::Unknown,
            Reading::Word(word) if are_ages && let Some(years) = ages::in_years(word) => Reading::Number(years),
            _ => continue,
        };
    }
}

/// De-identified tables write the oldest ages as `90+` or `>89`.
fn top_coded(word: &str) -> Option<f64> {
    match word.strip_suffix('+').or_else(|| word.strip_prefix(">=")).or_else(|| word.strip_prefix('≥')) {
        Some(bound) => number(bound.trim()),
        None => number(word.strip_prefix('>')?.trim()).map(|bound| bound + 1.0),
    }
}

/// Columns repeat few spellings, so each is read once.
struct Spellings<'a> {
    /// Each with its count.
    spellings: Vec<(&'a str, usize)>,
    spelling_of_case: Vec<usize>,
    readings: Vec<Reading>,
}

impl<'a> Spellings<'a> {
    fn of(attribute: &'a Attribute) -> Self {
        let mut spelling_index = HashMap::new();
        let mut spellings: Vec<(&str, usize)> = Vec::new();
        let spelling_of_case = (attribute.cells.iter())
            .map(|cell| {
                let index = *spelling_index.entry(cell.as_str()).or_insert(spellings.len());
                if index == spellings.len() {
                    spellings.push((cell, 0));
                }
                spellings[index].1 += 1;
                index
            })
            .collect();
        let mut readings: Vec<Reading> = spellings.iter().map(|(cell, _)| read(cell)).collect();
        read_in_column(&attribute.name, &mut readings);
        Self { spellings, spelling_of_case, readings }
    }
}

/// Each case's number, read as for binning. A word is no number, unless it is like `90+`.
pub fn numbers(attribute: &Attribute) -> Vec<Option<f64>> {
    let Spellings { spelling_of_case, readings, .. } = Spellings::of(attribute);
    let number = |&spelling: &usize| match &readings[spelling] {
        Reading::Unknown => None,
        Reading::Number(value) => Some(*value),
        Reading::Word(word) => top_coded(word),
    };
    spelling_of_case.iter().map(number).collect()
}

pub fn check_group_count(name: &str, count: usize) -> Result<(), Problem> {
    let advice = "Choose a coarser attribute or fewer bins";
    let too_many = || Problem::new(format!("{name:?} forms {count} groups, and the limit is {MAX_GROUPS}. {advice}"));
    if count > MAX_GROUPS { Err(too_many()) } else { Ok(()) }
}

impl Grouping {
    /// Groups a column. Numbers are binned at `bin_edges` when given, and otherwise near their tertiles unless
    /// they look like codes.
    pub fn new(attribute: &Attribute, bin_edges: Option<&[f64]>) -> Self {
        let Spellings { spellings, spelling_of_case, readings } = Spellings::of(attribute);
        let mut numbers: Vec<(f64, usize)> = (readings.iter().zip(&spellings))
            .filter_map(
                |(reading, &(_, count))| if let Reading::Number(v) = reading { Some((*v, count)) } else { None },
            )
            .collect();
        numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut distinct: Vec<f64> = numbers.iter().map(|&(value, _)| value).collect();
        distinct.dedup();
        let bin_edges = match bin_edges {
            Some(edges) if !distinct.is_empty() => Some(sorted_edges(edges.to_vec())),
            _ => (distinct.len() > MAX_NUMERIC_CODES).then(|| tertile_edges(&numbers)),
        };
        let whole = distinct.iter().chain(bin_edges.iter().flatten()).all(|value| value.fract() == 0.0);

        // Numbers sort before words. A group of words is named by its commonest spelling.
        let mut groups: BTreeMap<(usize, &str), (String, usize)> = BTreeMap::new();
        let mut keys = Vec::new();
        for (reading, &(cell, count)) in readings.iter().zip(&spellings) {
            let binned = |value: f64| {
                let edges = bin_edges.as_ref()?;
                let bin = edges.partition_point(|&edge| edge <= value);
                Some(((bin, ""), bin_label(edges, bin, whole)))
            };
            let group = match reading {
                Reading::Unknown => None,
                Reading::Number(value) => binned(*value)
                    .or_else(|| Some(((distinct.partition_point(|other| other < value), ""), value.to_string()))),
                Reading::Word(word) => {
                    top_coded(word).and_then(binned).or_else(|| Some(((usize::MAX, word.as_str()), one_line(cell))))
                }
            };
            keys.push(group.map(|(key, label)| {
                let best = groups.entry(key).or_default();
                if count > best.1 || (count == best.1 && label < best.0) {
                    *best = (label, count);
                }
                key
            }));
        }
        let order: Vec<_> = groups.keys().copied().collect();
        let group_of_spelling: Vec<Option<u32>> =
            keys.iter().map(|key| key.and_then(|key| order.binary_search(&key).ok()).map(|g| g as u32)).collect();
        Self {
            name: attribute.name.clone(),
            labels: groups.into_values().map(|(label, _)| label).collect(),
            group_of_case: spelling_of_case.iter().map(|&spelling| group_of_spelling[spelling]).collect(),
            bin_edges,
        }
    }

    /// The indices of groups, however their names are spelled.
    pub fn find(&self, names: &[String]) -> Result<Vec<usize>, Problem> {
        let find = |name: &String| {
            self.labels.iter().position(|label| label == name || read(label) == read(name)).ok_or_else(|| {
                Problem::new(format!("{:?} has no group {name:?}. Choose from: {}", self.name, some_of(&self.labels)))
            })
        };
        names.iter().map(find).collect()
    }

    /// Each set of `merged` becomes one group, and the cases of `left_out` end up in none.
    pub fn rearranged(self, merged: &[Vec<usize>], left_out: &[usize]) -> Self {
        // Each group goes where the first of its set stood. Sets that share a group become one.
        let mut leader: Vec<usize> = (0..self.labels.len()).collect();
        for set in merged {
            let joined: Vec<usize> = set.iter().map(|&group| leader[group]).collect();
            let first = joined.iter().copied().min().unwrap_or(0);
            leader.iter_mut().filter(|old| joined.contains(old)).for_each(|old| *old = first);
        }
        let mut sets: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for group in (0..leader.len()).filter(|group| !left_out.contains(group)) {
            sets.entry(leader[group]).or_default().push(group);
        }
        let mut new_index = vec![None; leader.len()];
        for (set, index) in sets.values().zip(0..) {
            set.iter().for_each(|&group| new_index[group] = Some(index));
        }
        let label = |set: &Vec<usize>| set.iter().map(|&group| &*self.labels[group]).collect::<Vec<_>>().join(" + ");
        Self {
            labels: sets.values().map(label).collect(),
            group_of_case: self.group_of_case.iter().map(|group| new_index[(*group)? as usize]).collect(),
            ..self
        }
    }

    /// The groups of `self` split by those of `other`. A case unknown in either is unknown.
    pub fn intersect(&self, other: &Self) -> Self {
        let cells: Vec<Option<(u32, u32)>> =
            self.group_of_case.iter().zip(&other.group_of_case).map(|(a, b)| a.zip(*b)).collect();
        let mut occupied: Vec<(u32, u32)> = cells.iter().flatten().copied().collect();
        occupied.sort_unstable();
        occupied.dedup();
        Self {
            name: format!("{} × {}", self.name, other.name),
            labels: (occupied.iter())
                .map(|&(a, b)| format!("{}, {}", self.labels[a as usize], other.labels[b as usize]))
                .collect(),
            group_of_case: (cells.iter())
                .map(|cell| cell.and_then(|cell| occupied.binary_search(&cell).ok()).map(|group| group as u32))
                .collect(),
            bin_edges: None,
        }
    }

    /// The cases of each group, in the order of `labels`.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.labels.len()];
        for (case, group) in self.group_of_case.iter().enumerate() {
            if let Some(group) = group {
                members[*group as usize].push(case);
            }
        }
        members
    }

    pub fn unknown_count(&self) -> usize {
        self.group_of_case.iter().filter(|group| group.is_none()).count()
    }
}

fn sorted_edges(mut edges: Vec<f64>) -> Vec<f64> {
    edges.retain(|edge| edge.is_finite());
    edges.sort_by(f64::total_cmp);
    edges.dedup();
    edges
}

/// Round numbers near the tertiles of sorted (value, count) pairs.
fn tertile_edges(numbers: &[(f64, usize)]) -> Vec<f64> {
    let total: usize = numbers.iter().map(|&(_, count)| count).sum();
    let value_at = |rank: usize| {
        let mut seen = 0;
        let found = numbers.iter().find(|&&(_, count)| {
            seen += count;
            seen > rank
        });
        found.map_or(0.0, |&(value, _)| value)
    };
    let (low, high) = (value_at(total / 3), value_at(total * 2 / 3));
    let spread = if high > low { high - low } else { (value_at(total - 1) - value_at(0)) / 10.0 };
    // Decimal text gives the nearest double to a round number, which multiplying does not.
    let decimal = |digits: f64, exponent: i32| format!("{digits}e{exponent}").parse::<f64>().unwrap_or(0.0);
    let (digit, exponent) = (-12..=12)
        .rev()
        .flat_map(|exponent| [(5.0, exponent), (1.0, exponent)])
        .find(|&(digit, exponent)| decimal(digit, exponent) <= spread / 2.0)
        .unwrap_or((1.0, -12));
    let rounded = |value: f64| decimal((value / decimal(digit, exponent)).round() * digit, exponent) + 0.0;
    let mut edges = sorted_edges(vec![rounded(low), rounded(high)]);
    edges.retain(|&edge| edge > numbers[0].0);
    if edges.is_empty() {
        edges.extend(numbers.iter().map(|&(value, _)| value).find(|&value| value > high));
    }
    edges
}

fn bin_label(edges: &[f64], bin: usize, whole_numbers: bool) -> String {
    match (bin.checked_sub(1).map(|below| edges[below]), edges.get(bin)) {
        (None, None) => "all".into(),
        (None, Some(end)) => format!("under {end}"),
        (Some(start), None) => format!("{start} and over"),
        (Some(start), Some(end)) if whole_numbers && end - start == 1.0 => start.to_string(),
        (Some(start), Some(end)) if whole_numbers => format!("{start} to {}", end - 1.0),
        (Some(start), Some(end)) => format!("{start} to under {end}"),
    }
}
