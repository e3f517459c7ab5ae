//! Reads one side of a case: from its files to named structures on a grid.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::labels::{Meaning, Reading};
use super::names::{CaseFiles, MaskEntry};
use crate::files::{FileProblem, Store};
use crate::formats::{FormatError, MaskFile, MaskOptions, read_masks};
use crate::mask::{Segmentation, size_text};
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
    let cause = "its structures lie in several layers, so they can be matched only by name. Save the truth and the \
                 predictions from 3D Slicer with the same names, or export one label map";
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
    store: &dyn Store,
    hash: &mut u64,
) -> Result<MaskFile, DecodeError> {
    let bytes = file.entry.read(store).map_err(DecodeError::Unreadable)?;
    let running_hash = std::cell::Cell::new(xxh3_64_with_seed(&bytes, *hash));
    let read_sibling = |name: &str| {
        file.read_sibling(name, store).inspect(|bytes| running_hash.set(xxh3_64_with_seed(bytes, running_hash.get())))
    };
    let decoded = read_masks(&file.entry.path, &bytes, &read_sibling, options);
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
        let path = &file.entry.path;
        let decoded =
            decode(file, &reading.options, store, &mut side.hash).map_err(|error| error.into_failure(path))?;
        side.attributes.extend(decoded.attributes);
        side.notes.extend(decoded.notes);
        match (decoded.named, &reading.meaning) {
            (Some(named), Meaning::Named(names))
                if named.segmentation.structures.iter().all(|(name, _)| names.contains(name)) =>
            {
                side.segmentations.push(named.segmentation);
                continue;
            }
            (Some(named), _) if named.are_layered => return Err(Failure::unforeseen(layered(path))),
            _ => {}
        }
        if side.segmentations.is_empty() {
            side.segmentations = decoded.masks.iter().map(|mask| Segmentation::empty(mask.geometry())).collect();
        }
        let sizes = side.segmentations.iter().map(|segmentation| segmentation.geometry.size);
        if !sizes.eq(decoded.masks.iter().map(|mask| mask.size)) {
            let (other, size) = (case.path(), size_text(side.segmentations[0].geometry.size));
            let cause = format!("its size is not that of {other}, {size}. Save both at one size");
            return Err(Problem::new(cause).in_file(path).into());
        }
        for (segmentation, mask) in side.segmentations.iter_mut().zip(decoded.masks) {
            let (structures, note) =
                reading.structures(&mask).map_err(|misfit| Failure::unforeseen(Problem::from(misfit).in_file(path)))?;
            side.notes.extend(note.map(String::from));
            match &file.part {
                None => segmentation.structures.extend(structures),
                Some(part) => {
                    segmentation.structures.extend(structures.into_iter().map(|(_, voxels)| (part.clone(), voxels)))
                }
            }
        }
    }
    for segmentation in &mut side.segmentations {
        // A structure that a file does not name is empty in it.
        if let Meaning::Named(names) = &reading.meaning {
            let lacking: Vec<String> = names.iter().filter(|name| segmentation.get(name).is_none()).cloned().collect();
            segmentation.structures.extend(lacking.into_iter().map(|name| (name, Default::default())));
        }
        complete_optic(&mut segmentation.structures, case.files[0].part.is_none());
    }
    Ok(side)
}
