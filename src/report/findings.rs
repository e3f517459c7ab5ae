//! What an analysis found, in order of importance.

use serde::{Deserialize, Serialize};

use super::numbers::capitalised;
use super::verdicts::{self, ClearestPair, raw, test_of};
use super::{criteria, explanations};
use crate::fairness::cases::CaseQuery;
use crate::fairness::results::{Analysis, Breakdown, CriterionResult, Outcome, Verdict, WeakSpot};
use crate::text::{counted, listed};

const MAX_WEAK_SPOTS: usize = 3;

/// In order of importance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    Failed,
    Undecided,
    Passed,
    Gap,
    WeakSpot,
    /// The data cannot tell.
    Unclear,
    NothingFound,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Finding {
    pub kind: FindingKind,
    pub sentence: String,
    pub remarks: Vec<String>,
    /// The cases that it is about.
    pub cases: Option<CaseQuery>,
}

impl Finding {
    fn plain(kind: FindingKind, sentence: String) -> Self {
        Self { kind, sentence, remarks: Vec::new(), cases: None }
    }

    pub fn paragraph(&self) -> String {
        [&self.sentence].into_iter().chain(&self.remarks).cloned().collect::<Vec<_>>().join(" ")
    }
}

/// An attribute that awaits its resampling has none.
pub fn findings(analysis: &Analysis) -> Vec<Finding> {
    let mut all: Vec<Finding> = analysis.criteria.iter().map(|result| of_criterion(analysis, result)).collect();
    all.extend(of_attributes(analysis));
    all.extend(of_weak_spots(analysis));
    all.sort_by_key(|finding| finding.kind);
    all
}

fn of_criterion(analysis: &Analysis, result: &CriterionResult) -> Finding {
    Finding {
        kind: match result.outcome {
            Outcome::Passed => FindingKind::Passed,
            Outcome::Undecided => FindingKind::Undecided,
            Outcome::Failed => FindingKind::Failed,
        },
        sentence: criteria::verdict(&analysis.overview, result),
        remarks: vec![criteria::reason(analysis, result)],
        cases: result.deciding.as_ref().map(|check| CaseQuery {
            part: check.part,
            group: Some(check.group),
            method: result.method.clone(),
            structure: check.structure.clone(),
            metric: result.criterion.metric,
            within: Vec::new(),
        }),
    }
}

fn worse_cases(part: u32, pair: ClearestPair) -> Option<CaseQuery> {
    Some(CaseQuery::of(part, Some(pair.worse_and_better()[0]), pair.scores))
}

/// `gaps` are clearest first.
fn of_gaps(analysis: &Analysis, part: u32, breakdown: &Breakdown, gaps: &[ClearestPair]) -> Option<Finding> {
    let (overview, clearest) = (&analysis.overview, gaps[0]);
    let mut structures: Vec<&str> = Vec::new();
    for gap in gaps.iter().filter(|gap| gap.scores.structure != clearest.scores.structure) {
        structures.extend((!structures.contains(&&*gap.scores.structure)).then_some(&*gap.scores.structure));
    }
    let also = (!structures.is_empty()).then(|| format!("It also shows in {}.", listed(structures)));
    let changes = verdicts::changes_of(overview, breakdown, clearest.scores.metric, Some(&clearest.scores.structure));
    Some(Finding {
        kind: FindingKind::Gap,
        sentence: format!("There is a gap by {}: {}.", breakdown.attribute, clearest.clause(overview, "is")?),
        remarks: (explanations::adjusted_gap(overview, breakdown, clearest).into_iter().chain(also).chain(changes))
            .collect(),
        cases: worse_cases(part, clearest),
    })
}

fn of_attributes(analysis: &Analysis) -> Vec<Finding> {
    let overview = &analysis.overview;
    let (mut gaps, mut others, mut thin, mut level) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut failure = None;
    for (part, breakdown) in analysis.parts().skip(1) {
        let found = ClearestPair::all(breakdown, raw, Verdict::Gap);
        let unconfirmed = ClearestPair::all(breakdown, raw, Verdict::Unconfirmed);
        let of_metric = || breakdown.scores.iter().filter(|scores| scores.metric == overview.options.metrics[0]);
        let with =
            |verdict| of_metric().filter(move |scores| test_of(scores).is_some_and(|test| test.verdict == verdict));
        failure = failure.or(with(Verdict::AllFailed).next());
        if let Some(clearest) = found.first() {
            gaps.extend(
                of_gaps(analysis, part, breakdown, &found)
                    .map(|finding| (clearest.scores.metric as u8, clearest.at_least, finding)),
            );
        } else if let (Some(&pair), Some(sentence)) = (unconfirmed.first(), verdicts::verdict(overview, breakdown)) {
            others.push(Finding { cases: worse_cases(part, pair), ..Finding::plain(FindingKind::Unclear, sentence) });
        } else if with(Verdict::TooFewCases).next().is_some() {
            let (count, all) = (with(Verdict::TooFewCases).count(), of_metric().count());
            thin.push(if count < all {
                format!("{} (in {count} of {all} comparisons)", breakdown.attribute)
            } else {
                breakdown.attribute.clone()
            });
        } else if with(Verdict::NoneFound).next().is_some() {
            level.push(&breakdown.attribute);
        } else if breakdown.scores.iter().all(|scores| scores.disparity.is_none()) {
            others.extend(
                verdicts::verdict(overview, breakdown).map(|sentence| Finding::plain(FindingKind::Unclear, sentence)),
            );
        }
        if let Some((pair, sentence)) = explanations::hidden_gap(overview, breakdown) {
            others.push(Finding { cases: worse_cases(part, pair), ..Finding::plain(FindingKind::Gap, sentence) });
        }
        let left_out = verdicts::left_out(overview, part, breakdown);
        others.extend(
            left_out.map(|sentence| {
                Finding::plain(FindingKind::Unclear, format!("By {}: {sentence}", breakdown.attribute))
            }),
        );
    }
    gaps.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let failure = failure.map(|scores| Finding {
        cases: Some(CaseQuery::of(0, None, scores)),
        ..Finding::plain(FindingKind::Unclear, capitalised(&verdicts::all_failed(overview, scores)))
    });
    let thin = (!thin.is_empty())
        .then(|| format!("No gap shows by {}, but there are too few cases to rule one out.", listed(thin)));
    let level = (!level.is_empty()).then(|| format!("No gap found by {}.", listed(level)));
    (gaps.into_iter().map(|(.., finding)| finding).chain(failure).chain(others))
        .chain(thin.map(|sentence| Finding::plain(FindingKind::Unclear, sentence)))
        .chain(level.map(|sentence| Finding::plain(FindingKind::NothingFound, sentence)))
        .collect()
}

/// The same groups in other structures and methods count as one finding.
fn of_weak_spots(analysis: &Analysis) -> Vec<Finding> {
    let Some(search) = explanations::search(analysis) else { return Vec::new() };
    let mut distinct: Vec<(&WeakSpot, usize)> = Vec::new();
    for spot in &analysis.weak_spots {
        match distinct
            .iter_mut()
            .find(|(first, _)| (&first.attributes, &first.groups) == (&spot.attributes, &spot.groups))
        {
            Some((_, others)) => *others += 1,
            None => distinct.push((spot, 0)),
        }
    }
    let finding = |&(spot, others): &(&WeakSpot, usize)| Finding {
        kind: FindingKind::WeakSpot,
        sentence: explanations::weak_spot(&analysis.overview, spot),
        remarks: Vec::from_iter(
            (others > 0).then(|| format!("It also shows in {}.", counted(others, "other comparison"))),
        ),
        cases: Some(CaseQuery::of_weak_spot(spot)),
    };
    let mut findings: Vec<Finding> = distinct.iter().take(MAX_WEAK_SPOTS).map(finding).collect();
    let more = distinct.len() - findings.len();
    let Some(last) = findings.last_mut() else {
        let is_clear = analysis.weak_spot_search.as_ref().is_some_and(|own| own.candidates > 0 && own.withheld == 0);
        return vec![Finding::plain(if is_clear { FindingKind::NothingFound } else { FindingKind::Unclear }, search)];
    };
    last.remarks.extend((more > 0).then(|| format!("The table of weak spots has {more} more.")));
    last.remarks.extend([search, explanations::SELECTION_CAVEAT.into()]);
    findings
}
