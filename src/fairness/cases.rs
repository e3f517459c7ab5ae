//! The cases behind a number, for the case viewer and for charts of single cases.

use serde::{Deserialize, Serialize};

use super::analyser::{Analyser, no_such};
use super::descriptive::mean;
use super::results::Interval;
use crate::metrics::{Metric, Source, Status};
use crate::problem::Problem;

/// A chart draws the worst cases and an even sample of the rest, up to this many in all.
const MAX_POINTS: usize = 2000;
const WORST_POINTS: usize = 200;

/// Names the cases of one mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct CaseQuery {
    /// 0 is all cases, and then come the attributes.
    pub part: u32,
    /// `None` takes every case.
    pub group: Option<u32>,
    pub method: String,
    pub structure: String,
    pub metric: Metric,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct CasePoint {
    pub id: String,
    pub group: Option<u32>,
    pub status: Status,
    pub value: f64,
    /// What the value is drawn against: the true size, or the mean of two ratios.
    pub against: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ScoreChart {
    /// Worst first.
    pub points: Vec<CasePoint>,
    /// More than the points when they are a sample.
    pub case_count: u32,
    /// For each group, from all its cases: the 5th, 25th, 50th, 75th and 95th percentiles.
    pub percentiles: Vec<Option<[f64; 5]>>,
}

/// Bland and Altman's comparison of predicted with true cup-to-disc ratios.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Agreement {
    pub structure: String,
    /// The value is predicted minus true.
    pub points: Vec<CasePoint>,
    pub case_count: u32,
    /// Cases with a true ratio and no predicted disc.
    pub without_ratio: u32,
    pub bias: f64,
    /// The bias, give or take 1.96 SD.
    pub limits: Interval,
}

fn thinned(mut worst_first: Vec<CasePoint>) -> Vec<CasePoint> {
    if worst_first.len() > MAX_POINTS {
        let rest = worst_first.split_off(WORST_POINTS);
        let step = rest.len().div_ceil(MAX_POINTS - WORST_POINTS);
        worst_first.extend(rest.into_iter().step_by(step));
    }
    worst_first
}

fn percentile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

impl Analyser<'_> {
    fn locate(&self, query: &CaseQuery) -> Result<(usize, usize), Problem> {
        let find = |names: &[String], name, what| names.iter().position(|n| n == name).ok_or_else(|| no_such(what));
        Ok((
            find(&self.study.methods, &query.method, "method")?,
            find(&self.study.structures, &query.structure, "structure")?,
        ))
    }

    /// The cases in the mean, worst first.
    pub fn cases(&self, query: &CaseQuery) -> Result<Vec<CasePoint>, Problem> {
        let (method, structure) = self.locate(query)?;
        let groups = &self.grouping(query.part as usize)?.group_of_case;
        let mut points: Vec<CasePoint> = (self.scores(method, structure).zip(groups).enumerate())
            .filter(|&(_, (_, &group))| query.group.is_none() || query.group == group)
            .filter_map(|(case, (score, &group))| {
                let value = self.options.value(query.metric, score)?;
                let id = self.study.case_ids[case].clone();
                Some(CasePoint { id, group, status: score.status(), value, against: self.true_size(case, structure) })
            })
            .collect();
        points.sort_by(|a, b| query.metric.merit(a.value).total_cmp(&query.metric.merit(b.value)));
        Ok(points)
    }

    pub fn score_chart(&self, query: &CaseQuery) -> Result<ScoreChart, Problem> {
        let points = self.cases(query)?;
        let mut by_group = vec![Vec::new(); self.grouping(query.part as usize)?.labels.len()];
        for point in &points {
            point.group.inspect(|&group| by_group[group as usize].push(point.value));
        }
        let percentiles = |mut values: Vec<f64>| {
            values.sort_by(f64::total_cmp);
            (!values.is_empty()).then(|| [0.05, 0.25, 0.5, 0.75, 0.95].map(|share| percentile(&values, share)))
        };
        let case_count = points.len() as u32;
        Ok(ScoreChart {
            points: thinned(points),
            case_count,
            percentiles: by_group.into_iter().map(percentiles).collect(),
        })
    }

    /// For the ratio whose error is the query's metric, on whichever structure carries it. `None` without two cases.
    pub fn agreement(&self, query: &CaseQuery) -> Result<Option<Agreement>, Problem> {
        let (method, _) = self.locate(query)?;
        let groups = &self.grouping(query.part as usize)?.group_of_case;
        let Some(&structure) = self.structures.iter().find(|&&s| self.has(s, query.metric)) else { return Ok(None) };
        let Source::RatioError(true_ratio, predicted_ratio) = query.metric.source() else { return Ok(None) };
        let (mut points, mut without_ratio) = (Vec::new(), 0);
        for ((score, &group), id) in self.scores(method, structure).zip(groups).zip(&self.study.case_ids) {
            match (score.get(true_ratio), score.get(predicted_ratio)) {
                (Some(truth), Some(pred)) => {
                    let (value, against) = (pred - truth, Some((pred + truth) / 2.0));
                    points.push(CasePoint { id: id.clone(), group, status: score.status(), value, against });
                }
                (Some(_), None) => without_ratio += 1,
                (None, _) => {}
            }
        }
        let differences: Vec<f64> = points.iter().map(|point| point.value).collect();
        let Some(bias) = mean(&differences).filter(|_| points.len() > 1) else { return Ok(None) };
        let squares: f64 = differences.iter().map(|difference| (difference - bias) * (difference - bias)).sum();
        let margin = 1.96 * (squares / (points.len() - 1) as f64).sqrt();
        points.sort_by(|a, b| b.value.abs().total_cmp(&a.value.abs()));
        Ok(Some(Agreement {
            structure: self.study.structures[structure].clone(),
            case_count: points.len() as u32,
            points: thinned(points),
            without_ratio,
            bias,
            limits: Interval { low: bias - margin, high: bias + margin },
        }))
    }
}
