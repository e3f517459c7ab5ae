//! How two grids that their headers place in space lie against each other.

use super::geometry::{Geometry, Placement, spacing_text};
use super::mismatch::Mismatch;

/// Two grids share a lattice if no voxel is further off it, in voxels. Headers round positions far less than this.
const MAX_OFFSET_VOXELS: f64 = 0.1;
/// In radians. A NIfTI quaternion near a half turn loses this much to rounding.
const MAX_TILT: f64 = 1e-3;
/// The cosine above which two axes count as parallel.
const PARALLEL: f64 = 0.999;

/// Where one axis of a grid goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct AxisMove {
    pub to_axis: usize,
    pub is_flipped: bool,
}

pub(super) type Moves = [AxisMove; 3];

pub(super) const UNMOVED: Moves = axis_order([0, 1, 2]);

pub(super) const fn axis_order([x, y, z]: [usize; 3]) -> Moves {
    [
        AxisMove { to_axis: x, is_flipped: false },
        AxisMove { to_axis: y, is_flipped: false },
        AxisMove { to_axis: z, is_flipped: false },
    ]
}

pub(super) fn moved<T: Copy>(sides: [T; 3], moves: Moves) -> [T; 3] {
    let mut result = sides;
    moves.iter().zip(sides).for_each(|(axis, side)| result[axis.to_axis] = side);
    result
}

/// A truth and a prediction, each with one of the places that its header gives.
pub(super) struct PlacedPair<'a> {
    pub truth: &'a Geometry,
    pub pred: &'a Geometry,
    pub ours: Placement,
    pub theirs: Placement,
}

impl PlacedPair<'_> {
    /// Two flat grids are compared within their plane.
    fn axis_count(&self) -> usize {
        if self.truth.size[2] == 1 && self.pred.size[2] == 1 { 2 } else { 3 }
    }

    /// The flips and exchanges that make the prediction's axes point as the truth's do, if there are any.
    pub fn moves(&self) -> Moves {
        let mut moves = UNMOVED;
        for (axis, direction) in self.theirs.directions.iter().enumerate().take(self.axis_count()) {
            let cosines =
                self.ours.directions.map(|other| direction.iter().zip(other).map(|(a, b)| a * b).sum::<f64>());
            match (0..self.axis_count()).find(|&to_axis| cosines[to_axis].abs() > PARALLEL) {
                Some(to_axis) => moves[axis] = AxisMove { to_axis, is_flipped: cosines[to_axis] < 0.0 },
                None => return UNMOVED,
            }
        }
        if (0..3).all(|axis| moves.iter().any(|moved| moved.to_axis == axis)) { moves } else { UNMOVED }
    }

    /// Where the turned prediction starts in the truth's grid, in whole voxels.
    pub fn offset(&self, moves: Moves) -> Result<[i64; 3], Mismatch> {
        let Self { truth, pred, ours, theirs } = *self;
        check_spacing(truth, pred, moves)?;
        let (Some(spacing_mm), Some(pred_spacing_mm)) = (truth.spacing_mm, pred.spacing_mm) else { return Ok([0; 3]) };
        let position_mm = |placement: Placement, spacing_mm: [f64; 3], voxel: [u32; 3]| -> [f64; 3] {
            let along = |axis: usize, world: usize| {
                f64::from(voxel[axis]) * spacing_mm[axis] * placement.directions[axis][world]
            };
            std::array::from_fn(|world| placement.origin_mm[world] + (0..3).map(|axis| along(axis, world)).sum::<f64>())
        };
        // Each corner's offset, and how far a tilt from rounding can carry it.
        let at_corner = |corner: usize| -> [(f64, f64); 3] {
            let voxel: [u32; 3] = std::array::from_fn(|axis| (corner as u32 >> axis & 1) * (pred.size[axis] - 1));
            let flip =
                |axis: usize| if moves[axis].is_flipped { pred.size[axis] - 1 - voxel[axis] } else { voxel[axis] };
            let from = position_mm(ours, spacing_mm, moved(std::array::from_fn(flip), moves));
            let to = position_mm(theirs, pred_spacing_mm, voxel);
            let reach_mm = (0..3).map(|world| (to[world] - theirs.origin_mm[world]).powi(2)).sum::<f64>().sqrt();
            std::array::from_fn(|axis| {
                let mm: f64 = (0..3).map(|world| (to[world] - from[world]) * ours.directions[axis][world]).sum();
                (
                    if axis < self.axis_count() { mm / spacing_mm[axis] } else { 0.0 },
                    MAX_TILT * reach_mm / spacing_mm[axis],
                )
            })
        };
        let offset = at_corner(0).map(|(voxels, _)| voxels.round());
        let corners = || (0..8).flat_map(at_corner).zip(offset.into_iter().cycle());
        if corners().all(|((voxels, slack), whole)| (voxels - whole).abs() <= MAX_OFFSET_VOXELS + slack) {
            Ok(offset.map(|whole| whole as i32 as i64))
        } else {
            Err(Mismatch::Position(corners().map(|((voxels, _), _)| voxels.abs()).fold(0.0, f64::max)))
        }
    }

    /// Whether one may be a cut-out of the other's lattice. A script that resizes or crops an array often saves it with
    /// a header that is copied or left at zero, which says nothing of where it lies.
    pub fn may_be_cut_out(&self, moves: Moves, offset: [i64; 3]) -> bool {
        let (ours, theirs) = (self.truth.size.map(i64::from), moved(self.pred.size, moves).map(i64::from));
        let on_all_axes =
            |holds: fn(i64, i64, i64) -> bool| (0..3).all(|at| holds(offset[at], offset[at] + theirs[at], ours[at]));
        let is_nested = on_all_axes(|start, end, side| start >= 0 && end <= side)
            || on_all_axes(|start, end, side| start <= 0 && end >= side);
        let do_meet = on_all_axes(|start, end, side| start < side && end > 0);
        let is_copied = moves == UNMOVED && offset == [0; 3];
        let is_unset = [self.ours, self.theirs].iter().any(|placement| placement.origin_mm == [0.0; 3]);
        !is_copied && (is_nested || (do_meet && !is_unset))
    }
}

/// Passes where either has no spacing.
pub(super) fn check_spacing(truth: &Geometry, pred: &Geometry, moves: Moves) -> Result<(), Mismatch> {
    let (Some(spacing_mm), Some(pred_spacing_mm)) = (truth.spacing_mm, pred.spacing_mm) else { return Ok(()) };
    let (turned_mm, turned_size) = (moved(pred_spacing_mm, moves), moved(pred.size, moves));
    let differs = |axis: usize| {
        let side = truth.size[axis].max(turned_size[axis]);
        side > 1 && (turned_mm[axis] / spacing_mm[axis] - 1.0).abs() * f64::from(side) > MAX_OFFSET_VOXELS
    };
    if !(0..3).any(differs) {
        return Ok(());
    }
    Err(Mismatch::Spacing { truth: spacing_text(spacing_mm, truth.size), pred: spacing_text(turned_mm, truth.size) })
}
