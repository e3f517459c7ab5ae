//! On public masks. With `--nocapture` these print the figures in `docs/generation.md`.

use ndarray::{Array1, Array2, Axis};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use segfair::internal::formats::{MaskOptions, read_masks};
use segfair::internal::generate::{CopyCheck, ModelSource, SampleSettings, Trainer, TrainingCase};
use segfair::internal::mask::Mask;
use segfair::internal::optic::outline::{CUP_Z, Curve, DISC_Z, OpticMask, rings};
use segfair::internal::quality::{Comparison, FeatureOrigin, QualityOptions, SampleSet, SampleValues};

use crate::model::{masks, ratio, ratio_of_group};
use crate::outline::{dice, labels};
use crate::support::data;

pub fn read_mask(path: &std::path::Path) -> Mask {
    let bytes = std::fs::read(path).unwrap();
    read_masks(&path.to_string_lossy(), &bytes, &|_| Err(String::new()), &MaskOptions::default())
        .unwrap()
        .masks
        .remove(0)
}

#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn drishti_masks_survive_the_trip_through_a_cloud() {
    let round_trip = |file: std::io::Result<std::fs::DirEntry>| {
        let mask = read_mask(&file.unwrap().path());
        let cleaned = OpticMask::clean(&mask).unwrap();
        dice(&mask.to_dense(|label| label as u8), &labels(&OpticMask::fill(&cleaned.cloud(), cleaned.size()).unwrap()))
    };
    let scores = Array2::from(std::fs::read_dir(data("drishti/truth")).unwrap().map(round_trip).collect::<Vec<_>>());
    let means = scores.mean_axis(Axis(0)).unwrap();
    println!("Mean Dice of cup and disc: {means:.4}");
    assert!(scores.nrows() == 51 && means.iter().all(|&mean| mean >= 0.98));
}

/// Each case with its patient.
fn papila() -> Vec<(String, TrainingCase)> {
    let case = |row: csv::Result<csv::StringRecord>| {
        let row = row.unwrap();
        let mask = OpticMask::clean(&read_mask(&data(&format!("papila/model-b/{}.png", &row[0])))).ok()?;
        Some((row[1].to_owned(), TrainingCase { id: row[0].into(), mask, group: Some(row[4].into()) }))
    };
    csv::Reader::from_path(data("papila/cases.csv")).unwrap().records().filter_map(case).collect()
}

/// The baseline: one Gaussian over each outline's centre and first eight harmonics.
fn gaussian_baseline(cases: &[TrainingCase], count: usize, random: &mut ChaCha8Rng) -> Vec<OpticMask> {
    let coefficients = |case: &TrainingCase| {
        let curves = rings(&case.mask.centred_cloud()).map(|ring| Curve::fit(&ring, 8).unwrap());
        curves.map(|curve| [&curve.centre[..], &curve.coefficients].concat()).concat()
    };
    let values = Array2::from_shape_vec((cases.len(), 38), cases.iter().flat_map(coefficients).collect()).unwrap();
    let mean = values.mean_axis(Axis(0)).unwrap();
    let covariance = (&values - &mean).t().dot(&(&values - &mean)) / cases.len() as f64;
    let entry = |i, j| covariance[[i, j]] + if i == j { 1e-6 } else { 0.0 };
    let factor = nalgebra::DMatrix::from_fn(38, 38, entry).cholesky().unwrap().unpack();
    let factor = Array2::from_shape_fn((38, 38), |at| factor[at]);
    let draw = || {
        let drawn = (&mean
            + factor.dot(&Array1::from_shape_fn(38, |_| random.sample::<f64, _>(rand_distr::StandardNormal))))
        .to_vec();
        let ring = |(values, z): (&[f64], f32)| {
            let curve = Curve { centre: [values[0] + 900.0, values[1] + 1200.0], coefficients: values[2..].to_vec() };
            curve.polygon(256).into_iter().map(move |[row, column]| [row, column, z])
        };
        OpticMask::fill(&drawn.chunks(19).zip([DISC_Z, CUP_Z]).flat_map(ring).collect::<Vec<_>>(), cases[0].mask.size())
            .ok()
    };
    std::iter::repeat_with(draw).flatten().take(count).collect()
}

fn clouds<'a>(masks: impl IntoIterator<Item = &'a OpticMask>) -> std::sync::Arc<SampleSet> {
    let mut set = SampleSet::default();
    for mask in masks {
        set.push(&FeatureOrigin::Clouds, String::new(), SampleValues::Single(mask.centred_cloud().into_flattened()))
            .unwrap();
    }
    set.into()
}

/// 1-NNA, the mean ratio's error, and the ratio of SDs.
fn judge(generated: &[OpticMask], training: &[TrainingCase], held_out: &[TrainingCase]) -> [f64; 3] {
    let sets = [clouds(held_out.iter().map(|case| &case.mask)), clouds(&generated[..held_out.len()])];
    let comparison = Comparison::new(sets, QualityOptions::default(), &mut |_, _, _| {}).unwrap();
    let (real, made) = (ratio(training.iter().map(|case| &case.mask)), ratio(generated));
    [comparison.summary().scores.one_nna.unwrap(), made[0] - real[0], made[1] / real[1]]
}

fn setting(name: &str, default: u32) -> u32 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// By default it trains for a tenth of the usual steps, to fit in CI.
#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn a_model_of_two_thirds_of_papila_passes_for_the_other_third() {
    let (steps, seeds, count) =
        (setting("SEGFAIR_STEPS", 5000), setting("SEGFAIR_SEEDS", 5), setting("SEGFAIR_SAMPLES", 300));
    let cases = papila();
    assert_eq!(cases.len(), 464);
    let mut rows = Vec::new();
    println!("1-NNA, mean error, SD ratio; the same for the baseline; share of excess, of masks made, of copies");
    for seed in 0..seeds {
        let mut random = ChaCha8Rng::seed_from_u64(seed.into());
        let mut patients: Vec<_> = cases.iter().map(|case| &case.0).collect();
        patients.dedup();
        patients.shuffle(&mut random);
        let third = &patients[..patients.len() / 3];
        let [held_out, training]: [Vec<_>; 2] = [true, false].map(|held| {
            cases.iter().filter(|case| third.contains(&&case.0) == held).map(|case| case.1.clone()).collect()
        });

        let mut trainer = Trainer::new(&training, None, ModelSource::UserMasks, steps, seed).unwrap();
        trainer.advance(steps);
        let draw = |count, group| masks(trainer.model(), count, group, SampleSettings { seed, ..Default::default() });
        let generated = draw(count, None);
        let real_excess = ratio_of_group(&training, "glaucoma") - ratio(training.iter().map(|case| &case.mask))[0];
        let excess = ratio(&draw(count / 3, Some("glaucoma")))[0] - ratio(&generated)[0];
        let check = CopyCheck::new(trainer.model().info(), &training).unwrap();
        let copies = generated.iter().filter(|mask| check.nearest(&mask.cloud()).unwrap().is_copy).count();
        let shares =
            [excess / real_excess, generated.len() as f64 / f64::from(count), copies as f64 / f64::from(count)];
        let baseline = gaussian_baseline(&training, count as usize, &mut random);
        let row = [judge(&generated, &training, &held_out), judge(&baseline, &training, &held_out), shares].concat();
        println!("Seed {seed}: {row:.3?}");
        rows.extend(row);
    }
    let means = Array2::from_shape_vec((seeds as usize, 9), rows).unwrap().mean_axis(Axis(0)).unwrap();
    println!("Mean: {means:.3}");
    assert!(means[0] <= 0.60 && means[1].abs() <= 0.02 && (means[2] - 1.0).abs() <= 0.15, "{means:.3}");
    assert!(means[6] >= 0.5 && means[7] >= 0.99, "{means:.3}");
}
