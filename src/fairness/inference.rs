//! Adds intervals, tests and verdicts to one attribute's estimates.

use super::analyser::{Analyser, Column};
use super::bootstrap;
use super::clustered_mean::{ClusteredMean, PooledSpread};
use super::equity::EquityFormula;
use super::intervals::{ALPHA, Design, Intervals};
use super::membership::Membership;
use super::method_changes;
use super::permutation::{self, NullDistribution};
use super::results::{Breakdown, DisparityTest, GroupScore, GroupedScores, MethodChange, Verdict};
use crate::metrics::Metric;

/// The normal quantiles for 80% power and for a two-sided 5% test.
const POWER_Z: f64 = 0.8416;
const LEVEL_Z: f64 = 1.96;

/// "No gap found" needs data that could have shown a gap of this size: in a score or ratio, or in SDs of a distance.
const RELEVANT_GAP: f64 = 0.05;
const RELEVANT_GAP_SDS: f64 = 0.5;

/// A group that should hold this many failures holds none one time in five: ln 5.
const FAILURES_FOR_POWER: f64 = 1.6094;

/// Columns are resampled together, to share the weights, until they hold about this many numbers.
const BATCH_VALUES: usize = 1 << 21;

/// What a column's verdict rests on, besides its p-value.
struct Evidence {
    tested: Vec<bool>,
    /// Of the least precise tested group against its most precise partner.
    standard_error: Option<f64>,
    spread: Option<PooledSpread>,
    bootstrap_null: Option<NullDistribution>,
}

pub fn add_uncertainty(analyser: &Analyser, membership: &Membership, breakdown: &mut Breakdown) {
    let methods = analyser.study.methods.len();
    let values_per_column =
        analyser.patients.count + (membership.groups.len() + 1) * analyser.options.resamples as usize;
    let sets_per_batch = (BATCH_VALUES / (values_per_column * (2 * methods - 1))).max(1);
    let mut changes = breakdown.method_changes.iter_mut();
    let mut evidence = Vec::new();
    let batch = sets_per_batch * methods;
    for (columns, scores) in analyser.columns.chunks(batch).zip(breakdown.scores.chunks_mut(batch)) {
        evidence.extend(add_intervals(analyser, membership, columns, scores, &mut changes));
    }
    if membership.groups.len() > 1 && !evidence.is_empty() {
        add_tests(analyser, membership, evidence, &mut breakdown.scores);
    }
}

/// `columns` holds whole sets of methods.
fn add_intervals<'a>(
    analyser: &Analyser,
    membership: &Membership,
    columns: &[Column],
    scores: &mut [GroupedScores],
    changes: &mut impl Iterator<Item = &'a mut MethodChange>,
) -> Vec<Evidence> {
    let options = &analyser.options;
    let methods = analyser.study.methods.len();
    let samples: Vec<Vec<Option<ClusteredMean>>> = (columns.iter())
        .map(|column| {
            let groups = membership.groups.iter().chain([&membership.unknown]);
            groups.map(|cases| ClusteredMean::new(cases, &analyser.patients, &column.values)).collect()
        })
        .collect();
    let spreads: Vec<_> = samples.iter().map(|samples| PooledSpread::new(samples.iter().flatten())).collect();
    let compared: Vec<(usize, usize)> = (0..columns.len())
        .map(|after| (after - after % methods + analyser.baseline, after))
        .filter(|(before, after)| before != after)
        .collect();
    let paired: Vec<Vec<Option<ClusteredMean>>> = (compared.iter())
        .map(|&(before, after)| {
            samples[after].iter().zip(&samples[before]).map(|(a, b)| Some(a.as_ref()?.minus(b.as_ref()?))).collect()
        })
        .collect();

    let designs: Vec<Design> = (samples.into_iter().chain(paired).enumerate())
        .map(|(index, samples)| Design::new(samples, index >= columns.len(), membership.varies_within_patient))
        .collect();
    let series: Vec<_> = designs.iter().flat_map(|design| &design.series).collect();
    let resamples = options.resamples as usize;
    let mut resampled = bootstrap::resample(&series, analyser.patients.count, options.seed, resamples).into_iter();
    let mut intervals: Vec<Intervals> = (designs.iter())
        .map(|design| design.intervals(&resampled.by_ref().take(design.series.len()).collect::<Vec<_>>(), resamples))
        .collect();

    let paired = intervals.split_off(columns.len());
    for ((&(before, after), paired), change) in compared.iter().zip(&paired).zip(changes) {
        method_changes::add_intervals(change, &intervals[before], &intervals[after], paired);
    }
    (intervals.into_iter().zip(scores).zip(spreads))
        .map(|((intervals, scores), spread)| {
            copy_intervals(&intervals, options.equity, scores);
            let error_of = |group: usize| {
                let pairs = intervals.pairs.iter().filter(|pair| pair.first == group || pair.second == group);
                pairs.map(|pair| pair.standard_error).reduce(f64::min)
            };
            Evidence {
                tested: intervals.means.iter().map(Option::is_some).collect(),
                standard_error: (0..intervals.means.len()).filter_map(error_of).reduce(f64::max),
                spread,
                bootstrap_null: membership.varies_within_patient.then(|| NullDistribution {
                    equity_scaled: scalable_overall(scores)
                        .and_then(|overall| intervals.equity_scaled_if_equal(options.equity, overall)),
                    observed: intervals.observed_statistic,
                    draws: intervals.null_statistics,
                }),
            }
        })
        .collect()
}

/// The overall mean, if it has an equity-scaled score.
fn scalable_overall(scores: &GroupedScores) -> Option<f64> {
    scores.disparity.as_ref()?.equity_scaled.and(scores.overall)
}

fn copy_intervals(intervals: &Intervals, equity: EquityFormula, scores: &mut GroupedScores) {
    let limit = if scores.metric.higher_is_better() { 1.0 } else { f64::INFINITY };
    for (group, interval) in scores.groups.iter_mut().zip(&intervals.means) {
        if let Some(mean) = &mut group.mean {
            mean.interval = interval.map(|interval| interval.clamped(0.0, limit));
        }
    }
    let Some(disparity) = &mut scores.disparity else { return };
    disparity.gap.interval = intervals.gap().map(|interval| interval.clamped(0.0, limit));
    if let (Some(scaled), Some(overall)) = (&mut disparity.equity_scaled, scores.overall) {
        scaled.interval = intervals.equity_scaled(equity, overall).map(|interval| interval.clamped(0.0, limit));
    }
    let mut pairs = intervals.pairs.iter().peekable();
    for difference in &mut disparity.differences {
        let groups = (difference.first as usize, difference.second as usize);
        if let Some(pair) = pairs.next_if(|pair| (pair.first, pair.second) == groups) {
            difference.difference.interval = Some(pair.marginal.clamped(-limit, limit));
            difference.simultaneous = Some(pair.simultaneous.clamped(-limit, limit));
        }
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

fn add_tests(analyser: &Analyser, membership: &Membership, mut evidence: Vec<Evidence>, scores: &mut [GroupedScores]) {
    // A patient with cases in two groups cannot be dealt to one, but can be resampled whole.
    let nulls: Vec<NullDistribution> = if membership.varies_within_patient {
        evidence.iter_mut().filter_map(|evidence| evidence.bootstrap_null.take()).collect()
    } else {
        let tested: Vec<_> = evidence.iter().map(|evidence| evidence.tested.clone()).collect();
        let overalls: Vec<_> = scores.iter().map(scalable_overall).collect();
        permutation::null_distributions(analyser, membership, &tested, &overalls)
    };
    let attribute_count = analyser.groupings.iter().filter(|grouping| grouping.labels.len() > 1).count() as f64;
    let outcomes = permutation::test_together(&nulls, ALPHA / attribute_count);

    for (((scores, evidence), null), outcome) in scores.iter_mut().zip(evidence).zip(nulls).zip(outcomes) {
        let Some(disparity) = &mut scores.disparity else { continue };
        disparity.equity_scaled_if_equal = null.equity_scaled;
        if fails_everyone(&scores.groups, scores.metric) {
            disparity.test =
                Some(DisparityTest { p: None, adjusted_p: None, detectable_gap: None, verdict: Verdict::AllFailed });
            continue;
        }
        let sd = evidence.spread.map(|spread| spread.variance.sqrt());
        let Some(standard_error) = evidence.standard_error else {
            // With no test, the most that these patients could show is a gap between the two largest groups.
            let mut sizes: Vec<u32> = scores.groups.iter().map(|group| group.patients).collect();
            sizes.sort_unstable_by(|a, b| b.cmp(a));
            let per_sd = (1.0 / f64::from(sizes[0]) + 1.0 / f64::from(sizes[1])).sqrt();
            let detectable_gap = sd.filter(|&sd| sd > 0.0).map(|sd| (LEVEL_Z + POWER_Z) * sd * per_sd);
            disparity.test =
                Some(DisparityTest { p: None, adjusted_p: None, detectable_gap, verdict: Verdict::TooFewCases });
            continue;
        };
        let adjusted_p = (outcome.family_p * attribute_count).min(1.0);
        let detectable_gap = ((outcome.critical_t.max(LEVEL_Z) + POWER_Z) * standard_error)
            .max(unseen_failures(&scores.groups, scores.metric));
        let relevant_gap =
            if scores.metric.is_distance() { RELEVANT_GAP_SDS * sd.unwrap_or(0.0) } else { RELEVANT_GAP };
        let apart = disparity.differences.iter().filter_map(|pair| pair.simultaneous).any(|pair| !pair.contains(0.0));
        let all_tested = disparity.gap.interval.is_some();
        let verdict = match (adjusted_p <= ALPHA, apart) {
            (true, true) => Verdict::Gap,
            (true, false) => Verdict::Unconfirmed,
            _ if all_tested && detectable_gap.max(disparity.gap.value) <= relevant_gap + 1e-9 => Verdict::NoneFound,
            _ => Verdict::TooFewCases,
        };
        let (p, adjusted_p, detectable_gap) = (Some(outcome.p), Some(adjusted_p), Some(detectable_gap));
        disparity.test = Some(DisparityTest { p, adjusted_p, detectable_gap, verdict });
    }
}
