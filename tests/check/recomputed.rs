//! Tables against a scored cohort, and segfair's own exports read back.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use segfair::internal::cases::Attribute;
use segfair::internal::check::{CheckReport, CheckRule, CheckVerdict, CohortMeans, check_tables, read_tables};
use segfair::internal::fairness::equity::EquityFormula;
use segfair::internal::fairness::{Analyser, AnalysisOptions};
use segfair::internal::metrics::{EmptyMaskRule, Hd95Variant, Measures, Metric, Status, Unit};
use segfair::internal::report::{ExportFormat, export};
use segfair::internal::study::{Study, per_case_csv};

use crate::{rules_found, support};

/// With its method, case and structure.
type CaseScore = ([u32; 3], (Status, Measures));

fn score(method: u32, case: u32, structure: u32, status: Status, dice: f64) -> CaseScore {
    let distance = 20.0 * (1.0 - dice);
    let measures = Measures {
        dice: Some(dice),
        iou: Some(dice / (2.0 - dice)),
        hd95_max: Some(distance),
        hd95_pooled: Some(distance / 2.0),
        hd95_surfel: Some(distance + 1.0),
        truth_size: Some(1000.0 * dice),
        ..Measures::default()
    };
    let measures = if status == Status::Absent { Measures::default() } else { measures };
    ([method, case, structure], (status, measures))
}

fn study(methods: &[&str], structures: &[&str], mut scores: Vec<CaseScore>, attributes: &[(&str, Vec<&str>)]) -> Study {
    let owned = |names: &[&str]| names.iter().map(ToString::to_string).collect();
    scores.sort_by_key(|&(place, _)| place);
    Study {
        methods: owned(methods),
        case_ids: (0..attributes[0].1.len()).map(|case| format!("case{case}")).collect(),
        structures: owned(structures),
        scores: std::sync::Arc::new(scores.into_iter().map(|(_, score)| score).collect()),
        attributes: attributes
            .iter()
            .map(|(name, cells)| Attribute { name: name.to_string(), cells: owned(cells) })
            .collect(),
        unit: Some(Unit::Px),
        nsd_tolerance: Some(2.0),
        ..Study::default()
    }
}

/// Men at 0.9 and 0.7; women at 0.6 and, with an invented cup, 0 or by FairSeg's script 1.
fn four_cases() -> Study {
    let cases = [(Status::Ok, 0.9), (Status::Ok, 0.7), (Status::Ok, 0.6), (Status::Invented, 0.0)];
    let scores = (0..).zip(cases).map(|(case, (status, dice))| score(0, case, 0, status, dice)).collect();
    study(&["net"], &["cup"], scores, &[("sex", vec!["M", "M", "F", "F"])])
}

fn check_against(text: &str, study: &Study) -> CheckReport {
    let cohort = CohortMeans::new(study, &AnalysisOptions::default()).unwrap();
    check_tables(&read_tables(text.as_bytes()).unwrap(), &[], Some(&cohort)).unwrap()
}

const HEADER: &str = "Structure,Method,ES-Dice,Dice,Male Dice,Female Dice,HD95\n";

#[test]
fn the_conventions_that_reproduce_a_table_are_named() {
    let cases = [
        // 0.55 / (1 + 0.25 + 0.25), and (3 + 7 + 9 + 21) / 4.
        (
            "36.67,55.00,80.00,30.00,10.00",
            "all 5 matching cells, with empty masks penalised; HD95 surfel; the equity formula sum.",
        ),
        // The groups are equal, so every formula gives 0.8. (1 + 3 + 4 + 0) / 4.
        (
            "80.00,80.00,80.00,80.00,2.00",
            "FairSeg's script; HD95 pooled; the equity formula sd or sum or population-sd.",
        ),
    ];
    for (row, conventions) in cases {
        let report = check_against(&format!("{HEADER}Optic cup,Net,{row}"), &four_cases());
        assert!(report.findings.is_empty() && report.to_text().contains(conventions), "{}", report.to_text());
    }
}

#[test]
fn each_cells_difference_is_given() {
    let report =
        check_against("Method,Dice,Male Dice,Female Dice\nNet,0.560,0.800,0.320\nOther,0.5,0.5,0.5", &four_cases());
    assert_eq!(rules_found(&report), [CheckRule::Recomputed]);
    let expected = [
        "Dice is printed as 0.560 and recomputed as 0.5500 (+0.0100).",
        "Female Dice is printed as 0.320 and recomputed as 0.3000 (+0.0200).",
    ];
    assert_eq!(report.findings[0].arithmetic, expected);
    assert_eq!(report.tables[0].scores.iter().filter(|score| score.recomputed.is_some()).count(), 3);
    assert!(
        report.unchecked.iter().any(|it| it.sentence.ends_with("3 scores. Its methods are net.")),
        "{}",
        report.to_text()
    );
}

#[test]
fn the_command_line_takes_per_case_scores() {
    let folder = tempfile::tempdir().unwrap();
    let [table, scores] = ["table.csv", "scores.csv"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    std::fs::write(&table, "Method,Dice,Male Dice,Female Dice\nOurs,0.55,0.80,0.30\nOther,0.5,0.5,0.5").unwrap();
    std::fs::write(&scores, per_case_csv(&four_cases(), Hd95Variant::Max)).unwrap();
    let status = |name: &str| support::segfair(["check", &table, "--scores", &format!("{name}{scores}")]).status.code();
    assert_eq!(["Ours=", "Other=", ""].map(status), [Some(0), Some(1), Some(2)]);
}

/// With unknown attributes, failures, and a structure that one sex mostly lacks.
fn random_study(random: &mut ChaCha8Rng) -> Study {
    let count = random.random_range(30..150_u32);
    let mut column = |labels: &[&'static str]| -> Vec<_> {
        (0..count).map(|_| labels[random.random_range(0..labels.len() as u32) as usize]).collect()
    };
    let attributes = [
        ("sex", column(&["Male", "Female", "Female", "Female"])),
        ("race", column(&["Asian", "Black", "White", "White", ""])),
        ("site & scanner", column(&["St. Mary's", "A_1", "50% dose", ""])),
        ("age", column(&["31", "35", "42", "47", "53", "58", "61", "66", "70", "77", "84", "89"])),
    ];
    let lacks: Vec<_> = attributes[0].1.iter().map(|sex| *sex == "Female" && random.random_bool(0.9)).collect();
    let methods = &["U-Net", "SAM_2", "Ours"][..random.random_range(1..=3_u32) as usize];
    let mut scores = Vec::new();
    for (method, case, structure) in
        (0..methods.len() as u32).flat_map(|m| (0..2 * count).map(move |at| (m, at / 2, at % 2)))
    {
        let is_unknown = attributes[1].1[case as usize].is_empty();
        let (status, dice) = match (structure == 1 && lacks[case as usize], random.random_bool(0.05)) {
            (true, false) => (Status::Absent, 0.0),
            (true, true) => (Status::Invented, 0.0),
            (false, true) => (Status::Missed, 0.0),
            (false, false) => (Status::Ok, random.random_range(0.7..0.95) - if is_unknown { 0.4 } else { 0.0 }),
        };
        scores.push(score(method, case, structure, status, dice));
    }
    study(methods, &["liver", "tumour"], scores, &attributes)
}

#[test]
fn our_own_exports_read_back_clean_and_match_their_cohort() {
    for seed in 0..40 {
        let study = random_study(&mut ChaCha8Rng::seed_from_u64(seed));
        let options = AnalysisOptions {
            metrics: vec![Metric::Dice, Metric::Iou, Metric::Hd95],
            equity: EquityFormula::ALL[seed as usize % 3],
            empty_masks: EmptyMaskRule::ALL[usize::from(seed % 4 == 3)],
            resamples: if seed % 8 == 0 { 200 } else { 0 },
            ..AnalysisOptions::default()
        };
        let analysis = Analyser::new(&study, &options).unwrap().analyse();
        for format in [ExportFormat::Latex, ExportFormat::Markdown] {
            let text = export(&analysis, format);
            for (report, has_cohort) in [(crate::check(&text), false), (check_against(&text, &study), true)] {
                let context = format!("seed {seed}, {format:?}: {} {:#?}", report.summary, report.findings.first());
                let expected = (CheckVerdict::Consistent, Some(options.equity));
                assert_eq!((report.verdict, report.es_formula), expected, "{context}");
                // Each attribute has one main table. Without the cohort, a lone group has nothing to be held against.
                let main_tables: Vec<_> = report.tables.iter().filter(|table| table.es_formula.is_some()).collect();
                assert_eq!(main_tables.len(), 4, "{context}");
                for score in main_tables.iter().flat_map(|table| &table.scores) {
                    let is_reached =
                        if has_cohort { score.recomputed.is_some() } else { score.checked || score.block == "Tumour" };
                    assert!(is_reached, "{score:?} {context}");
                }
            }
        }
    }
}
