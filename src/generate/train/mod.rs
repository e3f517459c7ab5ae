//! Training a model on cleaned masks, a few steps at a time, so that a caller can show progress, stop and resume.

mod adam;
mod forward_process;
mod gradient;

use adam::Adam;
use forward_process::{Example, ForwardProcess};
use gradient::Gradient;
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::DiffusionError;
use super::denoiser::{Denoiser, Layer};
use super::fingerprint::training_fingerprint;
use super::matrix::{LANES, Weights};
use super::mixture::Mixture;
use super::model::{Model, ModelCanvas, ModelGroup, ModelInfo, ModelSource, Prior};
use super::schedule::{Convention, Schedule};
use super::shape::{DISC_RADIUS, HARMONICS, LATENT_LENGTH, Shape};
use crate::optic::outline::{CUP_Z, OpticMask};

pub const DEFAULT_TRAINING_STEPS: u32 = 50_000;
/// With fewer masks, a model would say little beyond the masks themselves.
pub const MIN_TRAINING_MASKS: usize = 10;

const HIDDEN_WIDTHS: [usize; 3] = [96, 64, 64];
const PEAK_LEARNING_RATE: f32 = 0.006;
const WARM_UP_STEPS: f32 = 200.0;

#[derive(Clone, Debug)]
pub struct TrainingCase {
    pub id: String,
    pub mask: OpticMask,
    /// A case with none still teaches the model, as part of a group without a name.
    pub group: Option<String>,
}

pub struct Trainer {
    model: Model,
    process: ForwardProcess,
    gradient: Gradient,
    adam: Adam,
    random: ChaCha8Rng,
    planned_steps: u32,
}

impl Trainer {
    /// Fits the prior, and readies the denoiser for `planned_steps`. `attribute` names what the groups are of.
    pub fn new(
        cases: &[TrainingCase],
        attribute: Option<String>,
        source: ModelSource,
        planned_steps: u32,
        seed: u32,
    ) -> Result<Self, DiffusionError> {
        if cases.len() < MIN_TRAINING_MASKS {
            return Err(DiffusionError::TooFewMasks(cases.len()));
        }
        let encode = |case: &TrainingCase| {
            Shape::of(&case.mask.centred_cloud()).ok_or_else(|| DiffusionError::NoOutline(case.id.clone()))
        };
        let shapes_px = cases.iter().map(encode).collect::<Result<Vec<_>, _>>()?;
        let unit_px = shapes_px.iter().map(|shape| shape.0[0][2]).sum::<f32>() / cases.len() as f32 / DISC_RADIUS;
        let groups = groups_of(cases);
        let in_units = |(shape, case): (&Shape, &TrainingCase)| {
            let group = groups.iter().take_while(|group| group.name != case.group).count();
            (Shape(shape.0.map(|ring| ring.map(|value| value / unit_px))), group)
        };
        let shapes: Vec<_> = shapes_px.iter().zip(cases).map(in_units).collect();
        let examples = shapes.iter().map(|&(shape, _)| Example::new(shape)).collect();

        let mut random = ChaCha8Rng::seed_from_u64(seed.into());
        let (denoiser, schedule) = (untrained(&HIDDEN_WIDTHS, &mut random), Schedule::for_training());
        Ok(Self {
            process: ForwardProcess::new(examples, &schedule),
            gradient: Gradient::new(&denoiser),
            adam: Adam::new(&denoiser),
            model: Model {
                prior: Prior::Mixture(Mixture::fit(&shapes, groups.len())),
                info: ModelInfo {
                    source,
                    attribute,
                    groups,
                    trained_steps: 0,
                    canvas: canvas(cases, unit_px),
                    training_fingerprint: Some(training_fingerprint(cases)),
                },
                denoiser,
                schedule,
            },
            random,
            planned_steps,
        })
    }

    /// The model as trained so far.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Takes up to `steps` more of the planned steps and gives their mean loss, or nothing when none were left.
    /// How the steps are divided between calls does not change the model.
    pub fn advance(&mut self, steps: u32) -> Option<f64> {
        let steps = steps.min(self.planned_steps - self.model.info.trained_steps);
        let mut loss = 0.0;
        for _ in 0..steps {
            let done = self.model.info.trained_steps as f32;
            let rate =
                PEAK_LEARNING_RATE * ((done + 1.0) / WARM_UP_STEPS).min(1.0) * (1.0 - done / self.planned_steps as f32);
            loss += self.gradient.compute(&self.model.denoiser, &self.process.draw(&mut self.random));
            self.adam.update(&mut self.model.denoiser, &self.gradient.of_weights, rate);
            self.model.info.trained_steps += 1;
        }
        (steps > 0).then(|| loss / f64::from(steps))
    }
}

/// In alphabetical order, with the cases of no group last.
pub(super) fn groups_of(cases: &[TrainingCase]) -> Vec<ModelGroup> {
    let mut names: Vec<_> = cases.iter().map(|case| &case.group).collect();
    names.sort_by_key(|name| (name.is_none(), *name));
    names.chunk_by(|a, b| a == b).map(|same| ModelGroup { name: same[0].clone(), cases: same.len() as u32 }).collect()
}

/// A grid that holds any training mask, with discs where the training masks have them.
fn canvas(cases: &[TrainingCase], unit_px: f32) -> ModelCanvas {
    let size = [0, 1].map(|axis| cases.iter().map(|case| case.mask.size()[axis]).max().unwrap_or(0));
    let [rows, columns] = [0, 1].map(|axis| {
        let enlargement = |case: &TrainingCase| size[1 - axis] as f32 / case.mask.size()[1 - axis] as f32;
        let centres: Vec<_> = cases.iter().map(|case| case.mask.disc_centre()[axis] * enlargement(case)).collect();
        let mean = centres.iter().sum::<f32>() / centres.len() as f32;
        (mean, (centres.iter().map(|centre| (centre - mean).powi(2)).sum::<f32>() / centres.len() as f32).sqrt())
    });
    ModelCanvas {
        size,
        unit_px: [unit_px, unit_px, CUP_Z],
        origin_px: [rows.0, columns.0, 0.0],
        origin_sd_px: [rows.1, columns.1],
    }
}

fn untrained(hidden_widths: &[usize], random: &mut impl Rng) -> Denoiser {
    let widths = [&[Convention::Polar.input_length()], hidden_widths, &[3]].concat();
    let mut uniform = |inputs: usize, outputs: usize, variance: f32| {
        let limit = (3.0 * variance / inputs as f32).sqrt();
        Weights::from_fn(inputs, outputs, |_, _| limit * random.random_range(-1.0..1.0))
    };
    let layer = |&[inputs, outputs]: &[usize; 2]| {
        // The output starts near zero, which is the right answer for a Gaussian cloud.
        let variance = if outputs == 3 { 0.01 } else { 4.0 };
        Layer { weights: uniform(inputs, outputs, variance), bias: uniform(1, outputs, variance / inputs as f32) }
    };
    let mut layers: Vec<_> = widths.array_windows().map(layer).collect();
    // The first units start as each wave and its negative, so that a gate can set a wave's amplitude from the outset.
    let first = &layers[0].weights;
    layers[0].weights = Weights::from_fn(first.inputs, first.outputs, |input, unit| match unit < 4 * HARMONICS {
        true if input == 4 + unit / 2 => [1.0, -1.0][unit % 2],
        true => 0.0,
        false => first.get(input, unit) * if input < 4 { 2.2 } else { 0.3 },
    });
    let modulation_length = 2 * LANES * layers.iter().map(|layer| layer.weights.strip_count()).sum::<usize>();
    Denoiser {
        layers,
        from_time: uniform(Convention::Polar.time_feature_count(), modulation_length, 0.01),
        from_latent: uniform(LATENT_LENGTH, modulation_length, 0.001),
    }
}
