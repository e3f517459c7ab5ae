//! One part of an analysis as its sentences and tables.

use super::document::{ReportBlock, ReportCell, ReportColumn, ReportSection, ReportTable};
use super::numbers::{self, NO_VALUE, capitalised, count, metric_heading, metric_name};
use super::prose;
use crate::fairness::Metric;
use crate::fairness::cases::CaseQuery;
use crate::fairness::results::{
    Breakdown, Estimate, GroupScore, GroupedScores, Interval, MethodChange, Overview, Verdict,
};

/// The sentences and the main table. Part 0 is all cases, and then come the attributes.
pub fn main_section(overview: &Overview, part: u32, breakdown: &Breakdown) -> ReportSection {
    let tables = Tables { overview, part, breakdown };
    let main = if part == 0 { tables.summary() } else { tables.paper() };
    let verdict = prose::verdict(overview, breakdown).filter(|_| part > 0);
    ReportSection {
        title: capitalised(&breakdown.attribute),
        sentences: verdict.into_iter().chain(prose::moved_gaps(overview, breakdown)).collect(),
        tables: if main.blocks.is_empty() { Vec::new() } else { vec![main] },
    }
}

/// The same with every table.
pub fn section(overview: &Overview, part: u32, breakdown: &Breakdown) -> ReportSection {
    let tables = Tables { overview, part, breakdown };
    let of_metric =
        |&metric| [tables.groups(metric), tables.gaps(metric), tables.differences(metric), tables.changes(metric)];
    let details = overview.options.metrics.iter().flat_map(of_metric).chain([tables.sizes()]);
    let mut section = main_section(overview, part, breakdown);
    section.tables.extend(details.filter(|table| !table.blocks.is_empty()));
    section
}

struct Tables<'a> {
    overview: &'a Overview,
    part: u32,
    breakdown: &'a Breakdown,
}

type Row = Vec<ReportCell>;

/// Makes rows from (cell, merit) pairs, with the best of each column in bold. Values that print alike tie.
fn with_best_in_bold(rows: Vec<Vec<(ReportCell, Option<f64>)>>) -> Vec<Row> {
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

impl<'a> Tables<'a> {
    fn table(
        &self,
        title: String,
        columns: Vec<ReportColumn>,
        note: String,
        rows: impl Fn(&str) -> Vec<Row>,
    ) -> ReportTable {
        let blocks =
            self.overview.structures.iter().map(|name| ReportBlock { label: capitalised(name), rows: rows(name) });
        ReportTable {
            title,
            columns,
            blocks: blocks.filter(|block| !block.rows.is_empty()).collect(),
            note,
            essential: false,
        }
    }

    fn scores(&self, structure: &str, metric: Metric) -> impl Iterator<Item = &'a GroupedScores> {
        self.breakdown.scores.iter().filter(move |scores| scores.structure == structure && scores.metric == metric)
    }

    fn query(&self, method: &str, structure: &str, metric: Metric, group: Option<u32>) -> Option<CaseQuery> {
        Some(CaseQuery { part: self.part, group, method: method.into(), structure: structure.into(), metric })
    }

    /// A mean that opens its cases, and its merit.
    fn mean_cell(
        &self,
        scores: &GroupedScores,
        group: Option<u32>,
        mean: Option<Estimate>,
    ) -> (ReportCell, Option<f64>) {
        let metric = scores.metric;
        let cell = ReportCell {
            text: numbers::optional(metric, mean.map(|mean| mean.value)),
            asides: mean
                .and_then(|mean| mean.interval)
                .map(|limits| numbers::short_interval(metric, limits))
                .into_iter()
                .collect(),
            bold: false,
            worst: group.is_some() && scores.disparity.as_ref().filter(|d| d.gap.value > 0.0).map(|d| d.worst) == group,
            cases: mean.and_then(|_| self.query(&scores.method, &scores.structure, metric, group)),
        };
        (cell, mean.map(|mean| metric.merit(mean.value)))
    }

    /// Says why an interval is missing, once the others are there.
    fn interval_cell(&self, metric: Metric, interval: Option<Interval>) -> ReportCell {
        let resampled = self.overview.options.resamples > 0;
        let missing = if resampled { "too few patients" } else { NO_VALUE };
        interval.map_or(missing.into(), |limits| numbers::interval(metric, limits).into())
    }

    fn by_attribute(&self) -> String {
        if self.part == 0 { "over all cases".into() } else { format!("by {}", self.breakdown.attribute) }
    }

    fn is_first(&self, metric: Metric) -> bool {
        metric == self.overview.options.metrics[0]
    }

    fn summary(&self) -> ReportTable {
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
        ReportTable {
            essential: true,
            ..self.table(title, columns, prose::conventions(self.overview, &metrics, false), rows)
        }
    }

    /// The layout of the FairDiff paper's tables, with the worst group beside it.
    fn paper(&self) -> ReportTable {
        let Overview { options, unit, .. } = self.overview;
        let metrics = &options.metrics;
        let mut columns = vec![ReportColumn::words("Method")];
        let column =
            |over: &str, cases: u32, name: String| ReportColumn::numbers([over.into(), format!("n = {cases}"), name]);
        for &metric in metrics {
            let name = metric_heading(metric, *unit);
            columns.extend(
                metric.higher_is_better().then(|| column("Overall", self.overview.cases, format!("ES-{name}"))),
            );
            columns.push(column("Overall", self.overview.cases, name));
        }
        for &metric in metrics {
            columns
                .extend(self.breakdown.groups.iter().map(|g| column(&g.group, g.cases, metric_heading(metric, *unit))));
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
        if self.breakdown.unknown_cases > 0 {
            let state = if self.overview.shareable { "Unknown or withheld" } else { "Unknown" };
            note += &format!(" {state}: {}, in Overall only.", count(self.breakdown.unknown_cases, "case"));
        }
        let rows = |structure: &str| {
            with_best_in_bold(self.overview.methods.iter().filter_map(|m| row(structure, m)).collect())
        };
        let synthetic = if self.overview.synthetic { " (synthetic data)" } else { "" };
        let title = format!("Segmentation performance {}{synthetic}", self.by_attribute());
        ReportTable { essential: true, ..self.table(title, columns, note, rows) }
    }

    fn groups(&self, metric: Metric) -> ReportTable {
        let mut columns = ["Method", "Group"].map(ReportColumn::words).to_vec();
        let names = ["Cases", "Patients", "Mean", "95% interval", "Median", "Missed", "Invented", "Absent"];
        columns.extend(names.map(|name| ReportColumn::numbers([name])));
        let rows = |structure: &str| {
            let all =
                self.scores(structure, metric).flat_map(|scores| (0..).zip(&scores.groups).map(move |g| (scores, g)));
            let row = |(scores, (index, group)): (&GroupedScores, (u32, &GroupScore))| {
                let mut cells: Row = vec![scores.method.as_str().into(), group.group.as_str().into()];
                cells.extend([group.cases, group.patients].map(|n| n.to_string().into()));
                cells.push(ReportCell { asides: Vec::new(), ..self.mean_cell(scores, Some(index), group.mean).0 });
                cells.push(self.interval_cell(metric, group.mean.and_then(|mean| mean.interval)));
                cells.push(numbers::optional(metric, group.median).into());
                cells.extend(
                    [group.empty.missed, group.empty.invented, group.empty.absent].map(|n| n.to_string().into()),
                );
                cells
            };
            all.map(row).collect()
        };
        let title = format!("{} {}", metric_name(metric, self.overview.unit), self.by_attribute());
        let table = self.table(title, columns, prose::conventions(self.overview, &[metric], false), rows);
        ReportTable { essential: self.is_first(metric), ..table }
    }

    fn gaps(&self, metric: Metric) -> ReportTable {
        let scaled = metric.higher_is_better();
        let mut columns = ["Method", "Worst group"].map(ReportColumn::words).to_vec();
        columns.extend(["Gap", "95% interval", "Ratio"].map(|name| ReportColumn::numbers([name])));
        let es = format!("ES-{}", metric.label());
        columns.extend(
            [&es, "95% interval", "If equal"].map(|name| ReportColumn::numbers([name])).into_iter().filter(|_| scaled),
        );
        columns.extend(["Corrected p", "Detectable"].map(|name| ReportColumn::numbers([name])));
        columns.push(ReportColumn::words("Verdict"));
        let row = |scores: &GroupedScores| {
            let disparity = scores.disparity.as_ref()?;
            let (worst, test) = (disparity.worst, disparity.test);
            let mut cells: Row = vec![
                scores.method.as_str().into(),
                ReportCell {
                    cases: self.query(&scores.method, &scores.structure, metric, Some(worst)),
                    ..scores.groups[worst as usize].group.as_str().into()
                },
                numbers::value(metric, disparity.gap.value).into(),
                self.interval_cell(metric, disparity.gap.interval),
                numbers::optional(Metric::Dice, disparity.ratio).into(),
            ];
            if let Some(scaled) = disparity.equity_scaled {
                cells.push(numbers::value(metric, scaled.value).into());
                cells.push(self.interval_cell(metric, scaled.interval));
                cells.push(numbers::optional(metric, disparity.equity_scaled_if_equal).into());
            }
            cells.push(test.and_then(|test| test.adjusted_p).map_or(NO_VALUE.into(), |p| numbers::p_value(p).into()));
            cells.push(numbers::optional(metric, test.and_then(|test| test.detectable_gap)).into());
            cells.push(
                test.map_or(NO_VALUE, |test| match test.verdict {
                    Verdict::Gap => "gap",
                    Verdict::Unconfirmed => "unconfirmed",
                    Verdict::NoneFound => "none found",
                    Verdict::TooFewCases => "too few cases",
                })
                .into(),
            );
            Some(cells)
        };
        let mut note =
            String::from("Gap is the largest group mean minus the smallest, and ratio the smallest over the largest. ");
        if scaled {
            note += "“If equal” is the ES score that chance would give groups that do not differ. ";
        }
        note += "“Detectable” is the gap that the test would find four times in five. Only p is corrected for the number of comparisons. ";
        note += if self.breakdown.varies_within_patient {
            "Some patients are in two groups, so p comes from resampling patients. "
        } else {
            "p comes from permuting patients. "
        };
        note += &prose::conventions(self.overview, &[metric], true);
        let title = format!("Gaps in {} {}", metric_name(metric, self.overview.unit), self.by_attribute());
        let table =
            self.table(title, columns, note, |structure| self.scores(structure, metric).filter_map(row).collect());
        ReportTable { essential: self.is_first(metric), ..table }
    }

    fn differences(&self, metric: Metric) -> ReportTable {
        let mut columns = ["Method", "Group", "Minus"].map(ReportColumn::words).to_vec();
        columns.extend(["Difference", "95% interval", "Simultaneous"].map(|name| ReportColumn::numbers([name])));
        let rows_of = |scores: &'a GroupedScores| {
            scores.disparity.iter().flat_map(|disparity| &disparity.differences).map(move |pair| {
                vec![
                    scores.method.as_str().into(),
                    scores.groups[pair.first as usize].group.as_str().into(),
                    scores.groups[pair.second as usize].group.as_str().into(),
                    numbers::signed(metric, pair.difference.value).into(),
                    self.interval_cell(metric, pair.difference.interval),
                    self.interval_cell(metric, pair.simultaneous),
                ]
            })
        };
        let title = format!("Differences in {} {}", metric_name(metric, self.overview.unit), self.by_attribute());
        let note = "The simultaneous intervals of one method and structure hold together, at 95%. ".to_string()
            + &prose::conventions(self.overview, &[metric], false);
        self.table(title, columns, note, |structure| self.scores(structure, metric).flat_map(rows_of).collect())
    }

    fn changes(&self, metric: Metric) -> ReportTable {
        let mut columns = vec![ReportColumn::words("Method")];
        columns.extend(self.breakdown.groups.iter().map(|group| ReportColumn::numbers([&group.group])));
        let has_gap = self.breakdown.groups.len() > 1;
        if has_gap {
            columns.extend([ReportColumn::numbers(["Gap"]), ReportColumn::words("The gap")]);
        }
        let cell =
            |estimate: Option<Estimate>| estimate.map_or(NO_VALUE.into(), |of| numbers::change(metric, of).into());
        let row = |change: &MethodChange| {
            let mut cells: Row = vec![change.method.as_str().into()];
            cells.extend(change.groups.iter().copied().map(cell));
            if has_gap {
                cells.push(cell(change.gap.map(|gap| gap.change)));
                cells.push(change.gap.and_then(|gap| gap.story).map_or(NO_VALUE, prose::story).into());
            }
            cells
        };
        let rows = |structure: &str| {
            let changes = self.breakdown.method_changes.iter();
            changes.filter(|change| change.structure == structure && change.metric == metric).map(row).collect()
        };
        let baseline = self.overview.options.baseline.as_deref().unwrap_or_default();
        let title =
            format!("Change in {} from {baseline}, {}", metric_name(metric, self.overview.unit), self.by_attribute());
        let note = "Paired on the same patients, with 95% intervals that are not corrected for their number. "
            .to_string()
            + &prose::conventions(self.overview, &[metric], false);
        ReportTable { essential: self.is_first(metric), ..self.table(title, columns, note, rows) }
    }

    fn sizes(&self) -> ReportTable {
        let mut columns = vec![ReportColumn::words("Size")];
        columns.extend(self.breakdown.groups.iter().map(|group| ReportColumn::numbers([&group.group])));
        let row = |name: &str, sizes: &[Option<f64>]| {
            let cells = sizes.iter().map(|size| size.map_or(NO_VALUE.into(), |size| format!("{size:.1}").into()));
            [name.into()].into_iter().chain(cells).collect()
        };
        let rows = |structure: &str| {
            let sizes = self.breakdown.sizes.iter().filter(|sizes| sizes.structure == structure);
            sizes.flat_map(|sizes| [row("mean", &sizes.means), row("median", &sizes.medians)]).collect()
        };
        let unit = self.overview.unit.map(|unit| format!(", in square or cubic {}", unit.name()));
        let note = format!(
            "The true area or volume{}. The same boundary error costs a small structure more Dice than a large one.",
            unit.unwrap_or_default()
        );
        self.table(format!("Structure size {}", self.by_attribute()), columns, note, rows)
    }
}
