//! The two passes that gather what the scores need: one within a set, and one across two. Each pair is met once.

use ndarray::{Array2, ArrayView1, s};

use super::OnProgress;
use super::distances::Distances;

/// By the matching distance. Of equally near samples, the first.
#[derive(Clone, Copy, Debug)]
pub struct Nearest {
    pub distance: f64,
    /// The position in its set.
    pub index: usize,
}

impl Nearest {
    const NONE: Self = Self { distance: f64::INFINITY, index: 0 };

    #[inline]
    fn offer(&mut self, distance: f64, index: usize) {
        if distance < self.distance {
            *self = Self { distance, index };
        }
    }
}

/// What a sample sees of one set.
#[derive(Clone, Copy, Debug)]
pub struct Neighbours {
    pub nearest: Nearest,
    /// The distance to the nearest of those that count in 1-NNA.
    pub nearest_counted: f64,
    /// The distance to the nearest that differs by more than rounding. Only the pass within a set finds it.
    pub nearest_distinct: f64,
    /// The smallest squared Euclidean distance.
    pub least_squared: f64,
    /// How many of that set's balls hold this sample. Only the pass across two sets counts them.
    pub balls: u32,
}

impl Neighbours {
    const NONE: Self = Self {
        nearest: Nearest::NONE,
        nearest_counted: f64::INFINITY,
        nearest_distinct: f64::INFINITY,
        least_squared: f64::INFINITY,
        balls: 0,
    };

    #[inline]
    fn meet(&mut self, index: usize, counted: bool, squared: f64, matching: f64) {
        self.nearest.offer(matching, index);
        if matching < self.nearest_counted && counted {
            self.nearest_counted = matching;
        }
        if squared < self.least_squared {
            self.least_squared = squared;
        }
    }
}

/// Over pairs.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    pub squared: f64,
    pub kernel: f64,
}

impl Sums {
    #[inline]
    fn add(&mut self, other: Self) {
        self.squared += other.squared;
        self.kernel += other.kernel;
    }
}

pub struct Within {
    pub ids: Vec<usize>,
    /// Which samples count in 1-NNA.
    pub counted: Vec<bool>,
    pub neighbours: Vec<Neighbours>,
    /// The squared distance to the k-th nearest. Infinite in a set of k samples or fewer.
    pub radii: Vec<f64>,
    /// Each pair once.
    pub sums: Sums,
}

impl Within {
    pub fn new(distances: Distances, ids: Vec<usize>, counted: Vec<bool>, k: usize, on_progress: OnProgress) -> Self {
        let space = distances.space;
        let rounding_distance = space.copy_rule().rounding_distance;
        let mut neighbours = vec![Neighbours::NONE; ids.len()];
        let mut smallest = vec![f64::INFINITY; ids.len() * k];
        let mut sums = Sums::default();
        distances.visit(&ids, None, on_progress, |row, first_column, values| {
            let mut row_sums = Sums::default();
            for (column, &squared) in (first_column..).zip(values) {
                let matching = space.matching_distance(ids[row], ids[column], squared);
                row_sums.add(Sums { squared, kernel: space.kernel(ids[row], ids[column], squared) });
                for (sample, other) in [(row, column), (column, row)] {
                    neighbours[sample].meet(other, counted[other], squared, matching);
                    if matching < neighbours[sample].nearest_distinct && matching > rounding_distance {
                        neighbours[sample].nearest_distinct = matching;
                    }
                    keep_smallest(&mut smallest[sample * k..][..k], squared);
                }
            }
            sums.add(row_sums);
        });
        let radii = smallest.chunks_exact(k).map(|smallest| smallest[k - 1]).collect();
        Self { ids, counted, neighbours, radii, sums }
    }
}

#[inline]
fn keep_smallest(sorted: &mut [f64], value: f64) {
    let mut at = sorted.len() - 1;
    if value < sorted[at] {
        while at > 0 && value < sorted[at - 1] {
            sorted[at] = sorted[at - 1];
            at -= 1;
        }
        sorted[at] = value;
    }
}

pub struct Across {
    /// What each real sample sees of the generated set.
    pub of_real: Vec<Neighbours>,
    pub of_generated: Vec<Neighbours>,
    pub sums: Sums,
}

impl Across {
    /// Also writes the squared distances to `matrix`, if there is one.
    pub fn new(
        distances: Distances,
        [real, generated]: [&Within; 2],
        mut matrix: Option<&mut Array2<f64>>,
        on_progress: OnProgress,
    ) -> Self {
        let space = distances.space;
        let mut of_real = vec![Neighbours::NONE; real.ids.len()];
        let mut of_generated = vec![Neighbours::NONE; generated.ids.len()];
        let mut sums = Sums::default();
        distances.visit(&real.ids, Some(&generated.ids), on_progress, |row, first_column, values| {
            let (mut row_sums, mut seen) = (Sums::default(), of_real[row]);
            for (column, &squared) in (first_column..).zip(values) {
                let matching = space.matching_distance(real.ids[row], generated.ids[column], squared);
                row_sums.add(Sums { squared, kernel: space.kernel(real.ids[row], generated.ids[column], squared) });
                seen.meet(column, generated.counted[column], squared, matching);
                seen.balls += u32::from(squared < generated.radii[column]);
                of_generated[column].meet(row, real.counted[row], squared, matching);
                of_generated[column].balls += u32::from(squared < real.radii[row]);
            }
            of_real[row] = seen;
            sums.add(row_sums);
            if let Some(matrix) = &mut matrix {
                matrix.slice_mut(s![row, first_column..first_column + values.len()]).assign(&ArrayView1::from(values));
            }
        });
        Self { of_real, of_generated, sums }
    }
}
