//! What the user has decided about the files. Whatever is left open is proposed.

use serde::{Deserialize, Serialize};

use super::{Label, LabelSpec};
use crate::cases::words::Role;
use crate::formats::{Axes, MaskOptions};
use crate::mask::Resize;
use crate::text::path::file_name;

/// The name of the truth's side. The other sides go by their methods' names.
pub const TRUTH: &str = "truth";

/// A name that no method shares with the truth's side.
pub fn method_name(name: &str) -> String {
    if name.trim() == TRUTH { format!("{TRUTH} (predicted)") } else { name.trim().into() }
}

/// What becomes of a case whose prediction is missing or unreadable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum MissingRule {
    /// Leave the case out, for every method
    Skip,
    /// Score it as missed
    Zero,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SourceChoice {
    pub source: String,
    pub role: Role,
    pub method: String,
}

/// How to read the truth's files, or one method's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SideChoice {
    pub side: String,
    /// A set of that side. With it the choice follows those files, whatever their role or method becomes.
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub source: Option<String>,
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub labels: Option<LabelSpec>,
    /// Values from this one upwards are the structure.
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub threshold: Option<f32>,
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub axes: Option<Axes>,
    /// The array to read from an `.npz`.
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub key: Option<String>,
    /// Pairs of a structure's name in the files and its name in the study.
    #[serde(default)]
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub renames: Vec<(String, String)>,
}

impl SideChoice {
    pub fn mask_options(&self) -> MaskOptions {
        MaskOptions { axes: self.axes, key: self.key.clone() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ManualPair {
    pub method: String,
    pub truth_id: String,
    pub pred_id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct TableChoice {
    pub path: String,
    pub is_used: bool,
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub id_column: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(default)]
pub struct Choices {
    pub sources: Vec<SourceChoice>,
    pub sides: Vec<SideChoice>,
    pub pairs: Vec<ManualPair>,
    pub tables: Vec<TableChoice>,
    pub missing: Option<MissingRule>,
    /// For every set of soft maps that has no threshold of its own.
    pub soft_threshold: Option<f32>,
    pub resize: Option<Resize>,
    /// Whether an array's axes are in the reverse of a NIfTI, NRRD or MHA file's, where the sizes cannot tell.
    pub transpose: Option<bool>,
    /// Compare voxel by voxel, whatever the predictions' headers say of position and spacing.
    pub ignore_geometry: bool,
    /// Between columns, rows and slices, in place of the files' own. An axis that is left open keeps theirs.
    pub spacing_mm: Option<[Option<f64>; 3]>,
    /// In the distances' unit. It is 2 unless given.
    pub nsd_tolerance: Option<f64>,
    /// Name the labels 1 and 2 rim and cup, if in images 1 surrounds 2.
    pub expect_optic: bool,
    /// Where one label lies inside another, ask whether the masks are of eyes, unless their paths say so.
    pub ask_anatomy: bool,
    /// True voxels with these labels count on neither side.
    pub ignored_labels: Vec<String>,
    /// The files are read rightly however poorly they fit, so the evidence against the reading raises no question.
    pub as_read: bool,
}

impl Choices {
    pub fn side(&self, name: &str) -> SideChoice {
        let chosen = self.sides.iter().find(|choice| choice.side == name);
        chosen.cloned().unwrap_or_else(|| SideChoice { side: name.into(), ..SideChoice::default() })
    }

    pub fn side_mut(&mut self, name: &str) -> &mut SideChoice {
        let index = self.sides.iter().position(|choice| choice.side == name).unwrap_or_else(|| {
            self.sides.push(self.side(name));
            self.sides.len() - 1
        });
        &mut self.sides[index]
    }

    /// A replay may find the table in another folder.
    pub fn table(&self, path: &str) -> Option<&TableChoice> {
        let same_name =
            || self.tables.iter().find(|choice| choice.is_used && file_name(&choice.path) == file_name(path));
        self.tables.iter().find(|choice| choice.path == path).or_else(same_name)
    }

    pub(super) fn check(&self) -> Result<(), &'static str> {
        check_distances(self.spacing_mm.map(|sides| sides.map(|mm| mm.unwrap_or(1.0))), self.nsd_tolerance)?;
        if self.ignored_labels.iter().any(|label| label.parse::<Label>().is_err()) {
            return Err("A label to ignore must be a number, or a colour such as #ff0000");
        }
        let mut thresholds = self.sides.iter().flat_map(|side| side.threshold).chain(self.soft_threshold);
        if thresholds.any(|threshold| !threshold.is_finite()) { Err("A threshold must be a number") } else { Ok(()) }
    }
}

pub fn check_distances(spacing_mm: Option<[f64; 3]>, nsd_tolerance: Option<f64>) -> Result<(), &'static str> {
    // Far enough from both ends of f64 that squared distances stay finite and distinct.
    if spacing_mm.is_some_and(|spacing| !spacing.iter().all(|mm| (1e-9..=1e9).contains(mm))) {
        Err("The spacing must be above 0 on every axis")
    } else if nsd_tolerance.is_some_and(|tolerance| !(0.0..f64::INFINITY).contains(&tolerance)) {
        Err("The NSD tolerance must be 0 or more")
    } else {
        Ok(())
    }
}
