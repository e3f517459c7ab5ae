//! What would change under the other equity formulas, HD95 variants and empty-mask rules.

use super::analyser::Analyser;
use super::equity::EquityFormula;
use super::options::AnalysisOptions;
use super::results::GroupedScores;
use crate::metrics::{EmptyMaskRule, Hd95Variant, Metric};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistic {
    Overall,
    EquityScaled,
    WorstGroup,
}

/// With the worst group's name, if it is that group's.
pub type Value = (f64, Option<String>);

/// A statistic that is not the same under every variant of a convention.
#[derive(Clone, Debug, PartialEq)]
pub struct Sensitive {
    pub attribute: String,
    pub structure: String,
    pub metric: Metric,
    pub statistic: Statistic,
    /// For each variant and method.
    pub values: Vec<Vec<Option<Value>>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ConventionEffect {
    pub convention: &'static str,
    pub variants: Vec<&'static str>,
    pub sensitive: Vec<Sensitive>,
}

impl Sensitive {
    /// 1 is the best. Equal values share a rank.
    pub fn rank(&self, variant: usize, method: usize) -> Option<usize> {
        let merit = |entry: &Option<(f64, _)>| entry.as_ref().map(|&(value, _)| self.metric.merit(value));
        let own = merit(&self.values[variant][method])?;
        Some(1 + self.values[variant].iter().filter_map(merit).filter(|&other| other > own).count())
    }

    pub fn changes_ranking(&self) -> bool {
        let ranks = |variant: usize| (0..self.values[variant].len()).map(move |method| self.rank(variant, method));
        (1..self.values.len()).any(|variant| ranks(variant).ne(ranks(0)))
    }

    pub fn changes_worst_group(&self) -> bool {
        let worst = |variant: usize| self.values[variant].iter().map(|entry| entry.as_ref().map(|(_, group)| group));
        (1..self.values.len()).any(|variant| worst(variant).ne(worst(0)))
    }
}

impl Statistic {
    fn of(self, scores: &GroupedScores) -> Option<Value> {
        match self {
            Self::Overall => Some((scores.overall?, None)),
            Self::EquityScaled => Some((scores.disparity.as_ref()?.equity_scaled?.value, None)),
            Self::WorstGroup => {
                let worst = &scores.groups[scores.disparity.as_ref()?.worst as usize];
                Some((worst.mean?.value, Some(worst.group.clone())))
            }
        }
    }
}

impl Analyser<'_> {
    /// Changes one convention at a time, and keeps the others as they are set.
    pub fn convention_effects(&self) -> Vec<ConventionEffect> {
        let set = || self.options.clone();
        let first = self.options.metrics[0];
        let formulas = EquityFormula::ALL.map(|equity| (equity.name(), AnalysisOptions { equity, ..set() }));
        let empty_masks = EmptyMaskRule::Penalise;
        let variants = Hd95Variant::ALL.map(|hd95| (hd95.name(), AnalysisOptions { hd95, empty_masks, ..set() }));
        let rules = EmptyMaskRule::ALL.map(|rule| (rule.name(), AnalysisOptions { empty_masks: rule, ..set() }));
        vec![
            self.effect("Equity formula", &formulas, &[first]),
            self.effect("HD95 variant", &variants, &[Metric::Hd95]),
            self.effect("Empty-mask rule (FairSeg's brings pooled HD95)", &rules, &[Metric::Dice, Metric::Hd95]),
        ]
    }

    fn effect(
        &self,
        convention: &'static str,
        variants: &[(&'static str, AnalysisOptions)],
        metrics: &[Metric],
    ) -> ConventionEffect {
        let methods = self.study.methods.len();
        let columns: Vec<_> =
            variants.iter().map(|(_, options)| self.columns_for(&self.structures, metrics, options)).collect();
        let mut sensitive = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            let labels = part.labels();
            let by_variant: Vec<Vec<GroupedScores>> = (columns.iter().zip(variants))
                .map(|(columns, (_, options))| {
                    let mut scores = Vec::new();
                    for (run, membership) in self.runs(part, columns) {
                        let grouped = |column| self.grouped_scores(column, &labels, &membership, options.equity);
                        scores.extend(columns[run].iter().map(grouped));
                    }
                    scores
                })
                .collect();
            let statistics: &[_] =
                if index == 0 { &[Statistic::Overall] } else { &[Statistic::EquityScaled, Statistic::WorstGroup] };
            for first in by_variant[0].iter().step_by(methods) {
                let is_same = |s: &&GroupedScores| (&s.structure, s.metric) == (&first.structure, first.metric);
                for &statistic in statistics {
                    let values: Vec<Vec<_>> = (by_variant.iter())
                        .map(|scores| scores.iter().filter(is_same).map(|scores| statistic.of(scores)).collect())
                        .collect();
                    // Another tool's table may lack a variant, which leaves nothing to compare.
                    if values.iter().all(|of| of.len() == methods) && values.iter().any(|of| *of != values[0]) {
                        let (attribute, structure) = (part.name(), first.structure.clone());
                        sensitive.push(Sensitive { attribute, structure, metric: first.metric, statistic, values });
                    }
                }
            }
        }
        ConventionEffect { convention, variants: variants.iter().map(|&(name, _)| name).collect(), sensitive }
    }
}
