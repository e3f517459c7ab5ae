//! Which columns the cases are grouped by, and how.

use serde::{Deserialize, Serialize};

use super::options::AnalysisOptions;
use crate::cases::groups::{ChosenGroups, Grouping, MAX_GROUPS};
use crate::cases::roles::ColumnRole;
use crate::cases::{Attribute, PatientSource, column, columns};
use crate::problem::Problem;
use crate::study::Study;

/// A column with more groups than this is analysed only when it is asked for.
const MAX_PROPOSED_GROUPS: usize = 12;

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

/// With the number of groups that are left out.
fn grouped(column: &Attribute, options: &AnalysisOptions) -> Result<(Grouping, u32), Problem> {
    let grouping = binned(column, options);
    let find = |chosen: &[ChosenGroups]| -> Result<Vec<Vec<usize>>, Problem> {
        chosen.iter().filter(|of| of.column == column.name).map(|of| grouping.find(&of.groups)).collect()
    };
    let (merged, mut left_out) = (find(&options.merged_groups)?, find(&options.left_out_groups)?.concat());
    left_out.sort_unstable();
    left_out.dedup();
    Ok((grouping.rearranged(&merged, &left_out), left_out.len() as u32))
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
    study.attributes.iter().map(choice).collect()
}

/// Each attribute's groups, and how many were left out. The options get the columns' own spellings, and the attributes.
pub(super) fn choose(study: &Study, options: &mut AnalysisOptions) -> Result<Vec<(Grouping, u32)>, Problem> {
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
    let (attributes, groupings) = match &options.attributes {
        Some(asked) => asked_for(study, asked, options)?,
        None => proposed(study, options)?,
    }
    .into_iter()
    .unzip();
    options.attributes = Some(attributes);
    Ok(groupings)
}

/// Its columns, its groups, and how many were left out.
type Chosen = (Vec<String>, (Grouping, u32));

fn proposed(study: &Study, options: &AnalysisOptions) -> Result<Vec<Chosen>, Problem> {
    let mut chosen = Vec::new();
    for column in &study.attributes {
        let is_patient = options.patient == PatientSource::Column(column.name.clone());
        if is_patient || !ColumnRole::of(column).is_grouped_by_default() {
            continue;
        }
        let (grouping, left_out) = grouped(column, options)?;
        let count = grouping.labels.len();
        let fewest = if left_out > 0 { 0 } else { 2 };
        if (fewest..=MAX_PROPOSED_GROUPS).contains(&count) && count + grouping.unknown_count() < column.cells.len() {
            chosen.push((vec![column.name.clone()], (grouping, left_out)));
        }
    }
    Ok(chosen)
}

fn asked_for(study: &Study, asked: &[Vec<String>], options: &AnalysisOptions) -> Result<Vec<Chosen>, Problem> {
    let mut chosen: Vec<Chosen> = Vec::new();
    for names in asked {
        let found = names.iter().map(|name| columns(&study.attributes, name)).collect::<Result<Vec<_>, _>>()?.concat();
        let names: Vec<String> = found.iter().map(|column| column.name.clone()).collect();
        let parts = found.iter().map(|column| grouped(column, options)).collect::<Result<Vec<_>, _>>()?;
        let Some(whole) = parts.into_iter().reduce(|a, b| (a.0.intersect(&b.0), a.1 + b.1)) else { continue };
        whole.0.check_count()?;
        if chosen.iter().all(|(other, _)| *other != names) {
            chosen.push((names, whole));
        }
    }
    Ok(chosen)
}
