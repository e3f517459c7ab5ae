//! Helpers shared by the integration tests.
#![allow(dead_code, reason = "each test binary uses a part")]

use std::path::PathBuf;
use std::process::{Command, Output};

use proptest::test_runner::{Config, RngSeed};

/// A path in the reference data. Tests that call this are `#[ignore]`d, and `npm test` runs them when it is set.
pub fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SEGFAIR_DATA").expect("SEGFAIR_DATA names the reference data")).join(path)
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(20_240_708), failure_persistence: None, ..Config::default() }
}

pub fn segfair<S: AsRef<std::ffi::OsStr>>(arguments: impl IntoIterator<Item = S>) -> Output {
    Command::new(env!("CARGO_BIN_EXE_segfair")).args(arguments).output().unwrap()
}
