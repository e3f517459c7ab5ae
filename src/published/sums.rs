//! Rows and columns that add up the others, as a spreadsheet's last row does.
//!
//! `Total` heads the mean over all cases as well, and `Sum` may name a method, so the arithmetic decides.

use std::collections::BTreeSet;

use super::number::{Interval, PrintedNumber};
use super::table::PrintedTable;
use super::vocabulary::names_a_sum;
use crate::formats::table::parse_number;

/// The cells of one row or column.
struct Line {
    index: usize,
    may_be_sum: bool,
    cells: Vec<Option<Interval>>,
}

/// The rows that add up other rows in `columns`. `labels` are the columns that name the rows.
pub(super) fn rows(table: &PrintedTable, labels: &[usize], columns: &[usize]) -> BTreeSet<usize> {
    let may_be_sum = |row: usize| {
        let mut texts = labels.iter().map(|&column| table.text(row, column));
        !labels.is_empty() && texts.clone().all(str::is_empty) || texts.any(names_a_sum)
    };
    find(table.body(), may_be_sum, |row| columns.iter().map(|&column| unrounded(table.text(row, column))).collect())
}

/// Those of `columns` that add up others among them in `rows`.
pub(super) fn columns(table: &PrintedTable, rows: &[usize], columns: &[usize]) -> BTreeSet<usize> {
    let may_be_sum = |column: usize| table.headings(column).into_iter().any(names_a_sum);
    let cells = |column: usize| rows.iter().map(|&row| unrounded(table.text(row, column))).collect();
    find(columns.iter().copied(), may_be_sum, cells)
}

fn unrounded(text: &str) -> Option<Interval> {
    match PrintedNumber::parse(text) {
        Some(number) => Some(Interval::around(number.value, number.half_step())),
        // Only sums grow large enough to have their thousands grouped.
        None => parse_number(text).map(|value| Interval::around(value, 0.5)),
    }
}

fn find(
    indices: impl Iterator<Item = usize> + Clone,
    may_be_sum: impl Fn(usize) -> bool,
    cells: impl Fn(usize) -> Vec<Option<Interval>>,
) -> BTreeSet<usize> {
    if !indices.clone().any(&may_be_sum) {
        return BTreeSet::new();
    }
    let lines: Vec<_> =
        indices.map(|index| Line { index, may_be_sum: may_be_sum(index), cells: cells(index) }).collect();
    let length = lines[0].cells.len();
    sums_of_earlier(lines.iter(), length).into_iter().chain(sums_of_earlier(lines.iter().rev(), length)).collect()
}

/// A sum covers the lines since the last total, or all the lines before it, with or without the totals among them.
fn sums_of_earlier<'a>(lines: impl Iterator<Item = &'a Line>, length: usize) -> Vec<usize> {
    let [mut since_total, mut parts, mut everything] = [(); 3].map(|()| Tally::new(length));
    let mut found = Vec::new();
    for line in lines {
        if line.may_be_sum {
            found.extend(
                [&since_total, &parts, &everything].iter().any(|tally| tally.gives(line)).then_some(line.index),
            );
            since_total = Tally::new(length);
        } else {
            since_total.add(line);
            parts.add(line);
        }
        everything.add(line);
    }
    found
}

/// For each place along the lines, the sum of the cells so far and the largest of them.
struct Tally(Vec<(Interval, f64)>);

impl Tally {
    fn new(length: usize) -> Self {
        Self(vec![(Interval::around(0.0, 0.0), f64::NEG_INFINITY); length])
    }

    fn add(&mut self, line: &Line) {
        for ((sum, largest), cell) in self.0.iter_mut().zip(&line.cells) {
            if let Some(cell) = cell {
                *sum = Interval { low: sum.low + cell.low, high: sum.high + cell.high };
                *largest = largest.max(cell.high);
            }
        }
    }

    /// Whether more of the line's cells are sums than are not. A sum that could be a mean as well counts for neither.
    fn gives(&self, line: &Line) -> bool {
        let vote = |(&(sum, largest), cell): (&(Interval, f64), &Option<Interval>)| match cell {
            Some(cell) if !cell.overlaps(sum) => -1,
            Some(cell) => i32::from(largest.is_finite() && cell.middle() > largest),
            None => 0,
        };
        self.0.iter().zip(&line.cells).map(vote).sum::<i32>() > 0
    }
}
