//! What the scores would be if the generated set were real.
//!
//! Every score depends on the number of samples, and at a few hundred none is near its ideal. So each draw splits the
//! real patients in two, and scores one half against the other and against as many generated samples.

use std::collections::HashMap;

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::distances::Distances;
use super::passes::Within;
use super::scores::{mean, score};
use super::{OnStage, QualityMetric, QualityOptions, stage};
use crate::parallel;

/// With fewer samples a side, there are too few distinct splits for a range.
pub const MIN_BASELINE_SIZE: usize = 5;
/// Draws come from at most this many times the largest size, so that their distances can stay in memory.
const POOL_FACTOR: usize = 3;

/// A smaller difference is negligible: on the scale of a share, and relative to a distance.
const NEGLIGIBLE: f64 = 0.01;

/// The mean over the draws, and the range that holds the middle 95% of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct DrawRange {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

/// Where the generated mean lies against the real range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum BaselineVerdict {
    /// In the range, or negligibly far from the real mean.
    Within,
    Worse,
    /// Closer to the real samples than other real samples are: a sign of copies, or of too little variety.
    Closer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct BaselineScore {
    pub metric: QualityMetric,
    pub generated: DrawRange,
    pub real: DrawRange,
    pub verdict: BaselineVerdict,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct QualityBaseline {
    /// Samples on each side of every comparison.
    pub size: usize,
    pub draws: usize,
    /// Those that every draw has.
    pub scores: Vec<BaselineScore>,
}

impl QualityBaseline {
    pub fn score(&self, metric: QualityMetric) -> Option<&BaselineScore> {
        self.scores.iter().find(|score| score.metric == metric)
    }
}

/// Sample ids.
pub struct Populations<'a> {
    /// The real samples that are to be matched.
    pub target: &'a [usize],
    /// The real samples that are scored in the generated ones' place. They include `target`.
    pub comparators: &'a [usize],
    pub generated: &'a [usize],
    /// By real id. A patient's samples stay on one side of a split.
    pub patients: &'a [usize],
}

/// One patient's samples in the pool.
#[derive(Default)]
struct Patient {
    target: Vec<usize>,
    comparators: Vec<usize>,
}

/// Nothing when there are too few samples.
pub fn baseline(
    distances: Distances,
    populations: &Populations,
    options: &QualityOptions,
    rng: &mut ChaCha8Rng,
    on_stage: OnStage,
) -> Option<QualityBaseline> {
    let pool_size = POOL_FACTOR * options.baseline_size;
    let mut patients = pool_of_patients(populations, pool_size, rng);
    let mut generated = populations.generated.to_vec();
    generated.shuffle(rng);
    generated.truncate(pool_size);

    let draws: Vec<[Vec<usize>; 3]> = (0..options.draws)
        .map(|_| {
            let [target, comparators] = split(&mut patients, rng);
            generated.shuffle(rng);
            [target, comparators, generated.clone()]
        })
        .collect();
    let size = draws.iter().flatten().map(Vec::len).min()?.min(options.baseline_size);
    if size < MIN_BASELINE_SIZE {
        return None;
    }

    let mut pool: Vec<usize> = draws.iter().flatten().flat_map(|ids| &ids[..size]).copied().collect();
    pool.sort_unstable();
    pool.dedup();
    let mut results = Vec::new();
    let on_progress = &mut stage(on_stage, "Real against real");
    let kept = distances.kept_among(&pool, on_progress);
    let distances = distances.or(kept.as_ref());
    let measure = |draw: &[Vec<usize>; 3]| {
        let [target, comparators, generated] = draw
            .each_ref()
            .map(|ids| Within::new(distances, ids[..size].to_vec(), vec![true; size], options.k, &mut |_, _| {}));
        [generated, comparators].map(|other| score(distances, [&target, &other], options.k, &mut |_, _, _| {}).1)
    };
    parallel::map_in_order(&draws, measure, |_, scores| results.push(scores), on_progress);

    let summarise = |metric: QualityMetric| {
        let range = |side: usize| results.iter().map(|draw| metric.of(&draw[side])).collect::<Option<_>>().map(range);
        let (generated, real) = (range(0)?, range(1)?);
        Some(BaselineScore { metric, generated, real, verdict: verdict(metric, generated.mean, real, size) })
    };
    Some(QualityBaseline {
        size,
        draws: draws.len(),
        scores: QualityMetric::ALL.into_iter().filter_map(summarise).collect(),
    })
}

/// A share at its ceiling can be the same in every real draw. A range of no width is then no measure of the noise, which
/// is at least one sample in `size`.
fn verdict(metric: QualityMetric, generated: f64, real: DrawRange, size: usize) -> BaselineVerdict {
    let margin =
        if metric.counts_samples() { NEGLIGIBLE.max(1.0 / size as f64) + 1e-9 } else { NEGLIGIBLE * real.mean.abs() };
    if (real.low..=real.high).contains(&generated) || (generated - real.mean).abs() <= margin {
        BaselineVerdict::Within
    } else if (generated < real.low) == metric.lower_is_closer() {
        BaselineVerdict::Closer
    } else {
        BaselineVerdict::Worse
    }
}

/// Random patients, until they hold `pool_size` targets and `pool_size` comparators.
fn pool_of_patients(populations: &Populations, pool_size: usize, rng: &mut ChaCha8Rng) -> Vec<Patient> {
    let (mut patients, mut index_of) = (Vec::<Patient>::new(), HashMap::new());
    for &id in populations.comparators {
        let index = *index_of.entry(populations.patients[id]).or_insert_with(|| {
            patients.push(Patient::default());
            patients.len() - 1
        });
        patients[index].comparators.push(id);
    }
    for &id in populations.target {
        patients[index_of[&populations.patients[id]]].target.push(id);
    }
    patients.shuffle(rng);
    let mut room = [pool_size; 2];
    for patient in &mut patients {
        for (ids, room) in [&mut patient.target, &mut patient.comparators].into_iter().zip(&mut room) {
            // A patient with hundreds of slices must not fill the pool alone.
            ids.shuffle(rng);
            ids.truncate((*room).min(pool_size / POOL_FACTOR));
            *room -= ids.len();
        }
    }
    patients.retain(|patient| patient.target.len() + patient.comparators.len() > 0);
    patients
}

/// The targets of one half of the patients, and the comparators of the other. Patients with and without targets are
/// halved apart, so that the comparators keep the make-up of the whole.
fn split(patients: &mut [Patient], rng: &mut ChaCha8Rng) -> [Vec<usize>; 2] {
    patients.shuffle(rng);
    let (mut halves, mut leads) = ([Vec::new(), Vec::new()], [0_isize; 2]);
    for patient in patients {
        let (lead, weight) = match patient.target.len() {
            0 => (&mut leads[0], patient.comparators.len() as isize),
            count => (&mut leads[1], count as isize),
        };
        if *lead < 0 {
            halves[0].extend(&patient.target);
            *lead += weight;
        } else {
            halves[1].extend(&patient.comparators);
            *lead -= weight;
        }
    }
    halves
}

fn range(mut values: Vec<f64>) -> DrawRange {
    values.sort_by(f64::total_cmp);
    // The rank that leaves a new draw at most a 2.5% chance of falling beyond it.
    let tail = ((values.len() + 1) / 40).saturating_sub(1);
    let (low, high) = (values[tail], values[values.len() - 1 - tail]);
    // Rounding must not carry the mean of equal values out of their range.
    let mean = mean(values.iter().copied()).clamp(values[0], values[values.len() - 1]);
    DrawRange { mean, low, high }
}
