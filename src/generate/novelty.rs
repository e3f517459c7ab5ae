//! Whether a sample is a new shape or a copy of a training mask.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::shape::Shape;
use super::train::TrainingCase;
use crate::outline::Point;
use crate::quality::chamfer::{self, SortedCloud};

/// Chamfer distances are taken to this many masks, the closest in their harmonics. A copy is always among them.
const SHORTLIST: usize = 24;
/// Enough training masks to show how far apart real ones lie.
const MAX_REAL_DISTANCES: usize = 500;
/// A sample is a copy when it is nearer to a training mask than this share of the median real-to-real distance.
const COPY_SHARE_OF_MEDIAN: f64 = 0.5;
/// Closer than this, two masks differ by rounding alone.
const SAME_PX: f64 = 0.25;

/// Distances are root mean squares between disc-centred outlines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct NearestTrainingMask {
    pub id: String,
    pub distance_px: f64,
    pub is_copy: bool,
}

/// How far training masks lie from one another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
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
        let centred: Vec<_> = cloud.iter().map(|point| [point[0] - row, point[1] - column, point[2]]).collect();
        Some(Self { shape, cloud: SortedCloud::new(&centred) })
    }
}

pub struct CopyCheck {
    training: Vec<(String, Outline)>,
    pub real: RealDistances,
}

impl CopyCheck {
    pub fn new(cases: &[TrainingCase]) -> Self {
        let training: Vec<_> =
            cases.iter().filter_map(|case| Some((case.id.clone(), Outline::of(&case.mask.cloud())?))).collect();
        let nearest_other = |(_, outline): &(String, Outline)| {
            near(&training, outline)
                .map(|(_, distance)| distance)
                .filter(|&distance| distance >= SAME_PX)
                .min_by(f64::total_cmp)
        };
        let spread_out = training.iter().step_by(training.len().div_ceil(MAX_REAL_DISTANCES).max(1));
        let mut nearest_px: Vec<_> = spread_out.filter_map(nearest_other).collect();
        nearest_px.sort_by(f64::total_cmp);
        let median_px = nearest_px.get(nearest_px.len() / 2).copied().unwrap_or(0.0);
        let copy_below_px = (COPY_SHARE_OF_MEDIAN * median_px).max(SAME_PX);
        Self { training, real: RealDistances { nearest_px, median_px, copy_below_px } }
    }

    /// Takes the cloud of a finished mask. Gives nothing when it lacks an outline, or there are no training masks.
    pub fn nearest(&self, cloud: &[Point]) -> Option<NearestTrainingMask> {
        let (id, distance_px) = near(&self.training, &Outline::of(cloud)?).min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(NearestTrainingMask { id: id.into(), distance_px, is_copy: distance_px < self.real.copy_below_px })
    }
}

/// The ids and distances of the shortlist.
fn near<'a>(training: &'a [(String, Outline)], to: &Outline) -> impl Iterator<Item = (&'a str, f64)> {
    let gap = |other: &Shape| other.values().iter().zip(to.shape.values()).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
    let mut shortlist: Vec<_> = training.iter().map(|case| (gap(&case.1.shape), case)).collect();
    if shortlist.len() > SHORTLIST {
        shortlist.select_nth_unstable_by(SHORTLIST, |a, b| a.0.total_cmp(&b.0));
        shortlist.truncate(SHORTLIST);
    }
    shortlist
        .into_iter()
        .map(|(_, (id, other))| (id.as_str(), (chamfer::distance(&other.cloud, &to.cloud) / 2.0).sqrt()))
}
