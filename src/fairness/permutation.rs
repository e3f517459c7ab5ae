//! Deals whole patients out to the groups at random, to see how far apart groups come by chance.

use std::array;

use fearless_simd::{Level, dispatch};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::analyser::Analyser;
use super::clustered_mean::count_and_sum;
use super::columns::Column;
use super::descriptive::pairs;
use super::intervals::{NO_VARIANCE, larger};
use super::membership::Membership;
use super::results::GroupedScores;
use super::verdict::NullDistribution;

/// Columns computed side by side.
const LANES: usize = 8;

/// For each of [`LANES`] columns: the cases with a value, the patients with one, and the sums of the patients'
/// residuals from the common mean, of their squares and of their cubes.
type Totals = [[f32; LANES]; 5];

/// For each of [`LANES`] columns: a group's mean, that mean's variance and third cumulant, and 1 if it is tested.
type Moments = [[f32; LANES]; 4];

/// Several deals are made of a few patients at a time, so that their rows stay in the cache however large the cohort is.
const TILE_PATIENTS: usize = 2048;
const DEALS_AT_ONCE: usize = 32;

/// A mean settles in fewer draws than a tail does.
const MAX_SCALED_DRAWS: usize = 500;

/// Keeps these draws apart from the bootstrap's.
const STREAM: u64 = 1;

/// The patients that each group but the largest is dealt. The largest takes what is left, by subtraction.
#[derive(Clone, Default)]
struct Deal {
    /// By tile, then group, each counted from its tile's first.
    rows: Vec<u16>,
    /// Where each group's rows of each tile start, and where the last end.
    starts: Vec<usize>,
}

impl Deal {
    /// Gives each group the next `sizes` rows of `order`.
    fn fill(&mut self, order: &[u32], sizes: &[usize]) {
        let each = |visit: &mut dyn FnMut(usize, &[u32])| {
            sizes.iter().enumerate().fold(0, |start, (group, size)| {
                visit(group, &order[start..start + size]);
                start + size
            })
        };
        let bucket = |group: usize, row: u32| row as usize / TILE_PATIENTS * sizes.len() + group;
        let mut next = vec![0; order.len().div_ceil(TILE_PATIENTS) * sizes.len() + 1];
        let count = each(&mut |group, rows| rows.iter().for_each(|&row| next[bucket(group, row) + 1] += 1));
        (1..next.len()).for_each(|bucket| next[bucket] += next[bucket - 1]);
        self.starts.clone_from(&next);
        self.rows.resize(count, 0);
        each(&mut |group, rows| {
            for &row in rows {
                self.rows[next[bucket(group, row)]] = (row as usize % TILE_PATIENTS) as u16;
                next[bucket(group, row)] += 1;
            }
        });
    }
}

/// Brings a random choice of `count` items to the front, in a random order.
pub fn shuffle_front(order: &mut [u32], count: usize, rng: &mut ChaCha8Rng) {
    for place in 0..count {
        order.swap(place, place + random_below(order.len() - place, rng));
    }
}

/// Multiplying favours no number by more than one part in 2^32 / `count`.
#[inline]
pub fn random_below(count: usize, rng: &mut ChaCha8Rng) -> usize {
    ((u64::from(rng.next_u32()) * count as u64) >> 32) as usize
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
fn add_rows<'a>(mut totals: Totals, rows: impl Iterator<Item = &'a Totals>) -> Totals {
    for row in rows {
        for (total, value) in totals.as_flattened_mut().iter_mut().zip(row.as_flattened()) {
            *total += value;
        }
    }
    totals
}

impl Block {
    /// Fills `totals` with those of each deal and group. `room` holds one tile.
    #[inline(always)]
    fn deal(&self, deals: &[Deal], largest: usize, totals: &mut [Totals], room: &mut [Totals]) {
        let group_count = self.tested.len();
        totals.fill(Totals::default());
        for (tile, rows) in self.rows.chunks(TILE_PATIENTS).enumerate() {
            // Memory is much quicker to read in order than at random.
            room[..rows.len()].copy_from_slice(rows);
            for (deal, groups) in deals.iter().zip(totals.chunks_mut(group_count)) {
                for (total, ends) in groups.iter_mut().zip(deal.starts[tile * group_count..].windows(2)) {
                    *total = add_rows(*total, deal.rows[ends[0]..ends[1]].iter().map(|&row| &room[usize::from(row)]));
                }
            }
        }
        for groups in totals.chunks_mut(group_count) {
            let mut rest = self.grand_totals;
            for dealt in &*groups {
                rest.as_flattened_mut().iter_mut().zip(dealt.as_flattened()).for_each(|(rest, dealt)| *rest -= dealt);
            }
            groups[largest] = rest;
        }
    }

    /// Each group has its own variance, so that a small, noisy group is not taken for a different one. `moments` is
    /// room to work in.
    #[inline(always)]
    fn statistics(&self, groups: &[Totals], moments: &mut [Moments]) -> [f32; LANES] {
        for ((totals, tested), moments) in groups.iter().zip(&self.tested).zip(&mut *moments) {
            for lane in 0..LANES {
                let (cases, patients) = (totals[0][lane], totals[1][lane]);
                let (sum, squares, cubes) = (totals[2][lane], totals[3][lane], totals[4][lane]);
                let (per_case, centre) = (1.0 / larger(1.0, cases), sum / larger(1.0, patients));
                let scatter = larger(0.0, squares - centre * sum) * patients / larger(1.0, patients - 1.0);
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
                *largest = larger(*largest, t * t);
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

/// For an attribute with two or more groups that is constant within each patient. `scores` have their intervals. With
/// each distribution comes the mean equity-scaled score when the groups do not differ.
pub fn null_distributions(
    analyser: &Analyser,
    membership: &Membership,
    columns: &[Column],
    scores: &[GroupedScores],
) -> Vec<(NullDistribution, Option<f64>)> {
    let patients_of = |group: usize| analyser.patients.split(&membership.groups[group]).map(|(_, cases)| cases);
    let mut sizes: Vec<usize> = (0..membership.groups.len()).map(|group| patients_of(group).count()).collect();
    let largest = (0..sizes.len()).max_by_key(|&group| sizes[group]).unwrap_or(0);
    let largest_last = (0..sizes.len()).filter(|&group| group != largest).chain([largest]);
    let patients: Vec<&[usize]> = largest_last.flat_map(patients_of).collect();
    sizes[largest] = 0;
    let known_cases = patients.concat();
    let mut order: Vec<u32> = (0..patients.len() as u32).collect();

    let blocks: Vec<Block> = (columns.chunks(LANES).zip(scores.chunks(LANES)))
        .map(|(columns, scores)| {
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
            let is_tested =
                |lane: usize, group: usize| scores.get(lane).and_then(|of| of.groups[group].mean?.interval).is_some();
            let tested =
                (0..sizes.len()).map(|group| array::from_fn(|lane| f32::from(is_tested(lane, group)))).collect();
            Block { grand_totals: add_rows(Totals::default(), rows.iter()), rows, common_means, tested }
        })
        .collect();

    let resamples = analyser.options.resamples as usize;
    let overalls: Vec<Option<f64>> = scores.iter().map(GroupedScores::scalable_overall).collect();
    let mut deals = vec![Deal::default(); DEALS_AT_ONCE];
    let mut totals = vec![Totals::default(); DEALS_AT_ONCE * sizes.len()];
    let mut moments = vec![Moments::default(); sizes.len()];
    let mut room = vec![Totals::default(); TILE_PATIENTS.min(patients.len())];
    let mut nulls = Vec::new();
    deals[0].fill(&order, &sizes);
    for (block, overalls) in blocks.iter().zip(overalls.chunks(LANES)) {
        let groups = &mut totals[..sizes.len()];
        block.deal(&deals[..1], largest, groups, &mut room);
        nulls.extend(block.statistics(groups, &mut moments).into_iter().zip(overalls).map(|(observed, overall)| {
            (NullDistribution { observed, draws: Vec::with_capacity(resamples) }, overall.map(|_| 0.0))
        }));
    }

    let mut rng = ChaCha8Rng::seed_from_u64(analyser.options.seed.into());
    rng.set_stream(STREAM);
    let mut means = Vec::new();
    let (level, scaled_draws) = (Level::new(), resamples.min(MAX_SCALED_DRAWS));
    for first_draw in (0..resamples).step_by(DEALS_AT_ONCE) {
        let deals = &mut deals[..DEALS_AT_ONCE.min(resamples - first_draw)];
        for deal in &mut *deals {
            shuffle_front(&mut order, sizes.iter().sum(), &mut rng);
            deal.fill(&order, &sizes);
        }
        let totals = &mut totals[..deals.len() * sizes.len()];
        for ((block, nulls), overalls) in blocks.iter().zip(nulls.chunks_mut(LANES)).zip(overalls.chunks(LANES)) {
            dispatch!(level, _ => block.deal(deals, largest, totals, &mut room));
            for (draw, groups) in (first_draw..).zip(totals.chunks(sizes.len())) {
                let statistics = dispatch!(level, _ => block.statistics(groups, &mut moments));
                for (lane, ((null, mean_score), overall)) in nulls.iter_mut().zip(overalls).enumerate() {
                    null.draws.push(statistics[lane]);
                    let (Some(mean_score), Some(overall), true) = (mean_score, *overall, draw < scaled_draws) else {
                        continue;
                    };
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
