//! The choices that an analysis depends on.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::equity::EquityFormula;
use super::metric::Metric;
use super::{AnalysisError, MAX_RESAMPLES, MIN_RESAMPLES};
use crate::scores::{EmptyMaskRule, Hd95Variant};

/// How to tell which cases come from one patient.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum PatientSource {
    /// A column named like a patient id, or else ids that differ only by eye, visit or slice.
    #[default]
    Auto,
    /// Every case is a different patient.
    None,
    /// The case id without its eye, visit or slice.
    Ids,
    Column(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct ColumnBins {
    pub column: String,
    /// Where each bin after the first starts.
    pub edges: Vec<f64>,
}

/// With the same [`crate::scores::Study`], these give the same numbers everywhere.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(default)]
pub struct AnalysisOptions {
    /// Each attribute is one column, or several to intersect. `None` takes every column that forms a few groups.
    pub attributes: Option<Vec<Vec<String>>>,
    pub bins: Vec<ColumnBins>,
    pub patient: PatientSource,
    /// The metrics to compare between groups. Empty takes Dice and IoU, as the paper does.
    pub metrics: Vec<Metric>,
    /// The method that the others are compared with. `None` takes the first.
    pub baseline: Option<String>,
    pub equity: EquityFormula,
    pub hd95: Hd95Variant,
    pub empty_masks: EmptyMaskRule,
    pub seed: u32,
    /// For the bootstrap and for the permutation test. 0 turns both off.
    pub resamples: u32,
}

impl Default for AnalysisOptions {
    fn default() -> Self {
        Self {
            attributes: None,
            bins: Vec::new(),
            patient: PatientSource::Auto,
            metrics: Vec::new(),
            baseline: None,
            equity: EquityFormula::default(),
            hd95: Hd95Variant::default(),
            empty_masks: EmptyMaskRule::default(),
            seed: 1,
            resamples: 2000,
        }
    }
}

impl AnalysisOptions {
    /// The checks that need no study.
    pub fn check(&self) -> Result<(), AnalysisError> {
        let in_range = self.resamples == 0 || (MIN_RESAMPLES..=MAX_RESAMPLES).contains(&self.resamples);
        if in_range { Ok(()) } else { Err(AnalysisError::Resamples(self.resamples)) }
    }

    /// The variant in force, since FairSeg's rule brings its own.
    pub fn hd95_in_force(&self) -> Hd95Variant {
        if self.empty_masks == EmptyMaskRule::Fairseg { Hd95Variant::Pooled } else { self.hd95 }
    }
}
