#[path = "../support/mod.rs"]
mod support;

mod analysis;
mod calibration;
mod command_line;
mod disclosure;
mod escape;
mod groups;
mod pooling;
mod reports;
mod studies;
