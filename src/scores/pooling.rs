//! Tables of per-case scores, from any number of methods and sites, as one study.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::attributes::{agree, is_blank, names_a_patient};
use super::columns::{Kind, MEASURES, Provenance};
use super::sheet::{Row, Sheet, SheetError};
use super::{Attribute, CaseScore, FailedCase, Measures, Status, Study};
use crate::formats::table::Table;
use crate::text::escape::from_spreadsheet;

/// Methods times cases times structures.
const MAX_SCORES: u64 = 4_000_000;

#[derive(Debug, thiserror::Error)]
pub enum PoolError {
    #[error("{path}: {cause}")]
    Sheet { path: String, cause: SheetError },
    #[error(
        "{first} has {convention} {first_value} and {second} has {second_value}, so they cannot be pooled. Score both the same way"
    )]
    Mixed { convention: &'static str, first: String, first_value: String, second: String, second_value: String },
    #[error(
        "{path}: case {id:?} has two rows for {structure} and {method}. Remove one, or tell them apart in a `method`, `structure` or `site` column"
    )]
    RepeatedRow { path: String, id: String, method: String, structure: String },
    #[error(
        "{first} and {second} both score case {id:?} for {method}. Give each file once, name the methods apart, or add a `site` column if these are different patients"
    )]
    RepeatedCase { first: String, second: String, id: String, method: String },
    #[error(
        "{path}: case {id:?} has {name} {second:?} here and {first:?} elsewhere. Correct one, or add a `site` column if these are different patients"
    )]
    Attributes { path: String, id: String, name: String, first: String, second: String },
    #[error("no case is scored by all of {}. Give one method the same name in every table, and one case the same id", .0.join(", "))]
    NoCommonCase(Vec<String>),
    #[error("the tables hold no scores. Give one with a row for each case")]
    Empty,
    #[error(
        "{0} methods, {1} cases and {2} structures are past the limit of {MAX_SCORES} scores. Pool fewer at a time"
    )]
    TooLarge(usize, usize, usize),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(default)]
pub struct PoolOptions {
    /// For each table, a name for its method.
    pub method_names: Vec<Option<String>>,
    /// Each table is a site with its own case and patient ids.
    pub separate_sites: bool,
    /// A case that a method lacks is scored as missed. Otherwise it is left out for every method.
    pub missing_as_zero: bool,
}

pub struct Pooled {
    pub study: Study,
    /// Those of the study's failed cases that [`PoolOptions::missing_as_zero`] decided. The others failed when the
    /// tables were made.
    pub unmatched: Vec<FailedCase>,
}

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
struct Placed<'a> {
    sheet: usize,
    site: Option<String>,
    method: usize,
    case: usize,
    structure: usize,
    row: &'a Row<'a>,
}

/// Each table comes with its path. A case that some method lacks is left out, and listed in the study's failed cases.
pub fn pool(tables: &[(String, Table)]) -> Result<Study, PoolError> {
    Ok(pool_with(tables, &PoolOptions::default())?.study)
}

pub fn pool_with(tables: &[(String, Table)], options: &PoolOptions) -> Result<Pooled, PoolError> {
    let mut sheets = Vec::new();
    for (path, table) in tables {
        sheets.push(Sheet::read(path, table).map_err(|cause| PoolError::Sheet { path: path.clone(), cause })?);
    }
    let mut study = Study {
        methods: Vec::new(),
        case_ids: Vec::new(),
        structures: Vec::new(),
        scores: Vec::new(),
        attributes: Vec::new(),
        unit: shared(&sheets, "distances in", |sheet| sheet.unit, |unit| unit.name().into())?,
        nsd_tolerance: shared(
            &sheets,
            "NSD tolerance",
            |sheet| sheet.nsd_tolerance,
            |tolerance| tolerance.to_string(),
        )?,
        failed_cases: Vec::new(),
        notes: Vec::new(),
        input_hashes: Vec::new(),
        synthetic: sheets.iter().any(|sheet| sheet.synthetic),
    };
    for item in sheets.iter_mut().flat_map(|sheet| sheet.provenance.drain(..)) {
        match item {
            Provenance::Failed(case) => study.failed_cases.push(case),
            Provenance::Note(note) => study.notes.push(note),
            Provenance::Input(hash) => study.input_hashes.push(hash),
        }
    }
    keep_shared_measures(&mut sheets, &mut study)?;
    let placed = place(&sheets, options, &mut study)?;
    study.attributes = attributes(&sheets, &placed, study.case_ids.len())?;
    let failed_before = study.failed_cases.len();
    fill(&sheets, &placed, options, &mut study)?;
    Ok(Pooled { unmatched: study.failed_cases[failed_before..].to_vec(), study })
}

/// The convention that every table which states one agrees on.
fn shared<T: PartialEq + Copy>(
    sheets: &[Sheet],
    convention: &'static str,
    of: fn(&Sheet) -> Option<T>,
    name: fn(T) -> String,
) -> Result<Option<T>, PoolError> {
    let mut stated = sheets.iter().filter_map(|sheet| Some((sheet.path, of(sheet)?)));
    let Some((first, value)) = stated.next() else { return Ok(None) };
    match stated.find(|&(_, other)| other != value) {
        None => Ok(Some(value)),
        Some((second, other)) => Err(PoolError::Mixed {
            convention,
            first: first.into(),
            first_value: name(value),
            second: second.into(),
            second_value: name(other),
        }),
    }
}

/// Drops each measure that some table lacks, or gives in a unit that may not be the others'.
fn keep_shared_measures(sheets: &mut [Sheet], study: &mut Study) -> Result<(), PoolError> {
    fn only_variant(sheet: &Sheet) -> Option<&'static str> {
        let given = MEASURES.iter().filter(|m| sheet.rows.iter().any(|row| m.get(row.measures).is_some()));
        let variants: Vec<&str> = given.filter_map(|measure| measure.name.strip_prefix("hd95_")).collect();
        (variants.len() == 1).then(|| variants[0])
    }
    shared(sheets, "the HD95 variant", only_variant, String::from)?;
    let mut dropped = Vec::new();
    for measure in &MEASURES {
        let gives = |sheet: &Sheet| sheet.rows.iter().any(|row| measure.get(row.measures).is_some());
        let has_unit = measure.kind == Kind::Distance || measure.name == "nsd" || measure.name.ends_with("_size");
        let fits = |sheet: &Sheet| {
            let could_give = sheet.rows.iter().any(|row| row.status == Status::Ok);
            let same_tolerance = measure.name != "nsd" || sheet.nsd_tolerance == study.nsd_tolerance;
            !could_give || (gives(sheet) && same_tolerance && (!has_unit || sheet.unit == study.unit))
        };
        if sheets.iter().any(gives) && !sheets.iter().all(fits) {
            dropped.push(measure.name);
            sheets
                .iter_mut()
                .flat_map(|sheet| &mut sheet.rows)
                .for_each(|row| *(measure.field)(&mut row.measures) = None);
        }
    }
    if !dropped.is_empty() {
        let names = dropped.join(", ");
        study
            .notes
            .push(format!("Left out, since not every table gives them in one stated unit and variant: {names}."));
    }
    Ok(())
}

/// For the rows that name no method. Tables of the same cases are methods, and tables of different cases are sites.
fn default_methods(sheets: &[Sheet], options: &PoolOptions) -> Vec<String> {
    let mut sheet_of_row = HashMap::new();
    let mut rows = (0..).zip(sheets).flat_map(|(index, sheet)| sheet.rows.iter().map(move |row| (index, row)));
    let overlap = rows.any(|(index, row)| {
        *sheet_of_row.entry((site_cell(&sheets[index], row), row.id, &row.structure)).or_insert(index) != index
    });
    if options.separate_sites || !overlap {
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
            || row.measures.truth_size.is_some_and(other_size)
    })
}

fn place<'a>(sheets: &'a [Sheet], options: &PoolOptions, study: &mut Study) -> Result<Vec<Placed<'a>>, PoolError> {
    let default_methods = default_methods(sheets, options);
    let by_site = options.separate_sites || ids_collide(sheets);
    if by_site {
        study.notes.push("Each site has its own ids, so the site was put in front of each case and patient id.".into());
    }
    let (mut methods, mut cases, mut structures) = (Names::default(), Names::default(), Names::default());
    let mut placed = Vec::new();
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
fn site_name(sheet: usize) -> String {
    format!("site {}", sheet + 1)
}

fn attributes(sheets: &[Sheet], placed: &[Placed], case_count: usize) -> Result<Vec<Attribute>, PoolError> {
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

/// Lays the rows out as one score for each method, case and structure.
fn fill(sheets: &[Sheet], placed: &[Placed], options: &PoolOptions, study: &mut Study) -> Result<(), PoolError> {
    let (methods, cases, structures) = (study.methods.len(), study.case_ids.len(), study.structures.len());
    let slot = |method: usize, case: usize, structure: usize| (method * cases + case) * structures + structure;
    let mut slots: Vec<Option<&Placed>> = vec![None; methods * cases * structures];
    for second in placed {
        if let Some(first) = slots[slot(second.method, second.case, second.structure)].replace(second) {
            let (id, method) = (second.row.id.into(), study.methods[second.method].clone());
            let [first_path, path] = [first, second].map(|of| sheets[of.sheet].path.into());
            return Err(match first.sheet == second.sheet {
                true => PoolError::RepeatedRow { path, id, method, structure: second.row.structure.clone() },
                false => PoolError::RepeatedCase { first: first_path, second: path, id, method },
            });
        }
    }
    let row = |method, case, structure| slots[slot(method, case, structure)].map(|placed| placed.row);
    let rows_at = |case, structure| (0..methods).filter_map(move |method| row(method, case, structure));
    let is_lacking = |method, case, structure| match row(method, case, structure) {
        None => rows_at(case, structure).any(|row| row.in_truth || matches!(row.status, Status::Ok | Status::Missed)),
        Some(own) => own.status == Status::Absent && rows_at(case, structure).any(|row| row.in_truth),
    };

    let mut kept = Vec::new();
    for case in 0..cases {
        let before = study.failed_cases.len();
        for (method, name) in study.methods.iter().enumerate() {
            if let Some(structure) = (0..structures).find(|&structure| is_lacking(method, case, structure)) {
                study.failed_cases.push(FailedCase {
                    id: study.case_ids[case].clone(),
                    method: Some(name.clone()),
                    cause: format!("No table gives {name} a score for its {}.", study.structures[structure]),
                    scored_as_missed: options.missing_as_zero,
                });
            }
        }
        if study.failed_cases.len() == before || options.missing_as_zero {
            kept.push(case);
        }
    }
    if kept.is_empty() {
        return Err(PoolError::NoCommonCase(study.methods.clone()));
    }

    for method in 0..methods {
        for (index, &case) in kept.iter().enumerate() {
            for structure in 0..structures {
                let truth_is_empty = rows_at(case, structure).any(|row| row.status == Status::Absent);
                let (status, measures) = match row(method, case, structure) {
                    _ if is_lacking(method, case, structure) => {
                        let Measures { truth_size, truth_vertical_cdr, truth_area_cdr, .. } = rows_at(case, structure)
                            .find(|row| row.in_truth)
                            .map(|row| row.measures)
                            .unwrap_or_default();
                        (
                            Status::Missed,
                            Measures { truth_size, truth_vertical_cdr, truth_area_cdr, ..Measures::default() },
                        )
                    }
                    Some(row) if row.status == Status::Missed && !row.in_truth && truth_is_empty => {
                        (Status::Invented, row.measures)
                    }
                    Some(row) => (row.status, row.measures),
                    None => (Status::Absent, Measures::default()),
                };
                let [method, case, structure] = [method, index, structure].map(|number| number as u32);
                study.scores.push(CaseScore { method, case, structure, status, measures });
            }
        }
    }
    penalise_failures(study);

    let first_sheet = |case: usize| (0..structures).find_map(|structure| Some(slots[slot(0, case, structure)]?.sheet));
    let sites: Vec<Option<usize>> = kept.iter().map(|&case| first_sheet(case)).collect();
    let keep = |all: &mut Vec<String>| *all = kept.iter().map(|&case| std::mem::take(&mut all[case])).collect();
    keep(&mut study.case_ids);
    study.attributes.iter_mut().for_each(|attribute| keep(&mut attribute.cells));
    let distinct: BTreeSet<usize> = sites.iter().flatten().copied().collect();
    if distinct.len() > 1 && !study.attributes.iter().any(|attribute| attribute.name.eq_ignore_ascii_case("site")) {
        let cells = sites.iter().map(|site| site.map(site_name).unwrap_or_default()).collect();
        study.attributes.push(Attribute { name: "site".into(), cells });
        study.notes.extend(distinct.iter().map(|&sheet| format!("{} is {}.", site_name(sheet), sheets[sheet].path)));
    }
    Ok(())
}

/// Gives each failure the worst score where its table gave none. A table does not know the image's diagonal, so the
/// largest distance in any table stands in for it.
fn penalise_failures(study: &mut Study) {
    let mut stood_in = BTreeSet::new();
    for measure in MEASURES.iter().filter(|measure| matches!(measure.kind, Kind::Overlap | Kind::Distance)) {
        let Some(largest) = study.scores.iter().filter_map(|score| measure.get(score.measures)).reduce(f64::max) else {
            continue;
        };
        for (index, score) in study.scores.iter_mut().enumerate() {
            let value = (measure.field)(&mut score.measures);
            if matches!(score.status, Status::Missed | Status::Invented) && value.is_none() {
                *value = Some(if measure.kind == Kind::Distance { largest } else { 0.0 });
                stood_in.extend((measure.kind == Kind::Distance).then_some(index));
            }
        }
    }
    if !stood_in.is_empty() {
        let count = stood_in.len();
        study.notes.push(format!(
            "{count} missed or invented structures had no distances, and were given the largest in the tables."
        ));
    }
}
