//! What file names say: which set a file belongs to, which case it is, and which structure it holds.

mod cases;
mod parts;
mod sources;

pub use cases::{CaseFiles, MaskEntry, SetCases, cases_of, entry_with_siblings};
pub use sources::{Source, case_numbers, sort_into_sources};
