//! Adds intervals to one attribute's estimates, and tests its gaps.

use super::analyser::Analyser;
use super::bootstrap;
use super::clustered_mean::{ClusteredMean, PooledSpread};
use super::columns::Column;
use super::equity::EquityFormula;
use super::intervals::{Design, Intervals};
use super::membership::Membership;
use super::part::Part;
use super::results::{Breakdown, GroupedScores, MethodChange};
use super::verdict::{Evidence, NullDistribution, Tests};
use super::{method_changes, permutation};

/// How many things of this many numbers to resample together. A few share the cost of the weights well enough, and more
/// only take memory.
pub fn batch_size(values_each: usize) -> usize {
    const FEW: usize = 8;
    const MAX_VALUES: usize = 1 << 21;
    (MAX_VALUES / values_each.max(1)).clamp(1, FEW)
}

/// `breakdown` holds the estimates of `columns`.
pub fn resample(analyser: &Analyser, part: &Part, columns: &[Column], breakdown: &mut Breakdown) -> Tests {
    let methods = analyser.study.methods.len();
    let values_per_column =
        analyser.patients.count + (breakdown.groups.len() + 1) * analyser.options.resamples as usize;
    let batch = batch_size(values_per_column * (2 * methods - 1)) * methods;
    let mut changes = breakdown.method_changes.iter_mut();
    let mut all_evidence = Vec::new();
    for (run, membership) in analyser.runs(part, columns) {
        let (columns, scores) = (&columns[run.clone()], &mut breakdown.scores[run]);
        let mut evidence = Vec::new();
        for (columns, scores) in columns.chunks(batch).zip(scores.chunks_mut(batch)) {
            evidence.extend(add_intervals(analyser, &membership, columns, scores, &mut changes));
        }
        // A patient with cases in two groups cannot be dealt to one, but was resampled whole.
        if membership.groups.len() > 1 && !membership.varies_within_patient {
            let nulls = permutation::null_distributions(analyser, &membership, columns, scores);
            for ((evidence, scores), (null, equity_scaled)) in evidence.iter_mut().zip(scores).zip(nulls) {
                evidence.null = null;
                scores.disparity.iter_mut().for_each(|disparity| disparity.equity_scaled_if_equal = equity_scaled);
            }
        }
        all_evidence.extend(evidence);
    }
    Tests::new(all_evidence)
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
            if let (true, Some(overall), Some(disparity)) =
                (membership.varies_within_patient, scores.scalable_overall(), &mut scores.disparity)
            {
                disparity.equity_scaled_if_equal = intervals.equity_scaled_if_equal(options.equity, overall);
            }
            let pairs = intervals.pairs;
            Evidence {
                standard_error: pairs.standard_error(intervals.means.len()),
                sd: spread.map(|spread| spread.variance.sqrt()),
                null: NullDistribution { observed: pairs.observed_statistic, draws: pairs.null_statistics },
            }
        })
        .collect()
}

impl GroupedScores {
    /// The overall mean, if it has an equity-scaled score.
    pub(super) fn scalable_overall(&self) -> Option<f64> {
        self.disparity.as_ref()?.equity_scaled.and(self.overall)
    }
}

fn copy_intervals(intervals: &Intervals, equity: EquityFormula, scores: &mut GroupedScores) {
    let limit = scores.metric.upper_limit();
    for (group, interval) in scores.groups.iter_mut().zip(&intervals.means) {
        if let Some(mean) = &mut group.mean {
            mean.interval = interval.map(|interval| interval.clamped(0.0, limit));
        }
    }
    let Some(disparity) = &mut scores.disparity else { return };
    intervals.pairs.copy_to(disparity, limit);
    if let (Some(scaled), Some(overall)) = (&mut disparity.equity_scaled, scores.overall) {
        scaled.interval = intervals.equity_scaled(equity, overall).map(|interval| interval.clamped(0.0, limit));
    }
}
