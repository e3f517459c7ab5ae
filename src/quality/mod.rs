//! How close a generated set of images, shapes or features is to a real one.
//!
//! [`intake`] turns files into two [`SampleSet`]s, and a [`Comparison`] of them gives scores, baselines and findings.
//! A [`QualityRun`] takes those steps in order for every host.

mod baseline;
pub mod chamfer;
mod comparison;
pub mod copies;
mod distances;
mod error;
pub mod example;
pub mod features;
mod figures;
mod findings;
mod frechet;
mod groups;
pub mod intake;
mod linear;
mod passes;
mod projection;
mod report;
mod run;
mod scores;
mod set;
mod space;

pub use baseline::{BaselineScore, BaselineVerdict, DrawRange, QualityBaseline};
pub use comparison::{Comparison, GroupQuality, QualityOptions, QualitySummary, SetSummary};
pub use error::QualityError;
pub use figures::{FindingFigures, ScoreFigures};
pub use findings::{QualityFindings, SamplePair};
pub use groups::{CaseTable, GroupChoice, SampleGroup, SampleGroups};
pub use projection::{ProjectedSample, SetProjection};
pub use report::QualityReport;
pub use run::{QualityRun, QualityStep, QualityWork, SetSide};
pub use scores::{QualityMetric, QualityScores};
pub use set::{FeatureOrigin, SampleSet, SampleValues};

/// Takes the steps done and the steps in all.
pub type OnProgress<'a> = &'a mut dyn FnMut(usize, usize);

/// Takes the name of a stage, its steps done and its steps in all.
pub type OnStage<'a> = &'a mut dyn FnMut(&'static str, usize, usize);

fn stage(on_stage: OnStage, name: &'static str) -> impl FnMut(usize, usize) {
    move |done, total| on_stage(name, done, total)
}

/// One stream per task, so that no result depends on which others were asked for.
fn random_stream(seed: u32, task: &str) -> rand_chacha::ChaCha8Rng {
    let mut rng: rand_chacha::ChaCha8Rng = rand::SeedableRng::seed_from_u64(seed.into());
    rng.set_stream(crc32fast::hash(task.as_bytes()).into());
    rng
}
