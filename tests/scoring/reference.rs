//! Real masks against the values of MedPy, MONAI and surface-distance.

use segfair::internal::formats::table::read_table;
use segfair::internal::metrics::Status;
use segfair::internal::study::Study;

use crate::scenario::{read_scores, score_of};
use crate::support::{data, segfair};

fn scored(truth: &str, pred: &str, flags: &[&str]) -> Study {
    let folder = tempfile::tempdir().unwrap();
    let (truth, pred, scores) = (data(truth), data(pred), folder.path().join("scores.csv"));
    let paths = [("--truth", &truth), ("--pred", &pred), ("--per-case", &scores)]
        .map(|(flag, path)| [flag, path.to_str().unwrap()]);
    let output = segfair([&["score", "--resamples", "0"], paths.as_flattened(), flags].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    read_scores(&scores)
}

fn assert_matches(study: &Study, expected: &str) {
    let table = read_table(expected, &std::fs::read(data(expected)).unwrap()).unwrap();
    assert_eq!(table.rows.len(), study.scores.len());
    for row in &table.rows {
        let cell = |name: &str| table.header.iter().position(|header| header == name).map(|column| &row[column]);
        let (status, found) = score_of(study, cell("id").unwrap_or(&study.case_ids[0]), cell("structure").unwrap());
        assert_eq!(Some(status.name()), cell("status"), "{row:?}");
        // MONAI's NSD is a count too, but in float32.
        let counts = [("dice", found.dice, 1e-9), ("iou", found.iou, 1e-9), ("nsd_2", found.nsd, 1e-7)];
        let distances = [
            ("hd", found.hd),
            ("hd95_max", found.hd95_max),
            ("hd95_pooled", found.hd95_pooled),
            ("hd95_surfel", found.hd95_surfel),
            ("assd", found.assd),
        ];
        let values = counts.into_iter().chain(distances.map(|(name, value)| (name, value, 1e-4)));
        for (name, value, tolerance) in values.filter(|_| status == Status::Ok) {
            let expected: f64 = cell(name).unwrap().parse().unwrap();
            assert!((value.unwrap() - expected).abs() <= tolerance, "{name} is {value:?} in {row:?}");
        }
    }
}

#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn drishti() {
    assert_matches(&scored("drishti/truth", "drishti/posal", &["--labels", "optic"]), "drishti/expected.csv");
}

#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn drishti_as_published() {
    let study = scored("drishti/as-published/GT", "drishti/as-published/GS_test.zip", &["--threshold", "255"]);
    let mean = |structure: &str| {
        study.case_ids.iter().map(|id| score_of(&study, id, structure).1.dice.unwrap()).sum::<f64>() / 51.0
    };
    assert_eq!(format!("{:.5} {:.5}", mean("cup"), mean("disc")), "0.85823 0.96528");
}

#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn papila() {
    let study = scored("papila/model-a", "papila/model-b", &["--labels", "optic"]);
    assert_matches(&study, "papila/expected.csv");
    assert_eq!(study.scores.iter().step_by(3).filter(|score| score.status() == Status::Missed).count(), 12);
}

#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn spine() {
    assert_matches(&scored("spine/ref.nii.gz", "spine/pred.nii.gz", &[]), "spine/expected.csv");
}
