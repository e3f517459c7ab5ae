//! Training the diffusion model on a user's masks.

use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::ByteSource;
use super::convert::{Thrown, all_from_js, from_js, thrown, to_js};
use super::generate::DiffusionModel;
use crate::files::{self, Entry, GivenFile};
use crate::formats::{self, FileKind};
use crate::generate::{
    CopyCheck, IntakeError, ModelInfo, ModelSource, NearestTrainingMask, ReadMask, RealDistances, Trainer,
    TrainingCase, TrainingFiles, TrainingSet, TrainingSummary,
};

/// Reads mask files a few at a time.
#[wasm_bindgen]
pub struct TrainingReader {
    files: TrainingFiles,
    tables: Vec<Entry>,
    source: ByteSource,
    masks: Vec<ReadMask>,
    read_count: usize,
}

#[wasm_bindgen]
impl TrainingReader {
    /// `labels` is as on the command line. Without it, the encoding is worked out from the masks.
    #[wasm_bindgen(constructor)]
    pub fn new(files: Vec<Ts<GivenFile>>, source: ByteSource, labels: Option<String>) -> Thrown<Self> {
        let labels = labels.map(|labels| labels.parse()).transpose().map_err(|cause: String| thrown(&cause))?;
        let listing = files::list(&all_from_js(&files)?, &source);
        let files = TrainingFiles::new(&listing, labels, &source)?;
        let tables =
            listing.entries.into_iter().filter(|entry| formats::kind(&entry.path) == FileKind::Table).collect();
        Ok(Self { files, tables, source, masks: Vec::new(), read_count: 0 })
    }

    #[wasm_bindgen(getter, js_name = fileCount)]
    pub fn file_count(&self) -> usize {
        self.files.count()
    }

    /// Reads up to `count` more files, and gives how many have been read in all.
    pub fn read(&mut self, count: usize) -> usize {
        let end = self.files.count().min(self.read_count.saturating_add(count));
        self.masks.extend((self.read_count..end).flat_map(|index| self.files.read(index, &self.source)));
        self.read_count = end;
        end
    }

    /// Reads what is left, and joins any case tables that came with the masks.
    pub fn finish(mut self) -> Thrown<TrainingSession> {
        self.read(usize::MAX);
        let mut set = self.files.into_set(self.masks);
        for table in &self.tables {
            match set.add_table(table, &self.source) {
                // A table that came along with the masks may be about something else.
                Err(error @ IntakeError::File(_)) => set.notes.push(format!("{error}. The table is left out.")),
                outcome => outcome?,
            }
        }
        let (cases, _) = set.cases(None)?;
        Ok(TrainingSession { set, cases, attribute: None, trainer: None })
    }
}

/// Training masks, and a model in training on them.
#[wasm_bindgen]
pub struct TrainingSession {
    set: TrainingSet,
    cases: Vec<TrainingCase>,
    attribute: Option<String>,
    trainer: Option<Trainer>,
}

#[wasm_bindgen]
impl TrainingSession {
    #[wasm_bindgen(js_name = addTables)]
    pub fn add_tables(&mut self, files: Vec<Ts<GivenFile>>, source: &ByteSource) -> Thrown<()> {
        let listing = files::list(&all_from_js(&files)?, source);
        listing.problems.into_iter().next().map_or(Ok(()), Err)?;
        Ok(listing.entries.iter().try_for_each(|entry| self.set.add_table(entry, source))?)
    }

    /// The case tables as one CSV file with a row for each mask, if there are any.
    #[wasm_bindgen(js_name = joinedTable)]
    pub fn joined_table(&self) -> Option<Vec<u8>> {
        self.set.joined_table().map(String::into_bytes)
    }

    /// Chooses the column that the next training takes its groups from.
    #[wasm_bindgen(js_name = groupBy)]
    pub fn group_by(&mut self, column: Option<String>) -> Thrown<Ts<TrainingSummary>> {
        let (cases, summary) = self.set.cases(column.as_deref())?;
        (self.cases, self.attribute) = (cases, summary.attribute.clone());
        to_js(&summary)
    }

    /// Starts a new model.
    pub fn start(&mut self, steps: u32, seed: u32) -> Thrown<()> {
        self.trainer = Some(Trainer::new(&self.cases, self.attribute.clone(), ModelSource::UserMasks, steps, seed)?);
        Ok(())
    }

    /// Takes up to `steps` more steps and gives their mean loss, or nothing when none are left.
    pub fn advance(&mut self, steps: u32) -> Option<f64> {
        self.trainer.as_mut()?.advance(steps)
    }

    /// A copy of the model as trained so far.
    pub fn model(&self) -> Thrown<DiffusionModel> {
        Ok(self
            .trainer
            .as_ref()
            .ok_or_else(|| thrown("no training has started. Call start first"))?
            .model()
            .clone()
            .into())
    }

    /// Throws unless these masks are the model's own training set.
    #[wasm_bindgen(js_name = copyCheck)]
    pub fn copy_check(&self, model: Ts<ModelInfo>) -> Thrown<SampleCopyCheck> {
        Ok(SampleCopyCheck(CopyCheck::new(&from_js(&model)?, &self.cases)?))
    }
}

/// Why the model's samples cannot be checked for copies against the masks with this `TrainingSummary.fingerprint`.
/// Nothing if they can.
#[wasm_bindgen(js_name = whyNotChecked)]
pub fn why_not_checked(model: Ts<ModelInfo>, fingerprint: Option<String>) -> Thrown<Option<String>> {
    Ok(from_js(&model)?.confirm_training_masks(fingerprint.as_deref()).err().map(|cause| cause.to_string()))
}

/// Measures one model's samples against its training masks.
#[wasm_bindgen]
pub struct SampleCopyCheck(CopyCheck);

#[wasm_bindgen]
impl SampleCopyCheck {
    #[wasm_bindgen(js_name = realDistances)]
    pub fn real_distances(&self) -> Thrown<Ts<RealDistances>> {
        to_js(&self.0.real)
    }

    /// The training mask nearest to a sample's `outlines`.
    pub fn nearest(&self, outlines: &[f32]) -> Thrown<Option<Ts<NearestTrainingMask>>> {
        self.0.nearest(outlines.as_chunks().0).map(|nearest| to_js(&nearest)).transpose()
    }
}
