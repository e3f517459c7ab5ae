//! The cases behind a number, for the case viewer and for charts of single cases.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::analyser::{Analyser, no_such};
use super::descriptive::{mean, percentile};
use super::results::{GroupedScores, Interval, WeakSpot};
use crate::cases::groups::Grouping;
use crate::metrics::{Metric, Source, Status};
use crate::problem::Problem;

/// A chart draws the worst cases and an even sample of the rest, up to this many in all.
const MAX_POINTS: usize = 2000;
const WORST_POINTS: usize = 200;
const MIN_TREND_CASES: usize = 12;
const MAX_TREND_POINTS: usize = 6;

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
    /// Only the cases of a weak spot: those in each of these groups, after its attribute's name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub within: Vec<(String, String)>,
}

impl CaseQuery {
    pub fn of(part: u32, group: Option<u32>, GroupedScores { method, structure, metric, .. }: &GroupedScores) -> Self {
        Self { part, group, method: method.clone(), structure: structure.clone(), metric: *metric, within: Vec::new() }
    }

    pub fn of_weak_spot(WeakSpot { method, structure, metric, attributes, groups, .. }: &WeakSpot) -> Self {
        let within = attributes.iter().cloned().zip(groups.iter().cloned()).collect();
        Self { part: 0, group: None, method: method.clone(), structure: structure.clone(), metric: *metric, within }
    }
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
    /// For a mean over structures, the one that scores worst.
    pub worst_structure: Option<String>,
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
    /// For each group, from all its cases: a few true sizes, each with the mean score of the cases nearest to it.
    pub trends: Vec<Vec<[f64; 2]>>,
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

/// The median size and the mean score of each run of cases by size.
fn trend(mut by_size: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    by_size.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let runs = (by_size.len() / MIN_TREND_CASES).min(MAX_TREND_POINTS);
    let point = |run: usize| {
        let own = &by_size[run * by_size.len() / runs..(run + 1) * by_size.len() / runs];
        [own[own.len() / 2][0], own.iter().map(|[_, value]| value).sum::<f64>() / own.len() as f64]
    };
    (0..runs).map(point).collect()
}

impl Analyser<'_> {
    fn locate(&self, query: &CaseQuery) -> Result<(usize, usize), Problem> {
        let method = self.study.methods.iter().position(|name| *name == query.method);
        let structure =
            (0..=self.mean_structure()).find(|&structure| self.structure_name(structure) == query.structure);
        Ok((method.ok_or_else(|| no_such("method"))?, structure.ok_or_else(|| no_such("structure"))?))
    }

    pub fn grouping(&self, query: &CaseQuery) -> Result<Cow<'_, Grouping>, Problem> {
        Ok(self.groups_of(self.part(query.part as usize)?, self.locate(query)?.1))
    }

    fn worst_structure(&self, method: usize, case: usize, metric: Metric) -> Option<String> {
        let merit =
            |own| self.options.value(metric, self.study.score(method, case, own)).map(|value| metric.merit(value));
        let scored = self.study.structures.iter().enumerate().filter_map(|(own, name)| Some((name, merit(own)?)));
        scored.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(name, _)| name.clone())
    }

    /// The cases in the mean, worst first.
    pub fn cases(&self, query: &CaseQuery) -> Result<Vec<CasePoint>, Problem> {
        let (method, structure) = self.locate(query)?;
        let mut values = self.column(method, structure, query.metric, &self.options).values;
        for (attribute, label) in &query.within {
            let part = self
                .searched_parts()
                .into_iter()
                .find(|part| part.name() == *attribute)
                .ok_or_else(|| no_such("attribute"))?;
            let grouping = self.groups_of(&part, structure);
            let is_outside = |group: &Option<u32>| group.is_none_or(|group| grouping.labels[group as usize] != *label);
            values
                .iter_mut()
                .zip(&grouping.group_of_case)
                .filter(|(_, group)| is_outside(group))
                .for_each(|(value, _)| *value = None);
        }
        let mut points: Vec<CasePoint> = (values.into_iter().zip(&self.grouping(query)?.group_of_case).enumerate())
            .filter(|&(_, (_, &group))| query.group.is_none() || query.group == group)
            .filter_map(|(case, (value, &group))| {
                let (value, id, status) =
                    (value?, self.study.case_ids[case].clone(), self.status(method, case, structure));
                let worst_structure = (structure == self.mean_structure())
                    .then(|| self.worst_structure(method, case, query.metric))
                    .flatten();
                Some(CasePoint { id, group, status, value, against: self.true_size(case, structure), worst_structure })
            })
            .collect();
        points.sort_by(|a, b| query.metric.merit(a.value).total_cmp(&query.metric.merit(b.value)));
        Ok(points)
    }

    pub fn score_chart(&self, query: &CaseQuery) -> Result<ScoreChart, Problem> {
        let points = self.cases(query)?;
        let mut by_group = vec![Vec::new(); self.grouping(query)?.labels.len()];
        for point in &points {
            point.group.inspect(|&group| by_group[group as usize].push(point));
        }
        let percentiles = |points: &Vec<&CasePoint>| {
            let mut values: Vec<f64> = points.iter().map(|point| point.value).collect();
            values.sort_by(f64::total_cmp);
            (!values.is_empty()).then(|| [0.05, 0.25, 0.5, 0.75, 0.95].map(|share| percentile(&values, share)))
        };
        let by_size =
            |points: &Vec<&CasePoint>| points.iter().filter_map(|point| Some([point.against?, point.value])).collect();
        let (percentiles, trends) = by_group.iter().map(|points| (percentiles(points), trend(by_size(points)))).unzip();
        let case_count = points.len() as u32;
        Ok(ScoreChart { points: thinned(points), case_count, percentiles, trends })
    }

    /// For the ratio whose error is the query's metric, on whichever structure carries it. `None` without two cases.
    pub fn agreement(&self, query: &CaseQuery) -> Result<Option<Agreement>, Problem> {
        let (method, _) = self.locate(query)?;
        let Some(&structure) = self.structures.iter().find(|&&s| self.has(s, query.metric)) else { return Ok(None) };
        let grouping = self.groups_of(self.part(query.part as usize)?, structure);
        let Source::RatioError(true_ratio, predicted_ratio) = query.metric.source() else { return Ok(None) };
        let (mut points, mut without_ratio) = (Vec::new(), 0);
        for (case, (&group, id)) in grouping.group_of_case.iter().zip(&self.study.case_ids).enumerate() {
            let score = self.study.score(method, case, structure);
            match (score.get(true_ratio), score.get(predicted_ratio)) {
                (Some(truth), Some(pred)) => {
                    let (value, against) = (pred - truth, Some((pred + truth) / 2.0));
                    points.push(CasePoint {
                        id: id.clone(),
                        group,
                        status: score.status(),
                        value,
                        against,
                        worst_structure: None,
                    });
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
