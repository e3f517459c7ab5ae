//! Reads one side of a case: from its files to named structures on a grid.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::labels::{Meaning, Reading, without_labels};
use super::names::{CaseFiles, MaskEntry};
use crate::files::{FileProblem, Store};
use crate::formats::{FormatError, MaskFile, MaskOptions, limits, read_masks_within};
use crate::mask::{Fit, GridRules, Resize, Segmentation, Voxels, size_text};
use crate::optic::complete_optic;
use crate::problem::Problem;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// Names the file.
    pub problem: Problem,
    /// The file is sound but unlike those that the plan rests on, so a plan that knew of it might read it.
    pub is_unforeseen: bool,
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self { problem, is_unforeseen: false }
    }
}

impl Failure {
    pub fn unforeseen(problem: Problem) -> Self {
        Self { problem, is_unforeseen: true }
    }
}

/// Layers reuse the same numbers, so reading them by number would give wrong scores.
pub(super) fn layered(path: &str) -> Problem {
    let cause = "its structures lie in several layers, so they can be matched only by name. Give no labels or threshold \
                 for this set, or export one label map from 3D Slicer";
    Problem::new(cause).in_file(path)
}

pub enum DecodeError {
    Unreadable(FileProblem),
    Format(FormatError),
}

impl DecodeError {
    pub fn into_failure(self, path: &str) -> Failure {
        match self {
            Self::Unreadable(problem) => Problem::from(problem).into(),
            Self::Format(error) => {
                let is_open = matches!(error, FormatError::AmbiguousAxes { .. } | FormatError::AmbiguousKey { .. });
                Failure { problem: Problem::from(error).in_file(path), is_unforeseen: is_open }
            }
        }
    }
}

/// Decodes a file, and folds every byte that it reads into `hash`.
pub fn decode(
    file: &MaskEntry,
    options: &MaskOptions,
    max_runs: usize,
    store: &dyn Store,
    hash: &mut u64,
) -> Result<MaskFile, DecodeError> {
    let bytes = file.entry.read(store).map_err(DecodeError::Unreadable)?;
    let running_hash = std::cell::Cell::new(xxh3_64_with_seed(&bytes, *hash));
    let read_sibling = |name: &str| {
        file.read_sibling(name, store).inspect(|bytes| running_hash.set(xxh3_64_with_seed(bytes, running_hash.get())))
    };
    let decoded = read_masks_within(&file.entry.path, &bytes, &read_sibling, options, max_runs);
    *hash = running_hash.get();
    decoded.map_err(DecodeError::Format)
}

/// One side of a case, or of each case of a stack.
#[derive(Default)]
pub struct Side {
    pub segmentations: Vec<Segmentation>,
    pub attributes: Vec<(String, String)>,
    pub notes: BTreeSet<String>,
    pub hash: u64,
}

pub fn read_side(case: &CaseFiles, reading: &Reading, store: &dyn Store) -> Result<Side, Failure> {
    if let Some(fault) = &case.fault {
        return Err(Problem::from(fault.clone()).into());
    }
    let mut side = Side::default();
    for file in &case.files {
        let found = side.read_file(file, reading, store)?;
        if side.segmentations.is_empty() {
            side.segmentations = found;
            continue;
        }
        let size = size_text(side.segmentations[0].geometry.size);
        let pairs = side.segmentations.iter_mut().zip(&found);
        if pairs.len() != found.len() || !pairs.into_iter().all(|(whole, part)| join(whole, part.clone())) {
            let cause = format!("it does not lie on the grid of {}, {size}. Save both on one grid", case.path());
            return Err(Problem::new(cause).in_file(&file.entry.path).into());
        }
    }
    for segmentation in &mut side.segmentations {
        complete_optic(&mut segmentation.structures, case.files[0].part.is_none());
        let ignored = std::mem::take(&mut segmentation.ignored);
        segmentation.remove_voxels(&ignored);
        segmentation.ignored = ignored;
    }
    Ok(side)
}

impl Side {
    fn read_file(
        &mut self,
        file: &MaskEntry,
        reading: &Reading,
        store: &dyn Store,
    ) -> Result<Vec<Segmentation>, Failure> {
        let path = &file.entry.path;
        let decoded = decode(file, &reading.options, limits::MAX_RUNS, store, &mut self.hash);
        let MaskFile { masks, named, attributes, notes } = decoded.map_err(|error| error.into_failure(path))?;
        self.attributes.extend(attributes);
        self.notes.extend(notes);
        let mut in_header = match named {
            Some(named) if reading.meaning == Meaning::Named => Some(named.segmentation.structures),
            Some(named) if named.are_layered => return Err(Failure::unforeseen(layered(path))),
            _ => None,
        };
        let mut segmentations = Vec::new();
        for mask in &masks {
            let (cleared, ignored) = without_labels(mask, &reading.ignored).unzip();
            let read = in_header
                .take()
                .map_or_else(|| reading.structures(cleared.as_ref().unwrap_or(mask)), |named| Ok((named, None)));
            let (mut structures, note) =
                read.map_err(|misfit| Failure::unforeseen(Problem::from(misfit).in_file(path)))?;
            self.notes.extend(note.map(String::from));
            if let Some(part) = file.part.as_ref().filter(|_| !reading.joins_everything()) {
                structures = vec![(part.clone(), Voxels::union_of(structures.iter().map(|(_, voxels)| voxels)))];
            }
            let mut segmentation =
                Segmentation { ignored: ignored.unwrap_or_default(), ..Segmentation::empty(mask.geometry()) };
            if reading.names.is_empty() {
                segmentation.structures = structures;
            } else {
                structures.into_iter().for_each(|(name, voxels)| segmentation.add(reading.called(&name), voxels));
            }
            segmentations.push(segmentation);
        }
        Ok(segmentations)
    }
}

/// Adds a further file's structures, placed by its own header. False if the two share no grid.
fn join(whole: &mut Segmentation, part: Segmentation) -> bool {
    let fit = |resize| {
        Fit::new(&whole.geometry, &part.geometry, GridRules { resize, transpose: Some(false), ignore_geometry: false })
    };
    // Structures that are each cut to their extent need not meet.
    let Ok(fit) = fit(None).or_else(|_| fit(Some(Resize::Place))) else { return false };
    if let Some(enlarged) = fit.truth_on_grid(whole) {
        *whole = enlarged;
    }
    let part = fit.aligned(part);
    whole.ignored = whole.ignored.union(&part.ignored);
    part.structures.into_iter().for_each(|(name, voxels)| whole.add(name, voxels));
    true
}
