//! A report as headings, sentences and tables of finished text.

use serde::{Deserialize, Serialize};

use crate::fairness::cases::CaseQuery;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ReportCell {
    pub text: String,
    /// Small print for formats that have room, such as an interval. Another table gives it in full.
    pub asides: Vec<String>,
    pub bold: bool,
    /// The worst group's mean.
    pub worst: bool,
    pub cases: Option<CaseQuery>,
}

impl<T: Into<String>> From<T> for ReportCell {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ReportColumn {
    /// The lines of the heading, from the top. All columns' headings end on the same line.
    pub heading: Vec<String>,
    pub numeric: bool,
}

impl ReportColumn {
    pub fn words(heading: impl Into<String>) -> Self {
        Self { heading: vec![heading.into()], numeric: false }
    }

    pub fn numbers<T: Into<String>>(heading: impl IntoIterator<Item = T>) -> Self {
        Self { heading: heading.into_iter().map(Into::into).collect(), numeric: true }
    }
}

/// The rows under one label, which is mostly a structure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ReportBlock {
    pub label: String,
    pub rows: Vec<Vec<ReportCell>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ReportTable {
    pub title: String,
    /// Of the blocks' labels, which stand in a column before the others.
    pub label_heading: String,
    pub columns: Vec<ReportColumn>,
    pub blocks: Vec<ReportBlock>,
    pub note: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ReportSection {
    pub title: String,
    /// For an attribute, the first is the verdict.
    pub sentences: Vec<String>,
    /// The first is the main one.
    pub tables: Vec<ReportTable>,
}

pub struct Document {
    pub title: String,
    /// What a reader must know before trusting any number.
    pub preface: Vec<String>,
    /// Each failed case and note. The terminal gets these on standard error instead.
    pub particulars: Vec<String>,
    pub sections: Vec<ReportSection>,
    /// Empty in a brief document.
    pub methods: String,
}

impl ReportTable {
    /// The heading as lines of cells, with the blocks' column first.
    pub(super) fn heading_lines(&self) -> Vec<Vec<&str>> {
        let depth = self.columns.iter().map(|column| column.heading.len()).max().unwrap_or(1);
        let line = |line: usize| {
            let cells = self.columns.iter().map(|column| {
                (line + column.heading.len()).checked_sub(depth).map_or("", |own| column.heading[own].as_str())
            });
            [if line + 1 == depth { self.label_heading.as_str() } else { "" }].into_iter().chain(cells).collect()
        };
        (0..depth).map(line).collect()
    }

    /// For each column, with the blocks' first.
    pub(super) fn numeric(&self) -> Vec<bool> {
        [false].into_iter().chain(self.columns.iter().map(|column| column.numeric)).collect()
    }
}

impl ReportBlock {
    /// Each row, with the block's label in front of the first.
    pub(super) fn labelled_rows(&self) -> impl Iterator<Item = (&str, &[ReportCell])> {
        let labels = [self.label.as_str()].into_iter().chain(std::iter::repeat(""));
        labels.zip(self.rows.iter().map(Vec::as_slice))
    }
}
