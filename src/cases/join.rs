//! Joins a case table to the ids of the cases.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::cells::is_spreadsheet_error;
use super::columns::Attribute;
use super::ids::{IdMatch, IdMatcher, Sharing};
use crate::formats::table::Table;
use crate::problem::{Problem, Remedy};
use crate::text::{counted, some_of};

/// The caller adds the table's path.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum JoinError {
    #[error("no column matches the case ids, such as {0:?}. Add a column of ids or file names")]
    NoIdColumn(String),
    #[error("there is no column {0:?}")]
    UnknownColumn(String, Vec<String>),
    #[error("the columns {0:?} and {1:?} both match the case ids, in different ways")]
    TwoIdColumns(String, String),
    #[error("the id {id:?} has two rows that differ in {column:?}. Keep one of them")]
    ConflictingRows { id: String, column: String },
    #[error("the case {id:?} cannot be matched to one row: it resembles {resembled}. Spell the ids as the files do")]
    AmbiguousId { id: String, resembled: String },
}

impl From<JoinError> for Problem {
    fn from(error: JoinError) -> Self {
        Self::new(&error).with_remedy(match error {
            JoinError::NoIdColumn(_) => Some(Remedy::Table),
            JoinError::UnknownColumn(_, options) => Some(Remedy::IdColumn { options }),
            JoinError::TwoIdColumns(first, second) => Some(Remedy::IdColumn { options: vec![first, second] }),
            JoinError::ConflictingRows { .. } | JoinError::AmbiguousId { .. } => None,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Joined {
    /// Every column but the ids, with one cell per case.
    pub attributes: Vec<Attribute>,
    pub id_column: String,
    pub matched_count: usize,
    pub notes: Vec<String>,
}

/// One column's claim to be the ids.
struct Candidate<'a> {
    column: usize,
    distinct: Vec<&'a str>,
    /// The first row of each distinct cell.
    rows: Vec<usize>,
    matches: Vec<IdMatch>,
}

impl Candidate<'_> {
    fn row_of_case(&self) -> impl Iterator<Item = Option<usize>> + '_ {
        self.matches.iter().map(|found| found.index().map(|index| self.rows[index]))
    }
}

/// The id column is the one that matches the most cases, unless it is given.
pub fn join(table: &Table, case_ids: &[String], id_column: Option<&str>) -> Result<Joined, JoinError> {
    let matcher = IdMatcher::new(case_ids.iter().map(String::as_str));
    let columns: Vec<usize> = match id_column {
        None => (0..table.header.len()).collect(),
        Some(name) => vec![
            (table.header.iter().position(|header| header.eq_ignore_ascii_case(name)))
                .ok_or_else(|| JoinError::UnknownColumn(name.into(), table.header.clone()))?,
        ],
    };
    let mut ranked: Vec<_> = (columns.into_iter())
        .map(|column| candidate(table, column, &matcher))
        .map(|candidate| (rank(table, &candidate), candidate))
        .filter(|((found, ..), _)| *found > 0)
        .collect();
    ranked.sort_by_key(|(rank, _)| Reverse(*rank));
    let Some(((best_rank, best), rivals)) = ranked.split_first() else {
        return Err(JoinError::NoIdColumn(case_ids.first().cloned().unwrap_or_default()));
    };
    let id_column = table.header[best.column].clone();
    // A row number can match as many cases as a column named `id` does, and better where the table lacks a few.
    let is_rival = |rank: &Rank| rank == best_rank || (rank.1 && !best_rank.1 && 2 * rank.0 > best_rank.0);
    let disagrees = |rival: &Candidate| {
        rival.row_of_case().zip(best.row_of_case()).any(|(a, b)| a.zip(b).is_some_and(|(a, b)| a != b))
    };
    if let Some((_, rival)) = rivals.iter().find(|(rank, rival)| is_rival(rank) && disagrees(rival)) {
        return Err(JoinError::TwoIdColumns(id_column, table.header[rival.column].clone()));
    }
    refuse_conflicts(table, best, case_ids)?;

    let attribute = |(column, name): (usize, &String)| Attribute {
        name: name.clone(),
        cells: best
            .row_of_case()
            .map(|row| row.map_or_else(String::new, |row| table.rows[row][column].into()))
            .collect(),
    };
    let attributes = table.header.iter().enumerate().filter(|&(column, _)| column != best.column).map(attribute);
    let mut attributes: Vec<Attribute> = attributes.collect();
    let mut notes = notes(best, case_ids);
    notes.extend(attributes.iter_mut().filter_map(clear_errors));
    let matched_count = best.row_of_case().flatten().count();
    Ok(Joined { attributes, id_column, matched_count, notes })
}

fn candidate<'a>(table: &'a Table, column: usize, matcher: &IdMatcher) -> Candidate<'a> {
    let mut seen = HashSet::new();
    let cells = table.rows.iter().map(|row| &row[column]).zip(0..);
    let (distinct, rows): (Vec<&str>, Vec<usize>) =
        cells.filter(|&(cell, _)| !cell.is_empty() && seen.insert(cell)).unzip();
    Candidate { column, matches: matcher.find(&distinct, Sharing::BetweenSides), distinct, rows }
}

/// How well the cases are found, whether the header says so, distinct cells, and exact matches.
type Rank = (usize, bool, usize, usize);

fn rank(table: &Table, candidate: &Candidate) -> Rank {
    let header = table.header[candidate.column].to_lowercase();
    let is_named = header.ends_with("id") || ["file", "case", "image", "name"].iter().any(|word| header.contains(word));
    let count = |wanted: fn(&IdMatch) -> bool| candidate.matches.iter().filter(|found| wanted(found)).count();
    let found = count(|found| *found != IdMatch::None);
    // An age or a code matches a numbered case here and there by chance, and repeats.
    let is_plausible = is_named || 2 * candidate.distinct.len() > table.rows.len() || found == candidate.matches.len();
    // A site or a row number may start every id, so a start counts for half. With rows that contradict each other, it
    // only serves to say so.
    let leading = count(|found| matches!(found, IdMatch::Leading(_)));
    let leading_weight = match leading > 0 && conflict(table, candidate).is_some() {
        true => usize::from(is_named),
        false => leading,
    };
    (
        if is_plausible { 2 * (found - leading) + leading_weight } else { 0 },
        is_named,
        candidate.distinct.len(),
        count(|found| matches!(found, IdMatch::Exact(_))),
    )
}

fn refuse_conflicts(table: &Table, ids: &Candidate, case_ids: &[String]) -> Result<(), JoinError> {
    for (id, found) in case_ids.iter().zip(&ids.matches) {
        if let IdMatch::Ambiguous(candidates) = found {
            let rows = some_of(candidates.iter().map(|&index| format!("{:?}", ids.distinct[index])));
            let wants_same = |other: &IdMatch| match other {
                IdMatch::Ambiguous(theirs) => theirs.contains(&candidates[0]),
                other => other.index() == Some(candidates[0]),
            };
            let rival = case_ids.iter().zip(&ids.matches).find(|&(other, found)| other != id && wants_same(found));
            let resembled = match rival.filter(|_| candidates.len() == 1) {
                Some((rival, _)) => format!("{rows}, and so does the case {rival:?}"),
                None => rows,
            };
            return Err(JoinError::AmbiguousId { id: id.clone(), resembled });
        }
    }
    conflict(table, ids).map_or(Ok(()), Err)
}

/// Two rows of one id that differ, if a case needs them.
fn conflict(table: &Table, ids: &Candidate) -> Option<JoinError> {
    let used: HashMap<&str, usize> =
        ids.row_of_case().flatten().map(|row| (&table.rows[row][ids.column], row)).collect();
    for row in &table.rows {
        let Some(&first) = used.get(&row[ids.column]) else { continue };
        let differs = |&column: &usize| !row[column].eq_ignore_ascii_case(&table.rows[first][column]);
        if let Some(column) = (0..row.len()).find(differs) {
            return Some(JoinError::ConflictingRows {
                id: row[ids.column].into(),
                column: table.header[column].clone(),
            });
        }
    }
    None
}

/// Empties the cells in which a formula failed, and says so.
fn clear_errors(column: &mut Attribute) -> Option<String> {
    let errors = column.cells.iter_mut().filter(|cell| is_spreadsheet_error(cell));
    let errors: Vec<String> = errors.map(std::mem::take).collect();
    let (first, cases) = (errors.first()?, counted(errors.len(), "case"));
    Some(format!("{} has an error such as {first} for {cases}, which counts as unknown.", column.name))
}

fn notes(ids: &Candidate, case_ids: &[String]) -> Vec<String> {
    let cases = || case_ids.iter().zip(&ids.matches);
    let loose = cases().find_map(|(id, found)| match *found {
        IdMatch::Loose(index) => Some(format!(
            "The table spells ids differently: its {:?} is taken as the case {id:?}.",
            ids.distinct[index]
        )),
        IdMatch::Leading(index) => {
            Some(format!("The row {:?} serves each case whose id starts with it, such as {id:?}.", ids.distinct[index]))
        }
        _ => None,
    });
    let lacking: Vec<&String> = cases().filter(|(_, found)| **found == IdMatch::None).map(|(id, _)| id).collect();
    let lacking_count = lacking.len();
    let unknown = (!lacking.is_empty()).then(|| {
        format!(
            "The table has no row for {}, whose attributes count as unknown: {}.",
            counted(lacking.len(), "case"),
            some_of(lacking)
        )
    });
    // A table of a whole data set has many rows to spare. A few are more likely the lacking ones, mistyped.
    let used: HashSet<usize> = ids.matches.iter().filter_map(IdMatch::index).collect();
    let strays: Vec<&str> =
        (0..ids.distinct.len()).filter(|row| !used.contains(row)).map(|row| ids.distinct[row]).collect();
    let strays =
        (1..=lacking_count).contains(&strays.len()).then(|| format!("No case has its id {}.", some_of(strays)));
    loose.into_iter().chain(unknown).chain(strays).collect()
}
