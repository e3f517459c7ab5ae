//! The adjusted gaps, beside the raw ones.

use super::{Cells, Tables};
use crate::fairness::results::{AdjustmentObstacle, Disparity, GroupedScores};
use crate::metrics::Metric;
use crate::report::document::{ReportColumn, ReportTable};
use crate::report::numbers::{self, NO_VALUE, count, metric_name};
use crate::report::{explanations, verdicts};

impl Tables<'_> {
    pub(super) fn adjusted(&self, metric: Metric) -> ReportTable {
        let mut columns = vec![ReportColumn::words("Method")];
        columns
            .extend([("Raw", "gap"), ("Raw", "95% interval")].map(|(over, name)| ReportColumn::numbers([over, name])));
        let names =
            self.breakdown.groups.iter().map(|of| of.group.as_str()).chain(["gap", "95% interval", "corrected p"]);
        columns.extend(names.map(|name| ReportColumn::numbers(["Adjusted", name])));
        columns.push(ReportColumn::words("Verdict"));
        let gap = |of: Option<&Disparity>| match of {
            Some(of) => [numbers::value(metric, of.gap.value).into(), self.interval_cell(metric, of.gap.interval)],
            None => [NO_VALUE.into(), NO_VALUE.into()],
        };
        let row = |scores: &GroupedScores| {
            let (adjustment, test) = (scores.adjustment?, scores.adjusted.as_ref().and_then(|of| of.test));
            let mut cells: Cells = vec![scores.method.as_str().into()];
            cells.extend(gap(scores.disparity.as_ref()));
            cells.extend(
                scores
                    .groups
                    .iter()
                    .map(|of| numbers::optional(metric, of.adjusted_mean.map(|mean| mean.value)).into()),
            );
            cells.extend(gap(scores.adjusted.as_ref()));
            cells.push(test.and_then(|test| test.adjusted_p).map_or(NO_VALUE.into(), |p| numbers::p_value(p).into()));
            let verdict = match adjustment.obstacle {
                Some(AdjustmentObstacle::LittleOverlap { .. }) => "the groups barely overlap",
                Some(AdjustmentObstacle::TooFewCases) => "too few cases",
                None => test.map_or(NO_VALUE, |test| verdicts::verdict_word(test.verdict)),
            };
            cells.push(verdict.into());
            Some(cells)
        };
        let mut note = String::from(
            "An adjusted mean is what a group would score if it were like the whole cohort in what is held equal. It \
             shows what goes with a gap, not what causes it.",
        );
        let left_out = self.breakdown.scores.iter().filter_map(|of| of.adjustment).map(|of| of.cases_left_out).max();
        if let Some(cases @ 1..) = left_out {
            note += &format!(" Left out, since what is held equal is not known: up to {}.", count(cases, "case"));
        }
        let name = metric_name(metric, self.overview.unit);
        let title = format!("Gaps in {name} {}, at {}", self.by_attribute(), explanations::equal(self.breakdown));
        self.table(title, columns, note, |structure| self.scores(structure, metric).filter_map(row).collect())
    }
}
