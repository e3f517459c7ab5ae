//! Turns a decoded mask into named structures.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::levels::{Repair, tally};
use super::numbering::Numbering;
use super::{Label, LabelSpec, Rest};
use crate::anatomy::structure_key;
use crate::formats::MaskOptions;
use crate::mask::{Mask, RunWriter, Structures, Values, Voxels};
use crate::problem::{Problem, Remedy};

/// More labels than this in one file are intensities or instances, not structures.
pub const MAX_LABELS: usize = 2048;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Meaning {
    /// 0 is background, and every other whole number is a structure of that name.
    Numbered,
    Listed(LabelSpec),
    /// Each file names its own structures.
    Named,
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
    /// What the study calls each structure. Empty where it keeps every name.
    pub names: BTreeMap<String, String>,
    /// Voxels with these labels count on neither side.
    pub ignored: Vec<Label>,
}

/// A file does not fit the reading, which was proposed from other files.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Misfit {
    #[error("it holds the value {0}, which the labels ({1}) do not list")]
    UnlistedValue(Label, String),
    #[error("it holds the value {0}, where whole numbers are expected")]
    NotNumbered(Label),
    #[error("it holds more than {MAX_LABELS} different values, so it is a soft map or numbers instances")]
    TooManyValues,
    #[error("it holds colours, to which a threshold does not apply")]
    Coloured,
    #[error("its palette numbers the colours differently from the other files'")]
    OtherPalette,
    #[error("it does not name its structures as the other files do")]
    OtherNames,
}

impl From<Misfit> for Problem {
    fn from(misfit: Misfit) -> Self {
        Self::new(&misfit).with_remedy(match misfit {
            Misfit::TooManyValues => Remedy::Labels { side: None, proposal: Some(LabelSpec::any().to_string()) },
            _ => Remedy::Labels { side: None, proposal: None },
        })
    }
}

impl Reading {
    /// For values that are not in a file.
    pub fn of_values(meaning: Meaning) -> Self {
        Self {
            options: MaskOptions::default(),
            meaning,
            by_colour: false,
            palette: Vec::new(),
            names: BTreeMap::new(),
            ignored: Vec::new(),
        }
    }

    /// Every label of every file is one structure.
    pub fn joins_everything(&self) -> bool {
        matches!(&self.meaning, Meaning::Listed(spec) if *spec == LabelSpec::any())
    }

    /// A name that the plan has not seen takes the spelling of one that it has, or else lower case.
    pub fn called(&self, name: &str) -> String {
        let alike = || {
            self.names.iter().find(|(known, _)| structure_key(known) == structure_key(name)).map(|(_, called)| called)
        };
        let unseen = || if self.meaning == Meaning::Named { name.to_lowercase() } else { name.into() };
        self.names.get(name).or_else(alike).cloned().unwrap_or_else(unseen)
    }

    /// The structures, and a note if values had to be repaired.
    pub fn structures(&self, mask: &Mask) -> Result<(Structures, Option<&'static str>), Misfit> {
        if self.meaning == Meaning::Named {
            let is_blank = matches!(mask.runs[..], [only] if only.value == 0.0);
            return if is_blank { Ok((Vec::new(), None)) } else { Err(Misfit::OtherNames) };
        } else if let Meaning::Threshold { at, structure } = &self.meaning {
            let mut voxels = Voxels::default();
            for (range, value) in mask.spans() {
                if Label::of(value, &mask.values, true).number().ok_or(Misfit::Coloured)? >= *at {
                    voxels.push(range);
                }
            }
            return Ok((vec![(structure.clone(), voxels)], None));
        }
        // Where unlisted values count as background, strays would vanish unnoticed.
        let is_open = matches!(&self.meaning, Meaning::Listed(spec) if spec.background.is_empty() || spec.rest != Rest::Background);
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
        // Instances may be countless, and are one structure.
        let max_labels = if matches!(&self.meaning, Meaning::Listed(LabelSpec { rest: Rest::In(_), .. })) {
            usize::MAX
        } else {
            MAX_LABELS
        };
        let (mut numbering, mut targets_of) = (Numbering::new(label_of), Vec::new());
        for (range, value) in mask.spans() {
            let number = numbering.number(value);
            if number == max_labels {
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
            Meaning::Listed(spec) if spec.rest != Rest::Background && !spec.lists(label) && !label.is_fraction() => {
                let name = spec.names_of(label).remove(0);
                Ok(vec![structures.iter().position(|(other, _)| *other == name).unwrap_or_else(|| {
                    structures.push((name, Voxels::default()));
                    structures.len() - 1
                })])
            }
            Meaning::Listed(spec) if !spec.lists(label) && (!spec.background.is_empty() || label.is_fraction()) => {
                Err(Misfit::UnlistedValue(label, spec.to_string()))
            }
            Meaning::Listed(spec) => {
                Ok((0..spec.structures.len()).filter(|&index| spec.structures[index].1.contains(&label)).collect())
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

/// The mask with these labels painted over by their neighbours, and where they were. `None` if it has none of them.
pub fn without_labels(mask: &Mask, labels: &[Label]) -> Option<(Mask, Voxels)> {
    // A number is a palette's index, and a colour one of its entries.
    let is_listed =
        |value: f32| labels.iter().any(|&label| label == Label::of(value, &mask.values, label.number().is_none()));
    if labels.is_empty() || !mask.runs.iter().any(|run| is_listed(run.value)) {
        return None;
    }
    let voxels = mask.spans().filter(|&(_, value)| is_listed(value)).map(|(range, _)| range).collect();
    let (mut runs, mut neighbour) =
        (RunWriter::default(), mask.runs.iter().map(|run| run.value).find(|&value| !is_listed(value)).unwrap_or(0.0));
    for (range, value) in mask.spans() {
        neighbour = if is_listed(value) { neighbour } else { value };
        runs.push(neighbour, range.len() as u32);
    }
    Some((Mask { runs: runs.finish(), values: mask.values.clone(), ..*mask }, voxels))
}
