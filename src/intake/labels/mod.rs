//! What the values in a mask mean: from a decoded file to named structures.

mod content;
mod label;
mod levels;
mod numbering;
mod proposal;
mod reading;
mod spec;
mod survey;

pub use content::Content;
pub use label::Label;
pub use proposal::{Proposal, SideEvidence, propose};
pub use reading::{Meaning, Reading, without_labels};
pub use spec::{LabelSpec, Rest};
pub use survey::Thumbnail;
