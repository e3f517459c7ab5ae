//! What a set's files are.

use serde::{Deserialize, Serialize};

use super::{problem, saved};
use crate::files::{Entry, Listing, Store};
use crate::formats::{self, FileKind};
use crate::intake::{CaseFiles, OpticSet, Reading, SideChoice};
use crate::quality::QualityError;
use crate::quality::set::MAX_SAMPLES;
use crate::text::path::has_extension;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum SetLayout {
    /// Images or masks, one a file.
    Pictures,
    /// `.xyz` files.
    Clouds,
    /// One array, with a sample along its first axis.
    Array,
    /// One table, with a sample a row.
    Table,
    /// The description and the array of saved features.
    Saved,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SetPlan {
    pub layout: SetLayout,
    /// In the order of their paths.
    pub entries: Vec<Entry>,
    pub notes: Vec<String>,
    /// How to read the pictures as masks, should their outlines be asked for.
    pub mask_choice: SideChoice,
    /// Takes the place of `entries` after [`Self::as_masks`].
    pub masks: Option<MaskCases>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct MaskCases {
    pub cases: Vec<CaseFiles>,
    #[cfg_attr(feature = "wasm", tsify(type = "unknown"))]
    pub reading: Reading,
}

impl SetPlan {
    /// `name` is what messages call the set.
    pub fn new(
        name: &str,
        Listing { mut entries, problems }: Listing,
        mask_choice: SideChoice,
    ) -> Result<Self, QualityError> {
        if let Some(problem) = problems.into_iter().next() {
            return Err(problem.into());
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        let is_array = |entry: &Entry| [".npy", ".npz"].iter().any(|ending| has_extension(&entry.path, ending));
        let fits = |layout: SetLayout, entry: &Entry| match layout {
            SetLayout::Saved => saved::FILE_NAMES.contains(&entry.name()),
            SetLayout::Pictures | SetLayout::Array => formats::kind(&entry.path) == FileKind::Mask,
            SetLayout::Clouds => has_extension(&entry.path, ".xyz"),
            SetLayout::Table => {
                formats::kind(&entry.path) == FileKind::Table
                    || (entries.len() == 1 && has_extension(&entry.path, ".txt"))
            }
        };
        let is_saved = entries.iter().any(|entry| entry.name() == saved::FILE_NAMES[1]);
        let layout = [SetLayout::Pictures, SetLayout::Clouds, SetLayout::Table]
            .into_iter()
            .find(|&layout| entries.iter().any(|entry| fits(layout, entry)))
            .map(|layout| if is_saved { SetLayout::Saved } else { layout })
            .ok_or_else(|| QualityError::NothingToRead(name.into()))?;
        let (used, others): (Vec<_>, Vec<_>) = entries.iter().cloned().partition(|entry| fits(layout, entry));
        let layout = match (layout, &used[..]) {
            (SetLayout::Pictures, [only]) if is_array(only) => SetLayout::Array,
            (SetLayout::Table, [_, second, ..]) | (SetLayout::Saved, [_, _, second, ..]) => {
                return Err(problem(&second.path, "this is a second matrix in one set. Give one for each set").into());
            }
            _ if used.len() > MAX_SAMPLES => return Err(QualityError::TooManySamples(name.into())),
            _ => layout,
        };
        let note = |first: &Entry| {
            format!("files of another kind are not read: {}, the first being {}", others.len(), first.path)
        };
        Ok(Self {
            layout,
            notes: others.first().map(note).into_iter().collect(),
            entries: used,
            mask_choice,
            masks: None,
        })
    }

    /// Works out from a sample of the files which values are cup and disc, and which files make one case.
    pub fn as_masks(&self, store: &dyn Store) -> Result<Self, QualityError> {
        let OpticSet { cases, reading } =
            OpticSet::new(&self.entries, self.mask_choice.clone(), store).map_err(QualityError::Masks)?;
        Ok(Self { entries: Vec::new(), masks: Some(MaskCases { cases, reading }), ..self.clone() })
    }

    /// Plans of at most `size` samples, to read apart and append. None for a set that is one file.
    pub fn parts(&self, size: usize) -> Vec<Self> {
        let empty = Self { entries: Vec::new(), masks: None, ..self.clone() };
        match (&self.masks, self.layout) {
            (Some(MaskCases { cases, reading }), _) => (cases.chunks(size.max(1)))
                .map(|cases| Self {
                    masks: Some(MaskCases { cases: cases.to_vec(), reading: reading.clone() }),
                    ..empty.clone()
                })
                .collect(),
            (None, SetLayout::Pictures | SetLayout::Clouds) => self
                .entries
                .chunks(size.max(1))
                .map(|entries| Self { entries: entries.to_vec(), ..empty.clone() })
                .collect(),
            _ => Vec::new(),
        }
    }
}
