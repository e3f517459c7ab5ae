//! The table check, the quality scores and sampling.

use std::fs::File as DiskFile;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, bail};
use numpy::ndarray::Array3;
use numpy::{IntoPyArray, PyArray3};
use pyo3::prelude::*;
use segfair::internal::check::GroupSizes;
use segfair::internal::generate::{SampleRecord, SampleSettings, SampledCloud, sample_table};
use segfair::internal::intake::{LabelSpec, SideChoice};
use segfair::internal::mask::Mask;
use segfair::internal::native::io::unreadable;
use segfair::internal::native::quality::{GivenSet, Sets, extractor, is_network};
use segfair::internal::native::sampling::{self, Backend, describe_copy_check};
use segfair::internal::native::{Input, Screen, table_check};
use segfair::internal::optic::outline::{CLOUD_POINTS, OpticMask};
use segfair::internal::quality::features::Preprocessing;
use segfair::internal::quality::{GroupChoice, QualityOptions};
use serde::Deserialize;

use crate::errors::{options, to_json};
use crate::inputs::{File, named_inputs};
use crate::remedy::Call;
use crate::tables::{Columns, columns};
use crate::worker::Watcher;

/// The report as JSON and as text.
#[pyfunction]
pub fn check(
    table: File,
    sizes: Vec<String>,
    scores: Vec<(Option<String>, File)>,
    watcher: Watcher,
) -> PyResult<(String, String)> {
    let (table, scores) = (Input::from(table), named_inputs(scores));
    watcher.run(Call::Plain, move |_| {
        let sizes: Vec<GroupSizes> = sizes.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
        let bytes = match table.on_disk() {
            Some(path) => {
                DiskFile::open(path).and_then(table_check::read_bounded).map_err(|error| unreadable(path, &error))?
            }
            None => table.read()?.into(),
        };
        let report = table_check::run(&table.name().to_string_lossy(), &bytes, &sizes, &scores)?;
        Ok((to_json(&report), report.to_text()))
    })
}

#[derive(Deserialize)]
struct QualityChoices {
    scoring: QualityOptions,
    groups: GroupChoice,
    /// For the real set and the generated one.
    masks: [SideChoice; 2],
    preprocessing: Option<Preprocessing>,
    skip_unreadable: bool,
}

/// The network runtime keeps one pool of threads, on which a forked process would wait for ever.
fn check_not_forked(features: &Path) -> anyhow::Result<()> {
    static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();
    if is_network(features) && *FIRST_PROCESS.get_or_init(std::process::id) != std::process::id() {
        bail!("a network cannot run in a process that was forked after one had run. Use the \"spawn\" start method");
    }
    Ok(())
}

/// Each set comes with its case table, if any. Gives the report as JSON, as text and as columns.
#[pyfunction]
pub fn quality<'py>(
    py: Python<'py>,
    real: (File, Option<File>),
    generated: (File, Option<File>),
    features: PathBuf,
    choices: String,
    watcher: Watcher,
) -> PyResult<(String, String, Columns<'py>)> {
    let [real, generated] = [real, generated].map(|(files, cases)| (Input::from(files), cases.map(Input::from)));
    let (json, text, csv) = watcher.run(Call::Plain, move |screen| {
        let QualityChoices { scoring, groups, masks: [real_masks, generated_masks], preprocessing, skip_unreadable } =
            options(&choices)?;
        scoring.check()?;
        let given = [(real, real_masks), (generated, generated_masks)];
        let sets = Sets::open(&given.map(|((files, cases), masks)| GivenSet { files, cases, masks }))?;
        check_not_forked(&features)?;
        let extractor = extractor(&features, preprocessing)?;
        let report = sets.compare(&extractor, scoring, &groups, skip_unreadable, screen.as_ref(), &mut |_, _| {})?;
        Ok((report.to_json(), report.to_text(), report.to_csv()))
    })?;
    Ok((json, text, columns(py, &csv, &["attribute", "group", "verdict"])?))
}

#[derive(Deserialize)]
struct SampleChoices {
    /// Without it, as many as each group lacks.
    count: Option<u32>,
    group: Option<String>,
    settings: SampleSettings,
    labels: Option<LabelSpec>,
    backend: Backend,
}

/// The ids, masks and clouds of the samples that gave a mask, then the notes, and the table of all samples.
type Samples<'py> = (Vec<String>, Bound<'py, PyArray3<u8>>, Bound<'py, PyArray3<f32>>, Vec<String>, Columns<'py>);

/// Lack of memory is an error, where `Vec` would end the interpreter.
fn stacked(masks: &[Mask], [columns, rows]: [u32; 2]) -> anyhow::Result<Array3<u8>> {
    let (shape, mut labels) = ((masks.len(), rows as usize, columns as usize), Vec::new());
    if labels.try_reserve_exact(shape.0 * shape.1 * shape.2).is_err() {
        bail!("{} masks do not fit in memory. Ask for fewer, or write files with `segfair sample`", masks.len());
    }
    masks.iter().for_each(|mask| labels.append(&mut mask.to_dense(|label| label as u8)));
    Ok(Array3::from_shape_vec(shape, labels)?)
}

#[pyfunction]
pub fn sample<'py>(
    py: Python<'py>,
    model: Option<PathBuf>,
    stats: Option<PathBuf>,
    training_masks: Option<PathBuf>,
    choices: String,
    watcher: Watcher,
) -> PyResult<Samples<'py>> {
    let (ids, masks, clouds, table, notes) = watcher.run(Call::Plain, move |screen| {
        let SampleChoices { count, group, settings, labels, backend } = options(&choices)?;
        let model = sampling::open_model(model.as_deref(), stats.as_deref())?;
        let orders = count.map_or_else(|| model.equal_scale_orders(), |count| model.orders(count, group.as_deref()))?;
        let sampling = model.sampling(settings)?;
        let copies = sampling::copy_check(&model, training_masks.as_deref(), labels, screen.as_ref())?;
        let keep = |record, sample: &SampledCloud| {
            Ok((record, sample.mask.as_ref().ok().map(|mask| (OpticMask::to_mask(mask), sample.cloud().to_vec()))))
        };
        let (records, drawn): (Vec<SampleRecord>, Vec<_>) =
            sampling::run(&sampling, &orders, copies.as_ref().ok(), backend, screen.as_ref(), keep)?
                .into_iter()
                .unzip();
        screen.note(&describe_copy_check(&copies, &records));
        let ids = Vec::from_iter(records.iter().filter(|of| of.problem.is_none()).map(|of| of.id.clone()));
        if ids.len() < records.len() {
            screen.note(&format!("{} more clouds gave no cup within a disc", records.len() - ids.len()));
        }
        let (masks, clouds): (Vec<Mask>, Vec<_>) = drawn.into_iter().flatten().unzip();
        let clouds = Array3::from_shape_vec((masks.len(), CLOUD_POINTS, 3), clouds.concat().into_flattened())?;
        let table = String::from_utf8(sample_table(model.info(), &records)).context("the table of samples")?;
        Ok((ids, stacked(&masks, model.info().canvas.size)?, clouds, table, screen.take_notes()))
    })?;
    let columns = columns(py, &table, &["id", "group"])?;
    Ok((ids, masks.into_pyarray(py), clouds.into_pyarray(py), notes, columns))
}
