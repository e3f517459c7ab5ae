//! Which values make up which structure.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Label;
use crate::optic::{CUP, DISC, PRESETS, RIM};

const BACKGROUND: &str = "background";
const OTHERS: &str = "others";
const ANY: &str = "any";
const FOREGROUND: &str = "foreground";
const MAX_RANGE: i32 = 1 << 16;

/// Written as `optic`, `fairseg`, `refuge`, `any`, or a list such as `liver=1+2,ribs=10-33,others`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(try_from = "String", into = "String")]
#[cfg_attr(feature = "wasm", tsify(type = "string"))]
pub struct LabelSpec {
    pub structures: Vec<(String, Vec<Label>)>,
    pub background: Vec<Label>,
    pub rest: Rest,
}

/// What a value is that is listed nowhere.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Rest {
    /// It is background, or an error if the background is listed.
    #[default]
    Background,
    /// A structure that is named by its number. Written `others`.
    Numbered,
    /// Part of this structure. Written `name=any`.
    In(String),
}

impl LabelSpec {
    pub fn optic(background: Label, rim: Label, cup: Label) -> Self {
        Self {
            structures: vec![(CUP.into(), vec![cup]), (RIM.into(), vec![rim])],
            background: vec![background],
            rest: Rest::Background,
        }
    }

    pub fn presets() -> impl Iterator<Item = (&'static str, Self)> {
        PRESETS.into_iter().map(|(name, levels)| {
            let [background, rim, cup] = levels.map(Label::Number);
            (name, Self::optic(background, rim, cup))
        })
    }

    /// The name `background` lists the values that are no structure.
    pub fn from_names(named: impl IntoIterator<Item = (String, Vec<Label>)>) -> Result<Self, String> {
        Self::with_rest(named, Rest::Background)
    }

    /// From a file's own table, which may have gaps. Whatever it calls 0 is the background.
    pub(crate) fn from_table(named: Vec<(String, Vec<Label>)>) -> Option<Self> {
        let structures = named.into_iter().filter(|(_, labels)| *labels != [Label::ZERO]);
        // A comma would end the name once the list is written out.
        Self::with_rest(structures.map(|(name, labels)| (name.replace(',', ";"), labels)), Rest::Numbered).ok()
    }

    /// Every value but 0 is one structure.
    pub fn any() -> Self {
        Self {
            structures: vec![(FOREGROUND.into(), Vec::new())],
            background: vec![Label::ZERO],
            rest: Rest::In(FOREGROUND.into()),
        }
    }

    pub(crate) fn single(name: &str, label: Label) -> Self {
        Self { structures: vec![(name.into(), vec![label])], ..Self::default() }
    }

    /// A structure whose name another takes is kept apart from it, if any mask holds it.
    pub(crate) fn renamed(mut self, pairs: &[(&str, &str)], is_held: impl Fn(&str) -> bool) -> Self {
        let is_displaced =
            |name: &str| pairs.iter().any(|&(_, to)| to == name) && !pairs.iter().any(|&(from, _)| from == name);
        if self.structures.extract_if(.., |(name, _)| is_displaced(name) && !is_held(name)).count() > 0
            && !self.background.is_empty()
        {
            self.rest = Rest::Numbered;
        }
        let unlisted = pairs
            .iter()
            .filter_map(|(from, _)| from.parse().ok())
            .filter(|&label| self.rest == Rest::Numbered && !self.lists(label));
        let unlisted: Vec<_> = unlisted.map(|label: Label| (label.to_string(), vec![label])).collect();
        self.structures.extend(unlisted);
        for (name, _) in &mut self.structures {
            match pairs.iter().find(|(from, _)| from == name) {
                Some((_, to)) => *name = to.replace(',', ";"),
                None if pairs.iter().any(|(_, to)| to == name) => *name = format!("unmatched_{name}"),
                None => {}
            }
        }
        self
    }

    fn with_rest(named: impl IntoIterator<Item = (String, Vec<Label>)>, rest: Rest) -> Result<Self, String> {
        let mut spec = Self { rest, ..Self::default() };
        for (name, labels) in named {
            let name = usual_name(&name);
            match spec.structures.iter_mut().find(|(other, _)| *other == name) {
                _ if name == BACKGROUND => spec.background.extend(labels),
                Some((_, earlier)) => earlier.extend(labels),
                None => spec.structures.push((name, labels)),
            }
        }
        if let Some(label) = spec.foreground().find(|label| spec.background.contains(label)) {
            return Err(format!("{label} is both background and a structure. List it once"));
        }
        if spec.rest != Rest::Background && spec.background.is_empty() && !spec.lists(Label::ZERO) {
            spec.background.push(Label::ZERO);
        }
        if spec.structures.is_empty() && spec.rest != Rest::Numbered {
            Err("no structure is named. Write a list such as liver=1+2".into())
        } else {
            Ok(spec)
        }
    }

    /// Each value is a structure of that name.
    pub fn by_value(background: Label, foreground: impl IntoIterator<Item = Label>) -> Self {
        let structures = foreground.into_iter().map(|label| (label.to_string(), vec![label])).collect();
        Self { structures, background: vec![background], rest: Rest::Background }
    }

    pub fn foreground(&self) -> impl Iterator<Item = Label> + '_ {
        self.structures.iter().flat_map(|(_, labels)| labels).copied()
    }

    pub fn lists(&self, label: Label) -> bool {
        self.background.contains(&label) || self.foreground().any(|listed| listed == label)
    }

    /// The structures that a value belongs to.
    pub fn names_of(&self, label: Label) -> Vec<String> {
        match &self.rest {
            Rest::Numbered if !self.lists(label) => vec![label.to_string()],
            Rest::In(name) if !self.lists(label) => vec![name.clone()],
            _ => self
                .structures
                .iter()
                .filter(|(_, labels)| labels.contains(&label))
                .map(|(name, _)| name.clone())
                .collect(),
        }
    }
}

/// One label, or a range such as `10-33`.
fn parse_labels(text: &str) -> Result<Vec<Label>, String> {
    let text = text.trim();
    let dash = || {
        text.char_indices()
            .skip(1)
            .find(|&(_, character)| character == '-')
            .map(|(at, _)| (&text[..at], &text[at + 1..]))
    };
    let ends = text
        .split_once("..")
        .or_else(dash)
        .map(|(first, last)| (first.trim().parse::<i32>(), last.trim().parse::<i32>()));
    match ends {
        Some((Ok(first), Ok(last)))
            if last.checked_sub(first).is_some_and(|length| (0..MAX_RANGE).contains(&length)) =>
        {
            Ok((first..=last).map(|number| Label::Number(number as f32)).collect())
        }
        Some((Ok(_), Ok(_))) => {
            Err(format!("{text:?} is no range of labels. Write the lower end first, and span at most {MAX_RANGE}"))
        }
        _ => Ok(vec![text.parse()?]),
    }
}

/// With a range for each three or more whole numbers in a row.
fn labels_text(labels: &[Label]) -> String {
    let follows = |a: &Label, b: &Label| {
        a.is_whole_number() && a.number().is_some_and(|a| a >= 0.0 && Some(a + 1.0) == b.number())
    };
    let piece = |run: &[Label]| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        _ => run.iter().map(Label::to_string).collect::<Vec<_>>().join("+"),
    };
    labels.chunk_by(follows).map(piece).collect::<Vec<_>>().join("+")
}

impl FromStr for LabelSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut whole_words = Self::presets().chain([(ANY, Self::any())]);
        if let Some((_, preset)) = whole_words.find(|(name, _)| name.eq_ignore_ascii_case(text.trim())) {
            return Ok(preset);
        }
        let (mut named, mut rest) = (Vec::new(), Rest::Background);
        for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            if item == OTHERS {
                rest = Rest::Numbered;
                continue;
            }
            let (name, values) = item.rsplit_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or_else(|| {
                format!("{item:?} names no labels. Write optic, fairseg, refuge, any, or a list such as liver=1+2,tumour=2")
            })?;
            let (any, listed): (Vec<&str>, Vec<&str>) = values.split('+').partition(|value| value.trim() == ANY);
            named.push((name.into(), listed.into_iter().map(parse_labels).collect::<Result<Vec<_>, _>>()?.concat()));
            if !any.is_empty() {
                rest = Rest::In(usual_name(name));
            }
        }
        if rest == Rest::In(BACKGROUND.into()) {
            named.retain(|(name, _): &(String, _)| usual_name(name) != BACKGROUND);
            rest = Rest::Background;
        }
        Self::with_rest(named, rest)
    }
}

impl fmt::Display for LabelSpec {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some((name, _)) = Self::presets().chain([(ANY, Self::any())]).find(|(_, preset)| preset == self) {
            return out.write_str(name);
        }
        let named = self
            .structures
            .iter()
            .map(|(name, labels)| (name.as_str(), labels))
            .chain([(BACKGROUND, &self.background)]);
        let item = |(name, labels): (&str, &Vec<Label>)| {
            let any = matches!(&self.rest, Rest::In(own) if own == name).then(|| ANY.to_string());
            let values: Vec<String> =
                Some(labels_text(labels)).filter(|text| !text.is_empty()).into_iter().chain(any).collect();
            (!values.is_empty()).then(|| format!("{name}={}", values.join("+")))
        };
        let others = (self.rest == Rest::Numbered).then(|| OTHERS.to_string());
        out.write_str(&named.filter_map(item).chain(others).collect::<Vec<_>>().join(","))
    }
}

fn usual_name(name: &str) -> String {
    match name.trim().to_lowercase().as_str() {
        "disk" => DISC.into(),
        known @ (BACKGROUND | CUP | RIM | DISC) => known.into(),
        _ => name.trim().into(),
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
