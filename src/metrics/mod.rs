//! The measures of one structure against its truth, their names, and the rule for empty masks.
//!
//! A new measure is a row in `measures.rs` and its value in `compute.rs`.

mod compute;
mod empty_masks;
mod measures;
pub mod names;
mod overlap;
mod surface;

pub use compute::{Grid, measure};
pub use empty_masks::{EmptyMaskRule, Status};
pub use measures::{Hd95Variant, Kind, Measure, Measures, Metric, Source, Unit};
