//! Resamples patients: in each resample, each patient is counted a Poisson(1) number of times.
//!
//! The weights depend only on the seed and the patient's number. So every group, method and attribute sees the same
//! resamples, whichever thread computes it. Sums run in patient order with no fused multiply-add, which makes them
//! the same to the bit on every processor and in wasm.

use fearless_simd::{Level, dispatch};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Resamples computed side by side: three sums of this width fill the SIMD registers.
const LANES: usize = 16;

/// Patients taken at a time, so that their weights stay in the cache however large the cohort is.
const TILE_PATIENTS: usize = 2048;

/// Poisson(1), in 256ths.
const WEIGHT_OF_BYTE: [f32; 256] = {
    let mut weights = [0.0; 256];
    let mut byte = 0;
    while byte < 256 {
        weights[byte] = match byte {
            0..94 => 0.0,
            94..188 => 1.0,
            188..235 => 2.0,
            235..251 => 3.0,
            251..255 => 4.0,
            _ => 5.0,
        };
        byte += 1;
    }
    weights
};

/// One value for each of some patients.
pub type Series = Vec<(u32, f32)>;

/// A series' weighted count, sum and sum of squares in each resample.
#[derive(Default)]
pub struct Resampled {
    pub counts: Vec<f32>,
    pub sums: Vec<f32>,
    pub squares: Vec<f32>,
}

/// Each series is sorted by patient.
pub fn resample(all_series: &[&Series], patient_count: usize, seed: u32, resamples: usize) -> Vec<Resampled> {
    let rounds = resamples.div_ceil(LANES);
    let zeros = |series: &&Series| {
        let zeros = vec![0.0; if series.is_empty() { 0 } else { rounds * LANES }];
        Resampled { counts: zeros.clone(), sums: zeros.clone(), squares: zeros }
    };
    let mut all_resampled: Vec<Resampled> = all_series.iter().map(zeros).collect();
    let mut remaining: Vec<&[(u32, f32)]> = all_series.iter().map(|series| series.as_slice()).collect();
    let level = Level::new();
    let mut rng = ChaCha8Rng::seed_from_u64(seed.into());
    let mut bytes = vec![0; TILE_PATIENTS * LANES];
    let mut weights = vec![[0.0; LANES]; TILE_PATIENTS];
    for first in (0..patient_count).step_by(TILE_PATIENTS) {
        let end = patient_count.min(first + TILE_PATIENTS);
        let mut in_tile = Vec::new();
        for (series, resampled) in remaining.iter_mut().zip(&mut all_resampled) {
            let own;
            (own, *series) = series.split_at(series.partition_point(|&(patient, _)| (patient as usize) < end));
            in_tile.extend((!own.is_empty()).then_some((own, resampled)));
        }
        for round in 0..rounds {
            // The stream holds a byte for each round, patient and lane, in that order, and four bytes make a word.
            rng.set_word_pos((round as u128 * patient_count as u128 + first as u128) * (LANES / 4) as u128);
            let bytes = &mut bytes[..(end - first) * LANES];
            rng.fill_bytes(bytes);
            for (weight, &byte) in weights.as_flattened_mut().iter_mut().zip(&*bytes) {
                *weight = WEIGHT_OF_BYTE[usize::from(byte)];
            }
            let weights: &[_; TILE_PATIENTS] = weights.as_array().expect("a weight for each patient of a tile");
            dispatch!(level, _ => for (series, resampled) in &mut in_tile {
                add_weighted(series, weights, resampled, round);
            });
        }
    }
    for Resampled { counts, sums, squares } in &mut all_resampled {
        [counts, sums, squares].into_iter().for_each(|draws| draws.truncate(resamples));
    }
    all_resampled
}

/// Inlined into each SIMD level, for the compiler to vectorise.
#[inline(always)]
fn add_weighted(
    series: &[(u32, f32)],
    weights: &[[f32; LANES]; TILE_PATIENTS],
    resampled: &mut Resampled,
    round: usize,
) {
    let Resampled { counts, sums, squares } = resampled;
    let totals = [counts, sums, squares].map(|draws| &mut draws.as_chunks_mut::<LANES>().0[round]);
    let (mut counts, mut sums, mut squares) = (*totals[0], *totals[1], *totals[2]);
    for &(patient, value) in series {
        let weights = &weights[patient as usize % TILE_PATIENTS];
        for lane in 0..LANES {
            let weighted = weights[lane] * value;
            counts[lane] += weights[lane];
            sums[lane] += weighted;
            squares[lane] += weighted * value;
        }
    }
    (*totals[0], *totals[1], *totals[2]) = (counts, sums, squares);
}
