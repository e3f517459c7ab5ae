//! An analysis as its sentences and tables, part by part.

mod detail_tables;
mod main_tables;

use super::document::{Document, ReportBlock, ReportCell, ReportColumn, ReportSection, ReportTable};
use super::numbers::{self, capitalised};
use super::{prose, verdicts};
use crate::fairness::cases::CaseQuery;
use crate::fairness::results::{Analysis, Breakdown, Estimate, GroupedScores, Overview};
use crate::metrics::Metric;

impl Document {
    pub fn new(analysis: &Analysis) -> Self {
        let overview = &analysis.overview;
        let parts = (0..).zip([&analysis.overall].into_iter().chain(&analysis.attributes));
        Self {
            title: format!("Segmentation scores by group{}", if overview.synthetic { " (synthetic data)" } else { "" }),
            preface: prose::preface(overview),
            particulars: prose::particulars(&overview.failed_cases, &overview.notes),
            sections: parts.map(|(part, breakdown)| section(overview, part, breakdown)).collect(),
            methods: prose::methods_paragraph(overview),
        }
    }
}

/// The sentences and the main table. Part 0 is all cases, and then come the attributes.
pub fn main_section(overview: &Overview, part: u32, breakdown: &Breakdown) -> ReportSection {
    let tables = Tables { overview, part, breakdown };
    let main = if part == 0 { tables.summary() } else { tables.paper() };
    let verdict = verdicts::verdict(overview, breakdown).filter(|_| part > 0);
    ReportSection {
        title: capitalised(&breakdown.attribute),
        sentences: (verdict.into_iter().chain(verdicts::gap_changes(overview, breakdown)))
            .chain(verdicts::left_out(overview, part, breakdown))
            .collect(),
        tables: if main.blocks.is_empty() { Vec::new() } else { vec![main] },
    }
}

/// The same with every table.
pub fn section(overview: &Overview, part: u32, breakdown: &Breakdown) -> ReportSection {
    let tables = Tables { overview, part, breakdown };
    let of_metric =
        |&metric| [tables.groups(metric), tables.gaps(metric), tables.differences(metric), tables.changes(metric)];
    let details = overview.options.metrics.iter().flat_map(of_metric).chain([tables.sizes()]);
    let mut section = main_section(overview, part, breakdown);
    section.tables.extend(details.filter(|table| !table.blocks.is_empty()));
    section
}

struct Tables<'a> {
    overview: &'a Overview,
    part: u32,
    breakdown: &'a Breakdown,
}

type Cells = Vec<ReportCell>;

impl<'a> Tables<'a> {
    fn table(
        &self,
        title: String,
        columns: Vec<ReportColumn>,
        note: String,
        rows: impl Fn(&str) -> Vec<Cells>,
    ) -> ReportTable {
        let blocks =
            self.overview.structures.iter().map(|name| ReportBlock { label: capitalised(name), rows: rows(name) });
        ReportTable {
            title,
            columns,
            blocks: blocks.filter(|block| !block.rows.is_empty()).collect(),
            note,
            essential: false,
        }
    }

    fn scores(&self, structure: &str, metric: Metric) -> impl Iterator<Item = &'a GroupedScores> {
        self.breakdown.scores.iter().filter(move |scores| scores.structure == structure && scores.metric == metric)
    }

    fn query(&self, method: &str, structure: &str, metric: Metric, group: Option<u32>) -> Option<CaseQuery> {
        Some(CaseQuery { part: self.part, group, method: method.into(), structure: structure.into(), metric })
    }

    /// A mean that opens its cases, and its merit.
    fn mean_cell(
        &self,
        scores: &GroupedScores,
        group: Option<u32>,
        mean: Option<Estimate>,
    ) -> (ReportCell, Option<f64>) {
        let metric = scores.metric;
        let cell = ReportCell {
            text: numbers::optional(metric, mean.map(|mean| mean.value)),
            asides: mean
                .and_then(|mean| mean.interval)
                .map(|limits| numbers::short_interval(metric, limits))
                .into_iter()
                .collect(),
            bold: false,
            worst: group.is_some() && scores.disparity.as_ref().filter(|d| d.gap.value > 0.0).map(|d| d.worst) == group,
            cases: mean.and_then(|_| self.query(&scores.method, &scores.structure, metric, group)),
        };
        (cell, mean.map(|mean| metric.merit(mean.value)))
    }

    fn by_attribute(&self) -> String {
        if self.part == 0 { "over all cases".into() } else { format!("by {}", self.breakdown.attribute) }
    }

    fn is_first(&self, metric: Metric) -> bool {
        metric == self.overview.options.metrics[0]
    }
}
