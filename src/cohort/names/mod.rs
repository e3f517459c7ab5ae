//! What file names say: which set a file belongs to, which case it is, and which structure it holds.

mod cases;
mod ids;
mod sources;
mod words;

pub use cases::{CaseFiles, MaskEntry, SetCases, cases_of};
pub use ids::{IdMatch, IdMatcher, Sharing};
pub use sources::{Role, Source, sort_into_sources};
pub use words::{CUP, DISC, RIM};
