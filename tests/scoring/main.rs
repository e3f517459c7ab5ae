//! From files to per-case scores.

mod arrays;
mod command_line;
mod distances;
mod dressings;
mod evidence;
mod failures;
mod geometry;
mod labels;
mod named_structures;
mod outputs;
mod pairing;
mod real_folders;
mod reference;
mod scenario;
mod schedule;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod volumes;
