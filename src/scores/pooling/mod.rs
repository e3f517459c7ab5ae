//! Tables of per-case scores, from any number of methods and sites, as one study.

mod filling;
mod measures;
mod placing;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use self::filling::fill;
use self::measures::{keep_shared_measures, shared};
use self::placing::{attributes, place};
use super::columns::Provenance;
use super::sheet::{Sheet, SheetError};
use super::{FailedCase, Study};
use crate::formats::table::Table;

/// Methods times cases times structures.
const MAX_SCORES: u64 = 4_000_000;

#[derive(Debug, thiserror::Error)]
pub enum PoolError {
    #[error("{path}: {cause}")]
    Sheet { path: String, cause: SheetError },
    #[error(
        "{first} has {convention} {first_value} and {second} has {second_value}, so they cannot be pooled. Score both the same way"
    )]
    Mixed { convention: &'static str, first: String, first_value: String, second: String, second_value: String },
    #[error(
        "{path}: case {id:?} has two rows for {structure} and {method}. Remove one, or tell them apart in a `method`, `structure` or `site` column"
    )]
    RepeatedRow { path: String, id: String, method: String, structure: String },
    #[error(
        "{first} and {second} both score case {id:?} for {method}. Give each file once, name the methods apart, or add a `site` column if these are different patients"
    )]
    RepeatedCase { first: String, second: String, id: String, method: String },
    #[error(
        "{path}: case {id:?} has {name} {second:?} here and {first:?} elsewhere. Correct one, or add a `site` column if these are different patients"
    )]
    Attributes { path: String, id: String, name: String, first: String, second: String },
    #[error("no case is scored by all of {}. Give one method the same name in every table, and one case the same id", .0.join(", "))]
    NoCommonCase(Vec<String>),
    #[error("the tables hold no scores. Give one with a row for each case")]
    Empty,
    #[error(
        "{0} methods, {1} cases and {2} structures are past the limit of {MAX_SCORES} scores. Pool fewer at a time"
    )]
    TooLarge(usize, usize, usize),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(default)]
pub struct PoolOptions {
    /// For each table, a name for its method.
    pub method_names: Vec<Option<String>>,
    /// Each table is a site with its own case and patient ids.
    pub separate_sites: bool,
    /// A case that a method lacks is scored as missed. Otherwise it is left out for every method.
    pub missing_as_zero: bool,
}

pub struct Pooled {
    pub study: Study,
    /// Those of the study's failed cases that [`PoolOptions::missing_as_zero`] decided. The others failed when the
    /// tables were made.
    pub unmatched: Vec<FailedCase>,
}

/// Each table comes with its path.
pub fn pool(tables: &[(String, Table)], options: &PoolOptions) -> Result<Pooled, PoolError> {
    let mut sheets = Vec::new();
    for (path, table) in tables {
        sheets.push(Sheet::read(path, table).map_err(|cause| PoolError::Sheet { path: path.clone(), cause })?);
    }
    let mut study = Study {
        methods: Vec::new(),
        case_ids: Vec::new(),
        structures: Vec::new(),
        scores: Vec::new(),
        attributes: Vec::new(),
        unit: shared(&sheets, "distances in", |sheet| sheet.unit, |unit| unit.name().into())?,
        nsd_tolerance: shared(
            &sheets,
            "NSD tolerance",
            |sheet| sheet.nsd_tolerance,
            |tolerance| tolerance.to_string(),
        )?,
        failed_cases: Vec::new(),
        notes: Vec::new(),
        input_hashes: Vec::new(),
        synthetic: sheets.iter().any(|sheet| sheet.synthetic),
    };
    for item in sheets.iter_mut().flat_map(|sheet| sheet.provenance.drain(..)) {
        match item {
            Provenance::Failed(case) => study.failed_cases.push(case),
            Provenance::Note(note) => study.notes.push(note),
            Provenance::Input(hash) => study.input_hashes.push(hash),
        }
    }
    keep_shared_measures(&mut sheets, &mut study)?;
    let placed = place(&sheets, options, &mut study)?;
    study.attributes = attributes(&sheets, &placed, study.case_ids.len())?;
    let failed_before = study.failed_cases.len();
    fill(&sheets, &placed, options, &mut study)?;
    Ok(Pooled { unmatched: study.failed_cases[failed_before..].to_vec(), study })
}
