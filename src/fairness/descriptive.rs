//! Means, medians and counts.

use super::results::EmptyCounts;
use crate::metrics::Status;

pub(super) fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

pub(super) fn median(values: &mut [f64]) -> Option<f64> {
    let count = values.len();
    (count > 0).then(|| {
        let (below, &mut upper, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
        if count % 2 == 1 { upper } else { (below.iter().copied().fold(f64::MIN, f64::max) + upper) / 2.0 }
    })
}

pub(super) fn empty_counts(statuses: impl Iterator<Item = Status>) -> EmptyCounts {
    let mut counts = EmptyCounts::default();
    for status in statuses {
        match status {
            Status::Ok => {}
            Status::Missed => counts.missed += 1,
            Status::Invented => counts.invented += 1,
            Status::Absent => counts.absent += 1,
        }
    }
    counts
}

/// Interpolated between ranks, as NumPy does by default.
pub(super) fn percentile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

/// Every pair of indices below `count`, the smaller first.
pub(super) fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |first| (first + 1..count).map(move |second| (first, second)))
}
