//! LaTeX tables: a whole document, one environment, or bare rows.

use super::grid::{Budget, Grid, GridRow, Piece, Spans, TooLarge};
use super::latex_text::{Renderer, argument, command, skip_options, skip_table_arguments};

/// Blanks comments, and keeps every byte's place.
fn without_comments(source: &str) -> String {
    let mut kept = String::with_capacity(source.len());
    for line in source.split_inclusive('\n') {
        let mut escaped = false;
        let comment = line.bytes().position(|byte| {
            let starts = byte == b'%' && !escaped;
            escaped = byte == b'\\' && !escaped;
            starts
        });
        let end = comment.unwrap_or(line.len());
        kept.push_str(&line[..end]);
        kept.extend(std::iter::repeat_n(' ', line.len() - end));
    }
    kept
}

#[derive(PartialEq)]
enum CellEnd {
    Cell,
    Row,
    Table,
}

/// The source of the next cell, what ends it, and the rest.
fn next_cell(text: &str) -> (&str, CellEnd, &str) {
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(offset) = text[at..].find(['&', '\\', '{', '}']) {
        let (start, special) = (at + offset, text.as_bytes()[at + offset]);
        let (name, rest) = if special == b'\\' { command(&text[start + 1..]) } else { ("", &text[start + 1..]) };
        at = text.len() - rest.len();
        match (special, name) {
            (b'{', _) | (_, "begin") => depth += 1,
            (b'&', _) if depth == 0 => return (&text[..start], CellEnd::Cell, rest),
            (_, "\\" | "tabularnewline" | "cr") if depth == 0 => {
                return (&text[..start], CellEnd::Row, skip_options(rest));
            }
            (_, "end") if depth == 0 => return (&text[..start], CellEnd::Table, argument(rest).1),
            (b'}', _) | (_, "end") => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    (text, CellEnd::Table, "")
}

fn read_rows<'a>(mut rest: &'a str, renderer: &mut Renderer, budget: &mut Budget) -> Result<(Grid, &'a str), TooLarge> {
    let (mut grid, mut spans, mut row) = (Grid::default(), Spans::default(), GridRow::default());
    loop {
        let (source, end, after) = next_cell(rest);
        rest = after;
        let rendered = renderer.render(source)?;
        let (cell, column) = (rendered.text.cell(), row.cells.len());
        row.ruled_above |= rendered.ruled;
        let covered: Vec<_> = (column..).take(rendered.columns.clamp(1, 1000)).map_while(|at| spans.take(at)).collect();
        if cell.text.is_empty() && covered.len() >= rendered.columns.max(1) {
            row.cells.extend(covered);
        } else {
            spans.place(&mut row, &cell, rendered.columns, rendered.rows.max(1).unsigned_abs())?;
        }
        let rows_above = grid.rows.iter_mut().rev().take(rendered.rows.min(-1).unsigned_abs() - 1);
        for above in rows_above.map_while(|above| above.cells.get_mut(column).filter(|above| above.text.is_empty())) {
            above.clone_from(&cell);
        }
        if end != CellEnd::Cell {
            grid.push(std::mem::take(&mut row), budget)?;
        }
        if end == CellEnd::Table {
            return Ok((grid, rest));
        }
    }
}

pub(super) fn pieces(text: &str, budget: &mut Budget) -> Result<Vec<Piece>, TooLarge> {
    let source = without_comments(text);
    let mut renderer = Renderer::new(source.len());
    let (mut pieces, mut rest, mut copied) = (Vec::new(), source.as_str(), 0);
    // A caption belongs to the tables before it in its float, or if there are none to those after.
    let (mut caption, mut uncaptioned) = (String::new(), Vec::new());
    let mut after_definitions = rest;
    while let Some(at) = rest.find('\\') {
        let start = source.len() - rest.len() + at;
        let (name, after) = command(&rest[at + 1..]);
        rest = after;
        match name {
            "newcommand" | "renewcommand" | "providecommand" | "DeclareRobustCommand" | "def" => {
                rest = renderer.define(rest);
                after_definitions = rest;
            }
            "caption" => {
                let (words, after) = argument(skip_options(rest));
                rest = after;
                caption = super::shortened(&renderer.render(words)?.text.text).to_owned();
                let follows_tables = !uncaptioned.is_empty();
                for index in uncaptioned.drain(..) {
                    if let Some(Piece::Table(grid)) = pieces.get_mut(index) {
                        grid.caption.clone_from(&caption);
                    }
                }
                if follows_tables {
                    caption.clear();
                }
            }
            "begin" | "end" => {
                let (environment, after) = argument(rest);
                rest = after;
                if let Some(rows) = skip_table_arguments(environment, after).filter(|_| name == "begin") {
                    let (grid, after) = read_rows(rows, &mut renderer, budget)?;
                    pieces.push(Piece::Text(text[copied..start].to_owned()));
                    if caption.is_empty() {
                        uncaptioned.push(pieces.len());
                    }
                    pieces.push(Piece::Table(Grid { caption: std::mem::take(&mut caption), ..grid }));
                    (rest, copied) = (after, source.len() - after.len());
                } else if environment.contains("table") || environment.contains("figure") {
                    caption.clear();
                    uncaptioned.clear();
                }
            }
            _ => {}
        }
    }
    let is_bare_row = |line: &str| line.contains('&') && line.contains("\\\\") && !line.trim_start().starts_with('|');
    if pieces.is_empty() && source.lines().any(is_bare_row) {
        return Ok(vec![Piece::Table(read_rows(after_definitions, &mut renderer, budget)?.0)]);
    }
    pieces.push(Piece::Text(text[copied..].to_owned()));
    Ok(pieces)
}
