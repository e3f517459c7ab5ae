//! Both sets on a plane, by classical scaling. For vectors that gives their first two principal components.

use ndarray::Array2;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::OnProgress;
use super::distances::Distances;
use super::frechet::centred_products;
use super::linear::dot;

/// Of each set. More would only hide one another.
const MAX_POINTS: usize = 600;
const MAX_ITERATIONS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ProjectedSample {
    pub generated: bool,
    /// The position in its set.
    pub sample: usize,
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SetProjection {
    /// A random part of a large set.
    pub samples: Vec<ProjectedSample>,
    /// The share of the variance along each axis.
    pub variance_shares: [f64; 2],
}

pub fn project(distances: Distances, rng: &mut ChaCha8Rng, on_progress: OnProgress) -> SetProjection {
    let real_count = distances.space.real_count();
    let mut ids = Vec::new();
    for set in [0..real_count, real_count..distances.space.count()] {
        let mut chosen: Vec<usize> = set.collect();
        chosen.shuffle(rng);
        ids.extend(chosen.into_iter().take(MAX_POINTS));
    }
    let mut products = centred_products(distances.among(&ids, on_progress));
    let total = products.diag().sum();
    let [(x_variance, x), (y_variance, y)] = [(); 2].map(|()| take_leading_axis(&mut products, rng));
    let place = |(at, &id): (usize, &usize)| ProjectedSample {
        generated: id >= real_count,
        sample: id.checked_sub(real_count).unwrap_or(id),
        x: x[at] * x_variance.sqrt(),
        y: y[at] * y_variance.sqrt(),
    };
    SetProjection {
        samples: ids.iter().enumerate().map(place).collect(),
        variance_shares: [x_variance, y_variance].map(|part| if total > 0.0 { (part / total).min(1.0) } else { 0.0 }),
    }
}

/// The largest eigenvalue and its vector, which are then taken out of the matrix.
fn take_leading_axis(matrix: &mut Array2<f64>, rng: &mut ChaCha8Rng) -> (f64, Vec<f64>) {
    let (mut value, mut axis) = power_iteration(matrix, 0.0, rng);
    // Chamfer distances need not fit a Euclidean space, so a negative eigenvalue may be the largest in size.
    if value < 0.0 {
        (value, axis) = power_iteration(matrix, -value, rng);
    }
    for ((row, column), entry) in matrix.indexed_iter_mut() {
        *entry -= value * axis[row] * axis[column];
    }
    (value.max(0.0), axis)
}

fn power_iteration(matrix: &Array2<f64>, shift: f64, rng: &mut ChaCha8Rng) -> (f64, Vec<f64>) {
    let mut axis: Vec<f64> = (0..matrix.nrows()).map(|_| rng.random::<f64>() - 0.5).collect();
    let mut value = 0.0;
    for _ in 0..MAX_ITERATIONS {
        let rows = matrix.as_slice().expect("the matrix is contiguous").chunks_exact(axis.len());
        let image: Vec<f64> = rows.zip(&axis).map(|(row, own)| dot(row, &axis) + shift * own).collect();
        let previous = std::mem::replace(&mut value, dot(&image, &axis) / dot(&axis, &axis) - shift);
        let length = dot(&image, &image).sqrt();
        if length == 0.0 {
            break;
        }
        axis = image.iter().map(|entry| entry / length).collect();
        if (value - previous).abs() <= 1e-10 * value.abs() {
            break;
        }
    }
    (value, axis)
}
