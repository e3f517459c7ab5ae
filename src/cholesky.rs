//! Small symmetric positive definite systems.

/// The lower-triangular `L` of a matrix `L Lᵀ`, row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Cholesky {
    size: usize,
    lower: Vec<f64>,
}

impl Cholesky {
    /// Reads the lower triangle alone. Gives nothing unless the matrix is positive definite.
    pub fn new(size: usize, entry: impl Fn(usize, usize) -> f64) -> Option<Self> {
        let mut lower = vec![0.0; size * size];
        for row in 0..size {
            for column in 0..=row {
                let rest = entry(row, column) - dot(&lower[row * size..][..column], &lower[column * size..]);
                lower[row * size + column] = if column < row {
                    rest / lower[column * size + column]
                } else {
                    (rest > 0.0).then(|| rest.sqrt())?
                };
            }
        }
        Some(Self { size, lower })
    }

    pub fn lower(&self) -> &[f64] {
        &self.lower
    }

    /// The diagonal of `L`.
    pub fn pivots(&self) -> impl Iterator<Item = f64> {
        self.lower.iter().step_by(self.size + 1).copied()
    }

    /// The logarithm of the determinant of `L`.
    pub fn log_determinant(&self) -> f64 {
        self.pivots().map(f64::ln).sum()
    }

    /// Replaces `b` by `L⁻¹ b`.
    pub fn whiten(&self, b: &mut [f64]) {
        for (at, row) in self.lower.chunks(self.size).enumerate() {
            b[at] = (b[at] - dot(&row[..at], b)) / row[at];
        }
    }

    /// Replaces `b` by `(L Lᵀ)⁻¹ b`.
    pub fn solve(&self, b: &mut [f64]) {
        self.whiten(b);
        for (at, row) in self.lower.chunks(self.size).enumerate().rev() {
            b[at] /= row[at];
            for earlier in 0..at {
                b[earlier] -= row[earlier] * b[at];
            }
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
