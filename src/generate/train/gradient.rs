//! The loss on a batch, and its gradient by backpropagation through the denoiser's own forward pass.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use crate::generate::denoiser::{Activations, Denoiser};
use crate::generate::matrix::{LANES, Lanes, Unchanged, load};
use crate::optic::outline::Point;

/// Clouds of equally many noisy points. Both numbers are powers of two, from 4.
#[derive(Default)]
pub struct Batch {
    /// A row per cloud.
    pub time_features: Vec<f32>,
    pub latents: Vec<f32>,
    /// A row per point.
    pub inputs: Vec<f32>,
    /// What the network should give for each point.
    pub targets: Vec<Point>,
}

pub struct Gradient {
    /// Shaped as the network.
    pub of_weights: Denoiser,
    activations: Activations,
    modulations: Vec<Lanes>,
    of_modulations: Vec<Lanes>,
    of_outputs: Vec<Lanes>,
    of_inputs: Vec<Lanes>,
}

impl Gradient {
    pub fn new(denoiser: &Denoiser) -> Self {
        let [modulations, of_modulations, of_outputs, of_inputs] = Default::default();
        let activations = Activations::default();
        Self { of_weights: denoiser.clone(), activations, modulations, of_modulations, of_outputs, of_inputs }
    }

    /// Sets the gradient and gives the mean squared error.
    pub fn compute(&mut self, denoiser: &Denoiser, batch: &Batch) -> f64 {
        dispatch!(Level::new(), simd => self.compute_with(simd, denoiser, batch))
    }

    #[inline(always)]
    fn compute_with<S: Simd>(&mut self, simd: S, denoiser: &Denoiser, batch: &Batch) -> f64 {
        let (of_time, of_latent) = (&mut self.of_outputs, &mut self.of_inputs);
        denoiser.from_time.multiply(simd, &batch.time_features, of_time, Unchanged);
        denoiser.from_latent.multiply(simd, &batch.latents, of_latent, Unchanged);
        denoiser.modulate(simd, of_time.as_flattened(), of_latent.as_flattened(), &mut self.modulations);
        denoiser.forward(simd, &batch.inputs, &self.modulations, &mut self.activations);

        let value_count = (3 * batch.targets.len()) as f32;
        let mut loss = 0.0;
        self.of_outputs.clear();
        for (output, target) in self.activations.output().iter().zip(&batch.targets) {
            let mut of_output = [0.0; LANES];
            for axis in 0..3 {
                let error = output[axis] - target[axis];
                loss += f64::from(error * error);
                of_output[axis] = 2.0 * error / value_count;
            }
            self.of_outputs.push(of_output);
        }

        self.of_modulations.resize(self.modulations.len(), [0.0; LANES]);
        for (index, layer) in denoiser.layers.iter().enumerate().rev() {
            self.back_through_modulation(simd, denoiser, index);
            let earlier = index.checked_sub(1).map(|earlier| self.activations.0[earlier].as_flattened());
            let inputs = earlier.unwrap_or(&batch.inputs);
            self.of_weights.layers[index].weights.set_to_gradient(simd, inputs, &self.of_outputs);
            if index > 0 {
                layer.weights.transposed().multiply(
                    simd,
                    self.of_outputs.as_flattened(),
                    &mut self.of_inputs,
                    Unchanged,
                );
                std::mem::swap(&mut self.of_outputs, &mut self.of_inputs);
            }
        }
        self.of_weights.from_time.set_to_gradient(simd, &batch.time_features, &self.of_modulations);
        self.of_weights.from_latent.set_to_gradient(simd, &batch.latents, &self.of_modulations);
        loss / f64::from(value_count)
    }

    /// Turns the gradient of a layer's outputs into that of its product, and sets those of its bias, gates and shifts.
    #[inline(always)]
    fn back_through_modulation<S: Simd>(&mut self, simd: S, denoiser: &Denoiser, index: usize) {
        let (strip_count, gate_strips) = (denoiser.layers[index].weights.strip_count(), denoiser.gate_strips());
        let (first_strip, slope) = (denoiser.first_strip(index), denoiser.slope(index));
        let cloud_length = self.of_outputs.len() / (self.modulations.len() / (2 * gate_strips));
        let of_bias = &mut self.of_weights.layers[index].bias.strips;
        of_bias.fill([0.0; LANES]);
        let clouds = self.activations.0[index].chunks(cloud_length).zip(self.of_outputs.chunks_mut(cloud_length));
        for (cloud, (outputs, of_outputs)) in clouds.enumerate() {
            for (strip, of_bias) in of_bias.iter_mut().enumerate() {
                let at = cloud * 2 * gate_strips + first_strip + strip;
                let (gate, shift) =
                    (load(simd, &self.modulations[at]), load(simd, &self.modulations[at + gate_strips]));
                let [mut of_shift, mut weighted] = [f32x16::splat(simd, 0.0); 2];
                for point in (strip..cloud_length).step_by(strip_count) {
                    let (output, of_output) = (load(simd, &outputs[point]), load(simd, &of_outputs[point]));
                    let of_value = output.simd_lt(0.0).select(of_output * slope, of_output);
                    of_shift += of_value;
                    // The slope cancels between the value and its gradient, so the value itself need not be kept.
                    weighted = of_output.mul_add(output, weighted);
                    (of_value * gate).store_array(&mut of_outputs[point]);
                }
                ((weighted - of_shift * shift) * (-gate + 1.0)).store_array(&mut self.of_modulations[at]);
                of_shift.store_array(&mut self.of_modulations[at + gate_strips]);
                of_shift.mul_add(gate, load(simd, of_bias)).store_array(of_bias);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn gradients_match_finite_differences() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut denoiser = crate::generate::train::untrained(&[32, 16], &mut random);
        let mut uniform = || random.random_range(-1.0..1.0);
        for tensor in denoiser.tensors_mut() {
            *tensor = crate::generate::matrix::Weights::from_fn(tensor.inputs, tensor.outputs, |_, _| 0.4 * uniform());
        }
        let batch = Batch {
            time_features: (0..4 * denoiser.from_time.inputs).map(|_| uniform()).collect(),
            latents: (0..4 * denoiser.from_latent.inputs).map(|_| uniform()).collect(),
            inputs: (0..16 * denoiser.layers[0].weights.inputs).map(|_| uniform()).collect(),
            targets: (0..16).map(|_| [uniform(), uniform(), uniform()]).collect(),
        };
        let mut gradient = Gradient::new(&denoiser);
        gradient.compute(&denoiser, &batch);
        for (index, tensor) in gradient.of_weights.tensors().enumerate() {
            let (mut misfit, mut size) = (0.0, 0.0);
            for (at, &analytic) in tensor.strips.as_flattened().iter().enumerate().filter(|(at, _)| at % 7 < 2) {
                let [above, below] = [1e-3, -1e-3].map(|nudge| {
                    let mut nudged = denoiser.clone();
                    nudged.tensors_mut().nth(index).unwrap().strips.as_flattened_mut()[at] += nudge;
                    Gradient::new(&nudged).compute(&nudged, &batch)
                });
                misfit += ((above - below) / 2e-3 - f64::from(analytic)).abs();
                size += f64::from(analytic).abs();
            }
            assert!(size > 0.0 && misfit < 0.01 * size, "tensor {index}: {misfit} of {size}");
        }
    }
}
