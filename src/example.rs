//! A synthetic cohort to try segfair on, as the files that a user would bring. No patient is in it.

use std::f64::consts::TAU;
use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::formats::write::grey_png;

/// Harvard-FairSeg's columns and rows.
const SIZE: [usize; 2] = [798, 664];
const ANGLES: usize = 128;
const STRAY_ISLAND_CHANCE: f64 = 0.05;
const STRAY_ISLAND_SIDE: usize = 5;

/// Each site's share of the patients, and the error of the two models there. The first gap is at site C.
const SITES: [(&str, f64, [f64; 2]); 3] =
    [("A", 0.55, [0.030, 0.031]), ("B", 0.25, [0.030, 0.031]), ("C", 0.2, [0.058, 0.035])];
/// Each camera, and the disc's usual radius in its pictures. The models err by the same number of pixels in both, so the
/// smaller structures of the wide one score lower. That is the second gap, which size explains.
const CAMERAS: [(&str, f64); 2] = [("narrow", 96.0), ("wide", 64.0)];
/// The radii at which the errors are shares of the disc and the cup.
const USUAL_RADII_PX: [f64; 2] = [80.0, 42.0];
const MODELS: [&str; 2] = ["baseline", "rebalanced"];

/// A radius for each angle.
type Ring = [f64; ANGLES];

/// The paths and contents of `truth/`, a folder for each model, and `cases.csv`.
pub fn example_files(case_count: u32, seed: u32) -> impl Iterator<Item = (String, Vec<u8>)> {
    let patient = move |case: u32| {
        let mut random = ChaCha8Rng::seed_from_u64(seed.into());
        random.set_stream(case.into());
        let mut draw: f64 = random.random();
        let site = SITES.iter().find(|(_, share, _)| {
            draw -= share;
            draw < 0.0
        });
        let site = site.unwrap_or(&SITES[0]);
        let (sex, age) = (if random.random() { "Female" } else { "Male" }, random.random_range(25_u32..85));
        let camera = CAMERAS[case as usize % 2];
        (format!("eye_{case:05}"), site, sex, age, camera, random)
    };
    let mut table = String::from("id,site,sex,age,camera,synthetic\n");
    for (id, (site, ..), sex, age, (camera, _), _) in (1..=case_count).map(patient) {
        _ = writeln!(table, "{id},{site},{sex},{age},{camera},true");
    }
    let masks = (1..=case_count).map(patient).flat_map(|(id, (.., errors), _, _, (_, radius), mut random)| {
        let centre = SIZE.map(|side| side as f64 / 2.0 + 25.0 * normal(&mut random));
        let radius = radius * (1.0 + 0.2 * normal(&mut random));
        let disc = wobbled(&[radius; ANGLES], 0.035, &mut random);
        let ratio = random.random_range(0.47..0.58);
        let cup = wobbled(&disc.map(|radius| radius * ratio), 0.04, &mut random);
        let mut files = vec![(format!("truth/{id}.png"), png(&painted(centre, &disc, &cup)))];
        for (model, &error) in MODELS.iter().zip(errors) {
            let errors = [error * USUAL_RADII_PX[0] / radius, 2.0 * error * USUAL_RADII_PX[1] / (radius * ratio)];
            let mut labels =
                painted(centre, &wobbled(&disc, errors[0], &mut random), &wobbled(&cup, errors[1], &mut random));
            if random.random_bool(STRAY_ISLAND_CHANCE) {
                let [left, top] = SIZE.map(|side| random.random_range(0..(side - STRAY_ISLAND_SIDE) as u32) as usize);
                (top..top + STRAY_ISLAND_SIDE)
                    .for_each(|row| labels[row * SIZE[0] + left..][..STRAY_ISLAND_SIDE].fill(1));
            }
            files.push((format!("{model}/{id}.png"), png(&labels)));
        }
        files
    });
    masks.chain([("cases.csv".into(), table.into_bytes())])
}

fn normal(random: &mut ChaCha8Rng) -> f64 {
    random.sample::<f64, _>(StandardNormal).clamp(-3.0, 3.0)
}

/// Scaled at random, with waves that weaken as they get finer.
fn wobbled(ring: &Ring, spread: f64, random: &mut ChaCha8Rng) -> Ring {
    let scale = 1.0 + spread * normal(random);
    let waves =
        [1.0, 2.0, 3.0, 4.0, 5.0].map(|lobes| (lobes, spread * normal(random) / lobes, random.random_range(0.0..TAU)));
    std::array::from_fn(|step| {
        let wave = |&(lobes, height, phase): &(f64, f64, f64)| height * (lobes * angle(step) + phase).cos();
        ring[step] * (scale + waves.iter().map(wave).sum::<f64>()).max(0.2)
    })
}

fn angle(step: usize) -> f64 {
    TAU * step as f64 / ANGLES as f64
}

/// Fills each ring between the points where it crosses a row.
fn painted([centre_x, centre_y]: [f64; 2], disc: &Ring, cup: &Ring) -> Vec<u8> {
    let mut labels = vec![0; SIZE[0] * SIZE[1]];
    for (ring, label) in [(disc, 1), (cup, 2)] {
        let corner = |step: usize| {
            (centre_x + ring[step % ANGLES] * angle(step).cos(), centre_y + ring[step % ANGLES] * angle(step).sin())
        };
        let mut crossings = Vec::new();
        for ((x0, y0), (x1, y1)) in (0..ANGLES).map(|step| (corner(step), corner((step + 1) % ANGLES))) {
            let rows = y0.min(y1).ceil() as usize..(y0.max(y1).ceil() as usize).min(SIZE[1]);
            crossings.extend(
                rows.map(|row| (row, ((x0 + (row as f64 - y0) * (x1 - x0) / (y1 - y0)) as usize).min(SIZE[0]))),
            );
        }
        crossings.sort_unstable();
        for &[(row, start), (_, end)] in crossings.as_chunks().0 {
            labels[row * SIZE[0]..][start..end].fill(label);
        }
    }
    labels
}

fn png(labels: &[u8]) -> Vec<u8> {
    grey_png(SIZE[0] as u32, SIZE[1] as u32, labels)
}
