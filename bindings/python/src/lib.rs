//! The native half of the Python package. It converts, and leaves every rule to the `segfair` crate.
//!
//! Options and reports cross as JSON, so that the core's own types say what they may hold.

mod analysis;
mod arrays;
mod errors;
mod inputs;
mod remedy;
mod study;
mod tables;
mod tools;
mod worker;

#[pyo3::pymodule]
mod _core {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::analysis::Analysis;
    #[pymodule_export]
    use crate::arrays::{score_arrays, score_files};
    #[pymodule_export]
    use crate::study::{Collection, Study};
    #[pymodule_export]
    use crate::tools::{check, quality, sample};
    #[pymodule_export]
    use crate::worker::panic_on_purpose;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command line, once in a process, and gives its exit status.
    #[pyfunction]
    fn command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| segfair::internal::cli::main(arguments) as u8)
    }

    /// The text with nothing for a terminal to act on.
    #[pyfunction]
    fn escape_line(text: &str) -> String {
        segfair::internal::text::escape::line(text)
    }
}
