//! Each case's value of one metric, for one structure and method.

use super::analyser::Analyser;
use super::options::AnalysisOptions;
use crate::metrics::{Measure, Metric, Source, Status};
use crate::study::{Score, Study};

/// The structure that stands for all of a case's. Its index follows the study's own.
pub const MEAN_OVER_STRUCTURES: &str = "mean over structures";

pub(super) struct Column {
    pub method: usize,
    pub structure: usize,
    pub metric: Metric,
    /// One for each case.
    pub values: Vec<Option<f64>>,
}

fn of_structure(study: &Study, structure: usize) -> impl Iterator<Item = Score<'_>> {
    (structure..study.scores.len()).step_by(study.structures.len()).map(|index| study.scores.get(index))
}

/// The metrics that each of the study's structures holds, and then those of their mean, which needs two of them.
pub(super) fn given_metrics(study: &Study, options: &AnalysisOptions) -> Vec<Vec<Metric>> {
    let of = |structure| {
        Metric::ALL.into_iter().filter(move |&metric| options.is_given(metric, of_structure(study, structure)))
    };
    let mut given: Vec<Vec<Metric>> = (0..study.structures.len()).map(|structure| of(structure).collect()).collect();
    let is_name_free = study.structures.iter().all(|name| name != MEAN_OVER_STRUCTURES);
    let has_mean = |metric: &Metric| {
        is_name_free
            && !matches!(metric.source(), Source::RatioError(..))
            && given.iter().filter(|own| own.contains(metric)).count() > 1
    };
    given.push(Metric::ALL.into_iter().filter(has_mean).collect());
    given
}

impl Analyser<'_> {
    pub(super) fn mean_structure(&self) -> usize {
        self.study.structures.len()
    }

    pub(super) fn structure_name(&self, structure: usize) -> &str {
        self.study.structures.get(structure).map_or(MEAN_OVER_STRUCTURES, String::as_str)
    }

    /// The study's structures that this one stands for.
    fn members(&self, structure: usize) -> std::ops::Range<usize> {
        if structure == self.mean_structure() { 0..structure } else { structure..structure + 1 }
    }

    pub(super) fn has(&self, structure: usize, metric: Metric) -> bool {
        self.given[structure].contains(&metric)
    }

    pub(super) fn column(&self, method: usize, structure: usize, metric: Metric, options: &AnalysisOptions) -> Column {
        let value = |case: usize| {
            let values =
                self.members(structure).filter_map(|own| options.value(metric, self.study.score(method, case, own)));
            let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
            (count > 0.0).then(|| sum / count)
        };
        Column { method, structure, metric, values: (0..self.study.case_ids.len()).map(value).collect() }
    }

    /// By structure, then metric, then method.
    pub(super) fn columns_for(
        &self,
        structures: &[usize],
        metrics: &[Metric],
        options: &AnalysisOptions,
    ) -> Vec<Column> {
        let mut columns = Vec::new();
        for &structure in structures {
            for &metric in metrics {
                // Another convention may need a variant that the scores lack.
                let is_given = |own| options.is_given(metric, of_structure(&self.study, own));
                if self.has(structure, metric) && self.members(structure).any(is_given) {
                    let methods = 0..self.study.methods.len();
                    columns.extend(methods.map(|method| self.column(method, structure, metric, options)));
                }
            }
        }
        columns
    }

    /// The mean over structures is missed only where none was found.
    pub(super) fn status(&self, method: usize, case: usize, structure: usize) -> Status {
        let statuses = self.members(structure).map(|own| self.study.score(method, case, own).status());
        let rank = |status: &Status| {
            [Status::Ok, Status::Missed, Status::Invented, Status::Absent].iter().position(|of| of == status)
        };
        statuses.min_by_key(rank).unwrap_or(Status::Absent)
    }

    /// `None` where the truth lacks the structure, or its size is not known. That of the mean is the total.
    pub(super) fn true_size(&self, case: usize, structure: usize) -> Option<f64> {
        // A prediction that could not be read may lack the true size.
        let size = |own| {
            (0..self.study.methods.len()).find_map(|method| self.study.score(method, case, own).get(Measure::TruthSize))
        };
        let sizes = self.members(structure).filter_map(size);
        Some(sizes.sum()).filter(|&size| size > 0.0)
    }

    pub(super) fn true_sizes(&self, structure: usize) -> Vec<Option<f64>> {
        (0..self.study.case_ids.len()).map(|case| self.true_size(case, structure)).collect()
    }
}
