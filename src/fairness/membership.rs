//! The cases of each group, sorted by patient.

use crate::cases::Patients;
use crate::cases::groups::Grouping;

pub(super) struct Membership {
    pub groups: Vec<Vec<usize>>,
    /// The cases in no group.
    pub unknown: Vec<usize>,
    pub varies_within_patient: bool,
}

impl Membership {
    pub fn new(grouping: &Grouping, patients: &Patients) -> Self {
        let mut cases: Vec<usize> = (0..grouping.group_of_case.len()).collect();
        cases.sort_by_key(|&case| patients.of_case[case]);
        let mut groups = vec![Vec::new(); grouping.labels.len()];
        let mut unknown = Vec::new();
        for &case in &cases {
            grouping.group_of_case[case].map_or(&mut unknown, |group| &mut groups[group as usize]).push(case);
        }
        let varies_within_patient = patients.split(&cases).any(|(_, cases)| {
            let mut known = cases.iter().filter_map(|&case| grouping.group_of_case[case]);
            known.next().is_some_and(|first| known.any(|group| group != first))
        });
        Self { groups, unknown, varies_within_patient }
    }
}
