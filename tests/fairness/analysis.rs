use segfair::ChosenGroups;
use segfair::internal::cases::PatientSource;
use segfair::internal::fairness::cases::CaseQuery;
use segfair::internal::fairness::results::{Analysis, Disparity, GapStory, Verdict};
use segfair::internal::fairness::{Analyser, AnalysisOptions};
use segfair::internal::metrics::{EmptyMaskRule, Metric, Status};
use segfair::internal::report::{AnalysisReport, case_list};
use segfair::internal::study::Study;

use crate::studies::{analyse, assert_near, edit, noise, repeated, study};

fn disparity(analysis: &Analysis) -> &Disparity {
    analysis.attributes[0].scores[0].disparity.as_ref().unwrap()
}

fn sentence(analysis: &Analysis) -> String {
    AnalysisReport::from(analysis.clone()).verdicts.remove(0).sentence
}

/// Two groups of `size` cases, around each method's two means.
fn two_groups(size: usize, methods: &[[f64; 2]]) -> Study {
    let scores = |(method, means): (usize, &[f64; 2])| {
        (0..2 * size).map(|case| means[case / size] + noise(case) + noise(case * (method + 2)) / 5.0).collect()
    };
    study(&methods.iter().enumerate().map(scores).collect::<Vec<_>>(), &[("g", repeated(&[("a", size), ("b", size)]))])
}

#[test]
fn means_count_failures_and_unknowns_but_not_absent_structures() {
    let study = study(&[vec![0.9, 0.0, f64::NAN, 0.8, 0.7, 0.6]], &[("g", vec!["a", "a", "a", "b", "b", "NA"])]);
    let analysis = analyse(&study, &AnalysisOptions::default());
    let scores = &analysis.attributes[0].scores[0];
    assert_near(scores.overall.unwrap(), 0.6, 1e-12);
    let a = &scores.groups[0];
    assert_eq!((a.cases, a.empty.missed, a.empty.absent, a.mean.unwrap().value), (2, 1, 1, 0.45));
    assert_eq!(analysis.attributes[0].unknown_cases, 1);
    let disparity = disparity(&analysis);
    assert_near(disparity.gap.value, 0.3, 1e-12);
    assert_near(disparity.ratio.unwrap(), 0.6, 1e-12);
    assert_near(disparity.equity_scaled.unwrap().value, 0.6 / (1.0 + 0.3 / 2.0_f64.sqrt()), 1e-12);
    assert_eq!((disparity.worst, disparity.test.unwrap().verdict), (0, Verdict::TooFewCases));
    assert!(sentence(&analysis).starts_with("Too few cases to tell"), "{}", sentence(&analysis));
}

#[test]
fn fairsegs_rule_rewards_an_invented_structure() {
    let mut study = study(&[vec![0.8, 0.0, 0.0, f64::NAN]], &[("g", vec!["a"; 4])]);
    edit(&mut study, |index, status, _| *status = if index == 2 { Status::Invented } else { *status });
    let mean =
        |empty_masks| analyse(&study, &AnalysisOptions { empty_masks, ..Default::default() }).overall.scores[0].overall;
    assert_eq!(mean(EmptyMaskRule::Penalise), Some(0.8 / 3.0));
    assert_eq!(mean(EmptyMaskRule::Fairseg), Some(1.8 / 4.0));
    let effects = Analyser::new(&study, &AnalysisOptions::default()).unwrap().convention_effects();
    assert_eq!(effects.iter().map(|effect| effect.sensitive.len()).collect::<Vec<_>>(), [0, 0, 1]);
}

#[test]
fn a_convention_that_reorders_methods_is_flagged() {
    // `sd` gives 0.8 / 1.141 = 0.701 against 0.68, and `sum` gives 0.8 / 1.2 = 0.667.
    let study = study(&[vec![0.9, 0.9, 0.7, 0.7], vec![0.68; 4]], &[("g", vec!["a", "a", "b", "b"])]);
    let effects = Analyser::new(&study, &AnalysisOptions::default()).unwrap().convention_effects();
    let scaled = &effects[0].sensitive[0];
    assert!(scaled.changes_ranking());
    assert_eq!([0, 1, 2].map(|formula| scaled.rank(formula, 0)), [Some(1), Some(2), Some(1)]);
}

#[test]
fn an_interval_is_as_wide_as_the_textbook_one() {
    let dice = (0..800).map(|case| 0.8 + noise(case)).collect();
    let analysis = analyse(&study(&[dice], &[("g", repeated(&[("a", 400), ("b", 400)]))]), &AnalysisOptions::default());
    let interval = analysis.attributes[0].scores[0].groups[0].mean.unwrap().interval.unwrap();
    let sd = 0.1 / 12.0_f64.sqrt();
    assert_near((interval.high - interval.low) / (2.0 * 1.96 * sd / 20.0), 1.0, 0.06);
    assert_eq!(disparity(&analysis).test.unwrap().verdict, Verdict::NoneFound);
    assert!(sentence(&analysis).starts_with("No gap found by g"));
    // The SD of two means is |difference| / root 2, and the mean of |normal| is root(2 / pi) of its SD.
    let by_chance = sd / 20.0 * (2.0 / std::f64::consts::PI).sqrt();
    let overall = analysis.overall.scores[0].overall.unwrap();
    assert_near((overall / disparity(&analysis).equity_scaled_if_equal.unwrap() - 1.0) / by_chance, 1.0, 0.15);
}

#[test]
fn copies_of_an_eye_add_no_evidence() {
    let single = |case: usize| 0.8 + noise(case) + if case < 20 { 0.01 } else { 0.0 };
    let analysed = |copies: usize| {
        let patients: Vec<usize> = (0..40 * copies).map(|case| case / copies).collect();
        let names = patients.iter().map(|patient| patient + 100).collect();
        let columns = [("Patient ID", names), ("g", patients.iter().map(|patient| patient / 20).collect())];
        analyse(
            &study(&[patients.iter().map(|&patient| single(patient)).collect()], &columns),
            &AnalysisOptions::default(),
        )
    };
    let (once, four_times) = (analysed(1), analysed(4));
    assert_eq!(four_times.overview.options.patient, PatientSource::Column("Patient ID".into()));
    assert_near(disparity(&four_times).gap.interval.unwrap().high, disparity(&once).gap.interval.unwrap().high, 1e-6);
    assert_eq!(disparity(&four_times).test.unwrap().p, disparity(&once).test.unwrap().p);
}

#[test]
fn patients_are_found_in_ids() {
    for (ids, patients) in [
        (["RET002OD", "RET002OS", "RET004OD"], 2),
        (["17_left", "17_right", "1_left"], 2),
        (["sub-01_ses-1", "sub-01_ses-2", "sub-02_ses-1"], 2),
        (["patient001_frame01", "patient001_frame12", "patient002_frame01"], 2),
        (["scan_1", "scan_2", "scan_3"], 3),
        (["1_tumor", "1_tumo", "2_liver"], 3),
    ] {
        let study = Study { case_ids: ids.map(String::from).into(), ..study::<&str>(&[vec![0.5; 3]], &[]) };
        assert_eq!(analyse(&study, &AnalysisOptions::default()).overview.patients, patients, "{ids:?}");
    }
}

#[test]
fn the_permutation_p_value_matches_full_enumeration() {
    let dice: Vec<f64> = (0..20).map(|case| 0.8 + noise(case * case) + if case < 10 { 0.02 } else { 0.0 }).collect();
    // Welch's t of the chosen cases against the others, with Hall's correction for skew.
    let distance = |chosen: u32| {
        let [a, b] = [1, 0].map(|side| {
            let values = || (0..20).filter(move |case| chosen >> case & 1 == side).map(|case| dice[case]);
            let mean = values().sum::<f64>() / 10.0;
            let central = |power| values().map(|value| (value - mean).powi(power)).sum::<f64>();
            [mean, central(2) / 90.0, central(3) / 1000.0]
        });
        let error = (a[1] + b[1]).sqrt();
        let (t, skew) = ((a[0] - b[0]) / error, (a[2] - b[2]) / error.powi(3));
        (t + skew * t * t / 3.0 + skew * skew * t.powi(3) / 27.0 + skew / 6.0).abs()
    };
    let splits: Vec<u32> = (0..1 << 20).filter(|chosen: &u32| chosen.count_ones() == 10).collect();
    let observed = distance(0x3ff) - 1e-12;
    let exact = splits.iter().filter(|&&chosen| distance(chosen) >= observed).count() as f64 / splits.len() as f64;
    let study = study(std::slice::from_ref(&dice), &[("g", repeated(&[("a", 10), ("b", 10)]))]);
    let analysis = analyse(&study, &AnalysisOptions { resamples: 20_000, ..Default::default() });
    assert_near(disparity(&analysis).test.unwrap().p.unwrap(), exact, 4.0 * (exact / 20_000.0).sqrt());
}

#[test]
fn a_closed_gap_is_traced_to_the_group_that_moved() {
    let methods = [[0.7, 0.85], [0.84, 0.85], [0.7, 0.71], [0.78, 0.79], [0.6, 0.85], [0.72, 0.87]];
    let analysis = analyse(&two_groups(100, &methods), &AnalysisOptions::default());
    let stories: Vec<_> =
        analysis.attributes[0].method_changes.iter().map(|c| c.gap.as_ref().unwrap().story.unwrap()).collect();
    use GapStory::*;
    assert_eq!(stories, [WorstImproved, BestWorsened, WorstImprovedAndBestWorsened, Widened, NoClearChange]);
    assert!(sentence(&analysis).starts_with("There is a gap by g: cup Dice is worse for “a” than for “b” by 0.2"));
    let sentences = AnalysisReport::from(analysis).method_verdicts;
    let expected = [
        "narrowed as the worst group got better (cup -0.1",
        "narrowed as the best group got worse",
        "and the best got worse",
        "widened (cup +0.",
        "shows no clear change",
    ];
    assert_eq!(sentences.len(), expected.len());
    for ((found, expected), method) in sentences.iter().map(|of| &of.sentence).zip(expected).zip(1..) {
        assert!(
            found.starts_with(&format!("From m0 to m{method}, the Dice gap")) && found.contains(expected),
            "{found}"
        );
    }
}

/// Two large groups whose gap the second method closes, and three patients whom it fails.
fn with_a_tiny_group() -> Study {
    let groups = repeated(&[("a", 60), ("b", 60), ("rare", 3)]);
    let method = |means: [f64; 3], step: usize| (0..123).map(|case| means[case / 60] + noise(case * step)).collect();
    study(&[method([0.7, 0.85, 0.8], 1), method([0.85, 0.85, 0.3], 2)], &[("g", groups)])
}

#[test]
fn a_tiny_group_does_not_silence_the_comparison_of_the_large_ones() {
    let report = AnalysisReport::from(analyse(&with_a_tiny_group(), &AnalysisOptions::default()));
    let gap = report.analysis.attributes[0].method_changes[0].gap.as_ref().unwrap();
    assert_eq!((gap.story, &gap.too_small[..]), (Some(GapStory::WorstImproved), &[2][..]));
    assert_near(gap.change.value, -0.15, 0.005);
    assert!(report.method_verdicts[0].sentence.ends_with("Not compared, for too few patients: “rare”."));

    let small = AnalysisReport::from(analyse(&two_groups(4, &[[0.7, 0.9], [0.9, 0.9]]), &AnalysisOptions::default()));
    assert!(small.method_verdicts[0].sentence.contains("too few cases"));
}

#[test]
fn groups_can_be_merged_or_left_out() {
    let study = with_a_tiny_group();
    let chosen = |groups: &[&str]| {
        vec![ChosenGroups { column: "G".into(), groups: groups.iter().map(ToString::to_string).collect() }]
    };
    let counts = |analysis: &Analysis| {
        analysis.attributes[0].groups.iter().map(|of| format!("{} {}", of.group, of.cases)).collect::<Vec<_>>()
    };
    let merged = analyse(&study, &AnalysisOptions { merged_groups: chosen(&["Rare", "b"]), ..Default::default() });
    assert_eq!(counts(&merged), ["a 60", "b + rare 63"]);

    let without = analyse(&study, &AnalysisOptions { left_out_groups: chosen(&["rare"]), ..Default::default() });
    assert_eq!(counts(&without), ["a 60", "b 60"]);
    assert_eq!(without.attributes[0].scores[1].overall, merged.attributes[0].scores[1].overall);
    assert!(
        AnalysisReport::from(without).to_string().contains("Left out by choice, and counted in Overall only: “rare”.")
    );
}

#[test]
fn a_report_speaks_only_of_what_is_in_its_means() {
    let mut dice: Vec<f64> = (0..30).map(|case| 0.8 + noise(case)).collect();
    dice[..4].fill(f64::NAN);
    let report = AnalysisReport::from(analyse(
        &study(&[dice], &[("g", repeated(&[("a", 19), ("b", 11)]))]),
        &AnalysisOptions::default(),
    ));
    let text = report.to_string();
    assert!(
        ["n = 26", "n = 15", "n = 11"].iter().all(|count| text.contains(count)) && !text.contains("n = 19"),
        "{text}"
    );
    assert!(!report.methods_paragraph.contains("HD95") && !report.methods_paragraph.contains("istance"));
}

#[test]
fn equal_scores_give_finite_numbers_and_failing_everyone_is_no_all_clear() {
    for (value, verdict) in
        [(1.0, Verdict::NoneFound), (0.1, Verdict::NoneFound), (0.01, Verdict::AllFailed), (0.0, Verdict::AllFailed)]
    {
        let study = study(&vec![vec![value; 90]; 2], &[("g", repeated(&[("a", 40), ("b", 50)]))]);
        let analysis = analyse(&study, &AnalysisOptions::default());
        assert_eq!(disparity(&analysis).test.unwrap().verdict, verdict);
        assert_eq!(sentence(&analysis).contains("every group fails"), verdict == Verdict::AllFailed);
        assert!(!format!("{analysis:?}").contains("NaN"));
    }
}

#[test]
fn a_group_that_fails_every_time_is_a_gap() {
    let dice = (0..112).map(|case| if case < 12 { 0.0 } else { 0.9 + noise(case) }).collect();
    let analysis = analyse(&study(&[dice], &[("g", repeated(&[("a", 12), ("b", 100)]))]), &AnalysisOptions::default());
    assert_eq!(disparity(&analysis).test.unwrap().verdict, Verdict::Gap);
}

#[test]
fn cases_come_worst_first() {
    let study = study(&[vec![0.9, 0.0, f64::NAN, 0.8, 0.1]], &[("g", vec!["a", "a", "a", "a", "b"])]);
    let analyser = Analyser::new(&study, &AnalysisOptions::default()).unwrap();
    let query = CaseQuery {
        part: 1,
        group: Some(0),
        method: "m0".into(),
        structure: "cup".into(),
        metric: Metric::Dice,
        within: Vec::new(),
    };
    let cases = case_list::select(&analyser, &query, None).unwrap().cases;
    let captions: Vec<&str> = cases.iter().map(|case| case.caption.as_str()).collect();
    assert_eq!(captions, ["Dice 0.0000, missed", "Dice 0.8000", "Dice 0.9000"]);
    assert_near(analyser.score_chart(&query).unwrap().percentiles[0].unwrap()[1], 0.4, 1e-12);
}

#[test]
fn bland_altman_limits_match_arithmetic() {
    let mut study = study::<&str>(&[vec![0.9; 4]], &[]);
    edit(&mut study, |index, _, measures| {
        (measures.truth_vertical_cdr, measures.pred_vertical_cdr) = (Some(0.5), [0.5, 0.6, 0.7].get(index).copied());
    });
    let metric = Metric::VerticalCdrError;
    let query =
        CaseQuery { part: 0, group: None, method: "m0".into(), structure: "cup".into(), metric, within: Vec::new() };
    let agreement = Analyser::new(&study, &AnalysisOptions::default()).unwrap().agreement(&query).unwrap().unwrap();
    assert_near(agreement.limits.high, 0.1 + 1.96 * 0.1, 1e-12);
    assert_eq!((agreement.case_count, agreement.without_ratio), (3, 1));
}

#[test]
fn bad_choices_are_named() {
    let study = two_groups(3, &[[0.8, 0.8]]);
    let error = |options| Analyser::new(&study, &options).err().unwrap().to_string();
    let by_sex = AnalysisOptions { attributes: Some(vec![vec!["sex".into()]]), ..Default::default() };
    assert_eq!(error(by_sex), "the case table has no column \"sex\". Choose from: g");
    assert!(error(AnalysisOptions { metrics: vec![Metric::Hd95], ..Default::default() }).contains("no HD95"));
    assert!(error(AnalysisOptions { resamples: 5, ..Default::default() }).contains("200 to 20000"));
}
