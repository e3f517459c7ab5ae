//! Procedural optic discs on Harvard-FairSeg's grid. The bundled model is trained on these, and on no patient.

use std::f64::consts::{PI, TAU};

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::fairdiff::GRID;
use super::train::TrainingCase;
use crate::optic::outline::{CLOUD_POINTS, CUP_Z, DISC_Z, OpticMask, Point};

/// What the phantoms' groups are of.
pub const PHANTOM_ATTRIBUTE: &str = "phantom";

/// A mean and a standard deviation.
type Spread = (f64, f64);

struct Kind {
    name: &'static str,
    /// Out of every ten phantoms. They are unequal, so that equal scale has something to do.
    count: usize,
    cup_to_disc: Spread,
    /// Height over width.
    disc_ovality: Spread,
    cup_ovality: Spread,
    tilt_sd_radians: f64,
    /// The chance of a notch, where the cup reaches for the disc's lower or upper pole.
    notch_chance: f64,
}

#[rustfmt::skip]
const KINDS: [Kind; 3] = [
    Kind { name: "healthy", count: 5, cup_to_disc: (0.40, 0.08), disc_ovality: (1.08, 0.04), cup_ovality: (0.95, 0.06), tilt_sd_radians: 0.15, notch_chance: 0.0 },
    Kind { name: "glaucoma", count: 3, cup_to_disc: (0.66, 0.07), disc_ovality: (1.08, 0.04), cup_ovality: (1.15, 0.07), tilt_sd_radians: 0.15, notch_chance: 0.6 },
    Kind { name: "tilted", count: 2, cup_to_disc: (0.46, 0.09), disc_ovality: (1.38, 0.10), cup_ovality: (1.30, 0.12), tilt_sd_radians: 0.35, notch_chance: 0.1 },
];

/// `count` phantoms in three groups: healthy, glaucoma (large, tall, often notched cups) and tilted (oval discs).
pub fn phantoms(count: usize, seed: u32) -> Vec<TrainingCase> {
    let mut random = ChaCha8Rng::seed_from_u64(seed.into());
    let kinds = KINDS.iter().flat_map(|kind| std::iter::repeat_n(kind, kind.count)).cycle();
    let case = |(number, kind): (usize, &Kind)| TrainingCase {
        id: format!("phantom_{number:04}"),
        mask: OpticMask::fill(&cloud(kind, &mut random), GRID).expect("a phantom has a cup within a disc"),
        group: Some(kind.name.into()),
    };
    (1..=count).zip(kinds).map(case).collect()
}

fn cloud(kind: &Kind, random: &mut impl Rng) -> Vec<Point> {
    let temporal = if random.random() { 1.0 } else { -1.0 };
    let has_notch = random.random_bool(kind.notch_chance);
    // Angles start at the lower pole, where notches are commoner. They lean to the temporal side.
    let notch_angle = if random.random_bool(0.7) { 0.3 * temporal } else { PI - 0.3 * temporal };
    let mut normal = |(mean, sd): Spread| mean + sd * random.sample::<f64, _>(StandardNormal).clamp(-2.5, 2.5);

    let (radius_px, tilt) = (normal((120.0, 12.0)), normal((0.0, kind.tilt_sd_radians)));
    let centre_px = [1, 0].map(|axis| normal((f64::from(GRID[axis]) / 2.0, 18.0)));
    // Larger discs have larger cups, and the rim is widest below and narrowest on the temporal side.
    let ratio = normal(kind.cup_to_disc) + 0.3 * (radius_px / 120.0 - 1.0);
    let cup_offset_px =
        [normal((-0.05, 0.04)), temporal * normal((0.12, 0.06))].map(|side| side * (1.0 - ratio) * radius_px);
    let disc_radii = lobed_ellipse(radius_px, normal(kind.disc_ovality), tilt, 0.06, &mut normal);
    let mut cup_radii = lobed_ellipse(ratio * radius_px, normal(kind.cup_ovality), tilt, 0.2, &mut normal);
    let (notch_angle, notch_depth) = (normal((notch_angle, 0.15)), if has_notch { normal((0.6, 0.12)) } else { 0.0 });
    for (at, (cup, disc)) in cup_radii.iter_mut().zip(&disc_radii).enumerate() {
        let (sine, cosine) = angle(at).sin_cos();
        let furthest = 0.94 * disc - cup_offset_px[0] * cosine - cup_offset_px[1] * sine;
        let nearness = (((angle(at) - notch_angle).cos() - 1.0) / 0.1).exp();
        *cup = (*cup + notch_depth * nearness * (furthest - *cup)).min(furthest);
    }
    let ring = |(radii, offset, z): (Vec<f64>, [f64; 2], f32)| {
        radii.into_iter().enumerate().map(move |(at, radius)| {
            let (sine, cosine) = angle(at).sin_cos();
            [(centre_px[0] + offset[0] + radius * cosine) as f32, (centre_px[1] + offset[1] + radius * sine) as f32, z]
        })
    };
    [(disc_radii, [0.0; 2], DISC_Z), (cup_radii, cup_offset_px, CUP_Z)].into_iter().flat_map(ring).collect()
}

fn angle(at: usize) -> f64 {
    TAU * at as f64 / (CLOUD_POINTS / 2) as f64
}

/// The radii of an ellipse as large as a circle of `radius`, with random lobes that weaken as they get finer.
fn lobed_ellipse(
    radius: f64,
    ovality: f64,
    tilt: f64,
    roughness: f64,
    normal: &mut impl FnMut(Spread) -> f64,
) -> Vec<f64> {
    let lobes =
        [3.0, 4.0, 5.0, 6.0].map(|k| [k, normal((0.0, roughness / (k * k))), normal((0.0, roughness / (k * k)))]);
    let radius_at = |angle: f64| {
        let (sine, cosine) = (angle - tilt).sin_cos();
        let waves: f64 = lobes.iter().map(|[k, a, b]| a * (k * angle).cos() + b * (k * angle).sin()).sum();
        radius * (1.0 + waves) / (cosine * cosine / ovality + sine * sine * ovality).sqrt()
    };
    (0..CLOUD_POINTS / 2).map(angle).map(radius_at).collect()
}
