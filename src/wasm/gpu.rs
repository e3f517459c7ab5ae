//! Sampling the diffusion model through WebGPU.

use std::rc::Rc;

use serde::Deserialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::convert::{Thrown, all_from_js, all_to_js, checked, from_js};
use super::generate::{DiffusionModel, GeneratedSample};
use crate::generate::gpu::{Gpu, GpuDenoiser};
use crate::generate::{Model, SampleOrder, SampleSettings, Start, Step};

/// A cloud's random inputs, flat, for checking the chain against another implementation.
#[derive(Deserialize, Tsify)]
pub struct ChainInput {
    pub latent: Vec<f32>,
    pub points: Vec<f32>,
    /// A cloud of noise for each step that adds some.
    pub noise: Vec<f32>,
}

/// A WebGPU device.
#[wasm_bindgen]
pub struct DiffusionGpu(Gpu);

#[wasm_bindgen]
impl DiffusionGpu {
    pub async fn open() -> Thrown<DiffusionGpu> {
        Ok(Self(Gpu::open().await?))
    }

    #[wasm_bindgen(getter)]
    pub fn name(&self) -> String {
        self.0.name().into()
    }

    /// False for an emulator, which is far slower than sampling on the CPU.
    #[wasm_bindgen(getter, js_name = isHardware)]
    pub fn is_hardware(&self) -> bool {
        self.0.is_hardware()
    }

    /// Frees the device. Sampling on it then fails.
    pub fn close(&self) {
        self.0.close();
    }

    pub fn load(&self, model: &DiffusionModel) -> GpuDiffusionModel {
        GpuDiffusionModel { model: model.0.clone(), denoiser: GpuDenoiser::new(&self.0, &model.0) }
    }
}

#[wasm_bindgen]
pub struct GpuDiffusionModel {
    model: Rc<Model>,
    denoiser: GpuDenoiser,
}

#[wasm_bindgen]
impl GpuDiffusionModel {
    /// Gives the same samples as the CPU, to within rounding. Rejects if the device is lost.
    pub async fn sample(
        &self,
        orders: Vec<Ts<SampleOrder>>,
        settings: Ts<SampleSettings>,
    ) -> Thrown<Vec<Ts<GeneratedSample>>> {
        let sampling = self.model.sampling(checked(&settings)?)?;
        let samples = sampling.on_gpu(&self.denoiser, &all_from_js(&orders)?).await?;
        all_to_js(samples.iter().map(|sample| GeneratedSample::new(&sampling, sample)))
    }

    /// Runs the chain from given inputs, in the model's units. With no settings, predicts the noise at the last time.
    #[wasm_bindgen(js_name = runChain)]
    pub async fn run_chain(&self, input: Ts<ChainInput>, settings: Option<Ts<SampleSettings>>) -> Thrown<Vec<f32>> {
        let ChainInput { latent, points, noise } = from_js(&input)?;
        let chain = match settings {
            Some(settings) => self.model.sampling(checked(&settings)?)?.chain,
            None => self.model.chain(vec![Step::predicting_noise(self.model.schedule())]),
        };
        let start = Start::given(&chain, latent, &points, noise)?;
        Ok(self.denoiser.run(&chain, vec![start]).await?.concat().concat().concat())
    }
}
