//! The sentences that say whether there is a gap, and what each method did to it.

use super::numbers::{self, count};
use crate::fairness::MEAN_OVER_STRUCTURES;
use crate::fairness::results::{
    Breakdown, Disparity, DisparityTest, GapChange, GapStory, GroupDifference, GroupedScores, Overview, Verdict,
};
use crate::metrics::Metric;
use crate::text::listed;

/// `cup Dice`, or `Dice of label 3`.
pub(super) fn subject(structure: &str, metric: Metric) -> String {
    if structure == MEAN_OVER_STRUCTURES {
        format!("mean {} over structures", metric.label())
    } else if structure.parse::<i64>().is_ok() {
        format!("{} of label {structure}", metric.label())
    } else {
        format!("{structure} {}", metric.label())
    }
}

pub(super) fn amount(overview: &Overview, metric: Metric, value: f64) -> String {
    let unit = overview.unit.filter(|_| metric.is_distance()).map(|unit| format!(" {}", unit.name()));
    numbers::value(metric, value) + &unit.unwrap_or_default()
}

pub(super) fn test_of(scores: &GroupedScores) -> Option<DisparityTest> {
    scores.disparity.as_ref()?.test
}

/// ` with unet`, or nothing where there is only one method.
pub(super) fn with_method(overview: &Overview, method: &str) -> String {
    if overview.methods.len() == 1 { String::new() } else { format!(" with {method}") }
}

/// The two groups of one column that are surest to differ.
#[derive(Clone, Copy)]
pub(super) struct ClearestPair<'a> {
    pub scores: &'a GroupedScores,
    pub test: DisparityTest,
    pub pair: &'a GroupDifference,
    /// The least that they differ by.
    pub at_least: f64,
}

impl<'a> ClearestPair<'a> {
    pub fn of(scores: &'a GroupedScores, disparity: &'a Disparity) -> Option<Self> {
        let sure = |pair: &'a GroupDifference| pair.simultaneous.map(|limits| (pair, limits.low.max(-limits.high)));
        let (pair, at_least) = disparity.differences.iter().filter_map(sure).max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Self { scores, test: disparity.test?, pair, at_least })
    }

    /// Those with a verdict, clearest first. Metrics do not share a scale, so all are of the first that has any.
    pub fn all(breakdown: &'a Breakdown, of: fn(&GroupedScores) -> Option<&Disparity>, verdict: Verdict) -> Vec<Self> {
        let pairs = breakdown.scores.iter().filter_map(|scores| Self::of(scores, of(scores)?));
        let mut found: Vec<Self> = pairs.filter(|own| own.test.verdict == verdict).collect();
        let metric = Metric::ALL.into_iter().find(|&metric| found.iter().any(|own| own.scores.metric == metric));
        found.retain(|own| Some(own.scores.metric) == metric);
        found.sort_by(|a, b| b.at_least.total_cmp(&a.at_least));
        found
    }

    pub fn worse_and_better(self) -> [u32; 2] {
        let GroupDifference { first, second, difference, .. } = *self.pair;
        if self.scores.metric.merit(difference.value) > 0.0 { [second, first] } else { [first, second] }
    }

    /// `cup Dice is worse for “a” than for “b” by 0.05 (…)`.
    pub fn clause(self, overview: &Overview, verb: &str) -> Option<String> {
        let (scores, difference, limits) = (self.scores, self.pair.difference.value, self.pair.simultaneous?);
        let [worse, better] = self.worse_and_better().map(|group| &scores.groups[group as usize].group);
        Some(format!(
            "{} {verb} worse for “{worse}” than for “{better}” by {}{} (95% interval {}, corrected p {})",
            subject(&scores.structure, scores.metric),
            amount(overview, scores.metric, difference.abs()),
            with_method(overview, &scores.method),
            numbers::interval(scores.metric, if difference < 0.0 { limits.negated() } else { limits }),
            numbers::p_value(self.test.adjusted_p?),
        ))
    }
}

pub(super) fn raw(scores: &GroupedScores) -> Option<&Disparity> {
    scores.disparity.as_ref()
}

/// One plain sentence on an attribute. `None` before resampling.
pub fn verdict(overview: &Overview, breakdown: &Breakdown) -> Option<String> {
    let attribute = &breakdown.attribute;
    if breakdown.scores.iter().all(|scores| scores.disparity.is_none()) {
        return Some(format!("There is nothing to compare: {attribute} has fewer than two groups with scores."));
    }
    let tested: Vec<_> = breakdown.scores.iter().filter_map(|scores| Some((scores, test_of(scores)?))).collect();
    let with_verdict = |verdict| tested.iter().filter(move |(_, test)| test.verdict == verdict);
    let in_method = |scores: &GroupedScores| with_method(overview, &scores.method);
    if let Some(clearest) = ClearestPair::all(breakdown, raw, Verdict::Gap).first() {
        let (gaps, all) = (with_verdict(Verdict::Gap).count(), tested.len());
        let tally = if all > 1 { format!("; a gap shows in {gaps} of {all} comparisons") } else { String::new() };
        let (clause, small) = (clearest.clause(overview, "is")?, too_small(clearest.scores));
        return Some(format!("There is a gap by {attribute}: {clause}{tally}{small}."));
    }
    if let Some(clearest) = ClearestPair::all(breakdown, raw, Verdict::Unconfirmed).first() {
        let (clause, small) = (clearest.clause(overview, "may be")?, too_small(clearest.scores));
        return Some(format!("No verdict on {attribute}: {clause}, but the interval includes zero{small}."));
    }

    let metric = tested.first()?.0.metric;
    if let Some((scores, _)) = with_verdict(Verdict::AllFailed).find(|(scores, _)| scores.metric == metric) {
        return Some(format!("No verdict on {attribute}: {}", all_failed(overview, scores)));
    }
    let of_metric = || tested.iter().filter(|(scores, _)| scores.metric == metric);
    let thin = |test: &DisparityTest| (test.verdict == Verdict::TooFewCases, test.detectable_gap.unwrap_or(f64::MAX));
    let &(scores, test) =
        of_metric().max_by(|a, b| thin(&a.1).partial_cmp(&thin(&b.1)).unwrap_or(std::cmp::Ordering::Equal))?;
    let detectable = test.detectable_gap.map(|gap| amount(overview, metric, gap));
    if test.verdict == Verdict::NoneFound {
        return Some(format!(
            "No gap found by {attribute}: these data would probably have shown a {} gap of {} or more.",
            metric.label(),
            detectable?
        ));
    }
    let smallest = detectable.map(|gap| match (test.p, too_small(scores).is_empty()) {
        (None, _) => format!(": even at best, the smallest gap these data could detect is about {gap}"),
        (_, true) => format!(": none was found, but the smallest gap these data could detect is about {gap}"),
        (_, false) => {
            format!(": none was found among the larger groups, where the smallest detectable gap is about {gap}")
        }
    });
    Some(format!(
        "Too few cases to tell whether {}{} has a gap by {attribute}{}{}.",
        subject(&scores.structure, metric),
        in_method(scores),
        smallest.unwrap_or_default(),
        too_small(scores),
    ))
}

pub(super) fn all_failed(overview: &Overview, scores: &GroupedScores) -> String {
    format!(
        "every group fails on {}{}, which says nothing about fairness. If that is unexpected, check the labels and the pairs.",
        subject(&scores.structure, scores.metric),
        with_method(overview, &scores.method),
    )
}

/// A clause on the groups that were not tested, or nothing.
fn too_small(scores: &GroupedScores) -> String {
    const MAX_NAMED: usize = 3;
    let small: Vec<String> = (scores.groups.iter())
        .filter(|group| group.mean.is_some_and(|mean| mean.interval.is_none()))
        .map(|group| format!("“{}” ({})", group.group, count(group.patients, "patient")))
        .collect();
    match small.len() {
        0 => String::new(),
        1 => format!("; {} is too small to judge", small[0]),
        2..=MAX_NAMED => format!("; {} are too small to judge", listed(&small)),
        many => format!("; {many} groups are too small to judge"),
    }
}

pub(super) fn verdict_word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Gap => "gap",
        Verdict::Unconfirmed => "unconfirmed",
        Verdict::NoneFound => "none found",
        Verdict::TooFewCases => "too few cases",
        Verdict::AllFailed => "every group fails",
    }
}

pub(super) fn story(story: GapStory) -> &'static str {
    match story {
        GapStory::WorstImproved => "narrowed as the worst group got better",
        GapStory::BestWorsened => "narrowed as the best group got worse",
        GapStory::WorstImprovedAndBestWorsened => "narrowed as the worst group got better and the best got worse",
        GapStory::Narrowed => "narrowed, though neither the worst nor the best group clearly moved",
        GapStory::Widened => "widened",
        GapStory::NoClearChange => "no clear change",
        GapStory::TooFewCases => "too few cases to tell",
    }
}

/// For each method but the baseline, what it did to the gap in the first metric. Empty before resampling.
pub fn gap_changes(overview: &Overview, breakdown: &Breakdown) -> Vec<String> {
    changes_of(overview, breakdown, overview.options.metrics[0], None)
}

/// For one structure, or all.
pub(super) fn changes_of(
    overview: &Overview,
    breakdown: &Breakdown,
    metric: Metric,
    only: Option<&str>,
) -> Vec<String> {
    let sentence = |method: &String| {
        let changes = breakdown.method_changes.iter().filter(|of| of.method == *method && of.metric == metric);
        let changes = changes.filter(|of| only.is_none_or(|only| only == of.structure));
        let gaps: Vec<(&str, &GapChange)> = changes.filter_map(|of| Some((&*of.structure, of.gap.as_ref()?))).collect();
        let clauses: Vec<String> = STORIES.into_iter().filter_map(|told| clause(metric, told, &gaps)).collect();
        let baseline = overview.options.baseline.as_ref().filter(|_| !clauses.is_empty())?;
        let mut text = format!("From {baseline} to {method}, the {} gap {}.", metric.label(), clauses.join("; it "));
        let is_too_small = |group: &u32| gaps.iter().any(|(_, gap)| gap.too_small.contains(group));
        let small: Vec<String> = (0..)
            .zip(&breakdown.groups)
            .filter(|(index, _)| is_too_small(index))
            .map(|(_, of)| format!("“{}”", of.group))
            .collect();
        if !small.is_empty() {
            text += &format!(" Not compared, for too few patients: {}.", listed(small));
        }
        if gaps.len() > MAX_UNREMARKED_STRUCTURES {
            text += &format!(" Among {} structures, up to one in twenty may seem to change by chance.", gaps.len());
        }
        Some(text)
    };
    overview.methods.iter().filter_map(sentence).collect()
}

const MAX_UNREMARKED_STRUCTURES: usize = 3;
const STORIES: [GapStory; 7] = [
    GapStory::WorstImproved,
    GapStory::BestWorsened,
    GapStory::WorstImprovedAndBestWorsened,
    GapStory::Narrowed,
    GapStory::Widened,
    GapStory::NoClearChange,
    GapStory::TooFewCases,
];

fn clause(metric: Metric, told: GapStory, gaps: &[(&str, &GapChange)]) -> Option<String> {
    let figure = |&(structure, gap): &(&str, &GapChange)| {
        let name = if structure.parse::<i64>().is_ok() { format!("label {structure}") } else { structure.into() };
        match gap.change.interval {
            None => name,
            Some(limits) if gaps.len() == 1 => {
                format!(
                    "{name} {}, 95% interval {}",
                    numbers::signed(metric, gap.change.value),
                    numbers::interval(metric, limits)
                )
            }
            Some(_) => format!("{name} {}", numbers::signed(metric, gap.change.value)),
        }
    };
    let figures: Vec<String> = gaps.iter().filter(|(_, gap)| gap.story == Some(told)).map(figure).collect();
    let verb = match told {
        GapStory::NoClearChange => "shows no clear change",
        GapStory::TooFewCases => "has too few cases to tell a change",
        other => story(other),
    };
    if figures.len() > MAX_UNREMARKED_STRUCTURES && matches!(told, GapStory::NoClearChange | GapStory::TooFewCases) {
        return Some(format!("{verb} in {} structures", figures.len()));
    }
    (!figures.is_empty()).then(|| format!("{verb} ({})", listed(figures)))
}

/// A verdict must not hide that the worst group was taken out of it.
pub fn left_out(overview: &Overview, part: u32, breakdown: &Breakdown) -> Option<String> {
    let columns = overview.options.attributes.as_ref()?.get(part.checked_sub(1)? as usize)?;
    let chosen = overview.options.left_out_groups.iter().filter(|of| columns.contains(&of.column));
    let names = listed(chosen.flat_map(|of| &of.groups).map(|group| format!("“{group}”")));
    let groups = if overview.shareable { count(breakdown.left_out_group_count, "group") } else { names };
    (breakdown.left_out_group_count > 0).then(|| format!("Left out by choice, and counted in Overall only: {groups}."))
}
