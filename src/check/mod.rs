//! Checks a published table without its data: which of its numbers can be reconciled with each other.
//!
//! [`read_tables`] finds the tables in a document and proposes a role for each column. [`check_tables`] applies the
//! rules to them, perhaps after a user's corrections.

mod breakdown;
mod cohort;
mod heading;
mod layout;
mod number;
mod read;
mod report;
mod rules;
mod run;
mod scores;
mod sequences;
mod sums;
mod table;
mod text;
mod vocabulary;

pub use self::breakdown::{BadSize, GivenSize, GroupSizes};
pub use self::cohort::{CohortAttribute, CohortMean, CohortMeans, ConventionMeans};
pub use self::report::{CheckReport, CheckRule, CheckVerdict, CheckedTable, PublishedScore, Remark};
pub use self::run::check_tables;
pub use self::table::{CellPlace, ColumnKind, ColumnRole, PrintedCell, PrintedTable};
use crate::formats::table::{TableError, decode_text};

pub const MAX_INPUT_BYTES: usize = 4 << 20;
pub const MAX_CELLS: usize = 20_000;
pub const MAX_COLUMNS: usize = 200;
const MAX_HEADER_ROWS: usize = 10;

/// The figures of the four tables in the supplement of FairDiff, as Markdown that starts with their citation.
pub const EXAMPLE: &str = include_str!("../../assets/fairdiff-tables.md");

/// The message gives the cause and the remedy; the caller adds the file's name.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum CheckError {
    #[error(
        "the input is past the limit of 4 MiB, {MAX_CELLS} cells or {MAX_COLUMNS} columns. Give only the tables to check"
    )]
    TooLarge,
    #[error(
        "no table of numbers was found. Give its header and its rows, a row to a line, as text, LaTeX, Markdown, HTML, CSV or xlsx"
    )]
    NoTable,
    #[error(
        "a PDF cannot be read as a file. Select the table in a PDF viewer and copy its text, or run pdftotext -layout"
    )]
    Pdf,
    #[error(transparent)]
    Sheet(#[from] TableError),
}

impl From<read::TooLarge> for CheckError {
    fn from(_: read::TooLarge) -> Self {
        Self::TooLarge
    }
}

/// Every table of numbers in a file or a pasted text. There is at least one.
pub fn read_tables(bytes: &[u8]) -> Result<Vec<PrintedTable>, CheckError> {
    let grids = if bytes.starts_with(b"%PDF-") {
        return Err(CheckError::Pdf);
    } else if bytes.len() > MAX_INPUT_BYTES {
        return Err(CheckError::TooLarge);
    } else if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        read::of_workbook(bytes)?
    } else {
        read::of_text(&decode_text(bytes))?
    };
    if grids.is_empty() { Err(CheckError::NoTable) } else { Ok(grids.into_iter().map(layout::understand).collect()) }
}
