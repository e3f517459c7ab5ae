//! Per-case scores: the hinge between reading masks and comparing groups.

pub(crate) mod attributes;
mod columns;
mod conventions;
mod packed;
mod pooling;
mod sheet;
mod write;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

pub use conventions::{EmptyMaskRule, Hd95Variant};
pub use packed::UnpackError;
pub use pooling::{PoolError, PoolOptions, Pooled, pool};
pub use sheet::is_score_table;
pub use write::per_case_csv;

/// Which side of a pair holds the structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// In the truth only.
    Missed,
    /// In the prediction only.
    Invented,
    /// In neither.
    Absent,
}

impl Status {
    pub const ALL: [Self; 4] = [Self::Ok, Self::Missed, Self::Invented, Self::Absent];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Missed => "missed",
            Self::Invented => "invented",
            Self::Absent => "absent",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Px,
    Mm,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Px => "px",
            Self::Mm => "mm",
        }
    }
}

/// One structure of one prediction against its truth.
///
/// A missed or invented structure has Dice, IoU and NSD 0 and the image's diagonal for each distance. A value is
/// `None` where it is undefined (all of them for an absent structure) or another tool's table did not give it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Measures {
    pub dice: Option<f64>,
    pub iou: Option<f64>,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub hd: Option<f64>,
    pub hd95_max: Option<f64>,
    pub hd95_pooled: Option<f64>,
    pub hd95_surfel: Option<f64>,
    /// From another tool, whose table does not say which variant it is.
    pub hd95_unstated: Option<f64>,
    pub assd: Option<f64>,
    pub masd: Option<f64>,
    pub nsd: Option<f64>,
    /// An area or volume, in the square or cube of the study's unit.
    pub truth_size: Option<f64>,
    pub pred_size: Option<f64>,
    /// Cup-to-disc ratios stand on the cup's row, for a side that has a disc.
    pub truth_vertical_cdr: Option<f64>,
    pub pred_vertical_cdr: Option<f64>,
    pub truth_area_cdr: Option<f64>,
    pub pred_area_cdr: Option<f64>,
}

/// `method`, `case` and `structure` index the lists of the [`Study`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct CaseScore {
    pub method: u32,
    pub case: u32,
    pub structure: u32,
    pub status: Status,
    pub measures: Measures,
}

/// A column of the case table, as text, with one cell per case. The cell is empty for a case the table lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Attribute {
    pub name: String,
    pub cells: Vec<String>,
}

/// A case that could not be scored as it was given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct FailedCase {
    pub id: String,
    /// `None` when the truth is at fault.
    pub method: Option<String>,
    /// Names the file.
    pub cause: String,
    /// Otherwise it is left out, for every method.
    pub scored_as_missed: bool,
}

/// A digest of one input's contents, by which a replay knows that it has the same files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Tsify)]
pub struct InputHash {
    /// `truth`, `cases` or a method's name.
    pub input: String,
    pub file_count: u32,
    pub hash: String,
}

/// Everything that the group statistics need. No file is read after this point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Study {
    pub methods: Vec<String>,
    pub case_ids: Vec<String>,
    /// Optic structures are `cup`, `rim` and `disc`.
    pub structures: Vec<String>,
    /// One for each method, case and structure, sorted in that order.
    pub scores: Vec<CaseScore>,
    pub attributes: Vec<Attribute>,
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
