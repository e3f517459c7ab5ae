//! Tables of per-case scores on disk, as one study.

use std::path::{MAIN_SEPARATOR, Path};

use anyhow::{Context, Error, Result, bail};
use segfair::cohort::tables::add_case_tables;
use segfair::cohort::{Choices, TableChoice};
use segfair::files::{Entry, list};
use segfair::formats::table::{MAX_TABLE_BYTES, Table, TableError, read_table};
use segfair::scores::{PoolOptions, Pooled, Study, pool};

use crate::disk::Disk;
use crate::io::read_file;
use crate::score::named_path;

fn read(path: &Path) -> Result<(String, Table)> {
    let name = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    if path.metadata().is_ok_and(|file| file.len() > MAX_TABLE_BYTES) {
        return Err(TableError::TooLarge).context(name);
    }
    let table = read_table(&name, &read_file(path)?).with_context(|| name.clone())?;
    Ok((name, table))
}

/// Each argument is `[NAME=]TABLE`, and gives `options` its method's name.
pub fn read_pooled(arguments: &[String], mut options: PoolOptions) -> Result<Pooled> {
    let mut tables = Vec::new();
    for (name, path) in arguments.iter().map(|argument| named_path(argument)) {
        options.method_names.push(name.map(String::from));
        tables.push(read(path)?);
    }
    Ok(pool(&tables, &options)?)
}

/// Merges a case table's columns with the study's own.
pub fn add_cases(study: &mut Study, path: &Path, id_column: Option<&String>) -> Result<()> {
    let mut disk = Disk::default();
    let listing = list(&disk.add(path)?, &disk);
    if let Some(problem) = listing.problems.first() {
        bail!("{problem}");
    } else if listing.entries.is_empty() {
        bail!("{}: there is no table here. Check the path", path.display());
    }
    let chosen = |entry: &Entry| TableChoice { path: entry.path.clone(), is_used: true, id_column: id_column.cloned() };
    let choices = Choices { tables: listing.entries.iter().map(chosen).collect(), ..Choices::default() };
    add_case_tables(study, &listing.entries, &choices, &disk).map_err(Error::msg)
}
