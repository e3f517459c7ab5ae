//! The sum of a matrix's singular values. The matrix is never squared, so its small values keep their precision.

use std::f64::consts::FRAC_2_PI;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};
use ndarray::{Array2, s};

use super::dot;
use crate::quality::OnProgress;

/// Rows that share one sweep over the reflectors.
const ROWS: usize = 4;
const LANES: usize = 4;
/// In a matrix scaled to a largest entry of 1, a shorter vector is zero. This keeps subnormal numbers out.
const NEGLIGIBLE_LENGTH: f64 = 1e-60;

pub fn singular_value_sum(matrix: Array2<f64>, on_progress: OnProgress) -> f64 {
    let largest = matrix.fold(0.0, |largest, value| value.abs().max(largest));
    if largest == 0.0 {
        return 0.0;
    }
    let (rows, columns) = matrix.dim();
    let mut padded = Array2::zeros((rows.next_multiple_of(ROWS), columns.next_multiple_of(LANES)));
    padded.slice_mut(s![..rows, ..columns]).zip_mut_with(&matrix, |scaled, value| *scaled = value / largest);
    drop(matrix);
    largest * bidiagonal_sum(&bidiagonalise(padded, on_progress))
}

/// Turns `vector` into the `u` for which `I - scale u uᵀ` maps it onto its axis `first`.
/// Gives what was added to that entry, whose size is the vector's length, and `scale`.
fn make_reflector(vector: &mut [f64], first: usize) -> (f64, f64) {
    vector[..first].fill(0.0);
    let length = dot(vector, vector).sqrt();
    if length < NEGLIGIBLE_LENGTH {
        vector.fill(0.0);
        return (0.0, 0.0);
    }
    let added = length.copysign(vector[first]);
    vector[first] += added;
    (added, 1.0 / (added * vector[first]))
}

/// Householder's reduction, giving the diagonal and the superdiagonal interleaved.
///
/// Each step reads the matrix once: a row takes the left reflection, then the right one, and then adds its part of the
/// product that the next left reflection needs.
fn bidiagonalise(matrix: Array2<f64>, on_progress: OnProgress) -> Vec<f64> {
    let (rows, columns) = matrix.dim();
    let mut left = matrix.column(0).to_vec();
    let mut left_product = vec![0.0; columns];
    let mut matrix = matrix.into_raw_vec_and_offset().0;
    for (row, weight) in matrix.chunks_exact(columns).zip(&left) {
        left_product.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value);
    }
    // Browsers optimise a function only between calls, and this one is called once. So the hot loop must stay a call
    // of its own. wasm-opt would undo `inline(never)`, but it cannot see through a pointer.
    let apply = std::hint::black_box(apply as Apply);
    let mut band = Vec::new();
    let steps = rows.min(columns);
    for step in 0..steps {
        let (added, scale) = make_reflector(&mut left, step);
        band.push(added);
        let next = step + 1;
        if next == columns {
            break;
        }
        let row = &matrix[step * columns..][..columns];
        let mut left_image: Vec<f64> = left_product.iter().zip(row).map(|(sum, a)| scale * (sum + added * a)).collect();
        left_image[..next].fill(0.0);
        let mut right: Vec<f64> = row.iter().zip(&left_image).map(|(a, image)| a - left[step] * image).collect();
        let (added, right_scale) = make_reflector(&mut right, next);
        band.push(added);

        left_product.fill(0.0);
        // Whole vectors and whole blocks of rows: what lies before `next` is finished and counts for nothing.
        let first_column = next / LANES * LANES;
        let first_row = next / ROWS * ROWS;
        matrix[step * columns..][..columns].fill(0.0);
        left[step] = 0.0;
        let sweep = Sweep {
            left_image: &left_image[first_column..],
            right: &right[first_column..],
            right_scale,
            overlap: dot(&left_image, &right),
            next: next - first_column,
        };
        let blocks = matrix[first_row * columns..].chunks_exact_mut(ROWS * columns);
        for (block, left) in blocks.zip(left[first_row..].as_chunks_mut().0) {
            apply(&sweep, block, left, &mut left_product[first_column..]);
        }
        // The work left shrinks with the cube.
        on_progress(100 - (100.0 * (1.0 - next as f64 / steps as f64).powi(3)) as usize, 100);
    }
    band
}

/// One step's two reflections, from some column on.
struct Sweep<'a> {
    /// The left reflection takes a multiple of this from each row.
    left_image: &'a [f64],
    right: &'a [f64],
    right_scale: f64,
    /// The dot product of `left_image` and `right`.
    overlap: f64,
    /// The column that becomes the next left reflector.
    next: usize,
}

type Apply = fn(&Sweep, &mut [f64], &mut [f64; ROWS], &mut [f64]);

fn apply(sweep: &Sweep, block: &mut [f64], left: &mut [f64; ROWS], left_product: &mut [f64]) {
    dispatch!(Level::new(), simd => sweep.reflect(simd, block, left, left_product));
}

impl Sweep<'_> {
    #[inline(always)]
    fn reflect<S: Simd>(&self, simd: S, block: &mut [f64], left: &mut [f64; ROWS], left_product: &mut [f64]) {
        let (columns, vectors) = (block.len() / ROWS, self.right.len() / LANES);
        let mut rows = block.chunks_exact_mut(columns);
        let mut next_row = || &mut rows.next().expect("a whole block")[columns - self.right.len()..];
        let [a, b, c, d] = [(); ROWS].map(|()| &mut next_row().as_chunks_mut::<LANES>().0[..vectors]);
        let right = &self.right.as_chunks::<LANES>().0[..vectors];
        let left_image = &self.left_image.as_chunks::<LANES>().0[..vectors];
        let left_product = &mut left_product.as_chunks_mut::<LANES>().0[..vectors];

        let mut dots = [f64x4::splat(simd, 0.0); ROWS];
        for at in 0..vectors {
            let right = f64x4::from_slice(simd, &right[at]);
            for (dot, row) in dots.iter_mut().zip([&a[at], &b[at], &c[at], &d[at]]) {
                *dot = f64x4::from_slice(simd, row).mul_add(right, *dot);
            }
        }
        let mut weights = [[0.0; 3]; ROWS];
        for (row, values) in [&*a, &*b, &*c, &*d].into_iter().enumerate() {
            let along_right = self.right_scale * (dots[row].reduce_sum() - left[row] * self.overlap);
            let next_left = values.as_flattened()[self.next]
                - left[row] * self.left_image[self.next]
                - along_right * self.right[self.next];
            weights[row] = [-left[row], -along_right, next_left];
            left[row] = next_left;
        }
        // Two rows at a time, because their six weights still fit in sixteen registers.
        for ([first, second], weights) in [[a, b], [c, d]].into_iter().zip(weights.as_chunks::<2>().0) {
            let (first, second) = (&mut first[..vectors], &mut second[..vectors]);
            for at in 0..vectors {
                let (image, right) = (f64x4::from_slice(simd, &left_image[at]), f64x4::from_slice(simd, &right[at]));
                let mut sum = f64x4::from_slice(simd, &left_product[at]);
                for (row, weights) in [&mut first[at], &mut second[at]].into_iter().zip(weights) {
                    let reflected = right.mul_add(weights[1], image.mul_add(weights[0], f64x4::from_slice(simd, row)));
                    reflected.store_slice(row);
                    sum = reflected.mul_add(weights[2], sum);
                }
                sum.store_slice(&mut left_product[at]);
            }
        }
    }
}

/// Uses σ = 2/π ∫ σ² / (σ² + t²) dt. Summed over the singular values, the integrand is the derivative of a
/// determinant, which one pass over the band gives. The trapezoid rule in ln t is then exact to rounding.
fn bidiagonal_sum(band: &[f64]) -> f64 {
    // The rule's error is about exp(-π² / STEP), and the tails beyond the nodes hold about exp(-NODES STEP / 2).
    const STEP: f64 = 0.25;
    const NODES: usize = 320;
    let largest = band.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let nodes: [f64; NODES] = std::array::from_fn(|node| largest * ((node as f64 - NODES as f64 / 2.0) * STEP).exp());
    let inverse_squares = nodes.map(|t| 1.0 / (t * t));
    let (mut inverse_pivots, mut shares, mut integrands) = ([1.0; NODES], [0.0; NODES], [0.0; NODES]);
    for entry in band {
        for node in 0..NODES {
            let excess = entry * entry * inverse_squares[node] * inverse_pivots[node];
            inverse_pivots[node] = 1.0 / (1.0 + excess);
            shares[node] = excess * inverse_pivots[node] * (1.0 - shares[node]);
            integrands[node] += shares[node];
        }
    }
    FRAC_2_PI * STEP * dot(&integrands, &nodes)
}
