//! The columns that label rows: what they name, and how far each label reaches.

use std::collections::HashSet;
use std::ops::Range;

use crate::check::heading::{Heading, Statistic};
use crate::check::sequences::runs;
use crate::check::table::{ColumnKind, PrintedTable};
use crate::check::vocabulary::{METHODS, attribute_of_group, label_kind, mentions};

fn kind_by_heading(table: &PrintedTable, column: usize) -> Option<ColumnKind> {
    let names_attribute = |text| (Heading::parse(text).attribute == text).then_some(ColumnKind::Group);
    // `Worst group` reports on its row, and does not name it.
    let is_result = |text| matches!(Heading::parse(text).quantity.statistic, Statistic::Summary(_));
    let kind =
        |text| label_kind(text).or_else(|| names_attribute(text)).or(is_result(text).then_some(ColumnKind::Ignored));
    table.headings(column).into_iter().rev().find_map(kind)
}

fn kind_by_labels(table: &PrintedTable, column: usize, columns_name_groups: bool) -> Option<ColumnKind> {
    let texts: HashSet<_> = table.body().map(|row| table.text(row, column)).filter(|text| !text.is_empty()).collect();
    let labels: Vec<_> = texts.into_iter().map(Heading::parse).collect();
    let most = |test: fn(&Heading) -> bool| labels.iter().filter(|label| test(label)).count() * 2 > labels.len();
    let is_overall = |label: &Heading| label.overall && label.name.is_empty();
    if most(|label| label.quantity.metric.is_some() && (label.name.is_empty() || label.names_group())) {
        Some(ColumnKind::Metric)
    } else if most(|label| !label.structure.is_empty() && label.name.is_empty()) {
        Some(ColumnKind::Block)
    } else if labels.iter().all(|label| label.name.is_empty()) && labels.iter().any(|it| !it.attribute.is_empty()) {
        Some(ColumnKind::Attribute)
    } else if !columns_name_groups && (most(Heading::names_group) || labels.iter().any(is_overall)) {
        Some(ColumnKind::Group)
    } else {
        None
    }
}

/// Whether some label of the column appears again, as it does under each method but not under each attribute.
fn repeats(table: &PrintedTable, column: usize) -> bool {
    let groups = table.body().map(|row| table.text(row, column)).filter(|text| !Heading::parse(text).overall);
    runs(groups.filter(|text| !text.is_empty())).len() > 1
}

pub(super) fn assign_kinds(table: &mut PrintedTable, columns: &[usize], score_columns: &[usize]) {
    let names_group = |text: &&str| attribute_of_group(&Heading::parse(text).name).is_some();
    let columns_name_groups = score_columns.iter().any(|&column| table.headings(column).iter().any(names_group));
    let kind =
        |&column: &usize| kind_by_heading(table, column).or_else(|| kind_by_labels(table, column, columns_name_groups));
    let mut kinds: Vec<_> = columns.iter().map(kind).collect();

    // `Group | Subgroup`, or an `Attribute` column that lists the groups themselves.
    let last_group = kinds.iter().rposition(|kind| *kind == Some(ColumnKind::Group));
    for (index, kind) in kinds.iter_mut().enumerate() {
        let lists_groups = || kind_by_labels(table, columns[index], columns_name_groups) == Some(ColumnKind::Group);
        match (*kind, last_group) {
            (Some(ColumnKind::Group), Some(last)) if index < last && repeats(table, columns[last]) => {
                *kind = Some(ColumnKind::Block);
            }
            (Some(ColumnKind::Group), Some(last)) if index < last => *kind = Some(ColumnKind::Attribute),
            (Some(ColumnKind::Block), None) if index + 1 == columns.len() && lists_groups() => {
                *kind = Some(ColumnKind::Group)
            }
            (Some(ColumnKind::Attribute), None) if lists_groups() => *kind = Some(ColumnKind::Group),
            (Some(ColumnKind::Attribute), None) if columns_name_groups => *kind = Some(ColumnKind::Block),
            _ => {}
        }
    }
    let is_known = |text: &&str| {
        Some(Heading::parse(text)).is_some_and(|it| it.names_quantity() || it.name.is_empty() || it.names_group())
    };
    let columns_are_named = score_columns.iter().any(|&column| table.headings(column).iter().any(is_known));
    let is_transposed =
        !columns_are_named && kinds.iter().flatten().any(|it| matches!(it, ColumnKind::Metric | ColumnKind::Group));
    for index in (0..kinds.len()).rev() {
        let before_groups = last_group.filter(|&last| last == index + 1).map(|last| columns[last]);
        let method = kinds.iter().position(|kind| *kind == Some(ColumnKind::Method));
        let labels: HashSet<_> = table.body().map(|row| table.text(row, columns[index])).collect();
        let is_ticks = labels.iter().all(|text| text.chars().count() < 2 && !text.contains(char::is_alphanumeric));
        let varies = labels.iter().filter(|text| !text.is_empty()).count() > 1;
        kinds[index].get_or_insert(match method {
            _ if varies && before_groups.is_some_and(|groups| !repeats(table, groups)) => ColumnKind::Attribute,
            Some(method) if index < method && !is_ticks => ColumnKind::Block,
            None if is_transposed && !labels.iter().any(|text| mentions(text, METHODS)) => ColumnKind::Block,
            _ => ColumnKind::Method,
        });
    }
    for (&column, kind) in columns.iter().zip(kinds) {
        table.columns[column].kind = kind.unwrap_or_default();
    }
}

/// The rows that each printed label stands for. A label may be at the top, middle or bottom of its rows.
fn extents(table: &PrintedTable, column: usize, inner: &[usize]) -> Vec<(usize, Range<usize>)> {
    let body = table.body();
    let printed: Vec<_> = body.clone().filter(|&row| !table.text(row, column).is_empty()).collect();
    let inner_labels = |row| inner.iter().map(|&column| table.text(row, column)).collect::<Vec<_>>();
    let cycles =
        runs(body.clone().map(inner_labels)).into_iter().map(|run| body.start + run.start..body.start + run.end);
    let cycles: Vec<_> = cycles.collect();
    let is_attribute = table.columns[column].kind == ColumnKind::Attribute;
    if !is_attribute && cycles.len() == printed.len() && cycles.iter().zip(&printed).all(|(run, at)| run.contains(at)) {
        return printed.into_iter().zip(cycles).collect();
    }
    // `Race` in the middle of its groups reaches up to the first of them.
    let attribute = |row| attribute_of_group(&Heading::parse(table.text(row, inner[0])).name);
    let start = |&label: &usize| {
        let is_kin = |row: &usize| table.text(*row, column).is_empty() && attribute(*row) == attribute(label);
        let reach = (body.start..label).rev().take_while(is_kin).last();
        reach.filter(|_| is_attribute && attribute(label).is_some()).unwrap_or(label)
    };
    let starts: Vec<_> = printed.iter().map(start).chain([body.end]).collect();
    printed.into_iter().zip(starts.windows(2).map(|pair| pair[0]..pair[1])).collect()
}

/// Fills the blank cells under (or around) each outer label.
pub(super) fn spread(table: &mut PrintedTable, columns: &[usize]) {
    for (index, &column) in columns.iter().enumerate().rev().skip(1) {
        let inner = &columns[index + 1..];
        if inner.iter().any(|&inner| table.columns[inner].kind != table.columns[column].kind) {
            for (printed, rows) in extents(table, column, inner) {
                let label = table.rows[printed][column].clone();
                rows.for_each(|row| table.rows[row][column].clone_from(&label));
            }
        }
    }
}
