//! The columns that describe the cases: finding them by name, and merging those of several tables.

use serde::{Deserialize, Serialize};

use super::cells::{agree, is_blank};
use crate::problem::{Problem, Remedy};

/// A column of the case table, as text, with one cell per case. The cell is empty for a case the table lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Attribute {
    pub name: String,
    pub cells: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum ColumnError {
    #[error("there is no column {0:?}, because no case table was given. Add one")]
    NoCaseTable(String),
    #[error("the case table has no column {name:?}. Choose from: {}", .columns.join(", "))]
    NoSuchColumn { name: String, columns: Vec<String> },
}

impl From<ColumnError> for Problem {
    fn from(error: ColumnError) -> Self {
        Self::new(error)
    }
}

/// Finds a column by its exact name, or else without regard to case.
pub fn column<'a>(attributes: &'a [Attribute], name: &str) -> Result<&'a Attribute, ColumnError> {
    let columns = || attributes.iter();
    let folded = name.trim().to_lowercase();
    let found = columns().find(|c| c.name == name).or_else(|| columns().find(|c| c.name.to_lowercase() == folded));
    found.ok_or_else(|| match attributes.len() {
        0 => ColumnError::NoCaseTable(name.into()),
        _ => ColumnError::NoSuchColumn { name: name.into(), columns: columns().map(|c| c.name.clone()).collect() },
    })
}

/// The columns of an intersection such as `race+sex`, unless one column has that name.
pub fn intersected<Found, Error>(name: &str, find: impl Fn(&str) -> Result<Found, Error>) -> Result<Vec<Found>, Error> {
    find(name).map(|whole| vec![whole]).or_else(|_| name.split('+').map(find).collect())
}

/// Where among these headings the cases' site is.
pub fn site_column<'a>(mut headings: impl Iterator<Item = &'a String>) -> Option<usize> {
    headings.position(|heading| heading.eq_ignore_ascii_case("site"))
}

/// Columns of one name fill each other's gaps, as when each site has a table. They may not contradict each other.
pub fn merge(attributes: &mut Vec<Attribute>, columns: Vec<Attribute>, case_ids: &[String]) -> Result<(), Problem> {
    for column in columns {
        let same_name = |earlier: &&mut Attribute| earlier.name.to_lowercase() == column.name.to_lowercase();
        let Some(earlier) = attributes.iter_mut().find(same_name) else {
            attributes.push(column);
            continue;
        };
        for ((known, cell), id) in earlier.cells.iter_mut().zip(column.cells).zip(case_ids) {
            if is_blank(known) && !cell.is_empty() {
                *known = cell;
            } else if !agree(known, &cell) {
                let name = &column.name;
                let cause = format!("another table gives the case {id:?} another {name:?}: {known:?}, not {cell:?}");
                return Err(Problem::new(cause).with_remedy(Remedy::Table));
            }
        }
    }
    Ok(())
}

/// Adds the names and values that the cases' own files hold, as columns. A column that is there already stays as it is.
pub fn add_from_files<'a>(
    attributes: &mut Vec<Attribute>,
    cases: impl ExactSizeIterator<Item = &'a [(String, String)]>,
) {
    let (earlier_count, case_count) = (attributes.len(), cases.len());
    for (case, values) in cases.enumerate() {
        for (name, value) in values {
            let column = attributes.iter().take_while(|column| !column.name.eq_ignore_ascii_case(name)).count();
            if column == attributes.len() {
                attributes.push(Attribute { name: name.clone(), cells: vec![String::new(); case_count] });
            }
            if column >= earlier_count {
                attributes[column].cells[case].clone_from(value);
            }
        }
    }
}
