//! The cases and terms of one structure's regression, and which groups it can compare.

use super::covariates::{Covariate, Values, indicators, spline};
use super::regression::Regression;
use crate::fairness::analyser::Analyser;
use crate::fairness::clustered_mean::MIN_PATIENTS;
use crate::fairness::columns::Column;
use crate::fairness::descriptive::{median, pairs, percentile};
use crate::fairness::membership::Membership;
use crate::fairness::results::AdjustmentObstacle;
use crate::metrics::Status;

/// Two groups barely overlap if neither has this share of its cases within the other's range,
const MIN_SHARE_IN_RANGE: f64 = 0.15;
/// or if holding the covariates equal multiplies the variance of their difference by more than this.
const MAX_VARIANCE_INFLATION: f64 = 10.0;
/// A range leaves out this share at each end, so that one outlier does not stretch it.
const RANGE_TAIL: f64 = 0.01;

/// Each covariate's value in each case, and whether it is a number.
pub type CovariateValues = Vec<(Vec<Option<f64>>, bool)>;

pub struct Design {
    /// Sorted by patient.
    pub cases: Vec<usize>,
    /// Each group's share of them.
    pub groups: Vec<Vec<usize>>,
    pub cases_left_out: usize,
    /// With the groups that get an adjusted mean.
    pub regression: Result<(Regression, Vec<bool>), AdjustmentObstacle>,
}

impl Analyser<'_> {
    pub(super) fn covariate_values(&self, covariates: &[&Covariate], column: &Column) -> CovariateValues {
        let of = |covariate: &&Covariate| match &covariate.values {
            Values::Size => (self.log_sizes(column), true),
            Values::Numbers(numbers) => (numbers.clone(), true),
            Values::Categories(categories) => (categories.iter().map(|own| own.map(f64::from)).collect(), false),
        };
        covariates.iter().map(of).collect()
    }

    /// An invented structure has no true size, and a missed one may lack it. It gets the median, so that the failure
    /// still counts against its group.
    fn log_sizes(&self, column: &Column) -> Vec<Option<f64>> {
        let sizes = self.true_sizes(column.structure);
        let usual = median(&mut sizes.iter().flatten().copied().collect::<Vec<_>>());
        let has_failed = |case| self.status(column.method, case, column.structure) != Status::Ok;
        // `libm` gives the same bits on every platform.
        (0..)
            .zip(sizes)
            .map(|(case, size)| size.or_else(|| usual.filter(|_| has_failed(case))).map(libm::log))
            .collect()
    }
}

impl Design {
    pub fn new(analyser: &Analyser, membership: &Membership, column: &Column, covariates: &CovariateValues) -> Self {
        let patients = &analyser.patients;
        let is_scored = |case: &usize| column.values[*case].is_some();
        let is_complete = |case: &usize| covariates.iter().all(|(values, _)| values[*case].is_some());
        let groups: Vec<Vec<usize>> = membership
            .groups
            .iter()
            .map(|cases| cases.iter().copied().filter(is_scored).filter(is_complete).collect())
            .collect();
        let mut rows: Vec<(usize, usize)> =
            groups.iter().enumerate().flat_map(|(group, cases)| cases.iter().map(move |&case| (case, group))).collect();
        rows.sort_by_key(|&(case, _)| patients.of_case[case]);
        let (cases, group_of_case): (Vec<usize>, Vec<usize>) = rows.into_iter().unzip();
        let cases_left_out = membership.groups.iter().flatten().filter(|case| is_scored(case)).count() - cases.len();

        let known =
            |values: &[Option<f64>], cases: &[usize]| cases.iter().filter_map(|&case| values[case]).collect::<Vec<_>>();
        let is_large: Vec<bool> = groups.iter().map(|cases| patients.split(cases).count() >= MIN_PATIENTS).collect();
        let regress = || {
            let largest = (0..groups.len()).max_by_key(|&group| groups[group].len());
            let largest = largest
                .filter(|_| is_large.iter().filter(|&&is| is).count() > 1)
                .ok_or(AdjustmentObstacle::TooFewCases)?;
            let terms = |(values, is_number): &(Vec<Option<f64>>, bool)| {
                if *is_number { spline(&known(values, &cases)) } else { indicators(&known(values, &cases)) }
            };
            let cluster_sizes: Vec<usize> = patients.split(&cases).map(|(_, cases)| cases.len()).collect();
            let patient_count = cluster_sizes.len();
            let regression = Regression::new(
                &group_of_case,
                groups.len(),
                covariates.iter().flat_map(terms).collect(),
                cluster_sizes,
            );
            if regression.term_count() + MIN_PATIENTS > patient_count {
                return Err(AdjustmentObstacle::TooFewCases);
            }
            let sorted_by_group = |values: &[Option<f64>]| -> Vec<Vec<f64>> {
                let mut all: Vec<Vec<f64>> = groups.iter().map(|cases| known(values, cases)).collect();
                all.iter_mut().for_each(|own| own.sort_unstable_by(f64::total_cmp));
                all
            };
            let numbers: Vec<_> =
                covariates.iter().filter(|of| of.1).map(|(values, _)| sorted_by_group(values)).collect();
            let overlap = |a: usize, b: usize| {
                let unadjusted = 1.0 / groups[a].len() as f64 + 1.0 / groups[b].len() as f64;
                regression.variance_factor(a, b) <= MAX_VARIANCE_INFLATION * unadjusted
                    && numbers.iter().all(|of| {
                        share_in_range(&of[a], &of[b]).max(share_in_range(&of[b], &of[a])) >= MIN_SHARE_IN_RANGE
                    })
            };
            if let Some((a, b)) = pairs(groups.len()).find(|&(a, b)| is_large[a] && is_large[b] && !overlap(a, b)) {
                return Err(AdjustmentObstacle::LittleOverlap { first: a as u32, second: b as u32 });
            }
            // A tiny group that lies apart gets no adjusted mean, and does not keep the others from theirs.
            let has_mean = |group: usize| is_large[group] || (!groups[group].is_empty() && overlap(group, largest));
            let has_mean = (0..groups.len()).map(has_mean).collect();
            Ok((regression, has_mean))
        };
        Self { regression: regress(), cases, groups, cases_left_out }
    }
}

/// Both are sorted.
fn share_in_range(values: &[f64], others: &[f64]) -> f64 {
    let (low, high) = (percentile(others, RANGE_TAIL), percentile(others, 1.0 - RANGE_TAIL));
    (values.partition_point(|&value| value <= high) - values.partition_point(|&value| value < low)) as f64
        / values.len() as f64
}
