//! A table among the given files.

use xxhash_rust::xxh3::xxh3_64;

use crate::files::{Entry, Store};
use crate::formats::table::{MAX_TABLE_BYTES, Table, TableError, read_table};
use crate::problem::Problem;

pub struct TableFile {
    pub path: String,
    pub table: Table,
    /// Of the file's bytes.
    pub hash: u64,
}

impl TableFile {
    pub fn read(entry: &Entry, store: &dyn Store) -> Result<Self, Problem> {
        if entry.size_bytes(store)? > MAX_TABLE_BYTES {
            return Err(Problem::new(TableError::TooLarge).in_file(&entry.path));
        }
        Self::from_bytes(&entry.path, &entry.read(store)?)
    }

    pub fn from_bytes(path: &str, bytes: &[u8]) -> Result<Self, Problem> {
        let table = read_table(path, bytes).map_err(|error| Problem::new(error).in_file(path))?;
        Ok(Self { path: path.into(), table, hash: xxh3_64(bytes) })
    }
}
