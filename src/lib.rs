//! Tells whether a medical segmentation model serves every group of patients equally.
//!
//! The library does no I/O: files reach it through [`files::Store`]. `ARCHITECTURE.md` follows the data.

pub mod check;
pub mod cohort;
pub mod example;
pub mod fairness;
pub mod files;
pub mod formats;
pub mod generate;
pub mod mask;
pub mod metrics;
pub mod outline;
pub mod overlap;
pub mod quality;
pub mod report;
pub mod scores;
pub mod settings;
pub mod surface;
pub mod text;
pub mod wasm;
