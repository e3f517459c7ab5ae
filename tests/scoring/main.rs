//! From files to per-case scores.

mod arrays;
mod command_line;
mod distances;
mod failures;
mod geometry;
mod labels;
mod named_structures;
mod outputs;
mod pairing;
mod reference;
mod scenario;
mod schedule;
#[path = "../support/mod.rs"]
mod support;
mod tables;
