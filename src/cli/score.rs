//! `segfair score`: the reading side. `reporting.rs` has the outputs.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use clap::Args;

use super::Exit;
use super::analysis::{AnalysisArguments, read_settings};
use super::compare::parse_rename;
use super::io::Terminal;
use super::remedy::worded;
use super::reporting::OutputArguments;
use crate::fairness::Analyser;
use crate::formats::Axes;
use crate::intake::{Label, LabelSpec, MissingRule, TRUTH};
use crate::mask::Resize;
use crate::native::Input;
use crate::native::folders::{Folders, ReadingOptions, ScoredFolders};
use crate::scoring::Run;
use crate::settings::Settings;
use crate::{AnalysisOptions, Problem, Remedy};

const LISTED_FAILURES: usize = 20;

#[derive(Args)]
pub struct ScoreArguments {
    /// The true masks: a folder, a zip or one file. Repeat to merge several
    #[arg(long, value_name = "PATH", required = true)]
    truth: Vec<PathBuf>,
    /// One method's predictions. Repeat for more methods
    #[arg(long, value_name = "[NAME=]PATH", required = true, num_args = 1..)]
    pred: Vec<String>,
    /// A table of case attributes: CSV, TSV or xlsx. Repeat for more
    #[arg(long, value_name = "TABLE")]
    cases: Vec<PathBuf>,
    /// The table's column of case ids [default: the one that matches the files]
    #[arg(long, value_name = "COLUMN", requires = "cases")]
    id_column: Option<String>,
    /// What to do with a case whose prediction is missing or unreadable
    #[arg(long)]
    missing: Option<MissingRule>,
    /// [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Replay a saved run on the same files. Other flags override it
    #[arg(long, value_name = "FILE.json")]
    settings: Option<PathBuf>,

    /// optic, fairseg, refuge, any, or a list such as liver=1+2,ribs=10-33 [default: found from the files]
    #[arg(long, value_name = "SPEC", help_heading = "Labels")]
    labels: Option<LabelSpec>,
    /// The same for the truth only
    #[arg(long, value_name = "SPEC", help_heading = "Labels")]
    truth_labels: Option<LabelSpec>,
    /// The same for the predictions only, or for one method. Repeat for more methods
    #[arg(long, value_name = "[METHOD:]SPEC", help_heading = "Labels")]
    pred_labels: Vec<String>,
    /// True voxels with this label count on neither side. Repeat for more
    #[arg(long, value_name = "LABEL", value_delimiter = ',', allow_negative_numbers = true, help_heading = "Labels")]
    ignore_label: Vec<Label>,
    /// Gives a predicted structure the truth's name for it. Repeat for more
    #[arg(long, value_name = "OLD=NEW", value_parser = parse_rename, help_heading = "Labels")]
    rename_structure: Vec<(String, String)>,
    /// The files are read rightly, however poorly they fit
    #[arg(long, help_heading = "Labels")]
    as_read: bool,
    /// In soft maps and probabilities, values from this one upwards are the structure
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true, help_heading = "Labels")]
    threshold: Option<f32>,
    /// The same for the truth only
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true, help_heading = "Labels")]
    truth_threshold: Option<f32>,
    /// The same for the predictions only
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true, help_heading = "Labels")]
    pred_threshold: Option<f32>,
    /// How to read an ambiguous array: volume, stack, classes-first, rgb-last and so on. Two values are for the truth
    /// and the predictions
    #[arg(long, value_delimiter = ',', help_heading = "Labels")]
    axes: Vec<Axes>,
    /// The array to read from an .npz. Two values are for the truth and the predictions
    #[arg(long, value_delimiter = ',', help_heading = "Labels")]
    key: Vec<String>,

    /// What to do with predictions of another size
    #[arg(long, help_heading = "Geometry")]
    resize: Option<Resize>,
    /// Whether an array runs x first, as nibabel gives it, against a NIfTI, NRRD or MHA file
    #[arg(long, value_name = "BOOL", help_heading = "Geometry")]
    transpose: Option<bool>,
    /// Compare voxel by voxel, whatever the predictions' headers say
    #[arg(long, help_heading = "Geometry")]
    ignore_geometry: bool,
    /// Millimetres between columns, rows and slices, in place of the files' own
    #[arg(long, value_name = "X,Y[,Z]", value_parser = parse_spacing, help_heading = "Geometry")]
    spacing: Option<[Option<f64>; 3]>,
    /// In the distances' unit [default: 2]
    #[arg(long, value_name = "DISTANCE", help_heading = "Geometry")]
    nsd_tolerance: Option<f64>,

    #[command(flatten)]
    analysis: AnalysisArguments,
    #[command(flatten)]
    outputs: OutputArguments,
}

fn parse_spacing(text: &str) -> Result<[Option<f64>; 3], &'static str> {
    match text.split(',').map(|side| side.trim().parse()).collect::<Result<Vec<f64>, _>>().as_deref() {
        Ok(&[x, y]) => Ok([Some(x), Some(y), None]),
        Ok(&[x, y, z]) => Ok([x, y, z].map(Some)),
        _ => Err("write two or three numbers, as in 0.8,0.8,2.5"),
    }
}

/// Splits each `NAME=PATH`, unless the whole is a path.
pub fn named_inputs(arguments: &[String]) -> Vec<(Option<String>, Input)> {
    let split = |argument: &String| match argument.split_once('=').filter(|_| !Path::new(argument).exists()) {
        Some((name, path)) => (Some(name.into()), Input::Path(path.into())),
        None => (None, Input::Path(argument.into())),
    };
    arguments.iter().map(split).collect()
}

impl ScoreArguments {
    fn reading(&self, methods: &[String]) -> Result<ReadingOptions> {
        let mut options = ReadingOptions {
            labels: self.labels.clone(),
            truth_labels: self.truth_labels.clone(),
            ignore_labels: self.ignore_label.iter().map(Label::to_string).collect(),
            rename_structures: self.rename_structure.clone(),
            as_read: self.as_read,
            threshold: self.threshold,
            truth_threshold: self.truth_threshold,
            pred_threshold: self.pred_threshold,
            axes: self.axes.clone(),
            key: self.key.clone(),
            resize: self.resize,
            transpose: self.transpose,
            ignore_geometry: self.ignore_geometry,
            spacing_mm: self.spacing,
            nsd_tolerance: self.nsd_tolerance,
            missing: self.missing,
            id_column: self.id_column.clone(),
            ..ReadingOptions::default()
        };
        let parse = |spec: &str| spec.parse().map_err(|cause| anyhow!("--pred-labels: {cause}"));
        for text in &self.pred_labels {
            match methods.iter().find_map(|method| Some((method, text.strip_prefix(method)?.strip_prefix(':')?))) {
                Some((method, spec)) => _ = options.method_labels.insert(method.clone(), parse(spec)?),
                None => options.pred_labels = Some(parse(text)?),
            }
        }
        Ok(options)
    }
}

pub fn run(arguments: &ScoreArguments) -> Result<Exit> {
    let saved = arguments.settings.as_deref().map(read_settings).transpose()?;
    let options = arguments.analysis.options(saved.as_ref().map(|saved| saved.analysis.clone()).unwrap_or_default())?;
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.unwrap_or(0)).build_global()?;

    let [truth, tables] =
        [&arguments.truth, &arguments.cases].map(|paths| Vec::from_iter(paths.iter().map(Input::from)));
    let folders = Folders::open(&truth, &named_inputs(&arguments.pred), &tables)?;
    arguments.outputs.check_paths(folders.disk.paths().chain(arguments.settings.as_deref()))?;
    let base = saved.as_ref().map(|saved| saved.reading.clone()).unwrap_or_default();
    let choices = folders.choices(&arguments.reading(&folders.methods)?, base)?;

    let method_count = folders.methods.len();
    let scored = folders.score(&choices, &Terminal, |run| check_options(arguments, run, &options));
    let scored = scored.map_err(|mut error| {
        error.downcast_mut().into_iter().for_each(|problem| aim_at_one_method(problem, method_count));
        error
    })?;
    let study = &scored.study;
    if let Some(mut doubt) = scored.doubt.clone() {
        arguments.outputs.save_per_case(study, &options).transpose()?;
        aim_at_one_method(&mut doubt, method_count);
        bail!(doubt);
    }

    arguments.outputs.tell_notes(notes(&scored));
    scored.check_any_scored()?;
    let first_failure = scored.unconfirmed_failure(&choices);
    let exit = arguments.outputs.write(study, &Settings::new(choices, options, study.input_hashes.clone()))?;
    if let Some(difference) = saved.and_then(|saved| saved.difference(&study.input_hashes)) {
        bail!("{difference}. Give the same files, or leave out --settings");
    }
    match first_failure.as_ref().map(worded) {
        Some(first) => bail!(
            "{first}. The other cases were scored, and failed predictions count as missed. Confirm that with \
             --missing zero, or leave them out with --missing skip"
        ),
        None => Ok(exit),
    }
}

/// Among several methods, labels that are proposed for one must not reach the others.
fn aim_at_one_method(problem: &mut Problem, method_count: usize) {
    let remedy = match &mut problem.remedy {
        Some(Remedy::Doubt { other }) => other.as_deref_mut(),
        other => other.as_mut(),
    };
    if let Some(Remedy::Labels { side: Some(side), proposal: Some(spec) }) = remedy.filter(|_| method_count > 1)
        && side != TRUTH
    {
        *spec = format!("{side}:{spec}");
    }
}

/// A misspelt column or method is found now, and not after the run.
fn check_options(arguments: &ScoreArguments, run: &Run, options: &AnalysisOptions) -> Result<()> {
    let trial = run.trial_study(options);
    if run.workload.attributes_in_files.is_empty() {
        return arguments.outputs.check_options(&trial, options);
    }
    // The groups of attributes inside the masks are not known until all are read.
    let (merged_groups, left_out_groups) = Default::default();
    Analyser::new(&trial, &AnalysisOptions { merged_groups, left_out_groups, ..options.clone() })?;
    Ok(())
}

fn notes(ScoredFolders { study, readings, .. }: &ScoredFolders) -> Vec<String> {
    let failures = study.failed_cases.iter().take(LISTED_FAILURES).map(|failed| {
        let outcome = if failed.scored_as_missed { "scored as missed" } else { "left out" };
        format!("{} is {outcome}. {}.", failed.id, worded(&failed.problem()))
    });
    let unlisted = study.failed_cases.len().checked_sub(LISTED_FAILURES + 1);
    let unlisted = unlisted.map(|more| format!("{} more failed. --per-case lists all.", more + 1));
    (readings.iter().chain(&study.notes).cloned())
        .chain(failures)
        .chain(unlisted)
        .map(|note| format!("note: {note}"))
        .collect()
}
