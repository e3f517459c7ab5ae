//! Which cases come from one patient. Two eyes of a patient are not independent evidence.

use super::AnalysisError;
use super::options::PatientSource;
use crate::scores::Attribute;
use crate::scores::attributes::{is_blank, names_a_patient};

const SIDES: [&str; 6] = ["od", "os", "left", "right", "l", "r"];
/// Words that start the part of an id that tells one patient's images apart, when a number follows.
const REPEAT_WORDS: [&str; 8] = ["slice", "frame", "visit", "session", "ses", "run", "scan", "timepoint"];

pub struct Patients {
    /// Never `Auto`.
    pub source: PatientSource,
    /// Numbered in name order, so that the order of the rows does not change which patients are drawn.
    pub of_case: Vec<u32>,
    pub count: usize,
}

/// `RET002OD` to `ret002`, `17_left` to `17`, `sub-01_ses-2` to `sub-01`.
fn patient_in_id(id: &str) -> String {
    let id = id.to_ascii_lowercase();
    let has_digit = |text: &str| text.bytes().any(|byte| byte.is_ascii_digit());
    let is_separator = |c: char| !c.is_alphanumeric();
    let repeat_start = (REPEAT_WORDS.iter())
        .flat_map(|word| id.match_indices(word))
        .filter(|&(at, word)| {
            has_digit(&id[..at])
                && !id[..at].ends_with(char::is_alphabetic)
                && id[at + word.len()..].trim_start_matches(is_separator).starts_with(|c: char| c.is_ascii_digit())
        })
        .map(|(at, _)| at)
        .min();
    let stem = id[..repeat_start.unwrap_or(id.len())].trim_end_matches(is_separator);
    let without_side = (SIDES.iter())
        .filter_map(|side| stem.strip_suffix(side))
        .find(|rest| has_digit(rest) && !rest.ends_with(char::is_alphabetic));
    without_side.unwrap_or(stem).trim_end_matches(is_separator).into()
}

impl Patients {
    pub fn find(ids: &[String], attributes: &[Attribute], source: &PatientSource) -> Result<Self, AnalysisError> {
        // The flag keeps a case with no patient apart from a patient of the same name.
        let keys: Vec<(bool, String)> = match source {
            PatientSource::Auto => return Self::propose(ids, attributes),
            PatientSource::None => ids.iter().map(|id| (false, id.clone())).collect(),
            PatientSource::Ids => ids.iter().map(|id| (false, patient_in_id(id))).collect(),
            PatientSource::Column(name) => (super::column(attributes, name)?.cells.iter().zip(ids))
                .map(|(cell, id)| match cell.trim() {
                    cell if is_blank(cell) || cell == "-1" => (true, id.clone()),
                    cell => (false, cell.to_lowercase()),
                })
                .collect(),
        };
        let mut order: Vec<usize> = (0..keys.len()).collect();
        order.sort_by_key(|&case| &keys[case]);
        let mut of_case = vec![0; keys.len()];
        let mut count = 0;
        for cases in order.chunk_by(|&a, &b| keys[a] == keys[b]) {
            cases.iter().for_each(|&case| of_case[case] = count as u32);
            count += 1;
        }
        Ok(Self { source: source.clone(), of_case, count })
    }

    fn propose(ids: &[String], attributes: &[Attribute]) -> Result<Self, AnalysisError> {
        let columns = attributes.iter().filter(|attribute| names_a_patient(&attribute.name));
        for source in columns.map(|column| PatientSource::Column(column.name.clone())).chain([PatientSource::Ids]) {
            let patients = Self::find(ids, attributes, &source)?;
            if patients.count < ids.len() {
                return Ok(patients);
            }
        }
        Self::find(ids, attributes, &PatientSource::None)
    }

    /// Splits cases that are sorted by patient.
    pub fn split<'a>(&'a self, cases: &'a [usize]) -> impl Iterator<Item = (u32, &'a [usize])> {
        cases.chunk_by(|&a, &b| self.of_case[a] == self.of_case[b]).map(|cases| (self.of_case[cases[0]], cases))
    }
}
