//! Each score of a table with what it is of, gathered from its row and its column.

mod labels;
mod subject;
mod values;

use std::collections::{BTreeSet, HashSet};

use self::labels::{Labels, column_labels, combine, count_rounds, infer_attributes, row_labels};
pub(super) use self::subject::{Cases, Series, Subject};
pub(super) use self::values::Value;
use self::values::{restore_zeros, set_values};
use super::heading::Statistic;
use super::number::{PrintedNumber, count, is_dash};
use super::sequences::gather;
use super::sums;
use super::table::{CellPlace, ColumnKind, ColumnRole, PrintedTable};

#[derive(Clone, Debug)]
pub(super) struct Score {
    pub place: CellPlace,
    pub subject: Subject,
    /// `None` for a dash, a blank or text.
    pub value: Option<Value>,
    pub bold: bool,
}

#[derive(Default)]
pub(super) struct TableScores {
    pub scores: Vec<Score>,
    /// Numbers of cases that the table prints.
    pub sizes: Vec<(Subject, u32)>,
    /// Cells that should hold a score and do not.
    pub unreadable: Vec<CellPlace>,
    /// Columns with the role of an earlier one. They are left out.
    pub repeated_columns: Vec<usize>,
    /// Those that add up others. They are left out too.
    pub sum_rows: BTreeSet<usize>,
    pub sum_columns: BTreeSet<usize>,
    /// Whether a spreadsheet seems to have dropped trailing zeros.
    pub zeros_restored: bool,
}

/// A column adds up others of its own metric. Numbers of cases add up under an Overall too, so they say nothing.
fn sum_columns(table: &PrintedTable, rows: &[(usize, Labels)], columns: &[(usize, Labels)]) -> BTreeSet<usize> {
    let rows: Vec<_> = rows.iter().filter(|(_, labels)| !labels.counts_cases).map(|&(row, _)| row).collect();
    let scores = columns.iter().filter(|(_, labels)| !labels.counts_cases);
    let among =
        |alike: Vec<&(usize, Labels)>| sums::columns(table, &rows, &Vec::from_iter(alike.iter().map(|it| it.0)));
    gather(scores, |(_, labels)| labels.subject.quantity.name()).into_iter().flat_map(among).collect()
}

impl TableScores {
    pub fn read(table: &PrintedTable) -> Self {
        let mut found = Self::default();
        let score_columns = table.columns_of(|kind| kind == ColumnKind::Score);
        found.sum_rows = sums::rows(table, &table.columns_of(ColumnKind::labels_rows), &score_columns);
        let body = table.body().filter(|row| !found.sum_rows.contains(row));
        let mut rows: Vec<_> = body.map(|row| (row, row_labels(table, row))).collect();
        let numeric = |(_, role): &(usize, &ColumnRole)| matches!(role.kind, ColumnKind::Score | ColumnKind::Size);
        let columns = table.columns.iter().enumerate().filter(numeric);
        let mut columns: Vec<_> = columns.map(|(column, role)| (column, column_labels(table, column, role))).collect();
        found.sum_columns = sum_columns(table, &rows, &columns);
        columns.retain(|(column, _)| !found.sum_columns.contains(column));
        infer_attributes(&mut rows);
        infer_attributes(&mut columns);
        count_rounds(&mut rows);

        let mut seen = HashSet::new();
        columns.retain(|(column, Labels { subject, counts_cases, .. })| {
            let is_new =
                seen.insert((subject.series.clone(), subject.attribute.clone(), subject.column_name(), *counts_cases));
            let matters = !counts_cases && !matches!(subject.quantity.statistic, Statistic::Summary(_));
            found.repeated_columns.extend((!is_new && matters).then_some(*column));
            is_new
        });

        let mut numbers = Vec::new();
        for (_, labels) in rows.iter().chain(&columns) {
            found.sizes.extend(labels.size.map(|size| (labels.subject.clone(), size)));
        }
        for ((row, of_row), (column, of_column)) in rows.iter().flat_map(|row| columns.iter().map(move |it| (row, it)))
        {
            let (text, place) = (table.text(*row, *column), CellPlace { row: *row as u32, column: *column as u32 });
            let subject = combine(&of_row.subject, &of_column.subject);
            if of_row.counts_cases || of_column.counts_cases {
                let size = count(text).filter(|_| subject.quantity.statistic == Statistic::Mean);
                found.sizes.extend(size.map(|size| (subject, size)));
                continue;
            }
            let number = PrintedNumber::parse(text);
            let is_summary = matches!(subject.quantity.statistic, Statistic::Summary(_));
            if number.is_none() && !text.is_empty() && !is_dash(text) && !is_summary {
                found.unreadable.push(place);
            }
            let bold = table.rows[*row].get(*column).is_some_and(|cell| cell.bold);
            found.scores.push(Score { place, subject, value: None, bold });
            numbers.push(number);
        }
        found.zeros_restored = restore_zeros(&found.scores, &mut numbers);
        set_values(&mut found.scores, &numbers);
        found
    }
}
