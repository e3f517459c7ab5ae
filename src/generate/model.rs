//! A whole model: a prior over latents, the denoiser, its schedule, and the way back to pixels.

use serde::{Deserialize, Serialize};

use super::chain::Chain;
use super::denoiser::Denoiser;
use super::fairdiff::Flow;
use super::mixture::Mixture;
use super::schedule::{Schedule, Step};

/// What a model learnt from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum ModelSource {
    /// Procedural shapes, with no patient behind them.
    Phantoms,
    UserMasks,
    FairdiffCheckpoint,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ModelGroup {
    /// None for the cases whose group was not known.
    pub name: Option<String>,
    pub cases: u32,
}

/// Pixels are `origin + unit x point`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ModelCanvas {
    /// Columns and rows.
    pub size: [u32; 2],
    /// Along rows, columns and z.
    pub unit_px: [f32; 3],
    pub origin_px: [f32; 3],
    /// How the origin's row and column vary between samples.
    pub origin_sd_px: [f32; 2],
}

/// Saved with the model: add fields with defaults, and change none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ModelInfo {
    pub source: ModelSource,
    /// The case table's column that the groups come from.
    pub attribute: Option<String>,
    /// At least one.
    pub groups: Vec<ModelGroup>,
    pub trained_steps: u32,
    pub canvas: ModelCanvas,
    /// One hash of the whole training set. FairDiff checkpoints and the models of segfair 0.1.0 have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub training_fingerprint: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Prior {
    Mixture(Mixture),
    Flow(Flow),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(super) info: ModelInfo,
    pub(super) prior: Prior,
    pub(super) denoiser: Denoiser,
    pub(super) schedule: Schedule,
}

impl Model {
    pub fn info(&self) -> &ModelInfo {
        &self.info
    }

    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// The denoiser, ready to take these steps.
    pub fn chain(&self, steps: Vec<Step>) -> Chain<'_> {
        Chain::new(&self.denoiser, &self.schedule, steps)
    }
}
