//! Features from a network that the user brings as an ONNX file.

use super::Preprocessing;
use crate::formats::Image;
use crate::onnx::Runtime;
use crate::quality::{FeatureOrigin, QualityError};
use crate::text::one_line;

/// The export script leaves the preset's name under this key.
const PRESET_KEY: &str = "segfair.preprocessing";
/// Of several outputs, these are the ones meant as features.
const FEATURE_OUTPUTS: [&str; 3] = ["features", "image_embeds", "pooler_output"];
const MAX_SIDE_PX: usize = 4096;
const MAX_FEATURES: usize = 1 << 16;

pub struct Network {
    runtime: Runtime,
    output: usize,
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
        let runtime = Runtime::load(bytes).map_err(refuse)?;
        let shape = runtime.input_shape().unwrap_or(vec![None; 4]);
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
        let named = runtime.metadata(PRESET_KEY).and_then(|name| serde_json::from_value(name.into()).ok());
        let fitting = Preprocessing::ALL.into_iter().find(|preset| Some(preset.side_px()) == declared_px);
        let preprocessing = preprocessing.or(named).or(fitting).unwrap_or(Preprocessing::Imagenet);
        let side_px = declared_px.unwrap_or(preprocessing.side_px());

        let outputs = runtime.output_names();
        let output = outputs.iter().position(|name| FEATURE_OUTPUTS.contains(name)).unwrap_or(0);
        let which = if outputs.len() > 1 { format!(", output {}", outputs[output]) } else { String::new() };
        let origin = FeatureOrigin::Network {
            file_name: file_name.into(),
            digest,
            preprocessing: format!("{} preprocessing at {side_px} x {side_px}{which}", preprocessing.name()),
        };
        Ok(Self { runtime, output, preprocessing, side_px, channels_last, origin })
    }

    pub fn origin(&self) -> &FeatureOrigin {
        &self.origin
    }

    /// The error is a cause and a remedy.
    pub fn features(&self, image: &Image) -> Result<Vec<f32>, String> {
        let fail =
            |cause: String| format!("the network failed on it ({}). Check the network's export", one_line(&cause));
        let (side, planes) = (self.side_px, self.preprocessing.apply(image, self.side_px));
        let (shape, values) = if self.channels_last {
            ([1, side, side, 3], (0..planes.len()).map(|at| planes[at % 3 * side * side + at / 3]).collect())
        } else {
            ([1, 3, side, side], planes)
        };
        let features = self.runtime.run(&shape, values, self.output).map_err(fail)?;
        match features.len() {
            count if count > MAX_FEATURES => {
                Err(fail(format!("it gives {count} values, and the limit is {MAX_FEATURES}")))
            }
            _ => Ok(features),
        }
    }
}
