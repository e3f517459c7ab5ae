//! The measures that come from counting voxels.

use crate::mask::Voxels;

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
