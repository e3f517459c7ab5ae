//! Tables from CSV, TSV and xlsx, as people save and type them. Every table that segfair takes is read here.

mod delimited;
mod header;
mod number;
mod row;
mod xlsx;

use std::borrow::Cow;
use std::collections::HashSet;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

pub use self::number::parse_number;
pub use self::row::Row;
use crate::text::composed;
use crate::text::path::has_extension;

pub const MAX_TABLE_BYTES: u64 = 256 << 20;
pub const MAX_CELLS: usize = 20_000_000;

/// Why a table could not be read. The message gives the cause and the remedy; the caller adds the path.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TableError {
    #[error("the table is empty. Give one with a row of column names and rows below it")]
    Empty,
    #[error("the content is not text or an .xlsx workbook. Save it as .xlsx, or as CSV in UTF-8")]
    NotATable,
    #[error("the workbook is in an old format or needs a password. Save it as .xlsx without one, or as CSV")]
    OldOrLocked,
    #[error("the workbook cannot be read ({0}). Save it again as .xlsx, or as CSV")]
    Workbook(String),
    #[error("the table is past the limit of 256 MiB and {MAX_CELLS} cells. Leave out what is not needed")]
    TooLarge,
    #[error("line {line} opens a quote that is never closed. Close it, or remove it")]
    OpenQuote { line: u64 },
    #[error(
        "the row that starts with {first_cell:?} has {cells} cells, and the header has {columns}. \
         Put quotes around any value that holds the separator"
    )]
    LongRow { first_cell: String, cells: usize, columns: usize },
    #[error(
        "the column {0:?} has formulas with no stored value, as a program writes them. \
         Open the workbook in Excel or LibreOffice, and save it again"
    )]
    UncalculatedFormulas(String),
}

/// The cells of one sheet or text file, trimmed, with accents composed, and otherwise untouched.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    /// Empty for a text file.
    pub sheet: String,
    /// Of any lengths, and perhaps empty.
    pub rows: Vec<Row>,
    /// The fractions that a workbook holds as numbers and not as text. Their point is a decimal one in any country.
    pub stored_fractions: HashSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// Distinct and never empty: a column without a name is `column 3`, and a second `age` is `age (2)`.
    pub header: Vec<String>,
    /// As long as the header. Cells are trimmed text, with decimal points in columns of numbers.
    pub rows: Vec<Row>,
}

/// Reads a table that has a header. Of a workbook it reads the longest sheet, and any others with the same columns.
pub fn read_table(path: &str, bytes: &[u8]) -> Result<Table, TableError> {
    let tables = grids(path, bytes, true)?.into_iter().map(Table::from_grid).collect::<Result<Vec<_>, _>>()?;
    let longest = tables.iter().rev().max_by_key(|table| table.rows.len()).ok_or(TableError::Empty)?;
    let header = longest.header.clone();
    let sheets = tables.into_iter().filter(|table| table.header == header).map(|table| table.rows);
    let rows = sheets.reduce(|mut rows, mut more| {
        rows.append(&mut more);
        rows
    });
    let rows = rows.unwrap_or_default();
    let mut workbook_rows = rows.iter().filter(|_| is_workbook(bytes));
    match workbook_rows.find_map(|row| row.iter().position(|cell| cell == xlsx::UNCALCULATED)) {
        Some(column) => Err(TableError::UncalculatedFormulas(header[column].clone())),
        None => Ok(Table { header, rows }),
    }
}

fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// Reads each visible sheet that has anything in it. There is at least one.
pub fn read_grids(path: &str, bytes: &[u8]) -> Result<Vec<Grid>, TableError> {
    grids(path, bytes, false)
}

fn grids(path: &str, bytes: &[u8], fill_merged: bool) -> Result<Vec<Grid>, TableError> {
    let mut grids = if bytes.len() as u64 > MAX_TABLE_BYTES {
        return Err(TableError::TooLarge);
    } else if is_workbook(bytes) {
        xlsx::read(bytes, fill_merged)?
    } else if bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err(TableError::OldOrLocked);
    } else {
        let prefer_tabs = has_extension(path, ".tsv") || has_extension(path, ".tab");
        vec![Grid { rows: delimited::read(&decode_text(bytes), prefer_tabs)?, ..Grid::default() }]
    };
    grids.retain(|grid| grid.rows.iter().flat_map(Row::iter).any(|cell| !cell.is_empty()));
    if grids.is_empty() { Err(TableError::Empty) } else { Ok(grids) }
}

/// Text in UTF-8, in UTF-16 with a byte-order mark, or in a legacy code page, told apart as Firefox does.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    // The detector would say the same, but takes a second for every few megabytes.
    if let Ok(text) = str::from_utf8(bytes) {
        return text.strip_prefix('\u{FEFF}').unwrap_or(text).into();
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny).decode(bytes).0
}

fn trimmed(cell: &str) -> Cow<'_, str> {
    // Joined files leave byte-order marks, and web pages zero-width spaces.
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}' | '\u{1A}'));
    if cell.is_ascii() { cell.into() } else { composed(cell).into() }
}
