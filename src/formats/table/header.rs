//! Finds the header among a grid's first rows, and squares the rows below it.

use std::collections::{BTreeMap, HashSet};

use super::number::use_decimal_points;
use super::{Grid, MAX_CELLS, Row, Table, TableError, parse_number};

/// How far down the header is looked for.
const MAX_TITLE_ROWS: usize = 100;

impl Grid {
    /// How many rows stand above the one that [`Table::from_grid`] takes as the header. No row may be empty.
    pub fn title_row_count(&self) -> usize {
        header_index(&self.rows, usual_extent(&self.rows))
    }
}

impl Table {
    /// Drops titles, comments, empty rows and columns, a row of units or totals, and repeats of the header.
    pub fn from_grid(grid: Grid) -> Result<Self, TableError> {
        let mut rows = grid.rows;
        // A table pasted from a chat comes between fences.
        rows.retain(|row| filled(row) > usize::from(row.get(0).is_some_and(|cell| cell.starts_with("```"))));
        if rows.is_empty() {
            return Err(TableError::Empty);
        }
        let width = usual_extent(&rows);
        let mut header = rows.drain(..=header_index(&rows, width)).next_back().unwrap_or_default();
        let header_extent = extent(&header);
        rows.retain(|row| {
            row.iter().take(extent(row)).ne(header.iter().take(header_extent)) && !is_comment(row, width)
        });
        rows.pop_if(|row| is_summary(row));
        if rows.split_first().is_some_and(|(first, below)| is_units(first, below)) {
            rows.remove(0);
        }

        if grid.sheet.is_empty() {
            // R leaves out the header's cell above its row names.
            if width == header.len() + 1 && rows.iter().all(|row| row.len() == width) && has_row_names(&rows) {
                header = [""].into_iter().chain(header.iter()).collect();
            }
            if let Some(row) = rows.iter().find(|row| extent(row) > header.len()) {
                let (first_cell, cells) = (row[0].into(), extent(row));
                return Err(TableError::LongRow { first_cell, cells, columns: header.len() });
            }
        }
        let mut used = vec![false; rows.iter().map(Row::len).fold(header.len(), usize::max)];
        for row in rows.iter().chain([&header]) {
            used.iter_mut().zip(row.iter()).for_each(|(used, cell)| *used |= !cell.is_empty());
        }
        if used.len().saturating_mul(rows.len()) > MAX_CELLS {
            return Err(TableError::TooLarge);
        }
        let kept: Vec<usize> = (0..used.len()).filter(|&column| used[column]).collect();
        let is_square = |row: &Row| row.len() == used.len() && kept.len() == used.len();
        for row in rows.iter_mut().chain([&mut header]).filter(|row| !is_square(row)) {
            *row = kept.iter().map(|&column| row.get(column).unwrap_or("")).collect();
        }
        use_decimal_points(&mut rows, &grid.stored_fractions);
        Ok(Self { header: distinct_names(header.to_vec()), rows })
    }
}

fn filled(row: &Row) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// The number of cells up to the last that is filled.
fn extent(row: &Row) -> usize {
    row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// The commonest among rows of several cells, and the largest among equals.
fn usual_extent(rows: &[Row]) -> usize {
    let mut counts = BTreeMap::new();
    rows.iter().filter(|row| filled(row) > 1).for_each(|row| *counts.entry(extent(row)).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(1, |(extent, _)| extent)
}

fn is_comment(row: &Row, width: usize) -> bool {
    let is_remark = &row[0] == "#" && filled(row) == 1 || row[0].starts_with("# ");
    is_remark || row[0].starts_with('#') && filled(row) == 1 && width > 1
}

/// A word such as `Total`, and numbers.
fn is_summary(row: &Row) -> bool {
    let mut cells = row.iter().filter(|cell| !cell.is_empty());
    let label = cells.next().map_or_else(String::new, |label| label.trim_end_matches(':').to_lowercase());
    let is_number = |cell: &str| !cell.contains(char::is_alphabetic);
    matches!(label.as_str(), "total" | "grand total" | "sum") && filled(row) > 1 && cells.all(is_number)
}

/// No id, and nothing but words above numbers.
fn is_units(row: &Row, below: &[Row]) -> bool {
    let is_unit = |(column, cell): (usize, &str)| {
        let mut values = below.iter().filter_map(|row| row.get(column)).filter(|value| !value.is_empty());
        parse_number(cell).is_none() && values.next().is_some_and(|value| parse_number(value).is_some())
    };
    row[0].is_empty() && row.iter().enumerate().filter(|(_, cell)| !cell.is_empty()).all(is_unit)
}

/// Whether the first cells name the rows, and bare decimal commas cannot be why the rows are too long.
fn has_row_names(rows: &[Row]) -> bool {
    let is_digits = |column: usize| rows.iter().all(|row| row[column].parse::<i64>().is_ok());
    let may_split_numbers = (1..rows.first().map_or(0, Row::len)).any(|at| is_digits(at - 1) && is_digits(at));
    !may_split_numbers && rows.iter().map(|row| &row[0]).collect::<HashSet<_>>().len() == rows.len()
}

/// The header is the last row above the data that is about as full as the data is.
fn header_index(rows: &[Row], width: usize) -> usize {
    let top = &rows[..rows.len().min(MAX_TITLE_ROWS)];
    let mut fills: Vec<usize> = top.iter().map(filled).filter(|&fill| fill >= width.min(2)).collect();
    fills.sort_unstable();
    let usual_fill = fills.get(fills.len() / 2).copied().unwrap_or(1);
    // A table of two columns from pandas has one name, above its second.
    let is_wide = |row: &Row| 2 * filled(row) > usual_fill || usual_fill == 2 && row.len() == 2 && row[0].is_empty();
    let Some(first_wide) = top.iter().position(is_wide) else { return 0 };

    // Data is told from names by its digits, and by values that recur below it.
    let data_cells = |index: usize| {
        let recurs = |column: usize, cell: &str| top[index + 1..].iter().any(|row| row.get(column) == Some(cell));
        let same_shape = |column: usize, cell: &str| {
            let below = top.get(index + 1).and_then(|row| row.get(column));
            cell.contains(|c: char| c.is_ascii_digit()) && below.is_some_and(|below| letters(below).eq(letters(cell)))
        };
        let cells = top[index].iter().enumerate().filter(|(_, cell)| !cell.is_empty());
        cells
            .filter(|&(column, cell)| parse_number(cell).is_some() || recurs(column, cell) || same_shape(column, cell))
            .count()
    };
    let repeats_later = |index: usize| top[index + 1..].contains(&top[index]);
    let is_data = |index: usize| 2 * data_cells(index) >= filled(&top[index]) && !repeats_later(index);
    let Some(first_data) = (first_wide + 1..top.len()).find(|&index| is_wide(&top[index]) && is_data(index)) else {
        return (first_wide..top.len()).find(|&index| !is_comment(&top[index], width)).unwrap_or(first_wide);
    };
    // The fullest of the rows above the data. Among equals a title has digits or is a comment, and a row of units comes later.
    let candidates = (first_wide..first_data).filter(|&index| is_wide(&top[index]));
    let rank = |index: usize| {
        let row = &top[index];
        let has_year = row.iter().any(|cell| cell.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 4));
        (!is_comment(row, width), extent(row) >= width && 2 * filled(row) > width, filled(row).min(width), !has_year)
    };
    candidates.rev().max_by_key(|&index| rank(index)).unwrap_or(first_wide)
}

fn letters(cell: &str) -> impl Iterator<Item = char> {
    cell.chars().filter(|c| !c.is_ascii_digit())
}

fn distinct_names(header: Vec<String>) -> Vec<String> {
    let mut uses = BTreeMap::new();
    let name = |(index, cell): (usize, String)| {
        // NumPy writes its header as a comment, and spreadsheets wrap long names.
        let words: Vec<&str> =
            cell.strip_prefix("# ").filter(|_| index == 0).unwrap_or(&cell).split_whitespace().collect();
        let mut name = if words.is_empty() { format!("column {}", index + 1) } else { words.join(" ") };
        loop {
            let count = uses.entry(name.clone()).or_insert(0);
            *count += 1;
            if *count == 1 {
                return name;
            }
            name = format!("{name} ({count})");
        }
    };
    header.into_iter().enumerate().map(name).collect()
}
