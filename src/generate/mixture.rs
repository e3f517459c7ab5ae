//! The prior of the models trained here: a mixture of Student's t distributions over shapes.
//!
//! Groups share the components. Each has its own weights and a shift, both drawn towards the whole set's, so a small
//! group borrows the variety of the large ones.

use nalgebra::{DMatrix, DVectorViewMut};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::shape::{RING_LENGTH, Shape};

const LENGTH: usize = Shape::LENGTH;
const MAX_COMPONENTS: usize = 8;
/// Smaller components would come close to describing single patients.
const CASES_PER_COMPONENT: usize = 80;
/// A component that shrinks below this is dissolved into the others.
const MIN_COMPONENT_CASES: f64 = 10.0;
const ROUNDS: usize = 30;
/// Real sets hold a few very irregular outlines. Heavy tails take them in without widening everything else.
/// Saved models depend on this number.
const DEGREES_OF_FREEDOM: f64 = 10.0;
/// How many cases' worth of belief pulls correlations to zero: those of an outline's place, size and ovality, which
/// carry the cup-to-disc ratio, and those of its finer harmonics.
const COARSE_PRIOR_CASES: f64 = 2.0;
const FINE_PRIOR_CASES: f64 = 8.0;
const COARSE_LENGTH: usize = 5;
/// The same, for pulling a group's weights and shift to the whole set's.
const GROUP_PRIOR_CASES: f64 = 3.0;
/// In the model's units, where a disc's radius is near 1.7.
const MIN_VARIANCE: f64 = 1e-7;
const MAX_REDRAWS: usize = 100;

type Vector = [f64; LENGTH];

/// Each field is a table, row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture {
    /// Components x shape.
    pub means: Vec<f32>,
    /// Components x shape x shape: the scale matrices' Cholesky factors.
    pub factors: Vec<f32>,
    /// Groups x components.
    pub weights: Vec<f32>,
    /// Groups x shape.
    pub shifts: Vec<f32>,
}

struct Component {
    mean: Vector,
    variances: Vector,
    /// The scale matrix's lower Cholesky factor, and the logarithm of that factor's determinant.
    factor: DMatrix<f64>,
    log_determinant: f64,
    cases: f64,
}

impl Mixture {
    /// Expectation-maximisation. Each shape comes with its group, which is below `group_count`.
    pub fn fit(cases: &[(Shape, usize)], group_count: usize) -> Self {
        let values: Vec<Vector> =
            cases.iter().map(|(shape, _)| std::array::from_fn(|at| shape.values()[at].into())).collect();
        let count = (cases.len() / CASES_PER_COMPONENT).clamp(1, MAX_COMPONENTS);
        let mut shares = shares_by_oddness(&values, count);
        let mut shifts = vec![[0.0; LENGTH]; group_count];
        let (mut components, mut weights) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            let unshifted: Vec<_> =
                values.iter().zip(cases).map(|(value, case)| minus(value, &shifts[case.1])).collect();
            shares.retain(|shares| shares.iter().sum::<f64>() >= MIN_COMPONENT_CASES.min(cases.len() as f64));
            components = shares.iter().map(|shares| Component::fit(&unshifted, shares)).collect();
            let members = |group| (0..cases.len()).filter(move |&case| cases[case].1 == group);
            weights = (0..group_count).map(|group| group_weights(&components, &shares, members(group))).collect();
            for (group, shift) in shifts.iter_mut().enumerate() {
                *shift = group_shift(&components, &shares, &values, members(group));
            }
            for (case, value) in unshifted.iter().enumerate() {
                let weighted = components.iter().zip(&weights[cases[case].1]);
                let logs: Vec<_> =
                    weighted.map(|(component, weight): (_, &f64)| weight.ln() + component.log_density(value)).collect();
                let top = logs.iter().copied().fold(f64::MIN, f64::max);
                let total: f64 = logs.iter().map(|log| (log - top).exp()).sum();
                for (shares, log) in shares.iter_mut().zip(logs) {
                    shares[case] = (log - top).exp() / total;
                }
            }
        }
        // The file holds rows, and nalgebra columns.
        let factors: Vec<_> = components.iter().map(|component| component.factor.transpose()).collect();
        let table = |rows: Vec<&[f64]>| rows.concat().iter().map(|&value| value as f32).collect();
        Self {
            means: table(components.iter().map(|component| &component.mean[..]).collect()),
            factors: table(factors.iter().map(DMatrix::as_slice).collect()),
            weights: table(weights.iter().map(Vec::as_slice).collect()),
            shifts: table(vec![shifts.as_flattened()]),
        }
    }

    pub fn component_count(&self) -> usize {
        self.means.len() / LENGTH
    }

    pub fn draw(&self, group: usize, random: &mut impl Rng) -> Shape {
        let count = self.component_count();
        let component = pick(&self.weights[group * count..][..count], random);
        let mut draw = || {
            let squares: f64 =
                (0..DEGREES_OF_FREEDOM as usize).map(|_| random.sample::<f64, _>(StandardNormal).powi(2)).sum();
            let scale = (DEGREES_OF_FREEDOM / squares).sqrt();
            let normal: Vector = std::array::from_fn(|_| scale * random.sample::<f64, _>(StandardNormal));
            let values: Vector = std::array::from_fn(|at| {
                let row = &self.factors[(component * LENGTH + at) * LENGTH..][..=at];
                let spread: f64 = row.iter().zip(normal).map(|(&factor, normal)| f64::from(factor) * normal).sum();
                f64::from(self.means[component * LENGTH + at] + self.shifts[group * LENGTH + at]) + spread
            });
            Shape::from_values(&values)
        };
        // The tails reach cups of negative size, which no training mask has.
        (0..MAX_REDRAWS).map(|_| draw()).find(Shape::is_plausible).unwrap_or_else(draw)
    }
}

/// An index, with chances in proportion to `weights`.
pub fn pick(weights: &[f32], random: &mut impl Rng) -> usize {
    let mut rest = random.random::<f32>() * weights.iter().sum::<f32>();
    let is_reached = |weight: &f32| {
        rest -= weight;
        rest < 0.0
    };
    weights.iter().position(is_reached).unwrap_or(weights.len() - 1)
}

impl Component {
    fn fit(values: &[Vector], shares: &[f64]) -> Self {
        let cases = shares.iter().sum();
        let refit = |component: Self, _| {
            let weight = |(value, share)| share / (DEGREES_OF_FREEDOM + component.squared_distance(value));
            Self::from_moments(values, &values.iter().zip(shares).map(weight).collect::<Vec<_>>(), cases)
        };
        (0..2).fold(Self::from_moments(values, shares, cases), refit)
    }

    fn from_moments(values: &[Vector], weights: &[f64], cases: f64) -> Self {
        let total: f64 = weights.iter().sum();
        let mean: Vector = std::array::from_fn(|at| {
            values.iter().zip(weights).map(|(value, weight)| weight * value[at]).sum::<f64>() / total
        });
        let mut scatter = [[0.0; LENGTH]; LENGTH];
        for (value, weight) in values.iter().zip(weights) {
            let offset = minus(value, &mean);
            for (row, first) in scatter.iter_mut().zip(offset) {
                let first = weight / total * first;
                row.iter_mut().zip(offset).for_each(|(sum, second)| *sum += first * second);
            }
        }
        let variances = std::array::from_fn(|at| scatter[at][at] + MIN_VARIANCE);
        let kept: Vector = std::array::from_fn(|at| {
            let prior_cases = if at % RING_LENGTH < COARSE_LENGTH { COARSE_PRIOR_CASES } else { FINE_PRIOR_CASES };
            (cases / (cases + prior_cases)).sqrt()
        });
        let entry = |i: usize, j: usize| if i == j { variances[i] } else { kept[i] * kept[j] * scatter[i][j] };
        let factor = DMatrix::from_fn(LENGTH, LENGTH, entry).cholesky();
        let factor = factor.expect("a scatter matrix with a larger diagonal is positive definite").unpack();
        let log_determinant = factor.diagonal().iter().map(|pivot| pivot.ln()).sum();
        Self { mean, variances, factor, log_determinant, cases }
    }

    /// Mahalanobis.
    fn squared_distance(&self, value: &Vector) -> f64 {
        let mut offset = minus(value, &self.mean);
        self.factor.solve_lower_triangular_unchecked_mut(&mut DVectorViewMut::from_slice(&mut offset, LENGTH));
        offset.iter().map(|side| side * side).sum()
    }

    /// Up to a constant.
    fn log_density(&self, value: &Vector) -> f64 {
        let falloff = (self.squared_distance(value) / DEGREES_OF_FREEDOM).ln_1p();
        -self.log_determinant - (DEGREES_OF_FREEDOM + LENGTH as f64) / 2.0 * falloff
    }
}

/// Components x cases. Real outlines differ above all in how irregular they are, so that is the first split.
fn shares_by_oddness(values: &[Vector], count: usize) -> Vec<Vec<f64>> {
    let whole = Component::fit(values, &vec![1.0; values.len()]);
    let oddness: Vec<_> = values.iter().map(|value| -whole.log_density(value)).collect();
    let mut order: Vec<_> = (0..values.len()).collect();
    order.sort_by(|&a, &b| oddness[a].total_cmp(&oddness[b]));
    let mut shares = vec![vec![0.0; values.len()]; count];
    for (rank, case) in order.into_iter().enumerate() {
        shares[rank * count / values.len()][case] = 1.0;
    }
    shares
}

fn group_weights(
    components: &[Component],
    shares: &[Vec<f64>],
    members: impl Iterator<Item = usize> + Clone,
) -> Vec<f64> {
    let weight = |(component, shares): (&Component, &Vec<f64>)| {
        let own: f64 = members.clone().map(|case| shares[case]).sum();
        (own + GROUP_PRIOR_CASES * component.cases / shares.len() as f64)
            / (members.clone().count() as f64 + GROUP_PRIOR_CASES)
    };
    components.iter().zip(shares).map(weight).collect()
}

/// The members' mean offset from their components. Regular outlines count for more, as they place it more precisely.
fn group_shift(
    components: &[Component],
    shares: &[Vec<f64>],
    values: &[Vector],
    members: impl Iterator<Item = usize>,
) -> Vector {
    let members: Vec<_> = members.collect();
    std::array::from_fn(|at| {
        let (mut sum, mut precision) = (0.0, 0.0);
        for (component, shares) in components.iter().zip(shares) {
            precision += GROUP_PRIOR_CASES * component.cases / values.len() as f64 / component.variances[at];
            for &case in &members {
                sum += shares[case] * (values[case][at] - component.mean[at]) / component.variances[at];
                precision += shares[case] / component.variances[at];
            }
        }
        sum / precision
    })
}

fn minus(a: &Vector, b: &Vector) -> Vector {
    std::array::from_fn(|at| a[at] - b[at])
}
