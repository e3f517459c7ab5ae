//! Scores one case. A job and its recipe are all that a thread or a worker needs.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::grid::{Fit, GridRules, Mismatch};
use super::labels::Reading;
use super::measure::{Grid, measure};
use super::names::{CUP, CaseFiles, DISC};
use super::segmentation::{Failure, Segmentation, Side, read_side};
use crate::files::{Entry, Store};
use crate::overlap::{Voxels, area_cup_to_disc_ratio, vertical_cup_to_disc_ratio};
use crate::scores::{Measures, Status, Unit};
use crate::text::counted;

/// What all jobs of a run share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub(super) truth: Reading,
    pub(super) preds: Vec<Reading>,
    /// `None` takes every numbered label that turns up.
    pub(super) structures: Option<Vec<String>>,
    pub(super) grid_rules: GridRules,
    pub(super) spacing_mm: Option<[f64; 3]>,
    pub(super) nsd_tolerance: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub(super) truth: CaseFiles,
    /// For each method, its files or why there are none.
    pub(super) preds: Vec<Result<CaseFiles, String>>,
    /// How many cases the files hold: more than one for a stack.
    pub(super) case_count: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome(pub(super) Result<Scored, Failure>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Scored {
    pub truth_hash: u64,
    pub attributes: Vec<(String, String)>,
    pub notes: BTreeSet<String>,
    pub methods: Box<[MethodOutcome]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct MethodOutcome {
    /// The files' hash. After a failure the cases are scored against an empty prediction.
    pub hash: Result<u64, Failure>,
    pub cases: Box<[CaseOutcome]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct CaseOutcome {
    pub unit: Unit,
    pub structures: Box<[(String, Status, Measures)]>,
}

/// One method's predictions, each on the grid it shares with its truth.
pub(super) struct Aligned {
    pub pairs: Vec<(Fit, Segmentation)>,
    pub hash: u64,
    pub notes: BTreeSet<String>,
}

impl Job {
    /// What a store must hold to score it.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.preds.iter().flatten().chain([&self.truth]).flat_map(CaseFiles::entries)
    }

    /// The job with every prediction failed, for when scoring them has brought a worker down.
    pub fn without_predictions(&self, cause: &str) -> Self {
        let fail = |pred: &Result<CaseFiles, String>| {
            Err(pred.as_ref().map_or_else(String::clone, |files| format!("{}: {cause}", files.path())))
        };
        Self { preds: self.preds.iter().map(fail).collect(), ..self.clone() }
    }

    /// The outcome for when even the truth alone brings a worker down.
    pub fn failed(&self, cause: &str) -> Outcome {
        Outcome(Err(Failure::new(self.truth.path(), cause, false)))
    }
}

impl Recipe {
    pub fn score(&self, job: &Job, store: &dyn Store) -> Outcome {
        Outcome(self.read_truth(job, store).map(|truth| {
            let mut notes = truth.notes.clone();
            let methods = (0..job.preds.len()).map(|method| match self.read_method(job, method, &truth, store) {
                Ok(aligned) => {
                    notes.extend(aligned.notes);
                    let score = |(truth, (fit, pred)): (&Segmentation, (Fit, Segmentation))| {
                        self.compare(fit.cropped(truth).as_ref().unwrap_or(truth), &pred, fit.spacing_mm)
                    };
                    MethodOutcome {
                        hash: Ok(aligned.hash),
                        cases: truth.segmentations.iter().zip(aligned.pairs).map(score).collect(),
                    }
                }
                Err(failure) => {
                    let score = |truth: &Segmentation| {
                        self.compare(
                            truth,
                            &Segmentation { geometry: truth.geometry, structures: Vec::new() },
                            truth.geometry.spacing_mm,
                        )
                    };
                    MethodOutcome { hash: Err(failure), cases: truth.segmentations.iter().map(score).collect() }
                }
            });
            Scored { methods: methods.collect(), truth_hash: truth.hash, attributes: truth.attributes, notes }
        }))
    }

    pub(super) fn read_truth(&self, job: &Job, store: &dyn Store) -> Result<Side, Failure> {
        check_count(read_side(&job.truth, &self.truth, store)?, &job.truth, job.case_count)
    }

    pub(super) fn read_method(
        &self,
        job: &Job,
        method: usize,
        truth: &Side,
        store: &dyn Store,
    ) -> Result<Aligned, Failure> {
        let files =
            job.preds[method].as_ref().map_err(|message| Failure { message: message.clone(), is_surprise: false })?;
        let Side { segmentations, mut notes, hash, .. } =
            check_count(read_side(files, &self.preds[method], store)?, files, job.case_count)?;
        let align = |(truth, pred): (&Segmentation, Segmentation)| {
            let fit = Fit::new(&truth.geometry, &pred.geometry, self.grid_rules)?;
            notes.extend(fit.note().map(String::from));
            Ok((fit, fit.aligned(pred)))
        };
        let pairs: Result<_, Mismatch> = truth.segmentations.iter().zip(segmentations).map(align).collect();
        Ok(Aligned { pairs: pairs.map_err(|mismatch| Failure::new(files.path(), mismatch, false))?, hash, notes })
    }

    fn compare(&self, truth: &Segmentation, pred: &Segmentation, spacing_mm: Option<[f64; 3]>) -> CaseOutcome {
        let spacing_mm = self.spacing_mm.or(spacing_mm);
        let grid = Grid { size: truth.geometry.size, spacing: spacing_mm.unwrap_or([1.0; 3]) };
        let names: BTreeSet<&String> = match &self.structures {
            Some(names) => names.iter().collect(),
            None => truth.structures.iter().chain(&pred.structures).map(|(name, _)| name).collect(),
        };
        let empty = Voxels::default();
        let score = |name: &String| {
            let (status, mut measures) =
                measure(truth.get(name).unwrap_or(&empty), pred.get(name).unwrap_or(&empty), grid, self.nsd_tolerance);
            if name == CUP && grid.size[2] == 1 {
                (measures.truth_vertical_cdr, measures.truth_area_cdr) = cup_to_disc_ratios(truth);
                (measures.pred_vertical_cdr, measures.pred_area_cdr) = cup_to_disc_ratios(pred);
            }
            (name.clone(), status, measures)
        };
        CaseOutcome {
            unit: if spacing_mm.is_some() { Unit::Mm } else { Unit::Px },
            structures: names.into_iter().map(score).collect(),
        }
    }
}

fn check_count(side: Side, files: &CaseFiles, expected: usize) -> Result<Side, Failure> {
    if side.segmentations.len() == expected {
        return Ok(side);
    }
    let held = counted(side.segmentations.len(), "case");
    let cause = format!("it holds {held} in place of {expected}. A stack is only paired with one of the same length");
    Err(Failure::new(files.path(), cause, true))
}

/// The vertical ratio and that of the areas.
fn cup_to_disc_ratios(side: &Segmentation) -> (Option<f64>, Option<f64>) {
    let Some((cup, disc)) = side.get(CUP).zip(side.get(DISC)) else { return (None, None) };
    (vertical_cup_to_disc_ratio(cup, disc, side.geometry.size), area_cup_to_disc_ratio(cup, disc))
}
