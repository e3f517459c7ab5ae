//! Why two masks cannot be brought onto one grid.

use super::geometry::{Size, size_text};
use crate::problem::{Problem, Remedy};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Mismatch {
    #[error("its size is {} and the truth's is {}", size_text(*pred), size_text(*truth))]
    Size { truth: Size, pred: Size },
    #[error(
        "its size is {} and the truth's is {}. Its header places it on the truth's lattice, but may have been copied",
        size_text(*pred), size_text(*truth)
    )]
    DoubtfulPlace { truth: Size, pred: Size },
    #[error("only one side has a NIfTI-style header, and the sizes cannot tell whether the axes run the same way")]
    AxisOrder,
    #[error("its spacing is {pred} and the truth's is {truth}. Resample it")]
    Spacing { truth: String, pred: String },
    #[error("it lies {0:.2} voxels away from the truth, or is tilted against it. Resample it")]
    Position(f64),
}

impl From<Mismatch> for Problem {
    fn from(mismatch: Mismatch) -> Self {
        Self::new(&mismatch).with_remedy(match mismatch {
            Mismatch::Size { .. } => Remedy::Resize,
            Mismatch::DoubtfulPlace { .. } => Remedy::Place,
            Mismatch::AxisOrder => Remedy::Transpose,
            Mismatch::Spacing { .. } | Mismatch::Position(_) => Remedy::IgnoreGeometry,
        })
    }
}
