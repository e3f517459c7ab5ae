//! `A Bᵀ` in tiles.
//!
//! Every entry is summed in the same order wherever it lies, so equal rows give equal bits. The strict comparisons of
//! precision and recall rely on that when a generated sample copies a real one.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayView2, s};

use crate::parallel;
use crate::quality::OnProgress;

/// The most values of a row that are asked for at once.
pub const BLOCK_DEPTH: usize = 256;
const PRODUCT_TILE_SIDE: usize = 512;
/// The block of the product that stays in registers, in rows and in SIMD vectors.
const KERNEL_ROWS: usize = if cfg!(target_arch = "wasm32") { 4 } else { 6 };
const KERNEL_VECTORS: usize = 2;
/// This many rows of the left side stay in the second-level cache.
const ROWS_IN_CACHE: usize = 96;

/// A matrix that is converted as it is read, so that no f64 copy of it is held.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub count: usize,
    pub depth: usize,
    /// Given a row and a first column, writes the values from there on.
    pub fill: &'a (dyn Fn(usize, usize, &mut [f64]) + Sync),
}

pub struct Tile {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    /// Only the entries up to the diagonal are wanted.
    pub lower_only: bool,
}

/// Cuts a matrix, or the lower triangle of one, into tiles. They are computed in parallel and consumed in reading order.
pub fn for_each_tile(
    [rows, columns]: [usize; 2],
    side: usize,
    lower_only: bool,
    compute: impl Fn(&Tile) -> Array2<f64> + Sync,
    mut consume: impl FnMut(&Tile, ArrayView2<f64>),
    on_progress: OnProgress,
) {
    let cuts = |length: usize| (0..length).step_by(side).map(move |start| start..(start + side).min(length));
    let tiles: Vec<Tile> = cuts(rows)
        .flat_map(|rows| {
            cuts(if lower_only { rows.end } else { columns }).map(move |columns| Tile {
                lower_only: lower_only && rows == columns,
                rows: rows.clone(),
                columns,
            })
        })
        .collect();
    parallel::map_in_order(&tiles, compute, |tile, values| consume(tile, values.view()), on_progress);
}

/// Without `b`, the lower triangle of `A Aᵀ`.
pub fn product(a: Rows, b: Option<Rows>, on_progress: OnProgress) -> Array2<f64> {
    let (lower_only, b) = (b.is_none(), b.unwrap_or(a));
    let mut whole = Array2::zeros((a.count, b.count));
    for_each_tile(
        [a.count, b.count],
        PRODUCT_TILE_SIDE,
        lower_only,
        |tile| product_tile(a, b, tile),
        |tile, values| whole.slice_mut(s![tile.rows.clone(), tile.columns.clone()]).assign(&values),
        on_progress,
    );
    whole
}

/// Interleaves `width` rows at a time, column by column. The last panel is padded with zeros.
fn pack(matrix: Rows, rows: Range<usize>, columns: Range<usize>, width: usize, panels: &mut Vec<f64>) {
    let depth = columns.len();
    panels.resize(rows.len().next_multiple_of(width) * depth, 0.0);
    let mut values = [0.0; BLOCK_DEPTH];
    for (panel, first) in panels.chunks_exact_mut(width * depth).zip(rows.clone().step_by(width)) {
        for lane in 0..width {
            match first + lane < rows.end {
                true => (matrix.fill)(first + lane, columns.start, &mut values[..depth]),
                false => values.fill(0.0),
            }
            for (column, value) in panel.chunks_exact_mut(width).zip(values.iter()) {
                column[lane] = *value;
            }
        }
    }
}

pub fn product_tile(a: Rows, b: Rows, tile: &Tile) -> Array2<f64> {
    fn lanes<S: Simd>(_: S) -> usize {
        S::f64s::LEN
    }
    let level = Level::new();
    let width = KERNEL_VECTORS * dispatch!(level, simd => lanes(simd));
    let shape = (tile.rows.len().next_multiple_of(KERNEL_ROWS), tile.columns.len().next_multiple_of(width));
    let mut sums = vec![0.0; shape.0 * shape.1];
    let (mut left, mut right) = (Vec::new(), Vec::new());
    for start in (0..a.depth).step_by(BLOCK_DEPTH) {
        let depth = BLOCK_DEPTH.min(a.depth - start);
        pack(a, tile.rows.clone(), start..start + depth, KERNEL_ROWS, &mut left);
        pack(b, tile.columns.clone(), start..start + depth, width, &mut right);
        for (left, row) in left.chunks(ROWS_IN_CACHE * depth).zip((0..).step_by(ROWS_IN_CACHE)) {
            let columns = (0..if tile.lower_only { row + ROWS_IN_CACHE } else { shape.1 }).step_by(width);
            for (right, column) in right.chunks_exact(width * depth).zip(columns) {
                add_strip(level, left, right, depth, &mut sums[row * shape.1 + column..], shape.1);
            }
        }
    }
    let padded = Array2::from_shape_vec(shape, sums).expect("the shape is the length");
    padded.slice_move(s![..tile.rows.len(), ..tile.columns.len()])
}

/// Many left panels times one right panel. A call of its own, because browsers optimise a function only between calls.
#[inline(never)]
fn add_strip(level: Level, left: &[f64], right: &[f64], depth: usize, sums: &mut [f64], stride: usize) {
    dispatch!(level, simd => {
        for (left, sums) in left.chunks_exact(KERNEL_ROWS * depth).zip(sums.chunks_mut(KERNEL_ROWS * stride)) {
            add_block(simd, left, right, sums, stride);
        }
    });
}

#[inline(always)]
fn add_block<S: Simd>(simd: S, left: &[f64], right: &[f64], sums: &mut [f64], stride: usize) {
    let lanes = S::f64s::LEN;
    let mut block = [[S::f64s::splat(simd, 0.0); KERNEL_VECTORS]; KERNEL_ROWS];
    for (left, right) in left.as_chunks::<KERNEL_ROWS>().0.iter().zip(right.chunks_exact(KERNEL_VECTORS * lanes)) {
        for row in 0..KERNEL_ROWS {
            let factor = S::f64s::splat(simd, left[row]);
            for (vector, sum) in block[row].iter_mut().enumerate() {
                *sum = factor.mul_add(S::f64s::from_slice(simd, &right[vector * lanes..][..lanes]), *sum);
            }
        }
    }
    for (row, vectors) in block.into_iter().enumerate() {
        for (vector, sum) in vectors.into_iter().enumerate() {
            let slot = &mut sums[row * stride + vector * lanes..][..lanes];
            (S::f64s::from_slice(simd, slot) + sum).store_slice(slot);
        }
    }
}
