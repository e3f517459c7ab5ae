//! What a score is of: a method, a block, some cases and a quantity.

use crate::check::heading::Quantity;
use crate::check::vocabulary::{self as words, is_one_of};
use crate::text::one_line;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::check) enum Cases {
    #[default]
    Overall,
    Group(String),
    /// Those whose attribute is unknown: in Overall and in no group.
    Ungrouped,
}

impl Cases {
    pub fn named(name: &str) -> Self {
        match () {
            () if name.is_empty() || is_one_of(name, words::OVERALL) => Self::Overall,
            () if is_one_of(name, words::UNKNOWN) => Self::Ungrouped,
            () => Self::Group(name.to_owned()),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Overall => "Overall",
            Self::Group(name) => name,
            Self::Ungrouped => "Unknown",
        }
    }
}

/// One method in one block.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::check) struct Series {
    pub block: String,
    /// Row labels that come round again start a block that has no name.
    pub round: u32,
    pub method: String,
}

/// What a cell is about.
#[derive(Clone, Debug, Default)]
pub(in crate::check) struct Subject {
    pub series: Series,
    pub attribute: String,
    pub cases: Cases,
    pub quantity: Quantity,
    /// The name of a metric that the vocabulary lacks.
    pub other_metric: String,
}

impl Subject {
    /// `ES-Dice`, `White IoU`.
    pub fn column_name(&self) -> String {
        let group = if self.cases == Cases::Overall { "" } else { self.cases.name() };
        one_line(&format!("{group} {} {}", self.other_metric, self.quantity.name()))
    }

    /// `Cup, SAMed`.
    pub fn row_name(&self) -> String {
        let parts = [self.series.block.as_str(), &self.series.method];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }
}
