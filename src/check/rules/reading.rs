//! What could not be read, and scores outside their metric's range.

use super::TableRemarks;
use crate::check::heading::Statistic;
use crate::check::number::{Interval, is_number};
use crate::check::report::{CheckRule, Remark};
use crate::check::scores::{Score, TableScores};
use crate::check::table::{ColumnKind, PrintedTable};
use crate::check::vocabulary::{OTHER_TABLES, first_sentence, mentions};
use crate::text::{counted, listed};

fn column_names(table: &PrintedTable, columns: impl Iterator<Item = usize>) -> String {
    listed(columns.map(|column| match table.headings(column).join(" ") {
        heading if heading.is_empty() => format!("column {}", column + 1),
        heading => format!("\"{heading}\""),
    }))
}

/// Returns whether every score was read.
pub(in crate::check) fn check(table: &PrintedTable, read: &TableScores, remarks: &mut TableRemarks) -> bool {
    let rule = CheckRule::Reading;
    let has_metric = read.scores.iter().any(|score| score.value.is_some() && score.subject.quantity.metric.is_some());
    let is_of_other_things = !has_metric && mentions(first_sentence(&table.caption), OTHER_TABLES);
    if is_of_other_things {
        remarks.skip(rule, "By its caption and headings, this is not a table of scores.");
    } else if !has_metric {
        remarks.skip(rule, "No heading names a metric such as Dice or IoU. Give the table a header, or name the metric in its caption.");
    }
    let has_numbers = |column: usize| table.body().any(|row| is_number(table.text(row, column)));
    let ignored =
        (0..table.columns.len()).filter(|&at| table.columns[at].kind == ColumnKind::Ignored && has_numbers(at));
    if let Some(names) = Some(column_names(table, ignored)).filter(|names| !names.is_empty()) {
        remarks.skip(rule, format!("Left out, as no known metric: {names}."));
    }
    if !read.repeated_columns.is_empty() {
        let names = column_names(table, read.repeated_columns.iter().copied());
        remarks.skip(
            rule,
            format!("Left out, as nothing tells them from an earlier column: {names}. Name their groups or blocks."),
        );
    }
    if !read.sum_rows.is_empty() {
        let names = listed(read.sum_rows.iter().map(|row| format!("row {}", row + 1)));
        remarks.skip(rule, format!("Left out, as the sum of other rows: {names}."));
    }
    if !read.sum_columns.is_empty() {
        let names = column_names(table, read.sum_columns.iter().copied());
        remarks.skip(rule, format!("Left out, as the sum of other columns: {names}."));
    }
    if !read.unreadable.is_empty() {
        let shown = read
            .unreadable
            .iter()
            .map(|cell| format!("\"{}\" in row {}", table.text(cell.row as usize, cell.column as usize), cell.row + 1));
        let cells = counted(read.unreadable.len(), "cell");
        let sentence =
            format!("{cells} could not be read as one number: {}. Correct each, or put a dash.", listed(shown));
        remarks.unchecked.push(Remark { cells: read.unreadable.clone(), ..remarks.remark(rule, sentence) });
    }
    if read.zeros_restored {
        let sentence = "No number ends in 0, as happens in a spreadsheet, so the shorter ones were read with the decimals of their neighbours.";
        remarks.notes.push(remarks.remark(rule, sentence.into()));
    }
    check_ranges(&read.scores, remarks);
    (has_metric || is_of_other_things) && read.unreadable.is_empty() && read.repeated_columns.is_empty()
}

fn check_ranges(scores: &[Score], remarks: &mut TableRemarks) {
    for known in scores.iter().filter_map(Score::known) {
        let (subject, value) = (&known.score.subject, known.value);
        let Some(metric) = subject.quantity.metric else { continue };
        let possible = Interval { low: 0.0, high: if metric.is_share { 1.0 } else { f64::INFINITY } };
        if !matches!(subject.quantity.statistic, Statistic::Summary(_)) && !value.range.overlaps(possible) {
            let range = if metric.is_share { format!("0 to {}", value.scale) } else { "0 and above".into() };
            let sentence =
                format!("{} {value} cannot be reconciled with the metric's range, {range}.", subject.column_name());
            remarks.findings.push(Remark {
                assumptions: vec!["the cell is a score on the scale of its neighbours, and not a difference".into()],
                ..remarks.remark_on(known, CheckRule::ScoreRange, sentence)
            });
        }
    }
}
