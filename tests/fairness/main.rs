#[path = "../support/mod.rs"]
mod support;

mod analysis;
mod calibration;
mod command_line;
mod disclosure;
mod escape;
mod gap_change;
mod groups;
mod identifiers;
mod joining;
mod other_tools;
mod pooling;
mod rates;
mod reports;
mod sites;
mod studies;
