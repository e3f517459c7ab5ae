//! Whole jobs on files, for the hosts that have a disk and threads: the command line and the Python package.
//!
//! It names no flag or keyword, and shows nothing except through a [`Screen`]. Work runs in the caller's thread pool.

mod disk;
pub mod folders;
pub mod io;
pub mod outputs;
mod progress;
pub mod quality;
mod refusal;
pub mod sampling;
pub mod score_tables;
pub mod table_check;
pub mod training_masks;

pub use disk::{Disk, Input};
pub use progress::{Progress, Screen};
pub use refusal::{Refusal, WayOut, message};
