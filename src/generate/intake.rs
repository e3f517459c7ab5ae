//! From a user's files to training cases: masks read and cleaned, and groups from a case table.

use serde::Serialize;

use super::fingerprint::training_fingerprint;
use super::model::ModelGroup;
use super::train::{DEFAULT_TRAINING_STEPS, TrainingCase, groups_of};
use crate::cases::groups::Grouping;
use crate::cases::join::join;
use crate::cases::{Attribute, add_from_files, merge};
use crate::files::{Entry, Listing, Store};
use crate::formats::table::read_table;
use crate::intake::{LabelSpec, Meaning, OpticSet, SideChoice, read_optic};
use crate::optic::outline::OpticMask;
use crate::problem::Problem;
use crate::text::CsvText;

/// Beyond this a column is more likely to hold ids, which must not end up in a model.
const MAX_GROUPS: usize = 32;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum IntakeError {
    /// It names the file, the cause and the remedy.
    #[error("{0}")]
    File(String),
    #[error("the masks cannot be read")]
    Masks(#[source] Problem),
    #[error("{path}: {cause}. Leave one of them out")]
    TablesDisagree { path: String, cause: String },
    #[error("there is no column {name:?}. {}", if known.is_empty() { "Give a case table".into() } else { format!("Choose from {known:?}") })]
    UnknownColumn { name: String, known: Vec<String> },
    #[error("the column {name:?} gives {count} groups. Choose a column with 1 to {MAX_GROUPS}")]
    GroupCount { name: String, count: usize },
}

/// The mask files and their encoding. They can be read in any order, on any thread.
pub struct TrainingFiles {
    set: OpticSet,
}

/// One case of a file.
pub struct ReadMask {
    id: String,
    /// An error names the case and the cause.
    mask: Result<OpticMask, String>,
    attributes: Vec<(String, String)>,
}

impl TrainingFiles {
    /// Without `labels`, the encoding is worked out from the masks.
    pub fn new(listing: &Listing, labels: Option<LabelSpec>, store: &dyn Store) -> Result<Self, IntakeError> {
        if let Some(problem) = listing.problems.first() {
            return Err(IntakeError::File(problem.to_string()));
        }
        let choice = SideChoice { labels, ..SideChoice::default() };
        Ok(Self { set: OpticSet::new(&listing.entries, choice, store).map_err(IntakeError::Masks)? })
    }

    pub fn count(&self) -> usize {
        self.set.cases.len()
    }

    /// The masks of one file, which may be a stack.
    pub fn read(&self, index: usize, store: &dyn Store) -> Vec<ReadMask> {
        let files = &self.set.cases[index];
        match read_optic(files, &self.set.reading, store) {
            Err(problem) => {
                vec![ReadMask { id: files.id.clone(), mask: Err(problem.to_string()), attributes: Vec::new() }]
            }
            Ok(cases) => (cases.into_iter())
                .map(|case| {
                    let mask = OpticMask::clean(&case.mask).map_err(|error| format!("{}: {error}", case.id));
                    ReadMask { id: case.id, mask, attributes: case.attributes }
                })
                .collect(),
        }
    }

    /// Takes everything that [`Self::read`] gave, in order.
    pub fn into_set(self, masks: Vec<ReadMask>) -> TrainingSet {
        let notes = match &self.set.reading.meaning {
            Meaning::Listed(spec) => vec![format!("The labels were read as {spec}.")],
            _ => Vec::new(),
        };
        TrainingSet { masks, table_columns: Vec::new(), notes }
    }
}

pub struct TrainingSet {
    masks: Vec<ReadMask>,
    table_columns: Vec<Attribute>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct TrainingSummary {
    pub usable_count: usize,
    /// Each names a case that cannot be used, and the cause.
    pub left_out: Vec<String>,
    /// The columns that groups can come from.
    pub attributes: Vec<String>,
    /// The column that they do come from.
    pub attribute: Option<String>,
    pub groups: Vec<ModelGroup>,
    pub notes: Vec<String>,
    pub default_steps: u32,
    /// What a model trained on these masks records of them.
    pub fingerprint: String,
}

impl TrainingSet {
    /// Tables are merged as in scoring. One that contradicts an earlier one is refused, and changes nothing.
    pub fn add_table(&mut self, entry: &Entry, store: &dyn Store) -> Result<(), IntakeError> {
        let problem = |cause: &dyn ToString| IntakeError::File(format!("{}: {}", entry.path, cause.to_string()));
        let bytes = entry.read(store).map_err(|error| problem(&error.cause))?;
        let table = read_table(&entry.path, &bytes).map_err(|error| problem(&error))?;
        let ids: Vec<_> = self.masks.iter().map(|mask| mask.id.clone()).collect();
        let joined = join(&table, &ids, None).map_err(|error| problem(&error))?;
        let mut columns = self.table_columns.clone();
        merge(&mut columns, joined.attributes, &ids)
            .map_err(|Problem { cause, .. }| IntakeError::TablesDisagree { path: entry.path.clone(), cause })?;
        self.table_columns = columns;
        self.notes.push(format!("{} describes {} of the {} cases.", entry.name(), joined.matched_count, ids.len()));
        self.notes.extend(joined.notes);
        Ok(())
    }

    /// What all the case tables together say of each mask, as CSV. None without a table.
    pub fn joined_table(&self) -> Option<String> {
        let columns = &self.table_columns;
        if columns.is_empty() {
            return None;
        }
        let mut text = CsvText::default();
        text.push_row(["id"].into_iter().chain(columns.iter().map(|column| column.name.as_str())));
        for (case, mask) in self.masks.iter().enumerate() {
            text.push_row([&mask.id].into_iter().chain(columns.iter().map(|column| &column.cells[case])));
        }
        Some(text.finish())
    }

    /// The usable masks, grouped by the column `by`.
    pub fn cases(&self, by: Option<&str>) -> Result<(Vec<TrainingCase>, TrainingSummary), IntakeError> {
        let mut columns = self.table_columns.clone();
        add_from_files(&mut columns, self.masks.iter().map(|mask| mask.attributes.as_slice()));
        let attributes: Vec<_> = columns.iter().map(|attribute| attribute.name.clone()).collect();
        let group = |name: &str| {
            let column = columns.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name.trim()));
            let column =
                column.ok_or_else(|| IntakeError::UnknownColumn { name: name.into(), known: attributes.clone() })?;
            let grouping = Grouping::new(column, None);
            match grouping.labels.len() {
                1..=MAX_GROUPS => Ok(grouping),
                count => Err(IntakeError::GroupCount { name: name.into(), count }),
            }
        };
        let grouping = by.map(group).transpose()?;
        let (mut cases, mut left_out) = (Vec::new(), Vec::new());
        for (index, ReadMask { id, mask, .. }) in self.masks.iter().enumerate() {
            let label = |grouping: &Grouping| Some(grouping.labels[grouping.group_of_case[index]? as usize].clone());
            match mask {
                Ok(mask) => cases.push(TrainingCase {
                    id: id.clone(),
                    mask: mask.clone(),
                    group: grouping.as_ref().and_then(label),
                }),
                Err(message) => left_out.push(message.clone()),
            }
        }
        let summary = TrainingSummary {
            usable_count: cases.len(),
            left_out,
            attributes,
            attribute: grouping.map(|grouping| grouping.name),
            groups: groups_of(&cases),
            notes: self.notes.clone(),
            default_steps: DEFAULT_TRAINING_STEPS,
            fingerprint: training_fingerprint(&cases),
        };
        Ok((cases, summary))
    }
}
