//! The scores of one real set against one generated set.

use ndarray::Array2;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::distances::Distances;
use super::frechet::{self, Route};
use super::passes::{Across, Neighbours, Within};
use super::{OnStage, stage};

/// A score is missing only where a note beside it says why.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct QualityScores {
    /// The mean, over the real set, of the distance to the nearest generated sample.
    pub mmd: Option<f64>,
    /// The share of the real set that is nearest to some generated sample.
    pub cov: Option<f64>,
    /// With the sets' roles exchanged, as FairDiff's script has them.
    pub mmd_exchanged: Option<f64>,
    pub cov_exchanged: Option<f64>,
    pub one_nna: Option<f64>,
    /// The Fréchet distance on these features. It is FID proper only on the FID Inception network.
    pub fid: Option<f64>,
    pub kid: Option<f64>,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub density: Option<f64>,
    pub coverage: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum QualityMetric {
    Mmd,
    Cov,
    OneNna,
    Fid,
    Kid,
    Precision,
    Recall,
    Density,
    Coverage,
    MmdExchanged,
    CovExchanged,
}

impl QualityMetric {
    pub const ALL: [Self; 11] = [
        Self::Mmd,
        Self::Cov,
        Self::OneNna,
        Self::Fid,
        Self::Kid,
        Self::Precision,
        Self::Recall,
        Self::Density,
        Self::Coverage,
        Self::MmdExchanged,
        Self::CovExchanged,
    ];

    pub fn of(self, scores: &QualityScores) -> Option<f64> {
        match self {
            Self::Mmd => scores.mmd,
            Self::Cov => scores.cov,
            Self::OneNna => scores.one_nna,
            Self::Fid => scores.fid,
            Self::Kid => scores.kid,
            Self::Precision => scores.precision,
            Self::Recall => scores.recall,
            Self::Density => scores.density,
            Self::Coverage => scores.coverage,
            Self::MmdExchanged => scores.mmd_exchanged,
            Self::CovExchanged => scores.cov_exchanged,
        }
    }

    /// Its field in [`QualityScores`].
    pub fn key(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }

    /// The name, and what the score says.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Mmd => ("MMD", "Mean distance from a real sample to its nearest generated one"),
            Self::Cov => ("COV", "Share of real samples that are nearest to some generated one"),
            Self::OneNna => ("1-NNA", "How well a nearest neighbour tells the sets apart; 0.5 is ideal"),
            Self::Fid => ("Fréchet distance", "Between Gaussians fitted to the two sets"),
            Self::Kid => ("KID", "Unbiased squared discrepancy with a cubic kernel"),
            Self::Precision => ("Precision", "Share of generated samples that lie among real ones"),
            Self::Recall => ("Recall", "Share of real samples that lie among generated ones"),
            Self::Density => ("Density", "Real neighbourhoods that hold a generated sample, over k"),
            Self::Coverage => ("Coverage", "Share of real neighbourhoods that hold a generated sample"),
            Self::MmdExchanged => ("MMD, exchanged", "From generated to real, as FairDiff's script has it"),
            Self::CovExchanged => ("COV, exchanged", "Share of generated samples that are nearest to some real one"),
        }
    }

    /// Whether the score is a count over the number of samples. The others are distances.
    pub(super) fn counts_samples(self) -> bool {
        !matches!(self, Self::Mmd | Self::MmdExchanged | Self::Fid | Self::Kid)
    }

    /// Whether the score falls as the sets come closer.
    pub fn lower_is_closer(self) -> bool {
        matches!(self, Self::Mmd | Self::MmdExchanged | Self::OneNna | Self::Fid | Self::Kid)
    }
}

/// Both passes over two sets, and the scores.
pub struct Measurement {
    pub real: Within,
    pub generated: Within,
    pub across: Across,
    pub scores: QualityScores,
    /// Why scores are missing.
    pub notes: Vec<String>,
}

impl Measurement {
    /// Each set needs two samples. `rng` thins the larger one for 1-NNA.
    pub fn new(distances: Distances, ids: [Vec<usize>; 2], k: usize, rng: &mut ChaCha8Rng, on_stage: OnStage) -> Self {
        let equal_count = ids[0].len().min(ids[1].len());
        let mut pass = |ids: Vec<usize>, label| {
            let mut counted: Vec<bool> = (0..ids.len()).map(|index| index < equal_count).collect();
            counted.shuffle(rng);
            Within::new(distances, ids, counted, k, &mut stage(on_stage, label))
        };
        let [real, generated] = ids;
        let real = pass(real, "Distances within the real set");
        let generated = pass(generated, "Distances within the generated set");
        let (across, scores, notes) = score(distances, [&real, &generated], k, on_stage);
        Self { real, generated, across, scores, notes }
    }
}

pub fn score(
    distances: Distances,
    sets: [&Within; 2],
    k: usize,
    on_stage: OnStage,
) -> (Across, QualityScores, Vec<String>) {
    let (space, [real, generated]) = (distances.space, sets);
    let counts = sets.map(|set| set.ids.len());
    let route = space.dimension().map(|dimension| frechet::route(counts, dimension));
    let mut squared = (route == Some(Route::Distances)).then(|| Array2::zeros(counts));
    let across = Across::new(distances, sets, squared.as_mut(), &mut stage(on_stage, "Distances between the sets"));
    let (mut scores, mut notes) = (QualityScores::default(), Vec::new());

    let zero_vectors: Vec<_> = real.ids.iter().chain(&generated.ids).filter(|&&id| space.is_zero_vector(id)).collect();
    if let Some(&&first) = zero_vectors.first() {
        let others =
            if zero_vectors.len() > 1 { format!(" (as are {} more)", zero_vectors.len() - 1) } else { "".into() };
        notes.push(format!(
            "{} is a zero vector{others}, which has no cosine distance, so there is no MMD, COV or 1-NNA. \
             Remove it, or use other features",
            space.name(first)
        ));
    } else {
        scores.mmd = Some(mean(across.of_real.iter().map(|seen| seen.nearest.distance)));
        scores.mmd_exchanged = Some(mean(across.of_generated.iter().map(|seen| seen.nearest.distance)));
        scores.cov = Some(share_chosen(&across.of_generated, counts[0]));
        scores.cov_exchanged = Some(share_chosen(&across.of_real, counts[1]));
        let nearest =
            [(real, &across.of_real), (generated, &across.of_generated)].into_iter().flat_map(|(set, others)| {
                let counted = (0..set.ids.len()).filter(|&index| set.counted[index]);
                counted.map(|index| (set.neighbours[index].nearest_counted, others[index].nearest_counted))
            });
        scores.one_nna = Some(one_nna(nearest));
    }

    if counts[0].min(counts[1]) > k {
        let in_a_ball = |seen: &Neighbours| f64::from(seen.balls > 0);
        scores.precision = Some(mean(across.of_generated.iter().map(in_a_ball)));
        scores.recall = Some(mean(across.of_real.iter().map(in_a_ball)));
        scores.density = Some(mean(across.of_generated.iter().map(|seen| f64::from(seen.balls))) / k as f64);
        let balls = across.of_real.iter().zip(&real.radii);
        scores.coverage = Some(mean(balls.map(|(seen, &radius)| f64::from(seen.least_squared < radius))));
    } else {
        notes.push(format!(
            "Too few samples for precision, recall, density and coverage: with k = {k} each set needs {}, \
             and these have {} and {}. Add samples, or lower k",
            k + 1,
            counts[0],
            counts[1]
        ));
    }

    let [n, m] = counts.map(|count| count as f64);
    let pair_mean = |set: &Within, count: f64| 2.0 * set.sums.kernel / (count * (count - 1.0));
    scores.kid = route.map(|_| pair_mean(real, n) + pair_mean(generated, m) - 2.0 * across.sums.kernel / (n * m));
    match route {
        None => notes.push("Point clouds are not vectors, so there is no Fréchet distance or KID".into()),
        Some(Route::TooLarge) => notes.push(format!(
            "The Fréchet distance is left out: it is limited to {0} by {0} samples when there are more than {0} features. \
             Use fewer samples, or a network's features",
            frechet::MAX_ORDER
        )),
        Some(_) => scores.fid = Some(frechet::distance(space, sets, &across, squared, on_stage)),
    }
    (across, scores, notes)
}

/// How often a sample's nearest neighbour comes from its own set. It takes each sample's distance to the nearest of its
/// own set and of the other. A tie counts half.
fn one_nna(nearest: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (correct, count) = nearest.fold((0.0, 0.0), |(correct, count), (own, other)| {
        (correct + if own == other { 0.5 } else { f64::from(own < other) }, count + 1.0)
    });
    correct / count
}

pub fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// The share of a set of `count` samples that is the nearest of some chooser.
fn share_chosen(choosers: &[Neighbours], count: usize) -> f64 {
    let mut chosen = vec![false; count];
    choosers.iter().for_each(|seen| chosen[seen.nearest.index] = true);
    mean(chosen.into_iter().map(f64::from))
}
