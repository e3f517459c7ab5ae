//! `segfair sample`: masks from a diffusion model, as files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::Exit;
use super::disk::Disk;
use super::io::{make_folder, print, write_file};
use super::progress::Progress;
use super::training_masks::{describe_copies, read_cases};
use crate::generate::gpu::{Gpu, GpuDenoiser};
use crate::generate::{
    CopyCheck, Model, NotChecked, SAMPLE_TABLE_NAME, SampleFormat, SampleOrder, SampleRecord, SampleSettings,
    SampledCloud, Sampler, Sampling, sample_table,
};
use crate::intake::LabelSpec;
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum Backend {
    Cpu,
    Gpu,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let model = open_model(&arguments)?;
    let orders = match arguments.count {
        Some(count) => model.orders(count, arguments.group.as_deref())?,
        None => model.equal_scale_orders()?,
    };
    let sampling =
        model.sampling(SampleSettings { seed: arguments.seed, sampler: arguments.sampler, steps: arguments.steps })?;
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from)).build_global()?;
    let training = arguments.masks.as_ref().map(|masks| read_cases(masks, arguments.labels.clone(), None, None, None));
    let copies = match training.transpose()? {
        Some((cases, _)) => CopyCheck::new(model.info(), &cases),
        None => model.info().confirm_training_masks(None).and(Err(NotChecked::NoMasks)),
    };
    let folder = Folder::new(&arguments, &sampling, copies.as_ref().ok(), orders.len())?;
    let records = match arguments.backend {
        Backend::Cpu => orders.par_iter().map(|&order| folder.save(&sampling.on_cpu(order)?)).collect(),
        Backend::Gpu => sample_on_gpu(&folder, &orders),
    }?;
    folder.write(SAMPLE_TABLE_NAME, &sample_table(model.info(), &records))?;
    drop(folder);

    let failed = records.iter().filter(|record| record.problem.is_some()).count();
    print(&format!(
        "Wrote {} synthetic masks to {}\n",
        records.len() - failed,
        escape::line(&arguments.out.to_string_lossy())
    ))?;
    if failed > 0 {
        eprintln!("{failed} more clouds gave no cup within a disc. {SAMPLE_TABLE_NAME} lists them");
    }
    match &copies {
        Ok(copies) => eprintln!("{}", describe_copies(copies, &records)),
        Err(cause @ NotChecked::NoMasks) => eprintln!("The samples were not checked for copies: {cause} (--masks)"),
        Err(cause) => eprintln!("The samples were not checked for copies: {cause}"),
    }
    Ok(Exit::Done)
}

fn open_model(arguments: &Arguments) -> Result<Model> {
    let (mut disk, mut files) = (Disk::default(), Vec::new());
    for path in arguments.model.iter().chain(&arguments.stats) {
        files.extend(disk.add(path)?);
    }
    if arguments.model.is_some() { Ok(Model::open(&files, &disk)?) } else { Ok(Model::bundled()) }
}

fn sample_on_gpu(folder: &Folder, orders: &[SampleOrder]) -> Result<Vec<SampleRecord>> {
    /// Each thread drives its own batches, so the GPU works while others draw noise, fill and write.
    const BATCH_CLOUDS: usize = 64;

    let gpu = pollster::block_on(Gpu::open())?;
    eprintln!("Sampling on {}", gpu.name());
    let denoiser = GpuDenoiser::new(&gpu, folder.sampling.model);
    let batches = orders.par_chunks(BATCH_CLOUDS).map(|orders| {
        let samples = pollster::block_on(folder.sampling.on_gpu(&denoiser, orders))?;
        samples.par_iter().map(|sample| folder.save(sample)).collect()
    });
    Ok(batches.collect::<Result<Vec<Vec<_>>>>()?.concat())
}

struct Folder<'a> {
    path: &'a Path,
    formats: &'a [SampleFormat],
    sampling: &'a Sampling<'a>,
    copies: Option<&'a CopyCheck>,
    progress: Progress,
}

impl<'a> Folder<'a> {
    fn new(
        arguments: &'a Arguments,
        sampling: &'a Sampling,
        copies: Option<&'a CopyCheck>,
        count: usize,
    ) -> Result<Self> {
        let (path, formats) = (&arguments.out, &arguments.formats);
        // Earlier files would be overwritten, or worse, mixed in with the new ones.
        let is_filled = |format: &SampleFormat| {
            fs::read_dir(path.join(format.folder())).is_ok_and(|mut files| files.next().is_some())
        };
        if path.join(SAMPLE_TABLE_NAME).exists() || formats.iter().any(is_filled) {
            bail!("{}: it already holds masks or samples. Choose another folder, or empty this one", path.display());
        }
        for format in formats {
            make_folder(&path.join(format.folder()))?;
        }
        Ok(Self { path, formats, sampling, copies, progress: Progress::new("Sampled", count) })
    }

    fn save(&self, sample: &SampledCloud) -> Result<SampleRecord> {
        let record = self.sampling.record(sample, self.copies);
        let file = |format: &SampleFormat| {
            format.file(self.sampling.model.info(), &record, sample.cloud(), sample.mask.as_ref().ok())
        };
        self.formats.iter().filter_map(file).try_for_each(|(name, bytes)| self.write(&name, &bytes))?;
        self.progress.advance();
        Ok(record)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        write_file(&self.path.join(name), bytes)
    }
}
