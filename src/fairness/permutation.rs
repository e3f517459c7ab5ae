//! Deals whole patients out to the groups at random, to see how far apart groups come by chance.

use std::array;

use fearless_simd::{Level, dispatch};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::analyser::Analyser;
use super::clustered_mean::count_and_sum;
use super::descriptive::pairs;
use super::intervals::{NO_VARIANCE, upper_quantile};
use super::membership::Membership;

/// Columns computed side by side.
const LANES: usize = 8;

/// For each of [`LANES`] columns: the cases with a value, the patients with one, and the sums of the patients'
/// residuals from the common mean, of their squares and of their cubes.
type Totals = [[f32; LANES]; 5];

/// For each of [`LANES`] columns: a group's mean, that mean's variance and third cumulant, and 1 if it is tested.
type Moments = [[f32; LANES]; 4];

/// The tail of its own null distribution at which each column is put on a common scale.
const SCALING_TAIL: f64 = 0.01;

/// A mean settles in fewer draws than a tail does.
const MAX_SCALED_DRAWS: usize = 500;

/// Keeps these draws apart from the bootstrap's.
const STREAM: u64 = 1;

/// One column's largest squared t between two groups, as observed and when the groups do not differ.
pub struct NullDistribution {
    pub observed: f32,
    pub draws: Vec<f32>,
    /// The mean equity-scaled score when the groups do not differ.
    pub equity_scaled: Option<f64>,
}

/// Up to [`LANES`] columns.
struct Block {
    /// One for each patient in a group.
    rows: Vec<Totals>,
    grand_totals: Totals,
    common_means: [f64; LANES],
    /// For each group and column, 1 when the group is tested and otherwise 0.
    tested: Vec<[f32; LANES]>,
}

#[inline(always)]
fn add_rows(rows: &[Totals], chosen: &[u32]) -> Totals {
    let mut totals = Totals::default();
    for &row in chosen {
        for (total, value) in totals.as_flattened_mut().iter_mut().zip(rows[row as usize].as_flattened()) {
            *total += value;
        }
    }
    totals
}

impl Block {
    /// Gives each group the next `sizes` rows of `order`. The largest group takes what is left, by subtraction.
    #[inline(always)]
    fn deal(&self, mut order: &[u32], sizes: &[usize], largest: usize, groups: &mut [Totals]) {
        let mut rest = self.grand_totals;
        for (group, &size) in sizes.iter().enumerate().filter(|&(group, _)| group != largest) {
            groups[group] = add_rows(&self.rows, &order[..size]);
            order = &order[size..];
            rest.as_flattened_mut()
                .iter_mut()
                .zip(groups[group].as_flattened())
                .for_each(|(rest, dealt)| *rest -= dealt);
        }
        groups[largest] = rest;
    }

    /// Each group has its own variance, so that a small, noisy group is not taken for a different one. `moments` is
    /// room to work in.
    #[inline(always)]
    fn statistics(&self, groups: &[Totals], moments: &mut [Moments]) -> [f32; LANES] {
        for ((totals, tested), moments) in groups.iter().zip(&self.tested).zip(&mut *moments) {
            for lane in 0..LANES {
                let (cases, patients) = (totals[0][lane], totals[1][lane]);
                let (sum, squares, cubes) = (totals[2][lane], totals[3][lane], totals[4][lane]);
                let (per_case, centre) = (1.0 / cases.max(1.0), sum / patients.max(1.0));
                let scatter = (squares - centre * sum).max(0.0) * patients / (patients - 1.0).max(1.0);
                let lean = cubes - centre * (3.0 * squares - 2.0 * centre * sum);
                moments[0][lane] = sum * per_case;
                moments[1][lane] = scatter * per_case * per_case + NO_VARIANCE as f32;
                moments[2][lane] = lean * per_case * per_case * per_case;
                moments[3][lane] = if patients < 2.0 { 0.0 } else { tested[lane] };
            }
        }
        let mut largest = [0.0_f32; LANES];
        for (a, b) in pairs(groups.len()).map(|(a, b)| (&moments[a], &moments[b])) {
            for (lane, largest) in largest.iter_mut().enumerate() {
                let per_error = 1.0 / (a[1][lane] + b[1][lane]).sqrt();
                let skewness = (a[2][lane] - b[2][lane]) * per_error * per_error * per_error;
                let t = without_skew((a[0][lane] - b[0][lane]) * per_error, skewness) * a[3][lane] * b[3][lane];
                *largest = largest.max(t * t);
            }
        }
        largest
    }
}

/// Hall's transformation. Scores have a long tail of failures, so a small group that escapes it looks both better and
/// more precise, and a plain t raises false alarms.
#[inline(always)]
fn without_skew(t: f32, skewness: f32) -> f32 {
    let (t, a) = (t.clamp(-1e3, 1e3), skewness.clamp(-1.0, 1.0) / 3.0);
    t * (1.0 + a * t * (1.0 + a * t / 3.0)) + a / 2.0
}

/// For an attribute with two or more groups that is constant within each patient. For each column, `tested` says
/// which groups have enough patients, and `overalls` gives the overall mean if it has an equity-scaled score.
pub fn null_distributions(
    analyser: &Analyser,
    membership: &Membership,
    tested: &[Vec<bool>],
    overalls: &[Option<f64>],
) -> Vec<NullDistribution> {
    let patients_of = |group: usize| analyser.patients.split(&membership.groups[group]).map(|(_, cases)| cases);
    let sizes: Vec<usize> = (0..membership.groups.len()).map(|group| patients_of(group).count()).collect();
    let largest = (0..sizes.len()).max_by_key(|&group| sizes[group]).unwrap_or(0);
    let largest_last = (0..sizes.len()).filter(|&group| group != largest).chain([largest]);
    let patients: Vec<&[usize]> = largest_last.flat_map(patients_of).collect();
    let known_cases = patients.concat();
    let mut order: Vec<u32> = (0..patients.len() as u32).collect();

    let blocks: Vec<Block> = (analyser.columns.chunks(LANES).zip(tested.chunks(LANES)))
        .map(|(columns, tested)| {
            let mut rows = vec![Totals::default(); patients.len()];
            let mut common_means = [0.0; LANES];
            for (lane, column) in columns.iter().enumerate() {
                let (count, sum) = count_and_sum(&known_cases, &column.values);
                common_means[lane] = sum / count.max(1.0);
                for (row, cases) in rows.iter_mut().zip(&patients) {
                    let (count, sum) = count_and_sum(cases, &column.values);
                    let residual = sum - count * common_means[lane];
                    let square = residual * residual;
                    for (totals, value) in
                        row.iter_mut().zip([count, count.min(1.0), residual, square, square * residual])
                    {
                        totals[lane] = value as f32;
                    }
                }
            }
            let tested = (0..sizes.len())
                .map(|group| array::from_fn(|lane| f32::from(tested.get(lane).is_some_and(|tested| tested[group]))))
                .collect();
            Block { grand_totals: add_rows(&rows, &order), rows, common_means, tested }
        })
        .collect();

    let resamples = analyser.options.resamples as usize;
    let mut groups = vec![Totals::default(); sizes.len()];
    let mut moments = vec![Moments::default(); sizes.len()];
    let mut nulls: Vec<NullDistribution> = Vec::new();
    for (block, overalls) in blocks.iter().zip(overalls.chunks(LANES)) {
        block.deal(&order, &sizes, largest, &mut groups);
        nulls.extend(block.statistics(&groups, &mut moments).into_iter().zip(overalls).map(|(observed, overall)| {
            NullDistribution { observed, draws: Vec::with_capacity(resamples), equity_scaled: overall.map(|_| 0.0) }
        }));
    }

    let mut rng = ChaCha8Rng::seed_from_u64(analyser.options.seed.into());
    rng.set_stream(STREAM);
    let mut means = Vec::new();
    let (level, scaled_draws) = (Level::new(), resamples.min(MAX_SCALED_DRAWS));
    for draw in 0..resamples {
        for place in 0..order.len() - sizes[largest] {
            // Multiplying favours no patient by more than one part in 2^32 / patients.
            let chosen = place + ((u64::from(rng.next_u32()) * (order.len() - place) as u64) >> 32) as usize;
            order.swap(place, chosen);
        }
        for ((block, nulls), overalls) in blocks.iter().zip(nulls.chunks_mut(LANES)).zip(overalls.chunks(LANES)) {
            let statistics = dispatch!(level, _ => {
                block.deal(&order, &sizes, largest, &mut groups);
                block.statistics(&groups, &mut moments)
            });
            for (lane, (null, overall)) in nulls.iter_mut().zip(overalls).enumerate() {
                null.draws.push(statistics[lane]);
                if let (Some(mean_score), Some(overall)) =
                    (&mut null.equity_scaled, overall.filter(|_| draw < scaled_draws))
                {
                    let scored = groups.iter().zip(&moments).filter(|([cases, ..], _)| cases[lane] > 0.0);
                    means.clear();
                    means.extend(scored.map(|(_, [shifts, ..])| block.common_means[lane] + f64::from(shifts[lane])));
                    *mean_score +=
                        analyser.options.equity.scaled(overall, &means).unwrap_or(overall) / scaled_draws as f64;
                }
            }
        }
    }
    nulls
}

pub struct Outcome {
    pub p: f64,
    /// Corrected for all the columns.
    pub family_p: f64,
    /// The t at which `family_p` is sure to reach the level.
    pub critical_t: f64,
}

/// Corrects by Westfall and Young's step-down maximum, which loses little when columns such as Dice and IoU move
/// together. Each column is scaled first, so that one with a long tail does not drown out the others.
pub fn test_together(nulls: &[NullDistribution], level: f64) -> Vec<Outcome> {
    let p_value = |observed: f32, draws: &[f32]| {
        // A tie that rounding broke still counts against the observed value.
        let threshold = observed * (1.0 - 1e-3) - 1e-6;
        (1 + draws.iter().filter(|&&draw| draw >= threshold).count()) as f64 / (1 + draws.len()) as f64
    };
    let scale = |null: &NullDistribution| upper_quantile(&mut null.draws.clone(), SCALING_TAIL).max(1.0) as f32;
    let scales: Vec<f32> = nulls.iter().map(scale).collect();
    let observed = |column: usize| nulls[column].observed / scales[column];
    let mut weakest_first: Vec<usize> = (0..nulls.len()).collect();
    weakest_first.sort_by(|&a, &b| observed(a).total_cmp(&observed(b)));

    let mut maxima = vec![0.0_f32; nulls[0].draws.len()];
    let mut family_ps = vec![1.0; nulls.len()];
    for &column in &weakest_first {
        maxima.iter_mut().zip(&nulls[column].draws).for_each(|(max, draw)| *max = max.max(draw / scales[column]));
        family_ps[column] = p_value(observed(column), &maxima);
    }
    let mut floor = 0.0_f64;
    for &column in weakest_first.iter().rev() {
        floor = floor.max(family_ps[column]);
        family_ps[column] = floor;
    }
    let critical = upper_quantile(&mut maxima, level);
    (nulls.iter().zip(family_ps).zip(&scales))
        .map(|((null, family_p), &scale)| Outcome {
            p: p_value(null.observed, &null.draws),
            family_p,
            critical_t: (critical * f64::from(scale)).sqrt(),
        })
        .collect()
}
