//! Per-case scores to groups, equity scaling, intervals and tests. `docs/statistics.md` gives the reasoning.

mod analyser;
mod attributes;
mod bootstrap;
mod breakdown;
pub mod cases;
mod clustered_mean;
pub mod conventions;
mod descriptive;
pub mod equity;
mod gap_change;
mod inference;
mod intervals;
mod membership;
mod method_changes;
mod options;
mod overview;
mod permutation;
pub mod results;
pub mod sharing;

pub use analyser::Analyser;
pub(crate) use analyser::no_such;
pub use attributes::ColumnChoice;
pub use clustered_mean::MIN_PATIENTS;
pub use options::{AnalysisOptions, ColumnBins, KeptName};
