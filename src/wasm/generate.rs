//! A diffusion model, and its samples from the CPU.

use std::rc::Rc;

use js_sys::Float32Array;
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::ByteSource;
use super::convert::{Thrown, all_from_js, all_to_js, checked, to_js};
use crate::files::GivenFile;
use crate::generate::{Model, ModelInfo, SampleOrder, SampleRecord, SampleSettings, SampledCloud, Sampler, Sampling};
use crate::optic::outline::{OpticMask, Point};

#[derive(Serialize, Tsify)]
pub struct ModelSummary {
    pub info: ModelInfo,
    /// For each group, the cases it lacks at equal scale.
    pub shortfalls: Vec<u32>,
    pub default_sampler: Sampler,
    pub default_ddim_steps: u32,
    /// The whole chain.
    pub max_steps: u32,
}

/// Clouds are flat: row, column and z for each point, in pixels.
#[derive(Serialize, Deserialize, Tsify)]
pub struct GeneratedSample {
    pub record: SampleRecord,
    /// The finished cloud. For a traced order, the clouds before every step come first.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Float32Array")]
    pub frames: Float32Array,
    /// Points in order along the mask's disc, then as many along its cup. Empty when there is no mask.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Float32Array")]
    pub outlines: Float32Array,
}

impl GeneratedSample {
    pub(super) fn new(sampling: &Sampling, sample: &SampledCloud) -> Self {
        let flat = |points: Vec<Point>| Float32Array::from(points.as_flattened());
        let outlines = sample.mask.as_ref().map(OpticMask::cloud).unwrap_or_default();
        Self { record: sampling.record(sample, None), frames: flat(sample.frames.concat()), outlines: flat(outlines) }
    }

    pub(super) fn cloud(&self) -> Vec<Point> {
        let length = self.frames.length();
        let last = self.frames.subarray(length.saturating_sub(3 * crate::optic::outline::CLOUD_POINTS as u32), length);
        last.to_vec().as_chunks().0.to_vec()
    }
}

#[wasm_bindgen]
pub struct DiffusionModel(pub(super) Rc<Model>);

impl From<Model> for DiffusionModel {
    fn from(model: Model) -> Self {
        Self(Rc::new(model))
    }
}

#[wasm_bindgen]
impl DiffusionModel {
    /// The model trained on procedural phantoms.
    pub fn bundled() -> Self {
        Model::bundled().into()
    }

    /// Opens a saved model, or a FairDiff checkpoint with its stats file.
    pub fn open(files: Vec<Ts<GivenFile>>, source: &ByteSource) -> Thrown<Self> {
        Ok(Model::open(&all_from_js(&files)?, source)?.into())
    }

    pub fn summary(&self) -> Thrown<Ts<ModelSummary>> {
        let with = |sampler| self.0.sampling(SampleSettings { sampler, ..SampleSettings::default() });
        let summary = ModelSummary {
            info: self.0.info().clone(),
            shortfalls: self.0.shortfalls(),
            default_sampler: with(None)?.sampler,
            default_ddim_steps: with(Some(Sampler::Ddim))?.steps,
            max_steps: self.0.schedule().betas.len() as u32,
        };
        to_js(&summary)
    }

    #[wasm_bindgen(js_name = toSafetensors)]
    pub fn to_safetensors(&self) -> Thrown<Vec<u8>> {
        Ok(self.0.to_safetensors()?)
    }

    /// `count` samples to make, of the named group or of all. They may be split between workers in any way.
    pub fn orders(&self, count: u32, group: Option<String>) -> Thrown<Vec<Ts<SampleOrder>>> {
        all_to_js(self.0.orders(count, group.as_deref())?)
    }

    /// The samples that bring every group up to the largest.
    #[wasm_bindgen(js_name = equalScaleOrders)]
    pub fn equal_scale_orders(&self) -> Thrown<Vec<Ts<SampleOrder>>> {
        all_to_js(self.0.equal_scale_orders()?)
    }

    /// Samples on the CPU.
    pub fn sample(
        &self,
        orders: Vec<Ts<SampleOrder>>,
        settings: Ts<SampleSettings>,
    ) -> Thrown<Vec<Ts<GeneratedSample>>> {
        let sampling = self.0.sampling(checked(&settings)?)?;
        let sample = |order| to_js(&GeneratedSample::new(&sampling, &sampling.on_cpu(order)?));
        all_from_js(&orders)?.into_iter().map(sample).collect()
    }
}
