//! Brings a truth and a prediction onto one grid.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::bits::set_bits;
use super::geometry::{Geometry, Placement, Size, size_text, spacing_text, voxel_count};
use super::segmentation::Segmentation;
use super::voxels::{Segment, Voxels};
use crate::problem::{Problem, Remedy};

/// Two grids are one if no voxel of them is further apart, in voxels. Headers round positions far less than this.
const MAX_OFFSET_VOXELS: f64 = 0.1;
/// The cosine above which two axes count as parallel.
const PARALLEL: f64 = 0.999;

/// How to score a prediction whose size is not the truth's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Resize {
    /// Scale the prediction to the truth's size, by nearest neighbour
    Nearest,
    /// Cut the truth's centre to the prediction's size, as FairSeg's script does
    Crop,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GridRules {
    pub resize: Option<Resize>,
    pub transpose: Option<bool>,
    pub ignore_geometry: bool,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Mismatch {
    #[error("its size is {} and the truth's is {}", size_text(*pred), size_text(*truth))]
    Size { truth: Size, pred: Size },
    #[error("only one side has a NIfTI-style header, and the sizes cannot tell whether the axes run the same way")]
    AxisOrder,
    #[error("its spacing is {pred} and the truth's is {truth}. Resample it")]
    Spacing { truth: String, pred: String },
    #[error("it lies {0:.2} voxels away from the truth, or is tilted against it. Resample it")]
    Position(f64),
}

impl From<Mismatch> for Problem {
    fn from(mismatch: Mismatch) -> Self {
        Self::new(&mismatch).with_remedy(match mismatch {
            Mismatch::Size { .. } => Remedy::Resize,
            Mismatch::AxisOrder => Remedy::Transpose,
            Mismatch::Spacing { .. } | Mismatch::Position(_) => Remedy::IgnoreGeometry,
        })
    }
}

/// Where one axis of a grid goes.
#[derive(Clone, Copy, Debug, PartialEq)]
struct AxisMove {
    to_axis: usize,
    is_flipped: bool,
}

const UNMOVED: [AxisMove; 3] = axis_order([0, 1, 2]);

const fn axis_order([x, y, z]: [usize; 3]) -> [AxisMove; 3] {
    [
        AxisMove { to_axis: x, is_flipped: false },
        AxisMove { to_axis: y, is_flipped: false },
        AxisMove { to_axis: z, is_flipped: false },
    ]
}

/// What has to be done to a pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    moves: [AxisMove; 3],
    resize: Option<Resize>,
    /// The grid that both end on.
    pub size: Size,
    pub spacing_mm: Option<[f64; 3]>,
}

fn moved<T: Copy>(sides: [T; 3], moves: [AxisMove; 3]) -> [T; 3] {
    let mut result = sides;
    moves.iter().zip(sides).for_each(|(axis, side)| result[axis.to_axis] = side);
    result
}

impl Fit {
    pub fn new(truth: &Geometry, pred: &Geometry, rules: GridRules) -> Result<Self, Mismatch> {
        let moves = match (truth.placement, pred.placement) {
            (Some(ours), Some(theirs)) if !rules.ignore_geometry => reorientation(&ours, &theirs, truth.size),
            (Some(_), None) | (None, Some(_)) => array_order(truth.size, pred.size, rules.transpose)?,
            _ => UNMOVED,
        };
        let (pred_size, pred_spacing_mm) =
            (moved(pred.size, moves), pred.spacing_mm.map(|spacing| moved(spacing, moves)));
        let mut fit = Self { moves, resize: None, size: truth.size, spacing_mm: truth.spacing_mm };
        if pred_size != truth.size {
            let fits_inside = (0..3).all(|axis| pred_size[axis] <= truth.size[axis]);
            fit.resize = rules.resize.filter(|&resize| {
                (pred_size[2] == 1) == (truth.size[2] == 1) && (resize == Resize::Nearest || fits_inside)
            });
            match fit.resize {
                None => return Err(Mismatch::Size { truth: truth.size, pred: pred_size }),
                Some(Resize::Crop) => fit.size = pred_size,
                Some(Resize::Nearest) => {}
            }
        } else if !rules.ignore_geometry {
            fit.spacing_mm = truth.spacing_mm.or(pred_spacing_mm);
            check_geometry(truth, pred, moves)?;
        }
        Ok(fit)
    }

    pub fn note(&self) -> Option<&'static str> {
        match self.resize {
            Some(Resize::Nearest) => Some("Predictions were scaled to the truth's size, by nearest neighbour."),
            Some(Resize::Crop) => Some("The truth was cropped about its centre to the predictions' size."),
            None => (self.moves != UNMOVED)
                .then_some("Predictions stored with flipped or reordered axes were turned to match the truth."),
        }
    }

    /// Where the common grid starts in the truth's. FairSeg's script halves each side before subtracting.
    pub fn truth_offset(&self, truth_size: Size) -> Size {
        std::array::from_fn(|axis| truth_size[axis] / 2 - self.size[axis] / 2)
    }

    /// `None` if the truth stays as it is.
    pub fn cropped(&self, truth: &Segmentation) -> Option<Segmentation> {
        let offset = self.truth_offset(truth.geometry.size);
        let shift = |axis: usize, edge: u32| edge.saturating_sub(offset[axis]).min(self.size[axis]);
        (self.resize == Some(Resize::Crop)).then(|| self.regrid(truth, UNMOVED, shift))
    }

    pub fn aligned(&self, pred: Segmentation) -> Segmentation {
        if self.moves == UNMOVED && pred.geometry.size == self.size {
            return pred;
        }
        let from = moved(pred.geometry.size, self.moves);
        // The first voxel whose centre lies at or past the edge.
        let scale = |axis: usize, edge: u32| {
            let (old, new) = (u64::from(from[axis]), u64::from(self.size[axis]));
            ((2 * u64::from(edge) * new + old - 1) / (2 * old)) as u32
        };
        self.regrid(&pred, self.moves, scale)
    }

    /// `place` maps an edge between voxels, on an axis of the new grid, to its new position.
    fn regrid(&self, source: &Segmentation, moves: [AxisMove; 3], place: impl Fn(usize, u32) -> u32) -> Segmentation {
        let ([width, height, _], old_size) = (self.size, source.geometry.size);
        let regridded = |voxels: &Voxels| {
            let mut bits = vec![0_u64; (voxel_count(self.size) / 64 + 1) as usize];
            for Segment { columns, row, slice } in voxels.segments(old_size) {
                let mut block = [0..0, 0..0, 0..0];
                for ((range, axis), side) in
                    [columns, row..row + 1, slice..slice + 1].into_iter().zip(moves).zip(old_size)
                {
                    let Range { start, end } =
                        if axis.is_flipped { side - range.end..side - range.start } else { range };
                    block[axis.to_axis] = place(axis.to_axis, start)..place(axis.to_axis, end);
                }
                let [columns, rows, slices] = block;
                for first in slices.flat_map(|slice| rows.clone().map(move |row| (slice * height + row) * width)) {
                    set_bits(&mut bits, (first + columns.start) as usize..(first + columns.end) as usize);
                }
            }
            Voxels::from_bits(&bits)
        };
        let structures = source.structures.iter().map(|(name, voxels)| (name.clone(), regridded(voxels))).collect();
        Segmentation {
            geometry: Geometry { size: self.size, spacing_mm: self.spacing_mm, placement: None },
            structures,
        }
    }
}

/// The flips and exchanges that make the prediction's axes point as the truth's do, if there are any.
fn reorientation(truth: &Placement, pred: &Placement, size: Size) -> [AxisMove; 3] {
    let axis_count = if size[2] == 1 { 2 } else { 3 };
    let mut moves = UNMOVED;
    for (axis, direction) in pred.directions.iter().enumerate().take(axis_count) {
        let cosines = truth.directions.map(|other| direction.iter().zip(other).map(|(a, b)| a * b).sum::<f64>());
        match (0..axis_count).find(|&to_axis| cosines[to_axis].abs() > PARALLEL) {
            Some(to_axis) => moves[axis] = AxisMove { to_axis, is_flipped: cosines[to_axis] < 0.0 },
            None => return UNMOVED,
        }
    }
    if (0..3).all(|axis| moves.iter().any(|moved| moved.to_axis == axis)) { moves } else { UNMOVED }
}

/// nibabel indexes a volume x first and SimpleITK x last, so an array saved from one may run either way.
fn array_order(truth: Size, pred: Size, transpose: Option<bool>) -> Result<[AxisMove; 3], Mismatch> {
    let reversed = axis_order(if pred[2] == 1 { [1, 0, 2] } else { [2, 1, 0] });
    let is_reversed = match (transpose, pred == truth, moved(pred, reversed) == truth) {
        (None, true, true) => return Err(Mismatch::AxisOrder),
        (_, true, false) => false,
        (_, false, true) => true,
        _ => transpose == Some(true),
    };
    Ok(if is_reversed { reversed } else { UNMOVED })
}

fn check_geometry(truth: &Geometry, pred: &Geometry, moves: [AxisMove; 3]) -> Result<(), Mismatch> {
    let (Some(spacing_mm), Some(pred_spacing_mm)) = (truth.spacing_mm, pred.spacing_mm) else { return Ok(()) };
    let axes = || (0..3).filter(|&axis| truth.size[axis] > 1);
    let turned_mm = moved(pred_spacing_mm, moves);
    if axes()
        .any(|axis| (turned_mm[axis] / spacing_mm[axis] - 1.0).abs() * f64::from(truth.size[axis]) > MAX_OFFSET_VOXELS)
    {
        return Err(Mismatch::Spacing {
            truth: spacing_text(spacing_mm, truth.size),
            pred: spacing_text(turned_mm, truth.size),
        });
    }
    let (Some(ours), Some(theirs)) = (truth.placement, pred.placement) else { return Ok(()) };
    let position_mm = |placement: Placement, spacing_mm: [f64; 3], voxel: [u32; 3]| -> [f64; 3] {
        let along =
            |axis: usize, world: usize| f64::from(voxel[axis]) * spacing_mm[axis] * placement.directions[axis][world];
        std::array::from_fn(|world| placement.origin_mm[world] + (0..3).map(|axis| along(axis, world)).sum::<f64>())
    };
    let offset_at_corner = |corner: usize| {
        let voxel: [u32; 3] = std::array::from_fn(|axis| if corner >> axis & 1 == 1 { pred.size[axis] - 1 } else { 0 });
        let flipped =
            std::array::from_fn(
                |axis| if moves[axis].is_flipped { pred.size[axis] - 1 - voxel[axis] } else { voxel[axis] },
            );
        let (a, b) =
            (position_mm(ours, spacing_mm, moved(flipped, moves)), position_mm(theirs, pred_spacing_mm, voxel));
        let along = |axis: usize| (0..3).map(|world| (a[world] - b[world]) * ours.directions[axis][world]).sum::<f64>();
        axes().map(|axis| along(axis).abs() / spacing_mm[axis]).fold(0.0, f64::max)
    };
    let offset_voxels = (0..8).map(offset_at_corner).fold(0.0, f64::max);
    if offset_voxels > MAX_OFFSET_VOXELS { Err(Mismatch::Position(offset_voxels)) } else { Ok(()) }
}
