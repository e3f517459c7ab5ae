//! One structure's scores in one row, and its status where the table states none.

use super::layout::{Layout, ScoreColumn, is_no_number, parse_status};
use super::{Row, SheetError};
use crate::formats::table::parse_number;
use crate::scores::columns::{Kind, MEASURES};
use crate::scores::{Measures, Status};
use crate::text::escape::from_spreadsheet;

impl<'a> Layout<'a> {
    fn bad_cell(&self, cells: &[String], column: usize, expected: &'static str) -> SheetError {
        let (id, cell) = (cells[self.id].clone(), cells[column].clone());
        SheetError::BadCell { id, column: self.table.header[column].clone(), cell, expected }
    }

    fn value(&self, cells: &[String], of: &ScoreColumn) -> Result<Option<f64>, SheetError> {
        let cell = &cells[of.column];
        let divisor = if of.in_percent || cell.ends_with('%') { 100.0 } else { 1.0 };
        let is_share = matches!(MEASURES[of.measure].kind, Kind::Overlap | Kind::Rate);
        match parse_number(cell.trim_end_matches('%')).map(|value| value / divisor) {
            // Single precision can put a perfect score just above 1.
            Some(value) if is_share && (0.0..1.0 + 1e-6).contains(&value) => Ok(Some(value.min(1.0))),
            Some(value) if !is_share && (0.0..1e15).contains(&value) => Ok(Some(value)),
            None if is_no_number(cell) => Ok(None),
            _ => Err(self.bad_cell(
                cells,
                of.column,
                if is_share { "a score from 0 to 1" } else { "a number from 0 up" },
            )),
        }
    }

    /// `columns` are those of one structure.
    pub(super) fn row(&self, cells: &'a [String], columns: &[ScoreColumn]) -> Result<Row<'a>, SheetError> {
        let mut measures = Measures::default();
        for of in columns {
            *(MEASURES[of.measure].field)(&mut measures) = self.value(cells, of)?;
        }
        let of_kind = |kind: Kind| columns.iter().filter(move |of| MEASURES[of.measure].kind == kind);
        let distances: Vec<Option<f64>> =
            of_kind(Kind::Distance).map(|of| *(MEASURES[of.measure].field)(&mut measures)).collect();
        let overlap = measures.dice.or(measures.iou);
        let no_distance = !distances.is_empty() && distances.iter().all(|distance| distance.unwrap_or(0.0) == 0.0);
        let stated = self.status.map(|column| {
            parse_status(&cells[column]).ok_or_else(|| self.bad_cell(cells, column, "ok, missed, invented or absent"))
        });
        let status = match (stated.transpose()?, overlap, measures.truth_size, measures.pred_size) {
            (Some(status), ..) => status,
            (_, _, Some(0.0), Some(0.0)) => Status::Absent,
            (_, _, Some(0.0), Some(_)) => Status::Invented,
            (_, _, Some(_), Some(0.0)) => Status::Missed,
            (_, None, ..) if distances.iter().all(Option::is_none) => Status::Absent,
            (_, Some(1.0), ..) if no_distance && distances[0].is_none() => Status::Absent,
            (_, Some(0.0), ..) if no_distance => Status::Missed,
            _ => Status::Ok,
        };
        for of in columns {
            let measure = &MEASURES[of.measure];
            let value = (measure.field)(&mut measures);
            match (status, measure.kind) {
                (_, Kind::Descriptive) => {}
                (Status::Absent, _) => *value = None,
                (Status::Ok, Kind::Rate) if overlap == Some(0.0) => *value = Some(0.0),
                (Status::Ok, _) if value.is_none() => return Err(self.bad_cell(cells, of.column, "a number")),
                (Status::Ok, _) | (_, Kind::Rate) => {}
                (_, Kind::Overlap) => *value = Some(0.0),
                // Some scripts give a failure the distance 0. Pooling puts the worst distance in its place.
                (_, Kind::Distance) => *value = value.filter(|&distance| distance > 0.0),
            }
        }
        let named = self.structure.map_or(columns[0].structure.as_str(), |column| from_spreadsheet(&cells[column]));
        let optic = ["cup", "rim", "disc"].into_iter().find(|optic| !self.ours && optic.eq_ignore_ascii_case(named));
        Ok(Row {
            cells,
            method: self.method.map(|column| from_spreadsheet(&cells[column])).filter(|name| !name.is_empty()),
            id: from_spreadsheet(&cells[self.id]),
            structure: optic.unwrap_or(if named.is_empty() { "foreground" } else { named }).into(),
            status,
            in_truth: match status {
                Status::Ok => overlap != Some(0.0) || self.status.is_some(),
                Status::Missed => self.status.is_some() || measures.truth_size.is_some(),
                Status::Invented | Status::Absent => false,
            },
            measures,
        })
    }
}
