//! Reads the files of a plan into samples.

use ndarray::{ArrayD, ArrayViewD, Axis};

use super::saved::Packed;
use super::{MaskCases, SetLayout, SetPlan, matrix, problem, row_name};
use crate::files::{Entry, FileProblem, Store};
use crate::formats::{self, Axes, MaskOptions, write};
use crate::intake::{CaseFiles, OpticCase, Reading, read_optic};
use crate::optic::outline::{self, OpticMask, Point};
use crate::parallel;
#[cfg(feature = "onnx")]
use crate::quality::features::Network;
use crate::quality::features::pixel_features;
use crate::quality::set::MAX_SAMPLES;
use crate::quality::{FeatureOrigin, OnProgress, QualityError, SampleSet, SampleValues};
use crate::text::path::has_extension;

/// What images and masks are turned into. Matrices and saved features are read as they are.
pub enum Extractor {
    Pixels,
    Outlines,
    #[cfg(feature = "onnx")]
    Network(Box<Network>),
}

struct ReadSample {
    name: String,
    origin: FeatureOrigin,
    values: SampleValues,
    attributes: Vec<(String, String)>,
}

type Outcome = Result<ReadSample, FileProblem>;

fn sample(name: &str, origin: FeatureOrigin, values: SampleValues) -> Outcome {
    Ok(ReadSample { name: name.into(), origin, values, attributes: Vec::new() })
}

/// A file among many that gives no sample is listed in [`SampleSet::left_out`].
pub fn read_set(
    plan: &SetPlan,
    extractor: &Extractor,
    store: &(dyn Store + Sync),
    on_progress: OnProgress,
) -> Result<SampleSet, QualityError> {
    let mut set = match (&plan.masks, plan.layout, &plan.entries[..]) {
        (Some(MaskCases { cases, reading }), ..) => gather(cases, |case| outlines(case, reading, store), on_progress)?,
        (_, SetLayout::Saved, [array, description]) => {
            let text = String::from_utf8_lossy(&description.read(store)?).into();
            Packed { array: array.read(store)?, description: text }.unpack(&description.path)?
        }
        (_, SetLayout::Table, [table]) => matrix::read(&table.path, &table.read(store)?)?,
        (_, SetLayout::Array, [array]) => match extractor.read_stack(array, store, on_progress)? {
            Stack::Read(set) => set,
            Stack::Masks(axes) => {
                let mut plan = plan.clone();
                plan.mask_choice.axes = plan.mask_choice.axes.or(axes);
                return read_set(&plan.as_masks(store)?, extractor, store, on_progress);
            }
        },
        (_, SetLayout::Pictures, _) if matches!(extractor, Extractor::Outlines) => {
            return read_set(&plan.as_masks(store)?, extractor, store, on_progress);
        }
        (.., entries) => {
            let read = |entry: &Entry| [entry.read(store).and_then(|bytes| extractor.file(&entry.path, &bytes))];
            gather(entries, read, on_progress)?
        }
    };
    set.notes.extend_from_slice(&plan.notes);
    Ok(set)
}

fn gather<Item: Sync, Outcomes: IntoIterator<Item = Outcome> + Send>(
    items: &[Item],
    read: impl Fn(&Item) -> Outcomes + Sync,
    on_progress: OnProgress,
) -> Result<SampleSet, QualityError> {
    let (mut set, mut result) = (SampleSet::default(), Ok(()));
    let mut add = |outcome: Outcome| match outcome {
        Ok(ReadSample { name, origin, values, attributes }) if result.is_ok() => {
            if !attributes.is_empty() {
                set.attributes.insert(name.clone(), attributes);
            }
            result = set.push(&origin, name, values);
        }
        Ok(_) => {}
        Err(problem) => set.left_out.push(problem),
    };
    parallel::map_in_order(items, read, |_, outcomes| outcomes.into_iter().for_each(&mut add), on_progress);
    result.map(|()| set)
}

fn outlines(case: &CaseFiles, reading: &Reading, store: &dyn Store) -> Vec<Outcome> {
    let path = case.path();
    let masks = match read_optic(case, reading, store) {
        Ok(masks) => masks,
        Err(found) => return vec![Err(problem(found.file.as_deref().unwrap_or(path), &found.cause))],
    };
    let is_stack = masks.len() > 1;
    let outline = |(row, OpticCase { mask, attributes, .. })| {
        let name = if is_stack { row_name(path, row) } else { path.into() };
        let points = OpticMask::clean(&mask).map_err(|error| problem(&name, error))?.cloud();
        Ok(ReadSample { attributes, ..Extractor::Outlines.cloud(&name, points)? })
    };
    masks.into_iter().enumerate().map(outline).collect()
}

enum Stack {
    Read(SampleSet),
    /// Still to be read, with these axes where the shape leaves no doubt.
    Masks(Option<Axes>),
}

/// What one sample's array is.
#[derive(PartialEq)]
enum Form {
    Vector,
    Cloud,
    Picture,
}

impl Form {
    fn of(shape: &[usize]) -> Self {
        match shape.iter().filter(|&&side| side != 1).collect::<Vec<_>>()[..] {
            [] | [_] => Self::Vector,
            [_, 3] => Self::Cloud,
            _ => Self::Picture,
        }
    }
}

impl Extractor {
    fn file(&self, path: &str, bytes: &[u8]) -> Outcome {
        if has_extension(path, ".xyz") {
            return self.cloud(path, outline::read_xyz(bytes).map_err(|error| problem(path, error))?);
        }
        if has_extension(path, ".npy") {
            let array = formats::read_array::<f64>(bytes).map_err(|error| problem(path, error))?;
            if Form::of(array.shape()) != Form::Picture {
                return self.vector_or_cloud(path, array.view());
            }
            if array.ndim() == 2 && array.iter().any(|&value| value > 1.0 && value.fract() != 0.0) {
                let cause = "this could be an image or a batch of features. Join batches into one matrix, \
                             or save images as whole levels";
                return Err(problem(path, cause));
            }
        }
        let mut sample = self.picture(path, bytes)?;
        if has_extension(path, ".npz") {
            // A file that holds no mask is no FairSeg file, and has no attributes.
            let file = formats::read_masks(path, bytes, &|_| Err(String::new()), &MaskOptions::default());
            sample.attributes = file.unwrap_or_default().attributes;
        }
        Ok(sample)
    }

    fn vector_or_cloud(&self, name: &str, array: ArrayViewD<f64>) -> Outcome {
        let values = array.to_slice().expect("arrays are read in C order");
        if Form::of(array.shape()) == Form::Vector {
            return sample(name, FeatureOrigin::Given, SampleValues::compact(values));
        }
        self.cloud(name, values.as_chunks().0.iter().map(|point: &[f64; 3]| point.map(|value| value as f32)).collect())
    }

    fn picture(&self, name: &str, bytes: &[u8]) -> Outcome {
        let image = formats::read_image(name, bytes).map_err(|error| problem(name, error))?;
        #[cfg(feature = "onnx")]
        if let Self::Network(network) = self {
            let features = network.features(&image).map_err(|cause| problem(name, cause))?;
            return sample(name, network.origin().clone(), SampleValues::Single(features));
        }
        sample(name, FeatureOrigin::Pixels, SampleValues::Single(pixel_features(&image)))
    }

    /// Outlines are centred on their disc's points, so that masks and `.xyz` files compare wherever they lie.
    fn cloud(&self, name: &str, points: Vec<Point>) -> Outcome {
        if !matches!(self, Self::Outlines) {
            return sample(name, FeatureOrigin::Clouds, SampleValues::Single(points.into_flattened()));
        }
        let cause = "no point has z below 0, which marks the disc. Compare these as plain clouds";
        let points = outline::centred_on_disc(&points).ok_or_else(|| problem(name, cause))?;
        sample(name, FeatureOrigin::Outlines, SampleValues::Single(points.into_flattened()))
    }

    fn read_stack(&self, entry: &Entry, store: &dyn Store, on_progress: OnProgress) -> Result<Stack, QualityError> {
        let (path, bytes) = (&entry.path, entry.read(store)?);
        // f32 holds any picture in half the memory. Vectors are read again, in full precision.
        let stack: ArrayD<f32> = formats::read_array(&bytes).map_err(|error| problem(path, error))?;
        let Some((&count, sample_shape)) = stack.shape().split_first().filter(|_| !stack.is_empty()) else {
            return Err(
                problem(path, "the array has no rows of values. Save one row of features for each sample").into()
            );
        };
        if count > MAX_SAMPLES {
            return Err(QualityError::TooManySamples(path.clone()));
        }
        let rows: Vec<usize> = (0..count).collect();
        if Form::of(sample_shape) == Form::Picture {
            if matches!(self, Self::Outlines) {
                let has_channels = sample_shape.iter().filter(|&&side| side != 1).count() > 2;
                return Ok(Stack::Masks((!has_channels).then_some(Axes::STACK)));
            }
            drop(bytes);
            let read = |&row: &usize| [self.picture(&row_name(path, row), &write::npy(stack.index_axis(Axis(0), row)))];
            return gather(&rows, read, on_progress).map(Stack::Read);
        }
        drop(stack);
        let stack: ArrayD<f64> = formats::read_array(&bytes).map_err(|error| problem(path, error))?;
        drop(bytes);
        let read = |&row: &usize| [self.vector_or_cloud(&row_name(path, row), stack.index_axis(Axis(0), row))];
        gather(&rows, read, on_progress).map(Stack::Read)
    }
}
