//! Overall is a weighted mean of the groups and of any cases in no group.

use super::{TableRemarks, places, portion};
use crate::check::breakdown::{Breakdown, Known};
use crate::check::number::Interval;
use crate::check::report::{CheckRule, Remark};
use crate::text::{counted, listed};

const RULE: CheckRule = CheckRule::OverallRange;

/// What the group sizes make of one Overall.
struct Weighing {
    /// The weighted mean of the groups.
    mean: Interval,
    ungrouped: u32,
    /// The mean that the ungrouped cases would need, unless there are none or it is printed.
    needed: Option<Interval>,
    explains: bool,
}

impl Weighing {
    fn new(breakdown: &Breakdown, overall: Known) -> Option<Self> {
        let sizes = breakdown.sizes.as_ref()?;
        let printed_ungrouped = breakdown.ungrouped.map(|known| (known, sizes.ungrouped));
        let parts: Vec<_> =
            breakdown.groups.iter().copied().zip(sizes.groups.iter().copied()).chain(printed_ungrouped).collect();
        let count: f64 = parts.iter().map(|(_, size)| f64::from(*size)).sum();
        let sum =
            |end: usize| parts.iter().map(|(it, size)| it.value.range.ends()[end] * f64::from(*size)).sum::<f64>();
        let mean = Interval { low: sum(0) / count, high: sum(1) / count };
        let ungrouped = if printed_ungrouped.is_some() { 0 } else { sizes.ungrouped };
        let (range, rest) = (overall.value.range, f64::from(ungrouped));
        let needed = (ungrouped > 0).then(|| Interval {
            low: (range.low * (count + rest) - sum(1)) / rest,
            high: (range.high * (count + rest) - sum(0)) / rest,
        });
        let possible = Interval { low: 0.0, high: if breakdown.metric.is_share { 1.0 } else { f64::INFINITY } };
        let explains = needed.map_or(mean.overlaps(range), |needed| sizes.are_ceilings || needed.overlaps(possible));
        Some(Self { mean, ungrouped, needed, explains })
    }

    fn arithmetic(&self, overall: Known) -> String {
        let mean = format!("weighted by their sizes the groups give {}", overall.value.format_range(self.mean));
        match self.needed.map(|needed| overall.value.format_range(needed)) {
            Some(needed) => format!(
                "{mean}, and the {} would need a mean of {needed}",
                counted(self.ungrouped as usize, "ungrouped case")
            ),
            None => mean,
        }
    }

    fn line(&self, overall: Known) -> String {
        let subject = &overall.score.subject;
        let line = format!(
            "{} {} {}: {}.",
            subject.row_name(),
            subject.column_name(),
            overall.value,
            self.arithmetic(overall)
        );
        line.trim().to_owned()
    }
}

/// How one breakdown fared, which the rule on shares builds on.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::check) enum Standing {
    Untested,
    OutOfRange,
    /// In range, and the sizes are unknown or do not give it.
    InRange,
    ExplainedBySizes,
}

fn finding(
    breakdown: &Breakdown,
    overall: Known,
    range: Interval,
    weighing: Option<&Weighing>,
    remarks: &TableRemarks,
) -> Remark {
    let side = if overall.value.range.is_below(range) { "below" } else { "above" };
    let groups = listed(breakdown.groups.iter().map(|group| format!("{} {}", group.group(), group.value)));
    let question =
        if weighing.is_some() { "Were they computed on the same cases?" } else { "Do some cases belong to no group?" };
    let sentence =
        format!("Overall {} {} lies {side} every group ({groups}). {question}", breakdown.metric.name, overall.value);
    let value = overall.value;
    let mut arithmetic = vec![format!(
        "Overall stands for {}. A mean of the groups lies within {}.",
        value.format_range(value.range),
        value.format_range(range)
    )];
    arithmetic.extend(weighing.map(|weighing| weighing.line(overall)));
    let assumption = match weighing {
        Some(_) => "Overall is the mean over all cases, and the group sizes hold for this row",
        None => "Overall is the mean over all cases, and every case belongs to one of the printed groups",
    };
    Remark {
        arithmetic,
        assumptions: vec![assumption.into()],
        compared_with: places(breakdown.groups.iter().copied()),
        ..remarks.remark_on(overall, RULE, sentence)
    }
}

/// One note for several cells, with a line of arithmetic for each.
fn note(cells: &[(Known, Weighing)], rule: CheckRule, sentence: String, remarks: &mut TableRemarks) {
    if !cells.is_empty() {
        remarks.notes.push(Remark {
            arithmetic: cells.iter().map(|(overall, weighing)| weighing.line(*overall)).collect(),
            cells: places(cells.iter().map(|(overall, _)| *overall)),
            ..remarks.remark(rule, sentence)
        });
    }
}

/// Returns the standing of each breakdown. `are_means` is false for medians, which sizes say nothing about.
pub(in crate::check) fn check(breakdowns: &[Breakdown], are_means: bool, remarks: &mut TableRemarks) -> Vec<Standing> {
    let (mut tested, mut in_range, mut exact, mut gaps) = (0, 0, 0, 0);
    let (mut through_ungrouped, mut missed) = (Vec::new(), Vec::new());
    let mut standings = Vec::new();
    for breakdown in breakdowns {
        let testable = breakdown.overall.filter(|_| breakdown.groups.len() > 1 && breakdown.metric.averages);
        let Some(overall) = testable else {
            standings.push(Standing::Untested);
            continue;
        };
        let parts = || breakdown.groups.iter().copied().chain(breakdown.ungrouped);
        let range = Interval::spanning(parts().flat_map(|part| part.value.range.ends()));
        let is_inside = overall.value.range.overlaps(range);
        if breakdown.lacks_a_group && !is_inside {
            gaps += 1;
            standings.push(Standing::Untested);
            continue;
        }
        tested += 1;
        in_range += usize::from(is_inside);
        remarks.checked.extend(places(parts().chain([overall])));
        standings.push(match Weighing::new(breakdown, overall).filter(|_| are_means) {
            Some(weighing) if weighing.explains => {
                if weighing.mean.overlaps(overall.value.range) {
                    exact += 1;
                } else {
                    through_ungrouped.push((overall, weighing));
                }
                Standing::ExplainedBySizes
            }
            weighing if is_inside => {
                missed.extend(weighing.map(|weighing| (overall, weighing)));
                Standing::InRange
            }
            weighing => {
                remarks.findings.push(finding(breakdown, overall, range, weighing.as_ref(), remarks));
                Standing::OutOfRange
            }
        });
    }

    if in_range > 0 {
        remarks.pass(
            RULE,
            format!("Overall lies between the lowest and the highest group in {}.", portion(in_range, tested, "cell")),
        );
    }
    if exact > 0 {
        remarks.pass(
            RULE,
            format!("Overall is the groups' mean, weighted by their sizes, in {}.", portion(exact, tested, "cell")),
        );
    }
    if gaps > 0 {
        remarks.skip(RULE, format!("In {}, a group that may count in Overall has no value.", counted(gaps, "cell")));
    } else if tested == 0 {
        remarks.skip(RULE, "No overall mean stands beside the means of two or more groups.");
    }
    let cells = counted(through_ungrouped.len(), "cell");
    note(
        &through_ungrouped,
        RULE,
        format!("In {cells} Overall is not the groups' weighted mean, which the ungrouped cases can explain."),
        remarks,
    );
    let cells = counted(missed.len(), "cell");
    let sentence = format!(
        "In {cells} Overall lies between the groups but is not what their sizes give. Cases that lack the structure, or a mean over patients, can do that."
    );
    note(&missed, CheckRule::GroupShare, sentence, remarks);
    standings
}
