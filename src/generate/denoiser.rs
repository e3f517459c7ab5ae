//! The per-point network. A layer is `(W x + b) * sigmoid(G c) + H c`, where `c` holds the step and the latent.
//!
//! This forward pass serves sampling and training. `layer.wgsl` is its twin on the GPU.

use fearless_simd::{f32x16, prelude::*};

use super::matrix::{Finish, LANES, Lanes, Weights, exp, load};

const LEAKY_SLOPE: f32 = 0.01;

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub weights: Weights,
    /// One row.
    pub bias: Weights,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Denoiser {
    /// From the rows of `inputs.rs` to 3 outputs, through widths that are multiples of 16.
    pub layers: Vec<Layer>,
    /// A modulation is the sum of these two products: every layer's gates, then every layer's shifts.
    /// It depends on the cloud and the step but not on the point.
    pub from_time: Weights,
    pub from_latent: Weights,
}

/// Each layer's outputs, a row per point. Training reads them all; sampling reads the last.
#[derive(Default)]
pub struct Activations(pub Vec<Vec<Lanes>>);

impl Activations {
    /// A point's three outputs lead each item.
    pub fn output(&self) -> &[Lanes] {
        self.0.last().map_or(&[], Vec::as_slice)
    }
}

impl Denoiser {
    pub const MAX_LAYERS: usize = 16;
    pub const MAX_WIDTH: usize = 2048;

    /// Strips of gates in a modulation. As many strips of shifts follow.
    pub fn gate_strips(&self) -> usize {
        self.layers.iter().map(|layer| layer.weights.strip_count()).sum()
    }

    /// Where a layer's gates start in a modulation, in strips.
    pub fn first_strip(&self, layer: usize) -> usize {
        self.layers[..layer].iter().map(|layer| layer.weights.strip_count()).sum()
    }

    /// What a layer multiplies its negative outputs by.
    pub fn slope(&self, layer: usize) -> f32 {
        if layer + 1 < self.layers.len() { LEAKY_SLOPE } else { 1.0 }
    }

    pub fn tensors(&self) -> impl Iterator<Item = &Weights> {
        self.layers.iter().flat_map(|layer| [&layer.weights, &layer.bias]).chain([&self.from_time, &self.from_latent])
    }

    pub fn tensors_mut(&mut self) -> impl Iterator<Item = &mut Weights> {
        let layers = self.layers.iter_mut().flat_map(|layer| [&mut layer.weights, &mut layer.bias]);
        layers.chain([&mut self.from_time, &mut self.from_latent])
    }

    /// Sums the two parts of one or more modulations, and passes the gates through the sigmoid.
    #[inline(always)]
    pub fn modulate<S: Simd>(&self, simd: S, of_time: &[f32], of_latent: &[f32], modulations: &mut Vec<Lanes>) {
        let gate_strips = self.gate_strips();
        modulations.clear();
        for (at, (a, b)) in of_time.as_chunks::<LANES>().0.iter().zip(of_latent.as_chunks().0).enumerate() {
            let sum = load(simd, a) + load(simd, b);
            let is_gate = at % (2 * gate_strips) < gate_strips;
            let value = if is_gate { f32x16::splat(simd, 1.0) / (exp(simd, -sum) + 1.0) } else { sum };
            modulations.push(value.to_array());
        }
    }

    /// Runs clouds of equally many points, one modulation to a cloud. With several, that number is a power of two.
    #[inline(always)]
    pub fn forward<S: Simd>(&self, simd: S, inputs: &[f32], modulations: &[Lanes], outputs: &mut Activations) {
        let gate_strips = self.gate_strips();
        let points_per_cloud = inputs.len() / self.layers[0].weights.inputs / (modulations.len() / (2 * gate_strips));
        outputs.0.resize_with(self.layers.len(), Vec::new);
        let mut inputs = inputs;
        for ((index, layer), output) in self.layers.iter().enumerate().zip(&mut outputs.0) {
            let finish = Modulate {
                bias: &layer.bias.strips,
                modulations: &modulations[self.first_strip(index)..],
                gate_strips,
                point_bits: points_per_cloud.next_power_of_two().ilog2(),
                slope: self.slope(index),
            };
            layer.weights.multiply(simd, inputs, output, finish);
            inputs = output.as_flattened();
        }
    }
}

struct Modulate<'a> {
    bias: &'a [Lanes],
    modulations: &'a [Lanes],
    gate_strips: usize,
    point_bits: u32,
    slope: f32,
}

impl Finish for Modulate<'_> {
    #[inline(always)]
    fn finish<S: Simd>(&self, simd: S, row: usize, strip: usize, sums: f32x16<S>) -> f32x16<S> {
        let gate = (row >> self.point_bits) * 2 * self.gate_strips + strip;
        let (gate, shift) = (&self.modulations[gate], &self.modulations[gate + self.gate_strips]);
        let value = (sums + load(simd, &self.bias[strip])).mul_add(load(simd, gate), load(simd, shift));
        value.simd_lt(0.0).select(value * self.slope, value)
    }
}
