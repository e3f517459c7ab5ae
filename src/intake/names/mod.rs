//! What file names say: which set a file belongs to, which case it is, and which structure it holds.

mod cases;
mod sources;

pub use cases::{CaseFiles, MaskEntry, SetCases, cases_of};
pub use sources::{Source, sort_into_sources};
