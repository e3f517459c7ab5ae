//! Bootstrap-t intervals for one column's group means, their differences, and the equity-scaled score.

use super::bootstrap::{Resampled, Series};
use super::clustered_mean::{ClusteredMean, PooledSpread};
use super::descriptive::pairs;
use super::equity::EquityFormula;
use super::pair_intervals::{PairIntervals, ResampledPair};
use super::results::Interval;

pub const ALPHA: f64 = 0.05;

/// A resample that misses all of a group's few failures has almost no variance, and a t without bound. This floor, as
/// a share of the sample's variance, keeps the interval for one to three failures near the exact Poisson one.
pub const MIN_VARIANCE_SHARE: f32 = 0.1;

/// Rounding leaves about this much variance among equal values.
pub const NO_VARIANCE: f64 = 1e-24;

/// `f32::max`, which also handles NaN, is a call in wasm and keeps a loop from using SIMD. A NaN `b` is passed over.
#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

/// The draw that a share `tail` of the draws lie above, counted so that the observed value is one more draw.
pub fn upper_quantile(draws: &mut [f32], tail: f64) -> f64 {
    let above = ((tail * (draws.len() + 1) as f64) as usize).max(1);
    f64::from(*draws.select_nth_unstable_by(draws.len() - above, f32::total_cmp).1)
}

/// The limits of the central 95% of the draws. Differences within patients are long-tailed on both sides, so any
/// lean in a small sample of them is chance, and their limits are made symmetric.
pub fn central(draws: &[f32], within_patients: bool) -> Interval {
    let upper = |of: fn(f32) -> f32, tail| upper_quantile(&mut draws.iter().copied().map(of).collect::<Vec<_>>(), tail);
    if within_patients {
        let high = upper(f32::abs, ALPHA);
        Interval { low: -high, high }
    } else {
        Interval { low: -upper(|draw| -draw, ALPHA / 2.0), high: upper(|draw| draw, ALPHA / 2.0) }
    }
}

pub fn t_interval(estimate: f64, standard_error: f64, t: Interval) -> Interval {
    Interval { low: estimate - t.high * standard_error, high: estimate - t.low * standard_error }
}

/// One column's samples, laid out for the bootstrap.
pub struct Design {
    /// One for each group, and a last one for the cases in no group.
    samples: Vec<Option<ClusteredMean>>,
    /// The samples are differences between two methods.
    is_paired: bool,
    guarded_variances: Vec<f64>,
    /// Each pair of groups with enough patients, and the covariance of their means.
    pairs: Vec<(usize, usize, f64)>,
    /// One for each sample, then one for each pair: empty unless the two share patients.
    pub series: Vec<Series>,
}

pub struct Intervals {
    /// One for each group.
    pub means: Vec<Option<Interval>>,
    pub pairs: PairIntervals,
    /// For each sample: its share of the cases, its mean, and errors that its mean could have.
    errors: Vec<Option<(f64, f64, Vec<f32>)>>,
    /// For each sample, how far its mean moved in each resample.
    shifts: Vec<Vec<f32>>,
}

/// How a sample's mean and that mean's variance came out in each resample.
struct Draws {
    shifts: Vec<f32>,
    variances: Vec<f32>,
    /// M (M - 1), for M patients drawn.
    divisors: Vec<f32>,
}

impl Draws {
    fn new(resampled: &Resampled, variance: f64) -> Self {
        let floor = (variance as f32 * MIN_VARIANCE_SHARE).max(NO_VARIANCE as f32);
        let Resampled { counts, sums, squares } = resampled;
        let shifts: Vec<f32> = sums.iter().zip(counts).map(|(sum, count)| sum / larger(1.0, *count)).collect();
        let divisors: Vec<f32> = counts.iter().map(|count| larger(1.0, count * (count - 1.0))).collect();
        let variances = (squares.iter().zip(sums).zip(&shifts).zip(&divisors))
            .map(|(((square, sum), shift), divisor)| larger(floor, (square - sum * shift) / divisor))
            .collect();
        Self { shifts, variances, divisors }
    }
}

impl Design {
    pub fn new(mut samples: Vec<Option<ClusteredMean>>, is_paired: bool, groups_share_patients: bool) -> Self {
        let group_count = samples.len() - 1;
        let spread = PooledSpread::new(samples.iter().flatten());
        // Equal values leave nothing to resample, so the cohort's spread stands in for theirs.
        for sample in samples.iter_mut().flatten().filter(|sample| sample.variance() < NO_VARIANCE) {
            let share = spread.map_or(0.0, |spread| spread.variance.sqrt()) / sample.patient_count();
            sample.influence.iter_mut().zip([share, -share].into_iter().cycle()).for_each(|(own, new)| own.1 = new);
        }
        let residuals = |sample: &ClusteredMean| -> Series {
            let centre = sample.influence.iter().map(|(_, share)| share).sum::<f64>() / sample.patient_count();
            let scale = sample.residual_scale();
            sample.influence.iter().map(|&(patient, share)| (patient, ((share - centre) * scale) as f32)).collect()
        };
        let mut series: Vec<Series> = samples.iter().map(|s| s.as_ref().map(residuals).unwrap_or_default()).collect();
        let usable = |group: usize| samples[group].as_ref().filter(|sample| sample.has_enough_patients);
        let mut usable_pairs = Vec::new();
        // Of the changes between two methods, only the means are reported.
        for (first, second) in pairs(group_count).filter(|_| !is_paired) {
            let Some((a, b)) = usable(first).zip(usable(second)) else { continue };
            let products = if groups_share_patients { a.shared_products(b) } else { Vec::new() };
            let scale = a.residual_scale() * b.residual_scale();
            usable_pairs.push((first, second, products.iter().map(|(_, product)| product).sum()));
            series.push(products.iter().map(|&(patient, product)| (patient, (product * scale) as f32)).collect());
        }
        let guarded = |sample: &Option<ClusteredMean>| Some(spread?.guarded_variance(sample.as_ref()?));
        let guarded_variances = samples.iter().map(|sample| guarded(sample).unwrap_or(0.0)).collect();
        Self { samples, is_paired, guarded_variances, pairs: usable_pairs, series }
    }

    /// `resampled` has one entry for each of `series`.
    pub fn intervals(&self, resampled: &[Resampled], resamples: usize) -> Intervals {
        let (of_samples, of_pairs) = resampled.split_at(self.samples.len());
        let variances: Vec<f64> =
            self.samples.iter().map(|s| s.as_ref().map_or(0.0, ClusteredMean::variance)).collect();
        let draws: Vec<Draws> =
            of_samples.iter().zip(&variances).map(|(r, &variance)| Draws::new(r, variance)).collect();
        let case_count: f64 = self.samples.iter().flatten().map(|sample| sample.case_count).sum();

        let (mut means, mut errors) = (Vec::new(), Vec::new());
        for ((sample, draws), guarded) in self.samples.iter().zip(&draws).zip(&self.guarded_variances) {
            let usable = sample.as_ref().filter(|sample| sample.has_enough_patients);
            let error = guarded.sqrt() as f32;
            let studentised = draws.shifts.iter().zip(&draws.variances).map(|(shift, v)| shift / v.sqrt() * error);
            let possible: Vec<f32> = if usable.is_some() { studentised.collect() } else { draws.shifts.clone() };
            means.push(usable.map(|sample| t_interval(sample.mean, 1.0, central(&possible, self.is_paired))));
            errors.push(sample.as_ref().map(|sample| (sample.case_count / case_count, sample.mean, possible)));
        }
        means.pop();

        let mean = |group: usize| self.samples[group].as_ref().map_or(0.0, |sample| sample.mean);
        let pair = |(&(first, second, covariance), shared): (&(usize, usize, f64), &Resampled)| {
            let variance_from = |of: &[f64]| (of[first] + of[second] - 2.0 * covariance).max(NO_VARIANCE);
            let (variance, guarded) = (variance_from(&variances), variance_from(&self.guarded_variances));
            ResampledPair {
                first,
                second,
                difference: mean(first) - mean(second),
                variance,
                standard_error: if guarded > NO_VARIANCE { guarded.sqrt() } else { 0.0 },
                t_draws: difference_t(&draws[first], &draws[second], shared, variance),
                is_symmetric: !shared.sums.is_empty(),
            }
        };
        let pairs = PairIntervals::new(self.pairs.iter().zip(of_pairs).map(pair), resamples);
        Intervals { means, pairs, errors, shifts: draws.into_iter().map(|draws| draws.shifts).collect() }
    }
}

/// The t of a difference between two groups in each resample. `shared` resamples their shared patients' products.
fn difference_t(a: &Draws, b: &Draws, shared: &Resampled, variance: f64) -> Vec<f32> {
    let mut variances: Vec<f32> = a.variances.iter().zip(&b.variances).map(|(a, b)| a + b).collect();
    for (draw, (products, count)) in shared.sums.iter().zip(&shared.counts).enumerate() {
        let centred = products - a.shifts[draw] * b.shifts[draw] * count;
        variances[draw] -= 2.0 * centred / (a.divisors[draw] * b.divisors[draw]).sqrt();
    }
    let floor = variance as f32 * MIN_VARIANCE_SHARE;
    a.shifts.iter().zip(&b.shifts).zip(variances).map(|((a, b), v)| (a - b) / larger(floor, v).sqrt()).collect()
}

impl Intervals {
    /// Whether every group that has a mean has an interval, as the equity-scaled score needs.
    fn is_complete(&self) -> bool {
        self.means.iter().zip(&self.errors).all(|(mean, errors)| mean.is_some() == errors.is_some())
    }

    /// A group's mean and the errors that it could have, if the group has enough patients.
    pub fn mean_and_errors(&self, group: usize) -> Option<(f64, &[f32])> {
        self.means[group].and(self.errors[group].as_ref()).map(|(_, mean, errors)| (*mean, errors.as_slice()))
    }

    /// For each resample, the change in the overall mean and the penalty of the changes in the group means.
    fn penalties<'a>(
        &'a self,
        formula: EquityFormula,
        changes: impl Fn(usize) -> &'a [f32],
    ) -> impl Iterator<Item = (f64, f64)> {
        let present: Vec<(usize, f64, &[f32])> = (self.errors.iter().enumerate())
            .filter_map(|(sample, errors)| Some((sample, errors.as_ref()?.0, changes(sample))))
            .collect();
        let mut of_groups = Vec::new();
        (0..self.pairs.null_statistics.len()).map(move |draw| {
            let mut overall = 0.0;
            of_groups.clear();
            for &(sample, share, changes) in &present {
                overall += share * f64::from(changes[draw]);
                if sample < self.means.len() {
                    of_groups.push(f64::from(changes[draw]));
                }
            }
            (overall, formula.penalty(overall, &of_groups).unwrap_or(0.0))
        })
    }

    /// The true penalty lies within the penalty of the errors from the observed one, also when the groups are level.
    pub fn equity_scaled(&self, formula: EquityFormula, overall: f64) -> Option<Interval> {
        let means: Vec<f64> = self.errors[..self.means.len()].iter().flatten().map(|&(_, mean, _)| mean).collect();
        let penalty = formula.penalty(overall, &means).filter(|_| self.is_complete())?;
        let errors = |sample: usize| self.errors[sample].as_ref().map_or(&[][..], |(.., errors)| errors);
        let draws: Vec<(f64, f64)> = self.penalties(formula, errors).collect();
        let upper = |value: &dyn Fn(f64, f64) -> f64| {
            let values = draws.iter().map(|&(error, radius)| value(overall - error, radius) as f32);
            upper_quantile(&mut values.collect::<Vec<_>>(), ALPHA / 2.0)
        };
        // Stopping each draw's penalty at zero would pull the limit in. The overall score caps it afterwards.
        let high = upper(&|overall, radius| overall / (1.0 + penalty - radius).max(f64::EPSILON));
        Some(Interval {
            low: -upper(&|overall, radius| -overall / (1.0 + penalty + radius)),
            high: high.min(upper(&|overall, _| overall)),
        })
    }

    /// The mean equity-scaled score when the groups differ by their sampling errors alone.
    pub fn equity_scaled_if_equal(&self, formula: EquityFormula, overall: f64) -> Option<f64> {
        let scores =
            self.penalties(formula, |sample| &self.shifts[sample]).map(|(_, penalty)| overall / (1.0 + penalty));
        self.is_complete().then(|| scores.sum::<f64>() / self.pairs.null_statistics.len() as f64)
    }
}
