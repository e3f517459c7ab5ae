//! Cells before they have roles, and how a sheet that holds several tables is cut up.

use crate::check::heading::Heading;
use crate::check::number::{has_decimals, is_number};
use crate::check::table::PrintedCell;
use crate::check::vocabulary::label_kind;
use crate::check::{MAX_CELLS, MAX_COLUMNS};

#[derive(Debug)]
pub(in crate::check) struct TooLarge;

#[derive(Clone, Debug, Default)]
pub(in crate::check) struct GridRow {
    pub cells: Vec<PrintedCell>,
    pub ruled_above: bool,
}

impl GridRow {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.text.as_str()).filter(|text| !text.is_empty())
    }

    /// The text of a title, a section heading or a footnote: words in one cell, which may span.
    pub fn lone_text(&self) -> Option<&str> {
        self.texts().next().filter(|first| !is_number(first) && self.texts().all(|text| text == *first))
    }

    fn has_numbers(&self) -> bool {
        self.texts().any(is_number)
    }

    fn looks_like_header(&self) -> bool {
        let is_heading = |text| Heading::parse(text).names_quantity() || Heading::parse(text).names_group();
        let labelled = self.texts().next().and_then(label_kind).is_some();
        !self.has_numbers() && self.lone_text().is_none() && (labelled || self.texts().skip(1).any(is_heading))
    }
}

#[derive(Clone, Debug, Default)]
pub(in crate::check) struct Grid {
    pub caption: String,
    pub rows: Vec<GridRow>,
}

/// A document is a sequence of these.
pub(super) enum Piece {
    Text(String),
    Table(Grid),
}

/// The cells that one input may still use.
pub(super) struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(MAX_CELLS)
    }
}

impl Budget {
    pub fn spend(&mut self, cells: usize) -> Result<(), TooLarge> {
        self.0 = self.0.checked_sub(cells).ok_or(TooLarge)?;
        Ok(())
    }
}

/// Whether a line starts as `Table 2`, `Tab. IV` or `Supplementary Table S1` do, and with what title.
pub(in crate::check) fn table_title(line: &str) -> Option<String> {
    let mut words = line.split_whitespace().skip_while(|word| word.starts_with("Supp"));
    let word = words.next()?.to_lowercase();
    let number = words.next()?.split([':', '|']).next()?.trim_end_matches('.');
    let is_numeral = number.contains(|c: char| c.is_ascii_digit()) || number.chars().all(|c| "IVX".contains(c));
    (["table", "tab.", "tab"].contains(&word.as_str()) && !number.is_empty() && number.len() < 6 && is_numeral)
        .then(|| format!("Table {number}"))
}

impl Grid {
    /// Starts a row. Cells are padded to the widest row later, so that is what counts against the limit.
    pub(super) fn push(&mut self, row: GridRow, budget: &mut Budget) -> Result<(), TooLarge> {
        if row.cells.len() > MAX_COLUMNS {
            return Err(TooLarge);
        }
        budget.spend(row.cells.len().max(1))?;
        self.rows.push(row);
        Ok(())
    }

    pub fn width(&self) -> usize {
        self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)
    }

    pub fn has_decimals(&self) -> bool {
        self.rows.iter().flat_map(GridRow::texts).any(has_decimals)
    }

    /// Makes two columns of one headed `Dice / IoU` whose cells read `0.86 / 0.77`.
    fn part_slashed_columns(&mut self) {
        let halves =
            |text: &str| text.split_once('/').map(|(left, right)| [left, right].map(|it| it.trim().to_owned()));
        for column in (0..self.width()).rev() {
            let pairs = || self.rows.iter().filter_map(|row| halves(&row.cells.get(column)?.text));
            let are_metrics = |pair: &[String; 2]| pair.iter().all(|half| Heading::parse(half).names_quantity());
            let are_numbers = |pair: &[String; 2]| pair.iter().all(|half| is_number(half));
            if !pairs().any(|pair| are_numbers(&pair)) || !pairs().any(|pair| are_metrics(&pair)) {
                continue;
            }
            for cells in self.rows.iter_mut().map(|row| &mut row.cells).filter(|cells| cells.len() > column) {
                let cell = cells[column].clone();
                let pair = halves(&cell.text).filter(|pair| are_numbers(pair) || are_metrics(pair));
                // Which half is bold is not known.
                let parts =
                    pair.map_or([cell.clone(), cell], |pair| pair.map(|text| PrintedCell { text, bold: false }));
                cells.splice(column..=column, parts);
            }
        }
    }

    /// Cuts at each title or header that follows numbers. Titles and footnotes become captions, and an empty row
    /// becomes a rule. Parts without numbers are left out.
    pub(super) fn split(mut self) -> Vec<Self> {
        self.part_slashed_columns();
        let mut parts = vec![Self { caption: self.caption, rows: Vec::new() }];
        let (mut ruled, mut numbers_seen) = (false, false);
        for mut row in self.rows {
            ruled |= row.ruled_above;
            if row.texts().next().is_none() {
                ruled = true;
                continue;
            }
            let last = parts.len() - 1;
            let is_title = row.lone_text().and_then(table_title).is_some();
            if numbers_seen && (is_title || row.looks_like_header()) {
                let above = parts[last].rows.pop_if(|above| !is_title && above.lone_text().is_some());
                parts.push(Self { caption: String::new(), rows: above.into_iter().collect() });
                numbers_seen = false;
            }
            // Numbers in the first row may be the names of groups, and then a second header row can follow.
            let last = parts.len() - 1;
            numbers_seen |= row.texts().any(has_decimals) || row.has_numbers() && !parts[last].rows.is_empty();
            row.ruled_above = std::mem::take(&mut ruled);
            parts[last].rows.push(row);
        }
        parts.retain(|part| part.rows.iter().any(GridRow::has_numbers) && part.width() > 1);
        parts.iter_mut().for_each(Self::take_caption);
        parts
    }

    fn take_caption(&mut self) {
        // A lone heading that leaves the first column empty spans the scores, and belongs to the header.
        let is_title = |row: &&GridRow| {
            row.lone_text().is_some_and(|text| !row.cells[0].text.is_empty() || table_title(text).is_some())
        };
        let titles = self.rows.iter().take_while(is_title).count();
        let footnotes = self.rows[titles..].iter().rev().take_while(|row| row.lone_text().is_some()).count();
        let after = self.rows.split_off(self.rows.len() - footnotes);
        for row in self.rows.drain(..titles).chain(after) {
            let text = row.lone_text().unwrap_or_default();
            self.caption = format!("{} {text}", super::shortened(&self.caption));
        }
    }
}

/// Lays out cells that span columns and rows.
#[derive(Default)]
pub(super) struct Spans {
    /// For each column, the cell that reaches down from above and for how many more rows.
    below: Vec<(PrintedCell, usize)>,
}

impl Spans {
    /// The cell from above that covers this column of the current row.
    pub fn take(&mut self, column: usize) -> Option<PrintedCell> {
        let (cell, rows) = self.below.get_mut(column).filter(|(_, rows)| *rows > 0)?;
        *rows -= 1;
        Some(cell.clone())
    }

    pub fn place(
        &mut self,
        row: &mut GridRow,
        cell: &PrintedCell,
        columns: usize,
        rows: usize,
    ) -> Result<(), TooLarge> {
        let end = row.cells.len().saturating_add(columns.max(1));
        if end > MAX_COLUMNS {
            return Err(TooLarge);
        }
        self.below.resize(self.below.len().max(end), Default::default());
        self.below[row.cells.len()..end].fill((cell.clone(), rows.saturating_sub(1)));
        row.cells.resize(end, cell.clone());
        Ok(())
    }
}
