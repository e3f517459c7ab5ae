//! One attribute's means, gaps and counts, before any resampling.

use super::analyser::Analyser;
use super::columns::Column;
use super::descriptive::{empty_counts, mean, median, pairs};
use super::equity::EquityFormula;
use super::membership::Membership;
use super::method_changes;
use super::part::Part;
use super::results::{Breakdown, Disparity, GroupCount, GroupDifference, GroupScore, GroupedScores, StructureSizes};
use crate::metrics::Metric;

impl Analyser<'_> {
    pub(super) fn estimate(&self, part: &Part, columns: &[Column]) -> Breakdown {
        let labels = part.labels();
        let mut breakdown = Breakdown {
            attribute: part.name(),
            is_by_size: part.is_by_size(),
            adjusted_for: Vec::new(),
            groups: labels.iter().map(|label| GroupCount { group: label.clone(), cases: 0, patients: 0 }).collect(),
            unknown_cases: part.grouping.unknown_count() as u32,
            left_out_group_count: part.left_out_group_count,
            varies_within_patient: false,
            scores: Vec::new(),
            method_changes: Vec::new(),
            sizes: Vec::new(),
        };
        if columns.is_empty() && !part.is_by_size() {
            self.count_groups(&Membership::new(&part.grouping, &self.patients), &mut breakdown);
        }
        for (run, membership) in self.runs(part, columns) {
            self.count_groups(&membership, &mut breakdown);
            let (run, equity) = (&columns[run], self.options.equity);
            breakdown.scores.extend(run.iter().map(|column| self.grouped_scores(column, &labels, &membership, equity)));
            let structures = run.chunk_by(|a, b| a.structure == b.structure).map(|columns| columns[0].structure);
            breakdown.sizes.extend(structures.filter_map(|structure| self.sizes(structure, &membership)));
        }
        breakdown.method_changes = (breakdown.scores.chunks(self.study.methods.len()))
            .flat_map(|methods| method_changes::estimate(methods, self.baseline))
            .collect();
        breakdown
    }

    fn count_groups(&self, membership: &Membership, breakdown: &mut Breakdown) {
        breakdown.varies_within_patient |= membership.varies_within_patient;
        for (count, cases) in breakdown.groups.iter_mut().zip(&membership.groups) {
            count.cases = count.cases.max(cases.len() as u32);
            count.patients = count.patients.max(self.patients.split(cases).count() as u32);
        }
    }

    pub(super) fn grouped_scores(
        &self,
        column: &Column,
        labels: &[String],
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
                adjusted_mean: None,
                median: median(&mut values),
                empty: empty_counts(cases.iter().map(|&case| self.status(column.method, case, column.structure))),
            }
        };
        let groups: Vec<GroupScore> = labels.iter().zip(&membership.groups).map(group_score).collect();
        let means: Vec<Option<f64>> = groups.iter().map(|group| Some(group.mean?.value)).collect();
        GroupedScores {
            method: self.study.methods[column.method].clone(),
            structure: self.structure_name(column.structure).into(),
            metric: column.metric,
            overall,
            cases,
            disparity: disparity(column.metric, &means, overall.map(|overall| (overall, equity))),
            adjusted: None,
            adjustment: None,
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
        let structure = self.structure_name(structure).into();
        means.iter().any(Option::is_some).then_some(StructureSizes { structure, means, medians })
    }
}

/// `scaling` is the overall mean and the formula, for an equity-scaled score.
pub(super) fn disparity(
    metric: Metric,
    means: &[Option<f64>],
    scaling: Option<(f64, EquityFormula)>,
) -> Option<Disparity> {
    let (indices, means): (Vec<u32>, Vec<f64>) =
        (0..).zip(means).filter_map(|(index, mean)| Some((index, (*mean)?))).unzip();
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
        equity_scaled: scaling
            .filter(|_| metric.higher_is_better())
            .and_then(|(overall, equity)| equity.scaled(overall, &means))
            .map(Into::into),
        equity_scaled_if_equal: None,
        differences: pairs(means.len())
            .map(|(a, b)| GroupDifference {
                first: indices[a],
                second: indices[b],
                difference: (means[a] - means[b]).into(),
                simultaneous: None,
                standard_error: None,
            })
            .collect(),
        test: None,
    })
}
