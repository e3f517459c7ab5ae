//! `segfair train`: a diffusion model from cup and disc masks.

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use super::Exit;
use super::io::{Terminal, print};
use super::outputs;
use crate::generate::{
    CopyCheck, DEFAULT_TRAINING_STEPS, Model, ModelSource, PHANTOM_ATTRIBUTE, SampleSettings, Trainer, TrainingCase,
    phantoms,
};
use crate::intake::LabelSpec;
use crate::native::training_masks::{describe_copies, read_cases};
use crate::text::escape;

const PROGRESS_LINES: u32 = 10;
const COPY_CHECK_SAMPLES: u32 = 200;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder, zip or stack of cup and disc masks
    #[arg(long, value_name = "PATH", required_unless_present = "phantoms")]
    masks: Option<PathBuf>,
    /// optic, fairseg, refuge, or values as in cup=2,rim=1 [default: worked out from the masks]
    #[arg(long, value_name = "SPEC")]
    labels: Option<LabelSpec>,
    /// A table with a row for each case
    #[arg(long, value_name = "TABLE", requires = "by")]
    cases: Option<PathBuf>,
    /// The column, or the attribute in FairSeg files, whose groups the model learns
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// Train on this many procedural phantoms instead of masks
    #[arg(long, value_name = "N", conflicts_with_all = ["masks", "labels", "cases", "by"], value_parser = clap::value_parser!(u32).range(..=100_000))]
    phantoms: Option<u32>,
    /// Optimiser steps
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TRAINING_STEPS, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u32,
    #[arg(long, value_name = "MODEL.safetensors")]
    out: PathBuf,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let Arguments { steps, seed, out, .. } = &arguments;
    outputs::check([out.as_path()], [])?;
    let (cases, attribute, source) = match &arguments.masks {
        Some(masks) => {
            let (cases, attribute) = read_cases(
                masks,
                arguments.labels.clone(),
                arguments.cases.as_deref(),
                arguments.by.as_deref(),
                Some(out),
                &Terminal,
            )?;
            (cases, attribute, ModelSource::UserMasks)
        }
        None => (
            phantoms(arguments.phantoms.unwrap_or(0) as usize, *seed),
            Some(PHANTOM_ATTRIBUTE.into()),
            ModelSource::Phantoms,
        ),
    };
    let mut trainer = Trainer::new(&cases, attribute, source, *steps, *seed)?;
    for group in &trainer.model().info().groups {
        eprintln!("{}: {} masks", escape::line(group.name.as_deref().unwrap_or("No group")), group.cases);
    }

    while let Some(loss) = trainer.advance(steps.div_ceil(PROGRESS_LINES)) {
        eprintln!("Step {} of {steps}: loss {loss:.4}", trainer.model().info().trained_steps);
    }
    outputs::save(out, &trainer.model().to_safetensors()?)?;
    print(&format!("Wrote {}\n", escape::line(&out.to_string_lossy())))?;
    eprintln!("{}", check_for_copies(trainer.model(), &cases)?);
    if source == ModelSource::UserMasks {
        eprintln!("The model derives from your masks and may reveal them. Share it as you would the masks themselves");
    }
    Ok(Exit::Done)
}

fn check_for_copies(model: &Model, cases: &[TrainingCase]) -> Result<String> {
    let (copies, sampling) = (CopyCheck::new(model.info(), cases)?, model.sampling(SampleSettings::default())?);
    let orders = model.orders(COPY_CHECK_SAMPLES, None)?;
    let records = orders.into_par_iter().map(|order| Ok(sampling.record(&sampling.on_cpu(order)?, Some(&copies))));
    Ok(describe_copies(&copies, &records.collect::<Result<Vec<_>>>()?))
}
