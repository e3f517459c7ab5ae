//! Features from a network that the user brings as an ONNX file.

use rten::{Dimension, Model, ModelOptions, NodeId, Value, op_registry};

use super::Preprocessing;
use crate::formats::Image;
use crate::quality::{FeatureOrigin, QualityError};
use crate::text::one_line;

/// The export script leaves the preset's name under this key.
const PRESET_KEY: &str = "segfair.preprocessing";
/// Of several outputs, these are the ones meant as features.
const FEATURE_OUTPUTS: [&str; 3] = ["features", "image_embeds", "pooler_output"];
const MAX_SIDE_PX: usize = 4096;
const MAX_FEATURES: usize = 1 << 16;

pub struct Network {
    model: Model,
    output: NodeId,
    preprocessing: Preprocessing,
    side_px: usize,
    channels_last: bool,
    origin: FeatureOrigin,
}

impl Network {
    /// Without `preprocessing`, takes the preset that the file names, or else the one that fits its input's size.
    pub fn load(file_name: &str, bytes: Vec<u8>, preprocessing: Option<Preprocessing>) -> Result<Self, QualityError> {
        let refuse = |cause: String| QualityError::Network { file_name: file_name.into(), cause: one_line(&cause) };
        let digest = format!("CRC-32 {:08x}", crc32fast::hash(&bytes));
        // What convolutional networks and vision transformers use. Every other operator would only enlarge the page.
        let operators = op_registry!(
            Add,
            AveragePool,
            BatchNormalization,
            Cast,
            Clip,
            Concat,
            ConstantOfShape,
            Conv,
            Div,
            Equal,
            Erf,
            Expand,
            Flatten,
            Gather,
            Gelu,
            Gemm,
            GlobalAveragePool,
            HardSigmoid,
            HardSwish,
            Identity,
            LayerNormalization,
            LeakyRelu,
            MatMul,
            MaxPool,
            Mul,
            Pad,
            Pow,
            ReduceMean,
            Relu,
            Reshape,
            Resize,
            Shape,
            Sigmoid,
            Slice,
            Softmax,
            Split,
            Sqrt,
            Squeeze,
            Sub,
            Tanh,
            Transpose,
            Unsqueeze,
            Where
        );
        let model = ModelOptions::with_ops(operators).load(bytes).map_err(|error| refuse(error.to_string()))?;
        if model.input_ids().len() != 1 {
            return Err(refuse(format!("it has {} inputs", model.input_ids().len())));
        }
        let fixed = |side: &Dimension| if let Dimension::Fixed(side) = side { Some(*side) } else { None };
        let shape: Vec<_> = model.input_shape(0).map_or(vec![None; 4], |shape| shape.iter().map(fixed).collect());
        let (channels_last, declared_px) = match shape[..] {
            [None | Some(1), None | Some(3), rows, columns] if rows == columns => (false, rows),
            [None | Some(1), rows, columns, Some(3)] if rows == columns => (true, rows),
            _ => {
                let sides: Vec<_> =
                    shape.iter().map(|side| side.map_or("any".into(), |side| side.to_string())).collect();
                return Err(refuse(format!("its input has the shape {}", sides.join(" x "))));
            }
        };
        if let Some(side_px) = declared_px.filter(|side_px| !(1..=MAX_SIDE_PX).contains(side_px)) {
            return Err(refuse(format!("its input is {side_px} pixels a side, and the limit is {MAX_SIDE_PX}")));
        }
        let named = model.metadata().get(PRESET_KEY).and_then(|name| serde_json::from_value(name.into()).ok());
        let fitting = Preprocessing::ALL.into_iter().find(|preset| Some(preset.side_px()) == declared_px);
        let preprocessing = preprocessing.or(named).or(fitting).unwrap_or(Preprocessing::Imagenet);
        let side_px = declared_px.unwrap_or(preprocessing.side_px());

        let name_of = |id: &NodeId| model.node_info(*id).and_then(|node| node.name()).unwrap_or("");
        let outputs = model.output_ids();
        let output = outputs.iter().find(|id| FEATURE_OUTPUTS.contains(&name_of(id))).or(outputs.first());
        let output = *output.ok_or_else(|| refuse("it has no output".into()))?;
        let which = if outputs.len() > 1 { format!(", output {}", name_of(&output)) } else { String::new() };
        let origin = FeatureOrigin::Network {
            file_name: file_name.into(),
            digest,
            preprocessing: format!("{} preprocessing at {side_px} x {side_px}{which}", preprocessing.name()),
        };
        Ok(Self { model, output, preprocessing, side_px, channels_last, origin })
    }

    pub fn origin(&self) -> &FeatureOrigin {
        &self.origin
    }

    /// The error is a cause and a remedy.
    pub fn features(&self, image: &Image) -> Result<Vec<f32>, String> {
        let fail =
            |cause: String| format!("the network failed on it ({}). Check the network's export", one_line(&cause));
        let (side, planes) = (self.side_px, self.preprocessing.apply(image, self.side_px));
        let input = if self.channels_last {
            let pixels = (0..planes.len()).map(|at| planes[at % 3 * side * side + at / 3]).collect::<Vec<_>>();
            Value::from_shape([1, side, side, 3], pixels)
        } else {
            Value::from_shape([1, 3, side, side], planes)
        };
        let inputs = vec![(self.model.input_ids()[0], input.expect("the shape is the length").into())];
        let [output] = self.model.run_n(inputs, [self.output], None).map_err(|error| fail(error.to_string()))?;
        let features = output.into_tensor::<f32>().ok_or_else(|| fail("its output is not float32".into()))?.into_data();
        match features.len() {
            count if count > MAX_FEATURES => {
                Err(fail(format!("it gives {count} values, and the limit is {MAX_FEATURES}")))
            }
            _ => Ok(features),
        }
    }
}
