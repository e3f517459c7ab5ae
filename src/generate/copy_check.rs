//! Whether a sample is a new shape or a copy of a training mask.

use serde::{Deserialize, Serialize};

use super::fingerprint::{NotChecked, training_fingerprint};
use super::model::ModelInfo;
use super::shape::Shape;
use super::train::TrainingCase;
use crate::optic::outline::{Point, centred_on_disc};
use crate::quality::chamfer::{self, SortedCloud};
use crate::quality::copies::{CopyLimit, CopyRule};

/// Chamfer distances are taken to this many masks, the closest in their harmonics. A copy is always among them.
const SHORTLIST: usize = 24;
/// Enough training masks to show how far apart real ones lie.
const MAX_REAL_DISTANCES: usize = 500;

/// Distances are root mean squares between disc-centred outlines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct NearestTrainingMask {
    pub id: String,
    pub distance_px: f64,
    pub is_copy: bool,
}

/// How far training masks lie from one another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct RealDistances {
    /// From each, or 500 of them, to its nearest other that is not a duplicate. Ascending.
    pub nearest_px: Vec<f64>,
    pub median_px: f64,
    pub copy_below_px: f64,
}

struct Outline {
    shape: Shape,
    cloud: SortedCloud,
}

impl Outline {
    fn of(cloud: &[Point]) -> Option<Self> {
        let mut shape = Shape::of(cloud)?;
        let [row, column, ..] = shape.0[0];
        for ring in &mut shape.0 {
            (ring[0], ring[1]) = (ring[0] - row, ring[1] - column);
        }
        Some(Self { shape, cloud: SortedCloud::new(&centred_on_disc(cloud)?) })
    }
}

pub struct CopyCheck {
    training: Vec<(String, Outline)>,
    limit: CopyLimit,
    pub real: RealDistances,
}

impl CopyCheck {
    /// Refuses any masks but the model's own training set, since a copy of one of those would pass as new.
    pub fn new(model: &ModelInfo, cases: &[TrainingCase]) -> Result<Self, NotChecked> {
        model.confirm_training_masks(Some(&training_fingerprint(cases)))?;
        let training: Vec<_> =
            cases.iter().filter_map(|case| Some((case.id.clone(), Outline::of(&case.mask.cloud())?))).collect();
        let rule = CopyRule::OUTLINES;
        let nearest_other = |(_, outline): &(String, Outline)| {
            let distances = near(&training, outline).map(|(_, distance)| distance);
            distances.filter(|&distance| distance > rule.rounding_distance).min_by(f64::total_cmp)
        };
        let spread_out = training.iter().step_by(training.len().div_ceil(MAX_REAL_DISTANCES).max(1));
        let mut spacings: Vec<_> = spread_out.filter_map(nearest_other).collect();
        spacings.sort_by(f64::total_cmp);
        let limit = rule.limit(spacings.iter().copied());
        let real = RealDistances {
            nearest_px: spacings.into_iter().map(in_pixels).collect(),
            median_px: in_pixels(limit.real_spacing),
            copy_below_px: in_pixels(limit.copy_distance),
        };
        Ok(Self { training, limit, real })
    }

    /// Takes the cloud of a finished mask. Gives nothing when it lacks an outline.
    pub fn nearest(&self, cloud: &[Point]) -> Option<NearestTrainingMask> {
        let (id, distance) = near(&self.training, &Outline::of(cloud)?).min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(NearestTrainingMask {
            id: id.into(),
            distance_px: in_pixels(distance),
            is_copy: self.limit.is_copy(distance),
        })
    }
}

/// The Chamfer distance is the sum of two mean squares.
fn in_pixels(chamfer_distance: f64) -> f64 {
    (chamfer_distance / 2.0).sqrt()
}

/// The ids and Chamfer distances of the shortlist.
fn near<'a>(training: &'a [(String, Outline)], to: &Outline) -> impl Iterator<Item = (&'a str, f64)> {
    let gap = |other: &Shape| other.values().iter().zip(to.shape.values()).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
    let mut shortlist: Vec<_> = training.iter().map(|case| (gap(&case.1.shape), case)).collect();
    if shortlist.len() > SHORTLIST {
        shortlist.select_nth_unstable_by(SHORTLIST, |a, b| a.0.total_cmp(&b.0));
        shortlist.truncate(SHORTLIST);
    }
    shortlist.into_iter().map(|(_, (id, other))| (id.as_str(), chamfer::distance(&other.cloud, &to.cloud)))
}
