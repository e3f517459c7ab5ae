//! A closed curve through unordered, noisy points: its radius is a Fourier series in the angle about a centre.

use std::f64::consts::TAU;

use nalgebra::{DMatrix, DVector};

/// Fewer points than this do not make an outline.
const MIN_POINTS: usize = 8;
/// The weight of bending against misfit. It halves the 16th harmonic, and bridges gaps between points.
const STIFFNESS: f64 = 1.0 / 65_536.0;
/// Points further from the curve than this share of the radius are ignored, unless the points scatter as widely.
const STRAY_SHARE_OF_RADIUS: f64 = 0.5;

#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// Row and column.
    pub centre: [f64; 2],
    /// The mean radius, then each harmonic's cosine and sine amplitudes. Angles run from the row axis to the column axis.
    pub coefficients: Vec<f64>,
}

impl Curve {
    /// A least-squares fit that discounts strays. Gives nothing for too few points or points all in one place.
    pub fn fit(points: &[[f32; 2]], harmonics: usize) -> Option<Self> {
        if points.len() < MIN_POINTS || points.as_flattened().iter().any(|value| !value.is_finite()) {
            return None;
        }
        let points: Vec<_> = points.iter().map(|point| point.map(f64::from)).collect();
        let mut weights = vec![1.0; points.len()];
        let mut centre = [0, 1].map(|axis| median(points.iter().map(|point| point[axis]).collect()));
        // A first harmonic is a shift, so moving it into the centre frees the result from where points crowd.
        for _ in 0..3 {
            let rough = Self::fit_about(centre, &points, &weights, 2)?;
            rough.reweigh(&points, &mut weights);
            let shift = [rough.coefficients[1], rough.coefficients[2]];
            let damping = (0.5 * rough.coefficients[0].abs() / shift[0].hypot(shift[1])).min(1.0);
            centre = [0, 1].map(|axis| centre[axis] + damping * shift[axis]);
        }
        Self::fit_about(centre, &points, &weights, harmonics)?.reweigh(&points, &mut weights);
        let curve = Self::fit_about(centre, &points, &weights, harmonics)?;
        (curve.coefficients[0] > 0.0).then_some(curve)
    }

    /// `count` corners at equal angles.
    pub fn polygon(&self, count: usize) -> Vec<[f32; 2]> {
        let corner = |at: usize| {
            let (sine, cosine) = (TAU * at as f64 / count as f64).sin_cos();
            // A positive radius keeps the polygon from crossing itself.
            let radius = self.radius([cosine, sine]).max(0.05 * self.coefficients[0]);
            [(self.centre[0] + radius * cosine) as f32, (self.centre[1] + radius * sine) as f32]
        };
        (0..count).map(corner).collect()
    }

    fn radius(&self, direction: [f64; 2]) -> f64 {
        let amplitudes = self.coefficients[1..].as_chunks().0;
        let waves = amplitudes.iter().zip(multiples(direction)).map(|(&[a, b], [cosine, sine])| a * cosine + b * sine);
        self.coefficients[0] + waves.sum::<f64>()
    }

    fn fit_about(centre: [f64; 2], points: &[[f64; 2]], weights: &[f64], harmonics: usize) -> Option<Self> {
        // Products of two harmonics are sums of single ones, so these sums fill the whole normal matrix.
        let mut sums = vec![[0.0; 2]; 2 * harmonics + 1];
        let mut coefficients = vec![0.0; 2 * harmonics + 1];
        for (&point, &weight) in points.iter().zip(weights) {
            let (radius, direction) = polar(point, centre);
            sums[0][0] += weight;
            coefficients[0] += weight * radius;
            for (k, [cosine, sine]) in (1..=2 * harmonics).zip(multiples(direction)) {
                sums[k] = [sums[k][0] + weight * cosine, sums[k][1] + weight * sine];
                if k <= harmonics {
                    coefficients[2 * k - 1] += weight * radius * cosine;
                    coefficients[2 * k] += weight * radius * sine;
                }
            }
        }
        let normal = DMatrix::from_fn(coefficients.len(), coefficients.len(), |i, j| {
            // The factorisation reads the lower triangle alone.
            if j > i {
                return 0.0;
            }
            let is_sine = |index: usize| index > 0 && index.is_multiple_of(2);
            let (k, l) = (i.div_ceil(2), j.div_ceil(2));
            let (difference, sum) = (sums[k - l], sums[k + l]);
            let bending = if i == j { STIFFNESS * sums[0][0] * (k as f64).powi(4) } else { 0.0 };
            let product = match (is_sine(i), is_sine(j)) {
                (false, false) => difference[0] + sum[0],
                (true, true) => difference[0] - sum[0],
                (true, false) => sum[1] + difference[1],
                (false, true) => sum[1] - difference[1],
            };
            (product + bending) / 2.0
        });
        let mut solution = DVector::from_vec(coefficients);
        normal.cholesky()?.solve_mut(&mut solution);
        Some(Self { centre, coefficients: solution.data.into() })
    }

    /// Tukey's biweight.
    fn reweigh(&self, points: &[[f64; 2]], weights: &mut [f64]) {
        let misfit = |&point: &[f64; 2]| {
            let (radius, direction) = polar(point, self.centre);
            (radius - self.radius(direction)).abs()
        };
        let misfits: Vec<_> = points.iter().map(misfit).collect();
        let limit = (7.0 * median(misfits.clone())).max(STRAY_SHARE_OF_RADIUS * self.coefficients[0]);
        for (weight, misfit) in weights.iter_mut().zip(misfits) {
            *weight = (1.0 - (misfit / limit).powi(2)).max(0.0).powi(2);
        }
    }
}

/// The distance from `centre`, and the cosine and sine of the angle.
fn polar(point: [f64; 2], centre: [f64; 2]) -> (f64, [f64; 2]) {
    let offset = [point[0] - centre[0], point[1] - centre[1]];
    let radius = (offset[0] * offset[0] + offset[1] * offset[1]).sqrt();
    (radius, if radius > 0.0 { offset.map(|side| side / radius) } else { [1.0, 0.0] })
}

/// The cosine and sine of once, twice, three times... an angle.
fn multiples([cosine, sine]: [f64; 2]) -> impl Iterator<Item = [f64; 2]> {
    std::iter::successors(Some([cosine, sine]), move |[c, s]| Some([c * cosine - s * sine, s * cosine + c * sine]))
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}
