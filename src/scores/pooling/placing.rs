//! Which method, case and structure each row is of, and what the rows say about each case.

use std::collections::{BTreeSet, HashMap};

use super::{MAX_SCORES, PoolError, PoolOptions};
use crate::scores::attributes::{agree, is_blank, names_a_patient};
use crate::scores::sheet::{Row, Sheet};
use crate::scores::{Attribute, Study};
use crate::text::escape::from_spreadsheet;

/// Names in order of first appearance.
#[derive(Default)]
struct Names {
    index: HashMap<String, usize>,
    all: Vec<String>,
}

impl Names {
    fn number(&mut self, name: &str) -> usize {
        self.index.get(name).copied().unwrap_or_else(|| {
            self.index.insert(name.into(), self.all.len());
            self.all.push(name.into());
            self.all.len() - 1
        })
    }
}

/// A row, and where it goes in the study.
pub(super) struct Placed<'a> {
    pub sheet: usize,
    site: Option<String>,
    pub method: usize,
    pub case: usize,
    pub structure: usize,
    pub row: &'a Row<'a>,
}

/// For the rows that name no method. Tables of the same cases are methods, and tables of different cases are sites.
fn default_methods<'a>(sheets: &'a [Sheet<'a>], options: &PoolOptions) -> Vec<String> {
    let mut sheet_of_row = HashMap::new();
    let mut rows = (0..).zip(sheets).flat_map(|(index, sheet)| sheet.rows.iter().map(move |row| (index, row)));
    let is_in_another = |(index, row): (usize, &'a Row<'a>)| {
        *sheet_of_row.entry((site_cell(&sheets[index], row), row.id, &row.structure)).or_insert(index) != index
    };
    if options.separate_sites || sheets.len() == 1 || !rows.any(is_in_another) {
        return vec!["model".into(); sheets.len()];
    }
    let stem = |sheet: &Sheet, depth: usize| {
        let part = sheet.path.rsplit('/').nth(depth).unwrap_or(sheet.path);
        String::from(part.rsplit_once('.').filter(|_| depth == 0).map_or(part, |(stem, _)| stem))
    };
    let at_depth = |depth| sheets.iter().map(|sheet| stem(sheet, depth)).collect::<Vec<_>>();
    (0..4).map(at_depth).find(|names| names.iter().collect::<BTreeSet<_>>().len() == names.len()).unwrap_or(at_depth(0))
}

fn site_cell<'a>(sheet: &Sheet, row: &Row<'a>) -> Option<&'a str> {
    let &(column, _) = sheet.attributes.iter().find(|(_, name)| name.eq_ignore_ascii_case("site"))?;
    Some(row.cells[column].as_str()).filter(|cell| !is_blank(cell))
}

/// Whether one id stands for different cases: it comes from two sites, or has two sizes of one true structure in
/// the rows of one method.
fn ids_collide(sheets: &[Sheet]) -> bool {
    let (mut sites, mut sizes) = (HashMap::new(), HashMap::new());
    sheets.iter().flat_map(|sheet| sheet.rows.iter().map(move |row| (sheet, row))).any(|(sheet, row)| {
        let other_size = |size: f64| {
            let (path, first) = *sizes.entry((row.id, &row.structure, row.method)).or_insert((sheet.path, size));
            path != sheet.path && first != size
        };
        site_cell(sheet, row).is_some_and(|site| !agree(sites.entry(row.id).or_insert(site), site))
            || (sheets.len() > 1 && row.measures.truth_size.is_some_and(other_size))
    })
}

pub(super) fn place<'a>(
    sheets: &'a [Sheet],
    options: &PoolOptions,
    study: &mut Study,
) -> Result<Vec<Placed<'a>>, PoolError> {
    let default_methods = default_methods(sheets, options);
    let by_site = options.separate_sites || ids_collide(sheets);
    if by_site {
        study.notes.push("Each site has its own ids, so the site was put in front of each case and patient id.".into());
    }
    let (mut methods, mut cases, mut structures) = (Names::default(), Names::default(), Names::default());
    let mut placed = Vec::with_capacity(sheets.iter().map(|sheet| sheet.rows.len()).sum());
    for (index, sheet) in sheets.iter().enumerate() {
        let given_name = options.method_names.get(index).and_then(Option::as_deref);
        let has_several = sheet.rows.iter().any(|row| row.method != sheet.rows[0].method);
        for row in &sheet.rows {
            let site = by_site.then(|| site_cell(sheet, row).map_or_else(|| site_name(index), String::from));
            let method = match (given_name, row.method) {
                (Some(given), Some(own)) if has_several => methods.number(&format!("{given} {own}")),
                (given, own) => methods.number(given.or(own).unwrap_or(&default_methods[index])),
            };
            let case = match &site {
                Some(site) => cases.number(&format!("{site}/{}", row.id)),
                None => cases.number(row.id),
            };
            placed.push(Placed { sheet: index, site, method, case, structure: structures.number(&row.structure), row });
        }
    }
    (study.methods, study.case_ids, study.structures) = (methods.all, cases.all, structures.all);
    let shape = [study.methods.len(), study.case_ids.len(), study.structures.len()];
    match shape.iter().fold(1, |product: u64, &count| product.saturating_mul(count as u64)) {
        0 => Err(PoolError::Empty),
        1..=MAX_SCORES => Ok(placed),
        _ => Err(PoolError::TooLarge(shape[0], shape[1], shape[2])),
    }
}

/// Not the file's name, which a shared report must not show.
pub(super) fn site_name(sheet: usize) -> String {
    format!("site {}", sheet + 1)
}

pub(super) fn attributes(sheets: &[Sheet], placed: &[Placed], case_count: usize) -> Result<Vec<Attribute>, PoolError> {
    let mut attributes: Vec<Attribute> = Vec::new();
    for rows in placed.chunk_by(|a, b| a.sheet == b.sheet) {
        let sheet = &sheets[rows[0].sheet];
        let known = attributes.len();
        for &(column, name) in &sheet.attributes {
            let same_name =
                attributes[..known].iter().position(|known| known.name.to_lowercase() == name.to_lowercase());
            if same_name.is_none() {
                attributes.push(Attribute { name: name.into(), cells: vec![String::new(); case_count] });
            }
            let index = same_name.unwrap_or(attributes.len() - 1);
            let is_patient = names_a_patient(name);
            for Placed { site, case, row, .. } in rows {
                let cell = from_spreadsheet(&row.cells[column]);
                let at_site =
                    site.as_ref().filter(|_| is_patient && !is_blank(cell)).map(|site| format!("{site}/{cell}"));
                let (cell, held) = (at_site.as_deref().unwrap_or(cell), &mut attributes[index].cells[*case]);
                if !agree(held, cell) {
                    let (path, id, name) = (sheet.path.into(), row.id.into(), name.into());
                    return Err(PoolError::Attributes { path, id, name, first: held.clone(), second: cell.into() });
                } else if held != cell && !cell.is_empty() && is_blank(held) {
                    *held = cell.into();
                }
            }
        }
    }
    Ok(attributes)
}
