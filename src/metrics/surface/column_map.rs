//! Exact distances to near targets where two axes have one spacing, as in nearly every image and scan. Squared steps
//! in their plane are whole numbers, of which many fit in one SIMD step.
//!
//! A map holds, for each pixel of each plane, the steps up or down to its column's nearest target. A query reads along
//! its row, in its own plane and then in those that are nearer than the best target so far.

use std::ops::Range;

use super::bitmap::{Point, extents};

const BLOCK: usize = 8;
/// The cells of a map that one SIMD step sweeps.
const SWEPT_CELLS: usize = 16;
/// Squares of this many blocks of steps add up within 16 bits.
pub const MAX_RINGS: usize = 12;
/// A map with more cells than this for each point costs more than it saves.
const MAX_CELLS_PER_POINT: u64 = 1024;
const MAX_CELLS: u64 = 1 << 26;

/// For each ring of blocks around a query, the squared steps to the columns on its left and on its right.
const ACROSS: [[[i16; BLOCK]; 2]; MAX_RINGS] = {
    let mut rings = [[[0; BLOCK]; 2]; MAX_RINGS];
    let mut step = 0;
    while step < MAX_RINGS * BLOCK {
        rings[step / BLOCK][0][BLOCK - 1 - step % BLOCK] = ((step + 1) * (step + 1)) as i16;
        rings[step / BLOCK][1][step % BLOCK] = (step * step) as i16;
        step += 1;
    }
    rings
};

/// Finds targets within `RINGS` blocks. Columns, rows and planes lie along the axes `X`, `Y` and `Z` of a point.
pub struct ColumnMap<const RINGS: usize, const X: usize, const Y: usize, const Z: usize> {
    extents: [Range<usize>; 3],
    /// At most `REACH`. Rows have that many cells between them, so that a query may read past its own.
    steps: Vec<u8>,
    row_stride: usize,
    plane_stride: usize,
    squared_side: f64,
    plane_spacing: f64,
}

impl<const RINGS: usize, const X: usize, const Y: usize, const Z: usize> ColumnMap<RINGS, X, Y, Z> {
    const REACH: usize = RINGS * BLOCK;

    /// Each query's squared distance, or NaN if no target is within reach. One that is below `exact_from` squared may
    /// be any value below that. `None` where the map does not apply.
    pub fn search(queries: &[Point], targets: &[Point], spacing: [f64; 3], exact_from: f64) -> Option<Vec<f64>> {
        let map = (spacing[X] == spacing[Y]).then(|| Self::new(queries, targets, spacing))??;
        let good_enough = exact_from * exact_from;
        Some(queries.iter().map(|&query| map.squared_distance(query, good_enough).unwrap_or(f64::NAN)).collect())
    }

    /// Covers the queries and targets that may be within reach of each other.
    fn new(queries: &[Point], targets: &[Point], spacing: [f64; 3]) -> Option<Self> {
        let [ours, theirs] = [queries, targets].map(extents);
        let extents = [X, Y, Z].map(|axis| {
            let (ours, theirs) = (&ours[axis], &theirs[axis]);
            let reach = usize::from((Self::REACH as f64 * spacing[X] / spacing[axis]).ceil() as u16);
            let start = ours.start.min(theirs.start).max(ours.start.max(theirs.start).saturating_sub(reach));
            start..ours.end.max(theirs.end).min(ours.end.min(theirs.end) + reach)
        });
        let width = extents[0].len().next_multiple_of(SWEPT_CELLS);
        let row_stride = width + Self::REACH;
        let cell_count = row_stride as u64 * extents[1].len() as u64 * extents[2].len() as u64;
        let point_count = (queries.len() + targets.len()) as u64;
        if extents.iter().any(Range::is_empty) || cell_count > MAX_CELLS.min(MAX_CELLS_PER_POINT * point_count) {
            return None;
        }
        let mut map = Self {
            steps: vec![Self::REACH as u8; Self::REACH + cell_count as usize],
            row_stride,
            plane_stride: row_stride * extents[1].len(),
            extents,
            squared_side: spacing[X] * spacing[X],
            plane_spacing: spacing[Z],
        };
        for &target in targets {
            if let Some(cell) = map.cell(target) {
                map.steps[cell] = 0;
            }
        }
        for plane in map.steps[Self::REACH..].chunks_exact_mut(map.plane_stride) {
            sweep(plane.chunks_exact_mut(row_stride), width);
            sweep(plane.chunks_exact_mut(row_stride).rev(), width);
        }
        Some(map)
    }

    #[inline(always)]
    fn cell(&self, point: Point) -> Option<usize> {
        let offset = |index: usize, axis: usize| {
            let offset = usize::from(point[axis]).wrapping_sub(self.extents[index].start);
            (offset < self.extents[index].end - self.extents[index].start).then_some(offset)
        };
        Some(Self::REACH + offset(0, X)? + offset(1, Y)? * self.row_stride + offset(2, Z)? * self.plane_stride)
    }

    #[inline(always)]
    fn squared_distance(&self, query: Point, good_enough: f64) -> Option<f64> {
        let limit = (Self::REACH * Self::REACH) as f64 * self.squared_side;
        let cell = self.cell(query)?;
        let mut best = self.within_plane(cell);
        let (plane, planes) = (usize::from(query[Z]), &self.extents[2]);
        let (planes_below, planes_above) = (plane - planes.start, planes.end - 1 - plane);
        for offset in 1..=planes_below.max(planes_above) {
            let between = (offset as f64 * self.plane_spacing).powi(2);
            if between >= best || best < good_enough.min(limit) {
                break;
            }
            // Past the last plane its own is read again, which changes nothing.
            let below = if offset <= planes_below { cell - offset * self.plane_stride } else { cell };
            let above = if offset <= planes_above { cell + offset * self.plane_stride } else { cell };
            for cell in [below, above] {
                let squared = between + self.within_plane(cell);
                best = if squared < best { squared } else { best };
            }
        }
        (best < limit).then_some(best)
    }

    /// The squared distance, or that of `REACH` if no target is nearer.
    #[inline(always)]
    fn within_plane(&self, cell: usize) -> f64 {
        let blocks: &[[u8; BLOCK]] = self.steps[cell - Self::REACH..][..2 * Self::REACH].as_chunks().0;
        let mut lowest = [i16::MAX; BLOCK];
        let mut squared = 0;
        for (ring, across) in ACROSS[..RINGS].iter().enumerate() {
            let (left, right) = (&blocks[RINGS - 1 - ring], &blocks[RINGS + ring]);
            for lane in 0..BLOCK {
                let [left, right] = [i16::from(left[lane]), i16::from(right[lane])];
                let nearer = (left * left + across[0][lane]).min(right * right + across[1][lane]);
                lowest[lane] = lowest[lane].min(nearer);
            }
            squared = lowest.into_iter().fold(i16::MAX, i16::min);
            if squared < ((ring + 1) * BLOCK).pow(2) as i16 {
                break;
            }
        }
        f64::from(squared) * self.squared_side
    }
}

/// Lowers each cell to one step more than the cell before it in its column.
fn sweep<'a>(rows: impl Iterator<Item = &'a mut [u8]>, width: usize) {
    rows.reduce(|before, row| {
        for (block, before) in
            row[..width].as_chunks_mut::<SWEPT_CELLS>().0.iter_mut().zip(before.as_chunks::<SWEPT_CELLS>().0)
        {
            *block = std::array::from_fn(|lane| block[lane].min(before[lane].wrapping_add(1)));
        }
        row
    });
}
