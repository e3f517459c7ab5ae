//! The Fréchet distance between the Gaussians fitted to two sets, with no matrix root.
//!
//! If the sets' scatter matrices are AᵀA and BᵀB, the trace of the root of their product is the sum of the singular
//! values of A Bᵀ. A set's centred samples are such an A. For a set larger than its dimension, Cholesky's factor is
//! a smaller one.

use ndarray::{Array2, Axis};

use super::linear::{BLOCK_DEPTH, Rows, product, semidefinite_factor, singular_value_sum};
use super::passes::{Across, Within};
use super::space::Space;
use super::{OnStage, stage};

/// A Bᵀ may hold the square of this many entries, 288 MB.
pub const MAX_ORDER: usize = 6000;

/// How A Bᵀ is come by.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    /// By centring the squared distances that the other scores use.
    Distances,
    Factors,
    TooLarge,
}

fn is_reduced(count: usize, dimension: usize) -> bool {
    // Factoring costs more than it saves until a set is well above its dimension.
    4 * count > 5 * dimension && dimension <= MAX_ORDER
}

pub fn route(counts: [usize; 2], dimension: usize) -> Route {
    let orders = counts.map(|count| if is_reduced(count, dimension) { dimension } else { count });
    match orders[0].saturating_mul(orders[1]) {
        entries if entries > MAX_ORDER * MAX_ORDER => Route::TooLarge,
        _ if orders == counts => Route::Distances,
        _ => Route::Factors,
    }
}

/// `squared` holds the distances across the sets on [`Route::Distances`].
pub fn distance(
    space: &Space,
    sets: [&Within; 2],
    across: &Across,
    squared: Option<Array2<f64>>,
    on_stage: OnStage,
) -> f64 {
    let crossed = match squared {
        Some(squared) => centred_products(squared),
        None => {
            let [a, b] = sets.map(|set| Factor::new(space, &set.ids, on_stage));
            let depth = space.dimension().unwrap_or(0);
            product(
                Rows { count: a.rows(), depth, fill: &|row, start, out| a.fill(space, row, start, out) },
                Some(Rows { count: b.rows(), depth, fill: &|row, start, out| b.fill(space, row, start, out) }),
                &mut stage(on_stage, "Multiplying the covariances"),
            )
        }
    };
    let [n, m] = sets.map(|set| set.ids.len() as f64);
    let shared = singular_value_sum(crossed, &mut stage(on_stage, "Fréchet distance")) / ((n - 1.0) * (m - 1.0)).sqrt();
    // The mean squared distance across is the means' squared distance plus both traces over n. Over n - 1 adds the rest.
    let trace_rest = |set: &Within, count: f64| set.sums.squared / (count * count * (count - 1.0));
    (across.sums.squared / (n * m) + trace_rest(sets[0], n) + trace_rest(sets[1], m) - 2.0 * shared).max(0.0)
}

/// From squared distances, the dot products of the samples, each taken from its own side's mean.
pub fn centred_products(mut squared: Array2<f64>) -> Array2<f64> {
    let column_means = squared.mean_axis(Axis(0)).expect("there is a row");
    for mut row in squared.rows_mut() {
        row -= &column_means;
        let mean = row.mean().expect("there is a column");
        row.mapv_inplace(|value| (mean - value) / 2.0);
    }
    squared
}

enum Factor<'a> {
    Centred {
        ids: &'a [usize],
        mean: Vec<f64>,
    },
    /// Transposed.
    Cholesky(Array2<f64>),
}

impl<'a> Factor<'a> {
    fn new(space: &Space, ids: &'a [usize], on_stage: OnStage) -> Self {
        let dimension = space.dimension().unwrap_or(0);
        let (mut mean, mut values) = (vec![0.0; dimension], [0.0; BLOCK_DEPTH]);
        for &id in ids {
            for (block, sums) in mean.chunks_mut(BLOCK_DEPTH).enumerate() {
                space.sample(id).fill(block * BLOCK_DEPTH, &mut values[..sums.len()]);
                sums.iter_mut().zip(&values).for_each(|(sum, value)| *sum += value);
            }
        }
        mean.iter_mut().for_each(|sum| *sum /= ids.len() as f64);
        if !is_reduced(ids.len(), dimension) {
            return Self::Centred { ids, mean };
        }
        let samples: Vec<_> = ids.iter().map(|&id| space.sample(id)).collect();
        let fill = |feature: usize, start: usize, out: &mut [f64]| {
            out.iter_mut().zip(&samples[start..]).for_each(|(out, sample)| *out = sample.at(feature) - mean[feature]);
        };
        let features = Rows { count: dimension, depth: ids.len(), fill: &fill };
        Self::Cholesky(semidefinite_factor(&product(features, None, &mut stage(on_stage, "Covariance"))))
    }

    fn rows(&self) -> usize {
        match self {
            Self::Centred { ids, .. } => ids.len(),
            Self::Cholesky(factor) => factor.ncols(),
        }
    }

    fn fill(&self, space: &Space, row: usize, start: usize, out: &mut [f64]) {
        match self {
            Self::Centred { ids, mean } => space.fill_from(mean, ids[row], start, out),
            Self::Cholesky(factor) => out.iter_mut().zip(start..).for_each(|(out, at)| *out = factor[[at, row]]),
        }
    }
}
