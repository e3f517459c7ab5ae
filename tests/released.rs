//! What users saved with a released version opens whole, and gives what it gave then.

use std::path::{Path, PathBuf};
use std::process::Command;

use segfair::internal::formats::read_image;
use serde_json::Value;

fn releases() -> Vec<PathBuf> {
    let folders = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").read_dir().unwrap();
    let releases: Vec<PathBuf> = folders.map(|found| found.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(!releases.is_empty());
    releases
}

fn run(release: &Path, arguments: &[&str]) -> Vec<u8> {
    let output = Command::new(env!("CARGO_BIN_EXE_segfair")).current_dir(release).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Every value of `then` is in `now`, except under the keys `changed`. Gives how many numbers were compared.
fn assert_holds(now: &Value, then: &Value, changed: &[&str], at: &str) -> usize {
    match then {
        Value::Object(fields) => (fields.iter().filter(|(key, _)| !changed.contains(&key.as_str())))
            .map(|(key, then)| assert_holds(&now[key], then, changed, &format!("{at}.{key}")))
            .sum(),
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{at}");
            items
                .iter()
                .enumerate()
                .map(|(index, then)| assert_holds(&now[index], then, changed, &format!("{at}[{index}]")))
                .sum()
        }
        Value::Number(then) => {
            let (now, then) = (now.as_f64().unwrap_or(f64::NAN), then.as_f64().unwrap());
            assert!((now - then).abs() <= 1e-9 * then.abs().max(1.0), "{at}: {now}, not {then}");
            1
        }
        _ => {
            assert_eq!(now, then, "{at}");
            0
        }
    }
}

fn run_json(release: &Path, arguments: &str) -> Value {
    serde_json::from_slice(&run(release, &arguments.split(' ').collect::<Vec<_>>())).unwrap()
}

fn saved_json(release: &Path, name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(release.join(name)).unwrap()).unwrap()
}

fn assert_gives(release: &Path, arguments: &str, saved: &str, changed: &[&str]) {
    assert!(assert_holds(&run_json(release, arguments), &saved_json(release, saved), changed, saved) > 50);
}

/// Overall and in each group of the first attribute, to 12 decimals.
fn means(analysis: &Value) -> Vec<String> {
    let scores = analysis["attributes"][0]["scores"].as_array().unwrap();
    let of_groups = scores.iter().flat_map(|of| of["groups"].as_array().unwrap()).map(|group| &group["mean"]["value"]);
    let all = scores.iter().map(|of| &of["overall"]).chain(of_groups);
    all.map(|mean| format!("{:.12}", mean.as_f64().unwrap())).collect()
}

#[test]
fn scores_and_settings_give_the_saved_analysis() {
    // Wording and the interval for the change in a gap are no part of the promise.
    let changed = ["segfair_version", "methods_paragraph", "verdicts", "method_changes"];
    for release in releases() {
        // These settings hold other conventions and another seed than the analysis was saved with.
        let compare = "compare scores.csv --settings compare-settings.json --json";
        assert_eq!(means(&run_json(&release, compare)), means(&saved_json(&release, "analysis.json")));
        assert_gives(&release, &format!("{compare} --equity sum --hd95 pooled --seed 7"), "analysis.json", &changed);
        let sets = "--truth cohort/truth --pred cohort/baseline cohort/rebalanced --cases cohort/cases.csv";
        assert_gives(&release, &format!("score {sets} --settings settings.json --json"), "analysis.json", &changed);
    }
}

#[test]
fn features_give_the_saved_scores() {
    for release in releases() {
        let sets = "--real features/real-features.zip --generated features/generated-features.zip";
        // The limit for a copy is no score. It is now the one that generating uses.
        assert_gives(
            &release,
            &format!("quality {sets} --json"),
            "quality.json",
            &["copies", "copy_distance", "real_duplicates", "generated_duplicates"],
        );
    }
}

#[test]
fn a_model_gives_the_saved_samples() {
    for release in releases() {
        let out = tempfile::tempdir().unwrap();
        let saved: Vec<_> = release.join("samples/masks").read_dir().unwrap().map(Result::unwrap).collect();
        let (count, folder) = (saved.len().to_string(), out.path().to_str().unwrap());
        run(&release, &["sample", "--model", "model.safetensors", "--seed", "1", "--count", &count, "--out", folder]);
        for mask in saved {
            let [now, then] =
                [out.path().join("masks").join(mask.file_name()), mask.path()].map(|path| std::fs::read(path).unwrap());
            assert!(
                read_image("now.png", &now).unwrap() == read_image("then.png", &then).unwrap(),
                "{:?}",
                mask.file_name()
            );
        }
    }
}
