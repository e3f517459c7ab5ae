//! Paths, and files that Python made in memory.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use segfair::internal::native::Input;

/// `_inputs.File` in Python.
#[derive(FromPyObject)]
pub enum File {
    Memory(String, PyBackedBytes),
    Path(PathBuf),
}

impl From<File> for Input {
    fn from(file: File) -> Self {
        match file {
            File::Memory(name, bytes) => Self::Memory { name, bytes: bytes.to_vec().into() },
            File::Path(path) => Self::Path(path),
        }
    }
}

pub fn inputs(files: Vec<File>) -> Vec<Input> {
    files.into_iter().map(Input::from).collect()
}

/// Each file may have its method's name.
pub fn named_inputs(files: Vec<(Option<String>, File)>) -> Vec<(Option<String>, Input)> {
    files.into_iter().map(|(name, file)| (name, file.into())).collect()
}
