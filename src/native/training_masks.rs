//! The training masks, which a model learns from and its samples are checked against for copies.

use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::{Disk, Screen, outputs};
use crate::files;
use crate::generate::{CopyCheck, SampleRecord, TrainingCase, TrainingFiles};
use crate::intake::LabelSpec;

/// The usable masks, and the name of the column that their groups come from. The others are named on the screen.
/// An `output` is checked against the files before they are read.
pub fn read_cases(
    masks: &Path,
    labels: Option<LabelSpec>,
    table: Option<&Path>,
    by: Option<&str>,
    output: Option<&Path>,
    screen: &dyn Screen,
) -> Result<(Vec<TrainingCase>, Option<String>)> {
    let mut disk = Disk::default();
    let (given, tables) = (disk.add(masks)?, table.map(|table| disk.add(table)).transpose()?.unwrap_or_default());
    outputs::check(output, disk.paths())?;
    let files =
        TrainingFiles::new(&files::list(&given, &disk), labels, &disk).with_context(|| masks.display().to_string())?;
    let read = (0..files.count()).into_par_iter().flat_map_iter(|index| files.read(index, &disk)).collect();
    let mut set = files.into_set(read);
    for entry in files::list(&tables, &disk).entries {
        set.add_table(&entry, &disk)?;
    }
    let (cases, summary) = set.cases(by)?;
    for message in summary.notes.iter().chain(&summary.left_out) {
        screen.note(message);
    }
    screen.note(&format!("{} masks have a cup and a disc, and {} are left out", cases.len(), summary.left_out.len()));
    Ok((cases, summary.attribute))
}

pub fn describe_copies(copies: &CopyCheck, records: &[SampleRecord]) -> String {
    let nearest = || records.iter().filter_map(|record| record.nearest.as_ref());
    let mut distances: Vec<_> = nearest().map(|nearest| nearest.distance_px).collect();
    distances.sort_by(f64::total_cmp);
    let Some(median_px) = distances.get(distances.len() / 2) else {
        return "No sample gave a mask to check for copies".into();
    };
    format!(
        "{} of {} samples copy a training mask (within {:.1} px). Median distance to the nearest training mask: \
         {:.1} px for samples, {:.1} px for training masks",
        nearest().filter(|nearest| nearest.is_copy).count(),
        distances.len(),
        copies.real.copy_below_px,
        median_px,
        copies.real.median_px,
    )
}
