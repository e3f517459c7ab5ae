//! Adjusted gaps: against statsmodels, in simulation, and where they must not be given.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use segfair::internal::fairness::Analyser;
use segfair::internal::study::Study;
use segfair::results::{AdjustmentObstacle, Analysis, Verdict};
use segfair::{AnalysisOptions, Status};
use serde_json::Value;

use crate::rates::{Rate, expect, replicates, resamples};
use crate::studies::{analyse, assert_near, edit, noise, normal, repeated, sentences, study, with_sizes};
use crate::support::segfair;

fn adjusting(covariate: &str) -> AnalysisOptions {
    AnalysisOptions { attributes: Some(vec![vec!["g".into()]]), adjust: vec![covariate.into()], ..Default::default() }
}

#[test]
fn means_differences_and_errors_are_those_of_statsmodels() {
    let scores = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fairness/statsmodels/scores.csv");
    for expected in serde_json::from_str::<Vec<Value>>(include_str!("statsmodels/expected.json")).unwrap() {
        let adjust =
            expected["adjust"].as_array().unwrap().iter().flat_map(|name| ["--adjust", name.as_str().unwrap()]);
        let output = segfair(["compare", scores, "--by", "group", "--json"].into_iter().chain(adjust));
        let analysis: Analysis = serde_json::from_slice(&output.stdout).unwrap();
        let found = &analysis.attributes[0].scores[0];
        let adjustment = found.adjustment.unwrap();
        assert_eq!(adjustment.cases, expected["cases"]);
        assert_eq!(adjustment.cases + adjustment.cases_left_out, found.cases);
        let mean = |group: u32| expected["means"][group as usize].as_f64().unwrap();
        (0..)
            .zip(&found.groups)
            .for_each(|(group, own)| assert_near(own.adjusted_mean.unwrap().value, mean(group), 1e-8));
        for (index, pair) in found.adjusted.as_ref().unwrap().differences.iter().enumerate() {
            assert_near(pair.difference.value, mean(pair.first) - mean(pair.second), 1e-8);
            // Those errors come from refitting without each patient.
            assert_near(pair.standard_error.unwrap(), expected["standard_errors"][index].as_f64().unwrap(), 1e-8);
        }
    }
}

/// Two eyes a patient, Dice that rises with size, and structures that are 45% smaller in the first group.
fn cohort(seed: u32, patients: [usize; 2], own_effect: f64, missed: f64) -> Study {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed.into());
    let (mut dice, mut sizes, mut columns) = (Vec::new(), Vec::new(), [Vec::new(), Vec::new()]);
    for patient in 0..patients[0] + patients[1] {
        let is_small = patient < patients[0];
        let (log_size, luck) = (0.4 * normal(rng) + if is_small { 0.55_f64.ln() } else { 0.0 }, 0.04 * normal(rng));
        for _ in 0..2 {
            let size = (log_size + 0.15 * normal(rng)).exp();
            let score = 0.97 - 0.2 / size.sqrt() + luck + 0.04 * normal(rng) + if is_small { own_effect } else { 0.0 };
            dice.push(if rng.random_bool(missed) { 0.0 } else { score });
            sizes.push(5000.0 * size);
            columns[0].push(patient);
            columns[1].push(usize::from(!is_small));
        }
    }
    let [patient, group] = columns;
    with_sizes(study(&[dice], &[("patient", patient), ("g", group)]), &sizes)
}

/// How often the raw and the adjusted test find a gap, and the adjusted interval covers.
fn simulate(patients: [usize; 2], own_effect: f64, missed: f64) -> [Rate; 3] {
    let [mut raw, mut found, mut covers] = <[Rate; 3]>::default();
    for seed in 0..replicates(200) {
        let (study, options) = (
            cohort(seed, patients, own_effect, missed),
            AnalysisOptions { seed, resamples: resamples(), ..adjusting("size") },
        );
        let scores = Analyser::new(&study, &options).unwrap().breakdown(1).unwrap().scores.remove(0);
        raw.add(scores.disparity.unwrap().test.unwrap().verdict == Verdict::Gap);
        found.add(scores.adjusted.as_ref().is_some_and(|own| own.test.unwrap().verdict == Verdict::Gap));
        scores.adjusted.inspect(|own| covers.cover(own.differences[0].difference, own_effect));
    }
    let rates = [raw, found, covers];
    println!(
        "{patients:?}, effect {own_effect}, {missed} missed: raw gap, adjusted gap, covers {:.1?}",
        rates.each_ref().map(Rate::percent)
    );
    assert!(rates[2].trials * 100 >= rates[0].trials * 97, "overlapping groups got no verdict");
    rates
}

#[test]
fn calibration_where_size_explains_the_gap() {
    for (patients, missed) in [([40, 160], 0.0), ([20, 200], 0.0), ([20, 200], 0.02)] {
        let [raw, found, covers] = simulate(patients, 0.0, missed);
        expect("raw gaps", [&raw].into_iter().filter(|_| missed == 0.0), 75.0, 100.0);
        expect("false alarms", [&found], 0.0, 6.5);
        expect("coverage", [&covers], 93.0, 100.0);
    }
}

#[test]
fn calibration_where_the_group_has_its_own_effect() {
    let [_, found, covers] = simulate([40, 160], -0.04, 0.0);
    expect("power", [&found], 80.0, 100.0);
    expect("coverage", [&covers], 93.0, 100.0);
}

#[test]
fn the_sentence_says_whether_the_gap_goes_with_size() {
    for (own_effect, words) in
        [(0.0, "so it goes with structure size"), (-0.08, "part of it goes with structure size and part remains")]
    {
        let first = sentences(&analyse(&cohort(1, [80, 160], own_effect, 0.0), &adjusting("size"))).remove(0);
        assert!(first.starts_with("There is a gap by g") && first.contains(words), "{first}");
    }
    let hidden = sentences(&analyse(&cohort(1, [160, 160], 0.072, 0.0), &adjusting("size"))).remove(0);
    assert!(hidden.starts_with("A gap by g shows only at equal structure size: cup Dice is worse for “1”"), "{hidden}");
}

#[test]
fn groups_that_barely_overlap_get_no_adjusted_verdict() {
    let dice = [(0..120).map(|case| 0.7 + 0.002 * case as f64 + noise(case)).collect()];
    let scanners = repeated(&[("old", 30), ("new", 90)]);
    let columns = [("g", repeated(&[("a", 30), ("b", 90)])), ("scanner", scanners)];
    let study = with_sizes(study(&dice, &columns), &Vec::from_iter((100..220).map(f64::from)));
    for covariate in ["size", "scanner"] {
        let analysis = analyse(&study, &adjusting(covariate));
        let scores = &analysis.attributes[0].scores[0];
        assert_eq!(
            scores.adjustment.unwrap().obstacle,
            Some(AdjustmentObstacle::LittleOverlap { first: 0, second: 1 })
        );
        assert!(scores.adjusted.is_none() && sentences(&analysis)[0].contains("“a” and “b” barely overlap"));
    }
}

#[test]
fn a_tiny_group_with_its_own_scanner_does_not_silence_the_others() {
    let scanners = (0..83).map(|case| if case < 80 { ["x", "y"][case % 2] } else { "z" }).collect();
    let columns = [("g", repeated(&[("a", 40), ("b", 40), ("c", 3)])), ("scanner", scanners)];
    let dice = [(0..83).map(|case| if case < 40 { 0.7 } else { 0.8 } + noise(case)).collect()];
    let scores = analyse(&study(&dice, &columns), &adjusting("scanner")).attributes.remove(0).scores.remove(0);
    assert_eq!(scores.groups[2].adjusted_mean, None);
    assert_eq!(scores.adjusted.unwrap().test.unwrap().verdict, Verdict::Gap);
}

#[test]
fn failures_without_a_size_still_count_against_their_group() {
    let sizes: Vec<f64> = (0..200).map(|case| 1000.0 + 9000.0 * noise(7 * case).abs()).collect();
    let mut study = with_sizes(study(&[vec![0.8; 200]], &[("g", repeated(&[("a", 100), ("b", 100)]))]), &sizes);
    edit(&mut study, |case, status, measures| {
        if case < 20 {
            (*status, measures.truth_size) = [(Status::Invented, Some(0.0)), (Status::Missed, None)][case % 2];
            measures.dice = Some(0.0);
        }
    });
    let scores = analyse(&study, &adjusting("size")).attributes.remove(0).scores.remove(0);
    assert_near(scores.adjusted.unwrap().gap.value, 0.2 * 0.8, 0.04);
}

#[test]
fn an_attribute_is_not_adjusted_for_itself_and_sizes_must_be_there() {
    let study = study(&[vec![0.8; 40]], &[("g", repeated(&[("a", 20), ("b", 20)]))]);
    assert_eq!(analyse(&study, &adjusting("G")).attributes[0].scores[0].adjustment, None);
    assert!(Analyser::new(&study, &adjusting("size")).err().unwrap().cause.contains("`truth_size` column"));
}

#[test]
fn a_shared_adjusted_gap_gives_away_no_lone_patient() {
    let dice = [(0..60).map(|case| 0.8 + noise(case)).collect()];
    let columns = [("g", repeated(&[("a", 30), ("b", 30)])), ("scanner", repeated(&[("rare", 1), ("usual", 59)]))];
    let study = study(&dice, &columns);
    let options = AnalysisOptions { patient: segfair::PatientSource::None, ..adjusting("scanner") };
    let change = |analysis: Analysis| {
        let scores = &analysis.attributes[0].scores[0];
        (scores.adjusted.as_ref().unwrap().gap.value - scores.disparity.as_ref().unwrap().gap.value).abs()
    };
    let analyser = Analyser::new(&study, &options).unwrap();
    assert!(change(analyser.analyse()) > 1e-4 && change(analyser.shareable().unwrap().0.analyse()) < 1e-12);
}
