//! Rows and columns that add up the others hold no scores.

use segfair::internal::check::CheckRule::{OverallRange, ScoreRange};
use segfair::internal::check::{CheckReport, CheckVerdict};

use crate::{check, rules_found};

/// Each score with what it is of, wherever it stands.
fn scores(report: &CheckReport) -> Vec<String> {
    let scores = report.tables.iter().flat_map(|table| &table.scores);
    scores.map(|it| format!("{} | {} | {:?} | {} | {}", it.block, it.method, it.group, it.metric, it.value)).collect()
}

#[track_caller]
fn assert_sums_change_nothing(with_sums: &str, without: &str) {
    let (found, expected) = (check(with_sums), check(without));
    assert_eq!(scores(&found), scores(&expected), "{with_sums}");
    assert_eq!((found.verdict, expected.verdict), (CheckVerdict::Consistent, CheckVerdict::Consistent), "{with_sums}");
    assert!(found.unchecked.iter().any(|remark| remark.sentence.contains("as the sum of other")), "{with_sums}");
}

#[test]
fn sums_are_left_out() {
    // The sums stand in braces.
    let tables = [
        "Method,Dice,IoU\nA,0.81,0.70\nB,0.82,0.71{\nTotal,1.63,1.41}",
        "Method,Dice,IoU\nA,0.81,0.70\nB,0.82,0.71{\n,1.6300000000000001,1.41}",
        "Method,Dice,IoU\n{Σ,1.63,1.41\n}A,0.81,0.70\nB,0.82,0.71",
        "Method,Dice,IoU\nA,0.81,0.70\nB,0.82,0.71\nAverage,0.815,0.705{\nGesamt,1.63,1.41}",
        "Group,Dice\nOverall,0.82\nMale,0.81\nFemale,0.83{\nTotal,1.64}",
        "Method,Dice,Male Dice,Female Dice\nn,100,50,50\nA,0.82,0.81,0.83\nB,0.72,0.71,0.73{\nTotal,1.54,1.52,1.56}",
        "Table 1. Dice\nMethod,Overall,Male,Female{,Total}\nA,0.82,0.81,0.83{,1.64}",
        // Summed before rounding: 81.04 + 82.04.
        ",Dice,IoU\nA,81.0,70.0\nB,82.0,71.0{\nGrand Total,163.1,141.0}",
        "|Method|Dice|\n|A|0.31|\n|B|**0.42**|{\n|**Sum**|**0.73**|}",
        "Group,n,Dice\nOverall,110,0.821\nMale,50,0.810\nFemale,60,0.830{\nTOTAL:,220,2.461}",
        "Structure,Method,Dice,IoU\nCup,A,0.8,0.7\n,B,0.7,0.6{\n,Subtotal,1.5,1.3}\nRim,A,0.9,0.9\n,B,0.6,0.5{\n,Subtotal,1.5,1.4\nTotal,,3.0,2.7}",
        "Dataset Method Dice IoU\nX A 0.81 0.70\nB 0.82 0.71\nY A 0.61 0.50\nB 0.62 0.51{\nTotal 2.86 2.42}",
    ];
    for table in tables {
        let without: String = table.split(['{', '}']).step_by(2).collect();
        assert_sums_change_nothing(&table.replace(['{', '}'], ""), &without);
    }
}

#[test]
fn a_sum_of_percentages_may_have_its_thousands_grouped() {
    let table =
        format!("Method\tDice\tIoU\n{}", String::from_iter((1..=20).map(|at| format!("Net {at}\t80.5\t70.5\n"))));
    assert_sums_change_nothing(&format!("{table}Total\t1,610.0\t1,410.0"), &table);
}

#[test]
fn a_column_adds_up_those_of_its_own_metric() {
    assert_sums_change_nothing(
        "Method,Male Dice,Male IoU,Female Dice,Female IoU,Total Dice,Total IoU\nA,0.81,0.70,0.82,0.71,1.63,1.41",
        "Method,Male Dice,Male IoU,Female Dice,Female IoU\nA,0.81,0.70,0.82,0.71",
    );
}

#[test]
fn a_total_that_is_no_sum_is_still_the_overall_mean() {
    let table = |total: &str| check(format!("Group,n,Dice\nMale,50,0.810\nFemale,50,0.830\nTotal,100,{total}"));
    assert_eq!(table("0.820").summary, "No findings; 3 of 3 scores checked.");
    assert_eq!(rules_found(&table("0.850")), [OverallRange]);
    assert_eq!(rules_found(&table("1.740")), [ScoreRange, OverallRange]);
    // Within rounding, 0.1 is the sum of 0.1 and 0.1 as well as their mean.
    assert_eq!(scores(&check("Group,Dice\nMale,0.1\nFemale,0.1\nTotal,0.1")).len(), 3);
}
