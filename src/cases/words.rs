//! The words that people put in file names, folder names and ids.

use serde::{Deserialize, Serialize};

const PREDICTION_WORDS: &[&str] =
    &["pred", "preds", "predict", "predicted", "prediction", "predictions", "output", "outputs", "inference", "auto"];
const TRUTH_WORDS: &[&str] = &[
    "truth",
    "truths",
    "true",
    "gt",
    "gts",
    "groundtruth",
    "groundtruths",
    "ref",
    "refs",
    "reference",
    "references",
    "manual",
    "expert",
    "experts",
    "annotation",
    "annotations",
    "target",
    "targets",
];
/// These suggest a role only when no word above does: `pred_labels` holds predictions, and `gt_images` the truth.
const RESULT_WORDS: &[&str] = &["result", "results", "model", "models"];
const LABEL_WORDS: &[&str] = &["label", "labels"];
const MASK_WORDS: &[&str] = &["mask", "masks", "seg", "segs", "segmentation", "segmentations", "softmap", "map"];
const PHOTO_WORDS: &[&str] = &["image", "images", "img", "imgs", "imaging", "photo", "photos", "fundus"];
const CASE_WORDS: &[&str] = &["case", "patient", "subject", "sub", "id"];
const SIDE_WORDS: &[&str] = &["od", "os", "l", "r", "le", "re", "left", "right"];

/// Lower-case runs of letters and of digits. A capital after a small letter starts a word.
pub fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for character in name.chars() {
        let continues = previous.is_alphanumeric()
            && previous.is_ascii_digit() == character.is_ascii_digit()
            && !(previous.is_lowercase() && character.is_uppercase());
        match words.last_mut() {
            _ if !character.is_alphanumeric() => {}
            Some(word) if continues => word.extend(character.to_lowercase()),
            _ => words.push(character.to_lowercase().collect()),
        }
        previous = character;
    }
    words
}

pub fn has_digit(name: &str) -> bool {
    name.bytes().any(|byte| byte.is_ascii_digit())
}

pub fn is_separator(character: char) -> bool {
    matches!(character, '_' | '-' | '.' | ' ' | '/')
}

/// What a set of files is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Truth,
    Prediction,
    /// Shown behind the outlines in the case viewer.
    Photos,
    Ignored,
}

/// What a name says of its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    Role(Role),
    /// Masks, of either side.
    Masks,
}

const HINTS: [(&[&str], Hint); 6] = [
    (PREDICTION_WORDS, Hint::Role(Role::Prediction)),
    (TRUTH_WORDS, Hint::Role(Role::Truth)),
    (RESULT_WORDS, Hint::Role(Role::Prediction)),
    (LABEL_WORDS, Hint::Role(Role::Truth)),
    (MASK_WORDS, Hint::Masks),
    (PHOTO_WORDS, Hint::Role(Role::Photos)),
];

pub fn hint(name: &str) -> Option<Hint> {
    let words = words(name);
    HINTS.iter().find(|(list, _)| words.iter().any(|word| list.contains(&word.as_str()))).map(|&(_, hint)| hint)
}

pub fn is_role_word(word: &str) -> bool {
    HINTS.iter().any(|(list, _)| list.contains(&word))
}

/// Whether a word says nothing about which case it is.
pub fn is_filler(word: &str) -> bool {
    is_role_word(word) || CASE_WORDS.contains(&word)
}

/// Left or right, as in the two eyes of a patient.
pub fn is_side_word(word: &str) -> bool {
    SIDE_WORDS.contains(&word)
}

/// Whether a piece of a name is nothing but such words run together, as `segsoftmap` is.
pub fn is_only_role_words(piece: &str) -> bool {
    let mut role_words = HINTS.iter().flat_map(|(list, _)| *list);
    piece.is_empty() || role_words.any(|word| piece.strip_prefix(word).is_some_and(is_only_role_words))
}
