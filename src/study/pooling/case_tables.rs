//! Joins case tables to pooled cases, also where sites reuse ids.

use std::collections::BTreeMap;

use super::placing::{Placing, Site};
use crate::cases::cells::{agree, is_blank};
use crate::cases::join::{Joined, join};
use crate::cases::words::words;
use crate::cases::{Attribute, TableFile, merge, site_column};
use crate::formats::table::Table;
use crate::problem::{NameKind, Problem, Remedy};
use crate::text::path::folder_of;
use crate::text::some_of;

/// Adds the table's columns to `attributes`. A numbered site may take its name from the table.
pub(super) fn add(
    file: &TableFile,
    id_column: Option<&str>,
    placing: &mut Placing,
    attributes: &mut Vec<Attribute>,
) -> Result<Vec<String>, Problem> {
    let ids = placing.case_ids();
    let has_whole_ids = || file.table.rows.iter().any(|row| row.iter().any(|cell| cell == ids[0]));
    let (columns, notes) = if !placing.ids_repeat || has_whole_ids() {
        let Joined { attributes, notes, .. } = join(&file.table, &ids, id_column)?;
        (attributes, notes)
    } else {
        join_by_site(file, id_column, placing)?
    };
    merge(attributes, columns, &ids)?;
    Ok(notes)
}

fn join_by_site(
    file: &TableFile,
    id_column: Option<&str>,
    placing: &mut Placing,
) -> Result<(Vec<Attribute>, Vec<String>), Problem> {
    let (ids, mut columns, mut notes) = (placing.case_ids(), Vec::new(), Vec::new());
    for (site, table) in rows_by_site(file, &mut placing.sites)? {
        let cases: Vec<usize> = (0..ids.len()).filter(|&case| placing.cases[case].site == site).collect();
        let own_ids: Vec<String> = cases.iter().map(|&case| placing.cases[case].id.clone()).collect();
        let joined = join(&table, &own_ids, id_column)?;
        let spread = |Attribute { name, cells: own }| {
            let mut cells = vec![String::new(); ids.len()];
            cases.iter().zip(own).for_each(|(&case, cell)| cells[case] = cell);
            Attribute { name, cells }
        };
        merge(&mut columns, joined.attributes.into_iter().map(spread).collect(), &ids)?;
        notes.extend(joined.notes.into_iter().map(|note| format!("{}: {note}", placing.sites[site].name)));
    }
    Ok((columns, notes))
}

/// By the table's `site` column, or else by the folder that it shares with one site's scores.
fn rows_by_site(file: &TableFile, sites: &mut [Site]) -> Result<Vec<(usize, Table)>, Problem> {
    let only = |found: Vec<usize>| (found.len() == 1).then(|| found[0]);
    let Some(column) = site_column(file.table.header.iter()) else {
        let is_beside = |site: &usize| sites[*site].tables.iter().any(|path| folder_of(path) == folder_of(&file.path));
        let cause =
            "the sites reuse case ids, and this table does not say which site each row is of. Add a `site` column";
        let site = only((0..sites.len()).filter(is_beside).collect()).ok_or_else(|| Problem::new(cause))?;
        return Ok(vec![(site, file.table.clone())]);
    };
    let mut by_value: BTreeMap<String, Table> = BTreeMap::new();
    for row in file.table.rows.iter().filter(|row| !is_blank(&row[column])) {
        let empty = || Table { header: file.table.header.clone(), rows: Vec::new() };
        by_value.entry(row[column].to_lowercase()).or_insert_with(empty).rows.push(row.clone());
    }
    let (mut found, mut unmatched): (Vec<(usize, Table)>, Vec<String>) = (Vec::new(), Vec::new());
    for table in by_value.into_values() {
        let value = table.rows[0][column].to_string();
        let own = words(&value);
        // A number in a path may be anything, such as a date.
        let is_in_path = |path: &String| {
            value.contains(char::is_alphabetic) && words(path).windows(own.len()).any(|piece| piece == own)
        };
        let is_filed_under = |site: &usize| !sites[*site].is_stated && sites[*site].tables.iter().all(is_in_path);
        let by_name = sites.iter().position(|site| agree(&site.name, &value));
        match by_name.or_else(|| only((0..sites.len()).filter(is_filed_under).collect())) {
            Some(site) => {
                (sites[site].name, sites[site].is_stated) = (value, true);
                found.push((site, table));
            }
            None => unmatched.push(value),
        }
    }
    let is_lacking = |site: &usize| !found.iter().any(|(other, _)| other == site);
    let lacking: Vec<&String> = (0..sites.len()).filter(is_lacking).map(|site| &sites[site].name).collect();
    if found.is_empty() || !(unmatched.is_empty() || lacking.is_empty()) {
        let cause =
            format!("its sites ({}) are not named like those of the scores ({})", some_of(unmatched), some_of(lacking));
        return Err(Problem::new(cause).with_remedy(Remedy::Rename { of: NameKind::Site, proposal: Vec::new() }));
    }
    Ok(found)
}
