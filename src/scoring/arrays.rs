//! Scores two arrays of labels.

use std::collections::BTreeMap;

use ndarray::{ArrayView, Dimension};
use serde::{Deserialize, Serialize};

use super::case::compare;
use crate::formats::limits::{MAX_RUNS, checked_size};
use crate::formats::reverse_axes;
use crate::intake::{CaseRules, DEFAULT_NSD_TOLERANCE, LabelSpec, Meaning, Reading, check_distances};
use crate::mask::{GridRules, Mask, Run, RunWriter, Segmentation, equal_samples};
use crate::metrics::{Hd95Variant, Measures, Status, Unit};
use crate::optic::complete_optic;
use crate::problem::{Problem, Remedy};

/// Every whole number up to this is exact in a mask's `f32`.
const MAX_LABEL: f64 = (1 << 24) as f64;

/// A type that an array of labels can have: `bool`, any integer or any float.
pub trait LabelValue: bytemuck::NoUninit {
    #[doc(hidden)]
    fn to_f64(self) -> f64;
}

macro_rules! label_values {
    ($($number:ty)*) => {
        $(impl LabelValue for $number {
            fn to_f64(self) -> f64 {
                self as f64
            }
        })*
    };
}

label_values!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

impl LabelValue for bool {
    fn to_f64(self) -> f64 {
        u8::from(self).into()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScoreOptions {
    /// Millimetres along each axis, in the order of the arrays' shape. Without it, distances are in pixels.
    pub spacing: Option<Vec<f64>>,
    /// Such as `"optic".parse()` or `"liver=1+2,tumour=2".parse()`. Without it, 0 is the background and every other
    /// value is a structure of that name.
    pub labels: Option<LabelSpec>,
    /// The variant that `hd95` repeats.
    pub hd95: Hd95Variant,
    /// In the distances' unit. It is 2 unless given.
    pub nsd_tolerance: Option<f64>,
}

/// One structure's row of the per-case table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct StructureScore {
    pub status: Status,
    #[serde(flatten)]
    pub measures: Measures,
    pub unit: Unit,
    pub hd95_variant: Hd95Variant,
    pub nsd_tolerance: f64,
}

impl StructureScore {
    pub(crate) fn new(status: Status, measures: Measures, unit: Unit, hd95: Hd95Variant, nsd_tolerance: f64) -> Self {
        let measures = Measures { hd95: hd95.measure().of(&measures), ..measures };
        Self { status, measures, unit, hd95_variant: hd95, nsd_tolerance }
    }
}

/// An array's values as runs, whatever their type and their order in memory.
pub struct LabelArray {
    pub(super) side: String,
    pub(super) shape: Vec<usize>,
    /// It has no spacing yet.
    pub(super) mask: Mask,
}

/// Appends the runs of values that lie side by side in memory.
fn push_labels<Value: LabelValue>(
    runs: &mut RunWriter,
    values: &[Value],
    number_of: impl Fn(Value) -> f64,
) -> Result<(), String> {
    let mut at = 0;
    for (_, count) in equal_samples(bytemuck::cast_slice(values), size_of::<Value>()) {
        let value = number_of(values[at]);
        // Resampling leaves labels such as 0.9999. A cast rounds without a call to the C library.
        let label = (value + 0.5_f64.copysign(value)) as i32;
        if value.is_nan() || value.abs() > MAX_LABEL || (value - f64::from(label)).abs() > 1e-3 {
            return Err(format!("it holds {value}, which is no label. Give whole numbers, not probabilities"));
        } else if runs.runs().len() > MAX_RUNS {
            return Err(format!("its values change more often than the limit of {MAX_RUNS} times"));
        }
        runs.push(label as f32, count);
        at += count as usize;
    }
    Ok(())
}

fn runs_in_order<Value: LabelValue, D: Dimension>(
    array: ArrayView<Value, D>,
    number_of: impl Fn(Value) -> f64 + Copy,
) -> Result<Vec<Run>, String> {
    let (mut runs, mut gathered) = (RunWriter::default(), Vec::new());
    match array.as_slice() {
        Some(values) => push_labels(&mut runs, values, number_of)?,
        None => array.rows().into_iter().try_for_each(|row| {
            let values = row.to_slice().unwrap_or_else(|| {
                gathered.clear();
                row.iter().for_each(|&value| gathered.push(value));
                &gathered
            });
            push_labels(&mut runs, values, number_of)
        })?,
    }
    Ok(runs.finish())
}

impl LabelArray {
    /// `side` names the array in a problem.
    pub fn new<Value: LabelValue, D: Dimension>(side: &str, array: ArrayView<Value, D>) -> Result<Self, Problem> {
        Self::decoded(side, array, Value::to_f64)
    }

    /// For values that stand for other numbers. `number_of` is called once per run.
    pub fn decoded<Value: LabelValue, D: Dimension>(
        side: &str,
        array: ArrayView<Value, D>,
        number_of: impl Fn(Value) -> f64 + Copy,
    ) -> Result<Self, Problem> {
        let (grid, shape) = (grid_of(array.shape(), None)?, array.shape().to_vec());
        let array = array.into_dyn().squeeze();
        let runs = match array.strides() {
            // As nibabel gives a volume. Transposing its runs is far quicker than gathering its voxels.
            [first, .., last] if first.abs() < last.abs() => {
                let sides: Vec<u64> = array.shape().iter().map(|&side| side as u64).collect();
                let reversed = runs_in_order(array.reversed_axes(), number_of);
                reversed.and_then(|runs| reverse_axes(&runs, &sides).map_err(|error| error.to_string()))
            }
            _ => runs_in_order(array, number_of),
        };
        let runs = runs.map_err(|cause| Problem::new(cause).in_file(side))?;
        Ok(Self { side: side.into(), shape, mask: Mask { runs, ..grid } })
    }

    fn segmentation(self, grid: &Mask, reading: &Reading) -> Result<Segmentation, Problem> {
        let read = reading.structures(&self.mask);
        let (mut structures, _) = read.map_err(|misfit| Problem::from(misfit).in_file(self.side))?;
        complete_optic(&mut structures, true);
        Ok(Segmentation { structures, ..Segmentation::empty(grid.geometry()) })
    }
}

pub fn score<Truth: LabelValue, Pred: LabelValue, D: Dimension>(
    truth: ArrayView<Truth, D>,
    pred: ArrayView<Pred, D>,
    options: &ScoreOptions,
) -> Result<BTreeMap<String, StructureScore>, Problem> {
    let (truth, pred) = (LabelArray::new("the truth", truth)?, LabelArray::new("the prediction", pred)?);
    score_labels(truth, pred, options).map(BTreeMap::from_iter)
}

/// Named structures keep their order, and numbered ones follow by number.
pub(super) fn sort_structures<Item>(items: &mut [Item], name_of: impl Fn(&Item) -> &String) {
    items.sort_by_key(|item| name_of(item).parse::<i64>().ok());
}

/// The structures come in the order of a study's.
pub fn score_labels(
    truth: LabelArray,
    pred: LabelArray,
    options: &ScoreOptions,
) -> Result<Vec<(String, StructureScore)>, Problem> {
    if truth.mask.size != pred.mask.size {
        return Err(Problem::new(format!(
            "the truth's shape is {:?} and the prediction's is {:?}",
            truth.shape, pred.shape
        )));
    }
    let grid = grid_of(&truth.shape, options.spacing.as_deref())?;
    check_distances(grid.spacing_mm, options.nsd_tolerance).map_err(Problem::new)?;
    let reading = Reading::of_values(options.labels.clone().map_or(Meaning::Numbered, Meaning::Listed));
    let (truth, pred) = (truth.segmentation(&grid, &reading)?, pred.segmentation(&grid, &reading)?);
    if let ([(ours, _)], [(theirs, _)], None) = (&truth.structures[..], &pred.structures[..], &options.labels)
        && matches!([ours.as_str(), theirs], ["1", "255"] | ["255", "1"])
    {
        let cause = format!("the truth holds only {ours} and the prediction only {theirs}, which may be one structure");
        return Err(Problem::new(cause).with_remedy(Remedy::Labels { side: None, proposal: Some("mask=1+255".into()) }));
    }
    let nsd_tolerance = options.nsd_tolerance.unwrap_or(DEFAULT_NSD_TOLERANCE);
    let rules = CaseRules {
        structures: None,
        has_truth_parts: false,
        grid: GridRules::default(),
        spacing_mm: [None; 3],
        nsd_tolerance,
    };
    let outcome = compare(&truth, &pred, grid.spacing_mm, &rules);
    let row = |(name, status, measures): (String, Status, Measures)| {
        (name, StructureScore::new(status, measures, outcome.unit, options.hd95, nsd_tolerance))
    };
    let mut rows: Vec<_> = outcome.structures.into_iter().map(row).collect();
    rows.sort_by_key(|(name, _)| truth.structures.iter().position(|(listed, _)| listed == name));
    sort_structures(&mut rows, |(name, _)| name);
    Ok(rows)
}

/// A mask with no values yet. Axes of length 1, such as a batch's or a channel's, are set aside,
/// and the spacing may leave them out.
fn grid_of(shape: &[usize], spacing: Option<&[f64]>) -> Result<Mask, Problem> {
    // The last axis runs fastest, as a mask's columns do.
    let mut axes: Vec<usize> = (0..shape.len()).rev().collect();
    while let Some(flat) = axes.iter().rposition(|&axis| shape[axis] == 1).filter(|_| axes.len() > 2) {
        axes.remove(flat);
    }
    if !(2..=3).contains(&axes.len()) || shape.contains(&0) {
        return Err(Problem::new(format!(
            "an array of shape {shape:?} is no mask. Give one case, as a 2-D or 3-D array of labels"
        )));
    }
    let size = checked_size(std::array::from_fn(|index| axes.get(index).map_or(1, |&axis| shape[axis] as u64)))?;
    let spacing_mm = match spacing {
        None => None,
        Some(all) if all.len() == shape.len() => Some(axes.iter().map(|&axis| all[axis]).collect()),
        Some(spatial) if spatial.len() == axes.len() => Some(Vec::from_iter(spatial.iter().rev().copied())),
        Some(other) => {
            let (given, axes) = (other.len(), axes.len());
            return Err(Problem::new(format!(
                "the spacing has {given} numbers for {axes} axes. Give one for each, in the shape's order"
            )));
        }
    };
    let spacing_mm = spacing_mm.map(|sides| std::array::from_fn(|index| sides.get(index).copied().unwrap_or(1.0)));
    Ok(Mask { size, spacing_mm, ..Mask::default() })
}
