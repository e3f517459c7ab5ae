//! Turns a decoded mask into named structures.

use serde::{Deserialize, Serialize};

use super::levels::{Repair, tally};
use super::numbering::Numbering;
use super::{Label, LabelSpec};
use crate::cohort::names::{CUP, DISC, RIM};
use crate::formats::MaskOptions;
use crate::mask::{Mask, Values};
use crate::overlap::Voxels;

/// More labels than this in one file are intensities or instances, not structures.
pub const MAX_LABELS: usize = 2048;

pub type Structures = Vec<(String, Voxels)>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Meaning {
    /// 0 is background, and every other whole number is a structure of that name.
    Numbered,
    Listed(LabelSpec),
    /// Values from `at` upwards are the structure.
    Threshold {
        at: f32,
        structure: String,
    },
}

/// How to read every file of one set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub options: MaskOptions,
    pub meaning: Meaning,
    /// Palette files are read by colour, not by index.
    pub by_colour: bool,
    /// Each colour's index in the files seen so far. A file that numbers them otherwise does not fit.
    pub palette: Vec<(Label, Label)>,
}

/// A file does not fit the reading, which was proposed from other files.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Misfit {
    #[error("it holds the value {0}, which the labels ({1}) do not list. List it with --labels, or give --threshold")]
    UnlistedValue(Label, String),
    #[error("it holds {0}, and the other files hold whole numbers. Give --labels or --threshold")]
    NotNumbered(Label),
    #[error("it holds more than {MAX_LABELS} different values, so it is no label map. Give --threshold for a soft map")]
    TooManyValues,
    #[error("it holds colours, to which a threshold does not apply. Give --labels")]
    Coloured,
    #[error("its palette numbers the colours differently from the other files'. Give the colours with --labels")]
    OtherPalette,
}

impl Reading {
    /// The structures, and a note if values had to be repaired.
    pub fn structures(&self, mask: &Mask) -> Result<(Structures, Option<&'static str>), Misfit> {
        if let Meaning::Threshold { at, structure } = &self.meaning {
            let mut voxels = Voxels::default();
            for (range, value) in mask.spans() {
                if Label::of(value, &mask.values, true).number().ok_or(Misfit::Coloured)? >= *at {
                    voxels.push(range);
                }
            }
            return Ok((vec![(structure.clone(), voxels)], None));
        }
        // Where unlisted values count as background, strays would vanish unnoticed.
        let is_open = matches!(&self.meaning, Meaning::Listed(spec) if spec.background.is_empty());
        let as_stored = self.gather(mask, |label| label);
        if as_stored.is_ok() && !is_open && !mask.lossy {
            return as_stored.map(|structures| (structures, None));
        }
        let known: Vec<Label> = match &self.meaning {
            Meaning::Listed(spec) => spec.foreground().chain(spec.background.iter().copied()).collect(),
            _ => Vec::new(),
        };
        let tally = tally(mask, self.by_colour);
        let keeps_listed = |repair: &Repair| {
            let stored = |label: &&Label| tally.as_ref().is_some_and(|tally| tally.contains_key(label));
            known.iter().filter(stored).all(|&label| repair.apply(label) == label)
        };
        match Repair::find(mask, tally.as_ref(), &known).filter(keeps_listed) {
            Some(repair) => Ok((self.gather(mask, |label| repair.apply(label))?, Some(repair.note()))),
            None => Ok((as_stored?, None)),
        }
    }

    fn gather(&self, mask: &Mask, repair: impl Fn(Label) -> Label) -> Result<Structures, Misfit> {
        let mut structures: Structures = match &self.meaning {
            Meaning::Listed(spec) => {
                spec.structures.iter().map(|(name, _)| (name.clone(), Voxels::default())).collect()
            }
            _ => Vec::new(),
        };
        let label_of = |value| repair(Label::of(value, &mask.values, self.by_colour));
        let (mut numbering, mut targets_of) = (Numbering::new(label_of), Vec::new());
        for (range, value) in mask.spans() {
            let number = numbering.number(value);
            if number == MAX_LABELS {
                return Err(Misfit::TooManyValues);
            } else if number == targets_of.len() {
                self.check_palette(value, &mask.values)?;
                targets_of.push(self.targets(label_of(value), &mut structures)?);
            }
            targets_of[number].iter().for_each(|&target| structures[target].1.push(range.clone()));
        }
        Ok(structures)
    }

    /// The structures that a value belongs to. A numbered one is added when first met.
    fn targets(&self, label: Label, structures: &mut Structures) -> Result<Vec<usize>, Misfit> {
        match &self.meaning {
            Meaning::Listed(spec) if !spec.lists(label) && (!spec.background.is_empty() || label.is_fraction()) => {
                Err(Misfit::UnlistedValue(label, spec.to_string()))
            }
            Meaning::Listed(spec) => {
                Ok((0..structures.len()).filter(|&index| spec.structures[index].1.contains(&label)).collect())
            }
            _ if label == Label::ZERO => Ok(Vec::new()),
            _ if label.is_whole_number() => {
                structures.push((label.to_string(), Voxels::default()));
                Ok(vec![structures.len() - 1])
            }
            _ => Err(Misfit::NotNumbered(label)),
        }
    }

    fn check_palette(&self, value: f32, values: &Values) -> Result<(), Misfit> {
        let [index, colour] = [false, true].map(|by_colour| Label::of(value, values, by_colour));
        let is_moved = self.palette.iter().any(|&(known_colour, _)| known_colour == colour)
            && !self.palette.contains(&(colour, index));
        if is_moved && matches!(values, Values::PaletteIndices(_)) { Err(Misfit::OtherPalette) } else { Ok(()) }
    }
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
