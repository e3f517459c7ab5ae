//! What the names and cells of the cases' attributes mean, wherever they come from.

use super::Attribute;
use crate::formats::table::parse_number;

const UNKNOWN_WORDS: [&str; 11] = ["", "na", "n/a", "#n/a", "nan", "<na>", "null", "unknown", "missing", "?", "-"];
const PERSON_WORDS: [&str; 9] = ["patient", "subject", "participant", "person", "pid", "mrn", "pat", "subj", "pt"];
const ID_WORDS: [&str; 8] = ["", "id", "uid", "no", "nr", "num", "number", "code"];

/// Whether a cell stands for no value in any column. -1 does not count here, since that depends on the column.
pub fn is_blank(cell: &str) -> bool {
    UNKNOWN_WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell.trim()))
}

/// Whether two cells can describe one case.
pub fn agree(a: &str, b: &str) -> bool {
    let same_number = || parse_number(a).is_some_and(|a| parse_number(b) == Some(a));
    a == b || is_blank(a) || is_blank(b) || a.to_lowercase() == b.to_lowercase() || same_number()
}

fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase()
}

/// `patient`, `Patient ID` and `subject_no`, but not `patient_sex`.
pub fn names_a_patient(column: &str) -> bool {
    let name = letters(column);
    PERSON_WORDS.iter().any(|person| name.strip_prefix(person).is_some_and(|rest| ID_WORDS.contains(&rest)))
}

/// A column whose numbers label things, and so mean nothing in bins.
pub fn names_an_identifier(column: &str) -> bool {
    let last_word = column.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default().to_lowercase();
    names_a_patient(column) || column.ends_with("ID") || ["id", "uid", "index"].contains(&last_word.as_str())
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
