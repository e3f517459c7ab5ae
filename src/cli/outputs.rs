//! A command's several outputs, each of which is tried whatever becomes of the others.

use anyhow::Result;

pub use crate::native::outputs::{check, save};

/// For the outcomes of outputs that have all been tried: the first failure, after the others have been told.
pub fn first_failure(outcomes: Vec<Result<()>>) -> Result<()> {
    let mut failures = outcomes.into_iter().filter_map(Result::err);
    let first = failures.next();
    failures.for_each(|error| super::io::tell(&format!("segfair: {}", super::message(&error))));
    first.map_or(Ok(()), Err)
}
