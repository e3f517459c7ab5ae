//! The search for weak spots: quiet where there are none, and right where there are.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use segfair::internal::fairness::Analyser;
use segfair::internal::fairness::cases::CaseQuery;
use segfair::internal::study::Study;
use segfair::results::WeakSpot;
use segfair::{AnalysisOptions, PatientSource};

use crate::rates::{Rate, expect, replicates, resamples};
use crate::studies::{analyse, assert_near, noise, normal, sentences, study, with_sizes};

const NAMES: [&str; 13] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "patient"];

#[derive(Clone, Copy, Debug)]
enum Scores {
    Normal,
    /// A long tail, and 3% missed.
    Skewed,
    /// Skewed, with two eyes that go together. One attribute is the eye.
    TwoEyes,
    /// Skewed, with 1 to 8 images a patient. Their number goes with an attribute.
    Visits,
}

/// 1,000 patients and 12 attributes of 2 to 5 groups, the first two of 3 equal ones. `loss` takes a patient's groups.
fn cohort(seed: u32, scores: Scores, loss: fn(&[usize]) -> f64) -> Study {
    let rng = &mut ChaCha8Rng::seed_from_u64(u64::from(seed) + 500);
    let (mut dice, mut sizes, mut columns) = (Vec::new(), Vec::new(), vec![Vec::new(); 13]);
    for patient in 0..1000 {
        let group = |attribute: usize| match rng.random::<f64>() {
            even if attribute < 2 => (3.0 * even) as usize,
            uneven => ((2 + attribute % 4) as f64 * uneven * uneven) as usize,
        };
        let mut groups: Vec<usize> = (0..12).map(group).chain([patient]).collect();
        let tail = |rng: &mut ChaCha8Rng| -0.05 * (1.0 - rng.random::<f64>()).ln();
        let (own_tail, is_missed) = (tail(rng), rng.random_bool(0.03));
        let case_count = match scores {
            Scores::TwoEyes => 2,
            Scores::Visits => rng.random_range(1..=[2_u32, 4, 8][groups[0]]) as usize,
            _ => 1,
        };
        for case in 0..case_count {
            if matches!(scores, Scores::TwoEyes) {
                groups[11] = case;
            }
            dice.push(match scores {
                Scores::Normal => 0.75 + 0.08 * normal(rng) - loss(&groups),
                _ if is_missed => 0.0,
                _ => 0.97 - own_tail - 0.5 * tail(rng) - loss(&groups),
            });
            sizes.push(rng.random_range(100.0..900.0));
            columns.iter_mut().zip(&groups).for_each(|(cells, &group)| cells.push(group));
        }
    }
    with_sizes(study(&[dice], &Vec::from_iter(NAMES.into_iter().zip(columns))), &sizes)
}

fn searching(seed: u32) -> AnalysisOptions {
    AnalysisOptions {
        attributes: Some(Vec::new()),
        weak_spots: true,
        seed,
        resamples: resamples(),
        ..Default::default()
    }
}

fn rate(what: &str, scores: Scores, loss: fn(&[usize]) -> f64, is_hit: fn(&[WeakSpot]) -> bool) -> Rate {
    let mut rate = Rate::default();
    for seed in 0..replicates(40) {
        let analysis = analyse(&cohort(seed, scores, loss), &searching(seed));
        assert_eq!(analysis.weak_spot_search.unwrap().attributes.len(), 13);
        rate.add(is_hit(&analysis.weak_spots));
    }
    println!("{what}, {scores:?}: {:.1}", rate.percent().unwrap());
    rate
}

fn ninth(groups: &[usize]) -> f64 {
    if groups[..2] == [1, 2] { 0.06 } else { 0.0 }
}

fn is(spot: &WeakSpot, attributes: &[&str], groups: &[&str]) -> bool {
    spot.attributes == attributes && spot.groups == groups
}

#[test]
fn calibration_with_no_weak_spot() {
    for scores in [Scores::Normal, Scores::Skewed, Scores::TwoEyes, Scores::Visits] {
        expect("false alarms", [&rate("any finding", scores, |_| 0.0, |found| !found.is_empty())], 0.0, 6.5);
    }
}

#[test]
fn calibration_with_a_weak_intersection() {
    let is_first = |found: &[WeakSpot]| found.first().is_some_and(|spot| is(spot, &["a", "b"], &["1", "2"]));
    expect("power", [&rate("the intersection comes first", Scores::Normal, ninth, is_first)], 80.0, 100.0);
}

#[test]
fn calibration_with_a_weak_group_that_explains_its_intersections() {
    let is_alone = |found: &[WeakSpot]| matches!(found, [spot] if is(spot, &["a"], &["0"]));
    let loss = |groups: &[usize]| if groups[0] == 0 { 0.06 } else { 0.0 };
    expect("power", [&rate("the group comes alone", Scores::Normal, loss, is_alone)], 80.0, 100.0);
}

#[test]
fn one_eye_and_two_separate_spots_are_found() {
    let loss = |groups: &[usize]| 0.03 * groups[11] as f64 + 2.0 * ninth(groups);
    let found = analyse(&cohort(1, Scores::TwoEyes, loss), &searching(1)).weak_spots;
    assert!(
        matches!(&found[..], [eye, pair] if is(pair, &["a", "b"], &["1", "2"]) && is(eye, &["l"], &["1"])),
        "{found:?}"
    );
}

#[test]
fn a_weak_spot_has_its_own_cases_and_figures() {
    let study = cohort(1, Scores::Normal, ninth);
    let analyser = Analyser::new(&study, &searching(1)).unwrap();
    let analysis = analyser.analyse();
    let spot = &analysis.weak_spots[0];
    let (inside, outside): (Vec<usize>, Vec<usize>) =
        (0..1000).partition(|&case| study.attributes[0].cells[case] == "1" && study.attributes[1].cells[case] == "2");
    let mean = |cases: &[usize]| {
        cases.iter().map(|&case| study.score(0, case, 0).measures().dice.unwrap()).sum::<f64>() / cases.len() as f64
    };
    assert_near(spot.difference, mean(&inside) - mean(&outside), 1e-12);
    assert_eq!(spot.patients as usize, inside.len());
    let mut opened: Vec<String> =
        analyser.cases(&CaseQuery::of_weak_spot(spot)).unwrap().into_iter().map(|case| case.id).collect();
    opened.sort();
    assert_eq!(opened, Vec::from_iter(inside.iter().map(|&case| study.case_ids[case].clone())));
    assert!(
        sentences(&analysis)[0].contains("for a “1” and b “2”") && sentences(&analysis)[0].contains("probably smaller")
    );
}

#[test]
fn a_spot_that_leaves_two_patients_of_its_group_is_not_shared() {
    // All but two of the first group are at the first site, and those two score well.
    let columns = [
        ("sex", Vec::from_iter((0..200).map(|case| case / 100))),
        ("site", (0..200).map(|case| usize::from((98..150).contains(&case))).collect()),
    ];
    let study = study(&[(0..200).map(|case| if case < 98 { 0.5 } else { 0.9 } + noise(case)).collect()], &columns);
    let options = AnalysisOptions { attributes: None, patient: PatientSource::None, ..searching(1) };
    let analyser = Analyser::new(&study, &options).unwrap();
    assert!(is(&analyser.analyse().weak_spots[0], &["sex", "site"], &["0", "0"]));
    let shared = analyser.shareable().unwrap().0.analyse();
    assert_eq!((shared.weak_spots.len(), shared.weak_spot_search.unwrap().withheld), (0, 1));
}
