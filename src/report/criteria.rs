//! The sentences on criteria.

use super::numbers::{self, count, metric_name};
use super::verdicts::subject;
use crate::fairness::results::{Analysis, CriterionCheck, CriterionResult, Outcome, Overview};
use crate::fairness::{Criterion, CriterionKind};

pub(super) fn outcome_word(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Passed => "passed",
        Outcome::Undecided => "undecided",
        Outcome::Failed => "failed",
    }
}

/// `Dice of at least 0.8 in every group`.
pub fn demand(overview: &Overview, criterion: &Criterion) -> String {
    let Criterion { kind, metric, limit, structure } = criterion;
    let name = structure.as_ref().map_or(metric_name(*metric, overview.unit), |structure| subject(structure, *metric));
    match kind {
        CriterionKind::Floor => {
            format!("{name} of at {} {limit} in every group", if criterion.is_ceiling() { "most" } else { "least" })
        }
        CriterionKind::Gap => format!("a gap in {name} of at most {limit}"),
        CriterionKind::Drop => {
            let baseline = overview.options.baseline.as_deref().unwrap_or_default();
            format!("no group's {name} worse than with {baseline} by more than {limit}")
        }
    }
}

/// `Failed for unet: Dice of at least 0.8 in every group.`
pub(super) fn verdict(overview: &Overview, result: &CriterionResult) -> String {
    let of_method = if overview.methods.len() > 1 { format!(" for {}", result.method) } else { String::new() };
    format!(
        "{}{of_method}: {}.",
        numbers::capitalised(outcome_word(result.outcome)),
        demand(overview, &result.criterion)
    )
}

/// The check that decides it, and what would settle it.
pub(super) fn reason(analysis: &Analysis, result: &CriterionResult) -> String {
    let Some((check, breakdown)) = result.deciding.as_ref().and_then(|check| Some((check, analysis.part(check.part)?)))
    else {
        return "There are no scores to check it on.".into();
    };
    let CriterionCheck { part, group, structure, estimate, more_patients, outcome } = check;
    let Criterion { kind, metric, .. } = result.criterion;
    let (subject, attribute, figure) =
        (subject(structure, metric), &breakdown.attribute, numbers::estimate(metric, *estimate));
    let whose = if *part == 0 {
        "all cases".into()
    } else {
        format!("{attribute} “{}”", breakdown.groups[*group as usize].group)
    };
    let fact = match kind {
        CriterionKind::Floor => format!("{subject} for {whose} is {figure}"),
        CriterionKind::Gap => format!("the gap in {subject} by {attribute} is {figure}"),
        CriterionKind::Drop => format!("{subject} for {whose} is worse by {figure}"),
    };
    let place = if kind == CriterionKind::Gap || *part == 0 { "" } else { " in that group" };
    let ending = match (outcome, more_patients, estimate.interval) {
        (Outcome::Passed, ..) if result.outcome != Outcome::Passed => {
            " This report withholds some groups, which are not checked here.".into()
        }
        (Outcome::Undecided, Some(more), Some(_)) => {
            format!(" About {}{place} would settle it.", count(*more, "more patient"))
        }
        (Outcome::Undecided, Some(more), None) => {
            format!(" A group is too small to judge, and needs at least {}.", count(*more, "more patient"))
        }
        (Outcome::Undecided, None, _) => {
            " That is too near the limit to say how many more patients would settle it.".into()
        }
        _ => String::new(),
    };
    let nearest = if *outcome == Outcome::Passed { "Nearest to the limit, " } else { "" };
    let left_out = match analysis.attributes.iter().map(|of| of.left_out_group_count).sum() {
        0 => String::new(),
        groups => format!(" Left out by choice: {}.", count(groups, "group")),
    };
    let tally = format!("{} of {} pass.", result.checks_passed, count(result.checks, "check"));
    format!("{}.{ending} {tally}{left_out}", numbers::capitalised(&format!("{nearest}{fact}")))
}
