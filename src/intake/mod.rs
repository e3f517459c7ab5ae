//! What the files are, how they pair up, and what their values mean.
//!
//! A [`Cohort`] looks at names and at a few of the masks. It makes a [`Plan`] for the user to check, and a
//! [`Workload`] for `scoring`. What the files state comes before any guess, and `evidence` holds the result against the scores.

mod choices;
mod dataset_file;
mod evidence;
mod labels;
mod names;
mod naming;
mod optic_set;
mod pairing;
mod plan;
mod planner;
mod preview;
mod questions;
mod sets;
mod side;
mod sifting;
mod structures;
mod tables;
mod workload;

pub use choices::{
    Choices, ManualPair, MissingRule, SideChoice, SourceChoice, TRUTH, TableChoice, check_distances, method_name,
};
pub use dataset_file::DATASET_FILE;
pub use evidence::{Clues, Doubt, Doubter, Evidence};
pub use labels::{Label, LabelSpec, Meaning, Reading};
pub use names::{CaseFiles, Source};
pub use optic_set::{OpticCase, OpticSet, read_optic};
pub use plan::Plan;
pub use planner::Cohort;
pub use side::{Failure, Side, read_side};
pub use workload::{CaseRules, DEFAULT_NSD_TOLERANCE, Job, Recipe, Workload};
