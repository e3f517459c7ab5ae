//! How far below the rest each candidate lies in one column, and how far the worst does by chance.

use std::array;
use std::ops::Range;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::cells::{Candidate, Cells};
use crate::fairness::intervals::{NO_VARIANCE, larger};
use crate::fairness::permutation::{random_below, shuffle_front};

/// Permutations computed side by side.
const LANES: usize = 16;
/// Keeps these draws apart from the other tests'.
const STREAM: u64 = 2;

/// The null distribution of a candidate's sum, as far as its first three moments tell.
#[derive(Clone, Copy)]
pub struct Scale {
    /// Of the cases.
    pub share: f32,
    per_sd: f32,
    /// A sixth of the skewness.
    lean: f32,
}

impl Scale {
    /// Scores have a long tail of failures, which a small candidate feels most. Inverting Cornish and Fisher's expansion
    /// puts all on one scale, so that the small ones do not drown out the large.
    #[inline(always)]
    pub fn strength(self, sum: f32) -> f32 {
        let shifted = sum * self.per_sd + self.lean;
        2.0 * shifted / (1.0 + larger(0.0, 1.0 + 4.0 * self.lean * shifted).sqrt())
    }
}

pub struct Search {
    pub cells: Cells,
    /// For each row, by how many SDs it is worse than the mean.
    pub shortfalls: Vec<f32>,
    patients: Vec<Range<usize>>,
    pub candidates: Vec<(Candidate, Scale)>,
}

impl Search {
    /// `merits` are higher where better. `patients` holds each patient's rows.
    pub fn new(cells: Cells, merits: &[f64], patients: Vec<Range<usize>>) -> Self {
        let count = merits.len() as f64;
        let mean = merits.iter().sum::<f64>() / count;
        let variance = merits.iter().map(|merit| (merit - mean) * (merit - mean)).sum::<f64>() / count;
        let shortfalls: Vec<f64> = merits.iter().map(|merit| (mean - merit) / variance.sqrt()).collect();
        let skewness = shortfalls.iter().map(|value| value * value * value).sum::<f64>() / count;
        let (mut products, mut pairs) = (0.0, 0.0);
        for own in patients.iter().map(|rows| &shortfalls[rows.clone()]) {
            let sum: f64 = own.iter().sum();
            products += sum * sum - own.iter().map(|value| value * value).sum::<f64>();
            pairs += own.len() as f64 * (own.len() - 1) as f64;
        }
        let correlation = (products / f64::max(pairs, 1.0)).clamp(0.0, 0.99);
        let scaled = |candidate: Candidate| {
            let share = candidate.cases / count;
            let variance = correlation * candidate.clustering + (1.0 - correlation) * candidate.cases * (1.0 - share);
            let lean = skewness * (1.0 - 2.0 * share) / (candidate.patients * (1.0 - share)).sqrt() / 6.0;
            (
                candidate,
                Scale { share: share as f32, per_sd: (1.0 / variance.sqrt()) as f32, lean: lean.max(0.0) as f32 },
            )
        };
        let candidates = if variance > NO_VARIANCE { cells.candidates(&patients) } else { Vec::new() };
        let candidates = candidates.into_iter().map(scaled).collect();
        Self { cells, shortfalls: shortfalls.into_iter().map(|value| value as f32).collect(), patients, candidates }
    }

    fn strongest<const COUNT: usize>(&self, values: [&[f32]; COUNT], sums: &mut Vec<[f32; COUNT]>) -> [f32; COUNT] {
        self.cells.sums(values, sums);
        let totals = values.map(|values| values.iter().sum::<f32>());
        let mut strongest = [0.0; COUNT];
        for (candidate, scale) in &self.candidates {
            for ((strongest, sum), total) in strongest.iter_mut().zip(sums[candidate.cell]).zip(totals) {
                *strongest = larger(*strongest, scale.strength(sum - scale.share * total));
            }
        }
        strongest
    }

    pub fn observed_strongest(&self) -> f32 {
        self.strongest([&self.shortfalls], &mut Vec::new())[0]
    }

    /// The strongest candidate in each permutation. Columns that have scores for the same cases get the same ones.
    pub fn null_strongest(&self, seed: u32, draws: usize) -> Vec<f32> {
        if self.candidates.is_empty() {
            return vec![0.0; draws];
        }
        let mut rng = ChaCha8Rng::seed_from_u64(seed.into());
        rng.set_stream(STREAM);
        let mut order: Vec<u32> = (0..self.patients.len() as u32).collect();
        let mut drawn: [Vec<f32>; LANES] = array::from_fn(|_| Vec::new());
        let (mut sums, mut strongest) = (Vec::new(), Vec::new());
        while strongest.len() < draws {
            drawn.iter_mut().for_each(|values| self.permute(&mut order, &mut rng, values));
            strongest.extend(self.strongest(drawn.each_ref().map(Vec::as_slice), &mut sums));
        }
        strongest.truncate(draws);
        strongest
    }

    /// Gives each patient the scores of another, evenly spaced from a random one of them on. With too few to go round
    /// some are used twice, which can only widen the null distribution.
    fn permute(&self, order: &mut [u32], rng: &mut ChaCha8Rng, values: &mut Vec<f32>) {
        shuffle_front(order, self.patients.len() - 1, rng);
        values.clear();
        if self.patients.len() == self.shortfalls.len() {
            return values.extend(order.iter().map(|&donor| self.shortfalls[donor as usize]));
        }
        for (rows, &donor) in self.patients.iter().zip(&*order) {
            let given = &self.shortfalls[self.patients[donor as usize].clone()];
            let start = random_below(given.len(), rng);
            if given.len() == rows.len() {
                values.extend(given[start..].iter().chain(&given[..start]));
            } else {
                let place = |row: usize| (row as u64 * given.len() as u64 / rows.len() as u64) as usize;
                values.extend((0..rows.len()).map(|row| given[(start + place(row)) % given.len()]));
            }
        }
    }
}
