//! What was analysed, and each structure's scores over all cases.

use super::analyser::Analyser;
use super::descriptive::{empty_counts, mean, median};
use super::results::{MetricSummary, Overview, StructureSummary};
use crate::metrics::Metric;

impl Analyser<'_> {
    pub fn overview(&self) -> Overview {
        let study = self.study();
        Overview {
            segfair_version: env!("CARGO_PKG_VERSION").into(),
            options: self.options.clone(),
            synthetic: study.synthetic,
            shareable: self.ledger.is_some(),
            cases: study.case_ids.len() as u32,
            patients: self.patients.count as u32,
            methods: study.methods.clone(),
            structures: self.structures.iter().map(|&structure| self.structure_name(structure).into()).collect(),
            other_columns: self.other_columns.iter().map(|&column| study.attributes[column].name.clone()).collect(),
            unit: study.unit,
            nsd_tolerance: study.nsd_tolerance,
            hd95_unstated: study.is_hd95_unstated(),
            cases_left_out: self.counts.cases_left_out,
            cases_scored_as_missed: self.counts.cases_scored_as_missed,
            failed_cases: study.failed_cases.clone(),
            note_count: self.counts.notes,
            notes: study.notes.clone(),
            summary: self
                .summary
                .get_or_init(|| self.structures.iter().flat_map(|&own| self.summarise(own)).collect())
                .clone(),
        }
    }

    fn summarise(&self, structure: usize) -> impl Iterator<Item = StructureSummary> {
        self.study.methods.iter().enumerate().map(move |(method, name)| {
            let summary = |&metric: &Metric| {
                let column = self.column(method, structure, metric, &self.options);
                let mut values: Vec<f64> = column.values.into_iter().flatten().collect();
                Some(MetricSummary { metric, mean: mean(&values)?, median: median(&mut values)? })
            };
            StructureSummary {
                method: name.clone(),
                structure: self.structure_name(structure).into(),
                empty: empty_counts((0..self.study.case_ids.len()).map(|case| self.status(method, case, structure))),
                metrics: self.given[structure].iter().filter_map(summary).collect(),
            }
        })
    }
}
