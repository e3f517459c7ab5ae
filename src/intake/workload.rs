//! What there is to score once the files are understood. A job and its recipe are all that a worker needs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::labels::Reading;
use super::names::CaseFiles;
use crate::cases::Attribute;
use crate::files::Entry;
use crate::mask::{GridRules, Size};
use crate::problem::Problem;
use crate::study::InputHash;

pub const DEFAULT_NSD_TOLERANCE: f64 = 2.0;

/// How a prediction is held against its truth, wherever the two come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseRules {
    /// `None` takes every structure that turns up.
    pub structures: Option<Vec<String>>,
    /// Each true structure has a file of its own.
    pub has_truth_parts: bool,
    pub grid: GridRules,
    /// In place of the masks' own.
    pub spacing_mm: [Option<f64>; 3],
    pub nsd_tolerance: f64,
}

impl CaseRules {
    /// `None` unless every axis has one.
    pub fn spacing_in_force(&self, own_mm: Option<[f64; 3]>, size: Size) -> Option<[f64; 3]> {
        let [x, y, z] = [0, 1, 2].map(|axis| self.spacing_mm[axis].or(own_mm.map(|own| own[axis])));
        Some([x?, y?, z.or((size[2] == 1).then_some(1.0))?])
    }
}

/// What all jobs of a run share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub truth: Reading,
    pub preds: Vec<Reading>,
    pub rules: CaseRules,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub truth: CaseFiles,
    /// For each method, its files or why there are none.
    pub preds: Vec<Result<CaseFiles, Problem>>,
    /// How many cases the files hold: more than one for a stack.
    pub case_count: usize,
}

impl Job {
    /// What a store must hold to score it.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.preds.iter().flatten().chain([&self.truth]).flat_map(CaseFiles::entries)
    }
}

pub struct Workload {
    pub recipe: Recipe,
    pub jobs: Vec<Job>,
    pub methods: Vec<String>,
    /// Of every job, in order. A stack has several.
    pub case_ids: Vec<String>,
    /// From the case tables, with a cell for each of `case_ids`.
    pub attributes: Vec<Attribute>,
    /// The attributes inside one of the truth's files. The others are read with their masks.
    pub attributes_in_files: Vec<(String, String)>,
    pub table_hash: Option<InputHash>,
    /// By job.
    pub photos: BTreeMap<usize, CaseFiles>,
    pub notes: Vec<String>,
    /// The methods that the user named.
    pub given_methods: Vec<String>,
    /// Those that the truth is known to have, in its own order.
    pub true_structures: Vec<String>,
    /// The structures that are named after files, or by them.
    pub structures_from_files: Vec<String>,
    /// An estimate of the memory that scoring one case takes.
    pub bytes_per_case: f64,
}
