//! The choices that an analysis depends on.

use serde::{Deserialize, Serialize};

use super::criteria::Criterion;
use super::equity::EquityFormula;
use crate::cases::PatientSource;
use crate::cases::groups::ChosenGroups;
use crate::metrics::{EmptyMaskRule, Hd95Variant, Metric};
use crate::problem::Problem;
use crate::study::Score;

const MIN_RESAMPLES: u32 = 200;
const MAX_RESAMPLES: u32 = 20_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ColumnBins {
    pub column: String,
    /// Where each bin after the first starts.
    pub edges: Vec<f64>,
}

/// A name that the user has seen, and what a shareable report may call it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct KeptName {
    pub name: String,
    pub shown_as: String,
}

/// With the same scores, these give the same numbers everywhere.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(default)]
pub struct AnalysisOptions {
    /// Each attribute is one column, or several to intersect. `size` is the true structure's, unless a column has that
    /// name. `None` takes up to eight columns that form a few groups.
    pub attributes: Option<Vec<Vec<String>>>,
    pub bins: Vec<ColumnBins>,
    /// Each set of groups becomes one.
    pub merged_groups: Vec<ChosenGroups>,
    /// Their cases count in Overall and in no group.
    pub left_out_groups: Vec<ChosenGroups>,
    pub patient: PatientSource,
    /// The metrics to compare between groups. Empty takes Dice and IoU, as the paper does.
    pub metrics: Vec<Metric>,
    /// The method that the others are compared with. `None` takes the first.
    pub baseline: Option<String>,
    /// Adds each case's mean over its structures, as one more structure.
    pub mean_over_structures: bool,
    /// What to hold equal in the adjusted gaps: `size`, or columns.
    pub adjust: Vec<String>,
    /// Searches all groups and their intersections for where a method scores worse.
    pub weak_spots: bool,
    pub criteria: Vec<Criterion>,
    /// The method that the criteria are for. `None` takes all.
    pub judged: Option<String>,
    pub equity: EquityFormula,
    pub hd95: Hd95Variant,
    pub empty_masks: EmptyMaskRule,
    pub seed: u32,
    /// For the bootstrap and for the permutation test. 0 turns both off.
    pub resamples: u32,
    /// A shareable report numbers the names that may come from files, unless they are listed here.
    pub kept_names: Vec<KeptName>,
}

impl Default for AnalysisOptions {
    fn default() -> Self {
        Self {
            attributes: None,
            bins: Vec::new(),
            merged_groups: Vec::new(),
            left_out_groups: Vec::new(),
            patient: PatientSource::Auto,
            metrics: Vec::new(),
            baseline: None,
            mean_over_structures: false,
            adjust: Vec::new(),
            weak_spots: false,
            criteria: Vec::new(),
            judged: None,
            equity: EquityFormula::default(),
            hd95: Hd95Variant::default(),
            empty_masks: EmptyMaskRule::default(),
            seed: 1,
            resamples: 2000,
            kept_names: Vec::new(),
        }
    }
}

impl AnalysisOptions {
    /// The checks that need no study.
    pub fn check(&self) -> Result<(), Problem> {
        let range = format!("Use {MIN_RESAMPLES} to {MAX_RESAMPLES}");
        match self.resamples {
            0 if self.weak_spots || !self.criteria.is_empty() => {
                Err(Problem::new(format!("weak spots and criteria need resamples. {range}")))
            }
            0 | MIN_RESAMPLES..=MAX_RESAMPLES => self.criteria.iter().try_for_each(Criterion::check),
            count => Err(Problem::new(format!("{count} resamples are out of range. {range}, or 0 for no intervals"))),
        }
    }

    /// The variant in force, since FairSeg's rule brings its own.
    pub fn hd95_in_force(&self) -> Hd95Variant {
        if self.empty_masks == EmptyMaskRule::Fairseg { Hd95Variant::Pooled } else { self.hd95 }
    }

    /// `None` where the case is left out of the mean.
    pub(crate) fn value(&self, metric: Metric, score: Score) -> Option<f64> {
        self.empty_masks.replacement(metric, score.status()).or_else(|| score.measured(metric, self.hd95_in_force()))
    }

    /// Whether any of these scores holds the metric.
    pub(crate) fn is_given<'a>(&self, metric: Metric, mut scores: impl Iterator<Item = Score<'a>>) -> bool {
        scores.any(|score| score.measured(metric, self.hd95_in_force()).is_some())
    }
}
