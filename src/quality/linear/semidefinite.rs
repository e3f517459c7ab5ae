//! A factor of a covariance that may lack full rank, by Cholesky's method with pivoting.

use ndarray::{Array2, s};

use super::dot;

/// A variable with less than this share of its variance unexplained is a combination of the others.
const NEGLIGIBLE_SHARE: f64 = 64.0 * f64::EPSILON;

/// `L`, with as many columns as the rank, such that `L Lᵀ` is the matrix whose lower triangle is given.
pub fn semidefinite_factor(lower: &Array2<f64>) -> Array2<f64> {
    let size = lower.nrows();
    let mut factor = vec![0.0; size * size];
    let mut unexplained = lower.diag().to_vec();
    let mut open: Vec<usize> = (0..size).collect();
    let mut rank = 0;
    loop {
        open.retain(|&row| unexplained[row] > NEGLIGIBLE_SHARE * lower[[row, row]]);
        // By share and not by size, so that the features' units do not matter.
        let share = |at: usize| unexplained[open[at]] / lower[[open[at], open[at]]];
        let Some(best) = (0..open.len()).max_by(|&a, &b| share(a).total_cmp(&share(b))) else { break };
        let pivot = open.remove(best);
        let length = unexplained[pivot].sqrt();
        factor[pivot * size + rank] = length;
        for &row in &open {
            let explained = dot(&factor[row * size..][..rank], &factor[pivot * size..][..rank]);
            let value = (lower[[row.max(pivot), row.min(pivot)]] - explained) / length;
            factor[row * size + rank] = value;
            unexplained[row] -= value * value;
        }
        rank += 1;
    }
    Array2::from_shape_vec((size, size), factor).expect("the shape is the length").slice_move(s![.., ..rank])
}
