//! Reads one table of per-case scores, ours or another tool's.

mod layout;
mod row;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::layout::{Layout, constant, find};
use super::columns::{FORMAT, MEASURES, Provenance, measure_heading};
use super::{EmptyMaskRule, InputHash, Measures, Status, Unit};
use crate::formats::table::Table;

/// Some tools end their table with rows of these.
const SUMMARY_IDS: [&str; 8] = ["mean", "average", "avg", "median", "std", "sd", "total", "overall"];

#[derive(Debug, thiserror::Error)]
pub enum SheetError {
    #[error("no column holds Dice, IoU, HD95 or ASSD. Name one `dice`")]
    NoScores,
    #[error("its columns of scores are empty. Fill them, or leave the table out")]
    NoValues,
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
    /// The names of the measures that some row has.
    pub measure_names: Vec<&'static str>,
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

impl<'a> Sheet<'a> {
    pub fn read(path: &'a str, table: &'a Table) -> Result<Self, SheetError> {
        if !is_score_table(table) {
            return Err(SheetError::NoScores);
        }
        let mut layout = Layout::new(table)?;
        if layout.scores.is_empty() {
            return Err(SheetError::NoValues);
        }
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
        let mut rows = Vec::with_capacity(table.rows.len());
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
        let has_column = |index: &usize| layout.scores.iter().any(|of| of.measure == *index);
        let measures = (0..MEASURES.len()).filter(has_column).map(|index| &MEASURES[index]);
        let given = measures.filter(|measure| rows.iter().any(|row| measure.get(row.measures).is_some()));
        Ok(Self {
            path,
            measure_names: given.map(|measure| measure.name).collect(),
            attributes: layout.attributes(&rows),
            rows,
            unit,
            nsd_tolerance: layout.nsd_tolerance,
            synthetic: layout.ours && find(table, &["synthetic"]).is_some_and(says_true),
            provenance,
        })
    }
}
