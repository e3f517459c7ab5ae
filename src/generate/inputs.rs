//! What the denoiser is shown of a point.

use super::matrix::ROW_MULTIPLE;
use super::schedule::Convention;
use super::shape::{self, HARMONICS};
use crate::optic::outline::Point;

/// Keeps the direction smooth at the centre.
const SOFTENING: f32 = 0.003;

impl Convention {
    pub(super) fn input_length(self) -> usize {
        match self {
            Self::FairDiff { .. } => 4,
            Self::Polar => 4 + 2 * HARMONICS,
        }
    }

    /// Appends a row for each point of one cloud, and rows of zeros up to what a product takes.
    ///
    /// FairDiff's network sees the point and a zero. Ours also sees the radius and the harmonics of the angle about
    /// its outline's centre, since a small network is very slow to find fine waves in plain coordinates.
    #[inline(always)]
    pub(super) fn append_inputs(self, points: &[Point], latent: &[f32], inputs: &mut Vec<f32>) {
        let (first, length) = (inputs.len(), self.input_length());
        inputs.resize(first + points.len().next_multiple_of(ROW_MULTIPLE) * length, 0.0);
        let cup_centre = self.cup_centre(latent);
        for (point, row) in points.iter().zip(inputs[first..].chunks_exact_mut(length)) {
            row[..3].copy_from_slice(point);
            if self == Self::Polar {
                let cupness = (0.5 + point[2]).clamp(0.0, 1.0);
                let offset = [0, 1].map(|axis| point[axis] - cupness * cup_centre[axis]);
                row[3] = (offset[0] * offset[0] + offset[1] * offset[1] + SOFTENING).sqrt();
                let direction = offset.map(|side| side / row[3]);
                let mut wave = direction;
                for slot in row[4..].as_chunks_mut().0 {
                    *slot = wave;
                    wave = shape::turned(wave, direction);
                }
            }
        }
    }

    pub(super) fn cup_centre(self, latent: &[f32]) -> [f32; 2] {
        if self == Self::Polar { shape::cup_centre(latent) } else { [0.0; 2] }
    }
}
