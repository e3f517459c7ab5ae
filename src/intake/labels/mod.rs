//! What the values in a mask mean: from a decoded file to named structures.

mod label;
mod levels;
mod numbering;
mod proposal;
mod reading;
mod spec;
mod survey;

pub use label::Label;
pub use proposal::{Proposal, SideEvidence, propose};
pub use reading::{Meaning, Reading};
pub use spec::LabelSpec;
pub use survey::Thumbnail;
