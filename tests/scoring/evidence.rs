//! A reading that the scores speak against is a question, and its advice leads to the right value.

use segfair::Remedy;
use segfair::internal::formats::write;
use segfair::internal::intake::{Choices, Plan};
use segfair::internal::scoring::score_job;

use crate::scenario::*;

fn cohort(name: &str, sides: &[(&str, Vec<u8>)]) -> Scenario {
    Scenario::new(
        name,
        (1..=3).flat_map(|case| sides.iter().map(move |(side, file)| (format!("{side}/a{case}.png"), file.clone()))),
    )
}

/// The command line's advice and the page's proposal both give these Dice values for each case.
fn assert_advice(scenario: &Scenario, flag: &str, expected: &[f64]) {
    let advice = scenario.advice("");
    assert!(advice.starts_with(flag), "{advice}");
    assert_eq!(dice_values(&scenario.on_command_line(&advice)), expected.repeat(3));
    let (_, study, questions) = scenario.accepting(Choices::default());
    assert_eq!((dice_values(&study), questions.len()), (expected.repeat(3), 1));
}

#[test]
fn labels_that_fit_better_under_other_numbers() {
    let expected = [dice_between([0, 1], &[1]), dice_between([0, 1], &[2])];
    for (index, values) in [[0, 2, 1], [0, 1, 3], [0, 7, 9]].into_iter().enumerate() {
        let scenario =
            cohort(&format!("renumbered-{index}"), &[("truth", eye_png(0, [0, 1, 2])), ("pred", eye_png(1, values))]);
        assert_advice(&scenario, "--pred-labels", &expected);
    }
}

#[test]
fn the_user_may_answer_that_the_model_is_that_bad() {
    let scenario = cohort("that-bad", &[("truth", eye_png(0, [0, 1, 2])), ("pred", eye_png(0, [0, 2, 1]))]);
    assert!(scenario.refusal("").ends_with("give --as-read"));
    assert_eq!(dice_values(&read_scores(&scenario.path("command.csv"))), [0.0; 6]);
    assert_eq!(dice_values(&scenario.on_command_line("--as-read")), [0.0; 6]);
}

#[test]
fn one_methods_labels_leave_the_others_alone() {
    let plain = eye_png(0, [0, 1, 2]);
    let scenario = cohort("one-of-two", &[("truth", plain.clone()), ("pred", plain), ("other", eye_png(0, [0, 2, 1]))]);
    let both = "--pred pred other";
    assert_eq!(dice_values(&scenario.on_command_line(&format!("{both} {}", scenario.advice(both)))), [1.0; 12]);
}

#[test]
fn a_void_band_counts_on_neither_side() {
    for void in [255, 9] {
        let scenario = cohort(&format!("void-{void}"), &[("truth", eye_png(0, [0, void, 1])), ("pred", disc(0))]);
        // The prediction's outer part fits the band too, but that label is the truth's own 1 where it counts.
        assert_eq!(dice_values(&scenario.on_command_line(&format!("--ignore-label {void}"))), [1.0; 3]);
        let thin: Vec<u8> = eye(0)
            .iter()
            .zip(eye(1))
            .zip(eye(-1))
            .map(|((&own, a), b)| {
                if own > 0 {
                    1
                } else if a + b > 0 {
                    void
                } else {
                    0
                }
            })
            .collect();
        let scenario =
            cohort(&format!("band-{void}"), &[("truth", write::grey_png(WIDTH, HEIGHT, &thin)), ("pred", disc(1))]);
        // Without the band the prediction keeps only what it shares with the truth.
        let share = dice_between([0, 1], &[1, 2]);
        let advice = scenario.advice("");
        assert_eq!(advice, format!("--ignore-label {void}"));
        assert!(
            dice_values(&scenario.on_command_line(&advice))
                .iter()
                .all(|dice| (dice - 2.0 * share / (1.0 + share)).abs() < 1e-12)
        );
    }
}

#[test]
fn a_foreground_that_is_the_background() {
    let (inverted, expected) = (|shift| eye_png(shift, [1, 0, 0]), [dice_between([0, 3], &[1, 2])]);
    assert_advice(&cohort("inverted-pred", &[("truth", disc(0)), ("pred", inverted(3))]), "--pred-labels", &expected);
    assert_advice(&cohort("inverted-both", &[("truth", inverted(0)), ("pred", inverted(3))]), "--labels", &expected);
}

#[test]
fn instances_are_one_structure() {
    for (side, pred_step) in [(60_usize, 37), (300, 1)] {
        // Squares of 4 pixels a side, every 5, moved by one in the prediction.
        let tile = |shift: usize, step: usize| {
            let (per_row, count) = (side / 5, side * side / 25);
            let label = |at: usize| {
                let (x, y) = (at % side, at / side);
                if (shift..shift + 4).contains(&(x % 5)) && y % 5 < 4 {
                    1 + (y / 5 * per_row + x / 5) * step % count
                } else {
                    0
                }
            };
            npy(&[side, side], (0..side * side).map(|at| label(at) as f32).collect())
        };
        let files = (1..=3).flat_map(|case| {
            [(format!("truth/a{case}.npy"), tile(0, 1)), (format!("pred/a{case}.npy"), tile(1, pred_step))]
        });
        let scenario = Scenario::new(&format!("instances-{side}"), files);
        assert_eq!(scenario.advice(""), "--labels any");
        assert_eq!(dice_values(&scenario.on_command_line("--labels any")), [0.75; 3]);
        assert_eq!(dice_values(&scenario.accepting(Choices::default()).1), [0.75; 3]);
    }
}

#[test]
fn one_predicted_label_for_several_true_ones() {
    let scenario = cohort("one-for-two", &[("truth", eye_png(0, [0, 1, 2])), ("pred", disc(3))]);
    assert_advice(&scenario, "--labels any", &[dice_between([0, 3], &[1, 2])]);
}

#[test]
fn empty_or_distant_sets_are_asked_about() {
    let (empty, cup) = (eye_png(0, [0; 3]), |shift| eye_png(shift, [0, 0, 1]));
    for (truth, pred, cause) in [
        (empty.clone(), cup(0), "true masks are empty"),
        (cup(0), empty, "predictions are empty"),
        (cup(-10), cup(10), "hardly overlap"),
    ] {
        let scenario = cohort(&cause.replace(' ', "-"), &[("truth", truth), ("pred", pred)]);
        assert!(scenario.refusal("").contains(cause));
        assert_eq!(dice_values(&scenario.on_command_line(&scenario.advice(""))), [0.0; 3]);
    }
}

#[test]
fn anatomy_is_asked_unless_the_paths_name_eyes() {
    let asked = |stem: &str| {
        let files = ["truth", "pred"].map(|side| (format!("{side}/{stem}_1.png"), eye_png(0, [0, 1, 2])));
        let (mut session, store) = Scenario::in_memory(files.into()).dropped();
        session
            .plan(&Choices { ask_anatomy: true, ..Choices::default() }, &store)
            .questions
            .pop()
            .and_then(|question| question.remedy)
    };
    assert_eq!([asked("liver"), asked("fundus")], [Some(Remedy::Anatomy), None]);
}

#[test]
fn a_threshold_that_would_apply_to_nothing_is_refused() {
    let scenario = cohort("idle-threshold", &[("truth", eye_png(0, [0, 0, 1])), ("pred", eye_png(3, [0, 1, 2]))]);
    assert!(scenario.refusal("--threshold 2").contains("--pred-threshold"));
    assert_eq!(dice_values(&scenario.on_command_line("--pred-threshold 2")), [dice_between([0, 3], &[2]); 3]);
}

#[test]
fn naming_a_label_keeps_the_others_and_ranges_join_them() {
    let scenario = cohort("ranges", &[("truth", eye_png(0, [0, 3, 5])), ("pred", eye_png(3, [0, 3, 5]))]);
    assert_eq!(scenario.on_command_line("--truth-labels core=5,others").structures, ["core", "3"]);
    assert_eq!(dice_values(&scenario.on_command_line("--labels all=2-6")), [dice_between([0, 3], &[1, 2]); 3]);
    assert!(scenario.command("--labels all=6-2").stderr.starts_with(b"error"));
}

#[test]
fn a_label_that_only_the_run_finds_is_listed_afterwards() {
    let files = (0..41).flat_map(|case| {
        let png = write::grey_png(6, 1, &[0, 1, 2, 3, if case == 39 { 5 } else { 0 }, 0]);
        ["truth", "pred"].map(|side| (format!("{side}/{case:02}.png"), png.clone()))
    });
    let (mut session, store) = Scenario::new("late-label", files).dropped();
    let values = |plan: Plan| plan.sides[0].labels.iter().map(|label| label.value.clone()).collect::<String>();
    assert_eq!(values(session.plan(&Choices::default(), &store)), "0123");
    session.finish(&store, |recipe, jobs| jobs.iter().map(|job| score_job(recipe, job, &store)).collect()).unwrap();
    assert_eq!(values(session.plan_after_run().unwrap()), "01235");
}

#[test]
fn a_file_for_each_side_is_joined_against_one_mask() {
    let cup = |shift| eye(shift).into_iter().map(|label| u8::from(label == 2));
    let both: Vec<u8> = cup(-12).zip(cup(12)).map(|(a, b)| a + b).collect();
    let sides = [
        ("truth/leftMask", eye_png(-12, [0, 0, 1])),
        ("truth/rightMask", eye_png(12, [0, 0, 1])),
        ("pred", write::grey_png(WIDTH, HEIGHT, &both)),
    ];
    assert_advice(&cohort("two-lungs", &sides), "--labels any", &[1.0]);
}

#[test]
fn a_models_regions_are_not_lent_to_a_truth_with_other_numbers() {
    let regions = br#"{"labels": {"background": 0, "whole": [1, 2], "core": [2]}}"#.to_vec();
    let masks = (1..=3).flat_map(|case| {
        [(format!("truth/a{case}.png"), eye_png(0, [0, 2, 1])), (format!("pred/a{case}.png"), eye_png(0, [0, 1, 2]))]
    });
    assert_advice(
        &Scenario::new("regions", masks.chain([("pred/dataset.json".into(), regions)])),
        "--pred-labels",
        &[1.0; 2],
    );
}
