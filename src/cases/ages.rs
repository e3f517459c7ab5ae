//! Ages with a unit, as DICOM writes them (`045Y`, `018M`) or people do (`45 years`).

use super::words::words;
use crate::formats::table::parse_number;

const UNITS_IN_A_YEAR: [(&str, f64); 4] = [
    ("y yr yrs year years yo y/o", 1.0),
    ("m mo mos month months", 12.0),
    ("w wk wks week weeks", 365.25 / 7.0),
    ("d day days", 365.25),
];

/// Of a text in lower case. Three decimals tell one day from the next.
pub fn in_years(text: &str) -> Option<f64> {
    let (count, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let (_, in_a_year) = UNITS_IN_A_YEAR.iter().find(|(names, _)| names.split(' ').any(|name| name == unit))?;
    Some((parse_number(count)? / in_a_year * 1e3).round() / 1e3)
}

/// Whether a column's texts are ages. Elsewhere `3D` is a sequence, `6M` a visit, and `45M` beside `50F` a man.
pub fn are_ages<'a>(heading: &str, mut texts: impl Iterator<Item = &'a str> + Clone) -> bool {
    let is_dicom = |text: &str| matches!(text.as_bytes(), [b'0', b'0'..=b'9', b'0'..=b'9', b'y' | b'm' | b'w' | b'd']);
    let has_sex = |text: &str| text.strip_suffix('f').is_some_and(|age| parse_number(age).is_some());
    (words(heading).iter().any(|word| word == "age") || texts.clone().any(is_dicom)) && !texts.any(has_sex)
}
