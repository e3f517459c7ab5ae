//! The measures that come from distances between two boundaries. The distances are found once, and each measure
//! is a small reduction of them.

mod bitmap;
mod column_map;
mod envelope;
mod nearest;
mod surfel_size;

use self::bitmap::{Bitmap, Frame, Point};
use self::column_map::{ColumnMap, MAX_RINGS};
use crate::mask::{Size, Voxels};

const PERCENTILE: f64 = 0.95;
/// Headers hold spacings as f32, so five steps of 0.4 mm come to a little over 2 mm.
const TOLERANCE_SLACK: f64 = 1e-7;

/// In the unit of the spacing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfaceDistances {
    pub hd: f64,
    pub hd95_max: f64,
    pub hd95_pooled: f64,
    pub hd95_surfel: f64,
    pub assd: f64,
    pub masd: f64,
    pub nsd: f64,
}

impl SurfaceDistances {
    /// `None` if either structure is empty.
    pub fn new(truth: &Voxels, pred: &Voxels, size: Size, spacing: [f64; 3], nsd_tolerance: f64) -> Option<Self> {
        if truth.is_empty() || pred.is_empty() {
            return None;
        }
        let frame = Frame::around([truth, pred], size);
        let spacing = frame.spacing(spacing);
        let bitmaps = [truth, pred].map(|voxels| Bitmap::new(voxels, &frame));

        let boundaries = bitmaps.each_ref().map(Bitmap::boundary);
        let total_count = boundaries[0].len() + boundaries[1].len();
        let [truth_to_pred, pred_to_truth] = [(0, 1), (1, 0)].map(|(from, to)| {
            Directed::new(
                squared_distances(&boundaries[from], &boundaries[to], &frame, spacing, 0.0),
                total_count,
                nsd_tolerance,
            )
        });
        drop(boundaries);
        let mut pooled = [truth_to_pred.largest.as_slice(), &pred_to_truth.largest].concat();
        pooled.sort_by(|a, b| b.total_cmp(a));

        let [(truth_corners, truth_codes), (pred_corners, pred_codes)] = bitmaps.map(|bitmap| bitmap.surfels());
        let sizes = surfel_size::surfel_sizes(spacing, frame.is_volume());
        let by_surfel = |corners: &[Point], codes: &[u8], targets: &[Point], by_voxel: &Directed| {
            // Only the far tail matters, and the voxels' distances tell about where it starts.
            [0.75 * by_voxel.percentile(), 0.0].into_iter().find_map(|exact_from| {
                let squared = squared_distances(corners, targets, &frame, spacing, exact_from);
                weighted_percentile(&squared, codes, &sizes, exact_from)
            })
        };
        let hd95_surfel = by_surfel(&truth_corners, &truth_codes, &pred_corners, &truth_to_pred)?.max(by_surfel(
            &pred_corners,
            &pred_codes,
            &truth_corners,
            &pred_to_truth,
        )?);

        Some(Self {
            hd: pooled[0],
            hd95_max: truth_to_pred.percentile().max(pred_to_truth.percentile()),
            hd95_pooled: percentile(&pooled, total_count),
            hd95_surfel,
            assd: (truth_to_pred.sum + pred_to_truth.sum) / total_count as f64,
            masd: truth_to_pred.mean().midpoint(pred_to_truth.mean()),
            nsd: (truth_to_pred.within_tolerance + pred_to_truth.within_tolerance) as f64 / total_count as f64,
        })
    }
}

/// Each query's, to its nearest target. One that is below `exact_from` squared may be any value below that.
fn squared_distances(
    queries: &[Point],
    targets: &[Point],
    frame: &Frame,
    spacing: [f64; 3],
    exact_from: f64,
) -> Vec<f64> {
    let near = if frame.is_volume() {
        // The planes of a scan may lie any way.
        let searches =
            [ColumnMap::<2, 0, 1, 2>::search, ColumnMap::<2, 0, 2, 1>::search, ColumnMap::<2, 1, 2, 0>::search];
        searches.iter().find_map(|search| search(queries, targets, spacing, exact_from))
    } else {
        ColumnMap::<MAX_RINGS, 0, 2, 1>::search(queries, targets, spacing, exact_from)
    };
    let Some(mut found) = near else { return nearest::squared_distances(queries, targets, spacing, exact_from) };
    let far: Vec<usize> = (0..found.len()).filter(|&index| found[index].is_nan()).collect();
    if !far.is_empty() {
        let far_queries: Vec<Point> = far.iter().map(|&index| queries[index]).collect();
        let far_found = nearest::squared_distances(&far_queries, targets, spacing, exact_from);
        far.into_iter().zip(far_found).for_each(|(index, squared)| found[index] = squared);
    }
    found
}

/// A summary of the distances from one boundary to the other.
struct Directed {
    count: usize,
    sum: f64,
    within_tolerance: usize,
    /// In falling order, and enough of them for the percentile of both directions together.
    largest: Vec<f64>,
}

impl Directed {
    fn new(mut distances: Vec<f64>, total_count: usize, tolerance: f64) -> Self {
        distances.iter_mut().for_each(|squared| *squared = squared.sqrt());
        let count = distances.len();
        let sum = distances.iter().sum();
        let within_tolerance = distances.iter().filter(|&&d| d <= tolerance * (1.0 + TOLERANCE_SLACK)).count();
        let kept = count.min((total_count as f64 * (1.0 - PERCENTILE)) as usize + 3);
        // Distances are not negative, so their bits sort as they do.
        let falling = |distance: &f64| std::cmp::Reverse(distance.to_bits());
        distances.select_nth_unstable_by_key(kept - 1, falling);
        let mut largest = distances[..kept].to_vec();
        largest.sort_unstable_by_key(falling);
        Self { count, sum, within_tolerance, largest }
    }

    fn mean(&self) -> f64 {
        self.sum / self.count as f64
    }

    fn percentile(&self) -> f64 {
        percentile(&self.largest, self.count)
    }
}

/// The percentile of `count` values, interpolated as NumPy does, from the largest of them in falling order.
fn percentile(largest: &[f64], count: usize) -> f64 {
    let rank = PERCENTILE * (count - 1) as f64;
    let [below, above] = [rank.floor(), rank.ceil()].map(|rank| largest[count - 1 - rank as usize]);
    below + (above - below) * rank.fract()
}

/// The smallest distance within which the percentile of the surface lies, or `None` if it is below `exact_from`.
fn weighted_percentile(squared: &[f64], codes: &[u8], sizes: &[f64; 256], exact_from: f64) -> Option<f64> {
    let total: f64 = codes.iter().map(|&code| sizes[usize::from(code)]).sum();
    let mut tail: Vec<(f64, u8)> = squared
        .iter()
        .zip(codes)
        .filter_map(|(&squared, &code)| (squared >= exact_from * exact_from).then_some((squared, code)))
        .collect();
    tail.sort_unstable_by_key(|(squared, _)| std::cmp::Reverse(squared.to_bits()));
    // The factor keeps rounding from deciding a tail of exactly 5%.
    let mut room = (1.0 - PERCENTILE) * total * (1.0 + 1e-12);
    tail.into_iter().find_map(|(squared, code)| {
        room -= sizes[usize::from(code)];
        (room < 0.0).then(|| squared.sqrt())
    })
}
