#[path = "../support/mod.rs"]
mod support;

mod command_line;
mod copies;
mod fairdiff;
mod model;
mod outline;
mod real_masks;
