//! Which cases come from one patient. Two eyes of a patient are not independent evidence.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::cells::is_blank;
use super::columns::{Attribute, ColumnError, column};
use super::roles::{names_patients, numbers_patients};
use super::words::has_digit;

const SIDES: [&str; 6] = ["od", "os", "left", "right", "l", "r"];
/// Words that start the part of an id that tells one patient's images apart, when a number follows.
const REPEAT_WORDS: [&str; 8] = ["slice", "frame", "visit", "session", "ses", "run", "scan", "timepoint"];

/// How to tell which cases come from one patient.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum PatientSource {
    /// A column named like a patient's id or name, or else ids that differ only by eye, visit or slice.
    #[default]
    Auto,
    /// Every case is a different patient.
    None,
    /// The case id without its eye, visit or slice.
    Ids,
    /// The case id without the number at its end, as where `ct3_045` is a slice of `ct3`.
    Prefix,
    Column(String),
}

#[derive(Clone)]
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

/// `ct3_045` to `ct3`. An id with no other number stays whole.
fn without_last_number(id: &str) -> &str {
    let rest = id.trim_end_matches(|c: char| c.is_ascii_digit());
    if rest.len() < id.len() && has_digit(rest) { rest } else { id }
}

impl Patients {
    /// With `sites`, one id at two sites is two patients.
    pub fn find(
        ids: &[String],
        attributes: &[Attribute],
        source: &PatientSource,
        sites: Option<&Attribute>,
    ) -> Result<Self, ColumnError> {
        // The flag keeps a case with no patient apart from a patient of the same name.
        let names: Vec<(bool, String)> = match source {
            PatientSource::Auto => return Self::propose(ids, attributes, sites),
            PatientSource::None => ids.iter().map(|id| (false, id.clone())).collect(),
            PatientSource::Ids => ids.iter().map(|id| (false, patient_in_id(id))).collect(),
            PatientSource::Prefix => ids.iter().map(|id| (false, without_last_number(id).to_lowercase())).collect(),
            PatientSource::Column(name) => (column(attributes, name)?.cells.iter().zip(ids))
                .map(|(cell, id)| match cell.trim() {
                    cell if is_blank(cell) || cell == "-1" => (true, patient_in_id(id)),
                    cell => (false, cell.to_lowercase()),
                })
                .collect(),
        };
        let site = |case: usize| sites.map(|sites| sites.cells[case].to_lowercase());
        let keys: Vec<_> = names.into_iter().enumerate().map(|(case, name)| (site(case), name)).collect();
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

    fn propose(ids: &[String], attributes: &[Attribute], sites: Option<&Attribute>) -> Result<Self, ColumnError> {
        let mut columns: Vec<&Attribute> = attributes.iter().filter(|column| numbers_patients(&column.name)).collect();
        if columns.is_empty() {
            // Two patients may share a name, and an anonymiser gives them all one.
            let varies = |column: &Attribute| column.cells.iter().any(|cell| *cell != column.cells[0]);
            columns.extend(attributes.iter().filter(|column| names_patients(&column.name) && varies(column)));
        }
        let sources = columns.iter().map(|column| PatientSource::Column(column.name.clone()));
        for source in sources.chain([PatientSource::Ids]) {
            let patients = Self::find(ids, attributes, &source, sites)?;
            if patients.count < ids.len() {
                return Ok(patients);
            }
        }
        Self::find(ids, attributes, &PatientSource::None, sites)
    }

    /// Whether the cases of two patients share a value, given one for each case.
    pub fn share_a_value<'a>(&self, values: impl Iterator<Item = &'a str>) -> bool {
        let mut patient_of_value = HashMap::new();
        let mut filled = values.zip(&self.of_case).filter(|(value, _)| !is_blank(value));
        filled.any(|(value, patient)| *patient_of_value.entry(value).or_insert(patient) != patient)
    }

    /// Whether the ids of two patients differ only in a last number, as those of slices do.
    pub fn may_be_slices(&self, ids: &[String]) -> bool {
        let names_a_slice = |id: &String| ["slice", "frame"].iter().any(|word| id.to_lowercase().contains(word));
        // Pooling puts the site in front of an id.
        let prefixes = ids.iter().map(|id| {
            let own = id.rsplit('/').next().unwrap_or(id);
            &id[..id.len() - own.len() + without_last_number(own).len()]
        });
        self.count == ids.len() && (ids.iter().any(names_a_slice) || self.share_a_value(prefixes))
    }

    /// Splits cases that are sorted by patient.
    pub fn split<'a>(&'a self, cases: &'a [usize]) -> impl Iterator<Item = (u32, &'a [usize])> {
        cases.chunk_by(|&a, &b| self.of_case[a] == self.of_case[b]).map(|cases| (self.of_case[cases[0]], cases))
    }
}
