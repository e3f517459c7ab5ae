//! `segfair score`: the reading side. `reporting.rs` has the outputs.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use clap::Args;
use rayon::prelude::*;

use super::Exit;
use super::analysis::{AnalysisArguments, read_settings};
use super::compare::parse_rename;
use super::disk::Disk;
use super::progress::Progress;
use super::remedy::worded;
use super::reporting::OutputArguments;
use crate::cases::words::Role;
use crate::fairness::Analyser;
use crate::files::{Entry, FileProblem, list};
use crate::formats::{self, Axes};
use crate::intake::{Choices, Cohort, Label, LabelSpec, MissingRule, Plan, Source, TRUTH, TableChoice, method_name};
use crate::mask::Resize;
use crate::scoring::{Run, Session, score_job};
use crate::settings::Settings;
use crate::study::Study;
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

#[derive(Default)]
struct Inputs {
    disk: Disk,
    sources: Vec<Source>,
    problems: Vec<FileProblem>,
}

impl Inputs {
    fn list(&mut self, path: &Path) -> Result<Vec<Entry>> {
        let mut listing = list(&self.disk.add(path)?, &self.disk);
        if listing.entries.is_empty() {
            bail!(listing.problems.pop().map_or_else(
                || format!("{}: there is no file here. Check the path", path.display()),
                |problem| problem.to_string()
            ));
        }
        self.problems.append(&mut listing.problems);
        Ok(listing.entries)
    }

    fn add_source(&mut self, path: &Path, role: Role, method: String, is_method_given: bool) -> Result<()> {
        let mut entries = self.list(path)?;
        let name =
            if path.is_file() && entries.len() == 1 { entries[0].path.clone() } else { path.display().to_string() };
        if formats::has_detached_data(&name) {
            entries.extend(self.disk.add_data_beside(path)?);
        }
        entries.extend(self.disk.add_dataset_file(path)?);
        self.sources.push(Source { is_method_given, ..Source::new(name, entries, role, method) });
        Ok(())
    }
}

/// A method is named by its folder or file, or by its whole path where two would share that name.
fn named_predictions(arguments: &[String]) -> Vec<(String, &Path)> {
    let own_name = |path: &Path| {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        formats::stem(name.trim_end_matches(".zip")).to_string()
    };
    let default_name = |path: &Path| {
        let namesakes = arguments
            .iter()
            .map(|argument| named_path(argument))
            .filter(|(name, other)| name.is_none() && own_name(other) == own_name(path));
        if namesakes.count() > 1 { path.display().to_string() } else { own_name(path) }
    };
    arguments
        .iter()
        .map(|argument| named_path(argument))
        .map(|(name, path)| (name.map_or_else(|| default_name(path), String::from), path))
        .collect()
}

/// Splits `NAME=PATH`, unless the whole is a path.
pub fn named_path(argument: &str) -> (Option<&str>, &Path) {
    match argument.split_once('=').filter(|_| !Path::new(argument).exists()) {
        Some((name, path)) => (Some(name), Path::new(path)),
        None => (None, Path::new(argument)),
    }
}

impl ScoreArguments {
    /// The flags, over `base`.
    fn choices(&self, base: Choices, methods: &[&str], tables: &[Entry]) -> Result<Choices> {
        let mut choices = Choices {
            sources: Vec::new(),
            missing: self.missing.or(base.missing),
            soft_threshold: self.threshold.or(base.soft_threshold),
            resize: self.resize.or(base.resize),
            transpose: self.transpose.or(base.transpose),
            ignore_geometry: self.ignore_geometry || base.ignore_geometry,
            spacing_mm: self.spacing.or(base.spacing_mm),
            nsd_tolerance: self.nsd_tolerance.or(base.nsd_tolerance),
            as_read: self.as_read || base.as_read,
            ..base
        };
        choices.ignored_labels.extend(self.ignore_label.iter().map(Label::to_string));
        // The flags say which set is which.
        choices.sides.iter_mut().for_each(|side| side.source = None);
        let pred_labels = methods.iter().map(|name| self.labels_of(name, methods)).collect::<Result<Vec<_>>>()?;
        let truth = (TRUTH, &self.truth_labels, self.truth_threshold, self.axes.first(), self.key.first());
        let preds = methods
            .iter()
            .zip(&pred_labels)
            .map(|(&name, labels)| (name, labels, self.pred_threshold, self.axes.last(), self.key.last()));
        for (name, labels, threshold, axes, key) in preds.chain([truth]) {
            let side = choices.side_mut(name);
            side.labels = labels.clone().or(self.labels.clone()).or(side.labels.take());
            side.threshold = threshold.or(side.threshold);
            side.axes = axes.copied().or(side.axes);
            side.key = key.cloned().or(side.key.take());
            side.renames.extend(self.rename_structure.iter().filter(|_| name != TRUTH).cloned());
        }
        let table = |entry: &Entry| TableChoice {
            path: entry.path.clone(),
            is_used: true,
            id_column: self.id_column.clone().or_else(|| choices.table(&entry.path)?.id_column.clone()),
        };
        Ok(Choices { tables: tables.iter().map(table).collect(), ..choices.clone() })
    }

    /// A method's own labels come before those for all predictions.
    fn labels_of(&self, method: &str, methods: &[&str]) -> Result<Option<LabelSpec>> {
        let after = |text: &'_ str, method: &str| text.strip_prefix(method)?.strip_prefix(':').map(String::from);
        let own = self.pred_labels.iter().rev().find_map(|text| after(text, method));
        let for_all = self.pred_labels.iter().rfind(|text| methods.iter().all(|method| after(text, method).is_none()));
        own.or(for_all.cloned()).map(|text| text.parse().map_err(|cause| anyhow!("--pred-labels: {cause}"))).transpose()
    }
}

pub fn run(arguments: &ScoreArguments) -> Result<Exit> {
    let saved = arguments.settings.as_deref().map(read_settings).transpose()?;
    let options = arguments.analysis.options(saved.as_ref().map(|saved| saved.analysis.clone()).unwrap_or_default())?;
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.unwrap_or(0)).build_global()?;

    let mut inputs = Inputs::default();
    for path in &arguments.truth {
        inputs.add_source(path, Role::Truth, TRUTH.into(), false)?;
    }
    for ((method, path), argument) in named_predictions(&arguments.pred).into_iter().zip(&arguments.pred) {
        inputs.add_source(path, Role::Prediction, method_name(&method), named_path(argument).0.is_some())?;
    }
    let tables = arguments.cases.iter().map(|path| inputs.list(path)).collect::<Result<Vec<_>>>()?.concat();
    let Inputs { disk, sources, problems } = inputs;
    arguments.outputs.check_paths(disk.paths().chain(arguments.settings.as_deref()))?;
    let mut cohort = Cohort::new(sources, tables.clone(), problems);
    let methods = cohort.methods(&disk);
    let base = saved.as_ref().map(|saved| saved.reading.clone()).unwrap_or_default();
    let choices = arguments.choices(base, &Vec::from_iter(methods.iter().map(String::as_str)), &tables)?;

    let mut session = Session::new(cohort);
    let plan = session.plan(&choices, &disk);
    if let Some(problem) = plan.first_problem() {
        bail!(for_one_method(problem.clone(), &plan));
    }
    check_options(arguments, session.run()?, &options)?;
    let last_plan = session.finish(&disk, |recipe, jobs| {
        let progress = Progress::new("Scoring", jobs.len());
        jobs.par_iter().map(|job| score_job(recipe, job, &disk)).inspect(|_| progress.advance()).collect()
    })?;
    let study = session.run()?.study(choices.missing);
    if let Some(doubt) = session.doubt().filter(|_| !choices.as_read) {
        // The run may have been long, and the reading may be right after all.
        arguments.outputs.save_per_case(&study, &options).transpose()?;
        bail!(for_one_method(doubt.problem, &plan));
    }
    drop(session);

    arguments.outputs.tell_notes(notes(last_plan.as_ref().unwrap_or(&plan), &study));
    let first_failure = study.failed_cases.first().map(|failed| worded(&failed.problem()));
    if let (true, Some(first)) = (study.case_ids.is_empty(), &first_failure) {
        bail!("no case could be scored. {first}");
    }
    let is_decided = choices.missing.is_some();
    let exit = arguments.outputs.write(&study, &Settings::new(choices, options, study.input_hashes.clone()))?;
    if let Some(difference) = saved.and_then(|saved| saved.difference(&study.input_hashes)) {
        bail!("{difference}. Give the same files, or leave out --settings");
    }
    match first_failure.filter(|_| !is_decided) {
        Some(first) => bail!(
            "{first}. The other cases were scored, and failed predictions count as missed. Confirm that with \
             --missing zero, or leave them out with --missing skip"
        ),
        None => Ok(exit),
    }
}

/// Among several methods, labels that are proposed for one must not reach the others.
fn for_one_method(mut problem: Problem, plan: &Plan) -> Problem {
    let remedy = match &mut problem.remedy {
        Some(Remedy::Doubt { other }) => other.as_deref_mut(),
        other => other.as_mut(),
    };
    if let Some(Remedy::Labels { side: Some(side), proposal: Some(spec) }) = remedy.filter(|_| plan.methods.len() > 1)
        && side != TRUTH
    {
        *spec = format!("{side}:{spec}");
    }
    problem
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

fn notes(plan: &Plan, study: &Study) -> Vec<String> {
    let readings = plan.sides.iter().map(|side| format!("{}: {}.", side.name, side.describe()));
    let failures = study.failed_cases.iter().take(LISTED_FAILURES).map(|failed| {
        let outcome = if failed.scored_as_missed { "scored as missed" } else { "left out" };
        format!("{} is {outcome}. {}.", failed.id, worded(&failed.problem()))
    });
    let unlisted = study.failed_cases.len().checked_sub(LISTED_FAILURES + 1);
    let unlisted = unlisted.map(|more| format!("{} more failed. --per-case lists all.", more + 1));
    readings
        .chain(study.notes.iter().cloned())
        .chain(failures)
        .chain(unlisted)
        .map(|note| format!("note: {note}"))
        .collect()
}
