//! The columns of a per-case table, ours and other tools'.

use serde::{Deserialize, Serialize};

use super::{FailedCase, InputHash, Measures};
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
#[serde(rename_all = "lowercase")]
pub enum Provenance {
    Failed(FailedCase),
    Note(String),
    Input(InputHash),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// From 0 to 1, and 0 for a failure.
    Overlap,
    /// From 0 to 1, and 0 / 0 for some failures.
    Rate,
    Distance,
    /// Describes a mask and scores nothing.
    Descriptive,
}

pub struct MeasureColumn {
    pub name: &'static str,
    pub kind: Kind,
    pub field: fn(&mut Measures) -> &mut Option<f64>,
}

const fn measure(name: &'static str, kind: Kind, field: fn(&mut Measures) -> &mut Option<f64>) -> MeasureColumn {
    MeasureColumn { name, kind, field }
}

/// In the order that we write them.
pub const MEASURES: [MeasureColumn; 18] = [
    measure("dice", Kind::Overlap, |m| &mut m.dice),
    measure("iou", Kind::Overlap, |m| &mut m.iou),
    measure("hd", Kind::Distance, |m| &mut m.hd),
    measure("hd95", Kind::Distance, |m| &mut m.hd95_unstated),
    measure("assd", Kind::Distance, |m| &mut m.assd),
    measure("nsd", Kind::Overlap, |m| &mut m.nsd),
    measure("precision", Kind::Rate, |m| &mut m.precision),
    measure("recall", Kind::Rate, |m| &mut m.recall),
    measure("hd95_max", Kind::Distance, |m| &mut m.hd95_max),
    measure("hd95_pooled", Kind::Distance, |m| &mut m.hd95_pooled),
    measure("hd95_surfel", Kind::Distance, |m| &mut m.hd95_surfel),
    measure("masd", Kind::Distance, |m| &mut m.masd),
    measure("truth_size", Kind::Descriptive, |m| &mut m.truth_size),
    measure("pred_size", Kind::Descriptive, |m| &mut m.pred_size),
    measure("truth_vertical_cdr", Kind::Descriptive, |m| &mut m.truth_vertical_cdr),
    measure("pred_vertical_cdr", Kind::Descriptive, |m| &mut m.pred_vertical_cdr),
    measure("truth_area_cdr", Kind::Descriptive, |m| &mut m.truth_area_cdr),
    measure("pred_area_cdr", Kind::Descriptive, |m| &mut m.pred_area_cdr),
];

impl MeasureColumn {
    pub fn get(&self, mut measures: Measures) -> Option<f64> {
        *(self.field)(&mut measures)
    }
}

/// Our columns, before the attributes.
pub fn own_header() -> impl Iterator<Item = &'static str> {
    ["method", "id", "structure", "status"].into_iter().chain(MEASURES.iter().map(|m| m.name)).chain(CONVENTION_COLUMNS)
}

/// A heading's words, in lower case.
pub fn words(heading: &str) -> Vec<String> {
    heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// A column of one measure, such as `dice`, `HD95 (mm)` or `cup_dice`.
pub struct MeasureHeading {
    /// Indexes [`MEASURES`].
    pub measure: usize,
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
        MEASURES.iter().position(|m| m.name.replace('_', "").eq_ignore_ascii_case(name))
    };
    (1..=words.len()).rev().find_map(|length| {
        let (front, back) = (words.split_at(length), words.split_at(words.len() - length));
        let (measure, rest) = named(front.0).map(|m| (m, front.1)).or_else(|| named(back.1).map(|m| (m, back.0)))?;
        Some(MeasureHeading { measure, rest: rest.join(" "), unit: unit.clone() })
    })
}
