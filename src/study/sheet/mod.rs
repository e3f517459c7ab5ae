//! Reads one table of per-case scores, ours or another tool's, into columns that outlive its text.

mod error;
mod layout;
mod row;
mod summary_rows;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::error::SheetError;
use self::layout::{Layout, constant, find};
use self::summary_rows::names_a_summary;
use super::columns::{Provenance, measure_heading};
use super::first_seen::FirstSeen;
use super::record::InputHash;
use super::scores::Scores;
use crate::cases::cells::{agree, is_blank};
use crate::cases::{Attribute, site_column};
use crate::formats::table::{Row, Table};
use crate::metrics::{EmptyMaskRule, Status, Unit};
use crate::problem::{Problem, Remedy};
use crate::text::escape::from_spreadsheet;
use crate::text::listed;

/// What one score is of. The numbers index the sheet's lists.
#[derive(Clone, Copy)]
pub(super) struct ScoreKey {
    pub method: u32,
    pub case: u32,
    pub structure: u32,
    /// The truth surely has the structure. A Dice of 0 with no status does not tell.
    pub in_truth: bool,
}

pub(super) struct SheetCase {
    /// Empty if the table does not say.
    pub site: String,
    pub id: String,
}

pub struct Sheet {
    pub(super) path: String,
    /// segfair wrote it.
    pub(super) is_ours: bool,
    pub(super) id_column: String,
    /// An empty name stands for the rows that name no method.
    pub(super) methods: Vec<String>,
    pub(super) cases: Vec<SheetCase>,
    pub(super) structures: Vec<String>,
    /// One for each of `scores`.
    pub(super) keys: Vec<ScoreKey>,
    pub(super) scores: Scores,
    /// With a cell for each of `cases`.
    pub(super) attributes: Vec<Attribute>,
    pub(super) unit: Option<Unit>,
    pub(super) nsd_tolerance: Option<f64>,
    pub(super) synthetic: bool,
    pub(super) provenance: Vec<Provenance>,
}

/// Whether the table holds per-case scores, and not only the cases' attributes.
pub fn is_score_table(table: &Table) -> bool {
    // A case table may have a column such as `HD` or `recall` that means something else.
    let is_telling = |name: &str| ["dice", "iou", "hd95", "assd"].iter().any(|telling| name.starts_with(telling));
    table.header.iter().filter_map(|heading| measure_heading(heading)).any(|of| is_telling(of.measure.name()))
}

impl Sheet {
    pub fn read(path: &str, table: &Table) -> Result<Self, Problem> {
        Self::read_by_id(path, table, None)
    }

    /// `id_column` holds if the table is another tool's, and has it.
    pub fn read_by_id(path: &str, table: &Table, id_column: Option<&str>) -> Result<Self, Problem> {
        Self::from_table(path, table, id_column).map_err(|error| {
            let options = table.header.iter().filter(|heading| measure_heading(heading).is_none()).cloned().collect();
            let remedy = matches!(error, SheetError::NoIds).then_some(Remedy::IdColumn { options });
            Problem::new(error).in_file(path).with_remedy(remedy)
        })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    fn from_table(path: &str, table: &Table, id_column: Option<&str>) -> Result<Self, SheetError> {
        if !is_score_table(table) {
            return Err(SheetError::NoScores);
        }
        let layout = Layout::new(table, id_column)?;
        if layout.scores.is_empty() {
            return Err(SheetError::NoValues);
        }
        if let Some(rule) = constant(table, "empty_masks")?.filter(|&rule| rule != EmptyMaskRule::Penalise.name()) {
            let (column, cell, expected) = ("empty_masks", rule.into(), "penalise");
            return Err(SheetError::UnknownConvention { column, cell, expected });
        }
        let unit = match layout.unit.as_deref() {
            None => None,
            Some("mm") => Some(Unit::Mm),
            Some("px" | "pixel" | "pixels") => Some(Unit::Px),
            Some(cell) => {
                return Err(SheetError::UnknownConvention { column: "unit", cell: cell.into(), expected: "px or mm" });
            }
        };
        let says_true = |column: usize| table.rows.iter().any(|row| row[column].eq_ignore_ascii_case("true"));
        let score_count = table.rows.len() * layout.by_structure().count();
        let mut sheet = Self {
            path: path.into(),
            is_ours: layout.ours,
            id_column: table.header[layout.id].clone(),
            methods: Vec::new(),
            cases: Vec::new(),
            structures: Vec::new(),
            keys: Vec::with_capacity(score_count),
            scores: Scores::with_capacity(score_count),
            attributes: Vec::new(),
            unit,
            nsd_tolerance: layout.nsd_tolerance,
            synthetic: layout.ours && find(table, &["synthetic"]).is_some_and(says_true),
            provenance: Vec::new(),
        };
        let case_rows = sheet.add_scores(&layout)?;
        sheet.add_attributes(&layout, &case_rows)?;
        sheet.add_notes(&layout);
        Ok(sheet)
    }

    fn note(&mut self, text: String) {
        self.provenance.push(Provenance::Note(format!("{}: {text}", self.path)));
    }

    /// Gives each row that is of a case, with that case's number.
    fn add_scores<'a>(&mut self, layout: &Layout<'a>) -> Result<Vec<(&'a Row, usize)>, SheetError> {
        let table = layout.table;
        if let Some(column) = find(table, &["provenance"]).filter(|_| layout.ours) {
            for cell in table.rows.iter().map(|row| &row[column]).filter(|cell| !cell.is_empty()) {
                self.provenance.extend(serde_json::from_str::<Vec<Provenance>>(cell)?);
            }
        }
        let was_pooled = self.provenance.iter().any(|item| matches!(item, Provenance::PatientsBySite));
        let site_column = site_column(table.header.iter());
        let (mut methods, mut cases, mut structures) = (FirstSeen::new(), FirstSeen::new(), FirstSeen::new());
        let mut summaries = FirstSeen::new();
        let mut case_rows = Vec::with_capacity(table.rows.len());
        for row in &table.rows {
            // Unlike `""`, this points into memory. glibc is many times slower to compare texts that do not.
            let nothing = &row[0][..0];
            let cell = |column: Option<usize>| column.map_or(nothing, |column| from_spreadsheet(&row[column]));
            let (id, method) = (cell(Some(layout.id)), cell(layout.method));
            let label = if id.is_empty() { row.iter().find(|cell| !cell.is_empty()).unwrap_or("") } else { id };
            if !layout.ours && names_a_summary(label) {
                summaries.number(label, || format!("{label:?}"));
                continue;
            } else if id.is_empty() {
                return Err(SheetError::BlankId);
            }
            let site = Some(cell(site_column)).filter(|site| !is_blank(site)).unwrap_or(nothing);
            // Pooling puts the site in front of ids that repeat, and does so again.
            let id = id.strip_prefix(site).and_then(|rest| rest.strip_prefix('/')).filter(|_| was_pooled).unwrap_or(id);
            let case = cases.number((site, id), || SheetCase { site: site.into(), id: id.into() });
            let method = methods.number(method, || method.to_string()) as u32;
            case_rows.push((row, case));
            for columns in layout.by_structure() {
                let score = layout.score(row, columns)?;
                let structure = structures.number(score.structure, || score.structure.to_string()) as u32;
                self.keys.push(ScoreKey { method, case: case as u32, structure, in_truth: score.in_truth });
                self.scores.push(score.status, &score.measures);
            }
        }
        if !summaries.items.is_empty() {
            self.note(format!("skipped as a summary, not a case: {}.", listed(summaries.items)));
        }
        (self.methods, self.cases, self.structures) = (methods.items, cases.items, structures.items);
        Ok(case_rows)
    }

    /// The other columns that hold one value for each case.
    fn add_attributes(&mut self, layout: &Layout, case_rows: &[(&Row, usize)]) -> Result<(), SheetError> {
        let mut unsteady = Vec::new();
        'columns: for (column, name) in layout.other_columns() {
            let mut cells = vec![""; self.cases.len()];
            for &(row, case) in case_rows {
                let (held, cell) = (cells[case], from_spreadsheet(&row[column]));
                if !agree(held, cell) && layout.ours {
                    let (id, column) = (self.cases[case].id.clone(), name.into());
                    return Err(SheetError::TwoValues { id, column, first: held.into(), second: cell.into() });
                } else if !agree(held, cell) {
                    unsteady.push(name);
                    continue 'columns;
                } else if held != cell && !cell.is_empty() && is_blank(held) {
                    cells[case] = cell;
                }
            }
            self.attributes.push(Attribute { name: name.into(), cells: cells.into_iter().map(String::from).collect() });
        }
        if !unsteady.is_empty() {
            self.note(format!("not read, since one case has several values: {}.", listed(unsteady)));
        }
        Ok(())
    }

    fn add_notes(&mut self, layout: &Layout) {
        let table = layout.table;
        for of in layout.scores.iter().filter(|of| of.in_percent) {
            self.note(format!("{} was read as percent.", table.header[of.column]));
        }
        let guessed = self.scores.statuses().iter().filter(|&&status| status == Status::Absent).count();
        if guessed > 0 && layout.status.is_none() {
            self.note(format!("{guessed} blank or undefined scores were read as structures that are in neither mask."));
        }
        // Our own tables carry the hashes of the masks that they came from.
        if !layout.ours {
            let cells = table.header.iter().map(String::as_str).chain(table.rows.iter().flat_map(Row::iter));
            let hash = format!("{:016x}", cells.fold(0, |hash, cell| xxh3_64_with_seed(cell.as_bytes(), hash)));
            self.provenance.push(Provenance::Input(InputHash { input: "scores".into(), file_count: 1, hash }));
        }
    }
}
