//! Each rule on tables small enough to work out on paper.

use segfair::internal::check::CheckRule::{Bold, DiceIou, EsFormula, GroupShare, OverallRange, ScoreRange};
use segfair::internal::check::{CellPlace, CheckVerdict, ColumnKind, check_tables, read_tables};
use segfair::internal::fairness::equity::EquityFormula;

use crate::{check, check_sized, rules_found};

const TWO_GROUPS: &str = "Method,Dice,Male Dice,Female Dice\n";

#[test]
fn each_formula_is_named() {
    for (scaled, formula) in
        [("0.7009", EquityFormula::Sd), ("0.6667", EquityFormula::Sum), ("0.7273", EquityFormula::PopulationSd)]
    {
        let report = check(format!("Method,ES-Dice,Dice,Male Dice,Female Dice\nA,{scaled},0.8000,0.9000,0.7000"));
        assert_eq!((report.es_formula, report.verdict), (Some(formula), CheckVerdict::Consistent));
    }
}

#[test]
fn a_cell_off_the_tables_formula_is_found_and_a_table_off_all_of_them_once() {
    let table = |scaled: [&str; 3]| {
        let rows =
            ["A", "B", "C"].iter().zip(scaled).map(|(method, it)| format!("{method},{it},0.8000,0.9000,0.7000\n"));
        check(format!("Method,ES-Dice,Dice,Male Dice,Female Dice\n{}", rows.collect::<String>()))
    };
    let report = table(["0.7009", "0.6667", "0.7009"]);
    assert_eq!(
        (rules_found(&report), &report.findings[0].cells),
        (vec![EsFormula], &vec![CellPlace { row: 2, column: 1 }])
    );
    // 0.8 / (1 + 0.2 / sqrt 2) = 0.70088, and rounding the inputs moves it by 0.00009 at most.
    assert_eq!(rules_found(&table(["0.7009", "0.7010", "0.7008"])), []);
    assert_eq!(rules_found(&table(["0.7009", "0.7009", "0.7011"])), [EsFormula]);
    assert_eq!(rules_found(&table(["0.7009", "0.7009", "0.7007"])), [EsFormula]);
    let report = table(["0.7500", "0.7500", "0.7500"]);
    assert_eq!((rules_found(&report), report.es_formula), (vec![EsFormula], None));
}

#[test]
fn iou_lies_between_its_bounds() {
    // 0.9061 / (2 - 0.9061) = 0.82832.
    for (iou, is_possible) in
        [("0.9082", false), ("0.9062", true), ("0.8283", true), ("0.8281", false), ("0.83", true), ("85.1", true)]
    {
        let report = check(format!("Method\tDSC\tJaccard\nA\t0.9061\t{iou}"));
        assert_eq!(rules_found(&report), if is_possible { vec![] } else { vec![DiceIou] }, "{iou}");
    }
}

#[test]
fn overall_outside_its_groups_is_a_question_that_ungrouped_cases_can_answer() {
    let table = format!("{TWO_GROUPS}A,0.8000,0.8100,0.8300");
    assert_eq!(rules_found(&check(&table)), [OverallRange]);
    assert_eq!(rules_found(&check_sized(&table, &["Male=50,Female=50"])), [OverallRange]);
    // One case would need 101 * 0.8 - 82 = -1.2, and ten 0.6.
    let report = check_sized(&table, &["Male=50,Female=50,unknown=1"]);
    assert!(report.findings[0].arithmetic[1].contains("would need a mean of -1.21"), "{}", report.to_text());
    let report = check_sized(&table, &["male=50,FEMALE=50,unknown=10"]);
    assert!(
        report.findings.is_empty() && report.notes[0].arithmetic[0].contains("0.59895 to 0.60105"),
        "{}",
        report.to_text()
    );
    assert_eq!(rules_found(&check(format!("{TWO_GROUPS}A,0.8099,0.8100,0.8300"))), []);
}

#[test]
fn sizes_are_taken_from_the_table() {
    let tables = [
        "Method,Overall Dice (n=110),Male Dice (n = 50),Female Dice (n=50)\nA,0.8000,0.8100,0.8300",
        "Group,n,Dice\nOverall,110,0.8000\nMale,50,0.8100\nFemale,50,0.8300",
        "Group,Cases,Dice\nMale,500,0.8100\nFemale,500,0.8300\nUnknown,100,0.6000\nAll,\"1,100\",0.8000",
        "Method,Dice,Male Dice,Female Dice\nn,110,50,50\nA,0.8000,0.8100,0.8300",
    ];
    for table in tables {
        assert_eq!(check(table).verdict, CheckVerdict::Consistent, "{table}");
        assert_eq!(
            rules_found(&check(table.replace("110", "100").replace("0.6000", "0.9000"))),
            [OverallRange],
            "{table}"
        );
    }
}

#[test]
fn a_flip_of_the_larger_group_is_one_finding_and_a_drift_is_a_note() {
    let table = |overall: &str| {
        format!("{TWO_GROUPS}A,0.8200,0.8000,0.9000\nB,0.7200,0.7000,0.8000\nC,{overall},0.6000,0.7000")
    };
    let report = check(table("0.6800"));
    assert_eq!(rules_found(&report), [GroupShare]);
    assert!(report.findings[0].sentence.contains("is 0.20 for C, but 0.80 for A and B"), "{}", report.to_text());
    let report = check(table("0.6500"));
    assert!(report.findings.is_empty() && report.notes[0].rule == GroupShare);
    assert_eq!(rules_found(&check_sized(table("0.6200"), &["Male=80,Female=20"])), []);
    assert_eq!(rules_found(&check_sized(table("0.6200"), &["Male=20,Female=80"])), [GroupShare]);
    assert_eq!(rules_found(&check_sized(table("0.6800"), &["Male=80,Female=20,unknown=60"])), []);
}

#[test]
fn data_sets_may_differ_in_their_shares() {
    let table = "Dataset,Method,Dice,Male Dice,Female Dice\nX,A,0.8200,0.8000,0.9000\nY,A,0.8800,0.8000,0.9000";
    assert_eq!(rules_found(&check(table)), []);
    assert_eq!(rules_found(&check(table.replace("Dataset", "Structure"))), [GroupShare]);
}

#[test]
fn three_groups_give_their_shares_as_a_note() {
    let rows = "A,0.8400,0.6000,0.8000,0.9000\nB,0.6500,0.8000,0.5000,0.7000\nC,0.6900,0.6000,0.9000,0.6000\nD,0.5400,0.9000,0.5000,0.5000";
    let report = check(format!("Method,Dice,Asian Dice,Black Dice,White Dice\n{rows}"));
    assert!(report.notes[0].sentence.contains("Asian 0.10, Black 0.30 and White 0.60"), "{}", report.to_text());
}

#[test]
fn attributes_in_one_table_are_kept_apart() {
    let table = "Group,Dice\nOverall,0.80\nMale,0.85\nFemale,0.87\nAsian,0.70\nBlack,0.82\nWhite,0.90";
    let report = check(table);
    assert!(
        rules_found(&report) == [OverallRange] && report.findings[0].sentence.contains("(Male 0.85 and Female 0.87)")
    );
}

#[test]
fn a_missing_group_or_an_auc_proves_nothing() {
    assert_eq!(
        rules_found(&check("Method,ES-Dice,Dice,Asian Dice,Black Dice,White Dice\nA,0.7000,0.8000,0.8100,0.8300,–")),
        []
    );
    assert_eq!(rules_found(&check("Method,AUC,Male AUC,Female AUC\nA,0.8000,0.8100,0.8300")), []);
}

#[test]
fn bold_follows_each_columns_direction_and_allows_ties() {
    let table = "|Method|Dice|HD95 (mm)|FID↓|Gap|\n|-|-|-|-|-|\n|A|**0.8712**|**3.1**|**20.5**|**0.01**|\n|B|0.8713|4.9|31.0|0.05|";
    assert_eq!(check(table).verdict, CheckVerdict::Consistent);
    for (honest, better) in [("0.8713", "0.8714"), ("4.9", "2.9"), ("31.0", "11.0"), ("0.05", "0.002")] {
        assert_eq!(rules_found(&check(table.replace(honest, better))), [Bold], "{better}");
    }
    let significance = format!("Table 1. Bold marks p < 0.05.\n\n{}", table.replace("4.9", "2.9"));
    assert_eq!(rules_found(&check(significance)), []);
}

#[test]
fn ablations_compete_and_reference_rows_do_not() {
    let ablation =
        r"A & B & Dice \\ & & 0.80 \\ \checkmark & & 0.82 \\ & \checkmark & 0.87 \\ \checkmark & \checkmark & \bf 0.84";
    assert!(check(ablation).findings[0].sentence.contains("but B ✓ has a higher one"));
    let table = "|Method|Dice|IoU|\n|Upper bound|0.90|0.82|\n|A|0.80|0.70|\n|B|**0.82**|**0.72**|\n|Δ|+0.02|+0.05|\n|p-value|0.01|<0.001|";
    assert_eq!(check(table).verdict, CheckVerdict::Consistent);
}

#[test]
fn ruled_parts_compete_apart_but_a_ruled_last_row_does_not() {
    let table = |last: &str| format!(r"Method & Dice \\ \hline A & 0.70 \\ B & \bf 0.80 \\ \hline {last} \\");
    assert_eq!(check(table(r"C & 0.85 \\ D & \bf 0.90")).verdict, CheckVerdict::Consistent);
    assert_eq!(rules_found(&check(table(r"Ours & \bf 0.75"))), [Bold]);
}

#[test]
fn a_score_outside_its_range_is_found() {
    assert_eq!(rules_found(&check("Method,Dice\nA,0.81\nB,8.2\nC,0.83")), [ScoreRange]);
    assert_eq!(rules_found(&check("Method,Dice\nA,81.0\nB,182.5\nC,83.1")), [ScoreRange]);
}

#[test]
fn what_was_not_understood_never_passes() {
    let tables = [
        "Method,Alpha,Beta\nA,0.81,0.70\nB,0.82,0.71",
        "A 0.81 0.70\nB 0.82 0.71",
        "Method,Dice,IoU\nA,0.81,0.70\nB,0.8l,0.71",
        "Method,Dice,Dice,IoU,IoU\nA,0.81,0.80,0.70,0.69",
        "Method Dice IoU HD95\nA 0.81 0.70 3.5\nB 0.82 0.71 3.1\nC 0.71 3.3",
        "Method,Dice,IoU\nA,0.81,0.70\nTable 2. Settings\nName,Rate\nA,0.01",
    ];
    for table in tables {
        let report = check(table);
        assert_eq!(report.verdict, CheckVerdict::NotUnderstood, "{table}");
        assert!(report.summary.contains("not a pass"));
    }
}

#[test]
fn a_table_that_no_rule_applies_to_is_named_and_is_no_pass_by_itself() {
    let (idle, sound) =
        ("Table 1. Results\nMethod,Dice\nA,0.81\nB,0.82\n", "Table 2. More\nMethod,Dice,IoU\nA,0.81,0.70");
    assert_eq!(check(idle).verdict, CheckVerdict::NothingToCheck);
    assert_eq!(
        check(format!("{idle}{sound}")).summary,
        "No rule applies to Table 1. No findings; 2 of 4 scores checked."
    );
}

#[test]
fn differences_are_not_taken_for_scores() {
    let rows = "Method,Overall,Male,Female\nA,-0.02,0.01,0.03";
    assert_eq!(
        check(format!("Table 1. Change in Dice from the baseline\n{rows}")).verdict,
        CheckVerdict::NothingToCheck
    );
    assert_eq!(rules_found(&check(format!("Table 1. Dice\n{rows}"))), [ScoreRange, OverallRange]);
}

#[test]
fn corrected_roles_are_followed() {
    let mut tables = read_tables(b"Method,Alpha,Beta\nA,0.81,0.90").unwrap();
    for (role, metric) in tables[0].columns[1..].iter_mut().zip(["Dice", "IoU"]) {
        (role.kind, role.metric) = (ColumnKind::Score, metric.into());
    }
    assert_eq!(rules_found(&check_tables(&tables, &[], None).unwrap()), [DiceIou]);
}
