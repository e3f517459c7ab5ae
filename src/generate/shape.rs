//! The encoder of the models trained here: a cloud's latent is the low harmonics of its two outlines.
//!
//! Being fixed, it cannot drop the cup's size or drift during training, and it turns with the cloud.

use crate::optic::outline::{Curve, Point, rings};

/// A disc's mean radius in the model's units, which gives rows and columns about unit variance.
pub const DISC_RADIUS: f32 = 1.7;
const LATENT_GAIN: f32 = 6.0;

pub const HARMONICS: usize = 8;
/// The centre's row and column, the mean radius, and the harmonics from the second. The first is a shift.
pub const RING_LENGTH: usize = 2 * HARMONICS + 1;
/// Disc then cup, and two zeros, since products take their inputs by fours.
pub const LATENT_LENGTH: usize = 2 * RING_LENGTH + 2;

pub type RingShape = [f32; RING_LENGTH];

/// Disc, then cup.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape(pub [RingShape; 2]);

impl Shape {
    pub const LENGTH: usize = 2 * RING_LENGTH;

    pub fn of(cloud: &[Point]) -> Option<Self> {
        let [disc, cup] = rings(cloud).map(|ring| {
            let Curve { centre, coefficients } = Curve::fit(&ring, HARMONICS)?;
            let values = [&centre, &coefficients[..1], &coefficients[3..]].concat();
            Some(std::array::from_fn(|at| values[at] as f32))
        });
        Some(Self([disc?, cup?]))
    }

    pub fn from_values(values: &[f64]) -> Self {
        Self([0, RING_LENGTH].map(|first| std::array::from_fn(|at| values[first + at] as f32)))
    }

    pub fn curves(&self) -> [Curve; 2] {
        self.0.map(|ring| {
            let ring = ring.map(f64::from);
            Curve { centre: [ring[0], ring[1]], coefficients: [&[ring[2], 0.0, 0.0], &ring[3..]].concat() }
        })
    }

    pub fn values(&self) -> &[f32] {
        self.0.as_flattened()
    }

    /// Whether the cup has a size and its centre lies well within the disc.
    pub fn is_plausible(&self) -> bool {
        let [disc, cup] = self.0;
        cup[2] > 0.02 * disc[2] && (cup[0] - disc[0]).hypot(cup[1] - disc[1]) < 0.8 * disc[2]
    }

    /// What the denoiser is told, for a shape in the model's units: values of about unit size.
    /// Saved models depend on these numbers.
    pub fn latent(&self) -> [f32; LATENT_LENGTH] {
        let mut latent = [0.0; LATENT_LENGTH];
        for ((ring, usual_radius), latent) in self.0.iter().zip([DISC_RADIUS, 0.9]).zip(latent.chunks_mut(RING_LENGTH))
        {
            for (at, (latent, value)) in latent.iter_mut().zip(ring).enumerate() {
                *latent = LATENT_GAIN
                    * match at {
                        0 | 1 => *value,
                        2 => (value - usual_radius) / 2.0,
                        _ => value * (1.0 + 0.3 * at.div_ceil(2) as f32),
                    };
            }
        }
        latent
    }
}

/// Reads it back from [`Shape::latent`].
pub fn cup_centre(latent: &[f32]) -> [f32; 2] {
    [0, 1].map(|axis| latent[RING_LENGTH + axis] / LATENT_GAIN)
}

/// A mirroring, then a turn about the origin, then a scaling.
#[derive(Clone, Copy)]
pub struct Similarity {
    /// 1, or -1 to mirror columns.
    pub mirror: f32,
    /// The angle's cosine and sine.
    pub turn: [f32; 2],
    pub scale: f32,
}

impl Similarity {
    #[inline(always)]
    pub fn point(&self, point: [f32; 2]) -> [f32; 2] {
        turned([self.scale * point[0], self.scale * self.mirror * point[1]], self.turn)
    }

    pub fn ring(&self, ring: &RingShape) -> RingShape {
        let mut moved = *ring;
        moved[..2].copy_from_slice(&self.point([ring[0], ring[1]]));
        moved[2] *= self.scale;
        // The k-th harmonic's two amplitudes turn as a point would, by k times the angle.
        let mut harmonic = *self;
        for amplitudes in moved[3..].as_chunks_mut().0 {
            harmonic.turn = turned(harmonic.turn, self.turn);
            *amplitudes = harmonic.point(*amplitudes);
        }
        moved
    }
}

#[inline(always)]
pub fn turned([x, y]: [f32; 2], [cosine, sine]: [f32; 2]) -> [f32; 2] {
    [x * cosine - y * sine, x * sine + y * cosine]
}
