//! `segfair score`: the reading side. `analysis.rs` reports.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use clap::Args;
use rayon::prelude::*;
use segfair::cohort::{Choices, Cohort, LabelSpec, MissingRule, Plan, Resize, Role, Run, Source, TRUTH, TableChoice};
use segfair::files::{Entry, FileProblem, list};
use segfair::formats::Axes;
use segfair::scores::Study;
use segfair::settings::Settings;
use segfair::text::escape;
use segfair::text::path::has_extension;

use crate::analysis::{AnalysisArguments, read_settings, save};
use crate::disk::Disk;
use crate::progress::Progress;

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

    /// optic, fairseg, refuge, or a list such as liver=1+2,tumour=2 [default: found from the files]
    #[arg(long, value_name = "SPEC", help_heading = "Labels")]
    labels: Option<LabelSpec>,
    /// The same for the truth only
    #[arg(long, value_name = "SPEC", help_heading = "Labels")]
    truth_labels: Option<LabelSpec>,
    /// The same for the predictions only
    #[arg(long, value_name = "SPEC", help_heading = "Labels")]
    pred_labels: Option<LabelSpec>,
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
    spacing: Option<[f64; 3]>,
    /// In the distances' unit [default: 2]
    #[arg(long, value_name = "DISTANCE", help_heading = "Geometry")]
    nsd_tolerance: Option<f64>,

    #[command(flatten)]
    analysis: AnalysisArguments,
    /// Save the choices and the inputs' hashes, for --settings
    #[arg(long, value_name = "FILE.json", help_heading = "Output")]
    save_settings: Option<PathBuf>,
}

fn parse_spacing(text: &str) -> Result<[f64; 3], &'static str> {
    match text.split(',').map(|side| side.trim().parse()).collect::<Result<Vec<f64>, _>>().as_deref() {
        Ok(&[x, y]) => Ok([x, y, 1.0]),
        Ok(&[x, y, z]) => Ok([x, y, z]),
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

    fn add_source(&mut self, path: &Path, role: Role, method: String) -> Result<()> {
        let mut entries = self.list(path)?;
        let name =
            if path.is_file() && entries.len() == 1 { entries[0].path.clone() } else { path.display().to_string() };
        if segfair::formats::has_detached_data(&name) {
            entries.extend(self.disk.add_data_beside(path)?);
        }
        self.sources.push(Source { name, entries, role, is_guess: false, method });
        Ok(())
    }
}

/// A method is named by its folder or file, or by its whole path where two would share that name.
fn named_predictions(arguments: &[String]) -> Vec<(String, &Path)> {
    let own_name = |path: &Path| {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        segfair::formats::stem(name.trim_end_matches(".zip")).to_string()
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
    fn choices(&self, base: Choices, methods: &[&str], tables: &[Entry]) -> Choices {
        let mut choices = Choices {
            sources: Vec::new(),
            missing: self.missing.or(base.missing),
            soft_threshold: self.threshold.or(base.soft_threshold),
            resize: self.resize.or(base.resize),
            transpose: self.transpose.or(base.transpose),
            ignore_geometry: self.ignore_geometry || base.ignore_geometry,
            spacing_mm: self.spacing.or(base.spacing_mm),
            nsd_tolerance: self.nsd_tolerance.or(base.nsd_tolerance),
            ..base
        };
        let truth = (TRUTH, &self.truth_labels, self.truth_threshold, self.axes.first(), self.key.first());
        let preds = methods
            .iter()
            .map(|&name| (name, &self.pred_labels, self.pred_threshold, self.axes.last(), self.key.last()));
        for (name, labels, threshold, axes, key) in preds.chain([truth]) {
            let side = choices.side_mut(name);
            side.labels = labels.clone().or(self.labels.clone()).or(side.labels.take());
            side.threshold = threshold.or(side.threshold);
            side.axes = axes.copied().or(side.axes);
            side.key = key.cloned().or(side.key.take());
        }
        let table = |entry: &Entry| TableChoice {
            path: entry.path.clone(),
            is_used: true,
            id_column: self.id_column.clone().or_else(|| choices.table(&entry.path)?.id_column.clone()),
        };
        Choices { tables: tables.iter().map(table).collect(), ..choices.clone() }
    }
}

pub fn run(arguments: &ScoreArguments) -> Result<()> {
    let settings = arguments.settings.as_deref().map(read_settings).transpose()?;
    let options =
        arguments.analysis.options(settings.as_ref().map(|saved| saved.analysis.clone()).unwrap_or_default())?;
    arguments.analysis.protect_inputs(arguments.cases.iter().chain(&arguments.settings).map(PathBuf::as_path))?;
    if let Some(path) = arguments.save_settings.as_ref().filter(|path| !has_extension(&path.to_string_lossy(), ".json"))
    {
        bail!("{}: end the settings file's name in .json, so that the page knows it", path.display());
    }
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.unwrap_or(0)).build_global()?;

    let mut inputs = Inputs::default();
    for path in &arguments.truth {
        inputs.add_source(path, Role::Truth, TRUTH.into())?;
    }
    for (method, path) in named_predictions(&arguments.pred) {
        inputs.add_source(path, Role::Prediction, segfair::cohort::method_name(&method))?;
    }
    let tables = arguments.cases.iter().map(|path| inputs.list(path)).collect::<Result<Vec<_>>>()?.concat();
    let Inputs { disk, sources, problems } = inputs;
    let methods: Vec<&str> = sources[arguments.truth.len()..].iter().map(|source| source.method.as_str()).collect();
    let choices =
        arguments.choices(settings.as_ref().map(|saved| saved.reading.clone()).unwrap_or_default(), &methods, &tables);

    let score_all = |run: &mut Run| {
        let progress = Progress::new("Scoring", run.jobs.len());
        run.outcomes =
            run.jobs.par_iter().map(|job| Some(run.recipe.score(job, &disk))).inspect(|_| progress.advance()).collect();
    };
    let (plan, run) =
        Cohort::new(sources, tables, problems).score(&choices, &disk, score_all).map_err(|message| anyhow!(message))?;
    let study = run.study(choices.missing);
    print_notes(&plan, &study);
    if let (true, Some(first)) = (study.case_ids.is_empty(), study.failed_cases.first()) {
        bail!("no case could be scored. {}", first.cause);
    }
    arguments.analysis.report(&study, &options)?;
    if let Some(path) = &arguments.save_settings {
        save(path, &Settings::new(choices.clone(), options, study.input_hashes.clone()).to_json())?;
    }
    if let Some(difference) = settings.and_then(|settings| settings.difference(&study)) {
        bail!("{difference}. Give the same files, or leave out --settings");
    }
    match study.failed_cases.first() {
        Some(first) if choices.missing.is_none() => bail!(
            "{}. The other cases were scored, and failed predictions count as missed. Confirm that with --missing zero, \
             or leave them out with --missing skip",
            first.cause
        ),
        _ => Ok(()),
    }
}

fn print_notes(plan: &Plan, study: &Study) {
    let readings = plan.sides.iter().map(|side| format!("{}: {}.", side.name, side.describe()));
    let failures = study.failed_cases.iter().take(LISTED_FAILURES).map(|failed| {
        format!(
            "{} is {}. {}.",
            failed.id,
            if failed.scored_as_missed { "scored as missed" } else { "left out" },
            failed.cause
        )
    });
    let unlisted = study
        .failed_cases
        .len()
        .checked_sub(LISTED_FAILURES + 1)
        .map(|more| format!("{} more failed. --per-case lists all.", more + 1));
    for note in readings.chain(study.notes.iter().cloned()).chain(failures).chain(unlisted) {
        eprintln!("note: {}", escape::line(&note));
    }
}
