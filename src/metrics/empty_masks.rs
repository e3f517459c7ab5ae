//! What a structure scores when one or both masks lack it.

use serde::{Deserialize, Serialize};

use super::measures::{Kind, Metric};

/// Which side of a pair holds the structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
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

    pub fn of(in_truth: bool, in_prediction: bool) -> Self {
        match (in_truth, in_prediction) {
            (true, true) => Self::Ok,
            (true, false) => Self::Missed,
            (false, true) => Self::Invented,
            (false, false) => Self::Absent,
        }
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Missed | Self::Invented)
    }

    /// The value that is stored for a measure. A failure gets the worst one, because an undefined value would drop out
    /// of the mean and so improve it, and so would the distance 0 that some scripts write.
    pub fn settle(self, kind: Kind, found: Option<f64>, worst_distance: Option<f64>) -> Option<f64> {
        match (self, kind) {
            (Self::Ok, _) | (_, Kind::Descriptive) => found,
            (Self::Absent, _) => None,
            (_, Kind::Share) => Some(0.0),
            (_, Kind::Distance) => found.filter(|&distance| distance > 0.0).or(worst_distance),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Missed => "missed",
            Self::Invented => "invented",
            Self::Absent => "absent",
        }
    }
}

/// What a structure scores when one or both masks lack it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum EmptyMaskRule {
    /// Missed and invented structures get the worst score, and absent ones none
    #[default]
    Penalise,
    /// As FairSeg's script: invented structures get Dice 1, missed and absent ones 0, all three HD95 0. HD95 is pooled
    Fairseg,
}

impl EmptyMaskRule {
    pub const ALL: [Self; 2] = [Self::Penalise, Self::Fairseg];

    /// The value that counts in place of the stored one, if this rule has its own.
    pub fn replacement(self, metric: Metric, status: Status) -> Option<f64> {
        match (self, metric, status) {
            (Self::Penalise, ..) | (.., Status::Ok) => None,
            (_, Metric::Dice | Metric::Iou, Status::Invented) => Some(1.0),
            (_, Metric::Dice | Metric::Iou | Metric::Hd95, _) => Some(0.0),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Penalise => "penalise",
            Self::Fairseg => "fairseg",
        }
    }
}
