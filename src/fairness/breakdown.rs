//! One attribute's means, gaps and counts, before any resampling.

use super::analyser::{Analyser, Column};
use super::equity::EquityFormula;
use super::groups::Grouping;
use super::results::{
    Breakdown, Disparity, EmptyCounts, GroupCount, GroupDifference, GroupScore, GroupedScores, StructureSizes,
};
use super::{AnalysisError, Metric, inference, method_changes};
use crate::scores::{CaseScore, Status};

pub(super) fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

pub(super) fn median(values: &mut [f64]) -> Option<f64> {
    let count = values.len();
    (count > 0).then(|| {
        let (below, &mut upper, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
        if count % 2 == 1 { upper } else { (below.iter().copied().fold(f64::MIN, f64::max) + upper) / 2.0 }
    })
}

pub(super) fn empty_counts<'a>(scores: impl Iterator<Item = &'a CaseScore>) -> EmptyCounts {
    let mut counts = EmptyCounts::default();
    for score in scores {
        match score.status {
            Status::Ok => {}
            Status::Missed => counts.missed += 1,
            Status::Invented => counts.invented += 1,
            Status::Absent => counts.absent += 1,
        }
    }
    counts
}

/// Every pair of indices below `count`, the smaller first.
pub(super) fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |first| (first + 1..count).map(move |second| (first, second)))
}

/// The cases of each group and of none, each sorted by patient.
pub(super) struct Membership {
    pub groups: Vec<Vec<usize>>,
    pub unknown: Vec<usize>,
    pub varies_within_patient: bool,
}

impl Analyser<'_> {
    pub(super) fn membership(&self, grouping: &Grouping) -> Membership {
        let mut cases: Vec<usize> = (0..grouping.group_of_case.len()).collect();
        cases.sort_by_key(|&case| self.patients.of_case[case]);
        let mut groups = vec![Vec::new(); grouping.labels.len()];
        let mut unknown = Vec::new();
        for &case in &cases {
            grouping.group_of_case[case].map_or(&mut unknown, |group| &mut groups[group as usize]).push(case);
        }
        let varies_within_patient = self.patients.split(&cases).any(|(_, cases)| {
            let mut known = cases.iter().filter_map(|&case| grouping.group_of_case[case]);
            known.next().is_some_and(|first| known.any(|group| group != first))
        });
        Membership { groups, unknown, varies_within_patient }
    }

    /// One part of the analysis, with intervals and tests unless the options turn resampling off.
    pub fn breakdown(&self, part: usize) -> Result<Breakdown, AnalysisError> {
        let grouping = self.grouping(part)?;
        let membership = self.membership(grouping);
        let mut breakdown = self.estimate(grouping, &membership);
        if self.options.resamples > 0 {
            inference::add_uncertainty(self, &membership, &mut breakdown);
        }
        Ok(breakdown)
    }

    /// One part of the analysis without intervals and tests, which takes a few milliseconds.
    pub fn estimates(&self, part: usize) -> Result<Breakdown, AnalysisError> {
        let grouping = self.grouping(part)?;
        Ok(self.estimate(grouping, &self.membership(grouping)))
    }

    fn estimate(&self, grouping: &Grouping, membership: &Membership) -> Breakdown {
        let scores: Vec<GroupedScores> = (self.columns.iter())
            .map(|column| self.grouped_scores(column, grouping, membership, self.options.equity))
            .collect();
        let count = |(label, cases): (&String, &Vec<usize>)| GroupCount {
            group: label.clone(),
            cases: cases.len() as u32,
            patients: self.patients.split(cases).count() as u32,
        };
        Breakdown {
            attribute: grouping.name.clone(),
            groups: grouping.labels.iter().zip(&membership.groups).map(count).collect(),
            unknown_cases: membership.unknown.len() as u32,
            varies_within_patient: membership.varies_within_patient,
            method_changes: (scores.chunks(self.study.methods.len()))
                .flat_map(|methods| method_changes::estimate(methods, self.baseline))
                .collect(),
            scores,
            sizes: self.structures.iter().filter_map(|&structure| self.sizes(structure, membership)).collect(),
        }
    }

    pub(super) fn grouped_scores(
        &self,
        column: &Column,
        grouping: &Grouping,
        membership: &Membership,
        equity: EquityFormula,
    ) -> GroupedScores {
        let mut values: Vec<f64> = column.values.iter().flatten().copied().collect();
        let overall = mean(&values);
        let group_score = |(label, cases): (&String, &Vec<usize>)| {
            values.clear();
            values.extend(cases.iter().filter_map(|&case| column.values[case]));
            let has_value = |(_, cases): &(u32, &[usize])| cases.iter().any(|&case| column.values[case].is_some());
            GroupScore {
                group: label.clone(),
                cases: values.len() as u32,
                patients: self.patients.split(cases).filter(has_value).count() as u32,
                mean: mean(&values).map(Into::into),
                median: median(&mut values),
                empty: empty_counts(cases.iter().map(|&case| self.score(column.method, case, column.structure))),
            }
        };
        let groups: Vec<GroupScore> = grouping.labels.iter().zip(&membership.groups).map(group_score).collect();
        GroupedScores {
            method: self.methods[column.method].clone(),
            structure: self.study.structures[column.structure].clone(),
            metric: column.metric,
            overall,
            disparity: overall.and_then(|overall| disparity(column.metric, overall, &groups, equity)),
            groups,
        }
    }

    fn sizes(&self, structure: usize, membership: &Membership) -> Option<StructureSizes> {
        let (means, medians): (Vec<_>, Vec<_>) = (membership.groups.iter())
            .map(|cases| {
                let sizes = cases.iter().filter_map(|&case| self.true_size(case, structure));
                let mut sizes: Vec<f64> = sizes.collect();
                (mean(&sizes), median(&mut sizes))
            })
            .unzip();
        let structure = self.study.structures[structure].clone();
        means.iter().any(Option::is_some).then_some(StructureSizes { structure, means, medians })
    }

    /// `None` where the truth lacks the structure, or its size is not known.
    pub(super) fn true_size(&self, case: usize, structure: usize) -> Option<f64> {
        self.score(0, case, structure).measures.truth_size.filter(|&size| size > 0.0)
    }
}

fn disparity(metric: Metric, overall: f64, groups: &[GroupScore], equity: EquityFormula) -> Option<Disparity> {
    let (indices, means): (Vec<u32>, Vec<f64>) =
        (0..).zip(groups).filter_map(|(index, group)| Some((index, group.mean?.value))).unzip();
    if means.len() < 2 {
        return None;
    }
    let by_merit = |&a: &usize, &b: &usize| metric.merit(means[a]).total_cmp(&metric.merit(means[b]));
    let (worst, best) = ((0..means.len()).min_by(by_merit)?, (0..means.len()).max_by(by_merit)?);
    let (low, high) = (means[worst].min(means[best]), means[worst].max(means[best]));
    Some(Disparity {
        worst: indices[worst],
        best: indices[best],
        gap: (high - low).into(),
        ratio: (high > 0.0).then(|| low / high),
        equity_scaled: equity.scaled(overall, &means).filter(|_| metric.higher_is_better()).map(Into::into),
        equity_scaled_if_equal: None,
        differences: pairs(means.len())
            .map(|(a, b)| GroupDifference {
                first: indices[a],
                second: indices[b],
                difference: (means[a] - means[b]).into(),
                simultaneous: None,
            })
            .collect(),
        test: None,
    })
}
