//! `segfair quality`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Exit;
use super::disk::Disk;
use super::io::{make_folder, print, read_file};
use super::outputs;
use super::progress::Progress;
use crate::cases::PatientSource;
use crate::files;
use crate::formats::Axes;
use crate::intake::{LabelSpec, SideChoice};
use crate::quality::features::{Network, Preprocessing};
use crate::quality::intake::saved::Packed;
use crate::quality::intake::{Extractor, SetLayout, SetPlan, read_set};
use crate::quality::{CaseTable, GroupChoice, QualityOptions, QualityRun, QualityWork, SampleSet, SetSide};
use crate::text::escape;

const FEATURE_FILE_NAMES: [&str; 2] = ["real-features.zip", "generated-features.zip"];

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder or zip of images, masks or .xyz clouds, a feature matrix (.npy or CSV), or saved features
    #[arg(long, value_name = "PATH")]
    real: PathBuf,
    /// Of the same kinds
    #[arg(long, value_name = "PATH")]
    generated: PathBuf,
    /// What is compared of images and masks
    #[arg(long, value_name = "pixels|outlines|MODEL.onnx", default_value = "pixels")]
    features: PathBuf,
    /// How images are prepared for the network [default: what the file names, or else what fits its input]
    #[arg(long)]
    preprocessing: Option<Preprocessing>,
    /// For outlines: optic, fairseg, refuge, or values as in cup=2,rim=1 [default: worked out from the masks]
    #[arg(long, value_name = "SPEC")]
    labels: Option<LabelSpec>,
    /// In place of --labels, for the generated set
    #[arg(long, value_name = "SPEC")]
    generated_labels: Option<LabelSpec>,
    /// For outlines from soft maps: values from this one upwards are the structure
    #[arg(long, value_name = "VALUE")]
    threshold: Option<f32>,
    /// For outlines: how to read an array with more axes than a picture, as in stack+classes-first
    #[arg(long)]
    axes: Option<Axes>,
    /// For outlines: the array to read from an .npz
    #[arg(long)]
    key: Option<String>,
    /// The case table of the real set
    #[arg(long, value_name = "TABLE")]
    cases: Option<PathBuf>,
    /// The case table of the generated set. Without one, folders named as groups give its groups
    #[arg(long, value_name = "TABLE")]
    generated_cases: Option<PathBuf>,
    /// Group by this column [default: every column with a few values]
    #[arg(long, value_name = "COLUMN")]
    by: Vec<String>,
    /// The column that tells patients apart [default: one named so, or else ids that differ only by eye or visit]
    #[arg(long, value_name = "COLUMN")]
    patient: Option<String>,
    /// Neighbours for precision, recall, density and coverage
    #[arg(short, long, default_value_t = QualityOptions::default().k)]
    k: usize,
    /// Random splits for the real-against-real baseline, or 0 for none
    #[arg(long, value_name = "N", default_value_t = QualityOptions::default().draws)]
    draws: usize,
    /// The most samples a side in each split
    #[arg(long, value_name = "N", default_value_t = QualityOptions::default().baseline_size)]
    baseline_size: usize,
    #[arg(long, value_name = "S", default_value_t = QualityOptions::default().seed)]
    seed: u32,
    /// Go on without the files that give no sample. The result names them
    #[arg(long)]
    skip_unreadable: bool,
    /// Write real-features.zip and generated-features.zip here, to give later in place of the images
    #[arg(long, value_name = "DIR")]
    save_features: Option<PathBuf>,
    /// [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<std::num::NonZeroUsize>,
    /// Print JSON in place of the tables
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let &Arguments { k, draws, baseline_size, seed, .. } = arguments;
    let options = QualityOptions { k, draws, baseline_size, seed, ..QualityOptions::default() };
    options.check()?;
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from)).build_global()?;
    // Whatever can fail at once does so before the slow part.
    let mut disk = Disk::default();
    let mut plan = |path: &Path, labels: Option<&LabelSpec>| -> Result<SetPlan> {
        let given = disk.add(path)?;
        let choice = SideChoice {
            labels: labels.cloned(),
            threshold: arguments.threshold,
            axes: arguments.axes,
            key: arguments.key.clone(),
            ..SideChoice::default()
        };
        Ok(SetPlan::new(&path.to_string_lossy(), files::list(&given, &disk), choice)?)
    };
    let labels = arguments.labels.as_ref();
    let plans =
        [plan(&arguments.real, labels)?, plan(&arguments.generated, arguments.generated_labels.as_ref().or(labels))?];
    let tables = [table(arguments.cases.as_deref())?, table(arguments.generated_cases.as_deref())?];
    let extractor = extractor(arguments)?;

    let choice = GroupChoice {
        by: Some(arguments.by.clone()).filter(|by| !by.is_empty()),
        patient: arguments.patient.clone().map_or(PatientSource::Auto, PatientSource::Column),
    };
    // Saved features are not written again.
    let features_file = |side: SetSide| {
        let folder = arguments.save_features.as_ref().filter(|_| plans[side as usize].layout != SetLayout::Saved)?;
        Some(folder.join(FEATURE_FILE_NAMES[side as usize]))
    };
    arguments.save_features.as_deref().map_or(Ok(()), make_folder)?;
    let feature_files = [SetSide::Real, SetSide::Generated].map(features_file);
    let other_inputs = arguments.cases.iter().chain(&arguments.generated_cases).chain([&arguments.features]);
    outputs::check(
        feature_files.iter().flatten().map(PathBuf::as_path),
        disk.paths().chain(other_inputs.map(PathBuf::as_path)),
    )?;

    let mut outcomes = Vec::new();
    let mut read_both = |extractor: &Extractor, saves: bool| -> Result<QualityRun> {
        let mut run = QualityRun::default();
        run.set_options(options)?;
        run.set_grouping(tables.clone(), choice.clone());
        if arguments.skip_unreadable {
            run.leave_out_unreadable();
        }
        while let QualityWork::Read { side } = run.next_work() {
            let set = read(&plans[side as usize], extractor, &disk)?;
            let file = feature_files[side as usize].as_ref().filter(|_| saves);
            outcomes.extend(file.map(|file| outputs::save(file, &Packed::new(&set).zip())));
            run.record(side, set.into());
        }
        if let QualityWork::Confirm { left_out } = run.next_work() {
            let (first, count) = (&left_out[0], left_out.len());
            bail!("{first}. Files that give no sample: {count}; --skip-unreadable goes on without them");
        }
        run.find_groups()?;
        Ok(run)
    };
    // A network can take an hour, so a damaged file or a mistyped column is found first, on pixels.
    if !matches!(extractor, Extractor::Pixels | Extractor::Outlines) {
        read_both(&Extractor::Pixels, false)?;
    }
    let mut run = read_both(&extractor, true)?;
    while let QualityWork::Compute { .. } = run.next_work() {
        run.compute(&mut stage_lines())?;
    }
    let report = run.finish()?;
    report.notes().for_each(|note| eprintln!("note: {}", escape::line(note)));
    outcomes.push(print(&if arguments.json { report.to_json() } else { report.to_text() }));
    outputs::first_failure(outcomes).map(|()| Exit::Done)
}

fn read(plan: &SetPlan, extractor: &Extractor, disk: &Disk) -> Result<SampleSet> {
    let mut lines = stage_lines();
    Ok(read_set(plan, extractor, disk, &mut |done, total| lines("Reading", done, total))?)
}

fn table(path: Option<&Path>) -> Result<Option<CaseTable>> {
    path.map(|path| Ok(CaseTable::read(&path.to_string_lossy(), &read_file(path)?)?)).transpose()
}

fn extractor(Arguments { features, preprocessing, .. }: &Arguments) -> Result<Extractor> {
    let is_network = features.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("onnx"));
    match features.to_str() {
        _ if is_network => {
            let name = features.file_name().unwrap_or_default().to_string_lossy();
            let network = Network::load(&name, read_file(features)?, *preprocessing)?;
            Ok(Extractor::Network(network.into()))
        }
        _ if preprocessing.is_some() => bail!("--preprocessing is for a network. Add --features MODEL.onnx"),
        Some("pixels") => Ok(Extractor::Pixels),
        Some("outlines") => Ok(Extractor::Outlines),
        _ => bail!("{}: these are no known features. Give pixels, outlines or an .onnx file", features.display()),
    }
}

/// A line of progress for each stage in turn.
fn stage_lines() -> impl FnMut(&'static str, usize, usize) {
    let mut current: Option<(&str, usize, Progress)> = None;
    move |stage, done, total| {
        current.take_if(|(name, shown, _)| *name != stage || *shown > done);
        let (_, shown, line) = current.get_or_insert_with(|| (stage, 0, Progress::new(stage, total)));
        (std::mem::replace(shown, done)..done).for_each(|_| line.advance());
    }
}
