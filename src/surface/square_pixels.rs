//! Exact distances in an image with square pixels, where they are whole numbers and many fit in one SIMD step.
//!
//! A map holds, for each pixel, the steps up or down to its column's nearest target. A query reads along its row.

use std::ops::Range;

use super::bitmap::Point;

/// Further targets are left to the general search. Squares of this many steps add up within 16 bits.
const REACH: usize = 96;
const BLOCK: usize = 16;
/// A map with more cells than this for each point costs more than it saves.
const MAX_CELLS_PER_POINT: usize = 1024;
const MAX_CELLS: usize = 1 << 24;

/// For each ring of blocks around a query, the squared steps to the columns on its left and on its right.
const ACROSS: [[[i16; BLOCK]; 2]; REACH / BLOCK] = {
    let mut rings = [[[0; BLOCK]; 2]; REACH / BLOCK];
    let mut step = 0;
    while step < REACH {
        rings[step / BLOCK][0][BLOCK - 1 - step % BLOCK] = ((step + 1) * (step + 1)) as i16;
        rings[step / BLOCK][1][step % BLOCK] = (step * step) as i16;
        step += 1;
    }
    rings
};

pub struct ColumnMap {
    columns: Range<usize>,
    rows: Range<usize>,
    /// At most `REACH`. Rows have that many cells between them, so that a query may read past its own.
    steps: Vec<u8>,
    stride: usize,
}

impl ColumnMap {
    /// Covers the queries and targets that may be within reach of each other. `None` where they are too sparse.
    pub fn new(queries: &[Point], targets: &[Point]) -> Option<Self> {
        let [columns, rows] = [0, 2].map(|axis| {
            let [ours, theirs] = [queries, targets].map(|points| extent(points, axis));
            let start = ours.start.min(theirs.start).max(ours.start.max(theirs.start).saturating_sub(REACH));
            start..ours.end.max(theirs.end).min(ours.end.min(theirs.end) + REACH)
        });
        let (width, stride) = (columns.len().next_multiple_of(BLOCK), columns.len().next_multiple_of(BLOCK) + REACH);
        if stride * rows.len() > MAX_CELLS.min(MAX_CELLS_PER_POINT * (queries.len() + targets.len())) {
            return None;
        }
        let mut map = Self { steps: vec![REACH as u8; REACH + stride * rows.len()], columns, rows, stride };
        for &target in targets {
            if let Some(cell) = map.cell(target) {
                map.steps[cell] = 0;
            }
        }
        let lines = &mut map.steps[REACH..];
        sweep(lines.chunks_exact_mut(stride), width);
        sweep(lines.chunks_exact_mut(stride).rev(), width);
        Some(map)
    }

    #[inline]
    fn cell(&self, [x, _, z]: Point) -> Option<usize> {
        let (column, row) = (usize::from(x), usize::from(z));
        (self.columns.contains(&column) && self.rows.contains(&row))
            .then(|| REACH + (row - self.rows.start) * self.stride + column - self.columns.start)
    }

    /// In squared steps, or `None` if no target is within reach.
    #[inline]
    pub fn squared_steps(&self, query: Point) -> Option<i16> {
        let cell = self.cell(query)?;
        let blocks: &[[u8; BLOCK]] = self.steps[cell - REACH..cell + REACH].as_chunks().0;
        let mut lowest = [i16::MAX; BLOCK];
        for (ring, across) in ACROSS.iter().enumerate() {
            let (left, right) = (&blocks[ACROSS.len() - 1 - ring], &blocks[ACROSS.len() + ring]);
            for lane in 0..BLOCK {
                let [left, right] = [i16::from(left[lane]), i16::from(right[lane])];
                let nearer = (left * left + across[0][lane]).min(right * right + across[1][lane]);
                lowest[lane] = lowest[lane].min(nearer);
            }
            let squared = lowest.into_iter().fold(i16::MAX, i16::min);
            if squared < (((ring + 1) * BLOCK).pow(2)) as i16 {
                return Some(squared);
            }
        }
        None
    }
}

fn extent(points: &[Point], axis: usize) -> Range<usize> {
    let (low, high) = points.iter().fold((u16::MAX, 0), |(low, high), p| (p[axis].min(low), p[axis].max(high)));
    usize::from(low)..usize::from(high) + 1
}

/// Lowers each cell to one step more than the cell before it in its column.
fn sweep<'a>(lines: impl Iterator<Item = &'a mut [u8]>, width: usize) {
    lines.reduce(|before, line| {
        for (block, before) in line[..width].as_chunks_mut::<BLOCK>().0.iter_mut().zip(before.as_chunks::<BLOCK>().0) {
            *block = std::array::from_fn(|lane| block[lane].min(before[lane].wrapping_add(1)));
        }
        line
    });
}
