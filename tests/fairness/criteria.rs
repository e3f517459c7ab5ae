//! Criteria: their outcomes, the patients that would settle them, and the exit status.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use segfair::internal::fairness::Analyser;
use segfair::internal::study::{Study, per_case_csv};
use segfair::results::{CriterionResult, Outcome};
use segfair::{AnalysisOptions, Criterion, Hd95Variant};

use crate::rates::{Rate, expect, replicates, resamples};
use crate::studies::{analyse, edit, noise, normal, repeated, study};
use crate::support::segfair;

/// The baseline has 0.85 and 0.75, and the second method 0.80 in both groups. Scores lie within 0.05 of those.
fn two_methods(counts: &[(&str, usize)]) -> Study {
    let groups = repeated(counts);
    let dice = |means: [f64; 2], step: usize| {
        (0..groups.len()).map(|case| means[usize::from(groups[case] != "a")] + noise(step * case)).collect()
    };
    study(&[dice([0.85, 0.75], 1), dice([0.8, 0.8], 2)], &[("sex", groups.clone())])
}

fn requiring(criterion: &str) -> AnalysisOptions {
    AnalysisOptions { criteria: vec![criterion.parse().unwrap()], ..Default::default() }
}

fn outcomes(study: &Study, criterion: &str) -> Vec<Outcome> {
    analyse(study, &requiring(criterion)).criteria.iter().map(|result| result.outcome).collect()
}

#[test]
fn each_kind_passes_fails_or_is_undecided() {
    use Outcome::{Failed, Passed, Undecided};
    let mut study = two_methods(&[("a", 60), ("b", 60)]);
    edit(&mut study, |_, _, measures| measures.assd = measures.dice.map(|dice| 10.0 * (1.0 - dice)));
    for (criterion, expected) in [
        ("floor:dice=0.7", &[Passed, Passed][..]),
        ("floor:dice=0.78", &[Failed, Passed]),
        ("floor:Cup:Dice=0.75", &[Undecided, Passed]),
        ("floor:assd=2.2", &[Failed, Passed]),
        ("gap:dice=0.05", &[Failed, Passed]),
        ("gap:dice=0.1", &[Undecided, Passed]),
        ("drop:dice=0.02", &[Failed]),
        ("drop:dice=0.05", &[Undecided]),
        ("drop:dice=0.08", &[Passed]),
        ("drop:assd=0.2", &[Failed]),
    ] {
        assert_eq!(outcomes(&study, criterion), expected, "{criterion}");
    }
}

#[test]
fn a_tiny_group_is_never_passed_and_does_not_hide_a_failure() {
    let study = two_methods(&[("a", 60), ("b", 60), ("c", 3)]);
    let options = AnalysisOptions { judged: Some("m1".into()), ..requiring("floor:dice=0.5") };
    let analyser = Analyser::new(&study, &options).unwrap();
    let CriterionResult { outcome, deciding, .. } = analyser.analyse().criteria.remove(0);
    assert_eq!((outcome, deciding.unwrap().more_patients), (Outcome::Undecided, Some(7)));
    assert_eq!(analyser.shareable().unwrap().0.analyse().outcome(), Some(Outcome::Undecided));
    assert_eq!(outcomes(&study, "gap:dice=0.05"), [Outcome::Failed, Outcome::Undecided]);
}

#[test]
fn the_patients_to_add_follow_the_root_of_their_number() {
    // Scores have SD 0.1 / √12, so a margin of 0.005 needs (1.96 × 0.0289 / 0.005)² = 128 patients.
    let dice: Vec<f64> = (0..40).map(|case| 0.8 + noise(case)).collect();
    let limit = dice.iter().sum::<f64>() / 40.0 - 0.005;
    let result = analyse(&study::<&str>(&[dice], &[]), &requiring(&format!("floor:dice={limit}"))).criteria.remove(0);
    assert!((110..160).contains(&(40 + result.deciding.unwrap().more_patients.unwrap())));
}

#[test]
fn calibration_at_and_beyond_the_limit() {
    // The second group's true mean is 0.80, the gap 0.05, and the drop 0.03.
    for (criterion, wanted, low, high) in [
        ("floor:dice=0.80", Outcome::Passed, 0.0, 6.5),
        ("floor:dice=0.80", Outcome::Failed, 0.0, 6.5),
        ("floor:dice=0.77", Outcome::Passed, 80.0, 100.0),
        ("floor:dice=0.83", Outcome::Failed, 80.0, 100.0),
        ("gap:dice=0.05", Outcome::Passed, 0.0, 6.5),
        ("gap:dice=0.05", Outcome::Failed, 0.0, 6.5),
        ("gap:dice=0.09", Outcome::Passed, 80.0, 100.0),
        ("gap:dice=0.01", Outcome::Failed, 80.0, 100.0),
        ("drop:dice=0.03", Outcome::Passed, 0.0, 6.5),
        ("drop:dice=0.03", Outcome::Failed, 0.0, 6.5),
        ("drop:dice=0.05", Outcome::Passed, 80.0, 100.0),
        ("drop:dice=0.01", Outcome::Failed, 80.0, 100.0),
    ] {
        let mut rate = Rate::default();
        for seed in 0..replicates(60) {
            let rng = &mut ChaCha8Rng::seed_from_u64(seed.into());
            let after: Vec<f64> = (0..200).map(|case| [0.85, 0.8][case / 100] + 0.08 * normal(rng)).collect();
            let before = (0..200).map(|case| after[case] + [0.0, 0.03][case / 100] + 0.05 * normal(rng)).collect();
            let options =
                AnalysisOptions { judged: Some("m1".into()), seed, resamples: resamples(), ..requiring(criterion) };
            let study = study(&[before, after], &[("sex", repeated(&[("a", 100), ("b", 100)]))]);
            rate.add(analyse(&study, &options).outcome() == Some(wanted));
        }
        println!("{criterion} {wanted:?}: {:.1}", rate.percent().unwrap());
        expect(criterion, [&rate], low, high);
    }
}

#[test]
fn a_criterion_that_cannot_be_checked_is_refused() {
    for (text, cause) in [
        ("dice=0.8", "no criterion"),
        ("floor:dice=80", "Write 80% as 0.8"),
        ("floor:dise=0.8", "no metric"),
        ("gap:dice=0,05", "no criterion"),
        ("gap:hd=nan", "no limit"),
    ] {
        assert!(text.parse::<Criterion>().unwrap_err().cause.contains(cause), "{text}");
    }
    let alone = study::<&str>(&[vec![0.8; 30]], &[]);
    for (text, cause) in [
        ("gap:dice=0.1", "needs groups"),
        ("drop:dice=0.1", "baseline"),
        ("floor:rim:dice=0.1", "no structure"),
        ("floor:hd95=2", "no HD95"),
    ] {
        assert!(Analyser::new(&alone, &requiring(text)).err().unwrap().cause.contains(cause), "{text}");
    }
}

#[test]
fn the_exit_status_follows_the_criteria_and_settings_replay_them() {
    let folder = tempfile::tempdir().unwrap();
    let [scores, settings, report] = ["scores.csv", "settings.json", "report.html"]
        .map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    std::fs::write(&scores, per_case_csv(&two_methods(&[("a", 60), ("b", 60)]), Hd95Variant::Max)).unwrap();
    let status = |flags: &[&str]| segfair([&["compare", &scores], flags].concat()).status.code().unwrap();
    assert_eq!(status(&["--criterion", "floor:dice=0.78", "--judge", "m1"]), 0);
    assert_eq!(status(&["--criterion", "floor:dice=0.75", "--shareable"]), 1);
    assert_eq!(status(&["--criterion", "floor:dice=0.78", "--save-settings", &settings, "--export", &report]), 1);
    assert!(
        std::fs::read_to_string(&report)
            .unwrap()
            .contains("Failed for method 1: Dice of at least 0.78 in every group.")
    );
    assert_eq!(status(&["--settings", &settings]), 1);
    assert_eq!(status(&["--criterion", "floor:dice=0.7", "--resamples", "0"]), 2);
}

#[test]
fn a_criterion_on_one_structure_is_checked_before_the_masks_are_scored() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    segfair(["example", "--out", &path("cohort"), "--count", "20"]);
    let status = |labels: &str, criterion: &str| {
        let sets = ["score", "--truth", &path("cohort/truth"), "--pred", &path("cohort/baseline")];
        let flags = ["--labels", labels, "--criterion", criterion, "--per-case", &path("scores.csv")];
        segfair([&sets[..], &flags].concat()).status.code().unwrap()
    };
    assert_eq!(status("optic", "floor:disk:dice=0.5"), 2);
    assert!(!folder.path().join("scores.csv").exists());
    assert_eq!([status("optic", "floor:disc:dice=0.5"), status("others", "floor:2:dice=0.99")], [0, 1]);
}
