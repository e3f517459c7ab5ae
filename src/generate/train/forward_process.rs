//! Training batches: outlines, varied and noised, with what the denoiser should say of each noisy point.

use std::f32::consts::TAU;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::gradient::Batch;
use crate::generate::matrix::{LANES, exp, load};
use crate::generate::schedule::{Convention, Schedule};
use crate::generate::shape::{Shape, Similarity};
use crate::optic::outline::{CLOUD_POINTS, Point};

const RING_POINTS: usize = CLOUD_POINTS / 2;
const RING_Z: [f32; 2] = [-1.0, 1.0];
const BATCH_CLOUDS: usize = 32;
const BATCH_POINTS: usize = 8;
const SCALE_JITTER: f32 = 0.12;

/// Rows, then columns.
type Ring = [[f32; RING_POINTS]; 2];

/// A training case in the model's units.
pub struct Example {
    rings: [Ring; 2],
    shape: Shape,
}

impl Example {
    /// The points lie on the case's fitted outlines. What the latent cannot hold would only blur the denoiser's aim.
    pub fn new(shape: Shape) -> Self {
        let polygons = shape.curves().map(|curve| curve.polygon(RING_POINTS));
        Self { rings: polygons.map(|polygon| [0, 1].map(|axis| std::array::from_fn(|at| polygon[at][axis]))), shape }
    }

    /// Each outline turned, mirrored and scaled on its own. The denoiser only has to draw the shape that it is told,
    /// so this makes it general without changing what the prior asks for.
    #[inline(always)]
    fn varied(&self, random: &mut impl Rng) -> Self {
        let mut varied = Self { rings: self.rings, shape: self.shape };
        for ([rows, columns], shape) in varied.rings.iter_mut().zip(&mut varied.shape.0) {
            let change = Similarity {
                mirror: if random.random() { 1.0 } else { -1.0 },
                turn: random.random_range(0.0..TAU).sin_cos().into(),
                scale: 1.0 + random.random_range(-SCALE_JITTER..SCALE_JITTER),
            };
            *shape = change.ring(shape);
            for (row, column) in rows.iter_mut().zip(columns) {
                [*row, *column] = change.point([*row, *column]);
            }
        }
        varied
    }

    /// The mean of the clean points, weighted by how likely each is to lie behind `seen`, given noise of SD `sigma`.
    ///
    /// As a target it has the same optimum as the one noise that was drawn, and far less variance.
    #[inline(always)]
    fn expected_origin<S: Simd>(&self, simd: S, seen: Point, sigma: f32, drawn_square: f32) -> Point {
        let (mut sums, mut total) = ([0.0; 3], 0.0);
        for ([rows, columns], z) in self.rings.iter().zip(RING_Z) {
            // Weights are relative to the drawn point's, so they neither overflow nor all vanish.
            let falloff = -0.5 / (sigma * sigma);
            let log_ceiling = falloff * (seen[2] - z).powi(2) + 0.5 * drawn_square;
            if log_ceiling < -12.0 {
                continue;
            }
            let [mut weights, mut row_sum, mut column_sum] = [f32x16::splat(simd, 0.0); 3];
            for (rows, columns) in rows.as_chunks::<LANES>().0.iter().zip(columns.as_chunks().0) {
                let (rows, columns) = (load(simd, rows), load(simd, columns));
                let (down, across) = (rows - seen[0], columns - seen[1]);
                let weight = exp(simd, down.mul_add(down, across * across).mul_add(falloff, log_ceiling));
                weights += weight;
                row_sum = weight.mul_add(rows, row_sum);
                column_sum = weight.mul_add(columns, column_sum);
            }
            let weight = weights.reduce_sum();
            sums = [sums[0] + row_sum.reduce_sum(), sums[1] + column_sum.reduce_sum(), sums[2] + weight * z];
            total += weight;
        }
        sums.map(|sum| sum / total)
    }
}

/// What the forward process and the network's convention come to at one time.
struct NoiseLevel {
    features: Vec<f32>,
    signal: f32,
    noise: f32,
    noise_terms: [f32; 2],
}

pub struct ForwardProcess {
    examples: Vec<Example>,
    levels: Vec<NoiseLevel>,
}

impl ForwardProcess {
    pub fn new(examples: Vec<Example>, schedule: &Schedule) -> Self {
        let level = |time| NoiseLevel {
            features: schedule.time_features(time),
            signal: schedule.signal_variance(time).sqrt() as f32,
            noise: (1.0 - schedule.signal_variance(time)).sqrt() as f32,
            noise_terms: schedule.noise_terms(time).map(|term| term as f32),
        };
        Self { examples, levels: (1..=schedule.betas.len()).map(level).collect() }
    }

    pub fn draw(&self, random: &mut impl Rng) -> Batch {
        dispatch!(Level::new(), simd => self.draw_with(simd, random))
    }

    #[inline(always)]
    fn draw_with<S: Simd>(&self, simd: S, random: &mut impl Rng) -> Batch {
        let mut batch = Batch::default();
        for cloud in 0..BATCH_CLOUDS {
            let example = self.examples[random.random_range(0..self.examples.len() as u32) as usize].varied(random);
            // Every batch spans the times, and leans to the early ones, which decide where the outline lies.
            let share = ((cloud as f32 + random.random::<f32>()) / BATCH_CLOUDS as f32).powf(2.5);
            let level = &self.levels[((share * self.levels.len() as f32) as usize).min(self.levels.len() - 1)];
            batch.time_features.extend(&level.features);
            let latent = example.shape.latent();
            batch.latents.extend(latent);
            let mut points = [[0.0; 3]; BATCH_POINTS];
            for (index, point) in points.iter_mut().enumerate() {
                let (ring, at) = (index % 2, random.random_range(0..RING_POINTS as u32) as usize);
                let clean = [example.rings[ring][0][at], example.rings[ring][1][at], RING_Z[ring]];
                let noise: Point = std::array::from_fn(|_| random.sample(StandardNormal));
                let noisy: Point = std::array::from_fn(|axis| level.signal * clean[axis] + level.noise * noise[axis]);
                let (seen, sigma) = (noisy.map(|value| value / level.signal), level.noise / level.signal);
                let origin = example.expected_origin(simd, seen, sigma, noise.iter().map(|side| side * side).sum());
                let [of_point, of_output] = level.noise_terms;
                let target = |axis: usize| ((seen[axis] - origin[axis]) / sigma - of_point * noisy[axis]) / of_output;
                *point = noisy;
                batch.targets.push(std::array::from_fn(target));
            }
            Convention::Polar.append_inputs(&points, &latent, &mut batch.inputs);
        }
        batch
    }
}
