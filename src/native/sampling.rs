//! From a model's file to its samples, on the CPU or a GPU.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use serde::Deserialize;

use super::training_masks::{describe_copies, read_cases};
use super::{Disk, Progress, Screen};
use crate::generate::gpu::{Gpu, GpuDenoiser};
use crate::generate::{CopyCheck, Model, NotChecked, SampleOrder, SampleRecord, SampledCloud, Sampling};
use crate::intake::LabelSpec;

/// Each thread drives its own batches, so the GPU works while others draw noise, fill and write.
const GPU_BATCH_CLOUDS: usize = 64;

#[derive(Clone, Copy, Debug, Default, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    #[default]
    Cpu,
    Gpu,
}

/// Without a file, the model trained on phantoms. `stats` belongs to a FairDiff checkpoint.
pub fn open_model(file: Option<&Path>, stats: Option<&Path>) -> Result<Model> {
    let (mut disk, mut files) = (Disk::default(), Vec::new());
    for path in file.into_iter().chain(stats) {
        files.extend(disk.add(path)?);
    }
    if file.or(stats).is_some() { Ok(Model::open(&files, &disk)?) } else { Ok(Model::bundled()) }
}

/// The check against the model's training masks, or why there can be none.
pub fn copy_check(
    model: &Model,
    masks: Option<&Path>,
    labels: Option<LabelSpec>,
    screen: &dyn Screen,
) -> Result<Result<CopyCheck, NotChecked>> {
    Ok(match masks {
        Some(masks) => CopyCheck::new(model.info(), &read_cases(masks, labels, None, None, None, screen)?.0),
        None => model.info().confirm_training_masks(None).and(Err(NotChecked::NoMasks)),
    })
}

pub fn describe_copy_check(copies: &Result<CopyCheck, NotChecked>, records: &[SampleRecord]) -> String {
    match copies {
        Ok(copies) => describe_copies(copies, records),
        Err(cause) => format!("The samples were not checked for copies: {cause}"),
    }
}

/// What `keep` makes of each sample, in the orders' order.
pub fn run<Kept: Send>(
    sampling: &Sampling,
    orders: &[SampleOrder],
    copies: Option<&CopyCheck>,
    backend: Backend,
    screen: &dyn Screen,
    keep: impl Fn(SampleRecord, &SampledCloud) -> Result<Kept> + Sync,
) -> Result<Vec<Kept>> {
    let progress = Progress::new(screen, "Sampled", orders.len());
    let finish = |sample: &SampledCloud| keep(sampling.record(sample, copies), sample).inspect(|_| progress.advance());
    if let Backend::Cpu = backend {
        return orders.par_iter().panic_fuse().map(|&order| finish(&sampling.on_cpu(order)?)).collect();
    }
    let gpu = pollster::block_on(Gpu::open())?;
    screen.note(&format!("Sampling on {}", gpu.name()));
    let denoiser = GpuDenoiser::new(&gpu, sampling.model);
    let batches = orders
        .par_chunks(GPU_BATCH_CLOUDS)
        .panic_fuse()
        .map(|orders| pollster::block_on(sampling.on_gpu(&denoiser, orders))?.par_iter().map(finish).collect());
    Ok(batches.collect::<Result<Vec<Vec<_>>>>()?.into_iter().flatten().collect())
}
