use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::segfair;

/// The example's `real.zip`, `generated.zip` and `cases.csv`.
fn example() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in
        ["real.zip", "generated.zip", "cases.csv"].into_iter().zip(segfair::internal::quality::example::files())
    {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

/// A word that starts with `@` is a path in `folder`. Gives stdout, or stderr after exit status 2.
fn quality(folder: &Path, words: &str) -> Result<String, String> {
    let word = |word: &str| word.strip_prefix('@').map_or(word.into(), |name| folder.join(name));
    let output = segfair(format!("quality {words}").split(' ').map(word));
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    match output.status.code() {
        Some(0) => Ok(stdout),
        Some(2) if stderr.lines().count() == 1 => Err(stderr),
        status => panic!("{status:?}: {stderr}"),
    }
}

fn json(folder: &Path, words: &str) -> Value {
    serde_json::from_str(&quality(folder, &format!("{words} --json")).unwrap()).unwrap()
}

#[test]
fn the_example_shows_its_neglected_group_and_its_copies_and_saved_features_repeat_it() {
    let folder = example();
    let found =
        json(folder.path(), "--real @real.zip --generated @generated.zip --cases @cases.csv --save-features @kept");
    let copies: Vec<_> =
        found["copies"].as_array().unwrap().iter().map(|pair| pair["sample"].as_str().unwrap()).collect();
    assert!(["040.png", "080.png", "120.png"].iter().all(|name| copies.iter().any(|copy| copy.ends_with(name))));
    let darker = &found["groups"][0];
    assert_eq!((&darker["label"], &darker["real_count"]), (&"Darker".into(), &64.into()));
    assert_eq!(darker["baseline"]["scores"][0]["verdict"], "worse");
    assert_ne!(found["groups"][1]["baseline"]["scores"][0]["verdict"], "worse");

    let again =
        "--real @kept/real-features.zip --generated @kept/generated-features.zip --cases @cases.csv --threads 1";
    assert_eq!(json(folder.path(), again), found);
    let text = quality(folder.path(), again).unwrap();
    assert!(
        text.starts_with("Features: 64 x 64 pixels; 12288 values") && text.contains("fundus: Darker (64 real"),
        "{text}"
    );
}

#[test]
fn an_unreadable_file_stops_the_run_until_it_is_skipped() {
    let folder = example();
    let [own, mixed] = ["own", "mixed"].map(|name| folder.path().join(name));
    std::fs::create_dir_all(&own).unwrap();
    std::fs::rename(folder.path().join("generated.zip"), own.join("generated.zip")).unwrap();
    std::fs::write(own.join("cut.png"), b"\x89PNG").unwrap();
    std::fs::rename(own, mixed).unwrap();
    let words = "--real @real.zip --generated @mixed --draws 0";
    let message = quality(folder.path(), words).unwrap_err();
    assert!(message.contains("cut.png") && message.contains("--skip-unreadable"), "{message}");
    let found = json(folder.path(), &format!("{words} --skip-unreadable"));
    assert_eq!((&found["generated_count"], found["generated_left_out"].as_array().unwrap().len()), (&120.into(), 1));
}

#[test]
fn bad_settings_are_one_line() {
    let folder = example();
    let message = |more: &str| {
        quality(folder.path(), &format!("--real @real.zip --generated @generated.zip {more}")).unwrap_err()
    };
    assert!(message("--features resnet").contains("Give pixels, outlines or an .onnx file"));
    assert!(message("--features @none.onnx").contains("none.onnx"));
    assert!(message("-k 0").contains("k is 0"));
    assert!(message("--by race").contains("no case table"));
    assert!(message("--cases @cases.csv --by race").contains("fundus"));
}

#[cfg(feature = "onnx")]
#[test]
fn a_network_is_named_and_a_mistyped_column_is_found_before_it_runs() {
    let folder = example();
    std::fs::write(folder.path().join("tiny.onnx"), include_bytes!("fixtures/tiny.onnx")).unwrap();
    let words = "--real @real.zip --generated @generated.zip --features @tiny.onnx --draws 0 --save-features @kept";
    assert!(quality(folder.path(), &format!("{words} --cases @cases.csv --by race")).is_err());
    assert_eq!(folder.path().join("kept").read_dir().unwrap().count(), 0);
    let features = json(folder.path(), words)["features"].to_string();
    assert!(features.contains("tiny.onnx") && features.contains("ImageNet") && features.contains("12 values"));
    let mixed = quality(folder.path(), "--real @kept/real-features.zip --generated @generated.zip").unwrap_err();
    assert!(mixed.contains("the features differ in kind"), "{mixed}");
}
