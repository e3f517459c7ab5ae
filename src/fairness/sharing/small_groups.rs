//! Regroups an analysis so that no mean of fewer than five patients can be read from it or worked out.
//!
//! Hiding a small group is not enough: the overall mean minus the other groups gives it back, and so can the groups
//! of two attributes that nearly coincide. Each published mean is a sum over a set of cases, and a reader can form
//! any linear combination of those sums. A combination that involves only a few patients exists only if their
//! leverages (the diagonal of the projection onto the published sets) add up to 1 or more. So a group is published
//! only while the four largest leverages stay below 1.

use std::collections::{BTreeMap, BTreeSet};

use crate::cases::Patients;
use crate::cases::groups::Grouping;

pub const MIN_SHARED_PATIENTS: usize = 5;

const ROUNDING: f64 = 1e-7;

/// The published sums of one quantity. Only the cases that have a value count towards them.
#[derive(Clone)]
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

/// For one structure, the distinct sets of cases that its means are taken over.
pub type Presence = BTreeSet<Vec<bool>>;

/// The sums that a report holds. Sums that are one structure's alone can still be added.
#[derive(Clone)]
pub struct Ledger {
    patients: Patients,
    /// Of all structures.
    common: Vec<Published>,
    /// For each structure that is shown, its places in `common`.
    shown: BTreeMap<usize, Vec<usize>>,
    /// For a structure with sums of its own, all its sums.
    own: BTreeMap<usize, Vec<Published>>,
    /// Some group or structure is merged or withheld.
    pub hides_groups: bool,
}

impl Ledger {
    /// Merges the groups that have to be. `None` if no structure can be shown.
    pub fn new(structures: Vec<(usize, Presence)>, groupings: Vec<&mut Grouping>, patients: Patients) -> Option<Self> {
        let all_cases: Vec<usize> = (0..patients.of_case.len()).collect();
        let unpublished = |has_value| Published { has_value, basis: Vec::new(), leverages: vec![0.0; patients.count] };
        let can_show = |(_, own): &(usize, Presence)| {
            try_publish(&mut own.iter().cloned().map(unpublished).collect::<Vec<_>>(), &all_cases, &patients)
        };
        let (shown, hidden): (Vec<_>, Vec<_>) = structures.into_iter().partition(can_show);
        let mut patterns = Presence::from([vec![true; all_cases.len()]]);
        patterns.extend(shown.iter().flat_map(|(_, own)| own).cloned());
        let patterns = Vec::from_iter(patterns);
        let places = |own: &Presence| own.iter().filter_map(|pattern| patterns.binary_search(pattern).ok()).collect();
        let shown: BTreeMap<_, _> = shown.iter().map(|(structure, own)| (*structure, places(own))).collect();
        let mut common: Vec<Published> = patterns.into_iter().map(unpublished).collect();
        if shown.is_empty() || !try_publish(&mut common, &all_cases, &patients) {
            return None;
        }
        // Coarse attributes go first, so that an intersection gives way to the attributes that it splits.
        let (mut groupings, mut hides_groups) = (groupings, !hidden.is_empty());
        groupings.sort_by_key(|grouping| grouping.labels.len());
        for grouping in groupings {
            let labels = grouping.labels.clone();
            coarsen(grouping, &patients, |cases| try_publish(&mut common, cases, &patients));
            hides_groups |= grouping.labels != labels;
        }
        Some(Self { patients, common, shown, own: BTreeMap::new(), hides_groups })
    }

    pub fn structures(&self) -> Vec<usize> {
        self.shown.keys().copied().collect()
    }

    /// Publishes one structure's sum over each set of cases, or over none of them.
    pub fn admits(&mut self, structure: usize, sets: &[Vec<usize>]) -> bool {
        let Some(places) = self.shown.get(&structure) else { return false };
        let so_far = self.own.get(&structure).cloned();
        let mut own = so_far.unwrap_or_else(|| places.iter().map(|&place| self.common[place].clone()).collect());
        let is_safe = sets.iter().all(|cases| try_publish(&mut own, cases, &self.patients));
        if is_safe {
            self.own.insert(structure, own);
        }
        is_safe
    }
}

/// Cases of a category with few patients, or of few with none, join the largest. A regression would otherwise fit them
/// exactly, and the raw gap less the adjusted one would give their scores away.
pub fn without_rare(categories: &[Option<u32>], patients: &Patients) -> Vec<Option<u32>> {
    let mut members: BTreeMap<Option<u32>, BTreeSet<u32>> = BTreeMap::new();
    for (&category, &patient) in categories.iter().zip(&patients.of_case) {
        members.entry(category).or_default().insert(patient);
    }
    let largest = members.iter().max_by_key(|(_, own)| own.len()).and_then(|(&category, _)| category);
    categories.iter().map(|own| if members[own].len() < MIN_SHARED_PATIENTS { largest } else { *own }).collect()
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
