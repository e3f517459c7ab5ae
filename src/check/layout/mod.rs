//! Works out how a grid is laid out: its header, the columns that label its rows, and what each score is of.

mod columns;
mod labels;

use super::heading::Heading;
use super::number::{has_decimals, is_dash, is_number};
use super::read::{Grid, GridRow};
use super::sums;
use super::table::{ColumnRole, PrintedCell, PrintedTable};
use super::vocabulary::label_kind;

fn header_row_count(grid: &Grid) -> usize {
    let prints_decimals = grid.has_decimals();
    let corner = grid.rows.first().map(|row| &row.cells[0].text);
    let is_body = |(index, row): (usize, &GridRow)| {
        let label = &row.cells[0].text;
        // Whole numbers in a header name groups or classes.
        let is_labelled_row = index > 0 && (!prints_decimals || !label.is_empty() && Some(label) != corner);
        let is_section = index > 0 && row.lone_text() == Some(label) && !Heading::parse(label).names_quantity();
        row.texts().any(has_decimals)
            || is_section
            || is_labelled_row && row.texts().any(|it| is_number(it) || is_dash(it))
    };
    grid.rows.iter().enumerate().position(is_body).unwrap_or(1)
}

/// Turns headings that stand alone on a row into a column of labels.
fn sections_to_column(rows: &mut Vec<GridRow>, header_rows: usize) {
    let body = rows.split_off(header_rows);
    if body.iter().all(|row| row.lone_text().is_none()) {
        return rows.extend(body);
    }
    rows.iter_mut().for_each(|row| row.cells.insert(0, PrintedCell::default()));
    let mut section = PrintedCell::default();
    for mut row in body {
        match row.lone_text() {
            Some(text) => section = PrintedCell::new(text, false),
            None => {
                row.cells.insert(0, std::mem::take(&mut section));
                rows.push(row);
            }
        }
    }
}

fn without_empty_columns(rows: &mut [GridRow], width: usize) {
    rows.iter_mut().for_each(|row| row.cells.resize(width, PrintedCell::default()));
    let used: Vec<_> = (0..width).map(|column| rows.iter().any(|row| !row.cells[column].text.is_empty())).collect();
    for row in rows {
        let mut used = used.iter();
        row.cells.retain(|_| used.next() == Some(&true));
    }
}

fn holds_numbers(table: &PrintedTable, column: usize) -> bool {
    let texts = || table.body().map(|row| table.text(row, column)).filter(|text| !text.is_empty());
    let (numbers, dashes) = (texts().filter(|text| is_number(text)).count(), texts().filter(|it| is_dash(it)).count());
    let named_label = table.headings(column).last().is_some_and(|text| {
        let heading = Heading::parse(text);
        label_kind(text).is_some() || heading.attribute == *text && !texts().any(has_decimals)
    });
    // Numbered classes or folds.
    let is_numbering = column == 0 && table.headings(0).is_empty() && !texts().any(has_decimals);
    !named_label && !is_numbering && (numbers + dashes) * 2 >= texts().count()
}

pub(super) fn understand(mut grid: Grid) -> PrintedTable {
    let width = grid.width();
    without_empty_columns(&mut grid.rows, width);
    let header_rows = header_row_count(&grid).min(grid.rows.len()).min(super::MAX_HEADER_ROWS);
    sections_to_column(&mut grid.rows, header_rows);
    let width = grid.width();
    without_empty_columns(&mut grid.rows, width);

    let mut table = PrintedTable {
        columns: vec![ColumnRole::default(); grid.width()],
        header_rows: header_rows as u32,
        ruled_rows: (0..).zip(&grid.rows).filter(|(_, row)| row.ruled_above).map(|(index, _)| index).collect(),
        rows: grid.rows.into_iter().map(|row| row.cells).collect(),
        caption: grid.caption,
    };
    let width = table.columns.len();
    let first_score = (0..width).position(|column| holds_numbers(&table, column)).unwrap_or(width);
    let is_label = |column: &usize| {
        *column < first_score
            || table.headings(*column).into_iter().any(|it| label_kind(it).is_some()) && !holds_numbers(&table, *column)
    };
    let (label_columns, others): (Vec<_>, Vec<_>) = (0..width).partition(is_label);

    columns::spread_headings(&mut table, &others);
    // The label of a sum is no group, and it breaks the pattern by which the other labels' reach is found.
    let counts_cases = |column: usize| table.headings(column).into_iter().any(|it| Heading::parse(it).counts_cases);
    let scores: Vec<_> = others.iter().copied().filter(|&column| !counts_cases(column)).collect();
    let set_aside = sums::rows(&table, &label_columns, &scores);
    let sum_rows: Vec<_> = set_aside.into_iter().rev().map(|row| (row, table.rows.remove(row))).collect();
    labels::assign_kinds(&mut table, &label_columns, &others);
    labels::spread(&mut table, &label_columns);
    columns::assign_roles(&mut table, &others);
    sum_rows.into_iter().rev().for_each(|(row, cells)| table.rows.insert(row, cells));
    table
}
