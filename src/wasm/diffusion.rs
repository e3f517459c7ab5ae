//! Training and sampling the diffusion model.

use std::rc::Rc;

use js_sys::Float32Array;
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::ByteSource;
use crate::diffusion::{
    self, Model, ModelInfo, Sample, SampleFormat, SampleOrder, SampleRecord, SampleSettings, Sampler, Sampling,
};
use crate::files::GivenFile;
use crate::formats::write;
use crate::outline::{OpticMask, Point};

pub(super) fn all_to_rust<T: Tsify + for<'de> Deserialize<'de>>(items: &[Ts<T>]) -> Result<Vec<T>, JsError>
where
    T::JsType: Clone,
{
    Ok(items.iter().map(Ts::to_rust).collect::<Result<_, _>>()?)
}

fn all_to_js<T: Tsify + Serialize>(items: impl IntoIterator<Item = T>) -> Result<Vec<Ts<T>>, JsError> {
    Ok(items.into_iter().map(|item| item.into_ts()).collect::<Result<_, _>>()?)
}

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
    fn new(sampling: &Sampling, sample: &Sample) -> Self {
        let flat = |points: Vec<Point>| Float32Array::from(points.as_flattened());
        let outlines = sample.mask.as_ref().map(OpticMask::cloud).unwrap_or_default();
        Self { record: sampling.record(sample, None), frames: flat(sample.frames.concat()), outlines: flat(outlines) }
    }

    pub(super) fn cloud(&self) -> Vec<Point> {
        let length = self.frames.length();
        let last = self.frames.subarray(length.saturating_sub(3 * crate::outline::CLOUD_POINTS as u32), length);
        last.to_vec().as_chunks().0.to_vec()
    }
}

#[derive(Serialize, Deserialize, Tsify)]
pub struct SampleFile {
    pub path: String,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Uint8Array<ArrayBuffer>")]
    pub bytes: js_sys::Uint8Array,
}

impl SampleFile {
    fn new((path, bytes): (String, Vec<u8>)) -> Self {
        Self { path, bytes: bytes.as_slice().into() }
    }
}

#[wasm_bindgen]
pub struct DiffusionModel(Rc<Model>);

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
    pub fn open(files: Vec<Ts<GivenFile>>, source: &ByteSource) -> Result<Self, JsError> {
        Ok(Model::open(&all_to_rust(&files)?, source)?.into())
    }

    pub fn summary(&self) -> Result<Ts<ModelSummary>, JsError> {
        let with = |sampler| self.0.sampling(SampleSettings { sampler, ..SampleSettings::default() });
        let summary = ModelSummary {
            info: self.0.info().clone(),
            shortfalls: self.0.shortfalls(),
            default_sampler: with(None)?.sampler,
            default_ddim_steps: with(Some(Sampler::Ddim))?.steps,
            max_steps: self.0.schedule().betas.len() as u32,
        };
        Ok(summary.into_ts()?)
    }

    #[wasm_bindgen(js_name = toSafetensors)]
    pub fn to_safetensors(&self) -> Result<Vec<u8>, JsError> {
        Ok(self.0.to_safetensors()?)
    }

    /// `count` samples to make, of the named group or of all. They may be split between workers in any way.
    pub fn orders(&self, count: u32, group: Option<String>) -> Result<Vec<Ts<SampleOrder>>, JsError> {
        all_to_js(self.0.orders(count, group.as_deref())?)
    }

    /// The samples that bring every group up to the largest.
    #[wasm_bindgen(js_name = equalScaleOrders)]
    pub fn equal_scale_orders(&self) -> Result<Vec<Ts<SampleOrder>>, JsError> {
        all_to_js(self.0.equal_scale_orders()?)
    }

    /// Samples on the CPU.
    pub fn sample(
        &self,
        orders: Vec<Ts<SampleOrder>>,
        settings: Ts<SampleSettings>,
    ) -> Result<Vec<Ts<GeneratedSample>>, JsError> {
        let sampling = self.0.sampling(settings.to_rust()?)?;
        let sample = |order| Ok(GeneratedSample::new(&sampling, &sampling.on_cpu(order)?).into_ts()?);
        all_to_rust(&orders)?.into_iter().map(sample).collect()
    }
}

/// One sample's files.
#[wasm_bindgen(js_name = sampleFiles)]
pub fn sample_files(
    info: Ts<ModelInfo>,
    sample: Ts<GeneratedSample>,
    formats: Vec<Ts<SampleFormat>>,
) -> Result<Vec<Ts<SampleFile>>, JsError> {
    let (info, sample) = (info.to_rust()?, sample.to_rust()?);
    let cloud = sample.cloud();
    let mask = OpticMask::fill(&cloud, info.canvas.size).ok();
    let file = |format: SampleFormat| format.file(&info, &sample.record, &cloud, mask.as_ref());
    all_to_js(all_to_rust(&formats)?.into_iter().filter_map(file).map(SampleFile::new))
}

/// The CSV that lists the samples and marks them as synthetic.
#[wasm_bindgen(js_name = sampleTable)]
pub fn sample_table(info: Ts<ModelInfo>, records: Vec<Ts<SampleRecord>>) -> Result<Ts<SampleFile>, JsError> {
    let table = diffusion::sample_table(&info.to_rust()?, &all_to_rust(&records)?);
    Ok(SampleFile::new((diffusion::SAMPLE_TABLE_NAME.into(), table)).into_ts()?)
}

#[wasm_bindgen(js_name = zipSampleFiles)]
pub fn zip_sample_files(files: Vec<Ts<SampleFile>>) -> Result<Vec<u8>, JsError> {
    Ok(write::zip(all_to_rust(&files)?.into_iter().map(|file| (file.path, file.bytes.to_vec()))))
}

#[cfg(feature = "gpu")]
mod gpu {
    use super::*;
    use crate::diffusion::gpu::{Gpu, GpuDenoiser};
    use crate::diffusion::{Start, Step};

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
        pub async fn open() -> Result<DiffusionGpu, JsError> {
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
        ) -> Result<Vec<Ts<GeneratedSample>>, JsError> {
            let sampling = self.model.sampling(settings.to_rust()?)?;
            let samples = sampling.on_gpu(&self.denoiser, &all_to_rust(&orders)?).await?;
            all_to_js(samples.iter().map(|sample| GeneratedSample::new(&sampling, sample)))
        }

        /// Runs the chain from given inputs, in the model's units. With no settings, predicts the noise at the last time.
        #[wasm_bindgen(js_name = runChain)]
        pub async fn run_chain(
            &self,
            input: Ts<ChainInput>,
            settings: Option<Ts<SampleSettings>>,
        ) -> Result<Vec<f32>, JsError> {
            let ChainInput { latent, points, noise } = input.to_rust()?;
            let chain = match settings {
                Some(settings) => self.model.sampling(settings.to_rust()?)?.chain,
                None => self.model.chain(vec![Step::predicting_noise(self.model.schedule())]),
            };
            let start = Start::given(&chain, latent, &points, noise)?;
            Ok(self.denoiser.run(&chain, vec![start]).await?.concat().concat().concat())
        }
    }
}
