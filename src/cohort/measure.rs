//! Every measure of one structure, with the rules for empty masks.

use crate::mask::Size;
use crate::overlap::{Overlap, Voxels};
use crate::scores::{Measures, Status};
use crate::surface::SurfaceDistances;

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub size: Size,
    /// In the distances' unit: all 1 for pixels.
    pub spacing: [f64; 3],
}

impl Grid {
    fn axis_count(&self) -> usize {
        if self.size[2] == 1 { 2 } else { 3 }
    }

    /// From corner to corner, which no distance inside reaches.
    fn diagonal(&self) -> f64 {
        (0..self.axis_count()).map(|axis| (f64::from(self.size[axis]) * self.spacing[axis]).powi(2)).sum::<f64>().sqrt()
    }

    fn voxel_size(&self) -> f64 {
        self.spacing[..self.axis_count()].iter().product()
    }
}

pub fn measure(truth: &Voxels, pred: &Voxels, grid: Grid, nsd_tolerance: f64) -> (Status, Measures) {
    let overlap = Overlap::new(truth, pred);
    let sizes = Measures {
        truth_size: Some(overlap.truth_count as f64 * grid.voxel_size()),
        pred_size: Some(overlap.pred_count as f64 * grid.voxel_size()),
        ..Measures::default()
    };
    let status = match (truth.is_empty(), pred.is_empty()) {
        (false, false) => Status::Ok,
        (false, true) => Status::Missed,
        (true, false) => Status::Invented,
        (true, true) => return (Status::Absent, sizes),
    };
    let found = SurfaceDistances::new(truth, pred, grid.size, grid.spacing, nsd_tolerance);
    let distance = |pick: fn(SurfaceDistances) -> f64| Some(found.map_or_else(|| grid.diagonal(), pick));
    let measures = Measures {
        dice: overlap.dice(),
        iou: overlap.iou(),
        // Left undefined, a missed structure would drop out of the mean precision and so improve it.
        precision: overlap.precision().or(Some(0.0)),
        recall: overlap.recall().or(Some(0.0)),
        hd: distance(|found| found.hd),
        hd95_max: distance(|found| found.hd95_max),
        hd95_pooled: distance(|found| found.hd95_pooled),
        hd95_surfel: distance(|found| found.hd95_surfel),
        assd: distance(|found| found.assd),
        masd: distance(|found| found.masd),
        nsd: Some(found.map_or(0.0, |found| found.nsd)),
        ..sizes
    };
    (status, measures)
}
