//! Which columns the cases are grouped by, and how.

use serde::{Deserialize, Serialize};

use super::clustered_mean::MIN_PATIENTS;
use super::options::AnalysisOptions;
use super::part::{Part, STRUCTURE_SIZE};
use crate::cases::groups::{ChosenGroups, Grouping, MAX_GROUPS, check_group_count};
use crate::cases::roles::{ColumnRole, is_usually_compared};
use crate::cases::{Attribute, PatientSource, column, intersected};
use crate::metrics::Measure;
use crate::problem::Problem;
use crate::study::Study;

/// A column with more groups than this is analysed only when it is asked for.
const MAX_PROPOSED_GROUPS: usize = 12;
/// Each further attribute makes a gap in the others harder to find.
const MAX_PROPOSED_ATTRIBUTES: usize = 8;

/// A column of the case table, for someone choosing attributes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ColumnChoice {
    pub name: String,
    pub can_group: bool,
    pub bin_edges: Option<Vec<f64>>,
    /// Before any are merged or left out. Empty unless `can_group`.
    pub groups: Vec<String>,
}

fn binned(column: &Attribute, options: &AnalysisOptions) -> Grouping {
    let bins = options.bins.iter().rev().find(|bins| bins.column == column.name);
    Grouping::new(column, bins.map(|bins| bins.edges.as_slice()))
}

pub(super) fn grouped(column: &Attribute, options: &AnalysisOptions) -> Result<Part, Problem> {
    let grouping = binned(column, options);
    let find = |chosen: &[ChosenGroups]| -> Result<Vec<Vec<usize>>, Problem> {
        chosen.iter().filter(|of| of.column == column.name).map(|of| grouping.find(&of.groups)).collect()
    };
    let (merged, mut left_out) = (find(&options.merged_groups)?, find(&options.left_out_groups)?.concat());
    left_out.sort_unstable();
    left_out.dedup();
    Ok(Part {
        grouping: grouping.rearranged(&merged, &left_out),
        columns: vec![column.name.clone()],
        left_out_group_count: left_out.len() as u32,
        withheld_structures: Vec::new(),
    })
}

pub(super) fn choices(study: &Study, options: &AnalysisOptions) -> Vec<ColumnChoice> {
    let choice = |column: &Attribute| {
        let Grouping { labels, bin_edges, .. } = binned(column, options);
        let can_group = (1..=MAX_GROUPS).contains(&labels.len()) && ColumnRole::of(column) != ColumnRole::Identifier;
        ColumnChoice {
            name: column.name.clone(),
            can_group,
            bin_edges,
            groups: if can_group { labels } else { Vec::new() },
        }
    };
    let size = ColumnChoice { name: STRUCTURE_SIZE.into(), can_group: true, bin_edges: None, groups: Vec::new() };
    study.attributes.iter().map(choice).chain(has_sizes(study).then_some(size)).collect()
}

pub(super) fn has_sizes(study: &Study) -> bool {
    study.scores.has(Measure::TruthSize)
}

/// The column that a name stands for, or `None` for the structure's size.
pub(super) fn column_or_size<'a>(study: &'a Study, name: &str) -> Result<Option<&'a Attribute>, Problem> {
    let folded = name.trim().to_lowercase();
    match column(&study.attributes, name) {
        Ok(found) if found.name != STRUCTURE_SIZE => Ok(Some(found)),
        Err(error) if folded != "size" && folded != STRUCTURE_SIZE => Err(error.into()),
        _ if has_sizes(study) => Ok(None),
        _ => Err(Problem::new(
            "these scores do not hold the true structures' sizes. Add them as a `truth_size` column, or score the masks",
        )),
    }
}

/// The attributes, and the other columns that could be. The options get the columns' own spellings, and the attributes.
pub(super) fn choose(study: &Study, options: &mut AnalysisOptions) -> Result<(Vec<Part>, Vec<usize>), Problem> {
    for bins in &mut options.bins {
        let column = column(&study.attributes, &bins.column)?;
        bins.column.clone_from(&column.name);
        if Grouping::new(column, Some(&bins.edges)).bin_edges.is_none() {
            return Err(Problem::new(format!(
                "{:?} holds no numbers, so it cannot be binned. Remove its bin edges",
                column.name
            )));
        }
    }
    for chosen in options.merged_groups.iter_mut().chain(&mut options.left_out_groups) {
        chosen.column = column(&study.attributes, &chosen.column)?.name.clone();
    }
    let mut candidates = candidates(study, options)?;
    let parts = match &options.attributes {
        Some(asked) => asked_for(study, asked, options)?,
        None => {
            let mut best: Vec<usize> = candidates.iter().copied().take(MAX_PROPOSED_ATTRIBUTES).collect();
            best.sort_unstable();
            best.into_iter().map(|index| grouped(&study.attributes[index], options)).collect::<Result<_, _>>()?
        }
    };
    candidates.retain(|&index| parts.iter().all(|part| part.columns != [&*study.attributes[index].name]));
    options.attributes = Some(parts.iter().map(|part| part.columns.clone()).collect());
    Ok((parts, candidates))
}

/// The columns that form a few groups. First come those that fairness is usually judged by, then other familiar ones,
/// and within each kind those whose second-largest group can be tested.
fn candidates(study: &Study, options: &AnalysisOptions) -> Result<Vec<usize>, Problem> {
    let mut ranked = Vec::new();
    for (index, column) in study.attributes.iter().enumerate() {
        let role = ColumnRole::of(column);
        let is_patient = options.patient == PatientSource::Column(column.name.clone());
        if is_patient || !role.is_grouped_by_default() || column.name == STRUCTURE_SIZE {
            continue;
        }
        let Part { grouping, left_out_group_count, .. } = grouped(column, options)?;
        let count = grouping.labels.len();
        let fewest = if left_out_group_count > 0 { 0 } else { 2 };
        if (fewest..=MAX_PROPOSED_GROUPS).contains(&count) && count + grouping.unknown_count() < column.cells.len() {
            let is_thin = grouping.members().iter().filter(|cases| cases.len() >= MIN_PATIENTS).count() < 2;
            ranked.push((!is_usually_compared(&column.name), role != ColumnRole::Familiar, is_thin, index));
        }
    }
    ranked.sort_unstable();
    Ok(ranked.into_iter().map(|(.., index)| index).collect())
}

fn asked_for(study: &Study, asked: &[Vec<String>], options: &AnalysisOptions) -> Result<Vec<Part>, Problem> {
    let resolve = |name: &String| intersected(name, |name| column_or_size(study, name));
    let mut chosen: Vec<Part> = Vec::new();
    for names in asked {
        let found = names.iter().map(resolve).collect::<Result<Vec<_>, Problem>>()?.concat();
        let parts = found.iter().flatten().map(|column| grouped(column, options)).collect::<Result<Vec<_>, _>>()?;
        let intersection = parts.into_iter().reduce(|a, b| Part {
            grouping: a.grouping.intersect(&b.grouping),
            columns: [a.columns, b.columns].concat(),
            left_out_group_count: a.left_out_group_count + b.left_out_group_count,
            ..a
        });
        let part = match (intersection, found.contains(&None)) {
            (Some(part), false) => part,
            (Some(part), true) => Part { columns: [part.columns, vec![STRUCTURE_SIZE.into()]].concat(), ..part },
            (None, true) => Part::size(study.case_ids.len()),
            (None, false) => continue,
        };
        check_group_count(&part.name(), part.labels().len())?;
        if chosen.iter().all(|other| other.columns != part.columns) {
            chosen.push(part);
        }
    }
    Ok(chosen)
}
