//! What is particular to eyes.

pub mod outline;
mod structures;

pub use structures::{CUP, DISC, PRESETS, RIM, complete_optic, completed_names, cup_to_disc_ratios, optic_structure};
