//! Brings a truth and a prediction onto one grid.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::bits::set_bits;
use super::geometry::{Geometry, MAX_VOXELS, Placement, Size, voxel_count};
use super::lattice::{Moves, PlacedPair, UNMOVED, axis_order, check_spacing, moved};
use super::mismatch::Mismatch;
use super::segmentation::Segmentation;
use super::voxels::{Segment, Voxels};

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
    /// Leave each where its header places it, even if that header looks copied
    Place,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GridRules {
    pub resize: Option<Resize>,
    pub transpose: Option<bool>,
    pub ignore_geometry: bool,
}

/// What has to be done to a pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    moves: Moves,
    resize: Option<Resize>,
    /// The grid that both end on.
    pub grid: Geometry,
    /// Where the truth and the turned prediction start in it.
    starts: [[i64; 3]; 2],
}

impl Fit {
    pub fn new(truth: &Geometry, pred: &Geometry, rules: GridRules) -> Result<Self, Mismatch> {
        let pair = placed_pair(truth, pred).filter(|_| !rules.ignore_geometry);
        let moves = match &pair {
            Some(pair) => pair.moves(),
            None if truth.has_header != pred.has_header => array_order(truth.size, pred.size, rules.transpose)?,
            None => UNMOVED,
        };
        let pred_size = moved(pred.size, moves);
        let mut fit = Self { moves, resize: None, grid: *truth, starts: [[0; 3]; 2] };
        let offset = pair.as_ref().map(|pair| pair.offset(moves));
        if let (Some(pair), Some(&Ok(offset))) = (&pair, offset.as_ref())
            && (offset != [0; 3] || pred_size != truth.size)
            && (rules.resize == Some(Resize::Place) || pair.may_be_cut_out(moves, offset))
            && let Some(joined) = fit.joined(pred_size, offset)
        {
            return Ok(joined);
        }
        if pred_size != truth.size {
            let (truth, pred) = (truth.size, pred_size);
            match rules.resize.filter(|_| (pred[2] == 1) == (truth[2] == 1)) {
                Some(Resize::Nearest) => {}
                Some(Resize::Crop) if (0..3).all(|axis| pred[axis] <= truth[axis]) => {
                    // FairSeg's script halves each side before subtracting.
                    fit.starts[0] = std::array::from_fn(|axis| i64::from(pred[axis] / 2) - i64::from(truth[axis] / 2));
                    (fit.grid.size, fit.grid.placement) = (pred, None);
                }
                None if matches!(offset, Some(Ok(_))) => return Err(Mismatch::DoubtfulPlace { truth, pred }),
                _ => return Err(Mismatch::Size { truth, pred }),
            }
            fit.resize = rules.resize;
        } else if !rules.ignore_geometry {
            fit.grid.spacing_mm = truth.spacing_mm.or(pred.spacing_mm.map(|spacing| moved(spacing, moves)));
            check_spacing(truth, pred, moves)?;
            if let Some(voxels) = offset.transpose()?.into_iter().flatten().map(i64::abs).max().filter(|&far| far > 0) {
                return Err(Mismatch::Position(voxels as f64));
            }
        }
        Ok(fit)
    }

    /// The smallest grid that holds both, unless that is past the limit.
    fn joined(mut self, pred_size: Size, offset: [i64; 3]) -> Option<Self> {
        let (mut placement, spacing_mm): (Placement, _) = (self.grid.placement?, self.grid.spacing_mm?);
        for axis in 0..3 {
            let start = offset[axis].min(0);
            let end = i64::from(self.grid.size[axis]).max(offset[axis] + i64::from(pred_size[axis]));
            self.grid.size[axis] = u16::try_from(end - start).ok()?.into();
            (self.starts[0][axis], self.starts[1][axis]) = (-start, offset[axis] - start);
            for world in 0..3 {
                placement.origin_mm[world] += start as f64 * spacing_mm[axis] * placement.directions[axis][world];
            }
        }
        (self.grid.placement, self.grid.second_placement, self.resize) = (Some(placement), None, Some(Resize::Place));
        (voxel_count(self.grid.size) <= MAX_VOXELS).then_some(self)
    }

    pub fn note(&self) -> Option<&'static str> {
        match self.resize {
            Some(Resize::Nearest) => Some("Predictions were scaled to the truth's size, by nearest neighbour."),
            Some(Resize::Crop) => Some("The truth was cropped about its centre to the predictions' size."),
            Some(Resize::Place) => Some("Volumes cut to different extents were placed by their headers."),
            None => (self.moves != UNMOVED)
                .then_some("Predictions stored with flipped or reordered axes were turned to match the truth."),
        }
    }

    /// Where the common grid starts in a truth that was cropped to it.
    pub fn crop_start(&self) -> Size {
        self.starts[0].map(|start| (-start).max(0) as u32)
    }

    pub fn enlarges(&self, truth: &Geometry) -> bool {
        self.resize == Some(Resize::Place) && self.grid.size != truth.size
    }

    /// `None` if the truth stays as it is.
    pub fn truth_on_grid(&self, truth: &Segmentation) -> Option<Segmentation> {
        (truth.geometry.size != self.grid.size).then(|| self.shifted(truth, UNMOVED, self.starts[0]))
    }

    pub fn aligned(&self, pred: Segmentation) -> Segmentation {
        let from = moved(pred.geometry.size, self.moves);
        // The first voxel whose centre lies at or past the edge.
        let scale = |axis: usize, edge: u32| {
            let (old, new) = (u64::from(from[axis]), u64::from(self.grid.size[axis]));
            ((2 * u64::from(edge) * new + old - 1) / (2 * old)) as u32
        };
        match self.resize {
            Some(Resize::Nearest) => self.regrid(&pred, self.moves, scale),
            _ if self.moves == UNMOVED && from == self.grid.size => pred,
            _ => self.shifted(&pred, self.moves, self.starts[1]),
        }
    }

    fn shifted(&self, source: &Segmentation, moves: Moves, start: [i64; 3]) -> Segmentation {
        let side = |axis: usize| i64::from(self.grid.size[axis]);
        self.regrid(source, moves, |axis, edge| (i64::from(edge) + start[axis]).clamp(0, side(axis)) as u32)
    }

    /// `place` maps an edge between voxels, on an axis of the new grid, to its new position.
    fn regrid(&self, source: &Segmentation, moves: Moves, place: impl Fn(usize, u32) -> u32) -> Segmentation {
        let ([width, height, _], old_size) = (self.grid.size, source.geometry.size);
        let regridded = |voxels: &Voxels| {
            let word_count = if voxels.is_empty() { 0 } else { voxel_count(self.grid.size) / 64 + 1 };
            let mut bits = vec![0_u64; word_count as usize];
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
        Segmentation { geometry: self.grid, structures, ignored: regridded(&source.ignored) }
    }
}

/// Where a header gives two places, a tool may have kept the other one, and then the voxels lie as they are stored.
fn placed_pair<'a>(truth: &'a Geometry, pred: &'a Geometry) -> Option<PlacedPair<'a>> {
    let places = |of: &Geometry| of.placement.into_iter().chain(of.second_placement);
    let pairs =
        || places(truth).flat_map(|ours| places(pred).map(move |theirs| PlacedPair { truth, pred, ours, theirs }));
    let has_choice = truth.second_placement.or(pred.second_placement).is_some() && truth.size == pred.size;
    pairs().find(|pair| has_choice && pair.offset(UNMOVED) == Ok([0; 3])).or_else(|| pairs().next())
}

/// nibabel indexes a volume x first and SimpleITK x last, so an array saved from one may run either way.
fn array_order(truth: Size, pred: Size, transpose: Option<bool>) -> Result<Moves, Mismatch> {
    let reversed = axis_order(if pred[2] == 1 { [1, 0, 2] } else { [2, 1, 0] });
    let is_reversed = match (transpose, pred == truth, moved(pred, reversed) == truth) {
        (None, true, true) => return Err(Mismatch::AxisOrder),
        (_, true, false) => false,
        (_, false, true) => true,
        _ => transpose == Some(true),
    };
    Ok(if is_reversed { reversed } else { UNMOVED })
}
