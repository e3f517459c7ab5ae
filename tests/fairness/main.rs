#[path = "../support/mod.rs"]
mod support;

mod adjusted;
mod analysis;
mod calibration;
mod command_line;
mod criteria;
mod disclosure;
mod escape;
mod gap_change;
mod groups;
mod identifiers;
mod joining;
mod other_tools;
mod overview;
mod pooling;
mod rates;
mod reports;
mod sites;
mod studies;
mod weak_spots;
