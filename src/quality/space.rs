//! The samples of both sets under one numbering, real ones first, and the distances between them.
//!
//! Every score derives from one quantity per pair: the squared Euclidean distance, or the Chamfer distance for clouds.

use std::collections::HashMap;
use std::sync::Arc;

use ndarray::Array2;

use super::chamfer::{self, SortedCloud};
use super::copies::CopyRule;
use super::linear::{BLOCK_DEPTH, Rows, Tile, pairwise_sum, product_tile};
use super::{SampleSet, SampleValues};

/// A difference below this share of its terms has lost too many digits, and is worked out again from the samples.
const CANCELLATION: f64 = 1e-7;

pub struct Space {
    pub sets: [Arc<SampleSet>; 2],
    geometry: Geometry,
}

enum Geometry {
    Clouds(Vec<SortedCloud>),
    Vectors(Vectors),
}

struct Vectors {
    /// Taken from every sample before products, so that a common offset costs no digits. It is one of the samples,
    /// which keeps whole numbers whole and so ties exact.
    anchor: Vec<f64>,
    lengths: Vec<Lengths>,
}

#[derive(Clone, Copy)]
struct Lengths {
    squared: f64,
    plain: f64,
    inverse: f64,
    squared_from_anchor: f64,
    /// An earlier sample with the same values, or the sample itself. It spares a collapsed set the slow path.
    twin: usize,
}

impl Space {
    pub fn new(sets: [Arc<SampleSet>; 2]) -> Self {
        let samples: Vec<&SampleValues> = sets.iter().flat_map(|set| set.samples()).collect();
        let geometry = if sets[0].origin().is_clouds() {
            Geometry::Clouds(samples.iter().map(|sample| SortedCloud::new(&sample.points())).collect())
        } else {
            Geometry::Vectors(Vectors::new(&samples, sets[0].dimension().max(sets[1].dimension())))
        };
        Self { sets, geometry }
    }

    pub fn real_count(&self) -> usize {
        self.sets[0].names().len()
    }

    pub fn count(&self) -> usize {
        self.real_count() + self.sets[1].names().len()
    }

    pub fn copy_rule(&self) -> CopyRule {
        CopyRule::of(self.sets[0].origin())
    }

    fn locate(&self, id: usize) -> (&SampleSet, usize) {
        id.checked_sub(self.real_count()).map_or((&self.sets[0], id), |index| (&self.sets[1], index))
    }

    pub fn name(&self, id: usize) -> &str {
        let (set, index) = self.locate(id);
        &set.names()[index]
    }

    pub fn sample(&self, id: usize) -> &SampleValues {
        let (set, index) = self.locate(id);
        &set.samples()[index]
    }

    /// Clouds have none.
    pub fn dimension(&self) -> Option<usize> {
        match &self.geometry {
            Geometry::Clouds(_) => None,
            Geometry::Vectors(vectors) => Some(vectors.anchor.len()),
        }
    }

    /// Such a sample has no direction, and so no cosine distance.
    pub fn is_zero_vector(&self, id: usize) -> bool {
        matches!(&self.geometry, Geometry::Vectors(vectors) if vectors.lengths[id].squared == 0.0)
    }

    /// A tile of this side takes long enough to repay its set-up, and not so long that progress stalls.
    pub fn tile_side(&self) -> usize {
        if self.dimension().is_some() { 512 } else { 48 }
    }

    /// The squared distances between a tile's part of `rows` and of `columns`.
    pub fn tile(&self, rows: &[usize], columns: &[usize], tile: &Tile) -> Array2<f64> {
        let pair = |row: usize, column: usize| {
            let wanted = !tile.lower_only || column < row;
            wanted.then(|| (rows[tile.rows.start + row], columns[tile.columns.start + column]))
        };
        let vectors = match &self.geometry {
            Geometry::Vectors(vectors) => vectors,
            Geometry::Clouds(clouds) => {
                return Array2::from_shape_fn((tile.rows.len(), tile.columns.len()), |(row, column)| {
                    pair(row, column).map_or(0.0, |(a, b)| chamfer::distance(&clouds[a], &clouds[b]))
                });
            }
        };
        let depth = vectors.anchor.len();
        let fill = |id: usize, start: usize, out: &mut [f64]| self.fill_from(&vectors.anchor, id, start, out);
        let mut values = product_tile(
            Rows { count: rows.len(), depth, fill: &|row, start, out| fill(rows[row], start, out) },
            Rows { count: columns.len(), depth, fill: &|row, start, out| fill(columns[row], start, out) },
            tile,
        );
        for (row, mut values) in values.rows_mut().into_iter().enumerate() {
            for (column, value) in values.iter_mut().enumerate() {
                *value = pair(row, column).map_or(0.0, |(a, b)| {
                    let (first, second) = (&vectors.lengths[a], &vectors.lengths[b]);
                    let terms = first.squared_from_anchor + second.squared_from_anchor;
                    match terms - 2.0 * *value {
                        squared if squared >= CANCELLATION * terms => squared,
                        _ if first.twin == second.twin => 0.0,
                        _ => sum_over([self.sample(a), self.sample(b)], depth, |a, b| (a - b).powi(2)),
                    }
                });
            }
        }
        values
    }

    /// Writes a sample's values from `start` on, less those of `origin`.
    pub fn fill_from(&self, origin: &[f64], id: usize, start: usize, out: &mut [f64]) {
        self.sample(id).fill(start, out);
        out.iter_mut().zip(&origin[start..]).for_each(|(value, origin)| *value -= origin);
    }

    /// The distance of MMD, COV and 1-NNA: Chamfer's, or (1 - cos) / 2. A zero vector is infinitely far from the rest.
    #[inline]
    pub fn matching_distance(&self, a: usize, b: usize, squared: f64) -> f64 {
        let Geometry::Vectors(vectors) = &self.geometry else { return squared };
        let (first, second) = (&vectors.lengths[a], &vectors.lengths[b]);
        if first.squared == 0.0 || second.squared == 0.0 {
            return if squared == 0.0 { 0.0 } else { f64::INFINITY };
        }
        // |a - b|² - (|a| - |b|)² = 2 |a| |b| (1 - cos), and stays precise for near-duplicates.
        let length_gap = (first.plain - second.plain).abs();
        let turned = squared - length_gap * length_gap;
        let terms = first.squared_from_anchor + second.squared_from_anchor;
        let terms = if squared < CANCELLATION * terms { squared } else { terms };
        if turned >= CANCELLATION * (terms + 0.01 * length_gap * (first.plain + second.plain)) {
            return (turned * (first.inverse * second.inverse) / 4.0).min(1.0);
        }
        let unit_gap = |a: f64, b: f64| (a * first.inverse - b * second.inverse).powi(2);
        sum_over([self.sample(a), self.sample(b)], vectors.anchor.len(), unit_gap) / 4.0
    }

    /// KID's kernel (a·b / d + 1)³, less its constant 1, which cancels in the score. Zero for clouds.
    #[inline]
    pub fn kernel(&self, a: usize, b: usize, squared: f64) -> f64 {
        let Geometry::Vectors(Vectors { anchor, lengths }) = &self.geometry else { return 0.0 };
        let mean_product = (lengths[a].squared + lengths[b].squared - squared) / (2 * anchor.len()) as f64;
        mean_product * (3.0 + mean_product * (3.0 + mean_product))
    }
}

impl Vectors {
    fn new(samples: &[&SampleValues], dimension: usize) -> Self {
        let squares: Vec<f64> = samples.iter().map(|&sample| sum_over([sample; 2], dimension, |a, _| a * a)).collect();
        // A sample of middling length is unlikely to be an outlier.
        let mut order: Vec<usize> = (0..samples.len()).collect();
        order.sort_by(|&a, &b| squares[a].total_cmp(&squares[b]));
        let anchor = samples[order[order.len() / 2]];
        let gap = |a: &SampleValues, b: &SampleValues| sum_over([a, b], dimension, |a, b| (a - b).powi(2));
        let mut first_with_lengths = HashMap::new();
        let lengths = (samples.iter().zip(squares).enumerate())
            .map(|(id, (sample, squared))| {
                let squared_from_anchor = gap(sample, anchor);
                let first = *first_with_lengths.entry([squared, squared_from_anchor].map(f64::to_bits)).or_insert(id);
                let twin = if first != id && gap(sample, samples[first]) == 0.0 { first } else { id };
                Lengths { squared, plain: squared.sqrt(), inverse: squared.sqrt().recip(), squared_from_anchor, twin }
            })
            .collect();
        Self { anchor: anchor.to_vec().repeat(dimension / anchor.count()), lengths }
    }
}

fn sum_over([a, b]: [&SampleValues; 2], dimension: usize, term: impl Fn(f64, f64) -> f64) -> f64 {
    let (mut first, mut second) = ([0.0; BLOCK_DEPTH], [0.0; BLOCK_DEPTH]);
    let block_sum = |start: usize| {
        let depth = BLOCK_DEPTH.min(dimension - start);
        a.fill(start, &mut first[..depth]);
        b.fill(start, &mut second[..depth]);
        pairwise_sum(&first[..depth], &second[..depth], &term)
    };
    (0..dimension).step_by(BLOCK_DEPTH).map(block_sum).sum()
}
