//! The sentences that say whether there is a gap, and what each method did to it.

use super::numbers::{self, count};
use crate::fairness::results::{
    Breakdown, DisparityTest, GapChange, GapStory, GroupDifference, GroupedScores, Overview, Verdict,
};
use crate::metrics::Metric;
use crate::text::listed;

/// `cup Dice`, or `Dice of label 3`.
fn subject(structure: &str, metric: Metric) -> String {
    if structure.parse::<i64>().is_ok() {
        format!("{} of label {structure}", metric.label())
    } else {
        format!("{structure} {}", metric.label())
    }
}

fn amount(overview: &Overview, metric: Metric, value: f64) -> String {
    let unit = overview.unit.filter(|_| metric.is_distance()).map(|unit| format!(" {}", unit.name()));
    numbers::value(metric, value) + &unit.unwrap_or_default()
}

fn test_of(scores: &GroupedScores) -> Option<DisparityTest> {
    scores.disparity.as_ref()?.test
}

/// The pair of groups that is surest to differ, and the least that it differs by.
fn clearest_pair(scores: &GroupedScores) -> Option<(&GroupDifference, f64)> {
    let differences = scores.disparity.as_ref()?.differences.iter();
    let sure = differences.filter_map(|pair| pair.simultaneous.map(|limits| (pair, limits.low.max(-limits.high))));
    sure.max_by(|a, b| a.1.total_cmp(&b.1))
}

/// One plain sentence on an attribute. `None` before resampling.
pub fn verdict(overview: &Overview, breakdown: &Breakdown) -> Option<String> {
    let attribute = &breakdown.attribute;
    if breakdown.scores.iter().all(|scores| scores.disparity.is_none()) {
        return Some(format!("There is nothing to compare: {attribute} has fewer than two groups with scores."));
    }
    let tested: Vec<_> = breakdown.scores.iter().filter_map(|scores| Some((scores, test_of(scores)?))).collect();
    let with_verdict = |verdict| tested.iter().filter(move |(_, test)| test.verdict == verdict);
    let in_method = |scores: &GroupedScores| match overview.methods.len() {
        1 => String::new(),
        _ => format!(" with {}", scores.method),
    };
    // The sentence speaks of the first metric that has something to say, since metrics do not share a scale.
    let strongest = |verdict| {
        let metric = overview.options.metrics.iter().find(|&&m| with_verdict(verdict).any(|(s, _)| s.metric == m))?;
        let found = with_verdict(verdict).filter(|(scores, _)| scores.metric == *metric);
        let with_pair = found.filter_map(|&(scores, test)| Some((scores, test, clearest_pair(scores)?)));
        with_pair.max_by(|a, b| a.2.1.total_cmp(&b.2.1))
    };

    if let Some((scores, test, (pair, _))) = strongest(Verdict::Gap).or_else(|| strongest(Verdict::Unconfirmed)) {
        let (metric, difference, limits) = (scores.metric, pair.difference.value, pair.simultaneous?);
        let [mut worse, mut better] = [pair.first, pair.second].map(|group| &scores.groups[group as usize].group);
        if metric.merit(difference) > 0.0 {
            std::mem::swap(&mut worse, &mut better);
        }
        let figures = format!(
            "by {}{} (95% interval {}, corrected p {})",
            amount(overview, metric, difference.abs()),
            in_method(scores),
            numbers::interval(metric, if difference < 0.0 { limits.negated() } else { limits }),
            numbers::p_value(test.adjusted_p?),
        );
        let subject = subject(&scores.structure, metric);
        let small = too_small(scores);
        return Some(if test.verdict == Verdict::Gap {
            let (gaps, all) = (with_verdict(Verdict::Gap).count(), tested.len());
            let tally = if all > 1 { format!("; a gap shows in {gaps} of {all} comparisons") } else { String::new() };
            format!(
                "There is a gap by {attribute}: {subject} is worse for “{worse}” than for “{better}” {figures}{tally}{small}."
            )
        } else {
            format!(
                "No verdict on {attribute}: {subject} may be worse for “{worse}” than for “{better}” {figures}, but \
                 the interval includes zero{small}."
            )
        });
    }

    let metric = tested.first()?.0.metric;
    if let Some((scores, _)) = with_verdict(Verdict::AllFailed).find(|(scores, _)| scores.metric == metric) {
        return Some(format!(
            "No verdict on {attribute}: every group fails on {}{}, which says nothing about fairness. If that is \
             unexpected, check the labels and the pairs.",
            subject(&scores.structure, metric),
            in_method(scores),
        ));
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
    let metric = overview.options.metrics[0];
    let sentence = |method: &String| {
        let changes = breakdown.method_changes.iter().filter(|of| of.method == *method && of.metric == metric);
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
