//! Reading and writing, with errors that name the path and the remedy.

use std::io::Error;
use std::path::Path;

use anyhow::{Result, anyhow};

pub fn unreadable(path: &Path, error: &Error) -> anyhow::Error {
    anyhow!("{}: {error}. Check the path and its permissions", path.display())
}

pub fn unwritable(path: &Path, error: &Error) -> anyhow::Error {
    anyhow!("{}: {error}. Choose a place that can be written to", path.display())
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| unreadable(path, &error))
}

/// For the files of a new folder. An output that may replace a file goes through `outputs`.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(path, bytes).map_err(|error| unwritable(path, &error))
}

pub fn make_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).map_err(|error| unwritable(path, &error))
}
