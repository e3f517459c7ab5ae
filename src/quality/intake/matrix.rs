//! A feature matrix from a table: as `numpy.savetxt`, pandas, R or a spreadsheet writes it.

use std::collections::HashSet;

use super::{problem, row_name};
use crate::cases::cells::is_blank;
use crate::formats::table::{Grid, Row, Table, TableError, parse_number, read_grids};
use crate::quality::{FeatureOrigin, QualityError, SampleSet, SampleValues};

/// A column under one of these headers names the samples, even with numbers. An empty one is a data frame's index.
const NAME_HEADERS: [&str; 12] =
    ["id", "name", "file", "filename", "path", "image", "case", "case_id", "sample", "index", "unnamed: 0", ""];

/// NaN and infinity count, so that they are reported as what they are.
fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| parse_number(cell))
}

pub fn read(path: &str, bytes: &[u8]) -> Result<SampleSet, QualityError> {
    let mut grids = read_grids(path, bytes).map_err(|error| problem(path, error))?;
    if grids.len() > 1 {
        return Err(problem(path, "the workbook has several sheets. Save the one with the features on its own").into());
    }
    let (Table { header, rows }, has_header) = as_table(grids.swap_remove(0)).map_err(|error| problem(path, error))?;
    let mut set = SampleSet::default();
    if has_header {
        set.notes.push(format!("the first row of {path}, below any title, is read as its header"));
    }

    let cell = |row: usize, column: usize| &rows[row][column];
    let is_index = |column: usize| header[column] == format!("column {}", column + 1) || header[column] == "Unnamed: 0";
    let is_label = |&column: &usize| {
        is_index(column)
            || names_samples(&header[column])
            || (0..rows.len()).all(|row| number(cell(row, column)).is_none())
    };
    let (labels, features): (Vec<usize>, Vec<usize>) = (0..header.len()).partition(is_label);
    if features.is_empty() {
        return Err(
            problem(path, "the table has no column of numbers. Give one row of features for each sample").into()
        );
    }
    let is_unique =
        |column: usize| (0..rows.len()).map(|row| cell(row, column)).collect::<HashSet<_>>().len() == rows.len();
    let names =
        labels.iter().find(|&&column| is_unique(column) && !(is_index(column) && number(cell(0, column)).is_some()));
    if !labels.is_empty() {
        let titles: Vec<_> = labels.iter().map(|column| (column + 1).to_string()).collect();
        set.notes.push(format!("these columns of {path} hold names, and are not features: {}", titles.join(", ")));
    }
    for row in 0..rows.len() {
        let value = |&column: &usize| {
            number(cell(row, column)).ok_or_else(|| {
                let cause = format!(
                    "column {} holds {:?}, which is not a number. Repair or remove the row",
                    column + 1,
                    cell(row, column)
                );
                problem(&row_name(path, row), cause)
            })
        };
        let values = features.iter().map(value).collect::<Result<Vec<_>, _>>()?;
        let name = names.map_or_else(|| row_name(path, row), |&column| cell(row, column).into());
        set.push(&FeatureOrigin::Given, name, SampleValues::compact(&values))?;
    }
    Ok(set)
}

/// Reads the grid as any table is read, and says whether it had a header. Unlike other tables, a matrix may lack one.
fn as_table(mut grid: Grid) -> Result<(Table, bool), TableError> {
    let rows = &mut grid.rows;
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()) && !row[0].starts_with("# "));
    if rows.iter().all(|row| row.len() == 1) && rows.last().is_some_and(|row| is_spaced_numbers(&row[0])) {
        rows.retain(|row| !row[0].starts_with('#'));
        *rows = rows.iter().map(|row| row[0].split_whitespace().collect()).collect();
    }
    // A row with a number may be a sample with values missing, which must not pass for a title.
    let titles = grid.rows[..grid.title_row_count()].iter();
    let title_count = titles.take_while(|row| row.iter().all(|cell| number(cell).is_none())).count();
    grid.rows.drain(..title_count);
    let has_header = has_header(&grid.rows);
    if !has_header {
        let extents = grid.rows.iter().filter_map(|row| row.iter().rposition(|cell| !cell.is_empty()));
        let last_column = extents.max().ok_or(TableError::Empty)?;
        grid.rows.insert(0, (0..=last_column).map(|column| format!("feature {column}")).collect());
    }
    Ok((Table::from_grid(grid)?, has_header))
}

/// As `numpy.savetxt` writes a row by default.
fn is_spaced_numbers(line: &str) -> bool {
    line.split_whitespace().all(|cell| number(cell).is_some())
}

fn has_header(rows: &[Row]) -> bool {
    let Some((first, below)) = rows.split_first() else { return false };
    let Some(second) = below.iter().find(|row| row.iter().any(|cell| number(cell).is_some())) else { return false };
    let above_numbers: Vec<_> = first.iter().zip(second.iter()).filter(|(_, below)| number(below).is_some()).collect();
    // NA, or one word among numbers, is a faulty value and must not cost the row unseen.
    let words = above_numbers.iter().filter(|(title, _)| number(title).is_none() && !is_blank(title)).count();
    // pandas numbers unnamed columns from 0. In a narrow table of whole numbers that could as well be a sample.
    let numbered: Vec<_> = first.iter().filter(|cell| number(cell).is_some()).collect();
    let counts_up = !numbered.is_empty() && numbered.iter().enumerate().all(|(at, cell)| **cell == at.to_string());
    let has_fractions = above_numbers.iter().any(|(_, below)| below.contains('.'));
    let is_no_sample = numbered.len() > 3 || numbered.len() > 1 && has_fractions || names_samples(&first[0]);
    counts_up && is_no_sample || words > 0 && 2 * words >= above_numbers.len()
}

fn names_samples(title: &str) -> bool {
    NAME_HEADERS.contains(&title.to_lowercase().as_str())
}
