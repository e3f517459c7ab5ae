//! The conventions that a table of scores states.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::Measures;

/// Three definitions go by the name HD95.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Hd95Variant {
    /// The larger of the two directed 95th percentiles, as in MONAI
    #[default]
    Max,
    /// The 95th percentile of both directions together, as in MedPy, FairSeg and FairDiff
    Pooled,
    /// Weighted by surface length or area, as in DeepMind's surface-distance
    Surfel,
}

impl Hd95Variant {
    pub const ALL: [Self; 3] = [Self::Max, Self::Pooled, Self::Surfel];

    pub fn name(self) -> &'static str {
        match self {
            Self::Max => "max",
            Self::Pooled => "pooled",
            Self::Surfel => "surfel",
        }
    }
}

/// What a structure scores when one or both masks lack it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Tsify)]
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

    pub fn name(self) -> &'static str {
        match self {
            Self::Penalise => "penalise",
            Self::Fairseg => "fairseg",
        }
    }
}

impl Measures {
    pub fn hd95(&self, variant: Hd95Variant) -> Option<f64> {
        let stated = match variant {
            Hd95Variant::Max => self.hd95_max,
            Hd95Variant::Pooled => self.hd95_pooled,
            Hd95Variant::Surfel => self.hd95_surfel,
        };
        stated.or(self.hd95_unstated)
    }
}
