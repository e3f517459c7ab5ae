//! The cup, the rim and the disc: their names, their usual labels, and the ratios between them.

use crate::cases::words::is_only_role_words;
use crate::mask::{Segmentation, Structures, Voxels};

pub const CUP: &str = "cup";
pub const RIM: &str = "rim";
pub const DISC: &str = "disc";

/// Each encoding's values for the background, the rim and the cup.
pub const PRESETS: [(&str, [f32; 3]); 3] =
    [("optic", [0.0, 1.0, 2.0]), ("fairseg", [0.0, -1.0, -2.0]), ("refuge", [255.0, 128.0, 0.0])];

/// The optic structure that a piece of a name stands for: `cup`, `OpticDisc`, `ODsegSoftmap`.
pub fn optic_structure(piece: &str) -> Option<&'static str> {
    let piece = piece.to_lowercase();
    let piece = piece.strip_prefix("optic").unwrap_or(&piece);
    [
        ("cup", CUP),
        ("cups", CUP),
        ("oc", CUP),
        ("disc", DISC),
        ("discs", DISC),
        ("disk", DISC),
        ("od", DISC),
        ("rim", RIM),
    ]
    .into_iter()
    .find(|(word, _)| piece.strip_prefix(word).is_some_and(is_only_role_words))
    .map(|(_, structure)| structure)
}

/// The names that [`complete_optic`] leaves.
pub fn completed_names(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut structures = names.into_iter().map(|name| (name, Voxels::default())).collect();
    complete_optic(&mut structures, true);
    structures.into_iter().map(|(name, _)| name).collect()
}

/// Where there is a cup and a rim or a disc, puts all three first, in the paper's order.
///
/// In a label map the cup is painted over the disc, so it belongs to it. A disc with a file of its own stays as drawn.
pub fn complete_optic(structures: &mut Structures, is_label_map: bool) {
    let has = |name: &str| structures.iter().any(|(other, _)| other == name);
    if !has(CUP) || !(has(RIM) || has(DISC)) {
        return;
    }
    let mut take =
        |name: &str| structures.iter().position(|(other, _)| other == name).map(|index| structures.remove(index).1);
    let (cup, rim, disc) = (take(CUP).unwrap_or_default(), take(RIM), take(DISC));
    let disc = match disc {
        Some(disc) if is_label_map => disc.union(&cup),
        Some(disc) => disc,
        None => rim.as_ref().map_or_else(Voxels::default, |rim| rim.union(&cup)),
    };
    let rim = rim.unwrap_or_else(|| disc.without(&cup));
    structures.splice(0..0, [(CUP.into(), cup), (RIM.into(), rim), (DISC.into(), disc)]);
}

/// REFUGE's ratio, the cup's tallest column over the disc's, and FairSeg's, of their areas. `None` without a disc.
pub fn cup_to_disc_ratios(side: &Segmentation) -> (Option<f64>, Option<f64>) {
    let Some((cup, disc)) = side.get(CUP).zip(side.get(DISC)).filter(|(_, disc)| !disc.is_empty()) else {
        return (None, None);
    };
    let height = |voxels: &Voxels| f64::from(voxels.tallest_column(side.geometry.size));
    (Some(height(cup) / height(disc)), Some(cup.count() as f64 / disc.count() as f64))
}
