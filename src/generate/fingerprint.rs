//! Whether some masks are the ones that a model was trained on. No other set can clear its samples of being copies.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_128;

use super::model::{ModelInfo, ModelSource};
use super::train::TrainingCase;

/// Why a model's samples cannot be checked for copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotChecked {
    #[error("the model was trained on phantoms, not on patients")]
    Phantoms,
    #[error(
        "the model does not record which masks it was trained on. To look for copies of any set of masks, measure the \
         samples' quality against that set, by outlines"
    )]
    NoFingerprint,
    #[error("the model's training masks were not given. Give them to check the samples")]
    NoMasks,
    #[error(
        "the masks given are not the set that the model was trained on. Give all of its {training_count} masks and no \
         others, with the same labels"
    )]
    OtherMasks { training_count: u64 },
}

/// One hash of the cleaned shapes, whatever their names, order, encoding or repeats. A hash for each mask would let
/// anyone with the model and one patient's mask learn that the patient was trained on.
pub fn training_fingerprint(cases: &[TrainingCase]) -> String {
    let shapes: BTreeSet<u128> = cases.iter().map(|case| case.mask.shape_hash()).collect();
    format!("{:032x}", xxh3_128(&shapes.into_iter().flat_map(u128::to_le_bytes).collect::<Vec<_>>()))
}

impl ModelInfo {
    /// Takes the [`training_fingerprint`] of the masks at hand, if there are any.
    pub fn confirm_training_masks(&self, fingerprint: Option<&str>) -> Result<(), NotChecked> {
        match (self.training_fingerprint.as_deref(), fingerprint) {
            (Some(own), Some(given)) if own == given => Ok(()),
            _ if self.source == ModelSource::Phantoms => Err(NotChecked::Phantoms),
            (None, _) => Err(NotChecked::NoFingerprint),
            (_, None) => Err(NotChecked::NoMasks),
            _ => Err(NotChecked::OtherMasks {
                training_count: self.groups.iter().map(|group| u64::from(group.cases)).sum(),
            }),
        }
    }
}
