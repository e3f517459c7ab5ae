//! Reads and scores one job's files, in whichever thread or worker.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::case::{Aligned, CaseOutcome, missed};
use crate::files::Store;
use crate::intake::{CaseFiles, Failure, Job, Reading, Recipe, Side, read_side};
use crate::problem::Problem;
use crate::text::counted;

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

/// One method's predictions: one, or one for each case of a stack.
struct Predictions {
    pub cases: Vec<Aligned>,
    pub hash: u64,
    pub notes: BTreeSet<String>,
}

pub fn score_job(recipe: &Recipe, job: &Job, store: &dyn Store) -> Outcome {
    Outcome(read(&job.truth, &recipe.truth, job.case_count, store).map(|truth| {
        let mut notes = truth.notes.clone();
        let truths = || truth.segmentations.iter();
        let methods = (0..job.preds.len()).map(|method| match read_method(recipe, job, method, &truth, store) {
            Ok(found) => {
                notes.extend(found.notes);
                let cases = found.cases.into_iter().zip(truths()).map(|(pred, truth)| pred.score(truth, &recipe.rules));
                MethodOutcome { hash: Ok(found.hash), cases: cases.collect() }
            }
            Err(failure) => MethodOutcome {
                hash: Err(failure),
                cases: truths().map(|truth| missed(truth, &recipe.rules)).collect(),
            },
        });
        Scored { methods: methods.collect(), truth_hash: truth.hash, attributes: truth.attributes, notes }
    }))
}

pub(super) fn read(
    files: &CaseFiles,
    reading: &Reading,
    case_count: usize,
    store: &dyn Store,
) -> Result<Side, Failure> {
    let side = read_side(files, reading, store)?;
    if side.segmentations.len() == case_count {
        return Ok(side);
    }
    let held = counted(side.segmentations.len(), "case");
    let cause = format!("it holds {held} in place of {case_count}. A stack is only paired with one of the same length");
    Err(Failure::unforeseen(Problem::new(cause).in_file(files.path())))
}

fn read_method(
    recipe: &Recipe,
    job: &Job,
    method: usize,
    truth: &Side,
    store: &dyn Store,
) -> Result<Predictions, Failure> {
    let files = job.preds[method].as_ref().map_err(Problem::clone)?;
    let Side { segmentations, mut notes, hash, .. } = read(files, &recipe.preds[method], job.case_count, store)?;
    let aligned =
        truth.segmentations.iter().zip(segmentations).map(|(truth, pred)| Aligned::new(truth, pred, &recipe.rules));
    let cases: Vec<Aligned> =
        aligned.collect::<Result<_, _>>().map_err(|mismatch| Problem::from(mismatch).in_file(files.path()))?;
    notes.extend(cases.iter().filter_map(|case| case.fit.note()).map(String::from));
    Ok(Predictions { cases, hash, notes })
}
