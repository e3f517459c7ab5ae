//! Per-case results as nnU-Net, MONAI and challenges save them.

use segfair::internal::files::{GivenFile, list};
use segfair::internal::metrics::Status;
use segfair::internal::study::{PoolOptions, Pooling, Study, pool_files};
use segfair::{Problem, Remedy};
use serde_json::{Value, json};

use crate::support::{data, segfair};

fn drop_files(files: &[(&str, &str)], id_column: Option<&str>) -> Option<Pooling> {
    let given = |(&(path, text), handle): (&(&str, &str), u32)| GivenFile {
        handle,
        path: path.into(),
        size_bytes: Some(text.len() as u64),
    };
    let store: Vec<Vec<u8>> = files.iter().map(|(_, text)| text.as_bytes().into()).collect();
    let entries = list(&Vec::from_iter(files.iter().zip(0..).map(given)), &store).entries;
    pool_files(&entries, &PoolOptions { id_column: id_column.map(String::from), ..PoolOptions::default() }, &store)
}

fn study(files: &[(&str, &str)]) -> Study {
    drop_files(files, None).unwrap().outcome.unwrap().study
}

fn refusal(files: &[(&str, &str)], id_column: Option<&str>) -> Problem {
    drop_files(files, id_column).unwrap().outcome.err().unwrap()
}

fn dice(study: &Study) -> Vec<Option<f64>> {
    study.scores.iter().map(|score| score.measures().dice).collect()
}

/// The second label is a region, which is in neither mask.
fn summary(id: &str, dice: f64) -> String {
    let metrics =
        json!({"1": {"Dice": dice, "n_ref": 5, "n_pred": 5}, "(1, 2)": {"Dice": "?", "n_ref": 0, "n_pred": 0}});
    let case = json!({"metrics": metrics, "reference_file": format!("C:\\gt\\{id}.nii.gz")});
    json!({"metric_per_case": [case]}).to_string().replace("\"?\"", "NaN")
}

#[test]
fn nnunet_folds_are_one_method_at_one_site() {
    let folds = [summary("NaN_1", 0.5), summary("b_2", 0.6), summary("NaN_1", 0.7), summary("b_2", 0.8)];
    let files = [
        ("runs/2d/fold_0/validation/summary.json", &*folds[0]),
        ("runs/2d/fold_1/validation/summary.json", &folds[1]),
        ("runs/2d/dataset.json", r#"{"labels": {"background": 0, "kidney": 1, "whole": [2, 1]}}"#),
        ("runs/2d/plans.json", r#"{"labels": 3}"#),
        ("runs/notes.json", "not JSON"),
        ("runs/3d/fold_0/validation/summary.json", &folds[2]),
        ("runs/3d/fold_1/validation/summary.json", &folds[3]),
    ];
    let both = study(&files);
    assert_eq!(
        [&both.methods, &both.case_ids, &both.structures],
        [&["2d", "3d"], &["NaN_1", "b_2"], &["kidney", "whole"]]
    );
    assert_eq!(dice(&both), [Some(0.5), None, Some(0.6), None, Some(0.7), None, Some(0.8), None]);
    let one = study(&files[..2]);
    assert_eq!((one.methods.len(), one.attributes.len(), one.patients_by_site), (1, 0, false));
    assert_eq!(study(&[files[0], (files[1].0, &folds[2])]).methods, ["fold_0", "fold_1"]);
    assert!(drop_files(&files[2..5], None).is_none());
    assert!(refusal(&[("summary.json", &folds[0][..60])], None).cause.contains("damaged"));
}

#[test]
fn the_first_nnunets_summary_loses_its_background() {
    let case = |id: &str, dice: f64, found: u32| {
        let label =
            json!({"Dice": dice, "Accuracy": 0.99, "Total Positives Reference": 4, "Total Positives Test": found});
        json!({"0": {"Dice": 0.99}, "1": label, "reference": format!("/gt/{id}.nii.gz"), "test": "/out/x.nii.gz"})
    };
    let text = json!({"results": {"all": [case("a", 0.75, 4), case("b", 0.0, 0)]}}).to_string();
    let study = study(&[("summary.json", &text), ("dataset.json", r#"{"labels": {"0": "air", "1": "liver"}}"#)]);
    assert_eq!((dice(&study), study.scores.get(1).status()), (vec![Some(0.75), Some(0.0)], Status::Missed));
    assert_eq!(study.structures, ["liver"]);
}

#[test]
fn monais_files_are_one_methods_metrics() {
    let raw = |first: &str, second: &str| {
        format!("filename,class0,class1,mean\n/d/p1/ct.nii.gz,{first}\n/d/p2/ct.nii.gz,{second}\n")
    };
    let (overlaps, distances) = (raw("0.9,0.7,0.8", "0.5,nan,0.5"), raw("2,4,3", "6,nan,6"));
    let files = [
        ("out/metrics.csv", "val_mean_dice,0.65\nval_hd95,4.5\n"),
        ("out/val_mean_dice_summary.csv", "class,mean,median\nclass0,0.7,0.7\nclass1,0.7,0.7\nmean,0.65,0.65\n"),
        ("out/val_hd95_raw.csv", &distances),
        ("out/val_mean_dice_raw.csv", &overlaps),
        ("out/val_loss_raw.csv", &overlaps),
    ];
    let one = study(&files);
    assert_eq!([&one.case_ids, &one.structures], [&["p1", "p2"], &["class0", "class1"]]);
    assert_eq!(
        (dice(&one), one.scores.get(2).measures().hd95),
        (vec![Some(0.9), Some(0.7), Some(0.5), None], Some(6.0))
    );
    assert_eq!(study(&[("a_dice_raw.csv", &overlaps), ("b_dice_raw.csv", &overlaps)]).methods.len(), 2);
    assert!(refusal(&files[..2], None).cause.contains("only means"));
}

#[test]
fn a_challenges_summary_rows_are_no_cases() {
    let text = "Label,Dice_WT\nBraTS_001,0.5\nSD01,0.7\nMean,0.6\nStdDev,0.1\n25quantile,0.55\n75%,0.65\ncount,2\nMean ± SD,0.6 ± 0.1\n";
    assert_eq!(dice(&study(&[("stats.csv", text)])), [Some(0.5), Some(0.7)]);
}

#[test]
fn the_id_column_can_be_chosen_in_score_tables() {
    let files = [("s.csv", "who,dice\nann,0.5\nbob,0.7\n"), ("cases.csv", "id,sex\nbob,M\nann,F\n")];
    assert_eq!(refusal(&files, None).remedy, Some(Remedy::IdColumn { options: vec!["who".into()] }));
    let study = drop_files(&files, Some("who")).unwrap().outcome.unwrap().study;
    assert_eq!(study.attributes[0].cells, ["F", "M"]);
    assert!(refusal(&[("s.csv", "id,dice\na,0.5\n")], Some("whom")).cause.contains("whom"));
}

#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn a_real_nnunet_run_gives_its_own_means() {
    let output = segfair(["compare", data("nnunet").to_str().unwrap(), "--json"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&report["cases"], report["summary"].as_array().unwrap().len()), (&json!(104), 2));
    for (index, (name, mean)) in [("Anterior", 0.897801), ("Posterior", 0.880189)].into_iter().enumerate() {
        let summary = &report["summary"][index];
        assert_eq!(summary["structure"], name);
        assert!((summary["metrics"][0]["mean"].as_f64().unwrap() - mean).abs() < 1e-6);
    }
}
