//! The measures that come from counting voxels.

mod bits;
mod voxels;

pub(crate) use bits::{for_each_bit, set_bits};
pub use voxels::{Segment, Voxels};

use crate::mask::Size;

#[derive(Clone, Copy, Debug)]
pub struct Overlap {
    pub truth_count: u64,
    pub pred_count: u64,
    pub shared_count: u64,
}

fn ratio(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// Each ratio is `None` where its denominator is 0.
impl Overlap {
    pub fn new(truth: &Voxels, pred: &Voxels) -> Self {
        Self { truth_count: truth.count(), pred_count: pred.count(), shared_count: truth.shared_count(pred) }
    }

    pub fn dice(&self) -> Option<f64> {
        ratio(2 * self.shared_count, self.truth_count + self.pred_count)
    }

    pub fn iou(&self) -> Option<f64> {
        ratio(self.shared_count, self.truth_count + self.pred_count - self.shared_count)
    }

    pub fn precision(&self) -> Option<f64> {
        ratio(self.shared_count, self.pred_count)
    }

    pub fn recall(&self) -> Option<f64> {
        ratio(self.shared_count, self.truth_count)
    }
}

/// REFUGE's ratio: the cup's tallest column over the disc's. `None` without a disc.
pub fn vertical_cup_to_disc_ratio(cup: &Voxels, disc: &Voxels, size: Size) -> Option<f64> {
    ratio(cup.tallest_column(size).into(), disc.tallest_column(size).into())
}

/// FairSeg's ratio: the cup's pixels over the disc's. `None` without a disc.
pub fn area_cup_to_disc_ratio(cup: &Voxels, disc: &Voxels) -> Option<f64> {
    ratio(cup.count(), disc.count())
}
