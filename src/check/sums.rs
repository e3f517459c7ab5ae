//! Rows and columns that add up the others, as a spreadsheet's last row does.
//!
//! `Total` heads the mean over all cases as well, and `Sum` may name a method, so the arithmetic decides.

use std::collections::BTreeSet;

use super::heading::{Heading, Statistic};
use super::number::{Interval, PrintedNumber};
use super::table::PrintedTable;
use super::vocabulary::{mentions, names_a_sum};
use crate::formats::table::parse_number;

#[derive(Clone, Copy)]
enum Kind {
    Part,
    /// An overall mean, a spread or numbers of cases, which a sum may pass over.
    Derived,
    PossibleSum,
}

/// One row or column.
struct Line {
    index: usize,
    kind: Kind,
    cells: Vec<Option<Interval>>,
}

/// The rows that add up other rows in `columns`. `labels` are the columns that name the rows.
pub(super) fn rows(table: &PrintedTable, labels: &[usize], columns: &[usize]) -> BTreeSet<usize> {
    let texts = |row: usize, columns: &[usize]| columns.iter().map(|&column| table.text(row, column)).collect();
    find(table.body(), |row| texts(row, labels), |row| texts(row, columns))
}

/// Those of `columns` that add up others among them in `rows`.
pub(super) fn columns(table: &PrintedTable, rows: &[usize], columns: &[usize]) -> BTreeSet<usize> {
    let cells = |column: usize| rows.iter().map(|&row| table.text(row, column)).collect();
    find(columns.iter().copied(), |column| table.headings(column), cells)
}

fn may_be_sum(labels: &[&str]) -> bool {
    labels.iter().any(|label| names_a_sum(label)) || !labels.is_empty() && labels.iter().all(|label| label.is_empty())
}

fn is_derived(label: &str) -> bool {
    let heading = Heading::parse(label);
    let is_summary = matches!(heading.quantity.statistic, Statistic::Summary(_));
    heading.name.is_empty()
        && (heading.overall || heading.counts_cases || is_summary || mentions(label, "mean|avg|average"))
}

fn unrounded(text: &str) -> Option<Interval> {
    match PrintedNumber::parse(text) {
        Some(number) => Some(Interval::around(number.value, number.half_step())),
        // Only sums grow large enough to have their thousands grouped.
        None => parse_number(text).map(|value| Interval::around(value, 0.5)),
    }
}

fn find<'a>(
    indices: impl Iterator<Item = usize> + Clone,
    labels: impl Fn(usize) -> Vec<&'a str>,
    cells: impl Fn(usize) -> Vec<&'a str>,
) -> BTreeSet<usize> {
    if !indices.clone().any(|index| may_be_sum(&labels(index))) {
        return BTreeSet::new();
    }
    let line = |index: usize| {
        let kind = match labels(index) {
            labels if may_be_sum(&labels) => Kind::PossibleSum,
            labels if labels.iter().any(|label| is_derived(label)) => Kind::Derived,
            _ => Kind::Part,
        };
        Line { index, kind, cells: cells(index).into_iter().map(unrounded).collect() }
    };
    let lines: Vec<_> = indices.map(line).collect();
    let length = lines[0].cells.len();
    sums_of_earlier(lines.iter(), length).into_iter().chain(sums_of_earlier(lines.iter().rev(), length)).collect()
}

/// A sum covers the parts since the last total, or all the parts before it, or every line before it.
fn sums_of_earlier<'a>(lines: impl Iterator<Item = &'a Line>, length: usize) -> Vec<usize> {
    let [mut since_total, mut parts, mut everything] = [(); 3].map(|()| Tally::new(length));
    let mut found = Vec::new();
    for line in lines {
        match line.kind {
            Kind::PossibleSum => {
                found.extend(
                    [&since_total, &parts, &everything].iter().any(|tally| tally.gives(line)).then_some(line.index),
                );
                since_total = Tally::new(length);
            }
            Kind::Part => {
                since_total.add(line);
                parts.add(line);
            }
            Kind::Derived => {}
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
