#[path = "../support/mod.rs"]
mod support;

mod baselines;
mod clouds;
mod command;
mod features;
mod groups;
mod inputs;
mod run;
mod scores;

use std::sync::Arc;

use ndarray::Array2;
use segfair::internal::quality::{Comparison, FeatureOrigin, QualityError, QualityOptions, SampleSet, SampleValues};

/// From `fixtures/make.py`, which also has the formulas below.
fn expected() -> serde_json::Value {
    serde_json::from_str(include_str!("fixtures/expected.json")).unwrap()
}

/// From -0.5 to 0.5, by SplitMix64.
fn uniform(seed: u64, shape: (usize, usize)) -> Array2<f64> {
    Array2::from_shape_fn(shape, |(row, column)| {
        let bits = seed.wrapping_add(((row * shape.1 + column + 1) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((bits ^ bits >> 31) >> 11) as f64 / 2f64.powi(53) - 0.5
    })
}

fn set_of(rows: &Array2<f64>) -> Result<Arc<SampleSet>, QualityError> {
    let mut set = SampleSet::default();
    for (index, row) in rows.rows().into_iter().enumerate() {
        set.push(&FeatureOrigin::Given, format!("row {index}"), SampleValues::compact(&row.to_vec()))?;
    }
    Ok(set.into())
}

fn compare_with(
    real: &Array2<f64>,
    generated: &Array2<f64>,
    options: QualityOptions,
) -> Result<Comparison, QualityError> {
    Comparison::new([set_of(real)?, set_of(generated)?], options, &mut |_, _, _| {})
}

fn compare(real: &Array2<f64>, generated: &Array2<f64>) -> Comparison {
    compare_with(real, generated, QualityOptions::default()).unwrap()
}

#[track_caller]
fn assert_close(found: Option<f64>, expected: f64, relative: f64) {
    let found = found.expect("a score");
    assert!((found - expected).abs() <= relative * expected.abs(), "{found} is not {expected}");
}
