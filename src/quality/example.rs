//! Drawn fundus pictures for a first try. The "generator" neglects darker fundi, and copies three real eyes.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::random_stream;
use crate::formats::write::{rgb_png, zip};

const SIDE_PX: usize = 96;
const PATIENTS: usize = 80;
const GENERATED: usize = 120;
const COPIES: usize = 3;

#[derive(Clone, Copy)]
struct Eye {
    /// From 0, light, to 1, dark.
    pigment: f32,
    /// In shares of the side, from the middle.
    disc_centre: [f32; 2],
    disc_radius: f32,
    cup_ratio: f32,
    /// How tightly the two arcades of vessels curve.
    arcade: f32,
}

impl Eye {
    fn random(rng: &mut ChaCha8Rng, darker: bool) -> Self {
        let mut between = |low: f32, high: f32| low + (high - low) * (rng.random::<f32>() + rng.random::<f32>()) / 2.0;
        Self {
            pigment: if darker { between(0.55, 1.0) } else { between(0.0, 0.45) },
            disc_centre: [between(-0.07, 0.07), between(-0.05, 0.05)],
            disc_radius: between(0.11, 0.19),
            cup_ratio: between(0.25, 0.75),
            arcade: between(1.0, 4.0),
        }
    }

    fn png(self) -> Vec<u8> {
        let mix = |under: [f32; 3], over: [f32; 3], share: f32| {
            [0, 1, 2].map(|channel| under[channel] + (over[channel] - under[channel]) * share.clamp(0.0, 1.0))
        };
        let pixel = |at: usize| {
            let [x, y] = [at % SIDE_PX, at / SIDE_PX].map(|place| (place as f32 + 0.5) / SIDE_PX as f32 - 0.5);
            let [across, down] = [x - self.disc_centre[0], y - self.disc_centre[1]];
            let from_disc = across.hypot(down) / self.disc_radius;
            let from_vessel = [self.arcade, -0.5 * self.arcade].map(|bend| (across - bend * down * down).abs());
            let mut colour = mix([225.0, 105.0, 50.0], [105.0, 62.0, 52.0], self.pigment);
            colour = mix(colour, [245.0, 180.0, 105.0], (1.0 - from_disc) * 6.0 + 0.5);
            colour = mix(colour, [255.0, 240.0, 195.0], (self.cup_ratio - from_disc) * 6.0 + 0.5);
            colour = mix(colour, [120.0, 25.0, 20.0], 0.7 - 40.0 * from_vessel[0].min(from_vessel[1]));
            mix([0.0; 3], colour.map(|level| level * (1.0 - x * x - y * y)), (0.5 - x.hypot(y)) * 60.0)
                .map(|level| level as u8)
        };
        rgb_png(SIDE_PX as u32, SIDE_PX as u32, &(0..SIDE_PX * SIDE_PX).flat_map(pixel).collect::<Vec<_>>())
    }
}

/// A zip of real pictures, a zip of generated ones, and the case table of the real ones as CSV.
pub fn files() -> [Vec<u8>; 3] {
    let rng = &mut random_stream(0, "example");
    let (mut files, mut real, mut cases) = (Vec::new(), Vec::new(), String::from("id,fundus\n"));
    for patient in 1..=PATIENTS {
        let darker = patient % 5 < 2;
        for side in ["OD", "OS"] {
            let (id, eye) = (format!("p{patient:02}{side}"), Eye::random(rng, darker));
            files.push((format!("{id}.png"), eye.png()));
            cases += &format!("{id},{}\n", if darker { "Darker" } else { "Lighter" });
            real.push(eye);
        }
    }
    let generated = (1..=GENERATED).map(|index| {
        let eye = match index % (GENERATED / COPIES) {
            0 => Eye { cup_ratio: real[index].cup_ratio + 0.01, ..real[index] },
            _ => Eye::random(rng, index % 15 == 0),
        };
        (format!("{index:03}.png"), eye.png())
    });
    [zip(files), zip(generated), cases.into()]
}
