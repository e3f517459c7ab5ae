//! A printed table as it was read: its cells, and the role of each column. A user may correct either.

use serde::{Deserialize, Serialize};

use crate::text::one_line;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct PrintedCell {
    pub text: String,
    pub bold: bool,
}

impl PrintedCell {
    /// Longer text is prose, and a span would multiply it.
    const MAX_CHARS: usize = 200;

    /// Collapses white space.
    pub fn new(text: &str, bold: bool) -> Self {
        let mut text = one_line(text);
        if let Some((end, _)) = text.char_indices().nth(Self::MAX_CHARS) {
            text.truncate(end);
        }
        Self { text, bold }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum ColumnKind {
    Score,
    /// Numbers of cases.
    Size,
    /// Names the structure or data set of each row. Bold cells are compared within a block.
    Block,
    Method,
    /// Names the attribute (sex, race) of each row.
    Attribute,
    Group,
    Metric,
    #[default]
    Ignored,
}

impl ColumnKind {
    pub(super) fn labels_rows(self) -> bool {
        !matches!(self, Self::Score | Self::Size | Self::Ignored)
    }
}

/// What a column holds. The names describe a column of scores or sizes, and an empty one comes from the row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ColumnRole {
    pub kind: ColumnKind,
    /// As a heading would say it: `Dice`, `ES-IoU`, `HD95 gap`, `FID↓`.
    pub metric: String,
    /// A group's name, `Overall` or `Unknown`.
    pub group: String,
    pub attribute: String,
    pub block: String,
    pub method: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct PrintedTable {
    pub caption: String,
    /// A cell that spans rows or columns is repeated in each.
    pub rows: Vec<Vec<PrintedCell>>,
    pub header_rows: u32,
    /// The rows with a horizontal line above them.
    pub ruled_rows: Vec<u32>,
    pub columns: Vec<ColumnRole>,
}

impl PrintedTable {
    /// Empty outside the table.
    pub(super) fn text(&self, row: usize, column: usize) -> &str {
        self.rows.get(row).and_then(|cells| cells.get(column)).map_or("", |cell| &cell.text)
    }

    pub(super) fn body(&self) -> std::ops::Range<usize> {
        self.header_rows as usize..self.rows.len()
    }

    pub(super) fn columns_of(&self, is_wanted: impl Fn(ColumnKind) -> bool) -> Vec<usize> {
        (0..self.columns.len()).filter(|&column| is_wanted(self.columns[column].kind)).collect()
    }

    /// The header cells above a column, top first, with a spanning cell once.
    pub(super) fn headings(&self, column: usize) -> Vec<&str> {
        let header = 0..self.rows.len().min(self.header_rows as usize).min(super::MAX_HEADER_ROWS);
        let mut texts: Vec<_> = header.map(|row| self.text(row, column)).filter(|text| !text.is_empty()).collect();
        texts.dedup();
        texts
    }
}

/// Counted from 0, with the header rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct CellPlace {
    pub row: u32,
    pub column: u32,
}
