//! Reads one table of per-case scores, ours or another tool's.

use std::collections::{BTreeSet, HashMap};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::attributes::{agree, is_blank, names_a_patient};
use super::columns::{ATTRIBUTE_PREFIX, FORMAT, Kind, MEASURES, Provenance, measure_heading, own_header, words};
use super::{EmptyMaskRule, InputHash, Measures, Status, Unit};
use crate::formats::table::{Table, parse_number};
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
/// Some tools end their table with rows of these.
const SUMMARY_IDS: [&str; 8] = ["mean", "average", "avg", "median", "std", "sd", "total", "overall"];

#[derive(Debug, thiserror::Error)]
pub enum SheetError {
    #[error("no column holds Dice, IoU, HD95 or ASSD. Name one `dice`")]
    NoScores,
    #[error("no column holds the case ids. Name one `id`")]
    NoIds,
    #[error("a row has scores and no case id. Give it one")]
    BlankId,
    #[error("the format is {0:?}, and this version reads {FORMAT:?}. Use a newer segfair")]
    NewerFormat(String),
    #[error("the rows differ in {column}: {first} and {second}. Score all cases the same way")]
    MixedRows { column: &'static str, first: String, second: String },
    #[error("{column} is {cell:?}, which segfair does not know. Use {expected}")]
    UnknownConvention { column: &'static str, cell: String, expected: &'static str },
    #[error("the columns {0:?} and {1:?} hold the same score. Remove one")]
    SameColumn(String, String),
    #[error("case {id:?} has {cell:?} under {column}. It needs {expected}")]
    BadCell { id: String, column: String, cell: String, expected: &'static str },
    #[error("a provenance cell was changed ({0}). Restore or empty it")]
    Provenance(#[from] serde_json::Error),
}

pub struct Row<'a> {
    pub cells: &'a [String],
    pub method: Option<&'a str>,
    pub id: &'a str,
    pub structure: String,
    pub status: Status,
    /// The truth surely has the structure. A Dice of 0 with no status does not tell.
    pub in_truth: bool,
    pub measures: Measures,
}

pub struct Sheet<'a> {
    pub path: &'a str,
    pub rows: Vec<Row<'a>>,
    /// Each one's column and name.
    pub attributes: Vec<(usize, &'a str)>,
    pub unit: Option<Unit>,
    pub nsd_tolerance: Option<f64>,
    pub synthetic: bool,
    pub provenance: Vec<Provenance>,
}

/// Whether the table holds per-case scores, and not only the cases' attributes.
pub fn is_score_table(table: &Table) -> bool {
    // A case table may have a column such as `HD` or `recall` that means something else.
    let is_telling = |name: &str| ["dice", "iou", "hd95", "assd"].iter().any(|telling| name.starts_with(telling));
    table.header.iter().filter_map(|heading| measure_heading(heading)).any(|of| is_telling(MEASURES[of.measure].name))
}

struct ScoreColumn {
    column: usize,
    measure: usize,
    /// In a wide table, which has a column for each structure.
    structure: String,
    in_percent: bool,
}

struct Layout<'a> {
    table: &'a Table,
    ours: bool,
    id: usize,
    method: Option<usize>,
    structure: Option<usize>,
    status: Option<usize>,
    scores: Vec<ScoreColumn>,
    unit: Option<String>,
    nsd_tolerance: Option<f64>,
}

fn find(table: &Table, names: &[&str]) -> Option<usize> {
    let is_named = |heading: &String, name: &str| words(heading).concat() == name.replace('_', "");
    names.iter().find_map(|name| table.header.iter().position(|heading| is_named(heading, name)))
}

/// The one value that a convention's column holds.
fn constant<'a>(table: &'a Table, name: &'static str) -> Result<Option<&'a str>, SheetError> {
    let Some(column) = find(table, &[name]) else { return Ok(None) };
    let mut cells = table.rows.iter().map(|row| row[column].as_str()).filter(|cell| !cell.is_empty());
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

fn parse_status(cell: &str) -> Option<Status> {
    Status::ALL.into_iter().find(|status| status.name().eq_ignore_ascii_case(cell))
}

fn is_no_number(cell: &str) -> bool {
    is_blank(cell) || ["inf", "+inf", "infinity", "none"].iter().any(|word| word.eq_ignore_ascii_case(cell))
}

impl<'a> Layout<'a> {
    fn new(table: &'a Table) -> Result<Self, SheetError> {
        let formats =
            find(table, &["format"]).into_iter().flat_map(|column| table.rows.iter().map(move |row| &row[column]));
        let ours: BTreeSet<&String> = formats.filter(|format| format.starts_with("segfair-")).collect();
        if let Some(&newer) = ours.iter().find(|format| format.as_str() != FORMAT) {
            return Err(SheetError::NewerFormat(newer.clone()));
        }
        let ours = !ours.is_empty();
        let (file_ids, weak_ids) = ID_NAMES.split_at(ID_NAMES.len() - 2);
        let patient = || table.header.iter().position(|heading| names_a_patient(heading));
        let mut layout = Self {
            table,
            ours,
            id: find(table, file_ids).or_else(patient).or_else(|| find(table, weak_ids)).ok_or(SheetError::NoIds)?,
            method: find(table, &METHOD_NAMES),
            structure: find(table, &STRUCTURE_NAMES),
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
        let has_variants = found.iter().any(|(.., of)| MEASURES[of.measure].name.starts_with("hd95_"));
        for (column, heading, mut of) in found {
            let name = MEASURES[of.measure].name;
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
                    let stated = MEASURES.iter().position(|m| m.name == format!("hd95_{}", variant.to_lowercase()));
                    let (column, cell, expected) = ("hd95_variant", variant.into(), "max, pooled or surfel");
                    of.measure = stated.ok_or(SheetError::UnknownConvention { column, cell, expected })?;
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
            let excess: i64 = values.filter(|&value| value > 0.0).map(|value| if value > 1.001 { 1 } else { -1 }).sum();
            let in_percent = matches!(MEASURES[of.measure].kind, Kind::Overlap | Kind::Rate) && excess > 0;
            self.scores.push(ScoreColumn { column, measure: of.measure, structure: of.rest, in_percent });
        }
        Ok(())
    }

    fn bad_cell(&self, cells: &[String], column: usize, expected: &'static str) -> SheetError {
        let (id, cell) = (cells[self.id].clone(), cells[column].clone());
        SheetError::BadCell { id, column: self.table.header[column].clone(), cell, expected }
    }

    fn value(&self, cells: &[String], of: &ScoreColumn) -> Result<Option<f64>, SheetError> {
        let cell = &cells[of.column];
        let divisor = if of.in_percent || cell.ends_with('%') { 100.0 } else { 1.0 };
        let is_share = matches!(MEASURES[of.measure].kind, Kind::Overlap | Kind::Rate);
        match parse_number(cell.trim_end_matches('%')).map(|value| value / divisor) {
            // Single precision can put a perfect score just above 1.
            Some(value) if is_share && (0.0..1.0 + 1e-6).contains(&value) => Ok(Some(value.min(1.0))),
            Some(value) if !is_share && (0.0..1e15).contains(&value) => Ok(Some(value)),
            None if is_no_number(cell) => Ok(None),
            _ => Err(self.bad_cell(
                cells,
                of.column,
                if is_share { "a score from 0 to 1" } else { "a number from 0 up" },
            )),
        }
    }

    /// `columns` are those of one structure.
    fn row(&self, cells: &'a [String], columns: &[ScoreColumn]) -> Result<Row<'a>, SheetError> {
        let mut measures = Measures::default();
        for of in columns {
            *(MEASURES[of.measure].field)(&mut measures) = self.value(cells, of)?;
        }
        let of_kind = |kind: Kind| columns.iter().filter(move |of| MEASURES[of.measure].kind == kind);
        let distances: Vec<Option<f64>> =
            of_kind(Kind::Distance).map(|of| MEASURES[of.measure].get(measures)).collect();
        let overlap = measures.dice.or(measures.iou);
        let no_distance = !distances.is_empty() && distances.iter().all(|distance| distance.unwrap_or(0.0) == 0.0);
        let stated = self.status.map(|column| {
            parse_status(&cells[column]).ok_or_else(|| self.bad_cell(cells, column, "ok, missed, invented or absent"))
        });
        let status = match (stated.transpose()?, overlap, measures.truth_size, measures.pred_size) {
            (Some(status), ..) => status,
            (_, _, Some(0.0), Some(0.0)) => Status::Absent,
            (_, _, Some(0.0), Some(_)) => Status::Invented,
            (_, _, Some(_), Some(0.0)) => Status::Missed,
            (_, None, ..) if distances.iter().all(Option::is_none) => Status::Absent,
            (_, Some(1.0), ..) if no_distance && distances[0].is_none() => Status::Absent,
            (_, Some(0.0), ..) if no_distance => Status::Missed,
            _ => Status::Ok,
        };
        for of in columns {
            let measure = &MEASURES[of.measure];
            let value = (measure.field)(&mut measures);
            match (status, measure.kind) {
                (_, Kind::Descriptive) => {}
                (Status::Absent, _) => *value = None,
                (Status::Ok, Kind::Rate) if overlap == Some(0.0) => *value = Some(0.0),
                (Status::Ok, _) if value.is_none() => return Err(self.bad_cell(cells, of.column, "a number")),
                (Status::Ok, _) | (_, Kind::Rate) => {}
                (_, Kind::Overlap) => *value = Some(0.0),
                // Some scripts give a failure the distance 0. Pooling puts the worst distance in its place.
                (_, Kind::Distance) => *value = value.filter(|&distance| distance > 0.0),
            }
        }
        let named = self.structure.map_or(columns[0].structure.as_str(), |column| from_spreadsheet(&cells[column]));
        let optic = ["cup", "rim", "disc"].into_iter().find(|optic| !self.ours && optic.eq_ignore_ascii_case(named));
        Ok(Row {
            cells,
            method: self.method.map(|column| from_spreadsheet(&cells[column])).filter(|name| !name.is_empty()),
            id: from_spreadsheet(&cells[self.id]),
            structure: optic.unwrap_or(if named.is_empty() { "foreground" } else { named }).into(),
            status,
            in_truth: match status {
                Status::Ok => overlap != Some(0.0) || self.status.is_some(),
                Status::Missed => self.status.is_some() || measures.truth_size.is_some(),
                Status::Invented | Status::Absent => false,
            },
            measures,
        })
    }

    /// The other columns that hold one value for each case.
    fn attributes(&self, rows: &[Row]) -> Vec<(usize, &'a str)> {
        let site = find(self.table, &["site"]);
        let mut first_cells = HashMap::new();
        let firsts: Vec<&[String]> = rows
            .iter()
            .map(|row| *first_cells.entry((site.map(|c| &row.cells[c]), row.id)).or_insert(row.cells))
            .collect();
        let is_attribute = |&(column, heading): &(usize, &String)| {
            let is_key = [Some(self.id), self.method, self.structure, self.status].contains(&Some(column));
            let is_score = self.scores.iter().any(|of| of.column == column);
            let is_own = own_header().any(|own| own == heading)
                && (self.ours || (heading != "status" && (heading != "unit" || states_unit(self.table))));
            let is_steady = || rows.iter().zip(&firsts).all(|(row, first)| agree(&row.cells[column], &first[column]));
            !(is_key || is_score || is_own) && (self.ours || is_steady())
        };
        let name = |heading: &'a str| heading.strip_prefix(ATTRIBUTE_PREFIX).unwrap_or(from_spreadsheet(heading));
        self.table
            .header
            .iter()
            .enumerate()
            .filter(is_attribute)
            .map(|(column, heading)| (column, name(heading)))
            .collect()
    }
}

impl<'a> Sheet<'a> {
    pub fn read(path: &'a str, table: &'a Table) -> Result<Self, SheetError> {
        if !is_score_table(table) {
            return Err(SheetError::NoScores);
        }
        let mut layout = Layout::new(table)?;
        let structures: Vec<String> = layout.scores.iter().map(|of| of.structure.clone()).collect();
        layout.scores.sort_by_key(|of| structures.iter().position(|structure| *structure == of.structure));
        if let Some(rule) = constant(table, "empty_masks")?.filter(|&rule| rule != EmptyMaskRule::Penalise.name()) {
            return Err(SheetError::UnknownConvention {
                column: "empty_masks",
                cell: rule.into(),
                expected: "penalise",
            });
        }
        let unit = match layout.unit.as_deref() {
            None => None,
            Some("mm") => Some(Unit::Mm),
            Some("px" | "pixel" | "pixels") => Some(Unit::Px),
            Some(cell) => {
                return Err(SheetError::UnknownConvention { column: "unit", cell: cell.into(), expected: "px or mm" });
            }
        };

        let mut provenance = Vec::new();
        let mut rows = Vec::new();
        let provenance_column = find(table, &["provenance"]).filter(|_| layout.ours);
        for cells in &table.rows {
            let id = &cells[layout.id];
            if let Some(cell) = provenance_column.map(|column| &cells[column]).filter(|cell| !cell.is_empty()) {
                provenance.extend(serde_json::from_str::<Vec<Provenance>>(cell)?);
            }
            if id.is_empty() {
                return Err(SheetError::BlankId);
            } else if !layout.ours && SUMMARY_IDS.iter().any(|summary| summary.eq_ignore_ascii_case(id)) {
                provenance.push(Provenance::Note(format!(
                    "{path}: the row {id:?} is a summary, not a case, and was skipped."
                )));
                continue;
            }
            for columns in layout.scores.chunk_by(|a, b| a.structure == b.structure) {
                rows.push(layout.row(cells, columns)?);
            }
        }

        let in_percent = layout.scores.iter().filter(|of| of.in_percent).map(|of| &table.header[of.column]);
        provenance
            .extend(in_percent.map(|heading| Provenance::Note(format!("{path}: {heading} was read as percent."))));
        let guessed = rows.iter().filter(|row| layout.status.is_none() && row.status == Status::Absent).count();
        if guessed > 0 {
            let note = format!(
                "{path}: {guessed} blank or undefined scores were read as structures that are in neither mask."
            );
            provenance.push(Provenance::Note(note));
        }
        // Our own tables carry the hashes of the masks that they came from.
        if !layout.ours {
            let cells = table.header.iter().chain(table.rows.iter().flatten());
            let hash = format!("{:016x}", cells.fold(0, |hash, cell| xxh3_64_with_seed(cell.as_bytes(), hash)));
            provenance.push(Provenance::Input(InputHash { input: "scores".into(), file_count: 1, hash }));
        }
        let says_true = |column: usize| table.rows.iter().any(|row| row[column].eq_ignore_ascii_case("true"));
        Ok(Self {
            path,
            attributes: layout.attributes(&rows),
            rows,
            unit,
            nsd_tolerance: layout.nsd_tolerance,
            synthetic: layout.ours && find(table, &["synthetic"]).is_some_and(says_true),
            provenance,
        })
    }
}
