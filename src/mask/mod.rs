//! Masks in memory: values as they are stored, named structures, their geometry, and how two are aligned.

mod alignment;
mod bits;
mod geometry;
mod runs;
mod segmentation;
mod voxels;

pub use alignment::{Fit, GridRules, Mismatch, Resize};
pub(crate) use bits::{for_each_bit, set_bits};
pub use geometry::{Geometry, Placement, Size, size_text, spacing_text, voxel_count};
pub use runs::{Mask, Run, RunWriter, Values};
pub(crate) use runs::{common_prefix_len, equal_samples};
pub use segmentation::{Segmentation, Structures};
pub use voxels::{Segment, Voxels};
