//! What an analysis finds. This is also the shape of the JSON export. Every interval is at 95%.

use serde::{Deserialize, Serialize};

use super::criteria::Criterion;
use super::options::AnalysisOptions;
use crate::metrics::{Metric, Unit};
use crate::study::FailedCase;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }

    pub(super) fn clamped(self, low: f64, high: f64) -> Self {
        Self { low: self.low.clamp(low, high), high: self.high.clamp(low, high) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Estimate {
    pub value: f64,
    /// `None` without resampling, or when a group that it rests on has too few patients.
    pub interval: Option<Interval>,
}

impl From<f64> for Estimate {
    fn from(value: f64) -> Self {
        Self { value, interval: None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct EmptyCounts {
    pub missed: u32,
    pub invented: u32,
    pub absent: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct GroupScore {
    pub group: String,
    /// Those in the mean.
    pub cases: u32,
    pub patients: u32,
    pub mean: Option<Estimate>,
    /// What the mean would be if the group had the whole cohort's covariates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub adjusted_mean: Option<Estimate>,
    pub median: Option<f64>,
    pub empty: EmptyCounts,
}

/// The mean of `first` minus the mean of `second`, which index the groups.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct GroupDifference {
    pub first: u32,
    pub second: u32,
    pub difference: Estimate,
    /// Holds for all pairs of groups at once, so it still holds for the pair that stands out.
    pub simultaneous: Option<Interval>,
    /// The one that the intervals are built on, with patients as clusters.
    pub standard_error: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The corrected test and the simultaneous interval both say that two groups differ.
    Gap,
    /// The test says so, but the interval includes zero.
    Unconfirmed,
    /// No gap, in data that would probably have shown one that matters.
    NoneFound,
    TooFewCases,
    /// Every group scores next to nothing, which is no sign of fairness.
    AllFailed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct DisparityTest {
    /// `None` when fewer than two groups have enough patients.
    pub p: Option<f64>,
    /// Corrected for every attribute, method, structure and metric in the analysis.
    pub adjusted_p: Option<f64>,
    /// The smallest gap that the corrected test would find about four times in five, whichever tested group had it.
    pub detectable_gap: Option<f64>,
    pub verdict: Verdict,
}

/// How far apart two or more groups are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Disparity {
    /// Indexes the groups.
    pub worst: u32,
    pub best: u32,
    /// The largest mean minus the smallest.
    pub gap: Estimate,
    /// The smallest mean over the largest.
    pub ratio: Option<f64>,
    /// Only for higher-is-better metrics.
    pub equity_scaled: Option<Estimate>,
    /// What chance alone would make the equity-scaled score if the groups did not differ.
    pub equity_scaled_if_equal: Option<f64>,
    pub differences: Vec<GroupDifference>,
    /// `None` without resampling.
    pub test: Option<DisparityTest>,
}

/// Why there is no adjusted gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case", tag = "cause")]
pub enum AdjustmentObstacle {
    /// These two groups have few covariate values in common, so comparing them would be extrapolation.
    LittleOverlap {
        first: u32,
        second: u32,
    },
    TooFewCases,
}

/// What an adjusted gap rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Adjustment {
    pub cases: u32,
    /// Cases that have a group and a score, but lack a covariate.
    pub cases_left_out: u32,
    pub obstacle: Option<AdjustmentObstacle>,
}

/// One metric of one structure for one method, by group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct GroupedScores {
    pub method: String,
    pub structure: String,
    pub metric: Metric,
    /// The mean of all cases, also those in no group.
    pub overall: Option<f64>,
    /// Those in the overall mean.
    #[serde(default)]
    pub cases: u32,
    pub groups: Vec<GroupScore>,
    pub disparity: Option<Disparity>,
    /// The same between the adjusted means.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub adjusted: Option<Disparity>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub adjustment: Option<Adjustment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum GapStory {
    /// The gap narrowed because the baseline's worst group got better.
    WorstImproved,
    /// The gap narrowed because the baseline's best group got worse.
    BestWorsened,
    WorstImprovedAndBestWorsened,
    /// The gap narrowed, but neither group's change is clear alone.
    Narrowed,
    Widened,
    NoClearChange,
    TooFewCases,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct GapChange {
    pub change: Estimate,
    /// The groups with too few patients. The change, `worst` and `best` are among the others, if there are two.
    #[serde(default)]
    pub too_small: Vec<u32>,
    /// The baseline's worst and best groups.
    pub worst: u32,
    pub best: u32,
    /// `None` without resampling.
    pub story: Option<GapStory>,
}

/// A method minus the baseline, on the same patients.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct MethodChange {
    pub method: String,
    pub baseline: String,
    pub structure: String,
    pub metric: Metric,
    pub groups: Vec<Option<Estimate>>,
    pub gap: Option<GapChange>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct GroupCount {
    pub group: String,
    pub cases: u32,
    pub patients: u32,
}

/// The true structure's size in each group, over the cases that have it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct StructureSizes {
    pub structure: String,
    pub means: Vec<Option<f64>>,
    pub medians: Vec<Option<f64>>,
}

/// Everything about one attribute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Breakdown {
    pub attribute: String,
    /// Each structure's cases are split into thirds by its own true size, and the counts here are the largest.
    pub is_by_size: bool,
    /// What its adjusted gaps hold equal. An attribute is not adjusted for itself.
    pub adjusted_for: Vec<String>,
    pub groups: Vec<GroupCount>,
    /// The cases in no group, with those of the groups that the user left out.
    pub unknown_cases: u32,
    #[serde(default)]
    pub left_out_group_count: u32,
    /// Some patient has cases in two groups, so the test is a bootstrap test and not a permutation test.
    pub varies_within_patient: bool,
    /// By structure, then metric, then method.
    pub scores: Vec<GroupedScores>,
    pub method_changes: Vec<MethodChange>,
    pub sizes: Vec<StructureSizes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct MetricSummary {
    pub metric: Metric,
    pub mean: f64,
    pub median: f64,
}

/// Every available metric of one structure for one method, over all cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct StructureSummary {
    pub method: String,
    pub structure: String,
    pub empty: EmptyCounts,
    pub metrics: Vec<MetricSummary>,
}

/// What was analysed, and how.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Overview {
    pub segfair_version: String,
    /// With every automatic choice filled in.
    pub options: AnalysisOptions,
    pub synthetic: bool,
    /// Small groups are merged or withheld, and nothing names a patient, a case or a file.
    pub shareable: bool,
    pub cases: u32,
    pub patients: u32,
    pub methods: Vec<String>,
    pub structures: Vec<String>,
    /// The columns that form a few groups and are not among the attributes.
    pub other_columns: Vec<String>,
    pub unit: Option<Unit>,
    pub nsd_tolerance: Option<f64>,
    /// The HD95 values come from another tool, whose table does not name their variant.
    pub hd95_unstated: bool,
    pub cases_left_out: u32,
    pub cases_scored_as_missed: u32,
    pub failed_cases: Vec<FailedCase>,
    pub note_count: u32,
    pub notes: Vec<String>,
    pub summary: Vec<StructureSummary>,
}

/// A group, or the intersection of two, that scores worse than all other cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct WeakSpot {
    pub method: String,
    pub structure: String,
    pub metric: Metric,
    pub attributes: Vec<String>,
    /// One of each attribute.
    pub groups: Vec<String>,
    pub cases: u32,
    pub patients: u32,
    pub mean: f64,
    /// Its mean minus that of the other cases. It was picked for being large, so it overstates the true one.
    pub difference: f64,
    /// How far out it lies, on the scale of a standard normal variable.
    pub strength: f64,
    /// Corrected for the whole search, over all structures and methods.
    pub adjusted_p: f64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct WeakSpotSearch {
    pub attributes: Vec<String>,
    /// The groups and intersections with enough patients, in the structure that has the most.
    pub candidates: u32,
    /// Weak spots that a shareable report leaves out, since they would give away the mean of a few patients.
    pub withheld: u32,
}

/// In order from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The whole interval meets the limit.
    Passed,
    Undecided,
    /// None of it does.
    Failed,
}

/// One mean, gap or drop against a criterion's limit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct CriterionCheck {
    pub outcome: Outcome,
    /// 0 is all cases, and then come the attributes.
    pub part: u32,
    /// For a gap, the worst group.
    pub group: u32,
    pub structure: String,
    pub estimate: Estimate,
    /// About how many more would settle an undecided check, if the estimate stays. For a gap they are patients of all
    /// groups. `None` also where the estimate is too near the limit to say.
    pub more_patients: Option<u32>,
}

/// One criterion for one method. Its outcome is that of its worst check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct CriterionResult {
    pub criterion: Criterion,
    pub method: String,
    pub outcome: Outcome,
    pub checks: u32,
    pub checks_passed: u32,
    /// The check that is furthest from passing, or nearest to failing. `None` if there are no scores to check.
    pub deciding: Option<CriterionCheck>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Analysis {
    #[serde(flatten)]
    pub overview: Overview,
    /// All cases as one group.
    pub overall: Breakdown,
    pub attributes: Vec<Breakdown>,
    /// For each method, the first metric's mean over structures and then over cases. Empty for one structure.
    pub over_structures: Vec<GroupedScores>,
    /// Strongest first.
    pub weak_spots: Vec<WeakSpot>,
    /// `None` unless weak spots were searched for.
    pub weak_spot_search: Option<WeakSpotSearch>,
    pub criteria: Vec<CriterionResult>,
}

impl Analysis {
    /// All cases, and then each attribute.
    pub fn parts(&self) -> impl Iterator<Item = (u32, &Breakdown)> {
        (0..).zip([&self.overall].into_iter().chain(&self.attributes))
    }

    pub fn part(&self, part: u32) -> Option<&Breakdown> {
        part.checked_sub(1).map_or(Some(&self.overall), |attribute| self.attributes.get(attribute as usize))
    }

    /// The worst outcome of any criterion, or `None` if there are none.
    pub fn outcome(&self) -> Option<Outcome> {
        self.criteria.iter().map(|result| result.outcome).max()
    }
}
