//! A real set against a generated one: whole, by group, and beside real against real.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::baseline::{MIN_BASELINE_SIZE, Populations, baseline};
use super::distances::{Distances, Kept};
use super::scores::Measurement;
use super::space::Space;
use super::{
    FeatureOrigin, OnStage, QualityBaseline, QualityError, QualityFindings, QualityScores, SampleGroup, SampleSet,
    SetProjection, projection, random_stream, stage,
};
use crate::files::FileProblem;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(default)]
pub struct QualityOptions {
    /// The neighbours that make a ball for precision, recall, density and coverage.
    pub k: usize,
    /// Random splits for the baseline, or 0 for none.
    pub draws: usize,
    /// The most samples a side in a draw. A draw's time grows with its cube.
    pub baseline_size: usize,
    pub seed: u32,
    /// With more samples than this, distances are worked out tile by tile and not kept. It changes no result.
    pub max_kept_samples: usize,
}

impl Default for QualityOptions {
    fn default() -> Self {
        // The distances among 5,000 samples take 200 MB.
        Self { k: 5, draws: 100, baseline_size: 250, seed: 0, max_kept_samples: 5000 }
    }
}

impl QualityOptions {
    pub fn check(&self) -> Result<(), QualityError> {
        let limits = [
            ("k", self.k, 1..=100),
            // Fewer draws hold no 95% range.
            ("the number of draws", if self.draws == 0 { 40 } else { self.draws }, 40..=10_000),
            ("the baseline's size", self.baseline_size, MIN_BASELINE_SIZE..=500),
        ];
        limits.into_iter().find(|(_, value, range)| !range.contains(value)).map_or(Ok(()), |(name, value, range)| {
            Err(QualityError::Setting(format!("{name} is {value}. Choose from {} to {}", range.start(), range.end())))
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SetSummary {
    pub names: Vec<String>,
    /// Files that gave no sample.
    pub left_out: Vec<FileProblem>,
}

/// The whole sets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct QualitySummary {
    /// What was compared, in words.
    pub features: String,
    /// The distance of MMD, COV and 1-NNA, in words.
    pub distance: String,
    pub options: QualityOptions,
    pub real: SetSummary,
    pub generated: SetSummary,
    pub scores: QualityScores,
    pub findings: QualityFindings,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct GroupQuality {
    /// Empty for the whole sets.
    pub attribute: String,
    pub label: String,
    pub real_count: usize,
    pub generated_count: usize,
    /// The share of all generated samples whose nearest real one is in this group.
    pub nearest_share: f64,
    pub scores: QualityScores,
    pub baseline: Option<QualityBaseline>,
    /// Why scores or the baseline are missing.
    pub notes: Vec<String>,
}

pub struct Comparison {
    space: Space,
    kept: Option<Kept>,
    summary: QualitySummary,
}

impl Comparison {
    /// Scores the whole sets.
    pub fn new(sets: [Arc<SampleSet>; 2], options: QualityOptions, on_stage: OnStage) -> Result<Self, QualityError> {
        options.check()?;
        let (features, mut notes) = check_comparable(&sets)?;
        let space = Space::new(sets);
        let ids: Vec<usize> = (0..space.count()).collect();
        let kept = (ids.len() <= options.max_kept_samples)
            .then(|| Kept::among(&space, &ids, &mut stage(on_stage, "Distances")));
        let (real, generated) = ids.split_at(space.real_count());
        let distances = Distances { space: &space, kept: kept.as_ref() };
        let rng = &mut random_stream(options.seed, "whole");
        let whole = Measurement::new(distances, [real.to_vec(), generated.to_vec()], options.k, rng, on_stage);
        if real.len() != generated.len() && whole.scores.one_nna.is_some() {
            let count = real.len().min(generated.len());
            notes.push(format!("1-NNA needs equal sizes, so it uses a random {count} samples of the larger set"));
        }
        notes.extend_from_slice(&whole.notes);
        let [real, generated] =
            space.sets.each_ref().map(|set| SetSummary { names: set.names().to_vec(), left_out: set.left_out.clone() });
        let summary = QualitySummary {
            features,
            distance: if space.dimension().is_some() { "(1 - cos) / 2" } else { "Chamfer" }.into(),
            options,
            real,
            generated,
            scores: whole.scores,
            findings: QualityFindings::new(&whole, space.copy_rule()),
            notes,
        };
        Ok(Self { space, kept, summary })
    }

    pub fn summary(&self) -> &QualitySummary {
        &self.summary
    }

    fn distances(&self) -> Distances<'_> {
        Distances { space: &self.space, kept: self.kept.as_ref() }
    }

    pub fn projection(&self, on_stage: OnStage) -> SetProjection {
        let rng = &mut random_stream(self.summary.options.seed, "projection");
        projection::project(self.distances(), rng, &mut stage(on_stage, "Projection"))
    }

    /// A group's scores and baseline, or without `group` those of the whole sets.
    /// `patients` numbers the patient of each real sample.
    pub fn group(
        &self,
        group: Option<&SampleGroup>,
        patients: &[usize],
        on_stage: OnStage,
    ) -> Result<GroupQuality, QualityError> {
        let (options, real_count) = (&self.summary.options, self.space.real_count());
        let all_real: Vec<usize> = (0..real_count).collect();
        let own_generated = group.and_then(|group| group.generated.as_ref());
        let real = group.map_or(&all_real, |group| &group.real);
        let generated: Vec<usize> = match own_generated {
            Some(indices) => indices.iter().map(|index| index.saturating_add(real_count)).collect(),
            None => (real_count..self.space.count()).collect(),
        };
        let fits = |ids: &[usize], end: usize| ids.is_sorted_by(|a, b| a < b) && ids.last().is_none_or(|&id| id < end);
        if patients.len() != real_count || !fits(real, real_count) || !fits(&generated, self.space.count()) {
            return Err(QualityError::Setting("the groups are not those of these sets. Make them again".into()));
        }

        let (attribute, label) = group.map(|group| (group.attribute.clone(), group.label.clone())).unwrap_or_default();
        let rng = &mut random_stream(options.seed, &format!("{attribute}\n{label}"));
        let (scores, mut notes) = match group {
            None => (self.summary.scores, Vec::new()),
            Some(_) if real.len().min(generated.len()) < 2 => {
                (QualityScores::default(), vec!["Too few samples: each side needs 2".into()])
            }
            Some(_) => {
                let ids = [real.clone(), generated.clone()];
                let Measurement { scores, notes, .. } =
                    Measurement::new(self.distances(), ids, options.k, rng, on_stage);
                (scores, notes.into_iter().filter(|note| !self.summary.notes.contains(note)).collect())
            }
        };
        // Generated samples of no stated group are a mixed set, so their baseline takes real samples of every group.
        let comparators = if own_generated.is_some() { real } else { &all_real };
        let populations = Populations { target: real, comparators, generated: &generated, patients };
        let baseline = baseline(self.distances(), &populations, options, rng, on_stage);
        if baseline.is_none() && options.draws > 0 {
            notes.push(format!(
                "Too few samples for a baseline: it needs {MIN_BASELINE_SIZE} generated ones, and {MIN_BASELINE_SIZE} \
                 real ones in each half of the patients"
            ));
        }
        let nearest_here =
            self.summary.findings.nearest_real.iter().filter(|pair| real.binary_search(&pair.nearest).is_ok());
        Ok(GroupQuality {
            attribute,
            label,
            real_count: real.len(),
            generated_count: generated.len(),
            nearest_share: nearest_here.count() as f64 / self.summary.generated.names.len() as f64,
            scores,
            baseline,
            notes,
        })
    }
}

/// Gives the features in words, and the notes of both sets.
fn check_comparable(sets: &[Arc<SampleSet>; 2]) -> Result<(String, Vec<String>), QualityError> {
    let mut notes = Vec::new();
    for (set, side) in sets.iter().zip(["real", "generated"]) {
        if set.names().len() < 2 {
            let hint = set.left_out.first().map(ToString::to_string).or_else(|| set.names().first().cloned());
            return Err(QualityError::TooFewSamples { side, count: set.names().len(), hint });
        }
        notes.extend(set.notes.iter().map(|note| format!("In the {side} set, {note}")));
        if !set.left_out.is_empty() {
            let (count, first) = (set.left_out.len(), &set.left_out[0].path);
            notes.push(format!("The {side} set is scored without {count} of its files, the first being {first}"));
        }
    }
    let [real, generated] = sets.each_ref().map(|set| set.origin());
    if !real.agrees_with(generated) {
        return Err(QualityError::Origins(
            sets.each_ref().map(|set| (set.names()[0].clone(), set.origin().describe())),
        ));
    }
    let dimensions = sets.each_ref().map(|set| set.dimension());
    let is_pixels = *real == FeatureOrigin::Pixels && real == generated;
    if !real.is_clouds() && !is_pixels && dimensions[0] != dimensions[1] {
        return Err(QualityError::Dimensions([0, 1].map(|side| (sets[side].names()[0].clone(), dimensions[side]))));
    }
    let words = match [real, generated].map(FeatureOrigin::describe) {
        [real, generated] if real == generated => real,
        [real, generated] => format!("{real} against {generated}"),
    };
    let count = dimensions[0].max(dimensions[1]);
    Ok((if real.is_clouds() { words } else { format!("{words}; {count} values a sample") }, notes))
}
