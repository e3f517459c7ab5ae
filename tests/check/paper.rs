//! What interval arithmetic, done apart from this code, finds in the four tables of FairDiff's supplement.

use segfair::internal::check::{CheckReport, CheckRule, EXAMPLE, PrintedTable, check_tables, read_tables};
use segfair::internal::fairness::equity::EquityFormula;

use crate::{check, check_sized, rules_found, support};

const BOLD: [&str; 11] = [
    "Table 1, Cup, SAMed+FairSeg: White Dice 0.8672 is bold, but SAMed+ADV has a higher one, 0.8708.",
    "Table 1, Cup, SAMed+GroupDRO: ES-Dice 0.8634 is bold, but SAMed+ADV has a higher one, 0.8640.",
    "Table 1, Cup, SAMed+GroupDRO: White IoU 0.7842 is bold, but SAMed+ADV has a higher one, 0.7846.",
    "Table 1, Rim, Ours: Dice 0.8311 is bold, but SAMed+FairSeg has a higher one, 0.8323.",
    "Table 1, Rim, Ours: IoU 0.7242 is bold, but SAMed+FairSeg has a higher one, 0.7260.",
    "Table 1, Rim, SAMed+GroupDRO: White Dice 0.8454 is bold, but SAMed+FairSeg has a higher one, 0.8473.",
    "Table 2, Rim, SAMed+FairSeg: Dice 0.8318 is bold, but SAMed+GroupDRO has a higher one, 0.8320.",
    "Table 2, Rim, SAMed+FairSeg: Male Dice 0.8338 is bold, but SAMed+GroupDRO has a higher one, 0.8353.",
    "Table 2, Rim, SAMed+FairSeg: Male IoU 0.7274 is bold, but SAMed+GroupDRO has a higher one, 0.7292.",
    "Table 3, Cup, Ours: ES-Dice 0.8518 is bold, but SAMed+GroupDRO has a higher one, 0.8530.",
    "Table 4, Cup, Ours: Hispanic IoU 0.7889 is bold, but SAMed+FairSeg has a higher one, 0.7904.",
];

fn sentences(report: &CheckReport, rule: CheckRule) -> Vec<String> {
    let findings = report.findings.iter().filter(|finding| finding.rule == rule);
    let mut sentences: Vec<_> = findings.map(|finding| format!("{}: {}", finding.place, finding.sentence)).collect();
    sentences.sort();
    sentences
}

fn assert_is_the_papers(report: &CheckReport) {
    assert_eq!(report.es_formula, Some(EquityFormula::Sd));
    let fits: Vec<_> = report.passed.iter().filter(|pass| pass.rule == CheckRule::EsFormula).collect();
    assert_eq!(fits.iter().filter(|pass| pass.sentence.contains("fits all 20 equity-scaled scores")).count(), 4);
    let fitted = |lead: &str| -> u32 {
        let count = |text: &str| text.split_once(lead)?.1.split([' ', '.']).next()?.parse::<u32>().ok();
        fits.iter().map(|pass| count(&pass.sentence).unwrap()).sum()
    };
    assert_eq!((fitted("sum fits "), fitted("population-sd fits ")), (1, 2));

    let out_of_range = sentences(report, CheckRule::OverallRange);
    let rows = ["Table 2, Cup", "Table 4, Cup", "Table 4, Rim"];
    let expected = rows.iter().flat_map(|row| ["Dice", "IoU"].map(|it| format!("{row}, SAMed+FairSeg: Overall {it}")));
    assert!(out_of_range.iter().zip(expected).all(|(found, start)| found.starts_with(&start)), "{out_of_range:#?}");
    assert_eq!(out_of_range.len(), 6);
    assert_eq!(sentences(report, CheckRule::Bold), BOLD);
    let [flip] = &sentences(report, CheckRule::GroupShare)[..] else { panic!("{}", report.to_text()) };
    assert!(flip.starts_with("Table 4: ") && flip.contains("for Ours, but 0.8"), "{flip}");
    assert_eq!(report.findings.len(), 18);
    assert!(
        report
            .notes
            .iter()
            .any(|note| note.table == 1 && note.sentence.contains("Male share") && note.sentence.contains("0.58"))
    );
    assert!(report.tables.iter().flat_map(|table| &table.scores).all(|score| score.checked));
}

#[test]
fn the_example_gives_the_papers_findings() {
    assert_is_the_papers(&check(EXAMPLE));
}

#[test]
#[ignore = "needs SEGFAIR_DATA"]
fn the_supplement_gives_the_same_findings_from_the_same_figures() {
    let report = check(std::fs::read(support::data("../paper/fairdiff-supplement.md")).unwrap());
    assert_is_the_papers(&report);
    let figures = |report: &CheckReport| {
        let scores = report.tables.iter().flat_map(|table| table.scores.iter().map(|it| (&table.title, it)));
        let lines = scores
            .map(|(title, it)| format!("{title} {} {} {:?} {} {}", it.block, it.method, it.group, it.metric, it.value));
        lines.collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(figures(&report), figures(&check(EXAMPLE)));
    assert_eq!(figures(&report).len(), 360);
}

#[test]
fn cases_of_unknown_ethnicity_can_explain_table_4s_ranges() {
    let report = check_sized(EXAMPLE, &["Hispanic=90,Non-Hispanic=1803,unknown=107"]);
    let tables: Vec<_> =
        report.findings.iter().filter(|it| it.rule == CheckRule::OverallRange).map(|it| it.table).collect();
    assert_eq!(tables, [1, 1]);
}

#[test]
fn a_spreadsheet_that_drops_trailing_zeros_changes_nothing() {
    let mut tables: Vec<PrintedTable> = read_tables(EXAMPLE.as_bytes()).unwrap();
    for cell in tables.iter_mut().flat_map(|table| table.rows.iter_mut().flatten()) {
        cell.text = cell.text.parse::<f64>().map_or(cell.text.clone(), |number| number.to_string());
    }
    let report = check_tables(&tables, &[], None).unwrap();
    assert_eq!(rules_found(&report), rules_found(&check(EXAMPLE)));
    assert_eq!(sentences(&report, CheckRule::Bold), BOLD);
}
