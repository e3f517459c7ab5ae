//! The reverse chain, and its CPU back end. `gpu.rs` takes the same inputs and gives the same clouds.

use fearless_simd::{Level, dispatch, prelude::*};

use super::DiffusionError;
use super::denoiser::{Activations, Denoiser};
use super::schedule::{Convention, Schedule, Step};
use crate::optic::outline::Point;

/// This many points pass through every layer together, which keeps their activations in cache.
const TILE_POINTS: usize = 64;
const MAX_GIVEN_POINTS: usize = 4096;

/// One cloud's random inputs.
pub struct Start {
    pub latent: Vec<f32>,
    pub points: Vec<Point>,
    /// Standard normal draws. Each step that adds noise takes one for each point.
    pub noise: Box<dyn FnMut() -> Point + Send>,
    /// Whether to keep the cloud before every step as well as after the last.
    pub traced: bool,
}

impl Start {
    /// From flat arrays instead of a seed, to compare with another implementation.
    pub fn given(chain: &Chain, latent: Vec<f32>, points: &[f32], noise: Vec<f32>) -> Result<Self, DiffusionError> {
        let noisy_steps = chain.steps.iter().filter(|step| step.of_noise != 0.0).count();
        let (cloud, rest) = points.as_chunks();
        if latent.len() != chain.denoiser.from_latent.inputs
            || !(1..=MAX_GIVEN_POINTS).contains(&cloud.len())
            || !rest.is_empty()
            || noise.len() != noisy_steps * points.len()
        {
            return Err(DiffusionError::ChainInput);
        }
        let mut noise = noise.into_iter();
        let noise = Box::new(move || std::array::from_fn(|_| noise.next().unwrap_or_default()));
        Ok(Self { latent, points: cloud.to_vec(), noise, traced: false })
    }
}

/// A cloud over time. The last is the result.
pub type Frames = Vec<Vec<Point>>;

pub struct Chain<'a> {
    pub(super) denoiser: &'a Denoiser,
    pub(super) convention: Convention,
    pub(super) steps: Vec<Step>,
    /// Each step's part of the modulation.
    pub(super) of_time: Vec<f32>,
}

impl<'a> Chain<'a> {
    pub(super) fn new(denoiser: &'a Denoiser, schedule: &Schedule, steps: Vec<Step>) -> Self {
        let features: Vec<_> = steps.iter().flat_map(|step| schedule.time_features(step.time)).collect();
        Self { denoiser, convention: schedule.convention, steps, of_time: denoiser.from_time.apply(&features) }
    }

    pub fn run_on_cpu(&self, start: Start) -> Frames {
        dispatch!(Level::new(), simd => self.run(simd, start))
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut start: Start) -> Frames {
        let (mut points, mut inputs) = (start.points, Vec::new());
        let of_latent = self.denoiser.from_latent.apply(&start.latent);
        let (mut modulation, mut activations, mut frames) = (Vec::new(), Activations::default(), Vec::new());
        for (step, of_time) in self.steps.iter().zip(self.of_time.chunks(of_latent.len())) {
            frames.extend(start.traced.then(|| points.clone()));
            self.denoiser.modulate(simd, of_time, &of_latent, &mut modulation);
            for tile in points.chunks_mut(TILE_POINTS) {
                inputs.clear();
                self.convention.append_inputs(tile, &start.latent, &mut inputs);
                self.denoiser.forward(simd, &inputs, &modulation, &mut activations);
                for (point, output) in tile.iter_mut().zip(activations.output()) {
                    for axis in 0..3 {
                        point[axis] = step.of_point * point[axis] + step.of_output * output[axis];
                    }
                }
            }
            if step.of_noise != 0.0 {
                for point in &mut points {
                    for (value, noise) in point.iter_mut().zip((start.noise)()) {
                        *value += step.of_noise * noise;
                    }
                }
            }
        }
        frames.push(points);
        frames
    }
}
