//! The sentences on what goes with a gap: the adjusted gap, and weak spots.

use super::numbers::{self, count};
use super::verdicts::{ClearestPair, amount, raw, subject, with_method};
use crate::fairness::results::{
    AdjustmentObstacle, Analysis, Breakdown, Estimate, Interval, Overview, Verdict, WeakSpot,
};
use crate::text::{counted, listed};

/// `equal structure size and age`.
pub(super) fn equal(breakdown: &Breakdown) -> String {
    format!("equal {}", listed(&breakdown.adjusted_for))
}

pub(super) fn obstacle(breakdown: &Breakdown, obstacle: AdjustmentObstacle) -> String {
    match obstacle {
        AdjustmentObstacle::TooFewCases => "there are too few patients".into(),
        AdjustmentObstacle::LittleOverlap { first, second } => {
            let [first, second] = [first, second].map(|group| &breakdown.groups[group as usize].group);
            format!("“{first}” and “{second}” barely overlap in {}", listed(&breakdown.adjusted_for))
        }
    }
}

/// What becomes of a gap when the covariates are held equal.
pub(super) fn adjusted_gap(overview: &Overview, breakdown: &Breakdown, gap: ClearestPair) -> Option<String> {
    let (scores, covariates) = (gap.scores, listed(&breakdown.adjusted_for));
    let adjustment = scores.adjustment?;
    let no_verdict = |cause: String| format!("No verdict at {}: {cause}.", equal(breakdown));
    if let Some(own) = adjustment.obstacle {
        return Some(no_verdict(obstacle(breakdown, own)));
    }
    let adjusted = scores.adjusted.as_ref()?;
    let mut pairs = adjusted.differences.iter();
    let same = pairs.find(|pair| (pair.first, pair.second) == (gap.pair.first, gap.pair.second));
    let Some((value, limits)) = same.and_then(|pair| Some((pair.difference.value, pair.simultaneous?))) else {
        return Some(no_verdict(obstacle(breakdown, AdjustmentObstacle::TooFewCases)));
    };
    // Turned so that the raw difference is positive.
    let unadjusted = gap.pair.difference.value;
    let (value, limits) = if unadjusted < 0.0 { (-value, limits.negated()) } else { (value, limits) };
    let Interval { low, high } = limits;
    // This gap was picked as the clearest, so its interval alone would say too often that it remains.
    let is_confirmed = adjusted.test.is_some_and(|test| test.verdict == Verdict::Gap);
    let still = "though these patients still get the worse masks";
    let meaning = match (is_confirmed && low > 0.0, high < unadjusted.abs()) {
        _ if is_confirmed && high < 0.0 => format!("so it turns round, {still}"),
        (true, true) => format!("so part of it goes with {covariates} and part remains"),
        (true, false) => "so it remains".into(),
        (false, true) if low > 0.0 => format!("so part of it goes with {covariates}, and part may remain"),
        (false, true) => format!("so it goes with {covariates}, {still}"),
        (false, false) if low > 0.0 => "so it may remain".into(),
        (false, false) => format!("which is too uncertain to say whether it goes with {covariates}"),
    };
    let left_out = match adjustment.cases_left_out {
        0 => String::new(),
        cases => format!(" That leaves out {} whose {covariates} is not known.", count(cases, "case")),
    };
    let figure = numbers::estimate(scores.metric, Estimate { value, interval: Some(limits) });
    let raw = amount(overview, scores.metric, unadjusted.abs());
    Some(format!("At {}, this gap of {raw} is {figure}, {meaning}.{left_out}", equal(breakdown)))
}

/// A gap that shows only when the covariates are held equal.
pub(super) fn hidden_gap<'a>(overview: &Overview, breakdown: &'a Breakdown) -> Option<(ClearestPair<'a>, String)> {
    let is_new =
        |own: &ClearestPair| raw(own.scores).and_then(|of| of.test).is_none_or(|test| test.verdict != Verdict::Gap);
    let clearest =
        ClearestPair::all(breakdown, |scores| scores.adjusted.as_ref(), Verdict::Gap).into_iter().find(is_new)?;
    let clause = clearest.clause(overview, "is")?;
    Some((clearest, format!("A gap by {} shows only at {}: {clause}.", breakdown.attribute, equal(breakdown))))
}

/// For an attribute's own section.
pub(super) fn adjusted(overview: &Overview, breakdown: &Breakdown) -> impl Iterator<Item = String> {
    let clearest = ClearestPair::all(breakdown, raw, Verdict::Gap).first().copied();
    let hidden = hidden_gap(overview, breakdown).map(|(_, sentence)| sentence);
    clearest.and_then(|gap| adjusted_gap(overview, breakdown, gap)).into_iter().chain(hidden)
}

/// `sex “F” and site “C”`.
pub(super) fn whose(spot: &WeakSpot) -> String {
    listed(spot.attributes.iter().zip(&spot.groups).map(|(attribute, group)| format!("{attribute} “{group}”")))
}

pub(super) fn weak_spot(overview: &Overview, spot: &WeakSpot) -> String {
    format!(
        "Weak spot: for {} ({}), {} is {}{}, which is {} worse than for the rest (corrected p {}).",
        whose(spot),
        count(spot.patients, "patient"),
        subject(&spot.structure, spot.metric),
        amount(overview, spot.metric, spot.mean),
        with_method(overview, &spot.method),
        amount(overview, spot.metric, spot.difference.abs()),
        numbers::p_value(spot.adjusted_p),
    )
}

pub(super) const SELECTION_CAVEAT: &str =
    "A weak spot is picked for being the worst of many, so its true difference is probably smaller.";

/// `None` unless there was a search.
pub(super) fn search(analysis: &Analysis) -> Option<String> {
    let search = analysis.weak_spot_search.as_ref()?;
    let among =
        format!("{} groups and intersections of {}", search.candidates, counted(search.attributes.len(), "attribute"));
    Some(match (search.candidates, analysis.weak_spots.len(), search.withheld) {
        (0, ..) => "No weak spot could be searched for: no group has enough patients with scores that differ.".into(),
        (_, 0, 0) => format!("No weak spot was found among {among}."),
        (_, _, 0) => format!("The search took in {among}."),
        (.., withheld) => format!(
            "The search took in {among}. Withheld, so that no mean of a few patients can be worked out: {}.",
            count(withheld, "weak spot")
        ),
    })
}
