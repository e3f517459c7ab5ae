//! What a file holds, told from its values and not from its name.

use super::survey::SurveyedMask;
use crate::mask::{Mask, Values, voxel_count};

/// With more values than this, most of which cover no stretch, a file is no label map.
const MAX_SPECKLED_LABELS: usize = 32;
/// An 8-bit probability this near to 0 or 255 is a sure one.
const SURE_WITHIN: f32 = 32.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// One value throughout, which says nothing.
    Blank,
    Labels,
    /// From 0 to 1, or 8 bits that are mostly near one end or the other.
    Probabilities,
    /// An array with a further axis, of classes or of time.
    Channels,
    /// Other fractions, which may be logits or a scan.
    Continuous,
    Scan,
    /// Many colours: a photograph, an overlay or a plot.
    Picture,
}

impl Content {
    pub fn of(mask: &Mask) -> Self {
        let surveyed = SurveyedMask::new(mask, false, &[]);
        let is_speckled = surveyed.tally.as_ref().is_some_and(|tally| {
            tally.len() > MAX_SPECKLED_LABELS
                && surveyed.repair.is_none()
                && 2 * tally.values().filter(|count| count.is_solid()).count() < tally.len()
        });
        let all = |holds: fn(f32) -> bool| mask.runs.iter().all(|run| holds(run.value));
        let voxels = |holds: fn(f32) -> bool| -> u64 {
            mask.spans().filter(|&(_, value)| holds(value)).map(|(range, _)| range.len() as u64).sum()
        };
        let is_mostly_sure = || {
            let [low, high] = [voxels(|value| value < SURE_WITHIN), voxels(|value| value > 255.0 - SURE_WITHIN)];
            let unsure = voxel_count(mask.size) - low - high;
            2 * unsure < low + high && unsure < 4 * high
        };
        match () {
            () if mask.runs.len() == 1 => Self::Blank,
            () if !surveyed.is_soft() && !is_speckled => Self::Labels,
            () if mask.values != Values::Numbers => Self::Picture,
            () if all(|value| (0.0..=1.0).contains(&value)) => Self::Probabilities,
            () if !all(|value| value.fract() == 0.0) => Self::Continuous,
            () if all(|value| (0.0..=255.0).contains(&value)) && is_mostly_sure() => Self::Probabilities,
            () => Self::Scan,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Blank | Self::Labels => "labels",
            Self::Probabilities => "probabilities",
            Self::Channels => "several channels",
            Self::Continuous | Self::Scan => "a scan or other intensities",
            Self::Picture => "a picture",
        }
    }
}
