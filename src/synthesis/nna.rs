//! 1-NNA: how often a sample's nearest neighbour in the union of two sets comes from its own set.
//! With sets of equal size, 0.5 means that they cannot be told apart, 1 that they are disjoint, 0 that one is a copy.

use ndarray::ArrayView2;

/// From the symmetric distances among the union, in which the first `real_count` samples are one set.
pub fn from_distances(distances: ArrayView2<f64>, real_count: usize) -> f64 {
    from_nearest(distances.rows().into_iter().enumerate().map(|(sample, row)| {
        let mut nearest = [f64::INFINITY; 2];
        for (neighbour, &distance) in row.iter().enumerate().filter(|&(neighbour, _)| neighbour != sample) {
            let slot = &mut nearest[usize::from((neighbour < real_count) != (sample < real_count))];
            *slot = slot.min(distance);
        }
        (nearest[0], nearest[1])
    }))
}

/// From each sample's distance to the nearest of its own set and of the other. A tie counts half.
pub(super) fn from_nearest(nearest: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (correct, count) = nearest.fold((0.0, 0.0), |(correct, count), (own, other)| {
        (correct + if own == other { 0.5 } else { f64::from(own < other) }, count + 1.0)
    });
    correct / count
}
