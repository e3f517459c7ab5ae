//! The rules. Each takes a printed number for the interval of values that round to it.

pub(super) mod bold;
pub(super) mod dice_iou;
pub(super) mod equity;
pub(super) mod overall;
pub(super) mod reading;
pub(super) mod recomputed;
pub(super) mod share;

use std::collections::HashSet;

use super::breakdown::Known;
use super::report::{CheckRule, Remark};
use super::table::CellPlace;
use crate::text::counted;

/// Collects what the rules say about one table.
#[derive(Default)]
pub(super) struct TableRemarks {
    pub table: u32,
    pub title: String,
    pub findings: Vec<Remark>,
    pub notes: Vec<Remark>,
    pub passed: Vec<Remark>,
    pub unchecked: Vec<Remark>,
    pub checked: HashSet<CellPlace>,
}

pub(super) fn places<'a>(scores: impl IntoIterator<Item = Known<'a>>) -> Vec<CellPlace> {
    scores.into_iter().map(|known| known.score.place).collect()
}

impl TableRemarks {
    /// About the whole table.
    pub fn remark(&self, rule: CheckRule, sentence: String) -> Remark {
        Remark {
            rule,
            table: self.table,
            place: self.title.clone(),
            sentence,
            arithmetic: Vec::new(),
            assumptions: Vec::new(),
            cells: Vec::new(),
            compared_with: Vec::new(),
        }
    }

    pub fn remark_on(&self, cell: Known, rule: CheckRule, sentence: String) -> Remark {
        let row = cell.score.subject.row_name();
        let place = if row.is_empty() { self.title.clone() } else { format!("{}, {row}", self.title) };
        Remark { place, cells: vec![cell.score.place], ..self.remark(rule, sentence) }
    }

    pub fn pass(&mut self, rule: CheckRule, sentence: String) {
        self.passed.push(self.remark(rule, sentence));
    }

    pub fn skip(&mut self, rule: CheckRule, sentence: impl Into<String>) {
        self.unchecked.push(self.remark(rule, sentence.into()));
    }
}

/// `all 10 bold cells`, `7 of 10 bold cells`.
pub(super) fn portion(count: usize, total: usize, noun: &str) -> String {
    match total {
        1 if count == 1 => format!("the one {noun}"),
        2 if count == 2 => format!("both {noun}s"),
        _ if count == total => format!("all {total} {noun}s"),
        _ => format!("{count} of {}", counted(total, noun)),
    }
}
