//! A set of samples, and what their numbers mean.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::QualityError;
use super::features::PIXEL_PLANE;
use crate::files::FileProblem;

pub const MAX_SAMPLES: usize = 100_000;
pub const MAX_CLOUD_POINTS: usize = 100_000;
/// Cubes of dot products must stay finite in f64, and squared distances between points in f32.
const MAX_MAGNITUDE: f64 = 1e15;

/// Where a set's numbers came from. Two sets compare only when these agree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum FeatureOrigin {
    /// 64 x 64 values for a grey image, and three such planes for a colour one.
    Pixels,
    /// Clouds on the outlines of disc and cup.
    Outlines,
    /// Clouds as they were given.
    Clouds,
    Network {
        file_name: String,
        /// Of the file's bytes.
        digest: String,
        preprocessing: String,
    },
    /// A matrix made by another tool.
    #[default]
    Given,
}

impl FeatureOrigin {
    pub fn is_clouds(&self) -> bool {
        matches!(self, Self::Outlines | Self::Clouds)
    }

    /// A given matrix may hold any vectors, so it is taken on trust. A network's file may have been renamed.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Given, other) | (other, Self::Given) => !other.is_clouds(),
            (Self::Network { digest, preprocessing, .. }, Self::Network { digest: same, preprocessing: also, .. }) => {
                (digest, preprocessing) == (same, also)
            }
            _ => self == other,
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Pixels => "64 x 64 pixels".into(),
            Self::Outlines => "disc and cup outlines, centred on the disc".into(),
            Self::Clouds => "point clouds".into(),
            Self::Network { file_name, digest, preprocessing } => format!("{file_name} ({digest}), {preprocessing}"),
            Self::Given => "features as given".into(),
        }
    }
}

/// Kept in the precision they came in. A cloud's are its points, one after another.
#[derive(Clone, Debug, PartialEq)]
pub enum SampleValues {
    Single(Vec<f32>),
    Double(Vec<f64>),
}

impl SampleValues {
    /// Halves the memory where that loses nothing.
    pub fn compact(values: &[f64]) -> Self {
        match values.iter().all(|&value| f64::from(value as f32) == value) {
            true => Self::Single(values.iter().map(|&value| value as f32).collect()),
            false => Self::Double(values.to_vec()),
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Single(values) => values.len(),
            Self::Double(values) => values.len(),
        }
    }

    /// Writes the values from `start` on. Past the end they begin again, which repeats a grey image in each plane.
    pub(super) fn fill(&self, start: usize, out: &mut [f64]) {
        let range = start % self.count()..start % self.count() + out.len();
        match self {
            Self::Single(values) => out.iter_mut().zip(&values[range]).for_each(|(out, &value)| *out = value.into()),
            Self::Double(values) => out.copy_from_slice(&values[range]),
        }
    }

    /// Wraps around as [`Self::fill`] does.
    #[inline]
    pub(super) fn at(&self, index: usize) -> f64 {
        match self {
            Self::Single(values) => values.get(index).map_or_else(|| values[index % values.len()], |&at| at).into(),
            Self::Double(values) => values.get(index).map_or_else(|| values[index % values.len()], |&at| at),
        }
    }

    pub fn to_vec(&self) -> Vec<f64> {
        let mut values = vec![0.0; self.count()];
        self.fill(0, &mut values);
        values
    }

    pub fn points(&self) -> Vec<[f32; 3]> {
        self.to_vec().as_chunks().0.iter().map(|point: &[f64; 3]| point.map(|value| value as f32)).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SampleSet {
    origin: FeatureOrigin,
    names: Vec<String>,
    samples: Vec<SampleValues>,
    /// The names and values inside FairSeg files, by the sample's name.
    pub attributes: BTreeMap<String, Vec<(String, String)>>,
    /// Files that gave no sample.
    pub left_out: Vec<FileProblem>,
    /// What was decided while reading, each to follow "In the real set, ".
    pub notes: Vec<String>,
}

impl SampleSet {
    /// `name` is a file's path, or names a row of one.
    pub fn push(&mut self, origin: &FeatureOrigin, name: String, values: SampleValues) -> Result<(), QualityError> {
        match self.names.first() {
            None => self.origin = origin.clone(),
            Some(first) if self.origin != *origin => {
                return Err(QualityError::Origins([
                    (first.clone(), self.origin.describe()),
                    (name, origin.describe()),
                ]));
            }
            Some(_) => {}
        }
        let count = values.count();
        let fits = match (&self.origin, self.samples.first()) {
            (origin, _) if origin.is_clouds() => count.is_multiple_of(3) && count <= 3 * MAX_CLOUD_POINTS,
            (FeatureOrigin::Pixels, _) => [1, 3].map(|planes| planes * PIXEL_PLANE).contains(&count),
            (_, Some(first)) if first.count() != count => {
                return Err(QualityError::Dimensions([(self.names[0].clone(), first.count()), (name, count)]));
            }
            _ => true,
        };
        if count == 0 || !fits {
            return Err(QualityError::SampleSize { name, count, origin: self.origin.describe() });
        }
        let usable = |value: &f64| value.abs() <= MAX_MAGNITUDE;
        if let Some((position, value)) = (1..).zip(values.to_vec()).find(|(_, value)| !usable(value)) {
            return Err(QualityError::NotFinite { name, position, value });
        }
        if self.samples.len() == MAX_SAMPLES {
            return Err(QualityError::TooManySamples(name));
        }
        self.names.push(name);
        self.samples.push(values);
        Ok(())
    }

    pub fn append(&mut self, other: Self) -> Result<(), QualityError> {
        self.attributes.extend(other.attributes);
        self.left_out.extend(other.left_out);
        for note in other.notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        other.names.into_iter().zip(other.samples).try_for_each(|(name, values)| self.push(&other.origin, name, values))
    }

    pub fn origin(&self) -> &FeatureOrigin {
        &self.origin
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn samples(&self) -> &[SampleValues] {
        &self.samples
    }

    /// The number of values in the longest sample.
    pub fn dimension(&self) -> usize {
        self.samples.iter().map(SampleValues::count).max().unwrap_or(0)
    }
}
