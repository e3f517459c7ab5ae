//! What leads a report, the attributes that it picks, and the work that it does not repeat.

use segfair::internal::fairness::{Analyser, AnalysisSession, Task};
use segfair::internal::report::document::Document;
use segfair::internal::report::{self, ExportFormat, export};
use segfair::internal::study::Study;
use segfair::{AnalysisOptions, PatientSource};

use crate::studies::{analyse, assert_near, edit, noise, organs, repeated, sentences, study, with_sizes};

/// Organ 31 is 0.1 worse at the second site, and organ 7 is 0.04 worse for the second sex.
fn forty_organs() -> Study {
    let loss = |organ: usize, case: usize| match organ {
        31 if case >= 120 => 0.1,
        7 if case % 2 == 1 => 0.04,
        _ => 0.0,
    };
    let dice: Vec<Vec<f64>> = (0..40)
        .map(|organ| (0..240).map(|case| 0.8 + noise(case / 2 + 13 * organ) - loss(organ, case)).collect())
        .collect();
    let columns = [
        ("sex", (0..240).map(|case| ["F", "M"][case % 2]).collect()),
        ("site", repeated(&[("A", 120), ("B", 120)])),
        ("age", (0..240).map(|case| ["old", "young"][case / 60 % 2]).collect()),
    ];
    organs(&dice, &columns)
}

fn by(names: &[&str]) -> AnalysisOptions {
    AnalysisOptions {
        attributes: Some(names.iter().map(|&name| vec![name.into()]).collect()),
        resamples: 400,
        ..Default::default()
    }
}

#[test]
fn the_largest_gap_leads_and_the_terminal_is_short() {
    let analysis = analyse(&forty_organs(), &by(&["sex", "site", "age"]));
    let found = sentences(&analysis);
    assert!(found[0].starts_with("There is a gap by site: organ_31 Dice is worse for “B”"), "{found:?}");
    assert!(found[1].starts_with("There is a gap by sex: organ_7 Dice is worse for “M”"), "{found:?}");
    assert_eq!(found[2..], ["No gap found by age."]);
    assert_near(analysis.over_structures[0].overall.unwrap(), 0.8 - (0.05 + 0.02) / 40.0, 1e-3);
    let brief = report::text(&Document::brief(&analysis));
    let first_row = brief.lines().skip_while(|line| *line != "Gaps in Dice").nth(4).unwrap();
    assert!(
        brief.lines().count() < 110 && first_row.starts_with("Organ_31") && first_row.contains("*0.100"),
        "{brief}"
    );
    assert_eq!(report::text(&Document::new(&analysis)).matches("\nOrgan_39 ").count(), 1 + 2 + 3 * 4);
}

#[test]
fn a_wide_table_gives_a_few_sensible_attributes_and_names_the_rest() {
    let names: Vec<String> = (0..300)
        .map(|column| match column {
            170 => "Sex".into(),
            299 => "race".into(),
            _ => format!("item {column}"),
        })
        .collect();
    let columns: Vec<_> =
        names.iter().map(|name| (name.as_str(), Vec::from_iter((0..60).map(|case| case % 2)))).collect();
    let analysis = analyse(&study(&[vec![0.8; 60]], &columns), &AnalysisOptions { resamples: 0, ..Default::default() });
    let chosen: Vec<&str> = analysis.attributes.iter().map(|of| of.attribute.as_str()).collect();
    assert_eq!((&chosen[6..], analysis.overview.other_columns.len()), (&["Sex", "race"][..], 292));
    assert!(export(&analysis, ExportFormat::Markdown).contains("Not compared: item 6, "));
}

#[test]
fn each_structure_is_split_by_its_own_size() {
    // The first organ grows from case to case and the second shrinks. Each scores 0.6, 0.7 and 0.8 by thirds of size.
    let dice = [false, true].map(|shrinks| {
        (0..90).map(|case| 0.6 + 0.1 * f64::from(if shrinks { 89 - case } else { case } / 30)).collect()
    });
    let sizes: Vec<f64> = (1..=90).flat_map(|case| [case, 1000 - case]).map(f64::from).collect();
    let study = with_sizes(organs(&dice, &[("sex", (0..90).map(|case| case % 2).collect())]), &sizes);
    let analysis = analyse(&study, &by(&["size", "sex+size"]));
    for scores in &analysis.attributes[0].scores {
        scores
            .groups
            .iter()
            .zip([0.6, 0.7, 0.8])
            .for_each(|(group, mean)| assert_near(group.mean.unwrap().value, mean, 1e-12));
    }
    let crossed = &analysis.attributes[1].scores[1].groups[5];
    assert_eq!((&*crossed.group, crossed.cases), ("1, large", 15));
    let shared = Analyser::new(&study, &by(&["sex", "sex+size"])).unwrap().shareable().unwrap().0.analyse();
    assert_eq!(shared.attributes[1].scores[1].groups[5].cases, 15);
}

#[test]
fn thirds_of_a_few_patients_are_not_shared() {
    let shared_cases = |count: usize| {
        let study =
            with_sizes(study::<&str>(&[vec![0.8; count]], &[]), &Vec::from_iter((1..=count).map(|size| size as f64)));
        let shared = Analyser::new(&study, &by(&["size"])).unwrap().shareable().unwrap().0.analyse();
        shared.attributes[0].scores[0].groups[0].cases
    };
    assert_eq!([shared_cases(12), shared_cases(15)], [0, 5]);
}

#[test]
fn the_mean_over_structures_takes_those_that_a_case_has() {
    let mut study = organs::<&str>(&[vec![0.9; 20], vec![0.5; 20]], &[]);
    let options = AnalysisOptions { mean_over_structures: true, patient: PatientSource::None, ..Default::default() };
    let shared_structures =
        |study: &Study| Analyser::new(study, &options).unwrap().shareable().unwrap().0.overview().structures.len();
    assert_eq!(shared_structures(&study), 3);
    edit(&mut study, |index, status, measures| {
        if index == 1 {
            (*status, measures.dice) = (segfair::Status::Absent, None);
        }
    });
    let first = analyse(&study, &options).overall.scores.remove(0);
    assert_eq!(first.structure, "mean over structures");
    assert_near(first.overall.unwrap(), (0.9 + 19.0 * 0.7) / 20.0, 1e-12);
    // With the two structures' own means, it would give away the score of the case that lacks one.
    assert_eq!(shared_structures(&study), 2);
}

#[test]
fn a_change_of_options_redoes_only_what_it_touches() {
    let study = forty_organs();
    let mut session = AnalysisSession::new(study.clone()).unwrap();
    session.finish(&by(&["sex", "site"])).unwrap();
    let mut redone = |options: AnalysisOptions| {
        let tasks: Vec<Task> = session.pending(&options).unwrap().into_iter().map(|own| own.task).collect();
        assert_eq!(*session.finish(&options).unwrap(), analyse(&study, &options));
        tasks
    };
    assert_eq!(redone(by(&["age", "site", "sex"])), [Task::Intervals { part: 1 }]);
    assert_eq!(redone(AnalysisOptions { criteria: vec!["gap:dice=0.2".parse().unwrap()], ..by(&["site"]) }), []);
    assert_eq!(
        redone(AnalysisOptions { adjust: vec!["age".into()], ..by(&["age", "site"]) }),
        [Task::Adjustment { part: 2 }]
    );
    assert_eq!(redone(AnalysisOptions { seed: 2, ..by(&["site"]) }).len(), 3);
}

#[test]
fn the_paper_gets_one_table_and_one_figure() {
    let dice = [(0..50).map(|case| if case < 20 { 0.7 } else { 0.9 } + 0.01 * f64::from(1 - case % 2 * 2)).collect()];
    let analysis = analyse(&study(&dice, &[("g", repeated(&[("<a>_&", 20), ("b", 30)]))]), &by(&["g"]));
    let table = export(&analysis, ExportFormat::PaperTable);
    assert_eq!(table.matches(r"\begin{tabular}").count(), 1);
    for piece in
        [r"\textless{}a\textgreater{}\_", "$n$ & 20 & 30 &", "Cup & 0.700 & 0.900 & 0.200 (0.19", r") & 0.003 \\"]
    {
        assert!(table.contains(piece), "{piece} is not in {table}");
    }
    let figure = export(&analysis, ExportFormat::Forest);
    for piece in ["Mean Dice by group", ">&lt;a&gt;_&amp;<", ">20<", ">30<"] {
        assert!(figure.contains(piece), "{piece} is not in {figure}");
    }
    let many = analyse(&forty_organs(), &by(&["sex", "site"]));
    assert_eq!(export(&many, ExportFormat::Forest).matches("<circle").count(), 40 * 4 + 1);
    assert!(export(&many, ExportFormat::PaperTable).contains(r"\begin{longtable}"));
}
