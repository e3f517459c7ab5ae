//! Checkpoints saved by FairDiff's own training script.

mod archive;
mod networks;
mod pickle;

use archive::Archive;
use networks::Perceptron;
pub use networks::{Encoder, Flow};
use pickle::{Id, Pickle};

use super::ModelFileError;
use super::denoiser::{Denoiser, Layer};
use super::matrix::{LANES, Weights};
use super::model::{Model, ModelCanvas, ModelGroup, ModelInfo, ModelSource, Prior};
use super::schedule::{Convention, Schedule};
use crate::files::{GivenFile, Store};

/// Harvard-FairSeg's columns and rows, on which FairDiff draws every mask.
pub(super) const GRID: [u32; 2] = [798, 664];
const BATCH_NORM_EPSILON: f32 = 1e-5;
const MAX_COUPLINGS: usize = 256;

type Result<T> = std::result::Result<T, ModelFileError>;

/// One of the two files that a FairDiff model comes as.
pub enum TorchFile {
    Checkpoint(Box<Checkpoint>),
    Stats(Stats),
}

pub struct Checkpoint {
    pub flow: Flow,
    denoiser: Denoiser,
    schedule: Schedule,
    attribute: Option<String>,
    group: Option<String>,
}

/// Pixels are `mean + sd x point`.
pub struct Stats {
    mean: [f32; 3],
    sd: f32,
}

impl TorchFile {
    pub fn read(file: &GivenFile, store: &dyn Store) -> Result<Self> {
        with_tensors(file, store, |root| match root.state() {
            Some(state) => state.checkpoint().map(|checkpoint| Self::Checkpoint(Box::new(checkpoint))),
            None if root.has("std") => {
                let (mean, sd) = (root.vector("mean", 3)?, root.vector("std", 1)?);
                Ok(Self::Stats(Stats { mean: [mean[0], mean[1], mean[2]], sd: sd[0] }))
            }
            None => Err(ModelFileError::Foreign),
        })
    }
}

impl Encoder {
    /// From a checkpoint. Sampling has no use for it, so opening a model does not read it.
    pub fn read(file: &GivenFile, store: &dyn Store) -> Result<Self> {
        with_tensors(file, store, |root| root.state().ok_or(ModelFileError::Foreign)?.encoder())
    }
}

fn with_tensors<T>(file: &GivenFile, store: &dyn Store, read: impl FnOnce(Tensors) -> Result<T>) -> Result<T> {
    let archive = Archive::open(file, store)?;
    let pickle_bytes = archive.pickle_bytes()?;
    let pickle = Pickle::read(&pickle_bytes).ok_or(ModelFileError::Foreign)?;
    read(Tensors { archive: &archive, pickle: &pickle, owner: pickle.root })
}

impl Checkpoint {
    pub fn into_model(self, stats: &Stats) -> Result<Model> {
        let info = ModelInfo {
            source: ModelSource::FairdiffCheckpoint,
            attribute: self.attribute,
            groups: vec![ModelGroup { name: self.group, cases: 0 }],
            trained_steps: 0,
            training_fingerprint: None,
            canvas: ModelCanvas { size: GRID, unit_px: [stats.sd; 3], origin_px: stats.mean, origin_sd_px: [0.0; 2] },
        };
        Model { info, prior: Prior::Flow(self.flow), denoiser: self.denoiser, schedule: self.schedule }.checked()
    }
}

/// A dictionary of tensors.
struct Tensors<'a> {
    archive: &'a Archive<'a>,
    pickle: &'a Pickle<'a>,
    owner: Id,
}

impl Tensors<'_> {
    fn state(&self) -> Option<Self> {
        self.pickle.field(self.owner, "state_dict").map(|owner| Self { owner, ..*self })
    }

    fn checkpoint(&self) -> Result<Checkpoint> {
        if !self.has("diffusion.net.layers.0._hyper_gate.weight") {
            return Err(ModelFileError::Foreign);
        }
        let argument = |name| self.pickle.field(self.pickle.field(self.pickle.root, "args")?, name);
        let text = |name| Some(self.pickle.text(argument(name)?)?.to_owned());
        let is = |name| Some(self.pickle.count(argument(name)?)? != 0);
        if is("spectral_norm") == Some(true) {
            return Err(ModelFileError::Unsupported("it was trained with spectral_norm"));
        }
        if text("scale_mode").is_some_and(|mode| mode != "global_unit") {
            return Err(ModelFileError::Unsupported("its scale_mode is not global_unit"));
        }
        let denoiser = self.denoiser()?;
        let latent_length = denoiser.from_latent.inputs;
        // The script pads the betas with a zero for step 0.
        let betas = self.archive.tensor(self.pickle, self.owner, "diffusion.var_sched.betas")?.values.split_off(1);
        Ok(Checkpoint {
            flow: self.flow(latent_length)?,
            denoiser,
            schedule: Schedule { betas, convention: Convention::FairDiff { residual: is("residual") != Some(false) } },
            attribute: text("categories"),
            group: text("attributes"),
        })
    }

    fn denoiser(&self) -> Result<Denoiser> {
        let (mut layers, mut gates, mut shifts) = (Vec::new(), Vec::new(), Vec::new());
        let (mut inputs, mut context_length) = (3, None);
        let prefixes = (0..Denoiser::MAX_LAYERS).map(|index| format!("diffusion.net.layers.{index}"));
        for prefix in prefixes.take_while(|prefix| self.has(&format!("{prefix}._layer.bias"))) {
            let (weights, bias) = self.dense(&format!("{prefix}._layer"), Some(inputs))?;
            let (gate, gate_bias) = self.dense(&format!("{prefix}._hyper_gate"), context_length)?;
            let shift = self.matrix(&format!("{prefix}._hyper_bias.weight"), Some(gate.inputs))?;
            let outputs = weights.outputs;
            if gate.inputs <= 3 || gate.outputs != outputs || shift.outputs != outputs {
                return Err(ModelFileError::BadTensor(prefix));
            }
            // Each output's weights on the context, with its bias fourth, where the time features have their 1.
            let column = |matrix: &Weights, output: usize, bias: Option<&f32>| {
                let on_context = |input| if output < outputs { matrix.get(input, output) } else { 0.0 };
                let mut column: Vec<_> = (0..matrix.inputs).map(on_context).collect();
                column.insert(3, bias.copied().unwrap_or(0.0));
                column
            };
            for output in 0..outputs.next_multiple_of(LANES) {
                gates.push(column(&gate, output, gate_bias.get(output)));
                shifts.push(column(&shift, output, None));
            }
            let padded = |input, output| if input < inputs { weights.get(input, output) } else { 0.0 };
            layers.push(Layer {
                weights: Weights::from_fn(inputs.max(4), outputs, padded),
                bias: Weights::from_fn(1, outputs, |_, output| bias[output]),
            });
            (inputs, context_length) = (outputs, Some(gate.inputs));
        }
        let latent_length = context_length.ok_or(ModelFileError::Foreign)? - 3;
        let columns = [gates, shifts].concat();
        Ok(Denoiser {
            layers,
            from_time: Weights::from_fn(4, columns.len(), |input, output| columns[output][input]),
            from_latent: Weights::from_fn(latent_length, columns.len(), |input, output| columns[output][4 + input]),
        })
    }

    fn flow(&self, latent_length: usize) -> Result<Flow> {
        let coupling = |prefix: String| {
            let coupling = self.perceptron(latent_length / 2, [0, 2, 4].map(|at| (format!("{prefix}.{at}"), None)))?;
            let fits = latent_length.is_multiple_of(2) && coupling.0[2].0.outputs == latent_length;
            if fits { Ok(coupling) } else { Err(ModelFileError::BadTensor(prefix)) }
        };
        let prefixes = (0..MAX_COUPLINGS).map(|index| format!("flow.chain.{index}.net_s_t"));
        let couplings = prefixes.take_while(|prefix| self.has(&format!("{prefix}.0.bias"))).map(coupling);
        Ok(Flow { latent_length, couplings: couplings.collect::<Result<_>>()? })
    }

    fn encoder(&self) -> Result<Encoder> {
        let convolutions = [1, 2, 3, 4].map(|at| (format!("encoder.conv{at}"), Some(format!("encoder.bn{at}"))));
        let per_point = self.perceptron(3, convolutions)?;
        let [mean, log_variance] = ["m", "v"].map(|head| {
            let layer = |at| (format!("encoder.fc{at}_{head}"), (at < 3).then(|| format!("encoder.fc_bn{at}_{head}")));
            self.perceptron(per_point.0[3].0.outputs, [1, 2, 3].map(layer))
        });
        Ok(Encoder { heads: [mean?, log_variance?], per_point })
    }

    /// Each layer is named with the batch norm that follows it, if one does.
    fn perceptron<const DEPTH: usize>(
        &self,
        mut inputs: usize,
        names: [(String, Option<String>); DEPTH],
    ) -> Result<Perceptron> {
        let mut layers = Vec::new();
        for (name, norm) in names {
            let (mut weights, mut bias) = self.dense(&name, Some(inputs))?;
            if let Some(norm) = norm {
                let parts = ["weight", "bias", "running_mean", "running_var"];
                let [gain, offset, mean, variance] =
                    parts.map(|part| self.vector(&format!("{norm}.{part}"), bias.len()));
                let (offset, mean) = (offset?, mean?);
                let scales: Vec<_> =
                    gain?.iter().zip(variance?).map(|(g, v)| g / (v + BATCH_NORM_EPSILON).sqrt()).collect();
                weights = Weights::from_fn(inputs, bias.len(), |input, at| weights.get(input, at) * scales[at]);
                bias = (0..bias.len()).map(|at| (bias[at] - mean[at]) * scales[at] + offset[at]).collect();
            }
            inputs = bias.len();
            layers.push((weights, bias));
        }
        Ok(Perceptron(layers))
    }

    fn dense(&self, name: &str, inputs: Option<usize>) -> Result<(Weights, Vec<f32>)> {
        let weights = self.matrix(&format!("{name}.weight"), inputs)?;
        self.vector(&format!("{name}.bias"), weights.outputs).map(|bias| (weights, bias))
    }

    /// PyTorch stores outputs x inputs, with a last side of 1 in a convolution.
    fn matrix(&self, name: &str, expected_inputs: Option<usize>) -> Result<Weights> {
        let tensor = self.archive.tensor(self.pickle, self.owner, name)?;
        match tensor.shape[..] {
            [outputs, inputs] | [outputs, inputs, 1] if expected_inputs.is_none_or(|expected| expected == inputs) => {
                if outputs.max(inputs) > Denoiser::MAX_WIDTH {
                    return Err(ModelFileError::TooLarge);
                }
                Ok(Weights::from_fn(inputs, outputs, |input, output| tensor.values[output * inputs + input]))
            }
            _ => Err(ModelFileError::BadTensor(name.into())),
        }
    }

    fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        let values = self.archive.tensor(self.pickle, self.owner, name)?.values;
        if values.len() == length { Ok(values) } else { Err(ModelFileError::BadTensor(name.into())) }
    }

    fn has(&self, name: &str) -> bool {
        self.pickle.field(self.owner, name).is_some()
    }
}
