//! Least squares on groups and covariates, with errors that leave out one patient at a time (CR3).
//!
//! A group's adjusted mean is a weighted sum of the scores. The weights depend only on the design, so they are worked
//! out once for all the methods and metrics that share it.

use nalgebra::{DMatrix, DVector};

/// A column that keeps less than this share of its length adds nothing to those before it.
const MIN_NEW_SHARE: f64 = 1e-7;
/// A patient who alone decides a coefficient has no residual to inflate. This keeps that from being 0 / 0.
const RIDGE: f64 = 1e-10;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// A column of the design.
struct Direction {
    of_cases: Vec<f64>,
    /// Its value at each group's adjusted mean, which follows it through every linear operation.
    of_groups: Vec<f64>,
}

pub struct Regression {
    /// Orthonormal over the cases.
    basis: Vec<Direction>,
    /// Of the columns that the others determine. Two groups can be compared only where these agree.
    aliases: Vec<Vec<f64>>,
    /// For each group and case, what the case's residual adds to the group's error.
    error_weights: Vec<Vec<f64>>,
    /// How many cases each patient has.
    cluster_sizes: Vec<usize>,
}

pub struct Fit {
    pub means: Vec<f64>,
    /// For each group, each patient's share of its error. The squares add up to the variance.
    pub influence: Vec<Vec<f64>>,
    pub residuals: Vec<f64>,
}

impl Regression {
    /// The cases are sorted by patient. `covariates` has a column for each term.
    pub fn new(
        group_of_case: &[usize],
        group_count: usize,
        covariates: Vec<Vec<f64>>,
        cluster_sizes: Vec<usize>,
    ) -> Self {
        let indicators = (0..group_count).filter(|group| group_of_case.contains(group)).map(|group| Direction {
            of_cases: group_of_case.iter().map(|&own| f64::from(own == group)).collect(),
            of_groups: (0..group_count).map(|own| f64::from(own == group)).collect(),
        });
        let centred = covariates.into_iter().map(|values| {
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            Direction { of_cases: values.iter().map(|value| value - mean).collect(), of_groups: vec![0.0; group_count] }
        });
        let mut regression = Self { basis: Vec::new(), aliases: Vec::new(), error_weights: Vec::new(), cluster_sizes };
        indicators.chain(centred).for_each(|column| regression.add(column));
        regression.error_weights = regression.error_weights(group_count, group_of_case.len());
        regression
    }

    /// Gram and Schmidt's method, run twice to keep rounding from building up.
    fn add(&mut self, mut column: Direction) {
        let length = dot(&column.of_cases, &column.of_cases).sqrt();
        for known in self.basis.iter().chain(&self.basis) {
            let overlap = dot(&known.of_cases, &column.of_cases);
            column.of_cases.iter_mut().zip(&known.of_cases).for_each(|(own, known)| *own -= overlap * known);
            column.of_groups.iter_mut().zip(&known.of_groups).for_each(|(own, known)| *own -= overlap * known);
        }
        let new_length = dot(&column.of_cases, &column.of_cases).sqrt();
        if new_length > MIN_NEW_SHARE * length {
            column.of_cases.iter_mut().chain(&mut column.of_groups).for_each(|value| *value /= new_length);
            self.basis.push(column);
        } else if length > 0.0 {
            let per_case = length / (column.of_cases.len() as f64).sqrt();
            self.aliases.push(column.of_groups.iter().map(|value| value / per_case).collect());
        }
    }

    /// With Q a patient's rows of the basis and t a group's values of it, the weights are Q t, and leaving the patient
    /// out makes them (I - Q Q')⁻¹ Q t = Q (I - Q' Q)⁻¹ t. The smaller of the two systems is solved.
    fn error_weights(&self, group_count: usize, case_count: usize) -> Vec<Vec<f64>> {
        let terms = self.basis.len();
        let targets = DMatrix::from_fn(terms, group_count, |term, group| self.basis[term].of_groups[group]);
        // `tr_mul` gives the same bits on every processor, which the blocked product does not.
        let solve = |rows: &DMatrix<f64>, right: DMatrix<f64>| {
            let size = rows.ncols();
            let system = DMatrix::from_diagonal(&DVector::from_element(size, 1.0 + RIDGE)) - rows.tr_mul(rows);
            system.cholesky().map(|factors| factors.solve(&right)).unwrap_or(right)
        };
        let mut weights = vec![Vec::with_capacity(case_count); group_count];
        let mut first = 0;
        for &size in &self.cluster_sizes {
            let rows = DMatrix::from_fn(terms, size, |term, case| self.basis[term].of_cases[first + case]);
            let own = match size <= terms {
                true => solve(&rows, rows.tr_mul(&targets)),
                false => rows.tr_mul(&solve(&rows.transpose(), targets.clone())),
            };
            weights.iter_mut().zip(own.column_iter()).for_each(|(weights, own)| weights.extend(own.iter()));
            first += size;
        }
        weights
    }

    pub fn term_count(&self) -> usize {
        self.basis.len()
    }

    /// The variance of a difference between two adjusted means, in units of one case's. Infinite if a covariate tells
    /// the two groups apart.
    pub fn variance_factor(&self, first: usize, second: usize) -> f64 {
        if self.aliases.iter().any(|alias| (alias[first] - alias[second]).abs() > 1e-5) {
            return f64::INFINITY;
        }
        self.basis.iter().map(|of| of.of_groups[first] - of.of_groups[second]).map(|part| part * part).sum()
    }

    pub fn fit(&self, scores: Vec<f64>) -> Fit {
        let (mut means, mut residuals) = (vec![0.0; self.error_weights.len()], scores);
        for direction in &self.basis {
            let coefficient = dot(&direction.of_cases, &residuals);
            residuals.iter_mut().zip(&direction.of_cases).for_each(|(own, value)| *own -= coefficient * value);
            means.iter_mut().zip(&direction.of_groups).for_each(|(mean, value)| *mean += coefficient * value);
        }
        let influence = |weights: &Vec<f64>| {
            let mut first = 0;
            let share = |&size: &usize| {
                first += size;
                dot(&weights[first - size..first], &residuals[first - size..first])
            };
            self.cluster_sizes.iter().map(share).collect()
        };
        Fit { means, influence: self.error_weights.iter().map(influence).collect(), residuals }
    }
}
