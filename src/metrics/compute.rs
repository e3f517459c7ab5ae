//! Every measure of one structure.

use super::empty_masks::Status;
use super::measures::{Measure, Measures};
use super::overlap::Overlap;
use super::surface::SurfaceDistances;
use crate::mask::{Size, Voxels};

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
    let surface = SurfaceDistances::new(truth, pred, grid.size, grid.spacing, nsd_tolerance);
    let mut measures = Measures {
        dice: overlap.dice(),
        iou: overlap.iou(),
        precision: overlap.precision(),
        recall: overlap.recall(),
        hd: surface.map(|found| found.hd),
        hd95_max: surface.map(|found| found.hd95_max),
        hd95_pooled: surface.map(|found| found.hd95_pooled),
        hd95_surfel: surface.map(|found| found.hd95_surfel),
        assd: surface.map(|found| found.assd),
        masd: surface.map(|found| found.masd),
        nsd: surface.map(|found| found.nsd),
        truth_size: Some(overlap.truth_count as f64 * grid.voxel_size()),
        pred_size: Some(overlap.pred_count as f64 * grid.voxel_size()),
        ..Measures::default()
    };
    let status = Status::of(!truth.is_empty(), !pred.is_empty());
    // The variant is chosen later.
    for measure in Measure::ALL.into_iter().filter(|&measure| measure != Measure::Hd95) {
        let slot = measure.slot(&mut measures);
        *slot = status.settle(measure.kind(), *slot, Some(grid.diagonal()));
    }
    (status, measures)
}
