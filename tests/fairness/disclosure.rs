use proptest::prelude::*;
use segfair::internal::fairness::cases::CaseQuery;
use segfair::internal::fairness::results::Analysis;
use segfair::internal::fairness::{Analyser, AnalysisOptions};
use segfair::internal::metrics::Metric;
use segfair::internal::report::{ExportFormat, export};
use segfair::internal::study::{FailedCase, Study};

use crate::studies::{noise, repeated, study};

fn scores(count: usize) -> Vec<Vec<f64>> {
    vec![(0..count).map(|case| 0.8 + noise(case)).collect()]
}

fn shared(study: &Study) -> Analysis {
    Analyser::new(study, &AnalysisOptions::default()).unwrap().shareable().unwrap().0.analyse()
}

fn shown(study: &Study) -> Vec<String> {
    let groups = shared(study).attributes.into_iter().flat_map(|attribute| attribute.groups);
    groups.map(|group| format!("{} {}", group.group, group.cases)).collect()
}

fn shown_of(counts: &[(&str, usize)]) -> Vec<String> {
    let cells = repeated(counts);
    shown(&study(&scores(cells.len()), &[("g", cells)]))
}

#[test]
fn a_small_group_cannot_be_had_by_subtraction() {
    assert_eq!(shown_of(&[("a", 50), ("b", 20), ("c", 5)]), ["a 50", "b 20", "c 5"]);
    assert_eq!(shown_of(&[("a", 50), ("b", 20), ("c", 4)]), ["a 50", "b + others 24"]);
    assert_eq!(shown_of(&[("a", 50), ("b", 20), ("", 1)]), ["a 50", "b + others 21"]);
    assert_eq!(shown_of(&[("a", 50), ("b", 20), ("c", 2), ("", 9)]), ["a 50", "b 20"]);
    assert_eq!(shown_of(&[("a", 50), ("b", 3), ("c", 3)]), ["a 50", "Small groups together 6"]);
    assert_eq!(shown_of(&[("a", 50), ("b", 3)]), [""; 0]);
}

#[test]
fn two_attributes_that_nearly_coincide_are_not_both_shown() {
    let columns = [("g", repeated(&[("a", 30), ("b", 30)])), ("h", repeated(&[("x", 32), ("y", 28)]))];
    assert_eq!(shown(&study(&scores(60), &columns)), ["a 30", "b 30"]);
}

#[test]
fn groups_are_counted_in_patients_who_have_the_structure() {
    let cells = repeated(&[("a", 40), ("b", 20), ("c", 8)]);
    let patients = (0..68).map(|case| (case / 2).to_string()).collect();
    let eyes = study(&scores(68), &[("g", cells.iter().map(ToString::to_string).collect()), ("patient", patients)]);
    assert_eq!(shown(&eyes), ["a 40", "b + others 28"]);
    let mut dice = scores(68);
    dice[0][62..].fill(f64::NAN);
    assert_eq!(shown(&study(&dice, &[("g", cells)])), ["a 40", "b + others 28"]);
}

#[test]
fn nothing_shared_names_a_case_a_file_or_a_small_group() {
    let mut study = study(&scores(63), &[("g", repeated(&[("a", 40), ("b", 20), ("secret-group", 3)]))]);
    study.methods[0] = "/home/secret/pred".into();
    study.notes.push("secret-note.png was rounded".into());
    let (id, cause) = ("secret-id".into(), "secret.png is cut short".into());
    study.failed_cases.push(FailedCase { id, method: None, cause, scored_as_missed: false, remedy: None });
    let analysis = shared(&study);
    for format in
        [ExportFormat::Html, ExportFormat::Json, ExportFormat::Csv, ExportFormat::Latex, ExportFormat::Markdown]
    {
        let text = export(&analysis, format);
        assert!(!text.contains("secret") && !text.contains("case000"), "{format:?}");
    }
    assert!(export(&analysis, ExportFormat::Html).contains("1 more case that could not be scored"));
}

/// By Gaussian elimination.
fn rank(mut rows: Vec<Vec<f64>>) -> usize {
    let mut rank = 0;
    while let Some(row) = rows.pop() {
        let Some(pivot) = row.iter().position(|value| value.abs() > 1e-9) else { continue };
        rank += 1;
        for other in &mut rows {
            let factor = other[pivot] / row[pivot];
            other.iter_mut().zip(&row).for_each(|(value, by)| *value -= factor * by);
        }
    }
    rank
}

proptest! {
    #![proptest_config(crate::support::seeded(24))]

    /// If a combination of the published sums involved only four cases, taking those four out would lower the rank.
    #[test]
    fn no_combination_of_published_means_isolates_four_cases(
        g in prop::collection::vec("a|a|a|a|b|b|b|b|c|", 22),
        h in prop::collection::vec("x|y", 22),
    ) {
        let columns = [("g", g), ("h", h)];
        let study = study(&scores(22), &columns);
        let attributes = Some(["g", "h", "g+h"].map(|name| vec![name.to_string()]).into());
        let options = AnalysisOptions { attributes, resamples: 0, ..Default::default() };
        let analyser = Analyser::new(&study, &options).unwrap().shareable().unwrap().0;
        let mut published: Vec<Vec<f64>> = Vec::new();
        for part in 0..analyser.part_count() {
            for group in 0..analyser.breakdown(part).unwrap().groups.len() as u32 {
                let query = CaseQuery { part: part as u32, group: Some(group), method: "method 1".into(), structure: "cup".into(), metric: Metric::Dice, within: Vec::new() };
                let cases = analyser.cases(&query).unwrap();
                // The shared analysis has no ids, so cases are known by their scores.
                let row: Vec<f64> = scores(22)[0].iter().map(|&dice| f64::from(cases.iter().any(|case| case.value == dice))).collect();
                prop_assert_eq!(row.iter().sum::<f64>(), cases.len() as f64);
                published.push(row);
            }
        }
        let full_rank = rank(published.clone());
        for four in (0..1_u32 << 22).filter(|set| set.count_ones() == 4) {
            let without = |row: &Vec<f64>| (0..22).filter(|case| four >> case & 1 == 0).map(|case| row[case]).collect();
            prop_assert_eq!(rank(published.iter().map(without).collect()), full_rank);
        }
    }
}
