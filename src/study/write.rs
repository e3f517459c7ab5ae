//! A study as its per-case CSV, from which it can be read back whole.

use std::fmt::Write;

use super::columns::{ATTRIBUTE_PREFIX, FORMAT, Provenance, own_header};
use super::record::{FailedCase, Study};
use crate::metrics::{EmptyMaskRule, Hd95Variant, Measure, Metric, Unit};
use crate::text::escape::spreadsheet;

/// The `hd95` column repeats the variant `hd95`. Empty masks always follow the default rule, since the `status`
/// column is enough to apply another.
pub fn per_case_csv(study: &Study, hd95: Hd95Variant) -> String {
    write(study, hd95).expect("rows of one length go to memory")
}

fn write(study: &Study, hd95: Hd95Variant) -> Result<String, Box<dyn std::error::Error>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let attribute_heading = |name: &String| {
        let is_taken = own_header().any(|own| own.eq_ignore_ascii_case(name)) || name.starts_with(ATTRIBUTE_PREFIX);
        if is_taken { format!("{ATTRIBUTE_PREFIX}{name}") } else { spreadsheet(name).into() }
    };
    writer.write_record(
        own_header().map(String::from).chain(study.attributes.iter().map(|a| attribute_heading(&a.name))),
    )?;

    let conventions = [
        study.unit.map_or("", Unit::name),
        if study.is_hd95_unstated() { "" } else { hd95.name() },
        &study.nsd_tolerance.map(|tolerance| tolerance.to_string()).unwrap_or_default(),
        EmptyMaskRule::Penalise.name(),
        if study.synthetic { "true" } else { "false" },
        FORMAT,
    ];
    // Spread over the first rows, so that no cell outgrows a spreadsheet's limit.
    let failed = |case: &FailedCase| Provenance::Failed(FailedCase { remedy: None, ..case.clone() });
    let provenance: Vec<Provenance> = (study.failed_cases.iter().map(failed))
        .chain(study.notes.iter().cloned().map(Provenance::Note))
        .chain(study.input_hashes.iter().cloned().map(Provenance::Input))
        .chain(study.patients_by_site.then_some(Provenance::PatientsBySite))
        .collect();
    let mut provenance = provenance.chunks(provenance.len().div_ceil(study.scores.len().max(1)).max(1));

    let mut number = String::new();
    for (index, score) in study.scores.iter().enumerate() {
        let [method, case, structure] = study.place(index);
        for name in [&study.methods[method], &study.case_ids[case], &study.structures[structure]] {
            writer.write_field(&*spreadsheet(name))?;
        }
        writer.write_field(score.status().name())?;
        for measure in Measure::ALL {
            number.clear();
            if let Some(value) =
                if measure == Measure::Hd95 { score.measured(Metric::Hd95, hd95) } else { score.get(measure) }
            {
                write!(number, "{value}")?;
            }
            writer.write_field(&number)?;
        }
        conventions.iter().try_for_each(|cell| writer.write_field(cell))?;
        writer.write_field(provenance.next().map(serde_json::to_string).transpose()?.unwrap_or_default())?;
        writer
            .write_record(study.attributes.iter().map(|attribute| spreadsheet(&attribute.cells[case]).into_owned()))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
