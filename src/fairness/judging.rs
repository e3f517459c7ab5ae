//! Holds an analysis against the criteria.

use super::analyser::{Analyser, find};
use super::clustered_mean::MIN_PATIENTS;
use super::criteria::{Criterion, CriterionKind};
use super::results::{
    Analysis, Breakdown, CriterionCheck, CriterionResult, Estimate, GroupScore, GroupedScores, Interval, Outcome,
};
use crate::problem::Problem;

/// An estimate that would need more than this many times the patients is too near the limit to say.
const MAX_GROWTH: f64 = 100.0;

/// A mean, gap or drop that a criterion bears on.
struct Subject {
    group: u32,
    estimate: Estimate,
    /// Those that its precision rests on.
    patients: u32,
    /// How many more its groups need to get an interval at all.
    lacking_patients: u32,
    /// The least that a gap without an interval is sure to be.
    at_least: Option<f64>,
}

fn lacking(patients: u32) -> u32 {
    (MIN_PATIENTS as u32).saturating_sub(patients)
}

/// To two figures, since it is rough.
fn rounded_up(patients: f64) -> u32 {
    let count = patients.ceil().max(1.0) as u32;
    count.checked_next_multiple_of(10_u32.pow(count.ilog10().saturating_sub(1))).unwrap_or(count)
}

fn subjects(kind: CriterionKind, breakdown: &Breakdown, scores: &GroupedScores) -> Vec<Subject> {
    let of_groups = |estimates: &mut dyn Iterator<Item = Option<Estimate>>| {
        let subject = |((group, of), estimate): ((u32, &GroupScore), Option<Estimate>)| {
            Some(Subject {
                group,
                estimate: estimate?,
                patients: of.patients,
                lacking_patients: lacking(of.patients),
                at_least: None,
            })
        };
        (0..).zip(&scores.groups).zip(estimates).filter_map(subject).collect()
    };
    match kind {
        CriterionKind::Floor => of_groups(&mut scores.groups.iter().map(|group| group.mean)),
        CriterionKind::Drop => {
            let mut changes = breakdown.method_changes.iter();
            let own = changes.find(|of| {
                of.metric == scores.metric && of.method == scores.method && of.structure == scores.structure
            });
            let drop = |change: Estimate| match scores.metric.higher_is_better() {
                true => Estimate { value: -change.value, interval: change.interval.map(Interval::negated) },
                false => change,
            };
            of_groups(&mut own.into_iter().flat_map(|of| &of.groups).map(|change| change.map(drop)))
        }
        CriterionKind::Gap => Vec::from_iter(scores.disparity.as_ref().map(|disparity| {
            let patients = || scores.groups.iter().map(|group| group.patients).filter(|&count| count > 0);
            let sure = disparity.differences.iter().filter_map(|pair| pair.simultaneous);
            Subject {
                group: disparity.worst,
                estimate: disparity.gap,
                patients: patients().sum(),
                lacking_patients: patients().map(lacking).sum(),
                at_least: sure.map(|limits| limits.low.max(-limits.high)).reduce(f64::max),
            }
        })),
    }
}

impl Subject {
    /// With the outcome and the patients to add comes a rank among equal outcomes, which is higher when it is worse.
    fn judge(&self, criterion: &Criterion) -> (Outcome, Option<u32>, f64) {
        let excess =
            |value: f64| if criterion.is_ceiling() { value - criterion.limit } else { criterion.limit - value };
        let Some(Interval { low, high }) = self.estimate.interval else {
            return match self.at_least.map(excess).filter(|&excess| excess > 0.0) {
                Some(excess) => (Outcome::Failed, None, excess),
                None => (Outcome::Undecided, Some(self.lacking_patients.max(1)), 0.0),
            };
        };
        let (least, most) = (excess(low).min(excess(high)), excess(low).max(excess(high)));
        let observed = excess(self.estimate.value);
        if most <= 0.0 {
            (Outcome::Passed, None, most)
        } else if least > 0.0 {
            (Outcome::Failed, None, least)
        } else {
            // An interval narrows with the root of the number of patients.
            let shrink = if observed > 0.0 { observed - least } else { most - observed } / observed.abs();
            let more = (shrink * shrink - 1.0) * f64::from(self.patients);
            let is_known = shrink * shrink <= MAX_GROWTH;
            (Outcome::Undecided, is_known.then_some(rounded_up(more)), if is_known { more } else { f64::MAX })
        }
    }
}

impl Analyser<'_> {
    /// Gives the options the study's own spellings, and refuses a criterion that nothing could be checked for.
    pub(super) fn settle_criteria(&mut self) -> Result<(), Problem> {
        let judged = self.options.judged.as_ref().map(|name| find("method", &self.study.methods, name)).transpose()?;
        self.options.judged = judged.map(|method| self.study.methods[method].clone());
        let structures: Vec<String> = self.structures.iter().map(|&own| self.structure_name(own).into()).collect();
        for criterion in &mut self.options.criteria {
            if let Some(name) = &mut criterion.structure {
                *name = structures[find("structure", &structures, name)?].clone();
            }
            match criterion.kind {
                CriterionKind::Gap if self.parts.len() == 1 => {
                    return Err(Problem::new(
                        "a criterion on the gap needs groups. Add a case table, or group by a column",
                    ));
                }
                CriterionKind::Drop if self.study.methods.len() == 1 || judged == Some(self.baseline) => {
                    return Err(Problem::new(
                        "a criterion on the drop needs a method to judge and another as the baseline. Add one, or choose another baseline",
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn judge(&self, analysis: &Analysis) -> Vec<CriterionResult> {
        let mut results = Vec::new();
        for criterion in &self.options.criteria {
            for (index, method) in self.study.methods.iter().enumerate() {
                let is_baseline = criterion.kind == CriterionKind::Drop && index == self.baseline;
                if !is_baseline && self.options.judged.as_ref().is_none_or(|judged| judged == method) {
                    results.push(self.judge_method(analysis, criterion, method));
                }
            }
        }
        results
    }

    fn judge_method(&self, analysis: &Analysis, criterion: &Criterion, method: &String) -> CriterionResult {
        let applies = |scores: &&GroupedScores| {
            (scores.metric, &scores.method) == (criterion.metric, method)
                && criterion.structure.as_ref().is_none_or(|name| *name == scores.structure)
        };
        let mut checks = Vec::new();
        // All cases are a group too, since some may be in no other.
        for (part, breakdown) in analysis.parts() {
            for scores in breakdown.scores.iter().filter(applies) {
                checks.extend(subjects(criterion.kind, breakdown, scores).into_iter().map(|subject| {
                    let (outcome, more_patients, rank) = subject.judge(criterion);
                    let (Subject { group, estimate, .. }, structure) = (subject, scores.structure.clone());
                    (CriterionCheck { outcome, part, group, structure, estimate, more_patients }, rank)
                }));
            }
        }
        let worst = checks.iter().max_by(|a, b| a.0.outcome.cmp(&b.0.outcome).then(a.1.total_cmp(&b.1)));
        let outcome = worst.map_or(Outcome::Undecided, |(check, _)| check.outcome);
        // What a shareable report leaves out has not been checked.
        let best_possible = if self.ledger.as_ref().is_some_and(|ledger| ledger.hides_groups) {
            Outcome::Undecided
        } else {
            Outcome::Passed
        };
        CriterionResult {
            criterion: criterion.clone(),
            method: method.clone(),
            outcome: outcome.max(best_possible),
            checks: checks.len() as u32,
            checks_passed: checks.iter().filter(|(check, _)| check.outcome == Outcome::Passed).count() as u32,
            deciding: worst.map(|(check, _)| check.clone()),
        }
    }
}
