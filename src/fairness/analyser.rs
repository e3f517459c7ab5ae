//! A study and its options, checked and ready to be broken down by attribute.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::breakdown::{empty_counts, mean, median};
use super::groups::Grouping;
use super::patients::Patients;
use super::results::{Analysis, Breakdown, MetricSummary, Overview, StructureSummary};
use super::{AnalysisError, AnalysisOptions, MAX_GROUPS, Metric, PatientSource};
use crate::scores::attributes::names_an_identifier;
use crate::scores::{Attribute, CaseScore, Study};

/// A column with more groups than this is analysed only when it is asked for.
const MAX_PROPOSED_GROUPS: usize = 12;

/// One metric of one structure for one method.
pub(super) struct Column {
    pub method: usize,
    pub structure: usize,
    pub metric: Metric,
    /// One for each case.
    pub values: Vec<Option<f64>>,
}

/// A column of the case table, for someone choosing attributes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct ColumnChoice {
    pub name: String,
    pub can_group: bool,
    pub bin_edges: Option<Vec<f64>>,
}

pub struct Analyser<'a> {
    pub(super) study: &'a Study,
    pub(super) options: AnalysisOptions,
    pub(super) patients: Patients,
    /// The first holds all cases as one group.
    pub(super) groupings: Vec<Grouping>,
    /// The names to show.
    pub(super) methods: Vec<String>,
    /// Indexes the study's.
    pub(super) structures: Vec<usize>,
    /// For each of the study's structures, the metrics that its scores hold.
    given: Vec<Vec<Metric>>,
    /// By structure, then metric, then method.
    pub(super) columns: Vec<Column>,
    pub(super) baseline: usize,
    pub(super) shareable: bool,
}

impl<'a> Analyser<'a> {
    pub fn new(study: &'a Study, options: &AnalysisOptions) -> Result<Self, AnalysisError> {
        check_shape(study)?;
        options.check()?;
        let baseline = options.baseline.as_ref().map_or(Ok(0), |name| {
            let no_such = || AnalysisError::NoSuchMethod { name: name.clone(), methods: study.methods.clone() };
            study.methods.iter().position(|method| method == name).ok_or_else(no_such)
        })?;
        let all_cases = Grouping {
            name: "All cases".into(),
            labels: vec!["All cases".into()],
            group_of_case: vec![Some(0); study.case_ids.len()],
            bin_edges: None,
        };
        let mut analyser = Self {
            study,
            options: options.clone(),
            patients: Patients::find(&study.case_ids, &study.attributes, &options.patient)?,
            groupings: vec![all_cases],
            methods: study.methods.clone(),
            structures: (0..study.structures.len()).collect(),
            given: Metric::given_by_structure(study, options),
            columns: Vec::new(),
            baseline,
            shareable: false,
        };
        analyser.options.patient = analyser.patients.source.clone();
        analyser.options.baseline = Some(study.methods[baseline].clone());
        analyser.choose_attributes()?;
        analyser.choose_columns()?;
        Ok(analyser)
    }

    fn group_column(&self, column: &Attribute) -> Grouping {
        let bins = self.options.bins.iter().rev().find(|bins| bins.column == column.name);
        Grouping::new(column, bins.map(|bins| bins.edges.as_slice()))
    }

    fn choose_attributes(&mut self) -> Result<(), AnalysisError> {
        for bins in &mut self.options.bins {
            let column = super::column(&self.study.attributes, &bins.column)?;
            bins.column.clone_from(&column.name);
            if Grouping::new(column, Some(&bins.edges)).bin_edges.is_none() {
                return Err(AnalysisError::NotNumeric(column.name.clone()));
            }
        }
        let mut attributes: Vec<Vec<String>> = Vec::new();
        let Some(asked) = self.options.attributes.take() else {
            for column in &self.study.attributes {
                let is_patient = self.options.patient == PatientSource::Column(column.name.clone());
                if is_patient || names_an_identifier(&column.name) {
                    continue;
                }
                let grouping = self.group_column(column);
                let count = grouping.labels.len();
                if (2..=MAX_PROPOSED_GROUPS).contains(&count) && count + grouping.unknown_count() < column.cells.len() {
                    attributes.push(vec![column.name.clone()]);
                    self.groupings.push(grouping);
                }
            }
            self.options.attributes = Some(attributes);
            return Ok(());
        };
        for names in asked {
            let columns = names.iter().map(|name| super::columns(&self.study.attributes, name));
            let columns = columns.collect::<Result<Vec<_>, _>>()?.concat();
            let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
            let groupings = columns.iter().map(|column| self.group_column(column));
            let Some(grouping) = groupings.reduce(|a, b| a.intersect(&b)) else { continue };
            if grouping.labels.len() > MAX_GROUPS {
                return Err(AnalysisError::TooManyGroups { count: grouping.labels.len(), name: grouping.name });
            }
            if !attributes.contains(&names) {
                attributes.push(names);
                self.groupings.push(grouping);
            }
        }
        self.options.attributes = Some(attributes);
        Ok(())
    }

    fn choose_columns(&mut self) -> Result<(), AnalysisError> {
        let all_available = self.available_metrics();
        let available = |metric: &Metric| all_available.contains(metric);
        let mut metrics: Vec<Metric> = Metric::ALL.into_iter().filter(|m| self.options.metrics.contains(m)).collect();
        if metrics.is_empty() {
            metrics.extend([Metric::Dice, Metric::Iou].into_iter().filter(available));
        }
        // When every structure is absent there is no metric, but the counts are still worth showing.
        let first_available = all_available.first().copied();
        if let Some(&lacking) = first_available.and(metrics.iter().find(|metric| !available(metric))) {
            return Err(AnalysisError::NoSuchMetric(lacking));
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
            for &metric in metrics {
                if self.all_scores(structure).any(|score| metric.is_given(score, options)) {
                    columns.extend((0..self.study.methods.len()).map(|method| {
                        let values = self.scores(method, structure).map(|score| metric.value(score, options)).collect();
                        Column { method, structure, metric, values }
                    }));
                }
            }
        }
        columns
    }

    pub(super) fn score(&self, method: usize, case: usize, structure: usize) -> &'a CaseScore {
        &self.study.scores[(method * self.study.case_ids.len() + case) * self.study.structures.len() + structure]
    }

    /// One for each case.
    pub(super) fn scores(&self, method: usize, structure: usize) -> impl Iterator<Item = &'a CaseScore> {
        (0..self.study.case_ids.len()).map(move |case| self.score(method, case, structure))
    }

    fn all_scores(&self, structure: usize) -> impl Iterator<Item = &'a CaseScore> {
        self.study.scores[structure..].iter().step_by(self.study.structures.len())
    }

    pub(super) fn has(&self, structure: usize, metric: Metric) -> bool {
        self.given[structure].contains(&metric)
    }

    pub fn available_metrics(&self) -> Vec<Metric> {
        Metric::ALL.into_iter().filter(|&metric| self.structures.iter().any(|&s| self.has(s, metric))).collect()
    }

    pub fn study(&self) -> &'a Study {
        self.study
    }

    /// With every automatic choice filled in.
    pub fn options(&self) -> &AnalysisOptions {
        &self.options
    }

    pub fn column_choices(&self) -> Vec<ColumnChoice> {
        let choice = |column: &Attribute| {
            let grouping = self.group_column(column);
            let can_group = (1..=MAX_GROUPS).contains(&grouping.labels.len()) && !names_an_identifier(&column.name);
            ColumnChoice { name: column.name.clone(), can_group, bin_edges: grouping.bin_edges }
        };
        self.study.attributes.iter().map(choice).collect()
    }

    pub fn overview(&self) -> Overview {
        let study = self.study;
        let failed = |as_missed: bool| {
            let cases = study.failed_cases.iter().filter(|case| case.scored_as_missed == as_missed);
            cases.map(|case| &case.id).collect::<BTreeSet<_>>().len() as u32
        };
        Overview {
            segfair_version: env!("CARGO_PKG_VERSION").into(),
            options: self.options.clone(),
            synthetic: study.synthetic,
            shareable: self.shareable,
            cases: study.case_ids.len() as u32,
            patients: self.patients.count as u32,
            methods: self.methods.clone(),
            structures: self.structures.iter().map(|&structure| study.structures[structure].clone()).collect(),
            unit: study.unit,
            nsd_tolerance: study.nsd_tolerance,
            hd95_unstated: study.scores.iter().any(|score| score.measures.hd95_unstated.is_some()),
            cases_left_out: failed(false),
            cases_scored_as_missed: failed(true),
            failed_cases: if self.shareable { Vec::new() } else { study.failed_cases.clone() },
            note_count: study.notes.len() as u32,
            notes: if self.shareable { Vec::new() } else { study.notes.clone() },
            summary: self.structures.iter().flat_map(|&structure| self.summarise(structure)).collect(),
        }
    }

    fn summarise(&self, structure: usize) -> Vec<StructureSummary> {
        let metrics = &self.given[structure];
        let summarise = |(method, name): (usize, &String)| {
            let mut by_metric = vec![Vec::new(); metrics.len()];
            for score in self.scores(method, structure) {
                by_metric
                    .iter_mut()
                    .zip(metrics)
                    .for_each(|(values, metric)| values.extend(metric.value(score, &self.options)));
            }
            let summary = |(&metric, mut values): (&Metric, Vec<f64>)| {
                Some(MetricSummary { metric, mean: mean(&values)?, median: median(&mut values)? })
            };
            StructureSummary {
                method: name.clone(),
                structure: self.study.structures[structure].clone(),
                empty: empty_counts(self.scores(method, structure)),
                metrics: metrics.iter().zip(by_metric).filter_map(summary).collect(),
            }
        };
        self.methods.iter().enumerate().map(summarise).collect()
    }

    /// The parts of an analysis are independent of each other. Part 0 is all cases, and then come the attributes.
    pub fn part_count(&self) -> usize {
        self.groupings.len()
    }

    pub fn grouping(&self, part: usize) -> Result<&Grouping, AnalysisError> {
        self.groupings.get(part).ok_or(AnalysisError::NoSuchPart("attribute"))
    }

    /// Joins the breakdowns of all parts, in order.
    pub fn assemble(&self, mut parts: Vec<Breakdown>) -> Analysis {
        Analysis { overview: self.overview(), overall: parts.remove(0), attributes: parts }
    }

    /// The whole analysis, on this thread.
    pub fn analyse(&self) -> Result<Analysis, AnalysisError> {
        Ok(self.assemble((0..self.part_count()).map(|part| self.breakdown(part)).collect::<Result<_, _>>()?))
    }
}

/// Refuses a study whose scores or attributes do not match its lists.
pub fn check_shape(study: &Study) -> Result<(), AnalysisError> {
    let (cases, structures) = (study.case_ids.len(), study.structures.len());
    let in_place = |(index, score): (usize, &CaseScore)| {
        let place = [index / structures / cases, index / structures % cases, index % structures];
        [score.method, score.case, score.structure].map(|number| number as usize) == place
    };
    if study.scores.is_empty() {
        Err(AnalysisError::NoScores)
    } else if study.scores.len() == study.methods.len() * cases * structures
        && study.scores.iter().enumerate().all(in_place)
        && study.attributes.iter().all(|attribute| attribute.cells.len() == cases)
    {
        Ok(())
    } else {
        Err(AnalysisError::MalformedStudy)
    }
}
