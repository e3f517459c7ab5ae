//! Applies the rules to each table, and gathers what they say into a report.

use std::collections::HashMap;

use super::breakdown::{self, GroupSizes};
use super::cohort::CohortMeans;
use super::heading::Statistic;
use super::report::{CheckReport, CheckRule, CheckVerdict, CheckedTable, PublishedScore};
use super::rules::{self, TableRemarks};
use super::scores::{Cases, Score, TableScores};
use super::table::PrintedTable;
use super::vocabulary::{DATA_SETS, is_one_of, mentions};
use super::{CheckError, MAX_CELLS, MAX_INPUT_BYTES, read};
use crate::fairness::equity::EquityFormula;

/// Tables may come from a program, and not from [`super::read_tables`].
fn is_within_limits(tables: &[PrintedTable]) -> bool {
    // Section headings gain a column when they are read.
    let cells: usize = tables.iter().map(|table| table.rows.len().saturating_mul(table.columns.len())).sum();
    let bytes: usize = tables.iter().flat_map(|table| table.rows.iter().flatten()).map(|cell| cell.text.len()).sum();
    cells <= 2 * MAX_CELLS && bytes <= 4 * MAX_INPUT_BYTES
}

/// `Table 2` where the caption says so. No two are alike.
fn titles(tables: &[PrintedTable]) -> Vec<String> {
    let printed: Vec<_> = tables.iter().map(|table| read::table_title(&table.caption)).collect();
    let unnamed = if printed.iter().any(Option::is_some) { "Untitled table" } else { "Table" };
    let mut uses = HashMap::new();
    let title = |(number, printed): (usize, Option<String>)| {
        let title = printed.unwrap_or_else(|| format!("{unnamed} {number}"));
        match *uses.entry(title.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => title,
            part => format!("{title} (part {part})"),
        }
    };
    (1..).zip(printed).map(title).collect()
}

fn published_score(score: &Score, recomputed: Option<f64>, remarks: &TableRemarks) -> Option<PublishedScore> {
    let subject = &score.subject;
    let is_group = subject.cases != Cases::Overall && subject.quantity.statistic != Statistic::EquityScaled;
    Some(PublishedScore {
        cell: score.place,
        block: subject.series.block.clone(),
        method: subject.series.method.clone(),
        attribute: subject.attribute.clone(),
        group: is_group.then(|| subject.cases.name().to_owned()),
        metric: subject.quantity.name(),
        value: score.value?.exact,
        recomputed,
        difference: recomputed.zip(score.value).map(|(mean, value)| value.format_difference(mean)),
        checked: remarks.checked.contains(&score.place),
    })
}

struct Outcome {
    remarks: TableRemarks,
    table: CheckedTable,
    /// Those that fit equally well. `None` without equity-scaled scores.
    formulas: Option<Vec<EquityFormula>>,
    sizes_used: Vec<usize>,
}

fn check_table(
    table: &PrintedTable,
    sizes: &[GroupSizes],
    cohort: Option<&CohortMeans>,
    mut remarks: TableRemarks,
) -> Outcome {
    let read = TableScores::read(table);
    let sizes: Vec<_> =
        sizes.iter().enumerate().filter(|(_, it)| it.table.is_none_or(|at| at == remarks.table)).collect();
    let omits_absent = mentions(&table.caption, "absent");
    let breakdowns = breakdown::breakdowns(&read, &sizes, omits_absent);
    let are_means = !mentions(&table.caption, "median|medians") || mentions(&table.caption, "mean|means|average");
    let heads_data_sets = |column| table.headings(column).iter().any(|text| is_one_of(text, DATA_SETS));
    let blocks_share_cases = !omits_absent && !(0..table.columns.len()).any(heads_data_sets);

    let is_read = rules::reading::check(table, &read, &mut remarks);
    let formulas = rules::equity::check(&read.scores, &breakdowns, &mut remarks);
    let standings = rules::overall::check(&breakdowns, are_means, &mut remarks);
    if are_means {
        rules::share::check(&breakdowns, &standings, blocks_share_cases, &mut remarks);
    } else {
        remarks.skip(CheckRule::GroupShare, "The caption speaks of medians, which say nothing of the groups' shares.");
    }
    rules::dice_iou::check(&read.scores, &mut remarks);
    rules::bold::check(table, &read.scores, &mut remarks);

    let recomputed = cohort.map(|cohort| rules::recomputed::check(table, &read.scores, cohort, &mut remarks));
    let recomputed = recomputed.unwrap_or_default();

    let verdict = match () {
        () if !is_read => CheckVerdict::NotUnderstood,
        () if !remarks.findings.is_empty() => CheckVerdict::Findings,
        () if remarks.checked.is_empty() => CheckVerdict::NothingToCheck,
        () => CheckVerdict::Consistent,
    };
    let table = CheckedTable {
        title: remarks.title.clone(),
        verdict,
        es_formula: formulas.as_ref().and_then(|formulas| formulas.first().copied()),
        scores: read
            .scores
            .iter()
            .filter_map(|score| published_score(score, recomputed.get(&score.place).copied(), &remarks))
            .collect(),
    };
    let sizes_used = breakdowns.iter().filter_map(|breakdown| breakdown.given_sizes).collect();
    Outcome { remarks, table, formulas, sizes_used }
}

/// Applies every rule to every table. The rule `recomputed` needs a cohort.
pub fn check_tables(
    tables: &[PrintedTable],
    sizes: &[GroupSizes],
    cohort: Option<&CohortMeans>,
) -> Result<CheckReport, CheckError> {
    if tables.is_empty() {
        return Err(CheckError::NoTable);
    } else if !is_within_limits(tables) {
        return Err(CheckError::TooLarge);
    }
    let ledgers =
        (0..).zip(titles(tables)).map(|(table, title)| TableRemarks { table, title, ..TableRemarks::default() });
    let outcomes: Vec<_> =
        tables.iter().zip(ledgers).map(|(table, remarks)| check_table(table, sizes, cohort, remarks)).collect();
    let is_used = |index: &usize| outcomes.iter().any(|outcome| outcome.sizes_used.contains(index));

    let fitting: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.formulas.as_ref()).collect();
    let fits_all = |formula: &EquityFormula| !fitting.is_empty() && fitting.iter().all(|it| it.contains(formula));
    let mut report = CheckReport {
        verdict: CheckVerdict::Consistent,
        summary: String::new(),
        es_formula: EquityFormula::ALL.into_iter().find(fits_all),
        findings: Vec::new(),
        notes: Vec::new(),
        passed: Vec::new(),
        unchecked: Vec::new(),
        tables: Vec::new(),
        unused_sizes: (0..sizes.len()).filter(|index| !is_used(index)).map(|index| index as u32).collect(),
        review: String::new(),
    };
    for Outcome { remarks, table, .. } in outcomes {
        report.findings.extend(remarks.findings);
        report.notes.extend(remarks.notes);
        report.passed.extend(remarks.passed);
        report.unchecked.extend(remarks.unchecked);
        report.tables.push(table);
    }
    let any = |verdict| report.tables.iter().any(|table| table.verdict == verdict);
    report.verdict = match () {
        () if !report.findings.is_empty() => CheckVerdict::Findings,
        () if any(CheckVerdict::NotUnderstood) => CheckVerdict::NotUnderstood,
        () if any(CheckVerdict::Consistent) => CheckVerdict::Consistent,
        () => CheckVerdict::NothingToCheck,
    };
    report.summary = report.summary_text();
    report.review = report.review_text();
    Ok(report)
}
