//! A part of an analysis: all cases, or one attribute.

use std::borrow::Cow;
use std::ops::Range;

use super::analyser::Analyser;
use super::columns::Column;
use super::membership::Membership;
use crate::cases::groups::Grouping;

/// Stands in for a column's name, among attributes and covariates.
pub const STRUCTURE_SIZE: &str = "structure size";
const THIRDS: [&str; 3] = ["small", "medium", "large"];
const ALL_CASES: &str = "All cases";

#[derive(Clone)]
pub(super) struct Part {
    /// By its columns, without the size.
    pub grouping: Grouping,
    /// As the options name them.
    pub columns: Vec<String>,
    /// How many groups the user left out.
    pub left_out_group_count: u32,
    /// Structures whose cases are in no group, since their thirds are too small to share.
    pub withheld_structures: Vec<usize>,
}

impl Part {
    pub fn all_cases(case_count: usize) -> Self {
        let grouping = Grouping {
            name: ALL_CASES.into(),
            labels: vec![ALL_CASES.into()],
            group_of_case: vec![Some(0); case_count],
            bin_edges: None,
        };
        Self { grouping, columns: Vec::new(), left_out_group_count: 0, withheld_structures: Vec::new() }
    }

    pub fn size(case_count: usize) -> Self {
        Self { columns: vec![STRUCTURE_SIZE.into()], ..Self::all_cases(case_count) }
    }

    pub fn is_by_size(&self) -> bool {
        self.columns.iter().any(|name| name == STRUCTURE_SIZE)
    }

    pub fn is_size_alone(&self) -> bool {
        self.columns == [STRUCTURE_SIZE]
    }

    pub fn name(&self) -> String {
        match self.is_by_size() {
            true if self.is_size_alone() => STRUCTURE_SIZE.into(),
            true => format!("{} × {STRUCTURE_SIZE}", self.grouping.name),
            false => self.grouping.name.clone(),
        }
    }

    pub fn labels(&self) -> Vec<String> {
        let split = |label: &String| THIRDS.map(|third| format!("{label}, {third}"));
        match self.is_by_size() {
            true if self.is_size_alone() => THIRDS.map(String::from).into(),
            true => self.grouping.labels.iter().flat_map(split).collect(),
            false => self.grouping.labels.clone(),
        }
    }
}

/// Equal sizes stay together, so the thirds may be uneven.
fn thirds(sizes: &[Option<f64>]) -> impl Iterator<Item = Option<u32>> {
    let mut sorted: Vec<f64> = sizes.iter().flatten().copied().collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let edges = [1, 2].map(|third| sorted.get(sorted.len() * third / 3).copied().unwrap_or(0.0));
    let smallest = sorted.first().copied();
    let third = move |size: f64| edges.iter().filter(|&&edge| edge <= size && Some(size) > smallest).count() as u32;
    sizes.iter().map(move |size| size.map(third))
}

impl Analyser<'_> {
    /// Only the groups of a part that is by size depend on the structure.
    pub(super) fn groups_of<'a>(&self, part: &'a Part, structure: usize) -> Cow<'a, Grouping> {
        if !part.is_by_size() {
            return Cow::Borrowed(&part.grouping);
        }
        let is_shown = !part.withheld_structures.contains(&structure);
        let sizes = self.true_sizes(structure);
        let group_of_case = (part.grouping.group_of_case.iter().zip(thirds(&sizes)))
            .map(|(group, third)| Some(group.filter(|_| is_shown)? * THIRDS.len() as u32 + third?))
            .collect();
        Cow::Owned(Grouping { name: part.name(), labels: part.labels(), group_of_case, bin_edges: None })
    }

    /// The runs of `columns` that have the same groups.
    pub(super) fn runs<'a>(
        &'a self,
        part: &'a Part,
        columns: &'a [Column],
    ) -> impl Iterator<Item = (Range<usize>, Membership)> {
        let mut start = 0;
        columns.chunk_by(|a, b| a.structure == b.structure || !part.is_by_size()).map(move |run| {
            start += run.len();
            (start - run.len()..start, Membership::new(&self.groups_of(part, run[0].structure), &self.patients))
        })
    }
}
