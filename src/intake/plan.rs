//! What was understood of the files, for the user to check before scoring.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::labels::Thumbnail;
use super::{Choices, Label};
use crate::cases::words::Role;
use crate::formats::Axes;
use crate::problem::Problem;
use crate::text::some_of;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Plan {
    pub sources: Vec<SourceSummary>,
    pub methods: Vec<String>,
    pub case_count: usize,
    /// The first few.
    pub pairs: Vec<PairSummary>,
    /// One for each method that has any.
    pub unmatched: Vec<Unmatched>,
    /// The truth, and then each method.
    pub sides: Vec<SideSummary>,
    pub tables: Vec<TableSummary>,
    /// What stands in the way of scoring. There is nothing to propose for these.
    pub obstacles: Vec<Problem>,
    /// Proposals that hold only once the user confirms them.
    pub questions: Vec<Problem>,
    /// The choices as they were given, with each side's under the name that its files now go by.
    pub choices: Choices,
    /// The same with those proposals filled in.
    pub confirmed: Choices,
    /// The cup was told from the rim by lying inside it, which the user should see before scoring.
    pub has_inferred_labels: bool,
    pub notes: Vec<String>,
    /// An estimate of the memory that scoring one case takes.
    pub bytes_per_case: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SourceSummary {
    pub name: String,
    pub role: Role,
    pub method: String,
    pub mask_count: usize,
    pub example: String,
    /// The sets beside it that hold the same cases, of which only one can be the truth.
    pub rivals: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct PairSummary {
    pub id: String,
    /// The file names of the truth, and then of each method.
    pub files: Vec<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Unmatched {
    pub method: String,
    /// Cases with no prediction.
    pub truth_ids: Vec<String>,
    /// Predictions with no case.
    pub pred_ids: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SideSummary {
    pub name: String,
    /// Its first set.
    pub source: String,
    /// The values that have been seen, background first.
    pub labels: Vec<LabelSummary>,
    pub threshold: Option<f32>,
    /// The structures that have files of their own.
    pub parts: Vec<String>,
    /// The structures that the files name themselves, if they are matched by those names and not by `labels`.
    pub named: Vec<String>,
    /// Its labels were named by the user or by a table among its files, and not taken from another side.
    pub has_own_names: bool,
    pub thumbnail: Option<Thumbnail>,
    /// The thumbnail holds grey levels.
    pub is_soft: bool,
    /// It has too many labels to list.
    pub has_instances: bool,
    pub sizes: Vec<String>,
    pub spacings: Vec<String>,
    /// The ways to read its arrays, where they can be read in several.
    pub axes_options: Vec<AxesOption>,
    pub key_options: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct LabelSummary {
    pub value: String,
    /// None for background.
    pub structures: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct AxesOption {
    pub axes: Axes,
    pub description: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct TableSummary {
    pub path: String,
    pub columns: Vec<String>,
    pub is_used: bool,
    pub id_column: Option<String>,
    pub matched_count: usize,
}

impl SideSummary {
    /// What its values were taken to mean.
    pub fn describe(&self) -> String {
        if !self.named.is_empty() {
            return format!("the files name their structures: {}", some_of(&self.named));
        }
        let label = |label: &LabelSummary| match &label.structures[..] {
            [] => format!("{} is background", label.value),
            _ if !self.parts.is_empty() => format!("{} is the structure", label.value),
            names => format!("{} is {}", label.value, names.join(" and ")),
        };
        let values = match self.threshold {
            Some(at) => format!("{at} or more is the structure"),
            None if self.labels.len() == 1 && self.has_instances => "every value but 0 is the structure".into(),
            None if self.labels.iter().all(|label| label.structures.iter().all(|name| *name == label.value)) => {
                format!("{} is background, and other values are structures of that name", self.labels[0].value)
            }
            None => some_of(self.labels.iter().map(label)),
        };
        if self.parts.is_empty() {
            values
        } else {
            format!("one file each for {}, in which {values}", some_of(&self.parts))
        }
    }
}

impl Plan {
    /// Lists labels that turned up only in the run, so that they can be named too.
    pub(crate) fn add_labels(&mut self, labels: &BTreeSet<Label>) {
        let choices = &self.choices;
        for side in self.sides.iter_mut().filter(|side| side.named.is_empty() && side.parts.is_empty() && !side.is_soft)
        {
            let listed: BTreeSet<String> =
                side.labels.iter().flat_map(|label| label.structures.iter().chain([&label.value])).cloned().collect();
            let late = labels.iter().map(Label::to_string).filter(|value| !listed.contains(value));
            let spec = choices.side(&side.name).labels;
            let names = |value: &String| {
                spec.as_ref().zip(value.parse().ok()).map_or(vec![value.clone()], |(spec, label)| spec.names_of(label))
            };
            side.labels.extend(late.map(|value| LabelSummary { structures: names(&value), value }));
        }
    }

    /// What stops a host that has nobody to ask.
    pub fn first_problem(&self) -> Option<&Problem> {
        self.obstacles.iter().chain(&self.questions).next()
    }
}
