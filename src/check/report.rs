//! What a check found, passed and could not check.

use serde::{Deserialize, Serialize};

use super::table::CellPlace;
use crate::fairness::equity::EquityFormula;

/// In the order that a review takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum CheckRule {
    /// Not a rule of arithmetic: how the table itself was read.
    Reading,
    ScoreRange,
    EsFormula,
    OverallRange,
    GroupShare,
    DiceIou,
    Bold,
    Recomputed,
}

impl CheckRule {
    pub fn name(self) -> &'static str {
        match self {
            Self::Reading => "reading",
            Self::ScoreRange => "score-range",
            Self::EsFormula => "es-formula",
            Self::OverallRange => "overall-range",
            Self::GroupShare => "group-share",
            Self::DiceIou => "dice-iou",
            Self::Bold => "bold",
            Self::Recomputed => "recomputed",
        }
    }
}

/// A finding, a note, a check that passed or one that could not be made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Remark {
    pub rule: CheckRule,
    /// An index into the tables.
    pub table: u32,
    /// `Table 2, Cup, SAMed`.
    pub place: String,
    pub sentence: String,
    pub arithmetic: Vec<String>,
    /// Each completes "Assuming that".
    pub assumptions: Vec<String>,
    /// The cells in question.
    pub cells: Vec<CellPlace>,
    /// The cells that they were held against.
    pub compared_with: Vec<CellPlace>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum CheckVerdict {
    /// Every score was read, something was checked, and all of it holds.
    Consistent,
    Findings,
    /// It was read, but holds nothing that a rule applies to. This is not a pass.
    NothingToCheck,
    /// It could not be read, in whole or in part.
    NotUnderstood,
}

/// A score as it was understood.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct PublishedScore {
    pub cell: CellPlace,
    pub block: String,
    pub method: String,
    pub attribute: String,
    /// `None` for Overall and for figures derived from all groups.
    pub group: Option<String>,
    /// `Dice`, `ES-Dice`, `HD95 gap`. Empty when the metric is not a known one.
    pub metric: String,
    /// Shares are on the 0 to 1 scale.
    pub value: f64,
    /// The scored cohort's value, under the conventions that come closest.
    pub recomputed: Option<f64>,
    /// The printed value minus that one, on the table's own scale.
    pub difference: Option<String>,
    /// Whether any rule held it against another number.
    pub checked: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct CheckedTable {
    pub title: String,
    pub verdict: CheckVerdict,
    pub es_formula: Option<EquityFormula>,
    pub scores: Vec<PublishedScore>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct CheckReport {
    pub verdict: CheckVerdict,
    /// The verdict in a sentence.
    pub summary: String,
    /// The equity formula, if every table with equity-scaled scores follows the same one.
    pub es_formula: Option<EquityFormula>,
    pub findings: Vec<Remark>,
    pub notes: Vec<Remark>,
    pub passed: Vec<Remark>,
    pub unchecked: Vec<Remark>,
    pub tables: Vec<CheckedTable>,
    /// Indices of the given group sizes that fit no table.
    pub unused_sizes: Vec<u32>,
    /// Plain text to paste into a review.
    pub review: String,
}
