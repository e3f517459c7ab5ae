//! The section that leads a report: the findings, the overall scores, and the map of gaps.

use super::with_rows;
use crate::fairness::cases::CaseQuery;
use crate::fairness::results::{Analysis, GroupedScores, Verdict, WeakSpot};
use crate::report::document::{ReportBlock, ReportCell, ReportColumn, ReportSection, ReportTable};
use crate::report::findings::{Finding, findings};
use crate::report::gap_map::{GapCell, GapMap, GapRow};
use crate::report::numbers::{self, NO_VALUE, capitalised, metric_name};
use crate::report::{explanations, verdicts};
use crate::text::listed;

/// With more structures than this, the overall scores are their mean and the worst of them.
const MAX_OVERALL_STRUCTURES: usize = 4;

/// Its map and its table of weak spots have at most `max_rows`.
pub(super) fn section(analysis: &Analysis, max_rows: usize) -> Option<ReportSection> {
    let sentences = findings(analysis).iter().map(Finding::paragraph).chain(not_compared(analysis)).collect();
    let tables = with_rows([
        with_intervals_in_text(overall_scores(analysis)),
        map_table(analysis, max_rows),
        weak_spots(analysis, max_rows),
    ]);
    (!tables.is_empty()).then(|| ReportSection { title: "Overview".into(), sentences, tables })
}

/// Not every format has small print.
fn with_intervals_in_text(mut table: ReportTable) -> ReportTable {
    for cell in table.blocks.iter_mut().flat_map(|block| &mut block.rows).flatten() {
        if let Some(interval) = cell.asides.pop() {
            cell.text += &format!(" ({interval})");
            table.note = "With 95% intervals.".into();
        }
    }
    table
}

pub fn not_compared(analysis: &Analysis) -> Option<String> {
    let columns = &analysis.overview.other_columns;
    (!columns.is_empty()).then(|| format!("Not compared: {}.", listed(columns)))
}

/// Each method's score over all cases, in the first metric.
pub fn overall_scores(analysis: &Analysis) -> ReportTable {
    let overview = &analysis.overview;
    let metric = overview.options.metrics[0];
    let all = || analysis.overall.scores.iter().filter(|scores| scores.metric == metric);
    let is_many = overview.structures.len() > MAX_OVERALL_STRUCTURES;
    let leading: Vec<&GroupedScores> =
        if is_many { analysis.over_structures.iter().collect() } else { all().collect() };
    let cell = |scores: &GroupedScores, name: &str| {
        let Some(mean) = scores.groups[0].mean else { return NO_VALUE.into() };
        ReportCell {
            asides: Vec::from_iter(mean.interval.map(|limits| numbers::short_interval(metric, limits))),
            cases: Some(CaseQuery::of(0, None, scores)),
            ..format!("{name}{}", numbers::value(metric, mean.value)).into()
        }
    };
    let block = |method: &String| {
        let mut cells: Vec<_> =
            leading.iter().filter(|of| of.method == *method).map(|scores| cell(scores, "")).collect();
        let scored = all().filter(|of| of.method == *method).filter_map(|of| Some((of, metric.merit(of.overall?))));
        let worst = scored.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(of, _)| cell(of, &format!("{}: ", of.structure)));
        cells.extend(is_many.then(|| worst.unwrap_or(NO_VALUE.into())));
        (!cells.is_empty()).then(|| ReportBlock { label: method.clone(), rows: vec![cells] })
    };
    let names = leading.iter().step_by(overview.methods.len()).map(|scores| capitalised(&scores.structure));
    ReportTable {
        title: format!("Overall {}", metric_name(metric, overview.unit)),
        label_heading: "Method".into(),
        columns: names
            .chain(is_many.then(|| "Worst structure".into()))
            .map(|name| ReportColumn::numbers([name]))
            .collect(),
        blocks: overview.methods.iter().filter_map(block).collect(),
        note: String::new(),
    }
}

fn map_table(analysis: &Analysis, max_rows: usize) -> ReportTable {
    let GapMap { title, attributes, rows } = GapMap::new(analysis, None);
    let cell = |cell: &Option<GapCell>| {
        let Some(GapCell { text, verdict, .. }) = cell else { return NO_VALUE.into() };
        let is_unclear = !matches!(verdict, None | Some(Verdict::Gap | Verdict::NoneFound));
        ReportCell {
            bold: *verdict == Some(Verdict::Gap),
            ..format!("{}{text}", if is_unclear { "?" } else { "" }).into()
        }
    };
    let block =
        |row: &GapRow| ReportBlock { label: row.label.clone(), rows: vec![row.cells.iter().map(cell).collect()] };
    let mut note = String::from("The best group's mean minus the worst's");
    note += if analysis.overview.methods.len() > 1 { ", for the method whose gap is the clearest." } else { "." };
    if analysis.overview.options.resamples > 0 {
        note += " Gaps that were found are in bold, and “?” marks those that the data cannot settle.";
    }
    if rows.len() > max_rows {
        note += &format!(" These are the {max_rows} of {} structures with the clearest gaps.", rows.len());
    }
    ReportTable {
        title,
        label_heading: "Structure".into(),
        blocks: rows.iter().filter(|_| !attributes.is_empty()).take(max_rows).map(block).collect(),
        columns: attributes.into_iter().map(|name| ReportColumn::numbers([name])).collect(),
        note,
    }
}

pub fn weak_spots(analysis: &Analysis, max_rows: usize) -> ReportTable {
    let overview = &analysis.overview;
    let mut columns = ["Score", "Method"].map(ReportColumn::words).to_vec();
    columns.extend(["Patients", "Mean", "Against the rest", "Corrected p"].map(|name| ReportColumn::numbers([name])));
    let block = |spot: &WeakSpot| {
        let cells = vec![
            verdicts::subject(&spot.structure, spot.metric).into(),
            spot.method.as_str().into(),
            spot.patients.to_string().into(),
            ReportCell { cases: Some(CaseQuery::of_weak_spot(spot)), ..numbers::value(spot.metric, spot.mean).into() },
            numbers::signed(spot.metric, spot.difference).into(),
            numbers::p_value(spot.adjusted_p).into(),
        ];
        ReportBlock { label: explanations::whose(spot), rows: vec![cells] }
    };
    let count = analysis.weak_spots.len();
    let extent =
        if count > max_rows { format!("The strongest {max_rows} of {count}") } else { "The strongest first".into() };
    ReportTable {
        title: format!("Weak spots in {}", metric_name(overview.options.metrics[0], overview.unit)),
        label_heading: "Cases".into(),
        columns,
        blocks: analysis.weak_spots.iter().take(max_rows).map(block).collect(),
        note: format!("{extent}. {}", explanations::SELECTION_CAVEAT),
    }
}
