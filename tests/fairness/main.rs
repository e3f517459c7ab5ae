#[path = "../support/mod.rs"]
mod support;

mod escape;
mod groups;
