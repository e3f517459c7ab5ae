//! Intervals for the differences between groups and for the gap, from resampled t statistics.

use super::intervals::{ALPHA, central, larger, t_interval, upper_quantile};
use super::results::{Disparity, Interval};

/// The difference between two groups, first minus second.
pub struct ResampledPair {
    pub first: usize,
    pub second: usize,
    pub difference: f64,
    pub variance: f64,
    /// The one to build intervals on, which may allow for more than the variance shows.
    pub standard_error: f64,
    pub t_draws: Vec<f32>,
    pub is_symmetric: bool,
}

struct PairInterval {
    groups: (usize, usize),
    marginal: Interval,
    simultaneous: Interval,
    standard_error: f64,
}

/// For the groups with enough patients.
pub struct PairIntervals {
    pairs: Vec<PairInterval>,
    /// The largest squared t between two groups, as observed and in each resample.
    pub observed_statistic: f32,
    pub null_statistics: Vec<f32>,
}

impl PairIntervals {
    pub fn new(pairs: impl Iterator<Item = ResampledPair>, resamples: usize) -> Self {
        let mut observed_statistic = 0.0_f32;
        let mut null_statistics = vec![0.0_f32; resamples];
        // How far each resample's most extreme pair lies out, where 1 is that pair's own 95% limit.
        let mut extremes = vec![0.0_f32; resamples];
        let mut found = Vec::new();
        for ResampledPair { first, second, difference, variance, standard_error, t_draws, is_symmetric } in pairs {
            let t = central(&t_draws, is_symmetric);
            let (below, above) = (1.0 / t.low.min(-1e-6) as f32, 1.0 / t.high.max(1e-6) as f32);
            for ((draw, extreme), statistic) in t_draws.iter().zip(&mut extremes).zip(&mut null_statistics) {
                *extreme = larger(*extreme, larger(draw * below, draw * above));
                *statistic = larger(*statistic, draw * draw);
            }
            observed_statistic = observed_statistic.max((difference * difference / variance) as f32);
            found.push(((first, second), difference, standard_error, t));
        }
        let widening = if found.len() > 1 { upper_quantile(&mut extremes, ALPHA).max(1.0) } else { 1.0 };
        let pairs = (found.into_iter())
            .map(|(groups, difference, standard_error, t)| PairInterval {
                groups,
                marginal: t_interval(difference, standard_error, t),
                simultaneous: t_interval(difference, standard_error * widening, t),
                standard_error,
            })
            .collect();
        Self { pairs, observed_statistic, null_statistics }
    }

    /// Of the least precise group against its most precise partner.
    pub fn standard_error(&self, group_count: usize) -> Option<f64> {
        let error_of = |group: usize| {
            let pairs = self.pairs.iter().filter(|pair| pair.groups.0 == group || pair.groups.1 == group);
            pairs.map(|pair| pair.standard_error).reduce(f64::min)
        };
        (0..group_count).filter_map(error_of).reduce(f64::max)
    }

    /// The gap gets an interval only if every pair has one. No difference lies beyond `limit`.
    pub fn copy_to(&self, disparity: &mut Disparity, limit: f64) {
        let mut pairs = self.pairs.iter().peekable();
        for difference in &mut disparity.differences {
            let groups = (difference.first as usize, difference.second as usize);
            if let Some(pair) = pairs.next_if(|pair| pair.groups == groups) {
                difference.difference.interval = Some(pair.marginal.clamped(-limit, limit));
                difference.standard_error = Some(pair.standard_error);
                difference.simultaneous = Some(pair.simultaneous.clamped(-limit, limit));
            }
        }
        // The gap is the largest difference. Resampling it directly fails when the groups are level, because every
        // resampled gap is above zero. So its lower limit is the most that any pair is sure to differ by.
        let largest = |of: fn(&PairInterval) -> f64| self.pairs.iter().map(of).fold(0.0, f64::max);
        let gap = Interval {
            low: largest(|pair| pair.simultaneous.low.max(-pair.simultaneous.high)),
            high: largest(|pair| pair.marginal.high.max(-pair.marginal.low)),
        };
        disparity.gap.interval = (self.pairs.len() == disparity.differences.len()).then(|| gap.clamped(0.0, limit));
    }
}
