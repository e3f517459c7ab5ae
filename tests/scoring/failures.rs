use segfair::internal::formats::write;

use crate::scenario::*;

/// Four cases, of which `path` is replaced.
fn with_bad_file(name: &str, path: &str, bytes: Vec<u8>) -> Scenario {
    let paths = (1..=4).flat_map(|case| ["truth", "pred"].map(|side| format!("{side}/a{case}.png")));
    Scenario::new(name, paths.map(|other| (other.clone(), if other == path { bytes.clone() } else { disc(0) })))
}

#[test]
fn a_bad_prediction_is_named_and_the_other_scores_are_kept() {
    let bad_files = [
        ("cut", disc(0)[..60].to_vec(), "damaged"),
        ("empty", Vec::new(), "empty"),
        ("size", write::grey_png(3, 2, &[0, 1, 0, 0, 0, 0]), "3 × 2"),
    ];
    for (name, bytes, cause) in bad_files {
        let scenario = with_bad_file(&format!("bad-{name}"), "pred/a1.png", bytes);
        let refusal = scenario.refusal("");
        assert!(["pred/a1.png", cause, "--missing"].iter().all(|text| refusal.contains(text)), "{refusal}");
        assert_eq!(dice_values(&read_scores(&scenario.path("command.csv"))), [0.0, 1.0, 1.0, 1.0]);
        let study = scenario.scored("--missing zero");
        assert!(study.failed_cases[0].scored_as_missed && study.failed_cases[0].cause.contains(cause));
        assert_eq!(dice_values(&scenario.on_command_line("--missing skip")), [1.0; 3]);
    }
}

#[test]
fn a_bad_truth_is_named_and_left_out() {
    let scenario = with_bad_file("bad-truth", "truth/a3.png", b"not a picture".to_vec());
    assert!(scenario.refusal("").contains("truth/a3.png"));
    let study = scenario.scored("--missing zero");
    assert_eq!((study.case_ids.len(), &*study.failed_cases[0].id), (3, "a3"));
}

#[test]
fn a_value_outside_a_named_encoding_fails_its_case() {
    let scenario = with_bad_file("bad-value", "pred/a2.png", eye_png(0, [0, 1, 9]));
    assert!(scenario.refusal("--labels optic").contains("pred/a2.png: it holds the value 9"));
}

#[test]
fn pixels_and_millimetres_are_never_averaged() {
    let header = format!(
        "NDims = 2\nDimSize = {WIDTH} {HEIGHT}\nElementSpacing = 0.5 0.5\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n"
    );
    let scenario =
        with_bad_file("mixed-units", "truth/a2.png", [header.into_bytes(), recoded(&eye(0), &[0, 1, 1])].concat());
    assert!(scenario.refusal("").contains("--spacing"));
    assert_eq!(dice_values(&scenario.on_command_line("--spacing 0.5,0.5")), [1.0; 4]);
}
