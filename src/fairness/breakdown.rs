//! One attribute's means, gaps and counts, before any resampling.

use super::analyser::{Analyser, Column};
use super::descriptive::{empty_counts, mean, median, pairs};
use super::equity::EquityFormula;
use super::membership::Membership;
use super::results::{
    Analysis, Breakdown, Disparity, GroupCount, GroupDifference, GroupScore, GroupedScores, StructureSizes,
};
use super::{inference, method_changes};
use crate::cases::groups::Grouping;
use crate::metrics::Metric;
use crate::parallel;
use crate::problem::Problem;

impl Analyser<'_> {
    pub fn analyse(&self) -> Analysis {
        let parts: Vec<usize> = (0..self.part_count()).collect();
        self.assemble(parallel::map(&parts, |&part| self.resampled(part)))
    }

    /// Joins the breakdowns of all parts, in order.
    pub fn assemble(&self, mut parts: Vec<Breakdown>) -> Analysis {
        Analysis { overview: self.overview(), overall: parts.remove(0), attributes: parts }
    }

    /// One part of the analysis, with intervals and tests unless the options turn resampling off.
    pub fn breakdown(&self, part: usize) -> Result<Breakdown, Problem> {
        self.grouping(part).map(|_| self.resampled(part))
    }

    /// One part of the analysis without intervals and tests, which takes a few milliseconds.
    pub fn estimates(&self, part: usize) -> Result<Breakdown, Problem> {
        Ok(self.estimate(part, &Membership::new(self.grouping(part)?, &self.patients)))
    }

    fn resampled(&self, part: usize) -> Breakdown {
        let membership = Membership::new(&self.groupings[part], &self.patients);
        let mut breakdown = self.estimate(part, &membership);
        if self.options.resamples > 0 {
            inference::add_uncertainty(self, &membership, &mut breakdown);
        }
        breakdown
    }

    fn estimate(&self, part: usize, membership: &Membership) -> Breakdown {
        let grouping = &self.groupings[part];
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
            left_out_group_count: self.left_out_group_counts[part],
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
        let (overall, cases) = (mean(&values), values.len() as u32);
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
                empty: empty_counts(cases.iter().map(|&case| self.study.score(column.method, case, column.structure))),
            }
        };
        let groups: Vec<GroupScore> = grouping.labels.iter().zip(&membership.groups).map(group_score).collect();
        GroupedScores {
            method: self.study.methods[column.method].clone(),
            structure: self.study.structures[column.structure].clone(),
            metric: column.metric,
            overall,
            cases,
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
