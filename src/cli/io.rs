//! Reading, writing and printing, with errors that name the path and the remedy.

use std::io::{Error, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow};

use crate::text::escape;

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

/// One line on standard error. Names from files cannot send the terminal commands through it.
pub fn tell(line: &str) {
    // With nowhere to tell it, there is nowhere to tell that either.
    _ = writeln!(std::io::stderr(), "{}", escape::line(line));
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("standard output"),
    }
}
