//! The gap of every structure by every attribute, at a glance.

use serde::{Deserialize, Serialize};

use super::numbers::{self, capitalised, metric_name};
use super::verdicts::{ClearestPair, test_of, verdict_word, with_method};
use crate::fairness::MEAN_OVER_STRUCTURES;
use crate::fairness::results::{Analysis, Breakdown, GroupedScores, Overview, Verdict};

/// Up to this many structures keep their own order, and are all shown.
pub const FEW_STRUCTURES: usize = 6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct GapCell {
    pub gap: f64,
    pub text: String,
    /// `None` before resampling.
    pub verdict: Option<Verdict>,
    /// Whose gap it is, and its verdict in words.
    pub description: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct GapRow {
    pub structure: String,
    pub label: String,
    /// One for each attribute.
    pub cells: Vec<Option<GapCell>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct GapMap {
    pub title: String,
    pub attributes: Vec<String>,
    /// Of many structures, those with the clearest gaps come first.
    pub rows: Vec<GapRow>,
}

/// Gaps that were found come first, by the least that they are sure to be. The others follow by their size.
fn importance(scores: &GroupedScores) -> (bool, f64) {
    let Some(disparity) = &scores.disparity else { return (false, -1.0) };
    match ClearestPair::of(scores, disparity).filter(|clearest| clearest.test.verdict == Verdict::Gap) {
        Some(clearest) => (true, clearest.at_least),
        None => (false, disparity.gap.value),
    }
}

fn by_importance(a: (bool, f64), b: (bool, f64)) -> std::cmp::Ordering {
    a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
}

/// In the first metric, for one method or among all.
fn most_important<'a>(
    overview: &Overview,
    breakdown: &'a Breakdown,
    structure: &str,
    method: Option<&str>,
) -> Option<&'a GroupedScores> {
    let is_wanted = |of: &&GroupedScores| {
        of.metric == overview.options.metrics[0]
            && of.structure == structure
            && method.is_none_or(|method| method == of.method)
    };
    breakdown.scores.iter().filter(is_wanted).max_by(|a, b| by_importance(importance(a), importance(b)))
}

/// Many structures are put in the order of their clearest gap by any of these attributes, after their mean.
pub fn structures_in_order<'a>(overview: &'a Overview, attributes: &[Breakdown], method: Option<&str>) -> Vec<&'a str> {
    let ranked = |structure: &'a String| {
        let all = attributes.iter().filter_map(|breakdown| most_important(overview, breakdown, structure, method));
        (structure.as_str(), all.map(importance).max_by(|&a, &b| by_importance(a, b)).unwrap_or((false, -1.0)))
    };
    let mut structures: Vec<_> = overview.structures.iter().map(ranked).collect();
    if structures.len() > FEW_STRUCTURES {
        structures.sort_by(|a, b| {
            (b.0 == MEAN_OVER_STRUCTURES).cmp(&(a.0 == MEAN_OVER_STRUCTURES)).then(by_importance(b.1, a.1))
        });
    }
    structures.into_iter().map(|(structure, _)| structure).collect()
}

/// The structure of that name, or else those whose names hold it, in the order of this attribute's gaps.
pub fn matching_structures<'a>(overview: &'a Overview, breakdown: &Breakdown, filter: &str) -> Vec<&'a str> {
    let folded = |name: &str| name.trim().to_lowercase().replace('_', " ");
    let (mut structures, filter) =
        (structures_in_order(overview, std::slice::from_ref(breakdown), None), folded(filter));
    let is_whole = structures.iter().any(|name| folded(name) == filter);
    structures.retain(|name| if is_whole { folded(name) == filter } else { folded(name).contains(&filter) });
    structures
}

impl GapMap {
    /// With no method, each cell has the method whose gap is the clearest.
    pub fn new(analysis: &Analysis, method: Option<&str>) -> Self {
        let Analysis { overview, attributes, .. } = analysis;
        let cell = |scores: &GroupedScores| {
            let (disparity, verdict) = (scores.disparity.as_ref()?, test_of(scores).map(|test| test.verdict));
            let word = verdict.map(|verdict| format!(": {}", verdict_word(verdict))).unwrap_or_default();
            let worst = &scores.groups[disparity.worst as usize].group;
            Some(GapCell {
                gap: disparity.gap.value,
                text: numbers::short_value(scores.metric, disparity.gap.value),
                verdict,
                description: format!("Worst for “{worst}”{}{word}", with_method(overview, &scores.method)),
            })
        };
        let row = |structure: &str| GapRow {
            structure: structure.into(),
            label: capitalised(structure),
            cells: attributes.iter().map(|by| cell(most_important(overview, by, structure, method)?)).collect(),
        };
        Self {
            title: format!("Gaps in {}", metric_name(overview.options.metrics[0], overview.unit)),
            attributes: attributes.iter().map(|breakdown| breakdown.attribute.clone()).collect(),
            rows: structures_in_order(overview, attributes, method).into_iter().map(row).collect(),
        }
    }
}
