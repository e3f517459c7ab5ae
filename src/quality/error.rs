use super::set::{MAX_CLOUD_POINTS, MAX_SAMPLES};
use crate::cases::ColumnError;
use crate::files::FileProblem;
use crate::problem::Problem;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum QualityError {
    #[error(transparent)]
    File(#[from] FileProblem),
    #[error("{0}: there are no images, masks, .xyz clouds or feature matrices here. Give a folder, a zip or a matrix")]
    NothingToRead(String),
    #[error(
        "too few samples: the {side} set has {count}{}, and each set needs at least 2. Add samples",
        bracketed(hint)
    )]
    TooFewSamples { side: &'static str, count: usize, hint: Option<String> },
    #[error("{0}: the set has more than the limit of {MAX_SAMPLES} samples. Give a random part of it")]
    TooManySamples(String),
    #[error(
        "mismatched dimensions: {} has {} features and {} has {}. Make both with one extractor, one sample a row",
        .0[0].0, .0[0].1, .0[1].0, .0[1].1
    )]
    Dimensions([(String, usize); 2]),
    #[error("the features differ in kind: {} has {}, and {} has {}. Use the same for both", .0[0].0, .0[0].1, .0[1].0, .0[1].1)]
    Origins([(String, String); 2]),
    #[error(
        "{name}: value {position} is {value:e}, and features must be finite and below 1e15. Repair or remove the sample"
    )]
    NotFinite { name: String, position: usize, value: f64 },
    #[error(
        "{name}: {count} values do not make a sample of {origin}. A sample needs a value, and a cloud may have \
         {MAX_CLOUD_POINTS} points of three"
    )]
    SampleSize { name: String, count: usize, origin: String },
    #[error(
        "{file_name}: this network cannot be used ({cause}). Export one that takes one square RGB image, \
         as a single .onnx file"
    )]
    Network { file_name: String, cause: String },
    #[error("the run is not at that step. Do the work that it asks for next")]
    OutOfTurn,
    #[error("the masks cannot be read")]
    Masks(#[source] Problem),
    /// A setting that cannot be used.
    #[error("{0}")]
    Setting(String),
}

impl From<ColumnError> for QualityError {
    fn from(error: ColumnError) -> Self {
        Self::Setting(error.to_string())
    }
}

fn bracketed(hint: &Option<String>) -> String {
    hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default()
}
