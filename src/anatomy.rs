//! Whether a name is that of a structure, and when two names are one.

use crate::cases::words::{has_digit, is_role_word, words};
use crate::optic::optic_structure;

/// Enough to know a list of structures by. A set needs only half of its names to hold one.
const ANATOMY: &str = "adrenal aorta artery atrium bladder bone bowel brain brainstem breast bronchus cartilages chiasm \
    clavicula clavicle cochlea colon cord ctv cyst duodenum edema esophagus femoral femur gallbladder gland gluteus gtv \
    heart hip hippocampus humerus iliopsoas kidney larynx lens lesion liver lobe lung mandible muscle myocardium nerve \
    oesophagus pancreas parotid prostate ptv rectum rib sacrum scapula skull spleen sternum stomach thyroid trachea \
    tumor tumour uterus vein vena ventricle vertebra vertebrae vessel";
const EYE_WORDS: &str =
    "eye eyes fundus optic cup cups od os ret retina retinal glaucoma refuge drishti papila fairseg origa rimone";

fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word || word.strip_suffix('s') == Some(listed))
}

pub fn names_anatomy(name: &str) -> bool {
    words(name).iter().any(|word| lists(ANATOMY, word))
}

/// `liver`, or one side's mask, as in `leftMask`.
pub fn names_structure_folder(name: &str) -> bool {
    let words = words(name);
    let is_one_sides_mask = matches!(&words[..], [a, b] if [(a, b), (b, a)].iter().any(|(side, role)| lists("left right", side) && lists("mask", role)));
    !has_digit(name) && (names_anatomy(name) || is_one_sides_mask)
}

/// Whether a path says that its masks are of eyes.
pub fn names_eyes(path: &str) -> bool {
    words(path).iter().any(|word| lists(EYE_WORDS, word))
}

/// A structure's name without its spelling: `Left Kidney` is `kidney_l_pred`, and `OC` is `cup`.
pub fn structure_key(name: &str) -> String {
    let mut words = words(name);
    if !name.contains(char::is_alphabetic) {
        return name.into();
    } else if !words.iter().all(|word| is_role_word(word)) {
        words.retain(|word| !is_role_word(word));
    }
    if let Some(optic) = optic_structure(&words.concat()) {
        return optic.into();
    }
    let usual = |word: &'_ String| match word.as_str() {
        "l" => "left".to_string(),
        "r" => "right".into(),
        "tumor" => "tumour".into(),
        "esophagus" => "oesophagus".into(),
        other => other.into(),
    };
    // The side may come first or last. The other words keep their order, with or without spaces between them.
    let (sides, rest): (Vec<String>, Vec<String>) =
        words.iter().map(usual).partition(|word| word == "left" || word == "right");
    rest.concat() + &sides.concat()
}
