//! FairDiff's prior and encoder, both stacks of dense layers.

use crate::generate::matrix::Weights;
use crate::optic::outline::Point;

/// Dense layers with a ReLU between each two.
#[derive(Clone, Debug, PartialEq)]
pub struct Perceptron(pub Vec<(Weights, Vec<f32>)>);

impl Perceptron {
    fn apply(&self, mut rows: Vec<f32>) -> Vec<f32> {
        for (index, (weights, bias)) in self.0.iter().enumerate() {
            let floor = if index + 1 < self.0.len() { 0.0 } else { f32::NEG_INFINITY };
            rows = weights.apply(&rows);
            rows.iter_mut().zip(bias.iter().cycle()).for_each(|(value, bias)| *value = (*value + bias).max(floor));
        }
        rows
    }
}

/// Affine couplings, which take a latent to a normal draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    pub(super) latent_length: usize,
    pub(super) couplings: Vec<Perceptron>,
}

impl Flow {
    pub fn latent_length(&self) -> usize {
        self.latent_length
    }

    /// Runs the couplings backwards, from [`Self::latent_length`] standard normal values.
    pub fn latent(&self, mut values: Vec<f32>) -> Vec<f32> {
        for (index, coupling) in self.couplings.iter().enumerate().rev() {
            let (first, second) = values.split_at_mut(self.latent_length / 2);
            let (given, changed) = if index % 2 == 0 { (second, first) } else { (first, second) };
            let output = coupling.apply(given.to_vec());
            let (scales, shifts) = output.split_at(changed.len());
            for ((value, scale), shift) in changed.iter_mut().zip(scales).zip(shifts) {
                *value = (*value - shift) * (1.0 + (-scale - 2.0).exp());
            }
        }
        values
    }
}

/// PointNet, with its batch norms folded into the layers before them.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoder {
    pub(super) per_point: Perceptron,
    /// For the mean and the log variance.
    pub(super) heads: [Perceptron; 2],
}

impl Encoder {
    /// The latent's mean and log variance, for a cloud in the model's units that is not empty.
    pub fn encode(&self, cloud: &[Point]) -> [Vec<f32>; 2] {
        let features = self.per_point.apply(cloud.as_flattened().to_vec());
        let width = features.len() / cloud.len();
        let pooled = (0..width).map(|at| features[at..].iter().step_by(width).copied().fold(f32::MIN, f32::max));
        self.heads.each_ref().map(|head| head.apply(pooled.clone().collect()))
    }
}
