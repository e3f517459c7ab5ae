//! Which values make up which structure.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Label;
use crate::optic::{CUP, DISC, PRESETS, RIM};

const BACKGROUND: &str = "background";

/// Written as `optic`, `fairseg`, `refuge`, or a list such as `liver=1+2,tumour=2`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(try_from = "String", into = "String")]
#[cfg_attr(feature = "wasm", tsify(type = "string"))]
pub struct LabelSpec {
    pub structures: Vec<(String, Vec<Label>)>,
    /// If any are listed, a value that is listed nowhere is an error. Otherwise it is background.
    pub background: Vec<Label>,
}

impl LabelSpec {
    pub fn optic(background: Label, rim: Label, cup: Label) -> Self {
        Self { structures: vec![(CUP.into(), vec![cup]), (RIM.into(), vec![rim])], background: vec![background] }
    }

    pub fn presets() -> impl Iterator<Item = (&'static str, Self)> {
        PRESETS.into_iter().map(|(name, levels)| {
            let [background, rim, cup] = levels.map(Label::Number);
            (name, Self::optic(background, rim, cup))
        })
    }

    /// The name `background` lists the values that are no structure.
    pub fn from_names(named: impl IntoIterator<Item = (String, Vec<Label>)>) -> Result<Self, String> {
        let mut spec = Self::default();
        for (name, labels) in named {
            let name = match name.trim().to_lowercase().as_str() {
                "disk" => DISC.into(),
                known @ (BACKGROUND | CUP | RIM | DISC) => known.into(),
                _ => name.trim().to_string(),
            };
            match spec.structures.iter_mut().find(|(other, _)| *other == name) {
                _ if name == BACKGROUND => spec.background.extend(labels),
                Some((_, earlier)) => earlier.extend(labels),
                None => spec.structures.push((name, labels)),
            }
        }
        if let Some(label) = spec.foreground().find(|label| spec.background.contains(label)) {
            return Err(format!("{label} is both background and a structure. List it once"));
        }
        if spec.structures.is_empty() {
            Err("no structure is named. Write a list such as liver=1+2".into())
        } else {
            Ok(spec)
        }
    }

    /// Each value is a structure of that name.
    pub fn by_value(background: Label, foreground: impl IntoIterator<Item = Label>) -> Self {
        let structures = foreground.into_iter().map(|label| (label.to_string(), vec![label])).collect();
        Self { structures, background: vec![background] }
    }

    pub fn foreground(&self) -> impl Iterator<Item = Label> + '_ {
        self.structures.iter().flat_map(|(_, labels)| labels).copied()
    }

    pub fn lists(&self, label: Label) -> bool {
        self.background.contains(&label) || self.foreground().any(|listed| listed == label)
    }

    /// The structures that a value belongs to.
    pub fn names_of(&self, label: Label) -> impl Iterator<Item = &str> {
        self.structures.iter().filter(move |(_, labels)| labels.contains(&label)).map(|(name, _)| name.as_str())
    }
}

impl FromStr for LabelSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some((_, preset)) = Self::presets().find(|(name, _)| name.eq_ignore_ascii_case(text.trim())) {
            return Ok(preset);
        }
        let named =
            |item: &str| {
                let (name, labels) = item.rsplit_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or_else(|| {
                format!("{item:?} names no labels. Write optic, fairseg, refuge, or a list such as liver=1+2,tumour=2")
            })?;
                Ok((name.into(), labels.split('+').map(str::parse).collect::<Result<_, _>>()?))
            };
        let items = text.split(',').filter(|item| !item.trim().is_empty());
        Self::from_names(items.map(named).collect::<Result<Vec<_>, String>>()?)
    }
}

impl fmt::Display for LabelSpec {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some((name, _)) = Self::presets().find(|(_, preset)| preset == self) {
            return out.write_str(name);
        }
        let items = self
            .structures
            .iter()
            .map(|(name, labels)| (name.as_str(), labels))
            .chain([(BACKGROUND, &self.background)]);
        let items = items.filter(|(_, labels)| !labels.is_empty()).map(|(name, labels)| {
            format!("{name}={}", labels.iter().map(Label::to_string).collect::<Vec<_>>().join("+"))
        });
        out.write_str(&items.collect::<Vec<_>>().join(","))
    }
}

impl TryFrom<String> for LabelSpec {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<LabelSpec> for String {
    fn from(spec: LabelSpec) -> Self {
        spec.to_string()
    }
}
