//! A study and its options, checked and ready to be broken down by attribute.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::adjustment::Covariate;
use super::attributes;
use super::columns::{Column, given_metrics};
use super::options::AnalysisOptions;
use super::part::Part;
use super::results::StructureSummary;
use super::sharing::Ledger;
use crate::cases::{PatientSource, Patients};
use crate::metrics::Metric;
use crate::problem::Problem;
use crate::study::Study;

/// How much a study says on its reading, which a shareable report gives in place of the texts.
#[derive(Clone, Copy)]
pub(super) struct ReadingCounts {
    pub cases_left_out: u32,
    pub cases_scored_as_missed: u32,
    pub notes: u32,
}

pub(super) enum HeldStudy<'a> {
    Borrowed(&'a Study),
    Counted(Arc<Study>),
}

impl Deref for HeldStudy<'_> {
    type Target = Study;

    fn deref(&self) -> &Study {
        match self {
            Self::Borrowed(study) => study,
            Self::Counted(study) => study,
        }
    }
}

pub struct Analyser<'a> {
    pub(super) study: HeldStudy<'a>,
    pub(super) options: AnalysisOptions,
    pub(super) patients: Patients,
    /// The user said how patients are told apart.
    pub(super) are_patients_stated: bool,
    /// The first holds all cases as one group.
    pub(super) parts: Vec<Part>,
    /// The study's columns that form a few groups and are no part, the likeliest to matter first.
    pub(super) other_columns: Vec<usize>,
    pub(super) covariates: Vec<Covariate>,
    /// Indexes the study's, and their mean.
    pub(super) structures: Vec<usize>,
    /// For each of the study's structures and their mean, the metrics that it holds.
    pub(super) given: Vec<Vec<Metric>>,
    /// By structure, then metric, then method.
    pub(super) columns: Vec<Column>,
    pub(super) summary: OnceLock<Vec<StructureSummary>>,
    pub(super) baseline: usize,
    pub(super) counts: ReadingCounts,
    /// What a shareable analysis has given away. `None` for any other.
    pub(super) ledger: Option<Ledger>,
}

impl<'a> Analyser<'a> {
    pub fn new(study: &'a Study, options: &AnalysisOptions) -> Result<Self, Problem> {
        Self::holding(HeldStudy::Borrowed(study), options)
    }

    pub(super) fn holding(study: HeldStudy<'a>, options: &AnalysisOptions) -> Result<Self, Problem> {
        study.check_shape()?;
        options.check()?;
        let baseline = options.baseline.as_ref().map_or(Ok(0), |name| find("method", &study.methods, name))?;
        let patients = Patients::find(&study.case_ids, &study.attributes, &options.patient, study.patient_sites())?;
        let are_patients_stated = options.patient != PatientSource::Auto;
        let mut options = AnalysisOptions {
            patient: patients.source.clone(),
            baseline: Some(study.methods[baseline].clone()),
            ..options.clone()
        };
        let (chosen, other_columns) = attributes::choose(&study, &mut options)?;
        let failed = |as_missed: bool| {
            let cases = study.failed_cases.iter().filter(|case| case.scored_as_missed == as_missed);
            cases.map(|case| &case.id).collect::<BTreeSet<_>>().len() as u32
        };
        let (given, mean) = (given_metrics(&study, &options), study.structures.len());
        options.mean_over_structures &= !given[mean].is_empty();
        let mut analyser = Self {
            parts: [Part::all_cases(study.case_ids.len())].into_iter().chain(chosen).collect(),
            other_columns,
            covariates: Covariate::choose(&study, &mut options)?,
            structures: options.mean_over_structures.then_some(mean).into_iter().chain(0..mean).collect(),
            given,
            options,
            patients,
            are_patients_stated,
            columns: Vec::new(),
            summary: OnceLock::new(),
            baseline,
            counts: ReadingCounts {
                cases_left_out: failed(false),
                cases_scored_as_missed: failed(true),
                notes: study.notes.len() as u32,
            },
            ledger: None,
            study,
        };
        analyser.choose_columns()?;
        analyser.settle_criteria()?;
        Ok(analyser)
    }

    fn choose_columns(&mut self) -> Result<(), Problem> {
        let all_available = self.available_metrics();
        let mut asked = self.options.metrics.clone();
        if asked.is_empty() {
            asked.extend([Metric::Dice, Metric::Iou].into_iter().filter(|metric| all_available.contains(metric)));
        }
        asked.extend(self.options.criteria.iter().map(|criterion| criterion.metric));
        let mut metrics: Vec<Metric> = Metric::ALL.into_iter().filter(|metric| asked.contains(metric)).collect();
        // When every structure is absent there is no metric, but the counts are still worth showing.
        let first_available = all_available.first().copied();
        if let Some(lacking) = first_available.and(metrics.iter().find(|metric| !all_available.contains(metric))) {
            let lacking = lacking.label();
            return Err(Problem::new(format!(
                "these scores hold no {lacking} under the chosen conventions. Choose another metric"
            )));
        } else if metrics.is_empty() {
            metrics.push(first_available.unwrap_or(Metric::Dice));
        }
        self.columns = self.columns_for(&self.structures, &metrics, &self.options);
        self.options.metrics = metrics;
        Ok(())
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

    /// Part 0 is all cases, and then come the attributes.
    pub fn part_count(&self) -> usize {
        self.parts.len()
    }

    pub(super) fn part(&self, part: usize) -> Result<&Part, Problem> {
        self.parts.get(part).ok_or_else(|| no_such("attribute"))
    }
}

/// By its exact name, or else without regard to case.
pub(super) fn find(noun: &str, names: &[String], name: &str) -> Result<usize, Problem> {
    let exact = names.iter().position(|own| own == name);
    exact
        .or_else(|| names.iter().position(|own| own.to_lowercase() == name.to_lowercase()))
        .ok_or_else(|| Problem::new(format!("there is no {noun} {name:?}. Choose from: {}", names.join(", "))))
}

pub(crate) fn no_such(what: &str) -> Problem {
    Problem::new(format!("there is no such {what} in this analysis"))
}
