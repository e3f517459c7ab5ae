//! What a printed number stands for, once its scale and its decimals are worked out from its neighbours.

use std::collections::HashMap;

use super::{Score, Subject};
use crate::check::heading::Statistic;
use crate::check::number::{Interval, PrintedNumber};

#[derive(Clone, Copy, Debug)]
pub(in crate::check) struct Value {
    /// A share is on the 0 to 1 scale, however it was printed.
    pub exact: f64,
    pub range: Interval,
    /// 100 for a share in percent, else 1.
    pub scale: f64,
    pub decimals: usize,
}

impl Value {
    /// Another number on this one's scale, with more decimals.
    pub fn format(self, number: f64, extra_decimals: usize) -> String {
        format!("{:.*}", self.decimals.min(8) + extra_decimals, number * self.scale)
    }

    /// This value minus another, with its sign.
    pub fn format_difference(self, other: f64) -> String {
        format!("{:+.*}", self.decimals.min(8) + 1, (self.exact - other) * self.scale)
    }

    pub fn format_range(self, range: Interval) -> String {
        format!("{} to {}", self.format(range.low, 1), self.format(range.high, 1))
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.format(self.exact, 0))
    }
}

/// A spreadsheet writes 0.8600 as 0.86. Read as two decimals it would hide what the printed table shows, so where no
/// number ends in zero and about one in ten is short, a short one gets the decimals of both its row and its column.
pub(super) fn restore_zeros(scores: &[Score], numbers: &mut [Option<PrintedNumber>]) -> bool {
    const FEWEST_NUMBERS: usize = 20;
    let kind = |score: &Score| score.subject.quantity.metric.map(|metric| metric.is_share);
    let lines = |score: &Score| [(true, score.place.row, kind(score)), (false, score.place.column, kind(score))];
    let mut longest = HashMap::new();
    for (score, number) in scores.iter().zip(&*numbers).filter_map(|(score, number)| Some((score, (*number)?))) {
        for line in lines(score) {
            longest.entry(line).and_modify(|most| *most = number.decimals.max(*most)).or_insert(number.decimals);
        }
    }
    let full = |score: &Score| lines(score).iter().filter_map(|line| longest.get(line).copied()).min().unwrap_or(0);
    let printed = || scores.iter().zip(&*numbers).filter_map(|(score, number)| Some((full(score), (*number)?)));
    let short = printed().filter(|(full, number)| number.decimals < *full).count();
    let total = printed().count();
    if short == 0 || total < FEWEST_NUMBERS || short * 4 > total || printed().any(|(_, number)| number.ends_in_zero) {
        return false;
    }
    for (score, number) in scores.iter().zip(numbers) {
        number.iter_mut().for_each(|number| number.decimals = full(score));
    }
    true
}

/// A share is in percent if most numbers of its quantity exceed 1, or all the shares of its row or column do.
pub(super) fn set_values(scores: &mut [Score], numbers: &[Option<PrintedNumber>]) {
    #[derive(PartialEq, Eq, Hash)]
    enum Among {
        Quantity(Option<&'static str>, Statistic),
        Row(u32),
        Column(u32),
    }
    let is_share = |score: &Score| score.subject.quantity.metric.is_some_and(|metric| metric.is_share);
    let sets = |Score { subject: Subject { quantity, .. }, place, .. }: &Score| {
        let quantity = Among::Quantity(quantity.metric.map(|metric| metric.name), quantity.statistic);
        [quantity, Among::Row(place.row), Among::Column(place.column)]
    };
    let mut tallies: HashMap<Among, (usize, usize)> = HashMap::new();
    let is_level =
        |score: &Score| is_share(score) && !matches!(score.subject.quantity.statistic, Statistic::Summary(_));
    for (score, number) in scores.iter().zip(numbers).filter(|(score, _)| is_level(score)) {
        for (set, number) in sets(score).into_iter().filter_map(|set| Some((set, (*number)?))) {
            let (above_one, all) = tallies.entry(set).or_default();
            *above_one += usize::from(number.value > 1.0);
            *all += 1;
        }
    }
    for (score, number) in scores.iter_mut().zip(numbers) {
        let Some(number) = number else { continue };
        let [quantity, row, column] = sets(score).map(|set| tallies.get(&set).copied().unwrap_or_default());
        let stands_out =
            |wanted: fn(usize) -> usize| [row, column].iter().any(|&(above, all)| all > 1 && above == wanted(all));
        let percent = match quantity.0 * 2 > quantity.1 {
            true => !stands_out(|_| 0) || number.value > 1.0 || number.decimals < 3,
            false => stands_out(|all| all),
        };
        let scale = if is_level(score) && (percent || number.percent_sign) { 100.0 } else { 1.0 };
        // Digits beyond single precision depend on how the sums were done.
        let half_width = (number.half_step() / scale).max(5e-7);
        let exact = number.value / scale;
        score.value =
            Some(Value { exact, range: Interval::around(exact, half_width), scale, decimals: number.decimals.into() });
    }
}
