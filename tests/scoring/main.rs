//! From files to per-case scores.

mod command_line;
mod distances;
mod failures;
mod geometry;
mod labels;
mod pairing;
mod reference;
mod scenario;
#[path = "../support/mod.rs"]
mod support;
mod tables;
