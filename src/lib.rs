//! Tells whether a medical segmentation model serves every group of patients equally.
//!
//! The library does no I/O: files reach it through [`files::Store`]. `ARCHITECTURE.md` follows the data.

pub mod cholesky;
pub mod cohort;
pub mod diffusion;
pub mod example;
pub mod fairness;
pub mod files;
pub mod formats;
pub mod mask;
pub mod outline;
pub mod overlap;
pub mod published;
pub mod report;
pub mod scores;
pub mod settings;
pub mod surface;
pub mod synthesis;
pub mod text;
pub mod wasm;
