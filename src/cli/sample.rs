//! `segfair sample`: masks from a diffusion model, as files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Exit;
use super::io::{Terminal, make_folder, print, write_file};
use crate::generate::{
    NotChecked, SAMPLE_TABLE_NAME, SampleFormat, SampleSettings, SampledCloud, Sampler, sample_table,
};
use crate::intake::LabelSpec;
use crate::native::sampling::{self, Backend};
use crate::text::escape;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model from `segfair train`, or a FairDiff checkpoint [default: the model trained on phantoms]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// The stats_<group>.pt that belongs to a FairDiff checkpoint
    #[arg(long, value_name = "FILE", requires = "model")]
    stats: Option<PathBuf>,
    /// Sample this group alone [default: all, in their training proportions]
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// How many masks to make
    #[arg(long, value_name = "N", required_unless_present = "equal_scale")]
    count: Option<u32>,
    /// Make as many masks as each group lacks to match the largest
    #[arg(long, conflicts_with_all = ["count", "group"])]
    equal_scale: bool,
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u32,
    /// [default: ddim, or posterior for a FairDiff checkpoint]
    #[arg(long)]
    sampler: Option<Sampler>,
    /// Reverse steps [default: 20 for ddim, otherwise the whole chain]
    #[arg(long, value_name = "N")]
    steps: Option<u32>,
    /// The model's whole training set, to check the samples for copies
    #[arg(long, value_name = "PATH")]
    masks: Option<PathBuf>,
    /// Their labels, as for `segfair train`
    #[arg(long, value_name = "SPEC", requires = "masks")]
    labels: Option<LabelSpec>,
    /// What to write, each in a folder of its name
    #[arg(long, value_delimiter = ',', default_value = "masks,fairdiff,clouds,fairseg")]
    formats: Vec<SampleFormat>,
    #[arg(long, default_value = "cpu")]
    backend: Backend,
    /// [default: one per core]
    #[arg(long, value_name = "N")]
    threads: Option<std::num::NonZeroUsize>,
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let model = sampling::open_model(arguments.model.as_deref(), arguments.stats.as_deref())?;
    let orders = match arguments.count {
        Some(count) => model.orders(count, arguments.group.as_deref())?,
        None => model.equal_scale_orders()?,
    };
    let sampling =
        model.sampling(SampleSettings { seed: arguments.seed, sampler: arguments.sampler, steps: arguments.steps })?;
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from)).build_global()?;
    let copies = sampling::copy_check(&model, arguments.masks.as_deref(), arguments.labels.clone(), &Terminal)?;
    make_folders(&arguments.out, &arguments.formats)?;
    let write = |name: &str, bytes: &[u8]| write_file(&arguments.out.join(name), bytes);
    let save = |record, sample: &SampledCloud| {
        let file =
            |format: &SampleFormat| format.file(model.info(), &record, sample.cloud(), sample.mask.as_ref().ok());
        arguments.formats.iter().filter_map(file).try_for_each(|(name, bytes)| write(&name, &bytes))?;
        Ok(record)
    };
    let records = sampling::run(&sampling, &orders, copies.as_ref().ok(), arguments.backend, &Terminal, save)?;
    write(SAMPLE_TABLE_NAME, &sample_table(model.info(), &records))?;

    let failed = records.iter().filter(|record| record.problem.is_some()).count();
    print(&format!(
        "Wrote {} synthetic masks to {}\n",
        records.len() - failed,
        escape::line(&arguments.out.to_string_lossy())
    ))?;
    if failed > 0 {
        eprintln!("{failed} more clouds gave no cup within a disc. {SAMPLE_TABLE_NAME} lists them");
    }
    let flag = if matches!(copies, Err(NotChecked::NoMasks)) { " (--masks)" } else { "" };
    eprintln!("{}{flag}", sampling::describe_copy_check(&copies, &records));
    Ok(Exit::Done)
}

fn make_folders(path: &Path, formats: &[SampleFormat]) -> Result<()> {
    // Earlier files would be overwritten, or worse, mixed in with the new ones.
    let is_filled =
        |format: &SampleFormat| fs::read_dir(path.join(format.folder())).is_ok_and(|mut files| files.next().is_some());
    if path.join(SAMPLE_TABLE_NAME).exists() || formats.iter().any(is_filled) {
        bail!("{}: it already holds masks or samples. Choose another folder, or empty this one", path.display());
    }
    formats.iter().try_for_each(|format| make_folder(&path.join(format.folder())))
}
