//! Regroups an analysis so that no mean of fewer than five patients can be read from it or worked out.
//!
//! Hiding a small group is not enough: the overall mean minus the other groups gives it back, and so can the groups
//! of two attributes that nearly coincide. Each published mean is a sum over a set of cases, and a reader can form
//! any linear combination of those sums. A combination that involves only a few patients exists only if their
//! leverages (the diagonal of the projection onto the published sets) add up to 1 or more. So a group is published
//! only while the four largest leverages stay below 1.

use std::collections::BTreeSet;

use super::analyser::Analyser;
use super::groups::Grouping;
use super::patients::Patients;
use super::{AnalysisError, Metric};

pub const MIN_SHARED_PATIENTS: usize = 5;

const ROUNDING: f64 = 1e-7;

/// The published sums of one quantity. Only the cases that have a value count towards them.
struct Published {
    has_value: Vec<bool>,
    /// Orthonormal, over cases.
    basis: Vec<Vec<f64>>,
    leverages: Vec<f64>,
}

impl Published {
    /// What the sum over `cases` adds to the basis, or `None` if it can be worked out already.
    fn new_direction(&self, cases: &[usize]) -> Option<Vec<f64>> {
        let mut direction = vec![0.0; self.has_value.len()];
        let counted = || cases.iter().copied().filter(|&case| self.has_value[case]);
        counted().for_each(|case| direction[case] = 1.0);
        for known in &self.basis {
            let overlap: f64 = counted().map(|case| known[case]).sum();
            direction.iter_mut().zip(known).for_each(|(value, known)| *value -= overlap * known);
        }
        let square: f64 = direction.iter().map(|value| value * value).sum();
        (square > ROUNDING).then(|| direction.iter().map(|value| value / square.sqrt()).collect())
    }

    fn leverages_with(&self, direction: &[f64], patients: &Patients) -> Vec<f64> {
        let mut leverages = self.leverages.clone();
        direction.iter().zip(&patients.of_case).for_each(|(value, &p)| leverages[p as usize] += value * value);
        leverages
    }
}

fn isolates_a_few(mut leverages: Vec<f64>) -> bool {
    let few = (MIN_SHARED_PATIENTS - 1).min(leverages.len());
    leverages.select_nth_unstable_by(few - 1, |a, b| b.total_cmp(a));
    leverages[..few].iter().sum::<f64>() > 1.0 - ROUNDING
}

/// Publishes the sum over `cases` for every quantity, unless that isolates a few patients in any of them.
fn try_publish(quantities: &mut [Published], cases: &[usize], patients: &Patients) -> bool {
    let mut additions = Vec::new();
    for published in quantities {
        let Some(direction) = published.new_direction(cases) else { continue };
        let leverages = published.leverages_with(&direction, patients);
        if isolates_a_few(leverages.clone()) {
            return false;
        }
        additions.push((published, direction, leverages));
    }
    for (published, direction, leverages) in additions {
        published.basis.push(direction);
        published.leverages = leverages;
    }
    true
}

impl Analyser<'_> {
    /// The analysis to share. All its numbers come from the coarser groups, so none carries a trace of a hidden one.
    pub fn into_shareable(mut self) -> Result<Self, AnalysisError> {
        let all_cases: Vec<usize> = (0..self.study.case_ids.len()).collect();
        let patients = &self.patients;
        let unpublished = |has_value| Published { has_value, basis: Vec::new(), leverages: vec![0.0; patients.count] };
        let mut patterns = BTreeSet::from([vec![true; all_cases.len()]]);
        let mut structures = Vec::new();
        for &structure in &self.structures {
            let own = self.presence_patterns(structure);
            if try_publish(&mut own.iter().cloned().map(unpublished).collect::<Vec<_>>(), &all_cases, patients) {
                structures.push(structure);
                patterns.extend(own);
            }
        }
        let mut quantities: Vec<Published> = patterns.into_iter().map(unpublished).collect();
        if structures.is_empty() || !try_publish(&mut quantities, &all_cases, patients) {
            return Err(AnalysisError::TooFewToShare);
        }

        // Coarse attributes go first, so that an intersection gives way to the attributes that it splits.
        let mut groupings: Vec<&mut Grouping> = self.groupings.iter_mut().skip(1).collect();
        groupings.sort_by_key(|grouping| grouping.labels.len());
        for grouping in groupings {
            coarsen(grouping, patients, |cases| try_publish(&mut quantities, cases, patients));
        }
        self.columns.retain(|column| structures.contains(&column.structure));
        self.structures = structures;
        for (number, method) in (1..).zip(&mut self.methods).filter(|(_, method)| method.contains(['/', '\\'])) {
            // It is named by its path.
            *method = format!("method {number}");
        }
        self.options.baseline = Some(self.methods[self.baseline].clone());
        self.shareable = true;
        Ok(self)
    }

    /// The distinct sets of cases that a structure's means are taken over.
    fn presence_patterns(&self, structure: usize) -> BTreeSet<Vec<bool>> {
        let sized = (0..self.study.case_ids.len()).map(|case| self.true_size(case, structure).is_some()).collect();
        let mut patterns = BTreeSet::from([sized]);
        for metric in Metric::ALL.into_iter().filter(|&metric| self.has(structure, metric)) {
            patterns.extend((0..self.study.methods.len()).map(|method| {
                self.scores(method, structure).map(|score| metric.value(score, &self.options).is_some()).collect()
            }));
        }
        patterns
    }
}

/// Keeps the groups that `publish` accepts, largest first, and merges the others into one.
fn coarsen(grouping: &mut Grouping, patients: &Patients, mut publish: impl FnMut(&[usize]) -> bool) {
    let members = grouping.members();
    let patients_in = |group: usize| members[group].iter().map(|&c| patients.of_case[c]).collect::<BTreeSet<_>>().len();
    let mut largest_first: Vec<usize> = (0..members.len()).collect();
    largest_first.sort_by_cached_key(|&group| std::cmp::Reverse(patients_in(group)));
    let is_large = |group: usize| patients_in(group) >= MIN_SHARED_PATIENTS;
    let (mut kept, hidden): (Vec<usize>, Vec<usize>) =
        largest_first.into_iter().partition(|&group| is_large(group) && publish(&members[group]));
    kept.sort_unstable();

    let mut groups: Vec<_> =
        kept.iter().map(|&group| (grouping.labels[group].clone(), members[group].clone())).collect();
    if let (Some(&largest), false) = (hidden.first(), kept.is_empty()) {
        let mut merged: Vec<usize> = hidden.iter().flat_map(|&group| &members[group]).copied().collect();
        if is_large(largest) {
            // With the unknown cases it is all that is left, which the overall mean gives away in any case.
            if !publish(&merged) {
                merged.extend((0..grouping.group_of_case.len()).filter(|&case| grouping.group_of_case[case].is_none()));
            }
            groups.push((format!("{} + others", grouping.labels[largest]), merged));
        } else if publish(&merged) {
            groups.push(("Small groups together".into(), merged));
        }
    }
    grouping.group_of_case.fill(None);
    grouping.labels.clear();
    for (group, (label, cases)) in (0..).zip(groups) {
        grouping.labels.push(label);
        cases.into_iter().for_each(|case| grouping.group_of_case[case] = Some(group));
    }
}
