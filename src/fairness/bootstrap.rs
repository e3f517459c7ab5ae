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

pub fn resample(all_series: &[&Series], patient_count: usize, seed: u32, resamples: usize) -> Vec<Resampled> {
    let empty = |series: &&Series| {
        let room = || Vec::with_capacity(if series.is_empty() { 0 } else { resamples });
        Resampled { counts: room(), sums: room(), squares: room() }
    };
    let mut all_resampled: Vec<Resampled> = all_series.iter().map(empty).collect();
    let level = Level::new();
    let mut rng = ChaCha8Rng::seed_from_u64(seed.into());
    let mut bytes = vec![0; patient_count * LANES];
    let mut weights = vec![[0.0; LANES]; patient_count];
    for first in (0..resamples).step_by(LANES) {
        rng.fill_bytes(&mut bytes);
        for (weight, &byte) in weights.as_flattened_mut().iter_mut().zip(&bytes) {
            *weight = WEIGHT_OF_BYTE[usize::from(byte)];
        }
        let used = LANES.min(resamples - first);
        for (series, resampled) in all_series.iter().zip(&mut all_resampled).filter(|(series, _)| !series.is_empty()) {
            let [counts, sums, squares] = dispatch!(level, _ => weighted_sums(series, &weights));
            resampled.counts.extend_from_slice(&counts[..used]);
            resampled.sums.extend_from_slice(&sums[..used]);
            resampled.squares.extend_from_slice(&squares[..used]);
        }
    }
    all_resampled
}

/// Inlined into each SIMD level, for the compiler to vectorise.
#[inline(always)]
fn weighted_sums(series: &Series, weights: &[[f32; LANES]]) -> [[f32; LANES]; 3] {
    let (mut counts, mut sums, mut squares) = ([0.0; LANES], [0.0; LANES], [0.0; LANES]);
    for &(patient, value) in series {
        let weights = &weights[patient as usize];
        for lane in 0..LANES {
            let weighted = weights[lane] * value;
            counts[lane] += weights[lane];
            sums[lane] += weighted;
            squares[lane] += weighted * value;
        }
    }
    [counts, sums, squares]
}
