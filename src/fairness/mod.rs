//! Per-case scores to groups, equity scaling, intervals and tests. `docs/statistics.md` gives the reasoning.

mod analyser;
mod bootstrap;
mod breakdown;
pub mod cases;
pub mod conventions;
mod disclosure;
pub mod equity;
pub mod groups;
mod inference;
mod intervals;
mod method_changes;
mod metric;
mod options;
mod patients;
mod permutation;
pub mod results;
mod sample;

pub use analyser::{Analyser, ColumnChoice, check_shape};
pub use disclosure::MIN_SHARED_PATIENTS;
pub use metric::Metric;
pub use options::{AnalysisOptions, ColumnBins, PatientSource};
pub(crate) use patients::Patients;
pub use sample::MIN_PATIENTS;

use crate::scores::Attribute;
pub use crate::scores::{EmptyMaskRule, Hd95Variant};

pub const MAX_GROUPS: usize = 60;
pub const MIN_RESAMPLES: u32 = 200;
pub const MAX_RESAMPLES: u32 = 20_000;

#[derive(Debug, thiserror::Error)]
pub enum AnalysisError {
    #[error("there is no column {0:?}, because no case table was given. Add one")]
    NoCaseTable(String),
    #[error("the case table has no column {name:?}. Choose from: {}", .columns.join(", "))]
    NoSuchColumn { name: String, columns: Vec<String> },
    #[error("there is no method {name:?}. Choose from: {}", .methods.join(", "))]
    NoSuchMethod { name: String, methods: Vec<String> },
    #[error("these scores hold no {} under the chosen conventions. Choose another metric", .0.label())]
    NoSuchMetric(Metric),
    #[error("{name:?} forms {count} groups, and the limit is {MAX_GROUPS}. Choose a coarser attribute or fewer bins")]
    TooManyGroups { name: String, count: usize },
    #[error("{0:?} holds no numbers, so it cannot be binned. Remove its bin edges")]
    NotNumeric(String),
    #[error("{0} resamples are out of range. Use {MIN_RESAMPLES} to {MAX_RESAMPLES}, or 0 for no intervals")]
    Resamples(u32),
    #[error("no case has a score. Check that the masks hold a structure")]
    NoScores,
    #[error("the study needs one score for each method, case and structure, in that order, and one cell per case")]
    MalformedStudy,
    #[error("there is no such {0} in this analysis")]
    NoSuchPart(&'static str),
    #[error(
        "no structure is scored in {MIN_SHARED_PATIENTS} or more patients, so a shareable report would show nothing"
    )]
    TooFewToShare,
}

/// Finds a column by its exact name, or else without regard to case.
pub(crate) fn column<'a>(attributes: &'a [Attribute], name: &str) -> Result<&'a Attribute, AnalysisError> {
    let columns = || attributes.iter();
    let folded = name.trim().to_lowercase();
    let found = columns().find(|c| c.name == name).or_else(|| columns().find(|c| c.name.to_lowercase() == folded));
    found.ok_or_else(|| match attributes.len() {
        0 => AnalysisError::NoCaseTable(name.into()),
        _ => AnalysisError::NoSuchColumn { name: name.into(), columns: columns().map(|c| c.name.clone()).collect() },
    })
}

/// The columns of an intersection such as `race+sex`, unless one column has that name.
pub(crate) fn columns<'a>(attributes: &'a [Attribute], name: &str) -> Result<Vec<&'a Attribute>, AnalysisError> {
    let whole = column(attributes, name).map(|whole| vec![whole]);
    whole.or_else(|_| name.split('+').map(|part| column(attributes, part)).collect())
}
