//! The columns of a per-case table, ours and other tools'.

use serde::{Deserialize, Serialize};

use super::record::{FailedCase, InputHash};
use crate::metrics::Measure;
use crate::metrics::names::NamedMetric;

/// Every later release reads tables with this in their `format` column.
pub const FORMAT: &str = "segfair-scores/1";

/// The columns between the measures and the attributes.
pub const CONVENTION_COLUMNS: [&str; 7] =
    ["unit", "hd95_variant", "nsd_tolerance", "empty_masks", "synthetic", "format", "provenance"];

/// Marks an attribute whose own name would be taken for one of our columns.
pub const ATTRIBUTE_PREFIX: &str = "case:";

/// What the `provenance` cells hold between them, as JSON lists.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Provenance {
    Failed(FailedCase),
    Note(String),
    Input(InputHash),
    /// Each site has its own patient ids.
    PatientsBySite,
}

/// Our columns, before the attributes.
pub fn own_header() -> impl Iterator<Item = &'static str> {
    ["method", "id", "structure", "status"].into_iter().chain(Measure::ALL.map(Measure::name)).chain(CONVENTION_COLUMNS)
}

/// A heading's words, in lower case.
pub fn words(heading: &str) -> Vec<String> {
    heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// A column of one measure, such as `dice`, `HD95 (mm)` or `cup_dice`.
pub struct MeasureHeading {
    pub measure: Measure,
    /// The heading's other words: a structure, or for NSD a tolerance.
    pub rest: String,
    pub unit: Option<String>,
}

pub fn measure_heading(heading: &str) -> Option<MeasureHeading> {
    const FILLERS: [&str; 7] = ["score", "coefficient", "coeff", "coef", "index", "distance", "similarity"];
    let mut words = words(heading);
    let unit = words.pop_if(|word| ["mm", "px", "pixels"].contains(&word.as_str()));
    words.retain(|word| !FILLERS.contains(&word.as_str()));
    let named = |words: &[String]| {
        let letters = words.concat();
        let name = match letters.as_str() {
            // nnU-Net's counts of voxels.
            "nref" => "truthsize",
            "npred" => "predsize",
            other => NamedMetric::of_column(other).map_or(other, |metric| metric.name),
        };
        Measure::ALL.into_iter().find(|measure| measure.name().replace('_', "").eq_ignore_ascii_case(name))
    };
    (1..=words.len()).rev().find_map(|length| {
        let (front, back) = (words.split_at(length), words.split_at(words.len() - length));
        let (measure, rest) = named(front.0).map(|m| (m, front.1)).or_else(|| named(back.1).map(|m| (m, back.0)))?;
        Some(MeasureHeading { measure, rest: rest.join(" "), unit: unit.clone() })
    })
}
