use std::fmt::Display;

use super::limits::MAX_RUNS;
use super::{Axes, stem};
use crate::problem::{Problem, Remedy};
use crate::text::one_line;
use crate::text::path::file_name;

/// Why a file could not be decoded. The caller adds the path.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FormatError {
    #[error(
        "an array of shape ({}) can be read in several ways. The likeliest is {}",
        join(shape, " x "), proposal.describe()
    )]
    AmbiguousAxes { shape: Vec<u64>, proposal: Axes, alternatives: Vec<Axes> },
    /// The chosen axes do not fit, and these may.
    #[error("{cause}")]
    WrongAxes { cause: String, options: Vec<Axes> },
    #[error("it holds several arrays that could be the mask")]
    AmbiguousKey { keys: Vec<String> },
    #[error("it holds no array named {key:?}")]
    WrongKey { key: String, keys: Vec<String> },
    #[error("the file is damaged ({0}). Copy it or save it again")]
    Damaged(String),
    /// Past one of the [`limits`](super::limits).
    #[error("{0}")]
    TooLarge(String),
    #[error("its values change more often than the limit of {MAX_RUNS} times. Save labels, not probabilities")]
    TooManyRuns,
    /// A sound file that holds something else than was asked for.
    #[error("{0}")]
    Unsupported(String),
}

impl From<FormatError> for Problem {
    fn from(error: FormatError) -> Self {
        let axes = |options: &[Axes]| Remedy::Axes { options: options.iter().map(Axes::to_string).collect() };
        Self::new(&error).with_remedy(match error {
            FormatError::AmbiguousAxes { proposal, alternatives, .. } => {
                Some(axes(&[vec![proposal], alternatives].concat()))
            }
            FormatError::WrongAxes { options, .. } => Some(axes(&options)),
            FormatError::AmbiguousKey { keys } | FormatError::WrongKey { keys, .. } => {
                Some(Remedy::Key { options: keys })
            }
            FormatError::Damaged(_)
            | FormatError::TooLarge(_)
            | FormatError::TooManyRuns
            | FormatError::Unsupported(_) => None,
        })
    }
}

impl FormatError {
    pub(super) fn damaged(cause: impl Display) -> Self {
        // Some libraries' messages span lines.
        Self::Damaged(one_line(&cause.to_string()))
    }

    pub(super) fn cut_short() -> Self {
        Self::damaged("it ends early")
    }

    pub(super) fn unrecognised(path: &str, bytes: &[u8], formats: &str) -> Self {
        Self::Unsupported(if bytes.is_empty() {
            "the file is empty. Copy it or save it again".into()
        } else if bytes.starts_with(b"version https://git-lfs") {
            "this is a Git LFS pointer, not the file itself. Run git lfs pull".into()
        } else {
            let claim = match &file_name(path)[stem(path).len()..] {
                "" => String::new(),
                extension => format!(", though the name ends in {extension}"),
            };
            format!("the content is of no format that can be read{claim}. Save it as {formats}")
        })
    }
}

pub(super) fn join(items: &[impl Display], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}
