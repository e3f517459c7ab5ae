//! Tables that stand among prose with a row on each line: tab-separated text and Markdown.

use super::grid::{Budget, Grid, GridRow, Piece, TooLarge, table_title};
use super::markup;
use crate::check::MAX_COLUMNS;
use crate::formats::table::read_grids;

/// Blank lines and short headings may interrupt a tab-separated table for this long.
const MAX_GAP_LINES: usize = 3;

pub(super) fn grid_of<R: IntoIterator<Item = impl AsRef<str>>>(
    rows: impl IntoIterator<Item = R>,
    budget: &mut Budget,
) -> Result<Grid, TooLarge> {
    let mut grid = Grid::default();
    for row in rows {
        let mut cells: Vec<_> =
            row.into_iter().take(20 * MAX_COLUMNS).map(|text| markup::cell(text.as_ref())).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1));
        grid.push(GridRow { cells, ruled_above: false }, budget)?;
    }
    Ok(grid)
}

fn is_piped(line: &str) -> bool {
    let line = line.trim();
    line.starts_with('|')
        || line.contains('|') && !line.contains('\t') && table_title(line).is_none()
        || line.starts_with("+-")
}

fn piped_cells(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim();
    let mut escaped = false;
    line.strip_prefix('|').unwrap_or(line).split(move |c| {
        let parts = c == '|' && !escaped;
        escaped = c == '\\' && !escaped;
        parts
    })
}

fn piped_grid(lines: &[&str], budget: &mut Budget) -> Result<Grid, TooLarge> {
    let is_border = |line: &str| line.chars().all(|c| "|-:+= \t".contains(c));
    grid_of(lines.iter().filter(|line| !is_border(line)).map(|line| piped_cells(line)), budget)
}

/// The number of lines in the tab-separated table that starts here.
fn tabbed_length(lines: &[&str]) -> usize {
    let (mut length, mut in_quotes) = (0, false);
    for (index, line) in lines.iter().enumerate() {
        // A spreadsheet puts a cell that holds a line break in quotes.
        let opens_quote =
            line.rsplit('\t').next().is_some_and(|cell| cell.starts_with('"') && cell.matches('"').count() % 2 == 1);
        let is_short = || line.split_whitespace().nth(3).is_none() && table_title(&markup::cell(line).text).is_none();
        if line.contains('\t') && (length > 0 || !line.trim().is_empty()) || in_quotes && length > 0 {
            length = index + 1;
        } else if !opens_quote && (length == 0 || !is_short()) || index - length >= MAX_GAP_LINES {
            break;
        }
        in_quotes = opens_quote;
    }
    length
}

fn tabbed_grid(lines: &[&str], budget: &mut Budget) -> Result<Grid, TooLarge> {
    // The reader skips empty lines, which here part one block from the next.
    let rows = lines.iter().flat_map(|&line| [line, if line.is_empty() { "\t\n" } else { "\n" }]);
    let text: String = ["sep=\t\n"].into_iter().chain(rows).collect();
    match read_grids("", text.as_bytes()) {
        Ok(sheets) => grid_of(sheets.iter().flat_map(|sheet| &sheet.rows).map(|row| row.iter()), budget),
        // A stray quote is part of its cell.
        Err(_) => grid_of(lines.iter().map(|line| line.split('\t')), budget),
    }
}

pub(super) fn pieces(text: &str, budget: &mut Budget) -> Result<Vec<Piece>, TooLarge> {
    let lines: Vec<_> = text.lines().collect();
    let (mut pieces, mut copied, mut next) = (Vec::new(), 0, 0);
    while next < lines.len() {
        let piped = lines[next..].iter().take_while(|line| is_piped(line)).count();
        let rows = &lines[next..next + if piped > 0 { piped } else { tabbed_length(&lines[next..]) }];
        if rows.len() > 1 {
            let grid = if piped > 0 { piped_grid(rows, budget)? } else { tabbed_grid(rows, budget)? };
            // Indented prose has tabs too.
            if grid.rows.iter().any(|row| row.texts().nth(1).is_some()) {
                pieces.extend([Piece::Text(lines[copied..next].join("\n")), Piece::Table(grid)]);
                copied = next + rows.len();
            }
        }
        next += rows.len().max(1);
    }
    pieces.push(Piece::Text(lines[copied..].join("\n")));
    Ok(pieces)
}
