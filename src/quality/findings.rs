//! The samples behind the scores: copies, duplicates, nearest pairs, and real samples that nothing covers.

use serde::{Deserialize, Serialize};

use super::copies::CopyRule;
use super::passes::{Neighbours, Within};
use super::scores::Measurement;

/// Positions in the sets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SamplePair {
    pub sample: usize,
    pub nearest: usize,
    pub distance: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct QualityFindings {
    /// The median distance from a real sample to the nearest real sample that differs from it.
    pub real_spacing: f64,
    /// Pairs at this distance or less are flagged.
    pub copy_distance: f64,
    /// Each generated sample with its nearest real one, closest first. The first `copy_count` are copies.
    pub nearest_real: Vec<SamplePair>,
    pub copy_count: usize,
    /// Closest first.
    pub real_duplicates: Vec<SamplePair>,
    pub generated_duplicates: Vec<SamplePair>,
    /// The real samples that COV does not count, each with its nearest generated one, furthest first.
    pub uncovered: Vec<SamplePair>,
}

impl QualityFindings {
    pub(super) fn new(Measurement { real, generated, across, .. }: &Measurement, rule: CopyRule) -> Self {
        let limit = rule.limit(real.neighbours.iter().map(|seen| seen.nearest_distinct));
        let duplicates = |set: &Within| {
            // Two samples that are each other's nearest make one pair.
            let is_echo = |pair: &SamplePair| {
                pair.sample < pair.nearest && set.neighbours[pair.nearest].nearest.index == pair.sample
            };
            closest_first(&set.neighbours)
                .into_iter()
                .filter(|pair| limit.is_copy(pair.distance) && !is_echo(pair))
                .collect()
        };
        let nearest_real = closest_first(&across.of_generated);
        let mut covered = vec![false; real.ids.len()];
        nearest_real.iter().for_each(|pair| covered[pair.nearest] = true);
        Self {
            real_spacing: limit.real_spacing,
            copy_distance: limit.copy_distance,
            copy_count: nearest_real.partition_point(|pair| limit.is_copy(pair.distance)),
            real_duplicates: duplicates(real),
            generated_duplicates: duplicates(generated),
            uncovered: closest_first(&across.of_real).into_iter().rev().filter(|pair| !covered[pair.sample]).collect(),
            nearest_real,
        }
    }
}

/// Leaves out zero vectors, which have no nearest sample.
fn closest_first(neighbours: &[Neighbours]) -> Vec<SamplePair> {
    let mut pairs: Vec<SamplePair> = (neighbours.iter().enumerate())
        .map(|(sample, seen)| SamplePair { sample, nearest: seen.nearest.index, distance: seen.nearest.distance })
        .filter(|pair| pair.distance.is_finite())
        .collect();
    pairs.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    pairs
}
