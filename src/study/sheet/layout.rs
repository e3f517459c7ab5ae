//! Which columns of a table hold the ids, the scores, the conventions and the attributes.

use std::collections::{BTreeSet, HashMap};

use super::error::SheetError;
use super::summary_rows::names_a_summary;
use crate::cases::cells::{is_blank, is_spreadsheet_error};
use crate::cases::roles::numbers_patients;
use crate::cases::words::has_digit;
use crate::formats::table::{Table, parse_number};
use crate::metrics::{Hd95Variant, Kind, Measure, Status};
use crate::study::columns::{ATTRIBUTE_PREFIX, FORMAT, measure_heading, own_header, words};
use crate::text::escape::from_spreadsheet;

/// The likeliest first. `column1` is an index column with no heading.
const ID_NAMES: [&str; 12] = [
    "id",
    "caseid",
    "case",
    "casename",
    "imageid",
    "image",
    "imagename",
    "filename",
    "file",
    "sample",
    "name",
    "column1",
];
const METHOD_NAMES: [&str; 3] = ["method", "model", "algorithm"];
const STRUCTURE_NAMES: [&str; 5] = ["structure", "label", "class", "organ", "roi"];

pub(super) struct ScoreColumn {
    pub column: usize,
    pub measure: Measure,
    /// In a wide table, which has a column for each structure.
    pub structure: String,
    pub in_percent: bool,
}

pub(super) struct Layout<'a> {
    pub table: &'a Table,
    pub ours: bool,
    pub id: usize,
    pub method: Option<usize>,
    pub structure: Option<usize>,
    pub status: Option<usize>,
    pub scores: Vec<ScoreColumn>,
    pub unit: Option<String>,
    pub nsd_tolerance: Option<f64>,
}

pub(super) fn find(table: &Table, names: &[&str]) -> Option<usize> {
    let is_named = |heading: &String, name: &str| words(heading).concat() == name.replace('_', "");
    names.iter().find_map(|name| table.header.iter().position(|heading| is_named(heading, name)))
}

/// The one value that a convention's column holds.
pub(super) fn constant<'a>(table: &'a Table, name: &'static str) -> Result<Option<&'a str>, SheetError> {
    let Some(column) = find(table, &[name]) else { return Ok(None) };
    let mut cells = table.rows.iter().map(|row| &row[column]).filter(|cell| !cell.is_empty());
    let Some(first) = cells.next() else { return Ok(None) };
    match cells.find(|cell| !cell.eq_ignore_ascii_case(first)) {
        Some(second) => Err(SheetError::MixedRows { column: name, first: first.into(), second: second.into() }),
        None => Ok(Some(first)),
    }
}

/// In another tool's table, `unit` may be a hospital's.
fn states_unit(table: &Table) -> bool {
    let is_length =
        |cell: &str| ["mm", "cm", "px", "pixel", "pixels", "voxel", "voxels"].contains(&cell.to_lowercase().as_str());
    find(table, &["unit"]).is_some_and(|column| table.rows.iter().any(|row| is_length(&row[column])))
}

pub(super) fn parse_status(cell: &str) -> Option<Status> {
    Status::ALL.into_iter().find(|status| status.name().eq_ignore_ascii_case(cell))
}

pub(super) fn is_no_number(cell: &str) -> bool {
    // A formula that failed does not say that the structure was absent.
    (is_blank(cell) && !is_spreadsheet_error(cell))
        || ["inf", "+inf", "infinity", "none"].iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// The one column, whatever its heading, whose cells are mostly codes such as `BraTS20_001`.
fn column_of_codes(table: &Table) -> Option<usize> {
    let method = find(table, &METHOD_NAMES);
    let holds_codes = |&column: &usize| {
        let cells = table.rows.iter().map(|row| &row[column]).filter(|cell| !cell.is_empty() && !names_a_summary(cell));
        let votes = cells.map(|cell| if has_digit(cell) && parse_number(cell).is_none() { 1 } else { -1 });
        method != Some(column) && measure_heading(&table.header[column]).is_none() && votes.sum::<i64>() > 0
    };
    let mut columns = (0..table.header.len()).filter(holds_codes);
    columns.next().filter(|&first| first == 0 || columns.next().is_none())
}

impl<'a> Layout<'a> {
    pub(super) fn new(table: &'a Table, id_column: Option<&str>) -> Result<Self, SheetError> {
        let formats =
            find(table, &["format"]).into_iter().flat_map(|column| table.rows.iter().map(move |row| &row[column]));
        let ours: BTreeSet<&str> = formats.filter(|format| format.starts_with("segfair-")).collect();
        if let Some(&newer) = ours.iter().find(|&&format| format != FORMAT) {
            return Err(SheetError::NewerFormat(newer.into()));
        }
        let ours = !ours.is_empty();
        let (file_ids, weak_ids) = ID_NAMES.split_at(ID_NAMES.len() - 2);
        let patient = || table.header.iter().position(|heading| numbers_patients(heading));
        let given =
            id_column.and_then(|name| table.header.iter().position(|heading| heading.eq_ignore_ascii_case(name)));
        let named = || find(table, file_ids).or_else(patient).or_else(|| find(table, weak_ids));
        let id = given.filter(|_| !ours).or_else(named).or_else(|| column_of_codes(table)).ok_or(SheetError::NoIds)?;
        let mut layout = Self {
            table,
            ours,
            id,
            method: find(table, &METHOD_NAMES).filter(|&column| column != id),
            structure: find(table, &STRUCTURE_NAMES).filter(|&column| column != id),
            // In another tool's table, `status` may be the patient's.
            status: find(table, &["status"])
                .filter(|&c| ours || table.rows.iter().any(|row| parse_status(&row[c]).is_some())),
            scores: Vec::new(),
            unit: if ours || states_unit(table) { constant(table, "unit")?.map(str::to_lowercase) } else { None },
            nsd_tolerance: constant(table, "nsd_tolerance")?.and_then(parse_number),
        };
        // A `label` that differs between cases, but never within one, is a diagnosis.
        let is_vague = |column: &usize| find(table, &["label", "class"]) == Some(*column);
        if let Some(column) = layout.structure.filter(is_vague) {
            let mut labels = HashMap::new();
            let steady =
                table.rows.iter().all(|row| *labels.entry(&row[layout.id]).or_insert(&row[column]) == &row[column]);
            if steady && table.rows.iter().any(|row| row[column] != table.rows[0][column]) {
                layout.structure = None;
            }
        }
        layout.find_scores()?;
        let structures: Vec<String> = layout.scores.iter().map(|of| of.structure.clone()).collect();
        layout.scores.sort_by_key(|of| structures.iter().position(|structure| *structure == of.structure));
        Ok(layout)
    }

    fn find_scores(&mut self) -> Result<(), SheetError> {
        let table = self.table;
        let is_own = |heading: &str| own_header().any(|own| own == heading);
        let mut found: Vec<_> = (table.header.iter().enumerate())
            .filter_map(|(column, heading)| Some((column, heading, measure_heading(heading)?)))
            .filter(|(_, heading, of)| if is_own(heading) { of.rest.is_empty() } else { !self.ours })
            .collect();
        // With a column for each structure, a `label` column is a diagnosis.
        if found.iter().all(|(.., of)| !of.rest.is_empty()) {
            self.structure = None;
        }
        let is_filled = |column: usize| table.rows.iter().any(|row| !is_no_number(&row[column]));
        found.retain(|&(column, ..)| is_filled(column));
        let has_variants = found.iter().any(|(.., of)| of.measure.name().starts_with("hd95_"));
        for (column, heading, mut of) in found {
            let name = of.measure.name();
            if self.structure.is_some() && !of.rest.is_empty() {
                let Some(tolerance) = parse_number(&of.rest.replace(' ', ".")).filter(|_| name == "nsd") else {
                    continue;
                };
                self.nsd_tolerance = Some(tolerance);
                of.rest.clear();
            }
            if name == "hd95" {
                if has_variants {
                    continue;
                } else if let Some(variant) = constant(table, "hd95_variant")? {
                    let stated = Hd95Variant::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(variant));
                    let (column, cell, expected) = ("hd95_variant", variant.into(), "max, pooled or surfel");
                    of.measure = stated.ok_or(SheetError::UnknownConvention { column, cell, expected })?.measure();
                }
            }
            if let Some(same) =
                self.scores.iter().find(|known| known.measure == of.measure && known.structure == of.rest)
            {
                return Err(SheetError::SameColumn(table.header[same.column].clone(), heading.clone()));
            }
            self.unit = self.unit.take().or(of.unit);
            // One stray value is a mistake to report, so most of the values above zero must be above 1.
            let values = table.rows.iter().filter_map(|row| parse_number(row[column].trim_end_matches('%')));
            let votes = values.filter(|&value| value > 0.0).map(|value| if value > 1.001 { 1 } else { -1 });
            let in_percent = of.measure.kind() == Kind::Share && votes.sum::<i64>() > 0;
            self.scores.push(ScoreColumn { column, measure: of.measure, structure: of.rest, in_percent });
        }
        Ok(())
    }

    /// The score columns of each structure in a wide table, or else all of them together.
    pub(super) fn by_structure(&self) -> impl Iterator<Item = &[ScoreColumn]> {
        self.scores.chunk_by(|a, b| a.structure == b.structure)
    }

    /// Each column that holds no key, score or convention, with its name.
    pub(super) fn other_columns(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let is_other = |&(column, heading): &(usize, &String)| {
            let is_key = [Some(self.id), self.method, self.structure, self.status].contains(&Some(column));
            let is_score = self.scores.iter().any(|of| of.column == column);
            let is_own = own_header().any(|own| own == heading)
                && (self.ours || (heading != "status" && (heading != "unit" || states_unit(self.table))));
            !(is_key || is_score || is_own)
        };
        let name = |heading: &'a str| heading.strip_prefix(ATTRIBUTE_PREFIX).unwrap_or(from_spreadsheet(heading));
        self.table.header.iter().enumerate().filter(is_other).map(move |(column, heading)| (column, name(heading)))
    }
}
