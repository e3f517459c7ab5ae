//! The paper's point-cloud diffusion model: training, sampling on the CPU or a GPU, and model files.

mod chain;
mod copy_check;
mod denoiser;
mod export;
pub mod fairdiff;
mod file;
mod fingerprint;
#[cfg(feature = "gpu")]
pub mod gpu;
mod inputs;
mod intake;
mod matrix;
mod mixture;
mod model;
mod phantom;
mod sample;
mod schedule;
mod shape;
mod train;

pub use chain::{Chain, Frames, Start};
pub use copy_check::{CopyCheck, NearestTrainingMask, RealDistances};
pub use export::{SAMPLE_TABLE_NAME, SampleFormat, SampleRecord, sample_table};
pub use file::{MAX_MODEL_BYTES, ModelFileError};
pub use fingerprint::{NotChecked, training_fingerprint};
pub use intake::{IntakeError, ReadMask, TrainingFiles, TrainingSet, TrainingSummary};
pub use model::{Model, ModelCanvas, ModelGroup, ModelInfo, ModelSource};
pub use phantom::{PHANTOM_ATTRIBUTE, phantoms};
pub use sample::{MAX_SAMPLES, Pending, SampleOrder, SampleSettings, SampledCloud, Sampling};
pub use schedule::{Sampler, Schedule, Step};
pub use train::{DEFAULT_TRAINING_STEPS, MIN_TRAINING_MASKS, Trainer, TrainingCase};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DiffusionError {
    #[error("only {0} masks have both a cup and a disc. Train on {MIN_TRAINING_MASKS} or more, and check the labels")]
    TooFewMasks(usize),
    #[error("{0}: no outline could be fitted to the mask. Leave the case out")]
    NoOutline(String),
    #[error("this model cannot take {steps} steps. Choose from 1 to {most}")]
    Steps { steps: u32, most: u32 },
    #[error("{0} samples were asked for. Choose from 1 to {MAX_SAMPLES}")]
    Count(u64),
    #[error("the model has no group {name:?}. {}", if known.is_empty() { "It was trained without groups, so name none".into() } else { format!("Choose from {known:?}") })]
    UnknownGroup { name: String, known: Vec<String> },
    #[error("the model has no group number {0}. Use an index into its groups")]
    NoSuchGroup(u32),
    #[error("no group of this model is smaller than another. Ask for a number of samples instead")]
    AlreadyEqual,
    #[error("the inputs do not fit the chain. Give a whole latent, up to 4,096 points, and noise for each noisy step")]
    ChainInput,
    #[cfg(feature = "gpu")]
    #[error(transparent)]
    Gpu(#[from] gpu::GpuError),
}
