//! Per-case scores to groups, equity scaling, intervals and tests.

pub mod equity;
pub mod groups;
