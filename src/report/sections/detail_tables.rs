//! The tables behind the main one: groups, gaps, differences, changes between methods, and sizes.

use super::{Cells, Tables};
use crate::fairness::results::{Estimate, GroupScore, GroupedScores, Interval, MethodChange};
use crate::metrics::Metric;
use crate::report::document::{ReportCell, ReportColumn, ReportTable};
use crate::report::numbers::{self, NO_VALUE, metric_name};
use crate::report::{prose, verdicts};

impl<'a> Tables<'a> {
    /// Says why an interval is missing, once the others are there.
    pub(super) fn interval_cell(&self, metric: Metric, interval: Option<Interval>) -> ReportCell {
        let resampled = self.overview.options.resamples > 0;
        let missing = if resampled { "too few patients" } else { NO_VALUE };
        interval.map_or(missing.into(), |limits| numbers::interval(metric, limits).into())
    }

    pub(super) fn groups(&self, metric: Metric) -> ReportTable {
        let mut columns = ["Method", "Group"].map(ReportColumn::words).to_vec();
        let names = ["Cases", "Patients", "Mean", "95% interval", "Median", "Missed", "Invented", "Absent"];
        columns.extend(names.map(|name| ReportColumn::numbers([name])));
        let rows = |structure: &str| {
            let all =
                self.scores(structure, metric).flat_map(|scores| (0..).zip(&scores.groups).map(move |g| (scores, g)));
            let row = |(scores, (index, group)): (&GroupedScores, (u32, &GroupScore))| {
                let mut cells: Cells = vec![scores.method.as_str().into(), group.group.as_str().into()];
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
        self.table(title, columns, prose::conventions(self.overview, &[metric], false), rows)
    }

    pub(super) fn gaps(&self, metric: Metric) -> ReportTable {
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
            let mut cells: Cells = vec![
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
            cells.push(test.map_or(NO_VALUE, |test| verdicts::verdict_word(test.verdict)).into());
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
        self.table(title, columns, note, |structure| self.scores(structure, metric).filter_map(row).collect())
    }

    pub(super) fn differences(&self, metric: Metric) -> ReportTable {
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

    pub(super) fn changes(&self, metric: Metric) -> ReportTable {
        let mut columns = vec![ReportColumn::words("Method")];
        columns.extend(self.breakdown.groups.iter().map(|group| ReportColumn::numbers([&group.group])));
        let has_gap = self.breakdown.groups.len() > 1;
        if has_gap {
            columns.extend([ReportColumn::numbers(["Gap"]), ReportColumn::words("The gap")]);
        }
        let cell =
            |estimate: Option<Estimate>| estimate.map_or(NO_VALUE.into(), |of| numbers::change(metric, of).into());
        let row = |change: &MethodChange| {
            let mut cells: Cells = vec![change.method.as_str().into()];
            cells.extend(change.groups.iter().copied().map(cell));
            if has_gap {
                cells.push(cell(change.gap.as_ref().map(|gap| gap.change)));
                cells.push(change.gap.as_ref().and_then(|gap| gap.story).map_or(NO_VALUE, verdicts::story).into());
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
        let mut gaps = self.breakdown.method_changes.iter().filter_map(|change| change.gap.as_ref());
        let has_small = gaps.any(|gap| !gap.too_small.is_empty() && gap.change.interval.is_some());
        let note = "Paired on the same patients, with 95% intervals that are not corrected for their number. "
            .to_string()
            + if has_small { "The gap is among the groups that have an interval. " } else { "" }
            + &prose::conventions(self.overview, &[metric], false);
        self.table(title, columns, note, rows)
    }

    pub(super) fn sizes(&self) -> ReportTable {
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
