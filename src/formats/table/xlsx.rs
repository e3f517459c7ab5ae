//! Excel workbooks, cell by cell, so that one stray cell far from the rest allocates nothing in between.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::Cursor;

use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Xlsx};
use rawzip::ZipArchive;

use super::{Grid, MAX_CELLS, MAX_TABLE_BYTES, Row, TableError, trimmed};
use crate::formats::stream::Stream;

/// Stands for a formula whose value the workbook does not hold.
pub const UNCALCULATED: &str = "=?";

/// With `fill_merged`, a cell that is merged over several rows stands in each of them.
pub fn read(bytes: &[u8], fill_merged: bool) -> Result<Vec<Grid>, TableError> {
    check_inflated_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().to_vec();
    let (mut grids, mut tally) = (Vec::new(), Tally::default());
    for sheet in sheets.into_iter().filter(|s| s.typ == SheetType::WorkSheet && s.visible == SheetVisible::Visible) {
        let mut rows: Vec<Vec<String>> = Vec::new();
        let mut stored_fractions = HashSet::new();
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(unreadable)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
            let is_uncalculated = cell.formula.is_some() && cell.value == DataRef::Empty;
            let text = if is_uncalculated { UNCALCULATED.into() } else { text(&cell.value) };
            if matches!(cell.value, DataRef::Float(number) if number.fract() != 0.0) {
                stored_fractions.insert(text.clone());
            }
            tally.set(&mut rows, cell.pos, text)?;
        }
        drop(cells);
        let merges = if fill_merged { workbook.merge_cells_by_sheet_name(&sheet.name) } else { Ok(Vec::new()) };
        for Dimensions { start: (top, column), end: (bottom, _) } in merges.map_err(unreadable)? {
            let text = rows.get(top as usize).and_then(|row| row.get(column as usize)).filter(|text| !text.is_empty());
            let Some(text) = text.cloned() else { continue };
            for row in top + 1..=bottom.min(rows.len() as u32 - 1) {
                tally.set(&mut rows, (row, column), text.clone())?;
            }
        }
        grids.push(Grid { sheet: sheet.name, rows: rows.into_iter().map(Row::from_iter).collect(), stored_fractions });
    }
    Ok(grids)
}

/// What a workbook's cells have taken so far.
#[derive(Default)]
struct Tally {
    cells: usize,
    text_bytes: u64,
}

impl Tally {
    fn set(&mut self, rows: &mut Vec<Vec<String>>, (row, column): (u32, u32), text: String) -> Result<(), TableError> {
        if text.is_empty() {
            return Ok(());
        }
        let (row, column) = (row as usize, column as usize);
        let new_rows = row.saturating_add(1).saturating_sub(rows.len());
        let new_cells = column.saturating_add(1).saturating_sub(rows.get(row).map_or(0, Vec::len));
        self.cells = self.cells.saturating_add(new_rows.saturating_add(new_cells).max(1));
        self.text_bytes += text.len() as u64;
        if self.cells > MAX_CELLS || self.text_bytes > MAX_TABLE_BYTES {
            return Err(TableError::TooLarge);
        }
        rows.resize(rows.len() + new_rows, Vec::new());
        rows[row].extend(std::iter::repeat_n(String::new(), new_cells));
        rows[row][column] = text;
        Ok(())
    }
}

/// The library inflates without a limit, so each part is first held to the size that the zip states for it.
fn check_inflated_size(bytes: &[u8]) -> Result<(), TableError> {
    let archive = ZipArchive::from_slice(bytes).map_err(unreadable)?;
    let mut total_bytes = 0u64;
    for record in archive.entries() {
        let record = record.map_err(unreadable)?;
        let size_bytes = record.uncompressed_size_hint();
        total_bytes = total_bytes.saturating_add(size_bytes.max(record.compressed_size_hint()));
        if total_bytes > MAX_TABLE_BYTES {
            return Err(TableError::TooLarge);
        }
        let packed = archive.get_entry(record.wayfinder()).map_err(unreadable)?.data();
        let checked = Stream::zip_member(packed, record.compression_method().as_u16(), record.crc32(), size_bytes)
            .and_then(|mut part| part.skip(size_bytes).and_then(|()| part.finish()));
        if checked != Ok(0) {
            return Err(unreadable("a part of it is damaged"));
        }
    }
    Ok(())
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        // Excel shows 15 digits, and what lies beyond them is rounding from its formulas.
        DataRef::Float(number) if number.fract() != 0.0 => {
            format!("{number:.14e}").parse().unwrap_or(*number).to_string()
        }
        DataRef::Float(number) => number.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => trimmed(text).into(),
        DataRef::SharedString(text) => trimmed(text).into(),
        DataRef::Bool(value) => if *value { "TRUE" } else { "FALSE" }.into(),
        DataRef::DateTime(date) if date.is_datetime() && (0.0..3e6).contains(&date.as_f64()) => {
            match date.to_ymd_hms_milli() {
                (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
                (year, month, day, h, m, s, _) => format!("{year}-{month:02}-{day:02} {h:02}:{m:02}:{s:02}"),
            }
        }
        DataRef::DateTime(duration) => duration.as_f64().to_string(),
        DataRef::Error(error) => error.to_string(),
    }
}

fn unreadable(cause: impl Display) -> TableError {
    TableError::Workbook(cause.to_string())
}
