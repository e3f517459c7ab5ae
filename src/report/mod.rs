//! An analysis to text, CSV, JSON, LaTeX, Markdown and HTML.
//!
//! Each table and sentence is built once, as a [`document::Document`]. The page and every format only set it.

pub mod case_list;
pub mod conventions;
mod criteria;
mod data;
pub mod document;
mod explanations;
pub mod findings;
mod forest;
pub mod gap_map;
mod html;
mod latex;
mod numbers;
mod paper_table;
mod plain;
pub mod prose;
pub mod sections;
mod verdicts;

use serde::{Deserialize, Serialize};

use crate::fairness::results::Analysis;
use crate::problem::Problem;
use crate::text::path::has_extension;
pub use criteria::demand;
pub use data::{AnalysisReport, AttributeSentence};
use document::Document;
pub use plain::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum ExportFormat {
    Csv,
    Json,
    Latex,
    Markdown,
    Html,
    /// One LaTeX table for a paper.
    PaperTable,
    /// An SVG forest plot of all structures.
    Forest,
}

impl ExportFormat {
    /// The one that a file's name ends in.
    pub fn of_name(name: &str) -> Result<Self, Problem> {
        const ENDINGS: [(&str, ExportFormat); 6] = [
            (".csv", ExportFormat::Csv),
            (".json", ExportFormat::Json),
            (".tex", ExportFormat::Latex),
            (".md", ExportFormat::Markdown),
            (".html", ExportFormat::Html),
            (".svg", ExportFormat::Forest),
        ];
        let found = ENDINGS.into_iter().find(|(ending, _)| has_extension(name, ending));
        let endings = || ENDINGS.map(|(ending, _)| ending).join(", ");
        found.map(|(_, format)| format).ok_or_else(|| Problem::new(format!("end the name in one of {}", endings())))
    }

    /// The HTML report is the one that gets passed on, so it is only ever made from a shareable analysis.
    pub fn is_always_shareable(self) -> bool {
        self == Self::Html
    }
}

pub fn export(analysis: &Analysis, format: ExportFormat) -> String {
    match format {
        ExportFormat::Csv => data::csv(analysis),
        ExportFormat::Json => data::json(analysis),
        ExportFormat::Latex => latex::render(&Document::new(analysis)),
        ExportFormat::Markdown => plain::markdown(&Document::new(analysis)),
        ExportFormat::Html => html::render(&Document::new(analysis)),
        ExportFormat::PaperTable => paper_table::render(analysis),
        ExportFormat::Forest => forest::render(analysis),
    }
}
