//! Exact distances from each point of one set to the nearest point of another.
//!
//! A plane sweeps along z and holds, for each (x, y), the z of that column's nearest target. A query then only has
//! to search the plane around itself, which takes a few SIMD steps when the surfaces are close. Where they are not,
//! a slice's searches stop at a budget and parabola envelopes finish it, so the time stays linear in the frame.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x4, prelude::*};

use super::bitmap::{Point, extents};
use super::envelope::Envelope;

const LANES: usize = 4;
const COLUMNS_PER_HINT: usize = 8;
/// A window reads about this many cells in the time that an envelope takes for one.
const WINDOW_CELLS_PER_ENVELOPE_CELL: usize = 16;

/// The squared distance of each query. One that is below `exact_from` squared may be any value below that.
///
/// Both sets are sorted by z, y and x, and there is at least one target.
pub fn squared_distances(queries: &[Point], targets: &[Point], spacing: [f64; 3], exact_from: f64) -> Vec<f64> {
    let mut plane = Plane::new(targets, spacing);
    let mut handovers = plane.handovers(targets).into_iter().peekable();
    let mut found = Vec::with_capacity(queries.len());
    let level = Level::new();
    let last_x = queries.iter().map(|point| usize::from(point[0])).max().unwrap_or(0);
    let mut hints = vec![Hint { position: [f64::INFINITY; 3], distance: 0.0 }; last_x / COLUMNS_PER_HINT + 1];
    for slice in queries.chunk_by(|a, b| a[2] == b[2]) {
        while let Some(handover) = handovers.next_if(|handover| handover.from_z <= slice[0][2]) {
            plane.nearest_z[handover.cell as usize] = f64::from(handover.z) * spacing[2];
        }
        let done_before = found.len();
        dispatch!(level, simd => plane.search_windows(simd, slice, exact_from, &mut hints, &mut found));
        plane.search_envelopes(&slice[found.len() - done_before..], &mut found);
    }
    found
}

/// From slice `from_z` on, the target at `z` is the nearest in its column.
#[derive(Clone, Copy, Default)]
struct Handover {
    cell: u32,
    z: u16,
    from_z: u16,
}

/// The last answer in a band of columns. A query near it is about as far from the targets, and no further than the
/// way round by it.
#[derive(Clone, Copy)]
struct Hint {
    position: [f64; 3],
    distance: f64,
}

/// Covers the targets' extent along x and y.
struct Plane {
    spacing: [f64; 3],
    first: [usize; 2],
    width: usize,
    height: usize,
    /// Rows are padded, so that a window may run past the last column.
    stride: usize,
    /// Scaled by the spacing, and infinite for a column with no target.
    nearest_z: Vec<f64>,
    column_x: Vec<f64>,
    row_y: Vec<f64>,
}

impl Plane {
    fn new(targets: &[Point], spacing: [f64; 3]) -> Self {
        let [(first_x, width), (first_y, height), _] = extents(targets).map(|extent| (extent.start, extent.len()));
        let stride = width + 2 * LANES;
        let column_x = (first_x..first_x + stride).map(|x| x as f64 * spacing[0]).collect();
        let row_y = (first_y..first_y + height).map(|y| y as f64 * spacing[1]).collect();
        let nearest_z = vec![f64::INFINITY; stride * height];
        Self { spacing, first: [first_x, first_y], width, height, stride, nearest_z, column_x, row_y }
    }

    /// One per target, in the order that the sweep meets them.
    fn handovers(&self, targets: &[Point]) -> Vec<Handover> {
        let mut previous_z = vec![u16::MAX; self.nearest_z.len()];
        let mut starts = vec![0_u32; usize::from(targets[targets.len() - 1][2]) + 2];
        let handover = |&[x, y, z]: &Point| {
            let cell = (usize::from(y) - self.first[1]) * self.stride + usize::from(x) - self.first[0];
            let below = std::mem::replace(&mut previous_z[cell], z);
            let from_z = if below == u16::MAX { 0 } else { below.midpoint(z) + 1 };
            starts[usize::from(from_z) + 1] += 1;
            Handover { cell: cell as u32, z, from_z }
        };
        let unsorted: Vec<Handover> = targets.iter().map(handover).collect();
        for z in 1..starts.len() {
            starts[z] += starts[z - 1];
        }
        let mut sorted = vec![Handover::default(); unsorted.len()];
        for handover in unsorted {
            let next = &mut starts[usize::from(handover.from_z)];
            sorted[*next as usize] = handover;
            *next += 1;
        }
        sorted
    }

    /// Answers a slice's queries until the budget is spent.
    #[inline(always)]
    fn search_windows<S: Simd>(
        &self,
        simd: S,
        queries: &[Point],
        exact_from: f64,
        hints: &mut [Hint],
        found: &mut Vec<f64>,
    ) {
        let mut budget = WINDOW_CELLS_PER_ENVELOPE_CELL * (self.width * self.height + queries.len());
        let steps_per_unit = [1.0 / self.spacing[0], 1.0 / self.spacing[1]];
        let least_radius = 1.5 * self.spacing[0].min(self.spacing[1]);
        let good_enough = exact_from * exact_from;
        for &point in queries {
            let position = [0, 1, 2].map(|axis| f64::from(point[axis]) * self.spacing[axis]);
            let hint = &mut hints[usize::from(point[0]) / COLUMNS_PER_HINT];
            let [dx, dy, dz] = [0, 1, 2].map(|axis| position[axis] - hint.position[axis]);
            let slack = exact_from - hint.distance;
            if slack > 0.0 && dx * dx + dy * dy + dz * dz < slack * slack {
                found.push(0.0);
                continue;
            }
            let mut radius = hint.distance + least_radius;
            let squared = loop {
                let [columns, rows] = [(0, self.width), (1, self.height)].map(|(axis, length)| {
                    let steps = i64::from((radius * steps_per_unit[axis]) as i32);
                    let centre = i64::from(point[axis]) - self.first[axis] as i64;
                    let clamped = |cell: i64| cell.max(0).min(length as i64) as usize;
                    clamped(centre - steps)..clamped(centre + steps + 1)
                });
                let Some(left) = budget.checked_sub(columns.len() * rows.len()) else { return };
                budget = left;
                let squared = self.lowest_in_window(simd, position, columns, rows);
                if squared < good_enough || squared <= radius * radius {
                    break squared;
                }
                // The factor keeps the root from rounding down.
                radius = (squared.sqrt() * (1.0 + 1e-12)).min(3.0 * radius + exact_from);
            };
            *hint = Hint { position, distance: squared.sqrt() };
            found.push(squared);
        }
    }

    #[inline(always)]
    fn lowest_in_window<S: Simd>(
        &self,
        simd: S,
        [x, y, z]: [f64; 3],
        columns: Range<usize>,
        rows: Range<usize>,
    ) -> f64 {
        let mut lowest = f64x4::splat(simd, f64::INFINITY);
        let row_y = &self.row_y[rows.clone()];
        let mut column = columns.start;
        while column < columns.end {
            let xs = &self.column_x[column..column + 2 * LANES];
            let [dx0, dx1] = [f64x4::from_slice(simd, &xs[..LANES]) - x, f64x4::from_slice(simd, &xs[LANES..]) - x];
            let [across0, across1] = [dx0 * dx0, dx1 * dx1];
            let mut cell = rows.start * self.stride + column;
            for &row_y in row_y {
                let zs = &self.nearest_z[cell..cell + 2 * LANES];
                let [dz0, dz1] = [f64x4::from_slice(simd, &zs[..LANES]) - z, f64x4::from_slice(simd, &zs[LANES..]) - z];
                lowest = lowest.min((across0 + dz0 * dz0).min(across1 + dz1 * dz1) + (row_y - y) * (row_y - y));
                cell += self.stride;
            }
            column += 2 * LANES;
        }
        lowest.reduce_min()
    }

    /// Answers queries of one slice by minimising along y for their rows, and then along x.
    fn search_envelopes(&self, queries: &[Point], found: &mut Vec<f64>) {
        let Some(first) = queries.first() else { return };
        let z = f64::from(first[2]) * self.spacing[2];
        let rows: Vec<&[Point]> = queries.chunk_by(|a, b| a[1] == b[1]).collect();
        let mut envelope = Envelope::default();
        let mut lowest_in_column = vec![0.0; rows.len() * self.width];
        for column in 0..self.width {
            envelope.rebuild((0..self.height).map(|row| {
                let dz = self.nearest_z[row * self.stride + column] - z;
                (self.row_y[row], dz * dz)
            }));
            for (index, row) in rows.iter().enumerate() {
                lowest_in_column[index * self.width + column] =
                    envelope.lowest_at(f64::from(row[0][1]) * self.spacing[1]);
            }
        }
        for (row, heights) in rows.iter().zip(lowest_in_column.chunks(self.width)) {
            envelope.rebuild(self.column_x.iter().copied().zip(heights.iter().copied()));
            found.extend(row.iter().map(|point| envelope.lowest_at(f64::from(point[0]) * self.spacing[0])));
        }
    }
}
