//! Features kept for later: `features.npy` and `segfair-features.json`, zipped. `numpy.load` opens the zip too.

use std::collections::BTreeMap;

use ndarray::{Array2, NdFloat};
use serde::{Deserialize, Serialize};

use super::problem;
use crate::files::FileProblem;
use crate::formats::write::NpyNumber;
use crate::formats::{self, write};
use crate::quality::{FeatureOrigin, QualityError, SampleSet, SampleValues};

pub(super) const FILE_NAMES: [&str; 2] = ["features.npy", "segfair-features.json"];
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Description {
    version: u32,
    origin: FeatureOrigin,
    /// One for each row of the array, or for each cloud.
    names: Vec<String>,
    /// For clouds, whose points are the rows of the array.
    point_counts: Option<Vec<usize>>,
    attributes: BTreeMap<String, Vec<(String, String)>>,
    left_out: Vec<FileProblem>,
    notes: Vec<String>,
}

/// The two files' contents. Workers hand samples to one another in this form.
pub struct Packed {
    pub array: Vec<u8>,
    pub description: String,
}

impl Packed {
    pub fn new(set: &SampleSet) -> Self {
        let is_clouds = set.origin().is_clouds();
        let description = Description {
            version: VERSION,
            origin: set.origin().clone(),
            names: set.names().to_vec(),
            point_counts: is_clouds.then(|| set.samples().iter().map(|cloud| cloud.count() / 3).collect()),
            attributes: set.attributes.clone(),
            left_out: set.left_out.clone(),
            notes: set.notes.clone(),
        };
        let is_single = set.samples().iter().all(|sample| matches!(sample, SampleValues::Single(_)));
        Self {
            array: if is_single { to_npy(set, |value| value as f32) } else { to_npy(set, |value| value) },
            description: serde_json::to_string(&description).expect("the description is plain data"),
        }
    }

    pub fn zip(&self) -> Vec<u8> {
        write::zip(FILE_NAMES.into_iter().zip([&self.array[..], self.description.as_bytes()]))
    }

    /// `path` is for messages.
    pub fn unpack(self, path: &str) -> Result<SampleSet, QualityError> {
        let damaged = |cause: &dyn std::fmt::Display| {
            problem(path, format!("the saved features are damaged ({cause}). Save them again"))
        };
        let json: serde_json::Value = serde_json::from_str(&self.description).map_err(|error| damaged(&error))?;
        if json["version"].as_u64() > Some(VERSION.into()) {
            return Err(problem(path, "a later release saved these features. Update segfair").into());
        }
        let description = Description::deserialize(json).map_err(|error| damaged(&error))?;
        let array = formats::read_array::<f64>(&self.array).map_err(|error| problem(path, error))?;
        drop(self.array);
        let mismatch = || damaged(&"the array does not fit its description");
        let (&[_, width], Some(mut rest)) = (array.shape(), array.as_slice()) else { return Err(mismatch().into()) };
        let mut set = SampleSet::default();
        for (index, name) in description.names.into_iter().enumerate() {
            let rows = description.point_counts.as_ref().map_or(Some(&1), |counts| counts.get(index));
            let values = rows.and_then(|rows| rest.split_off(..rows.saturating_mul(width))).ok_or_else(mismatch)?;
            set.push(&description.origin, name, SampleValues::compact(values))?;
        }
        (set.attributes, set.left_out, set.notes) = (description.attributes, description.left_out, description.notes);
        if rest.is_empty() { Ok(set) } else { Err(mismatch().into()) }
    }
}

fn to_npy<T: NdFloat + NpyNumber>(set: &SampleSet, convert: fn(f64) -> T) -> Vec<u8> {
    let width = if set.origin().is_clouds() { 3 } else { set.dimension().max(1) };
    let mut values = Vec::with_capacity(set.samples().iter().map(|sample| sample.count().max(width)).sum());
    for sample in set.samples() {
        // A grey image among colour ones fills each plane.
        values.extend(sample.to_vec().into_iter().cycle().take(sample.count().max(width)).map(convert));
    }
    write::npy(Array2::from_shape_vec((values.len() / width, width), values).expect("whole rows").view())
}
