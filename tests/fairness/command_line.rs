use std::fs;
use std::path::Path;

use segfair::internal::fairness::results::Analysis;
use segfair::internal::metrics::Hd95Variant;
use segfair::internal::study::per_case_csv;
use tempfile::TempDir;

use crate::studies::{assert_near, noise, repeated, study};
use crate::support::{data, segfair};

fn write(folder: &TempDir, name: &str, text: &str) -> String {
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    path.to_str().unwrap().into()
}

fn scores(folder: &TempDir) -> String {
    let dice = [1, 2].map(|method| (0..63).map(|case| 0.8 + noise(case * method)).collect());
    let ages = (20..83).map(|age: u32| age.to_string()).collect();
    let groups = repeated(&[("a", 40), ("b", 20), ("rare", 3)]).into_iter().map(String::from).collect();
    write(folder, "scores.csv", &per_case_csv(&study(&dice, &[("g", groups), ("age", ages)]), Hd95Variant::Max))
}

fn compare(arguments: &[&str]) -> Result<String, String> {
    let output = segfair(["compare"].iter().chain(arguments));
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    match output.status.code() {
        Some(0) => Ok(stdout),
        Some(2) => Err(stderr),
        other => panic!("exit status {other:?}: {stderr}"),
    }
}

fn analysis(arguments: &[&str]) -> Analysis {
    serde_json::from_str(&compare(&[arguments, &["--json"]].concat()).unwrap()).unwrap()
}

#[test]
fn numbers_depend_on_the_seed_and_not_on_threads() {
    let folder = TempDir::new().unwrap();
    let table = scores(&folder);
    let one_thread = analysis(&[&table, "--threads", "1"]);
    assert_eq!(analysis(&[&table, "--threads", "3"]), one_thread);
    assert_ne!(analysis(&[&table, "--seed", "2"]).attributes, one_thread.attributes);
}

#[test]
fn intersections_and_bins_are_chosen_by_flags() {
    let folder = TempDir::new().unwrap();
    let found = analysis(&[&scores(&folder), "--by", "G+age", "--bins", "age=50"]);
    let groups: Vec<_> = found.attributes[0].groups.iter().map(|group| (group.group.as_str(), group.cases)).collect();
    assert_eq!(groups, [("a, under 50", 30), ("a, 50 and over", 10), ("b, 50 and over", 20), ("rare, 50 and over", 3)]);
}

#[test]
fn only_the_html_export_withholds_small_groups_unasked() {
    let folder = TempDir::new().unwrap();
    let [html, tex] = ["r.html", "r.tex"].map(|name| write(&folder, name, ""));
    assert!(compare(&[&scores(&folder), "--export", &html, "--export", &tex]).unwrap().contains("rare"));
    assert!(!fs::read_to_string(&html).unwrap().contains("rare") && fs::read_to_string(&tex).unwrap().contains("rare"));
    assert!(!compare(&[&scores(&folder), "--shareable", "--details", "--export", &tex]).unwrap().contains("rare"));
    assert!(!fs::read_to_string(&tex).unwrap().contains("rare"));
}

#[test]
fn a_wrong_column_loses_no_scores_and_no_input_is_overwritten() {
    let folder = TempDir::new().unwrap();
    let (table, copy) = (scores(&folder), write(&folder, "copy.csv", ""));
    assert!(compare(&[&table, "--by", "sex", "--per-case", &copy]).unwrap_err().contains("Choose from: g, age"));
    assert!(compare(&[&table, "--export", &table]).unwrap_err().contains("would be overwritten"));
    assert!(compare(&[&table, "--save-settings", &table]).unwrap_err().contains("end the name in .json"));
    assert_eq!(fs::read(copy).unwrap(), fs::read(table).unwrap());
}

#[test]
fn a_case_that_one_method_lacks_needs_a_decision() {
    let folder = TempDir::new().unwrap();
    let [a, b] =
        [("a.csv", "id,dice\nx,0.5\ny,0.7\n"), ("b.csv", "id,dice\nx,0.8\n")].map(|(n, text)| write(&folder, n, text));
    assert!(compare(&[&a, &b]).unwrap_err().contains("--missing"));
    assert!(compare(&[&a, &b, "--missing", "skip"]).unwrap().contains("Left out for every method: 1 more case"));
    assert_eq!(analysis(&[&a, &format!("new={b}"), "--missing", "zero"]).overall.scores[1].overall, Some(0.4));
}

#[test]
fn a_case_table_fills_gaps_and_may_not_contradict_the_scores() {
    let folder = TempDir::new().unwrap();
    let table = write(&folder, "a.csv", "id,dice,sex\nx,0.5,F\ny,0.75,\nz,0.875,M\n");
    let cases = write(&folder, "cases.csv", "key,Sex\nx,f\ny,F\n");
    let found = analysis(&[&table, "--cases", &cases, "--id-column", "key", "--by", "sex"]);
    let means: Vec<_> =
        found.attributes[0].scores[0].groups.iter().map(|it| (&*it.group, it.mean.unwrap().value)).collect();
    assert_eq!(means, [("F", 0.625), ("M", 0.875)]);

    write(&folder, "cases.csv", "id,sex\nx,M\n");
    let error = compare(&[&table, "--cases", &cases]).unwrap_err();
    assert!(error.contains("cases.csv: another table gives the case \"x\" another \"sex\""), "{error}");
}

#[test]
fn settings_replay_an_analysis_and_notice_other_tables() {
    let folder = TempDir::new().unwrap();
    let (table, settings) =
        (write(&folder, "a.csv", "id,dice,g\nx,0.5,a\ny,0.7,a\nz,0.9,b\n"), write(&folder, "s.json", ""));
    let saved = analysis(&[&table, "--equity", "sum", "--seed", "9", "--save-settings", &settings]);
    assert_eq!(analysis(&[&table, "--settings", &settings]), saved);
    write(&folder, "a.csv", "id,dice,g\nx,0.5,a\ny,0.7,a\nz,0.8,b\n");
    assert!(compare(&[&table, "--settings", &settings]).unwrap_err().contains("These inputs differ: scores"));
}

/// The expected values are those of fairlearn's `MetricFrame`: `overall`, `by_group`, `difference()` and `ratio()`.
#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn papila_matches_fairlearn() {
    let path = |name: &str| Path::to_str(&data(name)).unwrap().to_string();
    let by = ["--by", "gender", "--by", "diagnosis", "--by", "gender+diagnosis"];
    let found =
        analysis(&[&[path("papila/expected.csv").as_str(), "--cases", &path("papila/cases.csv")][..], &by].concat());
    assert_eq!((found.overview.cases, found.overview.patients), (484, 243));
    let expected: [(&str, &[f64], [f64; 3]); 3] = [
        (
            "cup",
            &[0.5808849502135492, 0.5766063351935083],
            [0.5792579978634916, 0.004278615020040899, 0.9926343159373161],
        ),
        (
            "rim",
            &[0.8447324305939025, 0.8783192959576687, 0.8931086177676922],
            [0.8745289850862579, 0.048376187173789775, 0.9458339263429065],
        ),
        (
            "cup",
            &[
                0.5518851306860001,
                0.583617746772922,
                0.6125235178592594,
                0.5704458095245455,
                0.5530727651058797,
                0.645229408107,
            ],
            [0.5792579978634916, 0.09334427742099993, 0.855331644453626],
        ),
    ];
    for (attribute, (structure, means, totals)) in found.attributes.iter().zip(expected) {
        let scores = attribute.scores.iter().find(|scores| scores.structure == structure).unwrap();
        let disparity = scores.disparity.as_ref().unwrap();
        let found_totals = [scores.overall.unwrap(), disparity.gap.value, disparity.ratio.unwrap()];
        assert_eq!(scores.groups.len(), means.len());
        let found = scores.groups.iter().map(|group| group.mean.unwrap().value).chain(found_totals);
        found.zip(means.iter().chain(&totals)).for_each(|(found, &expected)| assert_near(found, expected, 1e-12));
    }
    let missed: Vec<u32> = found.attributes[0].scores[0].groups.iter().map(|group| group.empty.missed).collect();
    assert_eq!(missed, [6, 6]);
}
