//! Tables of per-case scores on disk, as one study.

use std::path::{MAIN_SEPARATOR, Path};

use anyhow::{Context, Result, bail};
use segfair::internal::cases::TableFile;
use segfair::internal::formats::table::{MAX_TABLE_BYTES, TableError};
use segfair::internal::study::{PoolOptions, Pooled, Sheet, TableNames, pool};
use segfair::{NameKind, Rename};

use crate::io::read_file;
use crate::score::named_path;

fn read(path: &Path) -> Result<Sheet> {
    let name = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    if path.metadata().is_ok_and(|file| file.len() > MAX_TABLE_BYTES) {
        return Err(TableError::TooLarge).context(name);
    }
    // The bytes are let go before the scores are read.
    let file = TableFile::from_bytes(&name, &read_file(path)?)?;
    Ok(Sheet::read(&name, &file.table)?)
}

/// Each argument is `[NAME=]TABLE`, and gives `options` its method's name.
pub fn read_pooled(arguments: &[String], case_tables: &[TableFile], options: &mut PoolOptions) -> Result<Pooled> {
    let (names, paths): (Vec<_>, Vec<_>) = arguments.iter().map(|argument| named_path(argument)).unzip();
    if names.iter().any(Option::is_some) {
        options.method_names = names.into_iter().map(|name| name.map(String::from)).collect();
    }
    let sheets = paths.into_iter().map(read).collect::<Result<_>>()?;
    let pooling = pool(sheets, case_tables, options, false);
    options
        .renames
        .iter()
        .filter(|rename| rename.table.is_none())
        .try_for_each(|rename| check(rename, &pooling.tables))?;
    Ok(pooling.outcome?)
}

/// Refuses a misspelt name.
fn check(Rename { of, from, .. }: &Rename, tables: &[TableNames]) -> Result<()> {
    let named = tables.iter().flat_map(|table| match of {
        NameKind::Method => &table.methods,
        NameKind::Site => &table.sites,
        NameKind::Structure => &table.structures,
    });
    let names: std::collections::BTreeSet<&str> = named.map(|named| named.usual.as_str()).collect();
    if !names.contains(from.as_str()) {
        bail!("there is no {} {from:?} to rename. Choose from: {}", of.noun(), Vec::from_iter(names).join(", "));
    }
    Ok(())
}
