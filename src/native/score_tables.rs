//! Tables of per-case scores, as one study.

use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use super::{Disk, Input};
use crate::cases::TableFile;
use crate::files::list;
use crate::formats::table::{MAX_TABLE_BYTES, TableError};
use crate::formats::{FileKind, kind};
use crate::study::{Content, PoolOptions, Pooled, ScoreFiles, Sheet, TableNames, is_score_file_name, pool};
use crate::text::some_of;
use crate::{NameKind, Problem, Remedy, Rename};

/// nnU-Net's `dataset.json` lies in the run's folder, above `fold_0/validation`.
const FOLDERS_UP_TO_LABEL_NAMES: usize = 3;

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The files that an argument stands for: itself or a folder's tables, and any names for a summary's labels.
pub fn files_of(path: &Path) -> Vec<PathBuf> {
    let mut files = vec![path.to_path_buf()];
    if path.is_dir() {
        let is_visible =
            |found: &DirEntry| found.depth() == 0 || !found.file_name().to_string_lossy().starts_with(['.', '~']);
        let may_hold_scores = |name: &str| kind(name) == FileKind::Table || is_score_file_name(name);
        let found = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible);
        let paths = found.flatten().filter(|found| found.file_type().is_file()).map(DirEntry::into_path);
        files = paths.filter(|path| may_hold_scores(&with_slashes(path))).collect();
    }
    let summaries = files.iter().filter(|file| file.ends_with("summary.json"));
    let above = summaries.flat_map(|summary| summary.ancestors().skip(1).take(FOLDERS_UP_TO_LABEL_NAMES));
    let names: Vec<PathBuf> = above.map(|folder| folder.join("dataset.json")).filter(|path| path.is_file()).collect();
    for path in names {
        if !files.contains(&path) {
            files.push(path);
        }
    }
    files
}

/// Gives the paths of the files that hold scores.
fn add(argument: &Input, files: &mut ScoreFiles) -> Result<Vec<String>> {
    let mut with_scores = Vec::new();
    let on_disk = argument.on_disk().map(|path| files_of(path).into_iter().map(Input::Path).collect());
    for input in on_disk.unwrap_or_else(|| vec![argument.clone()]) {
        let (name, is_named) = (with_slashes(input.name()), input.name() == argument.name());
        if input.on_disk().is_some_and(|path| path.metadata().is_ok_and(|file| file.len() > MAX_TABLE_BYTES)) {
            return Err(TableError::TooLarge).context(name);
        }
        match files.add(&name, input.read()?)? {
            Content::Scores => with_scores.push(name),
            // Reading it as scores says what it lacks.
            Content::OtherTable(file) if is_named => _ = Sheet::read(&name, &file.table)?,
            Content::OtherJson if is_named => {
                bail!("{name}: it holds no per-case scores. Give nnU-Net's summary.json, or a table")
            }
            _ => {}
        }
    }
    ensure!(
        !argument.on_disk().is_some_and(Path::is_dir) || !with_scores.is_empty(),
        "{}: no file here holds per-case scores",
        argument.name().display()
    );
    Ok(with_scores)
}

pub fn read_case_tables(inputs: &[Input], disk: &mut Disk) -> Result<Vec<TableFile>> {
    let mut tables = Vec::new();
    for input in inputs {
        let listing = list(&disk.add_input(input)?, disk);
        if let Some(problem) = listing.problems.first() {
            bail!("{problem}");
        }
        ensure!(!listing.entries.is_empty(), "{}: there is no table here. Check the path", input.name().display());
        for entry in &listing.entries {
            tables.push(TableFile::read(entry, disk)?);
        }
    }
    Ok(tables)
}

/// An argument may come with its method's name, which `options` is given.
pub fn read_pooled(
    arguments: &[(Option<String>, Input)],
    case_tables: &[TableFile],
    options: &mut PoolOptions,
) -> Result<Pooled> {
    let (mut files, mut names) = (ScoreFiles::new(options.id_column.as_deref()), Vec::new());
    for (name, input) in arguments {
        names.extend(add(input, &mut files)?.into_iter().map(|path| (path, name.as_deref())));
    }
    let mut sheets = files.finish()?;
    // The first method is the baseline.
    sheets.sort_by_key(|sheet| names.iter().position(|(path, _)| path == sheet.path()));
    if names.iter().any(|(_, name)| name.is_some()) {
        // One table may be given twice, under two names.
        let take_name =
            |sheet: &Sheet| names.remove(names.iter().position(|(path, _)| path == sheet.path())?).1.map(String::from);
        options.method_names = sheets.iter().map(take_name).collect();
    }
    let pooling = pool(sheets, case_tables, options, false);
    options
        .renames
        .iter()
        .filter(|rename| rename.table.is_none())
        .try_for_each(|rename| check(rename, &pooling.tables))?;
    Ok(pooling.outcome?)
}

/// Asks about the cases that some method lacks, unless the options say what becomes of them.
pub fn check_matched(pooled: &Pooled, options: &PoolOptions) -> Result<(), Problem> {
    let (None, Some(first)) = (options.missing_as_zero, pooled.unmatched.first()) else { return Ok(()) };
    // A mistyped id leaves two cases unmatched, and the first may be the one that is spelled rightly.
    let others: BTreeSet<&String> =
        pooled.unmatched.iter().map(|case| &case.id).filter(|&id| *id != first.id).collect();
    let others =
        if others.is_empty() { String::new() } else { format!(". Also not in every table: {}", some_of(others)) };
    Err(Problem::new(format!("case {:?}: {}{others}", first.id, first.cause)).with_remedy(Remedy::Missing))
}

/// Refuses a misspelt name.
fn check(Rename { of, from, .. }: &Rename, tables: &[TableNames]) -> Result<()> {
    let named = tables.iter().flat_map(|table| match of {
        NameKind::Method => &table.methods,
        NameKind::Site => &table.sites,
        NameKind::Structure => &table.structures,
    });
    let names: BTreeSet<&str> = named.map(|named| named.usual.as_str()).collect();
    if !names.contains(from.as_str()) {
        bail!("there is no {} {from:?} to rename. Choose from: {}", of.noun(), Vec::from_iter(names).join(", "));
    }
    Ok(())
}
