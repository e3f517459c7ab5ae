//! Scores and pairs in the figures and words that the terminal and the page both show.

use serde::Serialize;

use super::{
    BaselineScore, BaselineVerdict, DrawRange, QualityBaseline, QualityFindings, QualityMetric, QualityScores,
    SamplePair, SetSide,
};

/// Four significant digits.
pub(super) fn figure(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if (1e-4..1e6).contains(&size) => format!("{value:.0$}", (3.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.3e}"),
    }
}

impl BaselineVerdict {
    pub fn words(self) -> &'static str {
        match self {
            Self::Within => "like real",
            Self::Worse => "worse",
            Self::Closer => "closer than real",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct RangeFigures {
    pub mean: String,
    /// As in `0.1200 to 0.3400`.
    pub range: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct BaselineFigures {
    pub score: BaselineScore,
    pub generated: RangeFigures,
    pub real: RangeFigures,
    pub verdict: String,
}

/// One score of the whole sets or of a group.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct ScoreFigures {
    pub metric: QualityMetric,
    pub name: String,
    pub meaning: String,
    pub value: String,
    pub baseline: Option<BaselineFigures>,
}

impl ScoreFigures {
    /// Of the scores that are there, in the order of the tables.
    pub fn list(scores: &QualityScores, baseline: Option<&QualityBaseline>) -> Vec<Self> {
        let range = |DrawRange { mean, low, high }| RangeFigures {
            mean: figure(mean),
            range: format!("{} to {}", figure(low), figure(high)),
        };
        let figures = |metric: QualityMetric| {
            let (name, meaning) = metric.words();
            let baseline = baseline.and_then(|baseline| baseline.score(metric)).map(|score| BaselineFigures {
                score: score.clone(),
                generated: range(score.generated),
                real: range(score.real),
                verdict: score.verdict.words().into(),
            });
            Some(Self {
                metric,
                name: name.into(),
                meaning: meaning.into(),
                value: figure(metric.of(scores)?),
                baseline,
            })
        };
        QualityMetric::ALL.into_iter().filter_map(figures).collect()
    }
}

/// One kind of finding.
pub(super) struct PairList<'a> {
    /// Its key in the JSON report.
    pub key: &'static str,
    pub heading: &'static str,
    /// Of each pair's sample and of its nearest.
    pub sides: [SetSide; 2],
    pub pairs: &'a [SamplePair],
}

impl QualityFindings {
    pub(super) fn lists(&self) -> [PairList<'_>; 4] {
        use SetSide::{Generated, Real};
        let copies = self.nearest_real.get(..self.copy_count).unwrap_or_default();
        [
            ("copies", "Generated samples that copy a real one", [Generated, Real], copies),
            ("generated_duplicates", "Duplicates in the generated set", [Generated; 2], &self.generated_duplicates),
            ("real_duplicates", "Duplicates in the real set", [Real; 2], &self.real_duplicates),
            ("uncovered", "Real samples that are nearest to no generated one", [Real, Generated], &self.uncovered),
        ]
        .map(|(key, heading, sides, pairs)| PairList { key, heading, sides, pairs })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct PairFigures {
    pub pair: SamplePair,
    pub distance: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct PairListFigures {
    pub heading: String,
    /// Of each pair's sample and of its nearest.
    pub sides: [SetSide; 2],
    pub pairs: Vec<PairFigures>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct FindingFigures {
    pub real_spacing: String,
    pub copy_distance: String,
    /// The findings, and the nearest pairs that are no copies.
    pub lists: Vec<PairListFigures>,
}

impl FindingFigures {
    pub fn new(findings: &QualityFindings) -> Self {
        let [copies, generated_duplicates, real_duplicates, uncovered] = findings.lists();
        let nearest = PairList {
            heading: if copies.pairs.is_empty() { "Nearest pairs" } else { "Other nearest pairs" },
            pairs: &findings.nearest_real[copies.pairs.len()..],
            ..copies
        };
        let figures = |PairList { heading, sides, pairs, .. }| PairListFigures {
            heading: heading.into(),
            sides,
            pairs: pairs.iter().map(|&pair| PairFigures { pair, distance: figure(pair.distance) }).collect(),
        };
        Self {
            real_spacing: figure(findings.real_spacing),
            copy_distance: figure(findings.copy_distance),
            lists: [copies, generated_duplicates, real_duplicates, nearest, uncovered].map(figures).into(),
        }
    }
}
