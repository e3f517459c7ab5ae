//! `segfair quality`

use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use super::io::{Terminal, make_folder, print};
use super::outputs;
use crate::cases::PatientSource;
use crate::formats::Axes;
use crate::intake::{LabelSpec, SideChoice};
use crate::native::Input;
use crate::native::quality::{GivenSet, Sets, extractor};
use crate::quality::features::Preprocessing;
use crate::quality::intake::SetLayout;
use crate::quality::intake::saved::Packed;
use crate::quality::{GroupChoice, QualityOptions, SampleSet, SetSide};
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
    let set = |files: &PathBuf, cases: &Option<PathBuf>, labels: Option<&LabelSpec>| GivenSet {
        files: files.into(),
        cases: cases.as_ref().map(Input::from),
        masks: SideChoice {
            labels: labels.or(arguments.labels.as_ref()).cloned(),
            threshold: arguments.threshold,
            axes: arguments.axes,
            key: arguments.key.clone(),
            ..SideChoice::default()
        },
    };
    let sets = Sets::open(&[
        set(&arguments.real, &arguments.cases, None),
        set(&arguments.generated, &arguments.generated_cases, arguments.generated_labels.as_ref()),
    ])?;
    let extractor = extractor(&arguments.features, arguments.preprocessing)?;

    let choice = GroupChoice {
        by: Some(arguments.by.clone()).filter(|by| !by.is_empty()),
        patient: arguments.patient.clone().map_or(PatientSource::Auto, PatientSource::Column),
    };
    // Saved features are not written again.
    let features_file = |side: SetSide| {
        let folder =
            arguments.save_features.as_ref().filter(|_| sets.plans[side as usize].layout != SetLayout::Saved)?;
        Some(folder.join(FEATURE_FILE_NAMES[side as usize]))
    };
    arguments.save_features.as_deref().map_or(Ok(()), make_folder)?;
    let feature_files = [SetSide::Real, SetSide::Generated].map(features_file);
    let other_inputs = arguments.cases.iter().chain(&arguments.generated_cases).chain([&arguments.features]);
    outputs::check(
        feature_files.iter().flatten().map(PathBuf::as_path),
        sets.disk.paths().chain(other_inputs.map(PathBuf::as_path)),
    )?;

    let mut outcomes = Vec::new();
    let mut save_features = |side: SetSide, set: &SampleSet| {
        outcomes.extend(feature_files[side as usize].as_ref().map(|file| outputs::save(file, &Packed::new(set).zip())));
    };
    let report =
        sets.compare(&extractor, options, &choice, arguments.skip_unreadable, &Terminal, &mut save_features)?;
    report.notes().for_each(|note| eprintln!("note: {}", escape::line(note)));
    outcomes.push(print(&if arguments.json { report.to_json() } else { report.to_text() }));
    outputs::first_failure(outcomes).map(|()| Exit::Done)
}
