//! The equity-scaled score: overall / (1 + penalty), for higher-is-better scores on the 0 to 1 scale.

use serde::{Deserialize, Serialize};

/// Three penalties go by the same name in the literature.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum EquityFormula {
    /// Sample SD of the group means, as in the FairDiff paper
    #[default]
    Sd,
    /// Sum of |group - overall|, as in FairSeg's current script
    Sum,
    /// Population SD of the group means, as in FairMedFM
    PopulationSd,
}

impl EquityFormula {
    pub const ALL: [Self; 3] = [Self::Sd, Self::Sum, Self::PopulationSd];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sd => "sd",
            Self::Sum => "sum",
            Self::PopulationSd => "population-sd",
        }
    }

    pub fn penalty_in_words(self) -> &'static str {
        match self {
            Self::Sd => "the sample SD of the group means",
            Self::Sum => "the sum of each group's absolute difference from the overall mean",
            Self::PopulationSd => "the population SD of the group means",
        }
    }

    /// `None` for fewer than two groups, which have no disparity to measure.
    ///
    /// Each penalty is a seminorm of (`overall`, `group_means`), so the penalty of the errors bounds the error of
    /// the penalty.
    pub fn penalty(self, overall: f64, group_means: &[f64]) -> Option<f64> {
        let count = group_means.len() as f64;
        let squares = || {
            let centre = group_means.iter().sum::<f64>() / count;
            group_means.iter().map(|mean| (mean - centre) * (mean - centre)).sum::<f64>()
        };
        (group_means.len() >= 2).then(|| match self {
            Self::Sd => (squares() / (count - 1.0)).sqrt(),
            Self::Sum => group_means.iter().map(|mean| (mean - overall).abs()).sum(),
            Self::PopulationSd => (squares() / count).sqrt(),
        })
    }

    pub fn scaled(self, overall: f64, group_means: &[f64]) -> Option<f64> {
        self.penalty(overall, group_means).map(|penalty| overall / (1.0 + penalty))
    }
}
