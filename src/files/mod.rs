//! The files a user hands over, with zips opened and system files left out. Nothing is read until it is needed.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

/// Gives the bytes of handed-over files: from disk on the command line, from `File` handles in the page.
pub trait Store {
    /// `length` bytes from `offset` of the file whose [`GivenFile::handle`] is `handle`.
    fn read(&self, handle: u32, offset: u64, length: u64) -> std::io::Result<Vec<u8>>;
}

/// Files in memory. The handle is the index.
impl Store for Vec<Vec<u8>> {
    fn read(&self, handle: u32, offset: u64, length: u64) -> std::io::Result<Vec<u8>> {
        let range = usize::try_from(offset).ok().zip(usize::try_from(offset.saturating_add(length)).ok());
        let bytes = range.and_then(|(start, end)| self.get(handle as usize)?.get(start..end));
        bytes.map(<[u8]>::to_vec).ok_or_else(|| std::io::ErrorKind::UnexpectedEof.into())
    }
}

/// A file as it was dropped or named.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct GivenFile {
    /// What the [`Store`] knows it by.
    pub handle: u32,
    /// With `/` between folders.
    pub path: String,
    pub size_bytes: u64,
}

/// A given file, or a file inside a given zip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Entry {
    pub handle: u32,
    /// A zip counts as a folder: `predictions.zip/case1.png`.
    pub path: String,
    pub size_bytes: u64,
}

/// A file that could not be used, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct FileProblem {
    pub path: String,
    pub cause: String,
}
