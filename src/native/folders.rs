//! From folders of masks to a study.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
use rayon::prelude::*;
use serde::Deserialize;

use super::{Disk, Input, Progress, Refusal, Screen, WayOut};
use crate::cases::words::Role;
use crate::files::{Entry, FileProblem, list};
use crate::formats::{self, Axes};
use crate::intake::{Choices, Cohort, LabelSpec, MissingRule, Source, TRUTH, TableChoice, method_name};
use crate::mask::Resize;
use crate::metrics::Hd95Variant;
use crate::problem::Problem;
use crate::scoring::arrays::StructureScore;
use crate::scoring::{Run, Session, score_job};
use crate::study::{FailedCase, Study};
use crate::text::counted;

/// What the user says about the files. Whatever is left open is found from them, or asked.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ReadingOptions {
    pub labels: Option<LabelSpec>,
    pub truth_labels: Option<LabelSpec>,
    pub pred_labels: Option<LabelSpec>,
    /// A method's own labels come before those for all predictions.
    pub method_labels: BTreeMap<String, LabelSpec>,
    pub ignore_labels: Vec<String>,
    pub rename_structures: Vec<(String, String)>,
    pub as_read: bool,
    pub threshold: Option<f32>,
    pub truth_threshold: Option<f32>,
    pub pred_threshold: Option<f32>,
    /// The first is for the truth and the last for the predictions, here and in `key`.
    pub axes: Vec<Axes>,
    pub key: Vec<String>,
    pub resize: Option<Resize>,
    pub transpose: Option<bool>,
    pub ignore_geometry: bool,
    /// Between columns, rows and slices.
    pub spacing_mm: Option<[Option<f64>; 3]>,
    pub nsd_tolerance: Option<f64>,
    pub missing: Option<MissingRule>,
    pub id_column: Option<String>,
}

/// The files, listed and not yet scored.
pub struct Folders {
    pub disk: Disk,
    pub methods: Vec<String>,
    cohort: Cohort,
    tables: Vec<Entry>,
}

pub struct ScoredFolders {
    pub study: Study,
    /// A sentence for each side, on what its values were taken to mean.
    pub readings: Vec<String>,
    /// What the scores hold against that. The study is kept, since the run may have been long and right after all.
    pub doubt: Option<Problem>,
}

#[derive(Default)]
struct Listed {
    disk: Disk,
    sources: Vec<Source>,
    problems: Vec<FileProblem>,
}

impl Listed {
    fn list(&mut self, input: &Input) -> Result<Vec<Entry>> {
        let mut listing = list(&self.disk.add_input(input)?, &self.disk);
        if listing.entries.is_empty() {
            bail!(listing.problems.pop().map_or_else(
                || format!("{}: there is no file here. Check the path", input.name().display()),
                |problem| problem.to_string()
            ));
        }
        self.problems.append(&mut listing.problems);
        Ok(listing.entries)
    }

    fn add_source(&mut self, input: &Input, role: Role, method: String, is_method_given: bool) -> Result<()> {
        let mut entries = self.list(input)?;
        let is_lone_file = input.on_disk().is_none_or(Path::is_file) && entries.len() == 1;
        let name = if is_lone_file { entries[0].path.clone() } else { input.name().display().to_string() };
        if let Some(path) = input.on_disk() {
            if formats::has_detached_data(&name) {
                entries.extend(self.disk.add_data_beside(path)?);
            }
            entries.extend(self.disk.add_dataset_file(path)?);
        }
        self.sources.push(Source { is_method_given, ..Source::new(name, entries, role, method) });
        Ok(())
    }
}

/// A method is named by its folder or file, or by its whole path where two would share that name.
fn default_name(path: &Path, preds: &[(Option<String>, Input)]) -> String {
    let own_name = |path: &Path| {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        formats::stem(name.trim_end_matches(".zip")).to_string()
    };
    let namesakes = preds.iter().filter(|(name, other)| name.is_none() && own_name(other.name()) == own_name(path));
    if namesakes.count() > 1 { path.display().to_string() } else { own_name(path) }
}

impl Folders {
    /// Each of `preds` may come with its method's name.
    pub fn open(truth: &[Input], preds: &[(Option<String>, Input)], case_tables: &[Input]) -> Result<Self> {
        let mut listed = Listed::default();
        for input in truth {
            listed.add_source(input, Role::Truth, TRUTH.into(), false)?;
        }
        for (name, input) in preds {
            let method = name.clone().unwrap_or_else(|| default_name(input.name(), preds));
            listed.add_source(input, Role::Prediction, method_name(&method), name.is_some())?;
        }
        let tables = case_tables.iter().map(|input| listed.list(input)).collect::<Result<Vec<_>>>()?.concat();
        let Listed { disk, sources, problems } = listed;
        let mut cohort = Cohort::new(sources, tables.clone(), problems);
        Ok(Self { methods: cohort.methods(&disk), disk, cohort, tables })
    }

    /// The options, over `base`.
    pub fn choices(&self, options: &ReadingOptions, base: Choices) -> Result<Choices> {
        if let Some(name) = options.method_labels.keys().find(|name| !self.methods.contains(name)) {
            bail!("there is no method {name:?} to give labels to. Choose from: {}", self.methods.join(", "));
        }
        let mut choices = Choices {
            sources: Vec::new(),
            missing: options.missing.or(base.missing),
            soft_threshold: options.threshold.or(base.soft_threshold),
            resize: options.resize.or(base.resize),
            transpose: options.transpose.or(base.transpose),
            ignore_geometry: options.ignore_geometry || base.ignore_geometry,
            spacing_mm: options.spacing_mm.or(base.spacing_mm),
            nsd_tolerance: options.nsd_tolerance.or(base.nsd_tolerance),
            as_read: options.as_read || base.as_read,
            ..base
        };
        choices.ignored_labels.extend_from_slice(&options.ignore_labels);
        // The caller has said which set is which.
        choices.sides.iter_mut().for_each(|side| side.source = None);
        let ReadingOptions { axes, key, .. } = options;
        let truth = (TRUTH, options.truth_labels.as_ref(), options.truth_threshold, axes.first(), key.first());
        let preds = self.methods.iter().map(|name| {
            let labels = options.method_labels.get(name).or(options.pred_labels.as_ref());
            (name.as_str(), labels, options.pred_threshold, axes.last(), key.last())
        });
        for (name, labels, threshold, axes, key) in preds.chain([truth]) {
            let side = choices.side_mut(name);
            side.labels = labels.or(options.labels.as_ref()).cloned().or(side.labels.take());
            side.threshold = threshold.or(side.threshold);
            side.axes = axes.copied().or(side.axes);
            side.key = key.cloned().or(side.key.take());
            side.renames.extend(options.rename_structures.iter().filter(|_| name != TRUTH).cloned());
        }
        let table = |entry: &Entry| TableChoice {
            path: entry.path.clone(),
            is_used: true,
            id_column: options.id_column.clone().or_else(|| choices.table(&entry.path)?.id_column.clone()),
        };
        Ok(Choices { tables: self.tables.iter().map(table).collect(), ..choices.clone() })
    }

    /// Stops at the plan's first question. `before_run` may refuse the run once its cases are known.
    pub fn score(
        self,
        choices: &Choices,
        screen: &dyn Screen,
        before_run: impl FnOnce(&Run) -> Result<()>,
    ) -> Result<ScoredFolders> {
        let (disk, mut session) = (self.disk, Session::new(self.cohort));
        let plan = session.plan(choices, &disk);
        if let Some(problem) = plan.first_problem() {
            bail!(problem.clone());
        }
        before_run(session.run()?)?;
        let last_plan = session.finish(&disk, |recipe, jobs| {
            let progress = Progress::new(screen, "Scoring", jobs.len());
            jobs.par_iter()
                .panic_fuse()
                .map(|job| score_job(recipe, job, &disk))
                .inspect(|_| progress.advance())
                .collect()
        })?;
        let sides = last_plan.unwrap_or(plan).sides;
        Ok(ScoredFolders {
            study: session.run()?.study(choices.missing),
            readings: sides.iter().map(|side| format!("{}: {}.", side.name, side.describe())).collect(),
            doubt: session.doubt().filter(|_| !choices.as_read).map(|doubt| doubt.problem),
        })
    }
}

impl ScoredFolders {
    /// The scores of a pair of files, which must have been read without fault.
    pub fn of_one_pair(self, hd95: Hd95Variant) -> Result<Vec<(String, StructureScore)>> {
        let study = &self.study;
        if let Some(problem) = study.failed_cases.first().map(FailedCase::problem).or(self.doubt) {
            bail!(problem);
        }
        let (1, 1, Some(unit), Some(tolerance)) =
            (study.methods.len(), study.case_ids.len(), study.unit, study.nsd_tolerance)
        else {
            let cause = format!("these are {}, not one.", counted(study.case_ids.len() * study.methods.len(), "pair"));
            bail!(Refusal { cause, way_out: WayOut::Study });
        };
        let scores =
            study.scores.iter().map(|of| StructureScore::new(of.status(), of.measures(), unit, hd95, tolerance));
        Ok(study.structures.iter().cloned().zip(scores).collect())
    }

    pub fn check_any_scored(&self) -> Result<()> {
        match self.study.failed_cases.first().filter(|_| self.study.case_ids.is_empty()) {
            Some(first) => {
                bail!(Problem { cause: format!("no case could be scored. {}", first.cause), ..first.problem() })
            }
            None => Ok(()),
        }
    }

    /// The first failed case, unless the user has said what becomes of such cases.
    pub fn unconfirmed_failure(&self, choices: &Choices) -> Option<Problem> {
        self.study.failed_cases.first().filter(|_| choices.missing.is_none()).map(|failed| failed.problem())
    }
}
