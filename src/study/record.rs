//! A cohort's scores, with its attributes and how it was read.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::scores::{Score, Scores};
use crate::cases::{Attribute, site_column};
use crate::metrics::{Hd95Variant, Measure, Unit};
use crate::problem::{Problem, Remedy};

/// A case that could not be scored as it was given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct FailedCase {
    pub id: String,
    /// `None` when the truth is at fault.
    pub method: Option<String>,
    /// Names the file.
    pub cause: String,
    /// Otherwise it is left out, for every method.
    pub scored_as_missed: bool,
    /// The choice that would let it be scored. It is not saved with the scores.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub remedy: Option<Remedy>,
}

impl FailedCase {
    pub fn problem(&self) -> Problem {
        Problem::new(&self.cause).with_remedy(self.remedy.clone())
    }
}

/// A digest of one input's contents, by which a replay knows that it has the same files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct InputHash {
    /// `truth`, `cases` or a method's name.
    pub input: String,
    pub file_count: u32,
    pub hash: String,
}

impl InputHash {
    /// Of the case tables, in any order.
    pub(crate) fn of_case_tables(hashes: &[u64]) -> Option<Self> {
        let hash = format!("{:016x}", hashes.iter().fold(0_u64, |sum, &hash| sum.wrapping_add(hash)));
        (!hashes.is_empty()).then(|| Self { input: "cases".into(), file_count: hashes.len() as u32, hash })
    }
}

/// Everything that the group statistics need. No file is read after this point.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Study {
    pub methods: Vec<String>,
    pub case_ids: Vec<String>,
    /// Optic structures are `cup`, `rim` and `disc`.
    pub structures: Vec<String>,
    /// One for each method, case and structure, sorted in that order.
    #[cfg_attr(feature = "wasm", serde(with = "crate::wasm::score_columns"), tsify(type = "ScoreColumns"))]
    #[cfg_attr(not(feature = "wasm"), serde(with = "super::scores::as_lists"))]
    pub scores: Arc<Scores>,
    pub attributes: Vec<Attribute>,
    /// Each value of the `site` attribute has its own patient ids.
    pub patients_by_site: bool,
    /// The names of methods and structures that are known not to come from a file's or a folder's name.
    pub given_names: Vec<String>,
    /// `None` when another tool's table did not say.
    pub unit: Option<Unit>,
    pub nsd_tolerance: Option<f64>,
    pub failed_cases: Vec<FailedCase>,
    /// What was decided or repaired while reading. They may name files.
    pub notes: Vec<String>,
    pub input_hashes: Vec<InputHash>,
    /// Made by the built-in example, not from patients.
    pub synthetic: bool,
}

impl Study {
    /// The arguments index the study's lists.
    pub fn score(&self, method: usize, case: usize, structure: usize) -> Score<'_> {
        self.scores.get((method * self.case_ids.len() + case) * self.structures.len() + structure)
    }

    /// The method, case and structure of the score at `index`.
    pub fn place(&self, index: usize) -> [usize; 3] {
        let (cases, structures) = (self.case_ids.len(), self.structures.len());
        [index / structures / cases, index / structures % cases, index % structures]
    }

    /// The sites, where they tell patients apart.
    pub fn patient_sites(&self) -> Option<&Attribute> {
        let column = site_column(self.attributes.iter().map(|attribute| &attribute.name))?;
        self.patients_by_site.then(|| &self.attributes[column])
    }

    /// Whether the HD95 values come from a table that does not name their variant.
    pub fn is_hd95_unstated(&self) -> bool {
        self.scores.has(Measure::Hd95) && !Hd95Variant::ALL.iter().any(|variant| self.scores.has(variant.measure()))
    }

    /// Refuses a study whose scores or attributes do not match its lists.
    pub fn check_shape(&self) -> Result<(), Problem> {
        let cases = self.case_ids.len();
        if self.scores.is_empty() {
            Err(Problem::new("no case has a score. Check that the masks hold a structure"))
        } else if [self.methods.len(), cases, self.structures.len()].into_iter().try_fold(1, usize::checked_mul)
            == Some(self.scores.len())
            && self.attributes.iter().all(|attribute| attribute.cells.len() == cases)
        {
            Ok(())
        } else {
            Err(Problem::new(
                "the study needs one score for each method, case and structure, and one cell for each case",
            ))
        }
    }
}
