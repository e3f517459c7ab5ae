//! Masks in memory: values as they are stored, named structures, their geometry, and how two are aligned.

mod alignment;
mod bits;
mod geometry;
mod lattice;
mod mismatch;
mod runs;
mod segmentation;
mod voxels;

pub use alignment::{Fit, GridRules, Resize};
pub(crate) use bits::{for_each_bit, set_bits};
pub use geometry::{Geometry, MAX_VOXELS, Placement, Size, size_text, spacing_text, voxel_count};
pub use mismatch::Mismatch;
pub use runs::{Mask, Run, RunWriter, Values};
pub(crate) use runs::{common_prefix_len, equal_samples};
pub use segmentation::{Segmentation, Structures};
pub use voxels::{Segment, Voxels};
