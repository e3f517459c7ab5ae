//! The little dense linear algebra that the scores need, in f64 with SIMD.
//!
//! The products and singular values are faster than those of faer, nalgebra and ndarray, natively and in WebAssembly.

mod product;
mod semidefinite;
mod singular;

pub use product::{BLOCK_DEPTH, Rows, Tile, for_each_tile, product, product_tile};
pub use semidefinite::semidefinite_factor;
pub use singular::singular_value_sum;

/// Sums `term` over pairs in eight lanes, which the compiler turns into SIMD.
#[inline(always)]
pub fn pairwise_sum(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..8 {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum::<f64>()
}

/// Of two slices of one length.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    pairwise_sum(a, b, |a, b| a * b)
}
