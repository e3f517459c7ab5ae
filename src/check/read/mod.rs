//! Finds the tables in a document, whatever its format, and gives each its caption.

mod grid;
mod html;
mod latex;
mod latex_text;
mod lines;
mod markup;
mod pdf;
mod pdf_header;
mod pdf_labels;
mod workbook;

use self::grid::{Budget, Piece};
pub(super) use self::grid::{Grid, GridRow, TooLarge, table_title};
use super::number::{has_decimals, is_number};
use super::{CheckError, MAX_CELLS};
use crate::formats::table as sheets;
use crate::text::one_line;

type Reader = fn(&str, &mut Budget) -> Result<Vec<Piece>, TooLarge>;

/// No caption or cell needs more, and markup costs time.
fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(2000)]
}

/// Lets a reader look for tables in the text that earlier ones left.
fn refine(pieces: Vec<Piece>, reader: Reader, budget: &mut Budget) -> Result<Vec<Piece>, TooLarge> {
    let mut refined = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Text(text) => refined.extend(reader(&text, budget)?),
            table => refined.push(table),
        }
    }
    Ok(refined)
}

fn plain(line: &str) -> String {
    one_line(markup::styled(line.trim_start_matches(['#', ' ', '>'])).text.trim_start_matches(['*', ' ']))
}

/// The paragraph that starts at the first of these lines.
fn paragraph(lines: &[String]) -> String {
    // `Table 1` may stand alone, above the rest of its caption.
    let is_bare = lines[0].split(' ').count() <= 2;
    let rest = lines[1..].iter().skip_while(|line| is_bare && line.is_empty()).take_while(|line| !line.is_empty());
    lines[..1].iter().chain(rest).map(String::as_str).collect::<Vec<_>>().join(" ")
}

/// The captions that a stretch of text offers to the table before it and to the table after it.
#[derive(Clone, Default)]
struct Captions {
    opening: Option<String>,
    closing: Option<String>,
    last_line: String,
    /// A sentence or two in a paragraph of their own, just below a table.
    note: String,
}

impl Captions {
    const REACH_LINES: usize = 12;

    fn of(text: &str) -> Self {
        let head: Vec<_> = text.trim().lines().take(Self::REACH_LINES).map(plain).collect();
        let mut tail: Vec<_> = text.trim().lines().rev().take(Self::REACH_LINES).map(plain).collect();
        tail.reverse();
        let is_title = |line: &String| table_title(line).is_some();
        let is_note =
            |line: &&String| line.ends_with('.') && !is_title(line) && head.get(1).is_none_or(String::is_empty);
        Self {
            note: head.first().filter(is_note).filter(|_| text.starts_with('\n')).cloned().unwrap_or_default(),
            opening: head.iter().position(is_title).map(|start| paragraph(&head[start..])),
            closing: tail.iter().rposition(is_title).map(|start| paragraph(&tail[start..])),
            last_line: tail.pop().filter(|line| line.len() < 200 && !line.contains(['{', '}'])).unwrap_or_default(),
        }
    }
}

fn with_captions(pieces: Vec<Piece>) -> Vec<Grid> {
    let (mut grids, mut texts) = (Vec::new(), vec![String::new()]);
    for piece in pieces {
        match (piece, texts.last_mut()) {
            (Piece::Text(more), Some(text)) => text.extend([&more, "\n"]),
            (Piece::Table(grid), _) => {
                grids.push(grid);
                texts.push(String::new());
            }
            (Piece::Text(_), None) => {}
        }
    }
    let captions: Vec<_> = texts.iter().map(|text| Captions::of(text)).collect();
    // A document puts all its captions on one side of their tables.
    let are_below = captions[0].closing.is_none() && captions[grids.len()].opening.is_some();
    let mut parts = Vec::new();
    for (mut grid, around) in grids.into_iter().zip(captions.windows(2)) {
        grid.caption = one_line(&grid.caption);
        let beside = if are_below { &around[1].opening } else { &around[0].closing };
        let mut inherited = match grid.caption.is_empty() {
            true => beside.as_ref().unwrap_or(&around[0].last_line).clone(),
            false => String::new(),
        };
        let note = if grid.caption.is_empty() { around[1].note.as_str() } else { "" };
        for mut part in grid.split() {
            if table_title(&part.caption).is_none() {
                part.caption = format!("{inherited} {}", part.caption);
            }
            part.caption = one_line(shortened(&part.caption));
            inherited.clone_from(&part.caption);
            if !note.is_empty() {
                part.caption = one_line(&format!("{}. {note}", part.caption.trim_end_matches('.')))
                    .trim_start_matches(". ")
                    .into();
            }
            parts.push(part);
        }
    }
    parts
}

fn has_full_header(grid: &Grid) -> bool {
    let width = grid.width();
    grid.rows.iter().take(3).any(|row| row.cells.len() == width && !row.texts().any(is_number))
}

/// How much of a table a reading made of the text: its numbers with decimals, and then all its numbers.
fn merit(grids: &[Grid]) -> [usize; 2] {
    let texts = || grids.iter().flat_map(|grid| &grid.rows).flat_map(GridRow::texts);
    [has_decimals, is_number].map(|test| texts().filter(|text| test(text)).count())
}

fn within_limit(grids: Vec<Grid>) -> Result<Vec<Grid>, TooLarge> {
    let cells: usize = grids.iter().map(|grid| grid.width() * grid.rows.len()).sum();
    if cells > MAX_CELLS { Err(TooLarge) } else { Ok(grids) }
}

fn of_sheets(sheets: Vec<sheets::Grid>) -> Result<Vec<Grid>, TooLarge> {
    let (mut budget, mut pieces) = (Budget::default(), Vec::new());
    for sheet in sheets {
        pieces.extend([
            Piece::Text(sheet.sheet),
            Piece::Table(lines::grid_of(sheet.rows.iter().map(|row| row.iter()), &mut budget)?),
        ]);
    }
    within_limit(with_captions(pieces))
}

pub(super) fn of_workbook(bytes: &[u8]) -> Result<Vec<Grid>, CheckError> {
    let mut sheets = sheets::read_grids("", bytes)?;
    workbook::apply_styles(bytes, &mut sheets).map_err(|error| sheets::TableError::Workbook(error.to_string()))?;
    Ok(of_sheets(sheets)?)
}

pub(super) fn of_text(text: &str) -> Result<Vec<Grid>, CheckError> {
    let text = text.replace("\r\n", "\n").replace(['\r', '\u{c}'], "\n");
    let has_tables = |pieces: &[Piece]| pieces.iter().any(|piece| matches!(piece, Piece::Table(_)));
    let budget = &mut Budget::default();
    let mut pieces = match html::holds_table(&text) {
        true => html::pieces(&text, budget)?,
        false => latex::pieces(&text, budget)?,
    };
    let is_marked_up = has_tables(&pieces);
    pieces = refine(pieces, lines::pieces, budget)?;
    if is_marked_up {
        return Ok(within_limit(with_captions(pieces))?);
    }
    if has_tables(&pieces) {
        let grids = with_captions(refine(pieces, pdf::pieces, budget)?);
        if !grids.is_empty() {
            return Ok(within_limit(grids)?);
        }
    }
    // With decimal commas, only trying both tells CSV from the text of a PDF.
    let as_csv = sheets::read_grids("", text.as_bytes()).map_err(CheckError::from).and_then(|it| Ok(of_sheets(it)?));
    let as_pdf = pdf::pieces(&text, &mut Budget::default()).map(with_captions).and_then(within_limit);
    match (as_csv, as_pdf) {
        (Ok(csv), Ok(pdf)) => Ok(if !csv.iter().any(has_full_header) && merit(&pdf) > merit(&csv) { pdf } else { csv }),
        (Ok(grids), Err(_)) | (Err(_), Ok(grids)) if !grids.is_empty() => Ok(grids),
        (Err(error), Ok(_)) => Err(error),
        (_, Err(TooLarge)) => Err(CheckError::TooLarge),
    }
}
