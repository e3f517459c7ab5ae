//! One structure's scores in one row, and its status where the table states none.

use super::error::SheetError;
use super::layout::{Layout, ScoreColumn, is_no_number, parse_status};
use crate::formats::table::{Row, parse_number};
use crate::metrics::{Kind, Measure, Measures, Status};
use crate::optic::{CUP, DISC, RIM};
use crate::text::escape::from_spreadsheet;

pub(super) struct RowScore<'a> {
    pub structure: &'a str,
    pub status: Status,
    pub in_truth: bool,
    pub measures: Measures,
}

impl Layout<'_> {
    fn bad_cell(&self, row: &Row, column: usize, expected: &'static str) -> SheetError {
        let (id, cell) = (row[self.id].into(), row[column].into());
        SheetError::BadCell { id, column: self.table.header[column].clone(), cell, expected }
    }

    fn value(&self, row: &Row, of: &ScoreColumn) -> Result<Option<f64>, SheetError> {
        let cell = &row[of.column];
        let divisor = if of.in_percent || cell.ends_with('%') { 100.0 } else { 1.0 };
        let is_share = of.measure.kind() == Kind::Share;
        match parse_number(cell.trim_end_matches('%')).map(|value| value / divisor) {
            // Single precision can put a perfect score just above 1.
            Some(value) if is_share && (0.0..1.0 + 1e-6).contains(&value) => Ok(Some(value.min(1.0))),
            Some(value) if !is_share && (0.0..1e15).contains(&value) => Ok(Some(value)),
            None if is_no_number(cell) => Ok(None),
            _ => {
                Err(self.bad_cell(row, of.column, if is_share { "a score from 0 to 1" } else { "a number from 0 up" }))
            }
        }
    }

    /// `columns` are those of one structure.
    pub(super) fn score<'a>(&self, row: &'a Row, columns: &'a [ScoreColumn]) -> Result<RowScore<'a>, SheetError> {
        let mut measures = Measures::default();
        for of in columns {
            *of.measure.slot(&mut measures) = self.value(row, of)?;
        }
        let stated = self.status.filter(|&column| !row[column].is_empty()).map(|column| {
            parse_status(&row[column]).ok_or_else(|| self.bad_cell(row, column, "ok, missed, invented or absent"))
        });
        let stated = stated.transpose()?;
        let status = stated.unwrap_or_else(|| implied_status(&measures, columns));
        let overlap = measures.dice.or(measures.iou);
        for &ScoreColumn { measure, column, .. } in columns {
            let slot = measure.slot(&mut measures);
            if overlap == Some(0.0) && matches!(measure, Measure::Precision | Measure::Recall) {
                *slot = Some(0.0);
            }
            // The worst distance is known once all tables are read.
            *slot = status.settle(measure.kind(), *slot, None);
            if slot.is_none() && status == Status::Ok && measure.kind() != Kind::Descriptive {
                return Err(self.bad_cell(row, column, "a number"));
            }
        }
        let named = self.structure.map_or(columns[0].structure.as_str(), |column| from_spreadsheet(&row[column]));
        let optic = [CUP, RIM, DISC].into_iter().find(|optic| !self.ours && optic.eq_ignore_ascii_case(named));
        Ok(RowScore {
            structure: optic.unwrap_or(if named.is_empty() { UNNAMED_STRUCTURE } else { named }),
            status,
            in_truth: match status {
                Status::Ok => overlap != Some(0.0) || stated.is_some(),
                Status::Missed => stated.is_some() || measures.truth_size.is_some(),
                Status::Invented | Status::Absent => false,
            },
            measures,
        })
    }
}

const UNNAMED_STRUCTURE: &str = "foreground";

/// What other tools' ways of writing an empty mask stand for.
fn implied_status(measures: &Measures, columns: &[ScoreColumn]) -> Status {
    let distances =
        || columns.iter().filter(|of| of.measure.kind() == Kind::Distance).map(|of| of.measure.of(measures));
    let no_distance = distances().next().is_some() && distances().all(|distance| distance.unwrap_or(0.0) == 0.0);
    match (measures.dice.or(measures.iou), measures.truth_size, measures.pred_size) {
        (_, Some(truth), Some(pred)) if truth == 0.0 || pred == 0.0 => Status::of(truth > 0.0, pred > 0.0),
        (None, ..) if distances().all(|distance| distance.is_none()) => Status::Absent,
        (Some(1.0), ..) if no_distance && distances().next() == Some(None) => Status::Absent,
        (Some(0.0), ..) if no_distance => Status::Missed,
        _ => Status::Ok,
    }
}
