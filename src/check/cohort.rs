//! The means of a scored cohort under every convention, to hold a published table against.

use serde::{Deserialize, Serialize};

use crate::cases::PatientSource;
use crate::fairness::results::Breakdown;
use crate::fairness::{Analyser, AnalysisOptions};
use crate::metrics::{EmptyMaskRule, Hd95Variant, Metric};
use crate::problem::Problem;
use crate::study::Study;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct CohortAttribute {
    pub name: String,
    pub groups: Vec<String>,
}

/// `method` and `structure` index the lists of the [`CohortMeans`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct CohortMean {
    pub method: u32,
    pub structure: u32,
    pub metric: Metric,
    pub overall: Option<f64>,
    /// For each attribute and each of its groups.
    pub groups: Vec<Vec<Option<f64>>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ConventionMeans {
    pub empty_masks: EmptyMaskRule,
    pub hd95: Hd95Variant,
    pub means: Vec<CohortMean>,
}

/// Small whatever the number of cases, so it is made once and passed to every check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct CohortMeans {
    pub cases: u32,
    /// A method is compared with the table's rows of the same name. Rename one to choose its rows.
    pub methods: Vec<String>,
    pub structures: Vec<String>,
    pub attributes: Vec<CohortAttribute>,
    /// The defaults come first.
    pub conventions: Vec<ConventionMeans>,
}

impl CohortMeans {
    /// Of `options` this takes the bins and the attributes, to which it adds every column that forms a few groups.
    pub fn new(study: &Study, options: &AnalysisOptions) -> Result<Self, Problem> {
        let (bins, patient) = (options.bins.clone(), PatientSource::None);
        let mut base = AnalysisOptions { bins, patient, resamples: 0, ..AnalysisOptions::default() };
        let proposed = Analyser::new(study, &base)?.overview();
        let others = proposed.other_columns.into_iter().map(|column| vec![column]);
        let asked = options.attributes.iter().flatten().cloned();
        base.attributes = Some(asked.chain(proposed.options.attributes.into_iter().flatten()).chain(others).collect());

        let mut cohort = Self {
            cases: study.case_ids.len() as u32,
            methods: study.methods.clone(),
            structures: study.structures.clone(),
            attributes: Vec::new(),
            conventions: Vec::new(),
        };
        let own_rule = Hd95Variant::ALL.map(|hd95| (EmptyMaskRule::Penalise, hd95));
        for (empty_masks, hd95) in own_rule.into_iter().chain([(EmptyMaskRule::Fairseg, Hd95Variant::Pooled)]) {
            let mut options = AnalysisOptions { empty_masks, hd95, ..base.clone() };
            let summary = Analyser::new(study, &options)?.overview().summary;
            options.metrics = summary.iter().flat_map(|row| &row.metrics).map(|of| of.metric).collect();
            let analysis = Analyser::new(study, &options)?.analyse();
            let attribute = |it: &Breakdown| CohortAttribute {
                name: it.attribute.clone(),
                groups: it.groups.iter().map(|group| group.group.clone()).collect(),
            };
            cohort.attributes = analysis.attributes.iter().map(attribute).collect();
            let index = |names: &[String], name: &str| names.iter().position(|it| it == name).unwrap_or(0) as u32;
            // Every breakdown lists its scores in one order.
            let means = analysis.overall.scores.iter().enumerate().map(|(at, scores)| CohortMean {
                method: index(&study.methods, &scores.method),
                structure: index(&study.structures, &scores.structure),
                metric: scores.metric,
                overall: scores.overall,
                groups: (analysis.attributes.iter())
                    .map(|by| by.scores[at].groups.iter().map(|group| group.mean.map(|mean| mean.value)).collect())
                    .collect(),
            });
            cohort.conventions.push(ConventionMeans { empty_masks, hd95, means: means.collect() });
        }
        Ok(cohort)
    }
}
