//! From masks to a study: the plan, the run in this thread or in workers, and the case viewer.

use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::ByteSource;
use super::convert::{Thrown, all_from_js, checked, to_js};
use crate::example::example_files;
use crate::files::{FileRange, GivenFile, list, zipped_ranges};
use crate::formats::write;
use crate::intake::{Choices, Cohort, Doubt, Job, Plan, Recipe};
use crate::problem::Problem;
use crate::scoring::{CaseOverview, CaseView, Session, SliceOutlines, Step, score_job};
use crate::settings::Settings;
use crate::study::{InputHash, PoolOptions, Pooling, Study, TableNames, pool_files};

/// Jobs for [`score_batch`], which may run in another worker.
#[derive(Serialize, Deserialize, Tsify)]
pub struct JobBatch {
    pub first_job: usize,
    pub job_count: usize,
    /// The files that it reads.
    pub handles: Vec<u32>,
    /// The parts of them that it reads, for those that are zips.
    pub ranges: Vec<FileRange>,
    /// Opaque.
    pub payload: String,
}

/// What became of tables of per-case scores: a study, or a problem to settle first.
#[derive(Serialize, Deserialize, Tsify)]
pub struct PooledTables {
    pub tables: Vec<TableNames>,
    pub study: Option<Study>,
    pub problem: Option<Problem>,
}

/// Files of true masks, predictions and case tables. Call `free` when done.
#[wasm_bindgen]
pub struct MaskCohort {
    session: Session,
    store: ByteSource,
    settings: Option<Settings>,
}

#[wasm_bindgen]
impl MaskCohort {
    /// Opens zips. No mask is read yet.
    #[wasm_bindgen(constructor)]
    pub fn new(files: Vec<Ts<GivenFile>>, store: ByteSource) -> Thrown<Self> {
        let mut listing = list(&all_from_js(&files)?, &store);
        // Damaged settings are named among the notes, and do not keep the files from being reviewed.
        let settings = Settings::find(&listing.entries, &store)
            .map_err(|problem| listing.problems.push(problem))
            .unwrap_or_default();
        Ok(Self { session: Session::new(Cohort::from_listing(listing)), store, settings })
    }

    /// The settings file that was among the files.
    pub fn settings(&self) -> Thrown<Option<Ts<Settings>>> {
        self.settings.as_ref().map(to_js).transpose()
    }

    /// Why a study with these `input_hashes` is not the run that the settings file was saved from, if it is not.
    #[wasm_bindgen(js_name = replayDifference)]
    pub fn replay_difference(&self, input_hashes: Vec<Ts<InputHash>>) -> Thrown<Option<String>> {
        let hashes = all_from_js(&input_hashes)?;
        Ok(self.settings.as_ref().and_then(|settings| settings.difference(&hashes)))
    }

    /// Pools the files, if they are tables of per-case scores and no masks. Other tables add attributes.
    pub fn pool(&self, pooling: &Ts<PoolOptions>) -> Thrown<Option<Ts<PooledTables>>> {
        let pooling = checked(pooling)?;
        let found = self.session.cohort.only_tables().and_then(|tables| pool_files(&tables, &pooling, &self.store));
        let typed = |Pooling { tables, outcome }| match outcome {
            Ok(pooled) => to_js(&PooledTables { tables, study: Some(pooled.study), problem: None }),
            Err(problem) => to_js(&PooledTables { tables, study: None, problem: Some(problem) }),
        };
        found.map(typed).transpose()
    }

    /// What is understood of the files under these choices. It discards any earlier run.
    pub fn plan(&mut self, choices: &Ts<Choices>) -> Thrown<Ts<Plan>> {
        to_js(&self.session.plan(&checked(choices)?, &self.store))
    }

    /// Plans and scores in this thread. It throws the plan's first obstacle or question, or the run's doubt.
    pub fn score(&mut self, choices: &Ts<Choices>) -> Thrown<Ts<Study>> {
        let store = &self.store;
        if let Some(problem) = self.session.plan(&checked(choices)?, store).first_problem() {
            return Err(problem.clone().into());
        }
        self.session.finish(store, |recipe, jobs| jobs.iter().map(|job| score_job(recipe, job, store)).collect())?;
        self.study(choices)
    }

    #[wasm_bindgen(js_name = jobCount)]
    pub fn job_count(&self) -> Thrown<usize> {
        Ok(self.session.run()?.workload.jobs.len())
    }

    /// What a host with this many workers does next.
    #[wasm_bindgen(js_name = nextStep)]
    pub fn next_step(&mut self, workers: usize) -> Thrown<Ts<Step>> {
        to_js(&self.session.next_step(Some(workers))?)
    }

    pub fn batch(&self, first_job: usize, job_count: usize) -> Thrown<Ts<JobBatch>> {
        let workload = &self.session.run()?.workload;
        let jobs: Vec<&Job> = workload.jobs.iter().skip(first_job).take(job_count).collect();
        let entries = || jobs.iter().flat_map(|job| job.entries());
        let (handles, ranges) = (entries().map(|entry| entry.handle).collect(), zipped_ranges(entries()));
        let payload = serde_json::to_string(&(&workload.recipe, &jobs))?;
        to_js(&JobBatch { first_job, job_count: jobs.len(), handles, ranges, payload })
    }

    /// Takes what `scoreBatch` gave.
    pub fn record(&mut self, first_job: usize, outcomes: &str) -> Thrown<()> {
        Ok(self.session.record(first_job, serde_json::from_str(outcomes)?)?)
    }

    /// For a batch whose worker went down. Its jobs come up again, one at a time.
    #[wasm_bindgen(js_name = recordCrash)]
    pub fn record_crash(&mut self, first_job: usize, job_count: usize, cause: &str) -> Thrown<()> {
        Ok(self.session.record_crash(first_job, job_count, cause)?)
    }

    /// Call it after the last batch. If some files were unlike the first few, it gives a new plan to score instead.
    pub fn reconsider(&mut self) -> Thrown<Option<Ts<Plan>>> {
        self.session.reconsider(&self.store).as_ref().map(to_js).transpose()
    }

    /// The recorded scores. It throws the `doubt`, if there is one, unless `as_read` is chosen. Of the choices only that
    /// and `missing` count here, so that they can change without a new run.
    pub fn study(&self, choices: &Ts<Choices>) -> Thrown<Ts<Study>> {
        to_js(&self.session.study(&checked(choices)?)?)
    }

    /// What the recorded scores hold against the way that the files were read.
    pub fn doubt(&self) -> Thrown<Option<Ts<Doubt>>> {
        self.session.doubt().as_ref().map(to_js).transpose()
    }

    /// The plan, with the labels that turned up only in the run.
    #[wasm_bindgen(js_name = planAfterRun)]
    pub fn plan_after_run(&self) -> Thrown<Ts<Plan>> {
        to_js(&self.session.plan_after_run()?)
    }

    /// Reads one case again, to draw it.
    pub fn view(&self, id: &str) -> Thrown<CaseViewer> {
        Ok(CaseViewer(self.session.run()?.view(id, &self.store)?))
    }
}

/// Gives an opaque text for `MaskCohort.record`.
#[wasm_bindgen(js_name = scoreBatch)]
pub fn score_batch(payload: &str, store: &ByteSource) -> Thrown<String> {
    let (recipe, jobs): (Recipe, Vec<Job>) = serde_json::from_str(payload)?;
    Ok(serde_json::to_string(&jobs.iter().map(|job| score_job(&recipe, job, store)).collect::<Vec<_>>())?)
}

#[wasm_bindgen]
pub struct CaseViewer(CaseView);

#[wasm_bindgen]
impl CaseViewer {
    pub fn overview(&self, structure: &str, method: usize) -> Thrown<Ts<CaseOverview>> {
        to_js(&self.0.overview(structure, method))
    }

    pub fn outlines(&self, structure: &str, slice: u32) -> Thrown<Ts<SliceOutlines>> {
        to_js(&self.0.outlines(structure, slice))
    }

    /// The photograph as a PNG file.
    pub fn photo(&self) -> Option<Vec<u8>> {
        self.0.photo.as_ref().map(write::png)
    }
}

/// The text of a settings file, for the release that is running.
#[wasm_bindgen(js_name = settingsFile)]
pub fn settings_file(settings: &Ts<Settings>) -> Thrown<String> {
    let Settings { reading, pooling, analysis, input_hashes, .. } = checked(settings)?;
    Ok(Settings { pooling, ..Settings::new(reading, analysis, input_hashes) }.to_json())
}

/// A synthetic cohort with a planted gap, as a zip.
#[wasm_bindgen(js_name = exampleCohort)]
pub fn example_cohort(case_count: u32, seed: u32) -> Vec<u8> {
    write::zip(example_files(case_count, seed))
}
