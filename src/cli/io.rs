//! The terminal.

use std::io::{ErrorKind, IsTerminal, Write};

use anyhow::{Context, Result};

use crate::native::Screen;
pub use crate::native::io::{make_folder, read_file, unreadable, write_file};
use crate::text::escape;

pub struct Terminal;

impl Screen for Terminal {
    fn show_progress(&self, line: &str) {
        if std::io::stderr().is_terminal() {
            eprint!("\r\x1b[K{line}");
        }
    }

    fn note(&self, text: &str) {
        tell(text);
    }
}

/// One line on standard error. Names from files cannot send the terminal commands through it.
pub fn tell(line: &str) {
    // With nowhere to tell it, there is nowhere to tell that either.
    _ = writeln!(std::io::stderr(), "{}", escape::line(line));
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout();
    // Inside Python, nothing flushes it at the exit.
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("standard output"),
    }
}
