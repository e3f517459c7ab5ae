//! The keys and attribute codes of Harvard-FairSeg's `.npz` files. The first key of each list is the current release's.

use super::npy::{Scalar, read_scalar};
use super::npz::Npz;
use crate::formats::FormatError;

pub const MASK_KEYS: [&str; 3] = ["disc_cup_mask", "disc_cup", "disc_cup_borders"];
pub const IMAGE_KEYS: [&str; 3] = ["slo_fundus", "fundus_slo", "fundus"];

const UNKNOWN: &str = "unknown";
const DAYS_PER_YEAR: f64 = 365.25;

/// Nobody is this many years old, and no patient of the set so few days.
const MAX_AGE_YEARS: f64 = 150.0;

/// Each attribute's keys, and the word for each of its codes.
fn columns(is_current: bool) -> [(&'static [&'static str], &'static [&'static str]); 6] {
    // Race 2 is White in the current release and Asian in the older one.
    let races: &[&str] =
        if is_current { &["Asian", "Black", "White"] } else { &["", "", "Asian", "Black", "", "", "", "White"] };
    [
        (&["race"], races),
        (&["gender"], &["Female", "Male"]),
        (&["ethnicity", "hispanic"], &["Non-Hispanic", "Hispanic"]),
        (&["language"], &["English", "Spanish", "Others"]),
        (&["maritalstatus"], &["Married or partnered", "Single", "Divorced", "Widowed", "Legally separated"]),
        (&["age"], &[]),
    ]
}

/// Every attribute's key and code in the current release, for a case of which only one column's value is known.
pub fn fairseg_codes(column: &str, value: &str) -> [(&'static str, i64); 6] {
    columns(true).map(|(keys, words)| {
        let is_known = keys.iter().any(|key| key.eq_ignore_ascii_case(column));
        let code = words.iter().position(|word| is_known && word.eq_ignore_ascii_case(value));
        (keys[0], code.map_or(-1, |code| code as i64))
    })
}

/// Nothing for a file that is not FairSeg's, whose codes could mean anything.
pub(super) fn attributes(npz: &Npz) -> Result<Vec<(String, String)>, FormatError> {
    if npz.find(&MASK_KEYS).or(npz.find(&IMAGE_KEYS)).is_none() {
        return Ok(Vec::new());
    }
    let is_current = npz.find(&[MASK_KEYS[0], IMAGE_KEYS[0]]).is_some();
    let mut attributes = Vec::new();
    for (keys, words) in columns(is_current) {
        let Some(member) = npz.find(keys) else { continue };
        let value = match read_scalar(member.open()?)? {
            None => continue,
            Some(Scalar::Text(text)) => text.trim_end_matches('\0').trim().into(),
            Some(Scalar::Number(code)) if code < 0.0 || !code.is_finite() => UNKNOWN.into(),
            Some(Scalar::Number(age)) if words.is_empty() => {
                ((if age > MAX_AGE_YEARS { age / DAYS_PER_YEAR } else { age }) as f32).to_string()
            }
            Some(Scalar::Number(code)) => match words.get(code as usize) {
                Some(&word) if !word.is_empty() && code.fract() == 0.0 => word.into(),
                _ => format!("code {code}"),
            },
        };
        attributes.push((keys[0].into(), value));
    }
    Ok(attributes)
}
