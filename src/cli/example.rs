//! `segfair example`: writes the synthetic cohort that the page offers.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::io::{make_folder, tell, write_file};
use crate::example::example_files;

#[derive(Args)]
pub struct ExampleArguments {
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: u32,
    #[arg(long, default_value_t = 1)]
    seed: u32,
}

pub fn run(ExampleArguments { out, count, seed }: &ExampleArguments) -> Result<()> {
    let is_used = out.read_dir().is_ok_and(|mut files| files.next().is_some());
    ensure!(!is_used, "{}: the folder is not empty. Choose a new one", out.display());
    for (name, bytes) in example_files(*count, *seed) {
        let path = out.join(name);
        make_folder(path.parent().unwrap_or(out))?;
        write_file(&path, &bytes)?;
    }
    tell(&format!("Wrote {count} synthetic cases to {}.", out.display()));
    Ok(())
}
