//! Decides which of the given tables describe the cases, and merges their columns.

use super::plan::TableSummary;
use super::{Choices, Plan, TableChoice};
use crate::cases::join::{JoinError, Joined, join};
use crate::cases::{Attribute, TableFile, merge};
use crate::files::{Entry, Store};
use crate::problem::{Problem, Remedy};
use crate::study::InputHash;

/// Some data sets keep a table in every case's folder.
const MAX_TABLES: usize = 32;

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
    let (mut attributes, mut hashes, mut unrelated) = (Vec::new(), Vec::new(), Vec::new());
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
        match TableFile::read(entry, store) {
            Ok(TableFile { table, .. }) if !summary.is_used => summary.columns = table.header,
            Err(_) if !summary.is_used => {}
            Err(problem) if choice.is_some() => plan.obstacles.push(problem),
            Err(problem) => unrelated.push((path, problem)),
            Ok(TableFile { table, hash, .. }) => {
                match join(&table, case_ids, choice.and_then(|choice| choice.id_column.as_deref())) {
                    Err(error @ JoinError::NoIdColumn(_)) if choice.is_none() => {
                        unrelated.push((path, Problem::from(error).in_file(path)))
                    }
                    Err(error) => plan.obstacles.push(Problem::from(error).in_file(path)),
                    // Rows counted from 1 would otherwise match a stack counted from 0, each one case off.
                    Ok(joined) if are_stacked && joined.matched_count < case_ids.len() => {
                        let cause = format!(
                            "a stack's cases count from 0, and each needs a row. Give the ids as {:?}",
                            case_ids[0]
                        );
                        plan.obstacles.push(Problem::new(cause).in_file(path));
                    }
                    Ok(Joined { attributes: columns, id_column, matched_count, notes }) => {
                        (summary.id_column, summary.matched_count) = (Some(id_column), matched_count);
                        plan.notes.extend(notes.into_iter().map(|note| format!("{}: {note}", entry.name())));
                        plan.obstacles.extend(
                            merge(&mut attributes, columns, case_ids).err().map(|problem| problem.in_file(path)),
                        );
                        hashes.push(hash);
                    }
                }
                summary.columns = table.header;
            }
        }
        plan.tables.push(summary);
    }
    for (path, problem) in unrelated {
        // Beside a table that fits, another is just a file that came along.
        if hashes.is_empty() {
            plan.questions.push(problem.with_remedy(Remedy::Table));
            plan.confirmed.tables.push(TableChoice { path: path.clone(), is_used: false, id_column: None });
        } else {
            plan.notes.push(format!("{problem}. The table is left out."));
        }
        plan.tables.iter_mut().filter(|table| table.path == *path).for_each(|table| table.is_used = false);
    }
    (attributes, InputHash::of_case_tables(&hashes))
}
