//! Decides which of the given tables describe the cases, and merges their columns.

use xxhash_rust::xxh3::xxh3_64;

use super::attributes::{JoinError, Joined, join};
use super::wording::some_of;
use super::{Choices, Plan, TableChoice, TableSummary, Topic};
use crate::files::{Entry, Store};
use crate::formats::table::{MAX_TABLE_BYTES, Table, read_table};
use crate::scores::attributes::{agree, is_blank};
use crate::scores::{Attribute, InputHash, PoolOptions, Study, is_score_table, pool};

/// Some data sets keep a table in every case's folder.
const MAX_TABLES: usize = 32;

fn read_entry(entry: &Entry, store: &dyn Store) -> Result<(Table, u64), String> {
    if entry.size_bytes(store).map_err(|problem| problem.to_string())? > MAX_TABLE_BYTES {
        return Err(format!("{}: it is past the limit of {} MiB for a table", entry.path, MAX_TABLE_BYTES >> 20));
    }
    let bytes = entry.read(store).map_err(|problem| problem.to_string())?;
    let table = read_table(&entry.path, &bytes).map_err(|error| format!("{}: {error}", entry.path))?;
    Ok((table, xxh3_64(&bytes)))
}

/// The attributes, with a cell for each case, and the hash of the tables they come from.
pub fn join_tables(
    tables: &[Entry],
    case_ids: &[String],
    are_stacked: bool,
    choices: &Choices,
    store: &dyn Store,
    plan: &mut Plan,
) -> (Vec<Attribute>, Option<InputHash>) {
    let mut tables: Vec<&Entry> = tables.iter().collect();
    if tables.len() > MAX_TABLES {
        plan.notes
            .push(format!("Of {} tables, only the {MAX_TABLES} nearest the top folder were looked at.", tables.len()));
        tables.sort_by_key(|table| table.path.matches('/').count());
        tables.truncate(MAX_TABLES);
    }
    let (mut attributes, mut hashes, mut strangers) = (Vec::new(), Vec::new(), Vec::new());
    for entry in tables {
        let path = &entry.path;
        let choice = choices.table(path);
        let mut summary = TableSummary {
            path: path.clone(),
            columns: Vec::new(),
            is_used: choice.is_none_or(|choice| choice.is_used),
            id_column: None,
            matched_count: 0,
        };
        match read_entry(entry, store) {
            Ok((table, _)) if !summary.is_used => summary.columns = table.header,
            Err(_) if !summary.is_used => {}
            Err(message) if choice.is_some() => plan.obstacles.push(message),
            Err(message) => strangers.push((path, message)),
            Ok((table, hash)) => {
                match join(&table, case_ids, choice.and_then(|choice| choice.id_column.as_deref())) {
                    Err(error @ JoinError::NoIdColumn(_)) if choice.is_none() => {
                        strangers.push((path, format!("{path}: {error}")))
                    }
                    Err(error) => plan.obstacles.push(format!("{path}: {error}")),
                    // Rows counted from 1 would otherwise match a stack counted from 0, each one case off.
                    Ok(joined) if are_stacked && joined.matched_count < case_ids.len() => {
                        plan.obstacles.push(format!(
                            "{path}: a stack's cases count from 0, and each needs a row. Give the ids as {:?}",
                            case_ids[0]
                        ));
                    }
                    Ok(Joined { attributes: columns, id_column, matched_count, notes }) => {
                        (summary.id_column, summary.matched_count) = (Some(id_column), matched_count);
                        plan.notes.extend(notes.into_iter().map(|note| format!("{}: {note}", entry.name())));
                        plan.obstacles.extend(
                            merge(&mut attributes, columns, case_ids).err().map(|cause| format!("{path}: {cause}")),
                        );
                        hashes.push(hash);
                    }
                }
                summary.columns = table.header;
            }
        }
        plan.tables.push(summary);
    }
    for (path, message) in strangers {
        // Beside a table that fits, another is just a file that came along.
        if hashes.is_empty() {
            plan.ask(Topic::Table, format!("{message}. The table is left out"), "another table to --cases");
            plan.confirmed.tables.push(TableChoice { path: path.clone(), is_used: false, id_column: None });
        } else {
            plan.notes.push(format!("{message}. The table is left out."));
        }
        plan.tables.iter_mut().filter(|table| table.path == *path).for_each(|table| table.is_used = false);
    }
    let hash = format!("{:016x}", hashes.iter().fold(0_u64, |sum, &hash| sum.wrapping_add(hash)));
    (
        attributes,
        (!hashes.is_empty()).then(|| InputHash { input: "cases".into(), file_count: hashes.len() as u32, hash }),
    )
}

/// `None` if no table holds per-case scores.
pub fn pool_tables(tables: &[Entry], options: &PoolOptions, store: &dyn Store) -> Result<Option<Study>, String> {
    let (mut score_tables, mut case_tables) = (Vec::new(), Vec::new());
    for entry in tables {
        let (table, _) = read_entry(entry, store)?;
        if is_score_table(&table) {
            score_tables.push((entry.path.clone(), table))
        } else {
            case_tables.push(entry.clone())
        }
    }
    if score_tables.is_empty() {
        return Ok(None);
    }
    let mut study = pool(&score_tables, options).map_err(|error| error.to_string())?.study;
    add_case_tables(&mut study, &case_tables, &Choices::default(), store)?;
    Ok(Some(study))
}

/// Merges the tables' columns with those that a study already has.
pub fn add_case_tables(
    study: &mut Study,
    tables: &[Entry],
    choices: &Choices,
    store: &dyn Store,
) -> Result<(), String> {
    let mut plan = Plan::default();
    let (columns, hash) = join_tables(tables, &study.case_ids, false, choices, store, &mut plan);
    if let Some(cause) = plan.obstacles.into_iter().next() {
        return Err(cause);
    }
    let paths = plan.tables.iter().filter(|table| table.is_used).map(|table| &table.path);
    merge(&mut study.attributes, columns, &study.case_ids).map_err(|cause| format!("{}: {cause}", some_of(paths)))?;
    study.notes.extend(plan.notes.into_iter().chain(plan.questions.into_iter().map(|question| question.text)));
    study.input_hashes.extend(hash);
    Ok(())
}

/// Columns of one name fill each other's gaps, as when each site has a table.
pub fn merge(attributes: &mut Vec<Attribute>, columns: Vec<Attribute>, case_ids: &[String]) -> Result<(), String> {
    for column in columns {
        let Some(earlier) = attributes.iter_mut().find(|earlier| earlier.name.eq_ignore_ascii_case(&column.name))
        else {
            attributes.push(column);
            continue;
        };
        for ((known, cell), id) in earlier.cells.iter_mut().zip(column.cells).zip(case_ids) {
            if is_blank(known) && !cell.is_empty() {
                *known = cell;
            } else if !agree(known, &cell) {
                return Err(format!(
                    "another table gives the case {id:?} another {:?}. Leave one of them out",
                    column.name
                ));
            }
        }
    }
    Ok(())
}
