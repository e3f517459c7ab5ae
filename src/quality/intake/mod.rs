//! Files to a [`SampleSet`](super::SampleSet). A plan says what the files are, and a reader reads all or some of them.

mod matrix;
mod plan;
mod reader;
pub mod saved;

pub use plan::{MaskCases, SetLayout, SetPlan};
pub use reader::{Extractor, read_set};

use crate::files::FileProblem;

fn row_name(path: &str, index: usize) -> String {
    format!("{path}, row {}", index + 1)
}

/// The index in a name that [`row_name`] made.
pub(super) fn row_of(name: &str) -> Option<usize> {
    name.rsplit_once(", row ")?.1.parse::<u32>().ok()?.checked_sub(1).map(|index| index as usize)
}

fn problem(path: &str, cause: impl ToString) -> FileProblem {
    FileProblem { path: path.into(), cause: cause.to_string() }
}
