//! The conventions and measures that all the tables have in common.

use crate::metrics::{Hd95Variant, Kind, Measure, Status};
use crate::problem::Problem;
use crate::study::record::Study;
use crate::study::sheet::Sheet;

/// The convention that every table which states one agrees on.
fn shared<T: PartialEq + Copy>(
    sheets: &[Sheet],
    convention: &'static str,
    of: fn(&Sheet) -> Option<T>,
    name: fn(T) -> String,
) -> Result<Option<T>, Problem> {
    let mut stated = sheets.iter().filter_map(|sheet| Some((&sheet.path, of(sheet)?)));
    let Some((first, value)) = stated.next() else { return Ok(None) };
    match stated.find(|&(_, other)| other != value) {
        None => Ok(Some(value)),
        Some((second, other)) => Err(Problem::new(format!(
            "{first} has {convention} {} and {second} has {}, so they cannot be pooled. Score both the same way",
            name(value),
            name(other)
        ))),
    }
}

fn only_hd95_variant(sheet: &Sheet) -> Option<Hd95Variant> {
    let mut variants = Hd95Variant::ALL.into_iter().filter(|variant| sheet.scores.has(variant.measure()));
    variants.next().filter(|_| variants.next().is_none())
}

/// Sets the study's conventions, and drops each measure that some table lacks or gives in a unit that may not be the
/// others'.
pub(super) fn keep_shared(sheets: &mut [Sheet], study: &mut Study) -> Result<(), Problem> {
    study.unit = shared(sheets, "distances in", |sheet| sheet.unit, |unit| unit.name().into())?;
    study.nsd_tolerance = shared(sheets, "NSD tolerance", |sheet| sheet.nsd_tolerance, |value| value.to_string())?;
    shared(sheets, "the HD95 variant", only_hd95_variant, |variant| variant.name().into())?;
    let mut dropped = Vec::new();
    for measure in Measure::ALL {
        let has_unit = measure.kind() == Kind::Distance
            || matches!(measure, Measure::Nsd | Measure::TruthSize | Measure::PredSize);
        let fits = |sheet: &Sheet| {
            let same_tolerance = measure != Measure::Nsd || sheet.nsd_tolerance == study.nsd_tolerance;
            let gives = sheet.scores.has(measure) && same_tolerance && (!has_unit || sheet.unit == study.unit);
            gives || !sheet.scores.statuses().contains(&Status::Ok)
        };
        if sheets.iter().any(|sheet| sheet.scores.has(measure)) && !sheets.iter().all(fits) {
            dropped.push(measure.name());
            sheets.iter_mut().for_each(|sheet| sheet.scores.remove(measure));
        }
    }
    if !dropped.is_empty() {
        let names = dropped.join(", ");
        study
            .notes
            .push(format!("Left out, since not every table gives them in one stated unit and variant: {names}."));
    }
    Ok(())
}
