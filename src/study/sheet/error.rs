//! Why a table of per-case scores cannot be read. The caller adds the path.

use crate::study::columns::FORMAT;

#[derive(Debug, thiserror::Error)]
pub enum SheetError {
    #[error("no column holds Dice, IoU, HD95 or ASSD. Name one `dice`")]
    NoScores,
    #[error("its columns of scores are empty. Fill them, or leave the table out")]
    NoValues,
    #[error("no column holds the case ids, as one named `id` would")]
    NoIds,
    #[error("a row has scores and no case id. Give it one")]
    BlankId,
    #[error("the format is {0:?}, and this version reads {FORMAT:?}. Use a newer segfair")]
    NewerFormat(String),
    #[error("the rows differ in {column}: {first} and {second}. Score all cases the same way")]
    MixedRows { column: &'static str, first: String, second: String },
    #[error("{column} is {cell:?}, which segfair does not know. Use {expected}")]
    UnknownConvention { column: &'static str, cell: String, expected: &'static str },
    #[error("the columns {0:?} and {1:?} hold the same score. Remove one")]
    SameColumn(String, String),
    #[error("case {id:?} has {cell:?} under {column}. It needs {expected}")]
    BadCell { id: String, column: String, cell: String, expected: &'static str },
    #[error("case {id:?} has {column} {first:?} in one row and {second:?} in another. Correct one of them")]
    TwoValues { id: String, column: String, first: String, second: String },
    #[error("a provenance cell was changed ({0}). Restore or empty it")]
    Provenance(#[from] serde_json::Error),
}
