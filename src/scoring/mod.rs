//! From pairs of masks to per-case scores.
//!
//! `case` scores a prediction in memory, whatever it came from. `arrays` and `job` bring it arrays and files, and a
//! [`Session`] takes a cohort's jobs from the plan to the study. A [`Collection`] does that for arrays.

pub mod arrays;
mod case;
mod case_view;
pub mod channels;
mod collection;
mod job;
mod run;
mod schedule;
mod session;

pub use case_view::{CaseOverview, CaseView, SliceOutlines};
pub use collection::{AddedCase, Collection};
pub use job::{Outcome, score_job};
pub use run::Run;
pub use schedule::Step;
pub use session::Session;
