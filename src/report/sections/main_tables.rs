//! The table that leads a section: the methods over all cases, or by one attribute.

use super::{Cells, Tables};
use crate::fairness::results::Overview;
use crate::metrics::Metric;
use crate::report::document::{ReportCell, ReportColumn, ReportTable};
use crate::report::numbers::{self, NO_VALUE, count, metric_heading};
use crate::report::prose;

/// Makes rows from (cell, merit) pairs, with the best of each column in bold. Values that print alike tie.
fn with_best_in_bold(rows: Vec<Vec<(ReportCell, Option<f64>)>>) -> Vec<Cells> {
    let best_text = |column: usize| {
        let ranked = rows.iter().filter_map(|row| Some((&row[column].0.text, row[column].1?)));
        ranked.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| rows.len() > 1).map(|(text, _)| text.clone())
    };
    let best: Vec<Option<String>> = (0..rows.first().map_or(0, Vec::len)).map(best_text).collect();
    let mark = |((cell, _), best): ((ReportCell, _), &Option<String>)| ReportCell {
        bold: best.as_ref() == Some(&cell.text),
        ..cell
    };
    rows.into_iter().map(|row| row.into_iter().zip(&best).map(mark).collect()).collect()
}

impl Tables<'_> {
    pub(super) fn summary(&self) -> ReportTable {
        let Overview { summary, unit, .. } = self.overview;
        let is_given = |metric: &Metric| summary.iter().any(|row| row.metrics.iter().any(|of| of.metric == *metric));
        let is_usual = |metric: &Metric| {
            matches!(
                metric,
                Metric::Dice | Metric::Iou | Metric::Nsd | Metric::Hd95 | Metric::Assd | Metric::VerticalCdrError
            )
        };
        let chosen = |metric: &Metric| is_usual(metric) || self.overview.options.metrics.contains(metric);
        let metrics: Vec<Metric> = Metric::ALL.into_iter().filter(is_given).filter(chosen).collect();
        // One failure's distance dominates a mean, so distances get their median too.
        let has_median = |metric: Metric| metric.is_distance() || metric == Metric::Dice;
        let shown: Vec<(Metric, bool)> = metrics
            .iter()
            .flat_map(|&m| [(m, false), (m, true)].into_iter().take(1 + usize::from(has_median(m))))
            .collect();

        let mut columns = vec![ReportColumn::words("Method")];
        columns.extend(shown.iter().map(|&(metric, median)| {
            ReportColumn::numbers([metric_heading(metric, *unit), if median { "median" } else { "mean" }.into()])
        }));
        columns.extend(["Missed", "Invented", "Absent"].map(|name| ReportColumn::numbers([name])));
        let rows = |structure: &str| {
            let rows = summary.iter().filter(|row| row.structure == structure).map(|row| {
                let mut cells = vec![(row.method.as_str().into(), None)];
                cells.extend(shown.iter().map(|&(metric, median)| {
                    let found = row.metrics.iter().find(|of| of.metric == metric);
                    let value = found.map(|of| if median { of.median } else { of.mean });
                    let mut scores =
                        self.scores(structure, metric).filter(|scores| !median && scores.method == row.method);
                    let interval = scores.next().and_then(|scores| scores.groups[0].mean?.interval);
                    let cell = ReportCell {
                        asides: interval.map(|limits| numbers::short_interval(metric, limits)).into_iter().collect(),
                        cases: value.and_then(|_| self.query(&row.method, structure, metric, None)),
                        ..numbers::optional(metric, value).into()
                    };
                    (cell, value.map(|value| metric.merit(value)))
                }));
                cells.extend(
                    [row.empty.missed, row.empty.invented, row.empty.absent].map(|n| (n.to_string().into(), None)),
                );
                cells
            });
            with_best_in_bold(rows.collect())
        };
        let title = format!("Scores over all {}", count(self.overview.cases, "case"));
        self.table(title, columns, prose::conventions(self.overview, &metrics, false), rows)
    }

    /// The layout of the FairDiff paper's tables, with the worst group beside it.
    pub(super) fn paper(&self) -> ReportTable {
        let Overview { options, unit, .. } = self.overview;
        let metrics = &options.metrics;
        let mut columns = vec![ReportColumn::words("Method")];
        // A structure that is absent from a case is not in that case's mean, so the count can differ from row to row.
        let column = |over: &str, group: Option<usize>, metric: Metric, name: String| {
            let counts = || {
                self.breakdown
                    .scores
                    .iter()
                    .filter(|of| of.metric == metric && self.structures.contains(&&*of.structure))
                    .map(|of| group.map_or(of.cases, |group| of.groups[group].cases))
            };
            let (fewest, most) = (counts().min().unwrap_or(0), counts().max().unwrap_or(0));
            let cases = if fewest == most { format!("n = {most}") } else { format!("n = {fewest}–{most}") };
            ReportColumn::numbers([over.into(), cases, name])
        };
        for &metric in metrics {
            let name = metric_heading(metric, *unit);
            columns.extend(metric.higher_is_better().then(|| column("Overall", None, metric, format!("ES-{name}"))));
            columns.push(column("Overall", None, metric, name));
        }
        for &metric in metrics {
            let groups = self.breakdown.groups.iter().enumerate();
            columns.extend(
                groups.map(|(index, of)| column(&of.group, Some(index), metric, metric_heading(metric, *unit))),
            );
        }
        columns.push(ReportColumn { heading: vec!["Worst group".into(), metrics[0].label().into()], numeric: false });

        let row = |structure: &str, method: &String| {
            let by_metric: Vec<_> =
                metrics.iter().map(|&m| self.scores(structure, m).find(|s| s.method == *method)).collect();
            let blank = || (NO_VALUE.into(), None);
            let mut cells = vec![(method.as_str().into(), None)];
            for (metric, scores) in metrics.iter().zip(&by_metric) {
                let scaled = scores.and_then(|scores| scores.disparity.as_ref()?.equity_scaled);
                let cell = |mean| scores.map_or_else(blank, |scores| self.mean_cell(scores, None, mean));
                cells.extend(metric.higher_is_better().then(|| cell(scaled)));
                cells.push(cell(scores.and_then(|scores| scores.overall).map(Into::into)));
            }
            for (&metric, scores) in metrics.iter().zip(&by_metric) {
                cells.extend((0..self.breakdown.groups.len()).map(|index| {
                    let Some(scores) = scores else { return blank() };
                    let group = &scores.groups[index];
                    let (mut cell, merit) = self.mean_cell(scores, Some(index as u32), group.mean);
                    if options.resamples > 0 && group.mean.is_some() && cell.asides.is_empty() {
                        cell.asides.push("too few".into());
                    }
                    cell.asides.extend(numbers::empty_counts(group.empty).filter(|_| self.is_first(metric)));
                    (cell, merit)
                }));
            }
            let worst = by_metric[0].and_then(|scores| {
                let disparity = scores.disparity.as_ref().filter(|disparity| disparity.gap.value > 0.0)?;
                Some(scores.groups[disparity.worst as usize].group.as_str())
            });
            cells.push((worst.unwrap_or(NO_VALUE).into(), None));
            by_metric.iter().any(Option::is_some).then_some(cells)
        };

        let mut note = prose::conventions(self.overview, metrics, true);
        if self.overview.methods.len() > 1 {
            note += " The best of each column is in bold; an ES score alone does not make a method better.";
        }
        if self.breakdown.is_by_size {
            note +=
                " Each structure's cases are split into thirds by its true size. Those without it are in Overall only.";
        }
        if self.breakdown.unknown_cases > 0 {
            let state = match (self.overview.shareable, self.breakdown.left_out_group_count) {
                (true, _) => "Unknown or withheld",
                (false, 0) => "Unknown",
                (false, _) => "Unknown or left out",
            };
            note += &format!(" {state}: {}, in Overall only.", count(self.breakdown.unknown_cases, "case"));
        }
        let rows = |structure: &str| {
            with_best_in_bold(self.overview.methods.iter().filter_map(|m| row(structure, m)).collect())
        };
        let synthetic = if self.overview.synthetic { " (synthetic data)" } else { "" };
        let title = format!("Segmentation performance {}{synthetic}", self.by_attribute());
        self.table(title, columns, note, rows)
    }
}
