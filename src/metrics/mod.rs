//! The measures of a segmentation.

pub mod names;
