//! Model files: our own, which are safetensors with a format version, and FairDiff's pair of `.pt` files.

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::denoiser::{Denoiser, Layer};
use super::fairdiff::TorchFile;
use super::matrix::{LANES, Weights};
use super::mixture::Mixture;
use super::model::{Model, ModelInfo, Prior};
use super::schedule::{Convention, Schedule};
use super::shape::{LATENT_LENGTH, Shape};
use crate::files::{FileProblem, GivenFile, Store};

/// Five times the size of a FairDiff checkpoint with default settings.
pub const MAX_MODEL_BYTES: u64 = 384 << 20;

/// Raise it when a file's meaning changes, and keep reading the earlier versions.
const FORMAT_VERSION: u32 = 1;
/// The one metadata entry, which is JSON. Several entries would be written in no fixed order.
const METADATA_KEY: &str = "segfair_diffusion";
const MAX_SCHEDULE_STEPS: usize = 2000;
const MAX_GRID_PIXELS: u64 = 1 << 28;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelFileError {
    #[error("it is larger than any model that can be sampled here (384 MiB, layers 2,048 wide). Choose another file")]
    TooLarge,
    #[error("it is cut short or damaged. Copy or download it again")]
    Damaged,
    #[error(
        "it is neither a segfair model nor a FairDiff checkpoint or stats file saved by PyTorch 1.6 or later. Choose one of those"
    )]
    Foreign,
    #[error("it has format version {0}, from a later segfair. Update segfair to open it")]
    Newer(u32),
    #[error("its {0} is missing, misshapen or not finite. Save the model again from its source")]
    BadTensor(String),
    #[error("{0}, which is not supported. Use a checkpoint trained with FairDiff's default for it")]
    Unsupported(&'static str),
    #[error("a FairDiff checkpoint needs its stats_<group>.pt, which gives the scale in pixels. Give the two together")]
    Unpaired,
    #[error("too many files were given. Give one segfair model, or one FairDiff checkpoint and its stats file")]
    TooMany,
    #[error("it is a FairDiff checkpoint, which is not saved again. Keep the original files")]
    NotOurs,
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Header<Info> {
    format_version: u32,
    model: Info,
}

impl Model {
    /// Trained on procedural phantoms by `segfair train --phantoms`.
    pub fn bundled() -> Self {
        Self::from_safetensors(include_bytes!("../../assets/phantoms.safetensors"))
            .expect("the bundled model is tested")
    }

    /// Opens one model file, or a FairDiff checkpoint and its stats file in either order.
    pub fn open(files: &[GivenFile], store: &dyn Store) -> Result<Self, FileProblem> {
        let problem = |file: Option<&GivenFile>, cause: &dyn ToString| FileProblem {
            path: file.map_or_else(|| "the model".into(), |file| file.path.clone()),
            cause: cause.to_string(),
        };
        if files.len() > 2 {
            return Err(problem(files.last(), &ModelFileError::TooMany));
        }
        let (mut checkpoint, mut stats) = (None, None);
        for file in files {
            let problem = |cause: &dyn ToString| problem(Some(file), cause);
            let size_bytes = file.size_bytes(store)?;
            if size_bytes > MAX_MODEL_BYTES {
                return Err(problem(&ModelFileError::TooLarge));
            }
            let read =
                |length: u64| store.read(file.handle, 0, length.min(size_bytes)).map_err(|error| problem(&error));
            if read(4)? != b"PK\x03\x04" {
                let model = Self::from_safetensors(&read(size_bytes)?).map_err(|error| problem(&error))?;
                return if files.len() == 1 { Ok(model) } else { Err(problem(&ModelFileError::TooMany)) };
            }
            match TorchFile::read(file, store).map_err(|error| problem(&error))? {
                TorchFile::Checkpoint(read) => checkpoint = Some((read, file)),
                TorchFile::Stats(read) => stats = Some(read),
            }
        }
        let ((checkpoint, file), stats) =
            checkpoint.zip(stats).ok_or_else(|| problem(files.first(), &ModelFileError::Unpaired))?;
        checkpoint.into_model(&stats).map_err(|error| problem(Some(file), &error))
    }

    /// Holds weights and summaries, and no case's id or outline.
    pub fn to_safetensors(&self) -> Result<Vec<u8>, ModelFileError> {
        let Prior::Mixture(mixture) = &self.prior else { return Err(ModelFileError::NotOurs) };
        let (components, groups) = (mixture.component_count(), self.info.groups.len());
        let mut tensors = vec![
            ("schedule.betas".to_owned(), vec![self.schedule.betas.len()], self.schedule.betas.clone()),
            ("prior.means".into(), vec![components, Shape::LENGTH], mixture.means.clone()),
            ("prior.factors".into(), vec![components * Shape::LENGTH, Shape::LENGTH], mixture.factors.clone()),
            ("prior.weights".into(), vec![groups, components], mixture.weights.clone()),
            ("prior.shifts".into(), vec![groups, Shape::LENGTH], mixture.shifts.clone()),
        ];
        let layer_names = (0..self.denoiser.layers.len()).flat_map(layer_names);
        for (name, weights) in layer_names.chain(MODULATION_NAMES.map(String::from)).zip(self.denoiser.tensors()) {
            let values = (0..weights.inputs)
                .flat_map(|input| (0..weights.outputs).map(move |output| weights.get(input, output)));
            tensors.push((name, vec![weights.inputs, weights.outputs], values.collect()));
        }
        let bytes: Vec<Vec<u8>> =
            tensors.iter().map(|tensor| tensor.2.iter().flat_map(|value| value.to_le_bytes()).collect()).collect();
        let views = tensors.into_iter().zip(&bytes).map(|((name, shape, _), bytes)| {
            (name, TensorView::new(Dtype::F32, shape, bytes).expect("the values fill the shape"))
        });
        let header = serde_json::to_string(&Header { format_version: FORMAT_VERSION, model: &self.info });
        let metadata = [(METADATA_KEY.to_owned(), header.expect("the header is plain data"))];
        safetensors::serialize(views, Some(metadata.into_iter().collect())).map_err(|_| ModelFileError::TooLarge)
    }

    pub fn from_safetensors(bytes: &[u8]) -> Result<Self, ModelFileError> {
        // A header's length, then its JSON.
        let unreadable = if bytes.get(8) == Some(&b'{') { ModelFileError::Damaged } else { ModelFileError::Foreign };
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(|_| unreadable)?;
        let header = metadata
            .metadata()
            .as_ref()
            .and_then(|entries| entries.get(METADATA_KEY))
            .ok_or(ModelFileError::Foreign)?;
        let header: Header<serde_json::Value> = serde_json::from_str(header).map_err(|_| ModelFileError::Damaged)?;
        if header.format_version > FORMAT_VERSION {
            return Err(ModelFileError::Newer(header.format_version));
        }
        let info: ModelInfo = serde_json::from_value(header.model).map_err(|_| ModelFileError::Damaged)?;
        let file = SafeTensors::deserialize(bytes).map_err(|_| ModelFileError::Damaged)?;
        let read = |name: &str| {
            let tensor =
                file.tensor(name).ok().filter(|tensor| tensor.dtype() == Dtype::F32 && !tensor.data().is_empty());
            let read = tensor.map(|tensor| {
                let values: Vec<_> =
                    tensor.data().as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect();
                (tensor.shape().last().copied().unwrap_or(1), values)
            });
            read.filter(|(_, values)| values.iter().all(|value| value.is_finite()))
                .ok_or_else(|| ModelFileError::BadTensor(name.into()))
        };
        let values = |name: &str| read(name).map(|(_, values)| values);
        let weights = |name: &str| {
            let (outputs, values) = read(name)?;
            if outputs.max(values.len() / outputs) > 2 * Denoiser::MAX_LAYERS * Denoiser::MAX_WIDTH {
                return Err(ModelFileError::TooLarge);
            }
            Ok(Weights::from_fn(values.len() / outputs, outputs, |input, output| values[input * outputs + output]))
        };
        let layers = (0..Denoiser::MAX_LAYERS).map(layer_names).take_while(|names| file.tensor(&names[0]).is_ok());
        let layers = layers.map(|[matrix, bias]| Ok(Layer { weights: weights(&matrix)?, bias: weights(&bias)? }));
        let [from_time, from_latent] = MODULATION_NAMES.map(weights);
        let model = Self {
            info,
            prior: Prior::Mixture(Mixture {
                means: values("prior.means")?,
                factors: values("prior.factors")?,
                weights: values("prior.weights")?,
                shifts: values("prior.shifts")?,
            }),
            denoiser: Denoiser {
                layers: layers.collect::<Result<_, _>>()?,
                from_time: from_time?,
                from_latent: from_latent?,
            },
            schedule: Schedule { betas: values("schedule.betas")?, convention: Convention::Polar },
        };
        model.checked()
    }

    /// Confirms all that sampling takes for granted.
    pub(super) fn checked(self) -> Result<Self, ModelFileError> {
        let Self { info, prior, denoiser, schedule } = &self;
        let (mut width, mut layers_join) = (schedule.convention.input_length(), true);
        for (index, Layer { weights, bias }) in denoiser.layers.iter().enumerate() {
            layers_join &=
                weights.inputs == width && (index == 0 || width % LANES == 0) && width <= Denoiser::MAX_WIDTH;
            layers_join &= (bias.inputs, bias.outputs) == (1, weights.outputs);
            width = weights.outputs;
        }
        let (latent_length, prior_fits) = match prior {
            Prior::Flow(flow) => (flow.latent_length(), true),
            Prior::Mixture(mixture) => {
                let (components, groups, length) = (mixture.component_count(), info.groups.len(), Shape::LENGTH);
                let lengths = [&mixture.means, &mixture.factors, &mixture.weights, &mixture.shifts].map(Vec::len);
                let sides =
                    [[components, length], [components * length, length], [groups, components], [groups, length]];
                (LATENT_LENGTH, lengths == sides.map(|[rows, columns]| rows.saturating_mul(columns)))
            }
        };
        let modulates = |weights: &Weights, inputs| {
            (weights.inputs, weights.outputs) == (inputs, 2 * LANES * denoiser.gate_strips())
        };
        let canvas = &info.canvas;
        let lengths = [&canvas.unit_px[..], &canvas.origin_px, &canvas.origin_sd_px].concat();
        let checks = [
            ("denoiser", layers_join && width == 3 && denoiser.layers.len() > 1),
            ("time input", modulates(&denoiser.from_time, schedule.convention.time_feature_count())),
            ("prior", prior_fits && modulates(&denoiser.from_latent, latent_length)),
            (
                "schedule",
                (1..=MAX_SCHEDULE_STEPS).contains(&schedule.betas.len())
                    && schedule.betas.iter().all(|beta| (1e-8..1.0).contains(beta))
                    && schedule.signal_variance(schedule.betas.len()) > 1e-12,
            ),
            ("grid", (1..=MAX_GRID_PIXELS).contains(&canvas.size.map(u64::from).iter().product())),
            ("scale", canvas.unit_px.iter().all(|&unit| unit > 0.0) && lengths.iter().all(|length| length.abs() < 1e6)),
        ];
        match checks.iter().find(|(_, holds)| !holds) {
            Some(&(part, _)) => Err(ModelFileError::BadTensor(part.into())),
            None => Ok(self),
        }
    }
}

const MODULATION_NAMES: [&str; 2] = ["denoiser.from_time", "denoiser.from_latent"];

fn layer_names(index: usize) -> [String; 2] {
    ["weights", "bias"].map(|part| format!("denoiser.layers.{index}.{part}"))
}
