//! What stops segfair or needs the user's answer, as a value that each host puts into its own words.

use serde::{Deserialize, Serialize};

/// Its text is the file and the cause. Only a host knows how the remedy is applied: by a flag, an option or a control.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Problem {
    /// The file or the set of files at fault, if it is one.
    pub file: Option<String>,
    /// What is wrong, with any advice that is the same in every host, such as saving the file again.
    pub cause: String,
    /// The choice that settles it, if one does.
    pub remedy: Option<Remedy>,
}

/// A `side` is `truth` or a method's name. Without one, the choice is for every set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Remedy {
    /// Say which set is the truth.
    Roles,
    /// Say whether a case without a prediction is scored as missed or left out.
    Missing,
    /// Say which values make up which structure.
    Labels { side: Option<String>, proposal: Option<String> },
    /// Say from which value a soft map is the structure.
    Threshold { side: Option<String>, proposal: Option<f32> },
    /// Say what an array's axes are. The likeliest reading comes first.
    Axes { options: Vec<String> },
    /// Say which array of an `.npz` is the mask.
    Key { options: Vec<String> },
    /// Scale the predictions, or crop the truth.
    Resize,
    /// Go by the headers, or scale the predictions, or crop the truth.
    Place,
    /// Give the threshold to one side, whose labels are then read as a soft map.
    SideThreshold,
    /// Say whether the masks are of eyes.
    Anatomy,
    /// Count the true voxels with this label on neither side.
    IgnoreLabel { label: String },
    /// Give a method's structures the truth's names.
    SameStructures { proposal: Vec<Rename> },
    /// Read the files the `other` way, if there is one, or confirm that the model really is that bad.
    Doubt { other: Option<Box<Remedy>> },
    /// Say whether an array runs x first.
    Transpose,
    /// Disregard the predictions' headers.
    IgnoreGeometry,
    /// Give a spacing for every case.
    Spacing,
    /// Say which column of a case table holds the ids.
    IdColumn { options: Vec<String> },
    /// Use another table, or go without this one.
    Table,
    /// Say which cases come from one patient. The likeliest columns are offered.
    Patient { options: Vec<String> },
    /// Give one name to what score tables call by several.
    Rename { of: NameKind, proposal: Vec<Rename> },
    /// Say which score tables are different sites.
    Sites,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum NameKind {
    Method,
    Site,
    Structure,
}

/// Things that end up with one name are merged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Rename {
    pub of: NameKind,
    /// The path of the one score table that it holds for.
    #[serde(default)]
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub table: Option<String>,
    /// With a `table`, an empty name stands for the rows that name no method or site.
    pub from: String,
    pub to: String,
}

impl Problem {
    pub(crate) fn new(cause: impl ToString) -> Self {
        Self { file: None, cause: cause.to_string(), remedy: None }
    }

    pub(crate) fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    pub(crate) fn with_remedy(self, remedy: impl Into<Option<Remedy>>) -> Self {
        Self { remedy: remedy.into(), ..self }
    }

    /// The whole message, with the remedy in a host's words.
    pub fn worded(&self, word: impl Fn(&Remedy) -> String) -> String {
        self.remedy.as_ref().map_or_else(|| self.to_string(), |remedy| format!("{self}. {}", word(remedy)))
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.file {
            Some(file) => write!(out, "{file}: {}", self.cause),
            None => out.write_str(&self.cause),
        }
    }
}

impl std::error::Error for Problem {}

impl NameKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Method => "method",
            Self::Site => "site",
            Self::Structure => "structure",
        }
    }
}
