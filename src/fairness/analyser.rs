//! A study and its options, checked and ready to be broken down by attribute.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::attributes;
use super::options::AnalysisOptions;
use crate::cases::groups::Grouping;
use crate::cases::{PatientSource, Patients};
use crate::metrics::{Measure, Metric};
use crate::problem::Problem;
use crate::study::{Score, Study};

/// One metric of one structure for one method.
pub(super) struct Column {
    pub method: usize,
    pub structure: usize,
    pub metric: Metric,
    /// One for each case.
    pub values: Vec<Option<f64>>,
}

/// How much a study says on its reading, which a shareable report gives in place of the texts.
#[derive(Clone, Copy)]
pub(super) struct ReadingCounts {
    pub cases_left_out: u32,
    pub cases_scored_as_missed: u32,
    pub notes: u32,
}

pub struct Analyser<'a> {
    pub(super) study: Cow<'a, Study>,
    pub(super) options: AnalysisOptions,
    pub(super) patients: Patients,
    /// The user said how patients are told apart.
    pub(super) are_patients_stated: bool,
    /// The first holds all cases as one group.
    pub(super) groupings: Vec<Grouping>,
    /// For each grouping, how many groups the user left out of it.
    pub(super) left_out_group_counts: Vec<u32>,
    /// Indexes the study's.
    pub(super) structures: Vec<usize>,
    /// For each of the study's structures, the metrics that its scores hold.
    pub(super) given: Vec<Vec<Metric>>,
    /// By structure, then metric, then method.
    pub(super) columns: Vec<Column>,
    pub(super) baseline: usize,
    pub(super) counts: ReadingCounts,
    pub(super) shareable: bool,
}

fn of_structure(study: &Study, structure: usize) -> impl Iterator<Item = Score<'_>> {
    (structure..study.scores.len()).step_by(study.structures.len()).map(|index| study.scores.get(index))
}

impl<'a> Analyser<'a> {
    pub fn new(study: &'a Study, options: &AnalysisOptions) -> Result<Self, Problem> {
        study.check_shape()?;
        options.check()?;
        let baseline = options.baseline.as_ref().map_or(Ok(0), |name| {
            let no_such =
                || Problem::new(format!("there is no method {name:?}. Choose from: {}", study.methods.join(", ")));
            study.methods.iter().position(|method| method == name).ok_or_else(no_such)
        })?;
        let patients = Patients::find(&study.case_ids, &study.attributes, &options.patient, study.patient_sites())?;
        let are_patients_stated = options.patient != PatientSource::Auto;
        let mut options = AnalysisOptions {
            patient: patients.source.clone(),
            baseline: Some(study.methods[baseline].clone()),
            ..options.clone()
        };
        let all_cases = Grouping {
            name: "All cases".into(),
            labels: vec!["All cases".into()],
            group_of_case: vec![Some(0); study.case_ids.len()],
            bin_edges: None,
        };
        let (groupings, left_out_group_counts) =
            [(all_cases, 0)].into_iter().chain(attributes::choose(study, &mut options)?).unzip();
        let given = |structure: usize| {
            Metric::ALL.into_iter().filter(|&metric| options.is_given(metric, of_structure(study, structure))).collect()
        };
        let failed = |as_missed: bool| {
            let cases = study.failed_cases.iter().filter(|case| case.scored_as_missed == as_missed);
            cases.map(|case| &case.id).collect::<BTreeSet<_>>().len() as u32
        };
        let mut analyser = Self {
            study: Cow::Borrowed(study),
            given: (0..study.structures.len()).map(given).collect(),
            options,
            patients,
            are_patients_stated,
            groupings,
            left_out_group_counts,
            structures: (0..study.structures.len()).collect(),
            columns: Vec::new(),
            baseline,
            counts: ReadingCounts {
                cases_left_out: failed(false),
                cases_scored_as_missed: failed(true),
                notes: study.notes.len() as u32,
            },
            shareable: false,
        };
        analyser.choose_columns()?;
        Ok(analyser)
    }

    fn choose_columns(&mut self) -> Result<(), Problem> {
        let all_available = self.available_metrics();
        let available = |metric: &Metric| all_available.contains(metric);
        let mut metrics: Vec<Metric> = Metric::ALL.into_iter().filter(|m| self.options.metrics.contains(m)).collect();
        if metrics.is_empty() {
            metrics.extend([Metric::Dice, Metric::Iou].into_iter().filter(available));
        }
        // When every structure is absent there is no metric, but the counts are still worth showing.
        let first_available = all_available.first().copied();
        if let Some(lacking) = first_available.and(metrics.iter().find(|metric| !available(metric))) {
            let lacking = lacking.label();
            return Err(Problem::new(format!(
                "these scores hold no {lacking} under the chosen conventions. Choose another metric"
            )));
        } else if metrics.is_empty() {
            metrics.push(first_available.unwrap_or(Metric::Dice));
        }
        self.columns = self.columns_for(&metrics, &self.options);
        self.options.metrics = metrics;
        Ok(())
    }

    pub(super) fn columns_for(&self, metrics: &[Metric], options: &AnalysisOptions) -> Vec<Column> {
        let mut columns = Vec::new();
        for &structure in &self.structures {
            for &metric in
                metrics.iter().filter(|&&metric| options.is_given(metric, of_structure(&self.study, structure)))
            {
                columns.extend((0..self.study.methods.len()).map(|method| {
                    let values = self.scores(method, structure).map(|score| options.value(metric, score)).collect();
                    Column { method, structure, metric, values }
                }));
            }
        }
        columns
    }

    /// One for each case.
    pub(super) fn scores(&self, method: usize, structure: usize) -> impl Iterator<Item = Score<'_>> {
        (0..self.study.case_ids.len()).map(move |case| self.study.score(method, case, structure))
    }

    /// `None` where the truth lacks the structure, or its size is not known.
    pub(super) fn true_size(&self, case: usize, structure: usize) -> Option<f64> {
        self.study.score(0, case, structure).get(Measure::TruthSize).filter(|&size| size > 0.0)
    }

    pub(super) fn has(&self, structure: usize, metric: Metric) -> bool {
        self.given[structure].contains(&metric)
    }

    pub fn available_metrics(&self) -> Vec<Metric> {
        Metric::ALL.into_iter().filter(|&metric| self.structures.iter().any(|&s| self.has(s, metric))).collect()
    }

    pub fn study(&self) -> &Study {
        &self.study
    }

    /// With every automatic choice filled in.
    pub fn options(&self) -> &AnalysisOptions {
        &self.options
    }

    pub fn column_choices(&self) -> Vec<attributes::ColumnChoice> {
        attributes::choices(&self.study, &self.options)
    }

    /// The parts of an analysis are independent of each other. Part 0 is all cases, and then come the attributes.
    pub fn part_count(&self) -> usize {
        self.groupings.len()
    }

    pub fn grouping(&self, part: usize) -> Result<&Grouping, Problem> {
        self.groupings.get(part).ok_or_else(|| no_such("attribute"))
    }
}

pub(crate) fn no_such(what: &str) -> Problem {
    Problem::new(format!("there is no such {what} in this analysis"))
}
