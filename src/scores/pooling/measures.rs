//! The conventions and measures that all the tables have in common.

use super::PoolError;
use crate::scores::columns::{Kind, MEASURES};
use crate::scores::sheet::Sheet;
use crate::scores::{Status, Study};

/// The convention that every table which states one agrees on.
pub(super) fn shared<T: PartialEq + Copy>(
    sheets: &[Sheet],
    convention: &'static str,
    of: fn(&Sheet) -> Option<T>,
    name: fn(T) -> String,
) -> Result<Option<T>, PoolError> {
    let mut stated = sheets.iter().filter_map(|sheet| Some((sheet.path, of(sheet)?)));
    let Some((first, value)) = stated.next() else { return Ok(None) };
    match stated.find(|&(_, other)| other != value) {
        None => Ok(Some(value)),
        Some((second, other)) => Err(PoolError::Mixed {
            convention,
            first: first.into(),
            first_value: name(value),
            second: second.into(),
            second_value: name(other),
        }),
    }
}

/// Drops each measure that some table lacks, or gives in a unit that may not be the others'.
pub(super) fn keep_shared_measures(sheets: &mut [Sheet], study: &mut Study) -> Result<(), PoolError> {
    fn only_variant(sheet: &Sheet) -> Option<&'static str> {
        let variants: Vec<&str> = sheet.measure_names.iter().filter_map(|name| name.strip_prefix("hd95_")).collect();
        (variants.len() == 1).then(|| variants[0])
    }
    shared(sheets, "the HD95 variant", only_variant, String::from)?;
    let mut dropped = Vec::new();
    for measure in &MEASURES {
        let gives = |sheet: &Sheet| sheet.measure_names.contains(&measure.name);
        let has_unit = measure.kind == Kind::Distance || measure.name == "nsd" || measure.name.ends_with("_size");
        let fits = |sheet: &Sheet| {
            let could_give = sheet.rows.iter().any(|row| row.status == Status::Ok);
            let same_tolerance = measure.name != "nsd" || sheet.nsd_tolerance == study.nsd_tolerance;
            !could_give || (gives(sheet) && same_tolerance && (!has_unit || sheet.unit == study.unit))
        };
        if sheets.iter().any(gives) && !sheets.iter().all(fits) {
            dropped.push(measure.name);
            sheets
                .iter_mut()
                .flat_map(|sheet| &mut sheet.rows)
                .for_each(|row| *(measure.field)(&mut row.measures) = None);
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
