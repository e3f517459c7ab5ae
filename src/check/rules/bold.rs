//! A bold cell is the best of the methods in its block.

use super::{TableRemarks, places, portion};
use crate::check::breakdown::Known;
use crate::check::report::{CheckRule, Remark};
use crate::check::scores::Score;
use crate::check::sequences::gather;
use crate::check::table::PrintedTable;
use crate::check::vocabulary::{Better, REFERENCES, mentions};
use crate::text::counted;

const RULE: CheckRule = CheckRule::Bold;

/// The caption's words on bold, when they give it another meaning.
fn other_meaning(caption: &str) -> Option<&str> {
    let clauses = caption.split_inclusive(". ").flat_map(|sentence| sentence.split([';', ',']));
    let mut on_bold = clauses.filter(|clause| mentions(clause, "bold|bolded|boldface"));
    let other =
        "significant|significantly|significance|p|worst|second|ours|our|proposed|default|improvement|improvements";
    on_bold.find(|clause| mentions(clause, other) && !mentions(clause, "best|highest|top")).map(str::trim)
}

/// Rules that cut a block into parts, such as one for each backbone, make those parts compete apart. A line above a
/// single last row does not, nor do parts of which only one has bold cells.
fn contests<'a>(rivals: Vec<Known<'a>>, ruled_rows: &[u32]) -> Vec<Vec<Known<'a>>> {
    let parts = gather(rivals.iter().copied(), |it| ruled_rows.partition_point(|&row| row <= it.score.place.row));
    let stands_alone = |part: &Vec<Known>| part.len() > 1 && part.iter().any(|it| it.score.bold);
    if parts.iter().all(stands_alone) { parts } else { vec![rivals] }
}

fn finding(bold: Known, best: Known, better: Better, remarks: &TableRemarks) -> Remark {
    let direction = if better == Better::Higher { "higher" } else { "lower" };
    let (column, rival) = (bold.score.subject.column_name(), &best.score.subject.series.method);
    let sentence = format!("{column} {} is bold, but {rival} has a {direction} one, {}.", bold.value, best.value);
    let ranges = [bold, best].map(|it| format!("{} stands for {}", it.value, it.value.format_range(it.value.range)));
    Remark {
        arithmetic: vec![format!("{}, and {}: no tie.", ranges[0], ranges[1])],
        assumptions: vec![format!("bold marks the best method of its block, where {direction} is better")],
        compared_with: places([best]),
        ..remarks.remark_on(bold, RULE, sentence)
    }
}

pub(in crate::check) fn check(table: &PrintedTable, scores: &[Score], remarks: &mut TableRemarks) {
    let known = || scores.iter().filter_map(Score::known);
    let bold_count = known().filter(|it| it.score.bold).count();
    if bold_count == 0 {
        return remarks.skip(RULE, "No score is bold. CSV and text copied from a PDF arrive without bold.");
    }
    if let Some(clause) = other_meaning(&table.caption) {
        return remarks.skip(RULE, format!("The caption gives bold another meaning than the best: \"{clause}\""));
    }
    let mut ruled_rows = table.ruled_rows.clone();
    ruled_rows.sort_unstable();
    let competes = |it: &Known| it.score.bold || !mentions(&it.score.subject.series.method, REFERENCES);
    let columns = gather(known().filter(competes), |it| {
        let subject = &it.score.subject;
        (&subject.series.block, subject.series.round, &subject.attribute, subject.column_name())
    });
    let (mut compared, mut hold) = (0, 0);
    for rivals in columns.into_iter().filter(|it| it.len() > 1).flat_map(|rivals| contests(rivals, &ruled_rows)) {
        let Some(better) = rivals[0].score.subject.quantity.better() else { continue };
        // The rival that is surely best: by the end of its interval that flatters it least.
        let merit = |it: &&Known| if better == Better::Higher { it.value.range.low } else { -it.value.range.high };
        let Some(&best) = rivals.iter().rev().max_by(|left, right| merit(left).total_cmp(&merit(right))) else {
            continue;
        };
        for &bold in rivals.iter().filter(|it| it.score.bold) {
            remarks.checked.insert(bold.score.place);
            compared += 1;
            if bold.value.range.overlaps(best.value.range) {
                hold += 1;
            } else {
                remarks.findings.push(finding(bold, best, better, remarks));
            }
        }
    }
    if hold > 0 {
        remarks.pass(
            RULE,
            format!("Bold marks the best of its block, or a tie, in {}.", portion(hold, compared, "bold cell")),
        );
    }
    if compared < bold_count {
        let cells = counted(bold_count - compared, "bold cell");
        remarks.skip(RULE, format!("{cells} had no other method to compare with, or no known better direction."));
    }
}
