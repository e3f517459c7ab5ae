//! From files to per-case scores.
//!
//! A [`Cohort`] looks at names and at a sample of the masks, and makes a [`Plan`] for the user to check. Its [`Run`]
//! holds one [`Job`] per case, which any thread or worker can score, and gathers the outcomes into a study.

pub mod attributes;
mod case_view;
mod choices;
mod grid;
mod job;
mod labels;
mod measure;
mod names;
mod optic_set;
mod pairing;
mod plan;
mod planner;
mod questions;
mod run;
mod sample;
mod segmentation;
pub mod tables;
mod wording;

pub use case_view::{CaseOverview, CaseView, SliceOutlines};
pub use choices::{
    Choices, ManualPair, MissingRule, Resize, SideChoice, SourceChoice, TRUTH, TableChoice, method_name,
};
pub use job::{Job, Outcome, Recipe};
pub use labels::{Label, LabelSpec, Meaning, Reading, Thumbnail};
pub use measure::{Grid, measure};
pub use names::{CaseFiles, IdMatch, IdMatcher, Role, SetCases, Sharing, Source, cases_of};
pub use optic_set::{OpticCase, OpticSet, read_optic};
pub use plan::*;
pub use planner::Cohort;
pub use run::Run;
