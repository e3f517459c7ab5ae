//! How to read an array that has more axes than a picture.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Written `volume`, `stack`, `classes-first`, `stack+rgb-last` and so on. The default is `volume`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(try_from = "String", into = "String")]
#[cfg_attr(feature = "wasm", tsify(type = "string"))]
pub struct Axes {
    /// The first axis counts cases.
    pub stack: bool,
    pub channels: Option<Channels>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channels {
    pub kind: ChannelKind,
    /// They are the last axis, not a case's first.
    pub last: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelKind {
    /// One-hot, softmax or logits, background included. The label is the number of the largest channel.
    Classes,
    /// A mask or probability per structure, and they may overlap. Channel `c` adds 2^c where it is 0.5 or more.
    Structures,
    /// The same before the sigmoid, so that a channel counts where it is 0 or more.
    StructureLogits,
    /// Red, green and blue from 0 to 255. A fourth channel is ignored.
    Rgb,
}

impl ChannelKind {
    pub const ALL: [Self; 4] = [Self::Classes, Self::Structures, Self::StructureLogits, Self::Rgb];

    fn name(self) -> &'static str {
        match self {
            Self::Classes => "classes",
            Self::Structures => "structures",
            Self::StructureLogits => "structure-logits",
            Self::Rgb => "rgb",
        }
    }

    /// Whether there can be `count` such channels.
    pub(crate) fn allows(self, count: u64) -> bool {
        match self {
            Self::Classes => count <= 1024,
            // Each takes one bit of a label.
            Self::Structures | Self::StructureLogits => count <= 24,
            Self::Rgb => matches!(count, 3 | 4),
        }
    }
}

impl Axes {
    pub const VOLUME: Self = Self { stack: false, channels: None };
    pub const STACK: Self = Self { stack: true, channels: None };

    pub fn all() -> impl Iterator<Item = Self> {
        let channels = ChannelKind::ALL.into_iter().flat_map(|kind| [false, true].map(|last| Channels { kind, last }));
        let channels = std::iter::once(None).chain(channels.map(Some));
        channels.flat_map(|channels| [false, true].map(|stack| Self { stack, channels }))
    }

    /// In words, as a phrase to choose from.
    pub fn describe(&self) -> String {
        let Some(Channels { kind, last }) = self.channels else {
            return if self.stack { "a stack of cases" } else { "one volume" }.into();
        };
        let cases = if self.stack { "a stack of cases" } else { "one case" };
        let channels = match kind {
            ChannelKind::Classes => "a channel per class, background included",
            ChannelKind::Structures => "a mask or probability per structure",
            ChannelKind::StructureLogits => "a logit per structure",
            ChannelKind::Rgb => "red, green and blue",
        };
        format!(
            "{cases} with {channels} ({} axis)",
            if last {
                "last"
            } else if self.stack {
                "second"
            } else {
                "first"
            }
        )
    }
}

impl fmt::Display for Axes {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some(Channels { kind, last }) = self.channels else {
            return out.write_str(if self.stack { "stack" } else { "volume" });
        };
        write!(out, "{}{}-{}", if self.stack { "stack+" } else { "" }, kind.name(), if last { "last" } else { "first" })
    }
}

impl FromStr for Axes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::all().find(|axes| axes.to_string().eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
            format!(
                "{text:?} is no way to read axes. Use volume, stack, or one of classes, structures, structure-logits \
                 and rgb with -first or -last, as in classes-first or stack+rgb-last"
            )
        })
    }
}

impl TryFrom<String> for Axes {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Axes> for String {
    fn from(axes: Axes) -> Self {
        axes.to_string()
    }
}
