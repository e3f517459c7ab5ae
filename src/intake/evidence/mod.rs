//! Holds a reading against its results. Where another reading fits far better, the user is asked and decides.

mod clues;
mod doubts;
mod tally;

pub use clues::Clues;
pub use doubts::{Doubt, Doubter};
pub use tally::Evidence;
