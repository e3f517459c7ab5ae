//! An analysis as its sentences and tables, part by part.

mod adjusted_table;
mod detail_tables;
mod main_tables;
pub mod overview;

use super::document::{Document, ReportBlock, ReportCell, ReportColumn, ReportSection, ReportTable};
use super::gap_map::{FEW_STRUCTURES, structures_in_order};
use super::numbers::{self, capitalised};
use super::{explanations, prose, verdicts};
use crate::fairness::cases::CaseQuery;
use crate::fairness::results::{Analysis, Breakdown, Estimate, GroupedScores, Overview};
use crate::metrics::Metric;

/// A brief document with more structures than this shows a few.
const MAX_BRIEF_STRUCTURES: usize = 16;

impl Document {
    /// With every table.
    pub fn new(analysis: &Analysis) -> Self {
        let overview = &analysis.overview;
        let structures: Vec<&str> = overview.structures.iter().map(String::as_str).collect();
        let section = |(part, breakdown)| {
            let mut section = main_section(overview, part, breakdown, &structures);
            section.tables.extend(detail_tables(overview, part, breakdown, &structures));
            section
        };
        Self {
            title: format!("Segmentation scores by group{}", if overview.synthetic { " (synthetic data)" } else { "" }),
            preface: prose::preface(overview),
            particulars: prose::particulars(&overview.failed_cases, &overview.notes),
            sections: overview::section(analysis, usize::MAX)
                .into_iter()
                .chain(analysis.parts().map(section))
                .collect(),
            methods: prose::methods_paragraph(overview),
        }
    }

    /// The overview and the main tables, for a terminal.
    pub fn brief(analysis: &Analysis) -> Self {
        let overview = &analysis.overview;
        let count = overview.structures.len();
        let most = if count > MAX_BRIEF_STRUCTURES { FEW_STRUCTURES } else { MAX_BRIEF_STRUCTURES };
        let section = |(part, breakdown): (u32, &Breakdown)| {
            let structures = match count > most && part > 0 {
                true => structures_in_order(overview, std::slice::from_ref(breakdown), None)[..most].into(),
                false => Vec::from_iter(overview.structures.iter().map(String::as_str)),
            };
            let mut section = main_section(overview, part, breakdown, &structures);
            if structures.len() < count {
                section
                    .sentences
                    .push(format!("The tables show the {most} of {count} structures with the clearest gaps."));
            }
            section
        };
        // Without attributes, the scores of all cases are all there is to show.
        let parts = analysis.parts().skip(usize::from(count > most && !analysis.attributes.is_empty()));
        Self {
            title: String::new(),
            preface: prose::preface(overview),
            particulars: Vec::new(),
            sections: overview::section(analysis, most).into_iter().chain(parts.map(section)).collect(),
            methods: String::new(),
        }
    }
}

/// The sentences, and the main tables of these structures. Part 0 is all cases, and then come the attributes.
pub fn main_section(overview: &Overview, part: u32, breakdown: &Breakdown, structures: &[&str]) -> ReportSection {
    let tables = Tables { overview, part, breakdown, structures };
    let main = if part == 0 { tables.summary() } else { tables.paper() };
    let verdict = verdicts::verdict(overview, breakdown).filter(|_| part > 0);
    ReportSection {
        title: capitalised(&breakdown.attribute),
        sentences: (verdict.into_iter().chain(explanations::adjusted(overview, breakdown)))
            .chain(verdicts::gap_changes(overview, breakdown))
            .chain(verdicts::left_out(overview, part, breakdown))
            .collect(),
        tables: with_rows([main, tables.adjusted(overview.options.metrics[0])]),
    }
}

/// The other tables.
pub fn detail_tables(overview: &Overview, part: u32, breakdown: &Breakdown, structures: &[&str]) -> Vec<ReportTable> {
    let tables = Tables { overview, part, breakdown, structures };
    let metrics = &overview.options.metrics;
    let of_metric =
        |&metric| [tables.groups(metric), tables.gaps(metric), tables.differences(metric), tables.changes(metric)];
    let adjusted = metrics[1..].iter().map(|&metric| tables.adjusted(metric));
    with_rows(metrics.iter().flat_map(of_metric).chain(adjusted).chain([tables.sizes()]))
}

fn with_rows(tables: impl IntoIterator<Item = ReportTable>) -> Vec<ReportTable> {
    tables.into_iter().filter(|table| !table.blocks.is_empty()).collect()
}

struct Tables<'a> {
    overview: &'a Overview,
    part: u32,
    breakdown: &'a Breakdown,
    structures: &'a [&'a str],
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
        let blocks = self.structures.iter().map(|name| ReportBlock { label: capitalised(name), rows: rows(name) });
        ReportTable {
            title,
            label_heading: "Structure".into(),
            columns,
            blocks: blocks.filter(|block| !block.rows.is_empty()).collect(),
            note,
        }
    }

    fn scores(&self, structure: &str, metric: Metric) -> impl Iterator<Item = &'a GroupedScores> {
        self.breakdown.scores.iter().filter(move |scores| scores.structure == structure && scores.metric == metric)
    }

    fn query(&self, method: &str, structure: &str, metric: Metric, group: Option<u32>) -> Option<CaseQuery> {
        Some(CaseQuery {
            part: self.part,
            group,
            method: method.into(),
            structure: structure.into(),
            metric,
            within: Vec::new(),
        })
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
