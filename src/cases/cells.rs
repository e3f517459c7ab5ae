//! What the cells of the cases' attributes mean, wherever they come from.

use crate::formats::table::parse_number;

const UNKNOWN_WORDS: [&str; 12] =
    ["", "na", "n/a", "#n/a", "#nv", "nan", "<na>", "null", "unknown", "missing", "?", "-"];

/// `#VALUE!` or `#NAME?`, in any of Excel's languages.
pub fn is_spreadsheet_error(cell: &str) -> bool {
    cell.starts_with('#') && cell.ends_with(['!', '?']) && cell.contains(char::is_alphabetic) && !cell.contains(' ')
}

/// Whether a cell stands for no value in any column. -1 does not count here, since that depends on the column.
pub fn is_blank(cell: &str) -> bool {
    UNKNOWN_WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell.trim())) || is_spreadsheet_error(cell.trim())
}

/// Whether two cells can describe one case.
pub fn agree(a: &str, b: &str) -> bool {
    let same_number = || parse_number(a).is_some_and(|a| parse_number(b) == Some(a));
    a == b || is_blank(a) || is_blank(b) || a.to_lowercase() == b.to_lowercase() || same_number()
}
