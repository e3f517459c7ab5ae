//! Each method against the baseline, on the same patients.

use super::gap_change::{self, GroupPair};
use super::intervals::Intervals;
use super::results::{Estimate, GapChange, GapStory, GroupedScores, MethodChange};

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
            too_small: Vec::new(),
            worst: before.worst,
            best: before.best,
            story: None,
        }),
    })
}

pub fn add_intervals(change: &mut MethodChange, before: &Intervals, after: &Intervals, paired: &Intervals) {
    let metric = change.metric;
    let limit = metric.upper_limit();
    for (estimate, interval) in change.groups.iter_mut().zip(&paired.means) {
        if let Some(estimate) = estimate {
            estimate.interval = interval.map(|interval| interval.clamped(-limit, limit));
        }
    }
    let Some(gap) = &mut change.gap else { return };
    let group_pair = |group: usize| {
        let ((before, before_errors), (after, after_errors)) =
            before.mean_and_errors(group).zip(after.mean_and_errors(group))?;
        let (_, change_errors) = paired.mean_and_errors(group)?;
        Some((group as u32, GroupPair { before, after, before_errors, after_errors, change_errors }))
    };
    let (compared, groups): (Vec<u32>, Vec<GroupPair>) = (0..change.groups.len()).filter_map(group_pair).unzip();
    let scored = (0..).zip(&change.groups).filter(|(_, estimate)| estimate.is_some());
    gap.too_small = scored.map(|(group, _)| group).filter(|group| !compared.contains(group)).collect();
    if groups.len() > 1 {
        let worst_and_best = |mean: fn(&GroupPair) -> f64| {
            let by_merit =
                |&a: &usize, &b: &usize| metric.merit(mean(&groups[a])).total_cmp(&metric.merit(mean(&groups[b])));
            let [worst, best] =
                [(0..groups.len()).min_by(by_merit), (0..groups.len()).max_by(by_merit)].map(Option::unwrap_or_default);
            (compared[worst], compared[best], (mean(&groups[best]) - mean(&groups[worst])).abs())
        };
        let ((worst, best, gap_before), (.., gap_after)) =
            (worst_and_best(|of| of.before), worst_and_best(|of| of.after));
        let interval = Some(gap_change::interval(&groups).clamped(-limit, limit));
        (gap.change, gap.worst, gap.best) = (Estimate { value: gap_after - gap_before, interval }, worst, best);
    }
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
