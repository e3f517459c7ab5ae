//! Reads one side of a case: from its files to named structures on a grid.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::labels::{Reading, Structures, complete_optic};
use super::names::{CaseFiles, MaskEntry};
use super::wording::size_text;
use crate::files::{FileProblem, Store};
use crate::formats::{FormatError, MaskFile, MaskOptions, read_masks};
use crate::mask::{Mask, Placement, Size};
use crate::overlap::Voxels;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    pub size: Size,
    pub spacing_mm: Option<[f64; 3]>,
    pub placement: Option<Placement>,
}

impl From<&Mask> for Geometry {
    fn from(mask: &Mask) -> Self {
        Self { size: mask.size, spacing_mm: mask.spacing_mm, placement: mask.placement }
    }
}

#[derive(Clone, Debug)]
pub struct Segmentation {
    pub geometry: Geometry,
    pub structures: Structures,
}

impl Segmentation {
    pub fn get(&self, name: &str) -> Option<&Voxels> {
        self.structures.iter().find(|(other, _)| other == name).map(|(_, voxels)| voxels)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// Names the file.
    pub message: String,
    /// The file is sound but unlike the sample, so a plan that knew of it might read it.
    pub is_surprise: bool,
}

impl From<FileProblem> for Failure {
    fn from(problem: FileProblem) -> Self {
        Self { message: problem.to_string(), is_surprise: false }
    }
}

impl Failure {
    pub fn new(path: &str, cause: impl std::fmt::Display, is_surprise: bool) -> Self {
        Self { message: format!("{path}: {cause}"), is_surprise }
    }
}

pub enum DecodeError {
    Unreadable(FileProblem),
    Format(FormatError),
}

impl DecodeError {
    pub fn into_failure(self, path: &str) -> Failure {
        match self {
            Self::Unreadable(problem) => problem.into(),
            Self::Format(error) => {
                let is_open = matches!(error, FormatError::AmbiguousAxes { .. } | FormatError::AmbiguousKey { .. });
                Failure::new(path, error, is_open)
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
        return Err(fault.clone().into());
    }
    let mut side = Side::default();
    for file in &case.files {
        let path = &file.entry.path;
        let decoded =
            decode(file, &reading.options, store, &mut side.hash).map_err(|error| error.into_failure(path))?;
        side.attributes.extend(decoded.attributes);
        side.notes.extend(decoded.notes);
        if side.segmentations.is_empty() {
            let empty = |mask: &Mask| Segmentation { geometry: mask.into(), structures: Vec::new() };
            side.segmentations = decoded.masks.iter().map(empty).collect();
        }
        let sizes = side.segmentations.iter().map(|segmentation| segmentation.geometry.size);
        if !sizes.eq(decoded.masks.iter().map(|mask| mask.size)) {
            let (other, size) = (case.path(), size_text(side.segmentations[0].geometry.size));
            return Err(Failure::new(
                path,
                format!("its size is not that of {other}, {size}. Save both at one size"),
                false,
            ));
        }
        for (segmentation, mask) in side.segmentations.iter_mut().zip(decoded.masks) {
            let (structures, note) = reading.structures(&mask).map_err(|misfit| Failure::new(path, misfit, true))?;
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
        complete_optic(&mut segmentation.structures, case.files[0].part.is_none());
    }
    Ok(side)
}
