//! From masks to a study: the plan, the run in this thread or in workers, and the case viewer.

use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::ByteSource;
use super::lists::all_to_rust;
use super::packed::PackedStudy;
use crate::cohort::{CaseOverview, CaseView, Choices, Cohort, Job, Outcome, Plan, Recipe, Run, SliceOutlines};
use crate::example::example_files;
use crate::files::{FileRange, GivenFile, list, zipped_ranges};
use crate::formats::write;
use crate::scores::{PoolOptions, Study};
use crate::settings::Settings;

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

/// Files of true masks, predictions and case tables. Call `free` when done.
#[wasm_bindgen]
pub struct MaskCohort {
    cohort: Cohort,
    store: ByteSource,
    settings: Option<Settings>,
    choices: Choices,
    run: Option<Run>,
}

impl MaskCohort {
    fn run(&mut self) -> Result<&mut Run, JsError> {
        self.run.as_mut().ok_or_else(|| JsError::new("there is nothing to score. Call plan, and clear its obstacles"))
    }

    fn pooled(&self, options: &Ts<PoolOptions>) -> Result<Option<Study>, JsError> {
        self.cohort.pooled_scores(&options.to_rust()?, &self.store).map_err(|message| JsError::new(&message))
    }

    fn batch_of(&mut self, first_job: usize, pick: impl Fn(&[Job]) -> Vec<Job>) -> Result<Ts<JobBatch>, JsError> {
        let run = self.run()?;
        let jobs = pick(run.jobs.get(first_job..).unwrap_or_default());
        let entries = || jobs.iter().flat_map(Job::entries);
        let (handles, ranges) = (entries().map(|entry| entry.handle).collect(), zipped_ranges(entries()));
        let payload = serde_json::to_string(&(&run.recipe, &jobs))?;
        Ok(JobBatch { first_job, job_count: jobs.len(), handles, ranges, payload }.into_ts()?)
    }
}

#[wasm_bindgen]
impl MaskCohort {
    /// Opens zips and sorts the files into sets by their names. No mask is read yet.
    #[wasm_bindgen(constructor)]
    pub fn new(files: Vec<Ts<GivenFile>>, store: ByteSource) -> Result<Self, JsError> {
        let listing = list(&all_to_rust(&files)?, &store);
        let settings = Settings::find(&listing.entries, &store)?;
        Ok(Self { cohort: Cohort::from_listing(listing), store, settings, choices: Choices::default(), run: None })
    }

    /// The settings file that was among the files.
    pub fn settings(&self) -> Result<Option<Ts<Settings>>, JsError> {
        Ok(self.settings.as_ref().map(Ts::from_rust).transpose()?)
    }

    /// Why `study` is not the run that the settings file was saved from, if it is not.
    #[wasm_bindgen(js_name = replayDifference)]
    pub fn replay_difference(&self, study: &Ts<Study>) -> Result<Option<String>, JsError> {
        let study = study.to_rust()?;
        Ok(self.settings.as_ref().and_then(|settings| settings.difference(&study)))
    }

    /// The study in tables of per-case scores, if the files are those and no masks.
    #[wasm_bindgen(js_name = pooledScores)]
    pub fn pooled_scores(&self, options: &Ts<PoolOptions>) -> Result<Option<Ts<Study>>, JsError> {
        Ok(self.pooled(options)?.as_ref().map(Ts::from_rust).transpose()?)
    }

    /// The same, to be sent to another worker.
    #[wasm_bindgen(js_name = packedPooledScores)]
    pub fn packed_pooled_scores(&self, options: &Ts<PoolOptions>) -> Result<Option<Ts<PackedStudy>>, JsError> {
        Ok(self.pooled(options)?.map(|study| PackedStudy::from(study).into_ts()).transpose()?)
    }

    /// What is understood of the files under these choices. It discards any earlier run.
    pub fn plan(&mut self, choices: &Ts<Choices>) -> Result<Ts<Plan>, JsError> {
        self.choices = choices.to_rust()?;
        // Freed first, so that memory never holds two.
        self.run = None;
        let (plan, run) = self.cohort.plan(&self.choices, &self.store);
        self.run = run.filter(|_| plan.questions.is_empty());
        Ok(plan.into_ts()?)
    }

    /// Plans and scores in this thread. It throws the plan's first obstacle or question.
    pub fn score(&mut self, choices: &Ts<Choices>) -> Result<Ts<Study>, JsError> {
        self.choices = choices.to_rust()?;
        let store = &self.store;
        let score_all =
            |run: &mut Run| run.outcomes = run.jobs.iter().map(|job| Some(run.recipe.score(job, store))).collect();
        let (_, run) = self.cohort.score(&self.choices, store, score_all).map_err(|message| JsError::new(&message))?;
        Ok(self.run.insert(run).study(self.choices.missing).into_ts()?)
    }

    #[wasm_bindgen(js_name = jobCount)]
    pub fn job_count(&mut self) -> Result<usize, JsError> {
        Ok(self.run()?.jobs.len())
    }

    pub fn batch(&mut self, first_job: usize, job_count: usize) -> Result<Ts<JobBatch>, JsError> {
        self.batch_of(first_job, |jobs| jobs[..job_count.min(jobs.len())].to_vec())
    }

    /// For a job that has brought a worker down: the same with its predictions failed for that cause.
    #[wasm_bindgen(js_name = batchWithoutPredictions)]
    pub fn batch_without_predictions(&mut self, job: usize, cause: &str) -> Result<Ts<JobBatch>, JsError> {
        self.batch_of(job, |jobs| jobs.iter().take(1).map(|job| job.without_predictions(cause)).collect())
    }

    /// Takes what `scoreBatch` gave.
    pub fn record(&mut self, first_job: usize, outcomes: &str) -> Result<(), JsError> {
        let outcomes: Vec<Outcome> = serde_json::from_str(outcomes)?;
        self.run()?.outcomes.iter_mut().skip(first_job).zip(outcomes).for_each(|(slot, outcome)| *slot = Some(outcome));
        Ok(())
    }

    /// For a job whose truth alone brings a worker down.
    #[wasm_bindgen(js_name = recordFailure)]
    pub fn record_failure(&mut self, job: usize, cause: &str) -> Result<(), JsError> {
        let run = self.run()?;
        run.outcomes
            .iter_mut()
            .zip(&run.jobs)
            .skip(job)
            .take(1)
            .for_each(|(slot, job)| *slot = Some(job.failed(cause)));
        Ok(())
    }

    /// Whether some files were unlike the sample. `reconsider` then reads files again.
    #[wasm_bindgen(js_name = hasSurprises)]
    pub fn has_surprises(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.surprises().next().is_some())
    }

    /// Call it after the last batch. If some files were unlike the sample, it gives a new plan to score instead.
    pub fn reconsider(&mut self) -> Result<Option<Ts<Plan>>, JsError> {
        let next = self.run.as_ref().and_then(|run| self.cohort.reconsider(run, &self.choices, &self.store));
        let Some((plan, run)) = next else { return Ok(None) };
        self.run = Some(run);
        Ok(Some(plan.into_ts()?))
    }

    /// The recorded scores. Of the choices, only `missing` counts here, so that it can change without a new run.
    pub fn study(&mut self, choices: &Ts<Choices>) -> Result<Ts<Study>, JsError> {
        let missing = choices.to_rust()?.missing;
        Ok(self.run()?.study(missing).into_ts()?)
    }

    /// The same, to be sent to another worker.
    #[wasm_bindgen(js_name = packedStudy)]
    pub fn packed_study(&mut self, choices: &Ts<Choices>) -> Result<Ts<PackedStudy>, JsError> {
        let missing = choices.to_rust()?.missing;
        Ok(PackedStudy::from(self.run()?.study(missing)).into_ts()?)
    }

    /// Reads one case again, to draw it.
    pub fn view(&mut self, id: &str) -> Result<CaseViewer, JsError> {
        let store: ByteSource = self.store.clone().unchecked_into();
        self.run()?.view(id, &store).map(CaseViewer).map_err(|message| JsError::new(&message))
    }
}

/// Gives an opaque text for `MaskCohort.record`.
#[wasm_bindgen(js_name = scoreBatch)]
pub fn score_batch(payload: &str, store: &ByteSource) -> Result<String, JsError> {
    let (recipe, jobs): (Recipe, Vec<Job>) = serde_json::from_str(payload)?;
    Ok(serde_json::to_string(&jobs.iter().map(|job| recipe.score(job, store)).collect::<Vec<_>>())?)
}

#[wasm_bindgen]
pub struct CaseViewer(CaseView);

#[wasm_bindgen]
impl CaseViewer {
    pub fn overview(&self, structure: &str, method: usize) -> Result<Ts<CaseOverview>, JsError> {
        Ok(self.0.overview(structure, method).into_ts()?)
    }

    pub fn outlines(&self, structure: &str, slice: u32) -> Result<Ts<SliceOutlines>, JsError> {
        Ok(self.0.outlines(structure, slice).into_ts()?)
    }

    /// The photograph as a PNG file.
    pub fn photo(&self) -> Option<Vec<u8>> {
        self.0.photo.as_ref().map(write::png)
    }
}

/// The text of a settings file, for the release that is running.
#[wasm_bindgen(js_name = settingsFile)]
pub fn settings_file(settings: &Ts<Settings>) -> Result<String, JsError> {
    let Settings { reading, analysis, input_hashes, .. } = settings.to_rust()?;
    Ok(Settings::new(reading, analysis, input_hashes).to_json())
}

/// A synthetic cohort with a planted gap, as a zip.
#[wasm_bindgen(js_name = exampleCohort)]
pub fn example_cohort(case_count: u32, seed: u32) -> Vec<u8> {
    write::zip(example_files(case_count, seed))
}
