//! The gap at equal structure size, age or scanner.

mod covariates;
mod design;
mod regression;

use serde::{Deserialize, Serialize};

pub use self::covariates::{Covariate, Values};
use self::design::{CovariateValues, Design};
use self::regression::Fit;
use super::analyser::Analyser;
use super::bootstrap::{self, Resampled, Series};
use super::breakdown::disparity;
use super::clustered_mean::{ClusteredMean, PooledSpread};
use super::columns::Column;
use super::descriptive::pairs;
use super::inference::batch_size;
use super::intervals::{MIN_VARIANCE_SHARE, NO_VARIANCE, central, larger, t_interval};
use super::pair_intervals::{PairIntervals, ResampledPair};
use super::part::Part;
use super::results::{Adjustment, Breakdown, Disparity, Estimate};
use super::verdict::{Evidence, NullDistribution, Tests};

#[derive(Clone, Serialize, Deserialize)]
struct AdjustedColumn {
    adjustment: Adjustment,
    means: Vec<Option<Estimate>>,
    disparity: Option<Disparity>,
}

/// One attribute's adjusted gaps, before their verdicts.
#[derive(Clone, Serialize, Deserialize)]
pub struct AdjustedGaps {
    covariates: Vec<String>,
    columns: Vec<AdjustedColumn>,
    tests: Tests,
}

impl AdjustedGaps {
    pub fn add_to(&self, breakdown: &mut Breakdown, attribute_count: usize) {
        breakdown.adjusted_for.clone_from(&self.covariates);
        for (scores, column) in breakdown.scores.iter_mut().zip(&self.columns).filter(|(of, _)| of.disparity.is_some())
        {
            (scores.adjustment, scores.adjusted) = (Some(column.adjustment), column.disparity.clone());
            scores.groups.iter_mut().zip(&column.means).for_each(|(group, &mean)| group.adjusted_mean = mean);
        }
        self.tests.conclude(attribute_count, &mut breakdown.scores, |scores| &mut scores.adjusted);
    }
}

/// The error of a group that has enough patients.
struct GroupError {
    group: usize,
    patient_count: f32,
    /// Every patient's share of it. The squares add up to its variance.
    series: Series,
    /// What the variance gains because the group may have escaped the cohort's rare failures by luck.
    guard: f64,
}

#[derive(Default)]
struct Errors {
    groups: Vec<GroupError>,
    residual_sd: Option<f64>,
}

impl Analyser<'_> {
    /// An attribute is not adjusted for itself.
    pub(super) fn covariates_for<'a>(&'a self, part: &'a Part) -> impl Iterator<Item = &'a Covariate> {
        self.covariates.iter().filter(|covariate| !part.columns.is_empty() && !part.columns.contains(&covariate.name))
    }

    pub(super) fn adjusted_gaps(&self, part: &Part) -> AdjustedGaps {
        let covariates: Vec<&Covariate> = self.covariates_for(part).collect();
        let resamples = self.options.resamples as usize;
        let batch = batch_size(part.labels().len() * (self.patients.count + resamples));
        let (mut adjusted, mut evidence) = (Vec::new(), Vec::new());
        for (run, membership) in self.runs(part, &self.columns) {
            // Methods and metrics mostly have scores for the same cases.
            let mut latest: Option<(Vec<bool>, CovariateValues, Design)> = None;
            for columns in self.columns[run].chunks(batch) {
                let first = adjusted.len();
                let mut errors = Vec::new();
                for column in columns {
                    let is_scored: Vec<bool> = column.values.iter().map(Option::is_some).collect();
                    let values = self.covariate_values(&covariates, column);
                    latest.take_if(|(scored, held, _)| *scored != is_scored || *held != values);
                    let (.., design) = latest.get_or_insert_with(|| {
                        let design = Design::new(self, &membership, column, &values);
                        (is_scored, values, design)
                    });
                    let (estimates, own) = self.adjust(column, design);
                    adjusted.push(estimates);
                    errors.push(own);
                }
                if resamples > 0 {
                    evidence.extend(self.add_adjusted_intervals(columns, &errors, &mut adjusted[first..]));
                }
            }
        }
        let covariates = covariates.iter().map(|covariate| covariate.name.clone()).collect();
        AdjustedGaps { covariates, columns: adjusted, tests: Tests::new(evidence) }
    }

    fn adjust(&self, column: &Column, design: &Design) -> (AdjustedColumn, Errors) {
        let adjustment = Adjustment {
            cases: design.cases.len() as u32,
            cases_left_out: design.cases_left_out as u32,
            obstacle: design.regression.as_ref().err().copied(),
        };
        let Ok((regression, has_mean)) = &design.regression else {
            return (AdjustedColumn { adjustment, means: Vec::new(), disparity: None }, Errors::default());
        };
        let fit = regression.fit(design.cases.iter().filter_map(|&case| column.values[case]).collect());
        let means: Vec<Option<f64>> = fit.means.iter().zip(has_mean).map(|(&mean, &has)| has.then_some(mean)).collect();
        let disparity = disparity(column.metric, &means, None);
        let means = means.into_iter().map(|mean| mean.map(Into::into)).collect();
        (AdjustedColumn { adjustment, means, disparity }, self.errors(design, &fit))
    }

    fn errors(&self, design: &Design, fit: &Fit) -> Errors {
        let mut residuals = vec![None; self.study.case_ids.len()];
        design.cases.iter().zip(&fit.residuals).for_each(|(&case, &residual)| residuals[case] = Some(residual));
        let samples: Vec<_> =
            design.groups.iter().map(|cases| ClusteredMean::new(cases, &self.patients, &residuals)).collect();
        let spread = PooledSpread::new(samples.iter().flatten());
        let error = |(group, (sample, shares)): (usize, (&Option<ClusteredMean>, &Vec<f64>))| {
            let sample = sample.as_ref().filter(|sample| sample.has_enough_patients)?;
            let patients = self.patients.split(&design.cases).map(|(patient, _)| patient);
            Some(GroupError {
                group,
                patient_count: sample.patient_count() as f32,
                series: patients.zip(shares.iter().map(|&share| share as f32)).collect(),
                guard: spread?.guarded_variance(sample) - sample.variance(),
            })
        };
        let groups = samples.iter().zip(&fit.influence).enumerate().filter_map(error).collect();
        Errors { groups, residual_sd: spread.map(|spread| spread.variance.sqrt()) }
    }

    fn add_adjusted_intervals(
        &self,
        columns: &[Column],
        errors: &[Errors],
        adjusted: &mut [AdjustedColumn],
    ) -> Vec<Evidence> {
        let resamples = self.options.resamples as usize;
        let series: Vec<&Series> = errors.iter().flat_map(|of| &of.groups).map(|group| &group.series).collect();
        let mut resampled = bootstrap::resample(&series, self.patients.count, self.options.seed, resamples).into_iter();
        let add = |((column, errors), adjusted): ((&Column, &Errors), &mut AdjustedColumn)| {
            let draws: Vec<Draws> =
                errors.groups.iter().zip(&mut resampled).map(|(of, own)| Draws::new(of, own)).collect();
            for own in &draws {
                let Some(mean) = &mut adjusted.means[own.error.group] else { continue };
                let t = central(&studentised(own.shifts.iter().copied(), own.variance, &[own]), true);
                mean.interval = Some(t_interval(mean.value, (own.variance + own.error.guard).sqrt(), t));
            }
            let mean = |of: &Draws| adjusted.means[of.error.group].map_or(0.0, |mean| mean.value);
            let pair = |(a, b): (usize, usize)| draws[a].against(&draws[b], mean(&draws[a]) - mean(&draws[b]));
            let intervals = PairIntervals::new(pairs(draws.len()).map(pair), resamples);
            adjusted.disparity.iter_mut().for_each(|own| intervals.copy_to(own, column.metric.upper_limit()));
            Evidence {
                standard_error: intervals.standard_error(adjusted.means.len()),
                sd: errors.residual_sd,
                null: NullDistribution { observed: intervals.observed_statistic, draws: intervals.null_statistics },
            }
        };
        columns.iter().zip(errors).zip(adjusted).map(add).collect()
    }
}

/// How an adjusted mean and its variance came out in each resample.
struct Draws<'a> {
    error: &'a GroupError,
    variance: f64,
    shifts: Vec<f32>,
    variances: Vec<f32>,
}

impl<'a> Draws<'a> {
    fn new(error: &'a GroupError, Resampled { sums, squares, .. }: Resampled) -> Self {
        let shares = || error.series.iter().map(|&(_, share)| f64::from(share));
        let total = shares().sum::<f64>() as f32;
        let shifts: Vec<f32> = sums.iter().map(|sum| sum - total).collect();
        let variances =
            squares.iter().zip(&shifts).map(|(square, shift)| square - shift * shift / error.patient_count).collect();
        Self { error, variance: shares().map(|share| share * share).sum(), shifts, variances }
    }

    fn against(&self, other: &Self, difference: f64) -> ResampledPair {
        let shares = self.error.series.iter().zip(&other.error.series).map(|(a, b)| f64::from(a.1) - f64::from(b.1));
        let variance = shares.map(|share| share * share).sum::<f64>().max(NO_VARIANCE);
        let shifts = self.shifts.iter().zip(&other.shifts).map(|(a, b)| a - b);
        ResampledPair {
            first: self.error.group,
            second: other.error.group,
            difference,
            variance,
            standard_error: (variance + self.error.guard + other.error.guard).sqrt(),
            t_draws: studentised(shifts, variance, &[self, other]),
            is_symmetric: true,
        }
    }
}

/// In a resample, the variance of a difference is taken to move with the sum of its groups' variances. That spares
/// resampling every pair of groups.
fn studentised(shifts: impl Iterator<Item = f32>, variance: f64, groups: &[&Draws]) -> Vec<f32> {
    let usual = groups.iter().map(|of| of.variance).sum::<f64>().max(NO_VARIANCE) as f32;
    let variance = variance.max(NO_VARIANCE) as f32;
    let t = |(draw, shift): (usize, f32)| {
        let share = groups.iter().map(|of| of.variances[draw]).sum::<f32>() / usual;
        shift / (variance * larger(MIN_VARIANCE_SHARE, share)).sqrt()
    };
    shifts.enumerate().map(t).collect()
}
