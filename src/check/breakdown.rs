//! One method's score on one metric, broken down by the groups of one attribute, with their sizes where known.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::heading::Statistic;
use super::scores::{Cases, Score, Series, Subject, TableScores, Value};
use super::sequences::gather;
use super::vocabulary::key;
use crate::metrics::names::NamedMetric;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct GivenSize {
    pub group: String,
    pub count: u32,
}

/// The numbers of cases behind a table. They apply wherever they name every group of an attribute.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct GroupSizes {
    /// An index into the tables. `None` for every table.
    pub table: Option<u32>,
    /// Empty for every block. A structure that some cases lack has sizes of its own.
    pub block: String,
    pub groups: Vec<GivenSize>,
    /// The cases that count in Overall and in no group.
    pub ungrouped: u32,
}

#[derive(Debug, thiserror::Error)]
#[error("\"{0}\" is not a group with its size. Write sizes as Male=771,Female=1229,unknown=18")]
pub struct BadSize(String);

impl std::str::FromStr for GroupSizes {
    type Err = BadSize;

    /// Reads `Male=771,Female=1229,unknown=18`, with `Cup:` in front for one block.
    fn from_str(text: &str) -> Result<Self, BadSize> {
        let (block, list) = text.split_once(':').filter(|(block, _)| !block.contains('=')).unwrap_or(("", text));
        let mut sizes = Self { block: block.trim().to_owned(), ..Self::default() };
        for item in list.split(',') {
            let parsed =
                item.rsplit_once('=').and_then(|(group, count)| Some((group.trim(), count.trim().parse().ok()?)));
            match parsed.map(|(group, count)| (Cases::named(group), count)) {
                Some((Cases::Group(group), count)) => sizes.groups.push(GivenSize { group, count }),
                Some((Cases::Ungrouped, count)) => sizes.ungrouped = count,
                _ => return Err(BadSize(item.to_owned())),
            }
        }
        Ok(sizes)
    }
}

/// A score that has a value.
#[derive(Clone, Copy)]
pub(super) struct Known<'a> {
    pub score: &'a Score,
    pub value: Value,
}

impl Score {
    pub(super) fn known(&self) -> Option<Known<'_>> {
        self.value.map(|value| Known { score: self, value })
    }
}

impl Known<'_> {
    pub fn group(&self) -> &str {
        self.score.subject.cases.name()
    }
}

pub(super) struct Sizes {
    /// One for each of the breakdown's groups.
    pub groups: Vec<u32>,
    pub ungrouped: u32,
    /// They count cases that lack the structure too, so fewer may be behind each mean.
    pub are_ceilings: bool,
}

pub(super) struct Breakdown<'a> {
    pub series: &'a Series,
    pub attribute: &'a str,
    pub metric: &'static NamedMetric,
    pub overall: Option<Known<'a>>,
    pub equity_scaled: Option<Known<'a>>,
    pub groups: Vec<Known<'a>>,
    /// The mean of the cases in no group, where the table prints it.
    pub ungrouped: Option<Known<'a>>,
    /// A group that may have cases has no value.
    pub lacks_a_group: bool,
    pub sizes: Option<Sizes>,
    /// Which of the user's sizes name its groups.
    pub given_sizes: Option<usize>,
}

/// Sizes that the table prints, by block, method, attribute and group.
struct PrintedSizes<'a>(HashMap<(&'a str, &'a str, &'a str, &'a Cases), u32>);

impl<'a> PrintedSizes<'a> {
    fn new(sizes: &'a [(Subject, u32)]) -> Self {
        let place = |it: &'a Subject| (&*it.series.block, &*it.series.method, &*it.attribute, &it.cases);
        Self(sizes.iter().map(|(subject, size)| (place(subject), *size)).collect())
    }

    fn get(&self, series: &Series, attribute: &str, cases: &Cases) -> Option<u32> {
        let (block, method) = (series.block.as_str(), series.method.as_str());
        let mut scopes = [(block, method), (block, ""), ("", method), ("", "")].into_iter();
        scopes.find_map(|(block, method)| {
            [attribute, ""].into_iter().find_map(|attribute| self.0.get(&(block, method, attribute, cases)).copied())
        })
    }

    fn of(&self, series: &Series, attribute: &str, groups: &[&Score]) -> Option<Sizes> {
        let size = |score: &&Score| self.get(series, attribute, &score.subject.cases);
        let groups: Vec<_> = groups.iter().map(size).collect::<Option<_>>()?;
        let grouped = groups.iter().try_fold(0_u32, |sum, size| sum.checked_add(*size))?;
        let ungrouped = match self.get(series, attribute, &Cases::Overall) {
            Some(total) => total.checked_sub(grouped)?,
            None => self.get(series, attribute, &Cases::Ungrouped).unwrap_or(0),
        };
        Some(Sizes { groups, ungrouped, are_ceilings: false })
    }
}

fn given_sizes(given: &[(usize, &GroupSizes)], series: &Series, groups: &[&Score]) -> Option<(usize, Sizes)> {
    let applies = |&(index, sizes): &(usize, &GroupSizes)| {
        let counts: HashMap<_, _> = sizes.groups.iter().map(|size| (key(&size.group), size.count)).collect();
        let count = |score: &&Score| counts.get(&key(score.subject.cases.name())).copied();
        let counted: Vec<_> = groups.iter().map(count).collect::<Option<_>>()?;
        // The cases of a group that the table leaves out still count in Overall.
        let unprinted = counts
            .values()
            .map(|&n| u64::from(n))
            .sum::<u64>()
            .saturating_sub(counted.iter().map(|&n| u64::from(n)).sum());
        let ungrouped = sizes.ungrouped.saturating_add(unprinted.try_into().unwrap_or(u32::MAX));
        Some((index, Sizes { groups: counted, ungrouped, are_ceilings: false }))
    };
    let for_block = |block: String| given.iter().filter(move |(_, sizes)| key(&sizes.block) == block);
    for_block(key(&series.block)).chain(for_block(String::new())).find_map(applies)
}

/// `omits_absent` says that the means leave out cases that lack the structure.
pub(super) fn breakdowns<'a>(
    table: &'a TableScores,
    given: &[(usize, &GroupSizes)],
    omits_absent: bool,
) -> Vec<Breakdown<'a>> {
    let printed = PrintedSizes::new(&table.sizes);
    let is_level = |score: &&Score| !matches!(score.subject.quantity.statistic, Statistic::Summary(_));
    let mut found = Vec::new();
    for scores in gather(table.scores.iter().filter(is_level), |it| (&it.subject.series, it.subject.quantity.metric)) {
        let Subject { series, quantity, .. } = &scores[0].subject;
        let Some(metric) = quantity.metric else { continue };
        let is_scaled = |score: &&Score| score.subject.quantity.statistic == Statistic::EquityScaled;
        let (scaled, means): (Vec<_>, Vec<_>) = scores.iter().copied().partition(is_scaled);
        let (overalls, grouped): (Vec<_>, Vec<_>) =
            means.into_iter().partition(|it| it.subject.cases == Cases::Overall);
        let by_attribute = |scores: &[&'a Score]| -> HashMap<_, _> {
            scores.iter().filter_map(|score| Some((key(&score.subject.attribute), score.known()?))).collect()
        };
        let (any_overall, any_scaled) =
            (overalls.iter().find_map(|it| it.known()), scaled.iter().find_map(|it| it.known()));
        let (overalls, scaled) = (by_attribute(&overalls), by_attribute(&scaled));
        let attributes = gather(grouped, |score| key(&score.subject.attribute));
        let is_alone = attributes.len() == 1;
        for scores in attributes {
            let attribute = scores[0].subject.attribute.as_str();
            let (ungrouped, groups): (Vec<_>, Vec<_>) =
                scores.into_iter().partition(|it| it.subject.cases == Cases::Ungrouped);
            let (given_sizes, sizes) = given_sizes(given, series, &groups).unzip();
            let mut sizes = sizes.or_else(|| {
                printed.of(series, attribute, &groups).map(|it| Sizes { are_ceilings: omits_absent, ..it })
            });
            let is_empty = |index: usize| sizes.as_ref().is_some_and(|sizes| sizes.groups[index] == 0);
            let lacks_a_group = groups.iter().enumerate().any(|(index, it)| it.value.is_none() && !is_empty(index));
            if let Some(sizes) = &mut sizes {
                let mut groups = groups.iter();
                sizes.groups.retain(|_| groups.next().is_some_and(|score| score.value.is_some()));
            }
            found.push(Breakdown {
                series,
                attribute,
                metric,
                overall: overalls.get(&key(attribute)).copied().or(any_overall),
                equity_scaled: scaled
                    .get(&key(attribute))
                    .copied()
                    .or(any_scaled.filter(|_| is_alone && scaled.len() == 1)),
                groups: groups.iter().filter_map(|score| score.known()).collect(),
                ungrouped: ungrouped.first().and_then(|score| score.known()),
                lacks_a_group,
                given_sizes,
                sizes: sizes.filter(|sizes| !lacks_a_group && sizes.groups.iter().any(|&size| size > 0)),
            });
        }
    }
    found
}
