//! Each method against the baseline, on the same patients.

use super::intervals::Intervals;
use super::results::{Estimate, GapChange, GapStory, GroupedScores, Interval, MethodChange};

/// `methods` holds one metric of one structure for every method.
pub fn estimate(methods: &[GroupedScores], baseline: usize) -> impl Iterator<Item = MethodChange> {
    let before = &methods[baseline];
    methods.iter().enumerate().filter(move |&(method, _)| method != baseline).map(move |(_, after)| MethodChange {
        method: after.method.clone(),
        baseline: before.method.clone(),
        structure: after.structure.clone(),
        metric: after.metric,
        groups: (after.groups.iter().zip(&before.groups))
            .map(|(after, before)| Some((after.mean?.value - before.mean?.value).into()))
            .collect(),
        gap: after.disparity.as_ref().zip(before.disparity.as_ref()).map(|(after, before)| GapChange {
            change: (after.gap.value - before.gap.value).into(),
            worst: before.worst,
            best: before.best,
            story: None,
        }),
    })
}

/// The simultaneous interval of every difference between two groups, in both orders.
fn both_orders(intervals: &Intervals) -> Vec<Interval> {
    intervals.pairs.iter().flat_map(|pair| [pair.simultaneous, pair.simultaneous.negated()]).collect()
}

/// Of `changes`, those at a pair of groups that could be the furthest apart in `method`.
fn at_widest_pairs(changes: &[Interval], method: &Intervals) -> Vec<Interval> {
    let differences = both_orders(method);
    let sure = differences.iter().map(|difference| difference.low).fold(0.0, f64::max);
    changes.iter().zip(differences).filter(|(_, difference)| difference.high >= sure).map(|(&c, _)| c).collect()
}

/// A gap changes by no less than the baseline's widest pair does, and by no more than the method's widest pair does.
/// Neither pair is known for sure, so the limits range over every pair that could be it.
fn gap_change(before: &Intervals, after: &Intervals, paired: &Intervals) -> Option<Interval> {
    let scored = |intervals: &Intervals| intervals.means.iter().map(Option::is_some).collect::<Vec<_>>();
    if !(before.is_complete() && after.is_complete() && scored(before) == scored(after)) {
        return None;
    }
    let changes = both_orders(paired);
    Some(Interval {
        low: at_widest_pairs(&changes, before).iter().map(|change| change.low).reduce(f64::min)?,
        high: at_widest_pairs(&changes, after).iter().map(|change| change.high).reduce(f64::max)?,
    })
}

pub fn add_intervals(change: &mut MethodChange, before: &Intervals, after: &Intervals, paired: &Intervals) {
    let metric = change.metric;
    let limit = if metric.higher_is_better() { 1.0 } else { f64::INFINITY };
    for (estimate, interval) in change.groups.iter_mut().zip(&paired.means) {
        if let Some(estimate) = estimate {
            estimate.interval = interval.map(|interval| interval.clamped(-limit, limit));
        }
    }
    let Some(gap) = &mut change.gap else { return };
    gap.change.interval = gap_change(before, after, paired).map(|interval| interval.clamped(-limit, limit));
    let clear_gain = |group: u32| match change.groups[group as usize] {
        Some(Estimate { value, interval: Some(interval) }) if !interval.contains(0.0) => metric.merit(value),
        _ => 0.0,
    };
    gap.story = Some(match gap.change.interval {
        None => GapStory::TooFewCases,
        Some(interval) if interval.contains(0.0) => GapStory::NoClearChange,
        Some(interval) if interval.low > 0.0 => GapStory::Widened,
        Some(_) => match (clear_gain(gap.worst) > 0.0, clear_gain(gap.best) < 0.0) {
            (true, true) => GapStory::WorstImprovedAndBestWorsened,
            (true, false) => GapStory::WorstImproved,
            (false, true) => GapStory::BestWorsened,
            (false, false) => GapStory::Narrowed,
        },
    });
}
