//! From an attribute's null distributions to its corrected p-values and verdicts.
//!
//! The number of attributes comes in last, so that adding one needs no new resampling of the others.

use serde::{Deserialize, Serialize};

use super::intervals::{ALPHA, larger, upper_quantile};
use super::results::{Disparity, DisparityTest, GroupScore, GroupedScores, Verdict};
use crate::metrics::Metric;

/// The normal quantiles for 80% power and for a two-sided 5% test.
const POWER_Z: f64 = 0.8416;
const LEVEL_Z: f64 = 1.96;

/// "No gap found" needs data that could have shown a gap of this size: in a score or ratio, or in SDs of a distance.
const RELEVANT_GAP: f64 = 0.05;
const RELEVANT_GAP_SDS: f64 = 0.5;

/// A group that should hold this many failures holds none one time in five: ln 5.
const FAILURES_FOR_POWER: f64 = 1.6094;

/// The tail of its own null distribution at which each column is put on a common scale.
const SCALING_TAIL: f64 = 0.01;

/// One column's largest squared t between two groups, as observed and when the groups do not differ.
pub struct NullDistribution {
    pub observed: f32,
    pub draws: Vec<f32>,
}

/// What a column's verdict rests on.
pub struct Evidence {
    pub null: NullDistribution,
    /// `None` unless two groups have enough patients.
    pub standard_error: Option<f64>,
    /// Of patients about their own group's mean.
    pub sd: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
struct ColumnTest {
    p: f64,
    /// Corrected for all the columns.
    family_p: f64,
    scale: f32,
    standard_error: Option<f64>,
    sd: Option<f64>,
}

/// The tests of one attribute's columns.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tests {
    columns: Vec<ColumnTest>,
    /// The largest scaled statistic of any column, in each draw.
    maxima: Vec<f32>,
}

pub fn p_value(observed: f32, draws: &[f32]) -> f64 {
    // A tie that rounding broke still counts against the observed value.
    let threshold = observed - observed.abs() * 1e-3 - 1e-6;
    (1 + draws.iter().filter(|&&draw| draw >= threshold).count()) as f64 / (1 + draws.len()) as f64
}

impl Tests {
    /// Corrects by Westfall and Young's step-down maximum, which loses little when columns such as Dice and IoU move
    /// together. Each column is scaled first, so that one with a long tail does not drown out the others.
    pub fn new(evidence: Vec<Evidence>) -> Self {
        let test = |Evidence { null, standard_error, sd }: &Evidence| ColumnTest {
            p: p_value(null.observed, &null.draws),
            family_p: 1.0,
            scale: upper_quantile(&mut null.draws.clone(), SCALING_TAIL).max(1.0) as f32,
            standard_error: *standard_error,
            sd: *sd,
        };
        let mut columns: Vec<ColumnTest> = evidence.iter().map(test).collect();
        let observed: Vec<f32> =
            evidence.iter().zip(&columns).map(|(of, test)| of.null.observed / test.scale).collect();
        let mut weakest_first: Vec<usize> = (0..columns.len()).collect();
        weakest_first.sort_by(|&a, &b| observed[a].total_cmp(&observed[b]));

        let mut maxima = vec![0.0_f32; evidence.first().map_or(0, |of| of.null.draws.len())];
        for &column in &weakest_first {
            let (draws, scale) = (&evidence[column].null.draws, columns[column].scale);
            maxima.iter_mut().zip(draws).for_each(|(max, draw)| *max = larger(*max, draw / scale));
            columns[column].family_p = p_value(observed[column], &maxima);
        }
        let mut floor = 0.0_f64;
        for &column in weakest_first.iter().rev() {
            floor = floor.max(columns[column].family_p);
            columns[column].family_p = floor;
        }
        Self { columns, maxima }
    }

    /// Gives a verdict to the disparity that `of` picks from each column, corrected for this many attributes.
    pub fn conclude(
        &self,
        attribute_count: usize,
        all_scores: &mut [GroupedScores],
        of: fn(&mut GroupedScores) -> &mut Option<Disparity>,
    ) {
        if self.maxima.is_empty() {
            return;
        }
        let attribute_count = attribute_count.max(1) as f64;
        let critical = upper_quantile(&mut self.maxima.clone(), ALPHA / attribute_count);
        for (scores, column) in all_scores.iter_mut().zip(&self.columns) {
            let Some(mut disparity) = of(scores).take() else { continue };
            let (adjusted_p, critical_t) =
                ((column.family_p * attribute_count).min(1.0), (critical * f64::from(column.scale)).sqrt());
            disparity.test = Some(column.verdict(scores, &disparity, adjusted_p, critical_t));
            *of(scores) = Some(disparity);
        }
    }
}

impl ColumnTest {
    /// From `critical_t` on, `adjusted_p` is sure to reach the level.
    fn verdict(
        &self,
        scores: &GroupedScores,
        disparity: &Disparity,
        adjusted_p: f64,
        critical_t: f64,
    ) -> DisparityTest {
        let untested = |detectable_gap, verdict| DisparityTest { p: None, adjusted_p: None, detectable_gap, verdict };
        if fails_everyone(&scores.groups, scores.metric) {
            return untested(None, Verdict::AllFailed);
        }
        let Some(standard_error) = self.standard_error else {
            // With no test, the most that these patients could show is a gap between the two largest groups.
            let mut sizes: Vec<u32> = scores.groups.iter().map(|group| group.patients).collect();
            sizes.sort_unstable_by(|a, b| b.cmp(a));
            let per_sd = (1.0 / f64::from(sizes[0]) + 1.0 / f64::from(sizes[1])).sqrt();
            let detectable_gap = self.sd.filter(|&sd| sd > 0.0).map(|sd| (LEVEL_Z + POWER_Z) * sd * per_sd);
            return untested(detectable_gap, Verdict::TooFewCases);
        };
        let detectable_gap =
            ((critical_t.max(LEVEL_Z) + POWER_Z) * standard_error).max(unseen_failures(&scores.groups, scores.metric));
        let relevant_gap =
            if scores.metric.is_distance() { RELEVANT_GAP_SDS * self.sd.unwrap_or(0.0) } else { RELEVANT_GAP };
        let apart = disparity.differences.iter().filter_map(|pair| pair.simultaneous).any(|pair| !pair.contains(0.0));
        let all_tested = disparity.gap.interval.is_some();
        let verdict = match (adjusted_p <= ALPHA, apart) {
            (true, true) => Verdict::Gap,
            (true, false) => Verdict::Unconfirmed,
            _ if all_tested && detectable_gap.max(disparity.gap.value) <= relevant_gap + 1e-9 => Verdict::NoneFound,
            _ => Verdict::TooFewCases,
        };
        DisparityTest { p: Some(self.p), adjusted_p: Some(adjusted_p), detectable_gap: Some(detectable_gap), verdict }
    }
}

/// However steady its scores look, a small group may just not have met its failures yet. This is the gap that
/// outright failures could make in the smallest tested group and still go unseen one time in five.
fn unseen_failures(groups: &[GroupScore], metric: Metric) -> f64 {
    let gap = |group: &GroupScore| {
        let mean = group.mean.filter(|mean| metric.higher_is_better() && mean.interval.is_some())?;
        Some(FAILURES_FOR_POWER * mean.value / f64::from(group.patients))
    };
    groups.iter().filter_map(gap).fold(0.0, f64::max)
}

/// Whether no group scores enough for a gap that matters to be possible, or no structure was found at all.
fn fails_everyone(groups: &[GroupScore], metric: Metric) -> bool {
    groups.iter().all(|group| {
        let is_near_zero = metric.higher_is_better() && group.mean.is_none_or(|mean| mean.value < RELEVANT_GAP);
        is_near_zero || group.empty.missed + group.empty.invented >= group.cases
    })
}
