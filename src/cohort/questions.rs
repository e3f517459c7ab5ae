//! Turns what the sample shows into rules for the run, and into questions where it leaves a doubt.

use std::collections::BTreeSet;

use super::grid::{GridRules, Mismatch};
use super::labels::{Meaning, Proposal, SideEvidence, propose};
use super::sample::{Sample, SideSample};
use super::wording::{size_text, some_of};
use super::{Choices, Label, LabelSpec, Plan, Reading, Resize, TRUTH, Topic};
use crate::formats::{Axes, FormatError};

/// Asks where most of a method's sampled files miss the truth's grid. A single such file is a failed case instead.
pub fn settle_grids(sample: &Sample, plan: &mut Plan) -> GridRules {
    let mut rules = sample.grid_rules;
    let Some((path, mismatch)) = sample.usual_mismatch() else { return rules };
    match mismatch {
        Mismatch::Size { truth, pred } if rules.resize.is_none() && (truth[2] == 1) == (pred[2] == 1) => {
            let text = format!("{path}: its size is {} and the truth's is {}", size_text(*pred), size_text(*truth));
            plan.ask(
                Topic::Resize,
                text,
                "--resize nearest to scale the predictions, or --resize crop to cut the truth's centre",
            );
            rules.resize = Some(Resize::Nearest);
        }
        Mismatch::AxisOrder => {
            let text = format!(
                "{path}: only one side has a NIfTI-style header, and the sizes cannot tell whether the axes run the same way"
            );
            plan.ask(
                Topic::Transpose,
                text,
                "--transpose true for arrays as nibabel gives them (x first), or --transpose false as SimpleITK does",
            );
            rules.transpose = Some(true);
        }
        _ => plan.obstacles.push(format!("{path}: {mismatch}")),
    }
    (plan.confirmed.resize, plan.confirmed.transpose) = (rules.resize, rules.transpose);
    rules
}

/// The readings of every side, and the structures that all of them have.
pub fn settle_labels(
    sides: &[SideSample],
    parts: &[Vec<String>],
    choices: &Choices,
    plan: &mut Plan,
) -> (Vec<Reading>, Option<Vec<String>>) {
    let evidence =
        sides.iter().zip(parts).map(|(side, parts)| SideEvidence { masks: side.masks(), parts, choice: &side.choice });
    let proposals = propose(&evidence.collect::<Vec<_>>(), choices.soft_threshold, choices.expect_optic);
    let structures = shared_structures(&proposals, plan);
    let mut readings = Vec::new();
    for ((side, parts), proposal) in sides.iter().zip(parts).zip(proposals) {
        ask_about_side(side, &proposal, plan);
        let is_shown_by_nesting = |spec: &LabelSpec| spec.structures.len() > 1 && spec.lists(Label::WHITE);
        plan.has_inferred_labels |= side.choice.labels.is_none()
            && matches!(&proposal.reading.meaning, Meaning::Listed(spec) if is_shown_by_nesting(spec) || spec.foreground().any(|label| label.number().is_none()));
        readings.push(proposal.reading.clone());
        plan.sides.push(side.summary(proposal, parts));
    }
    (readings, structures)
}

fn ask_about_side(side: &SideSample, proposal: &Proposal, plan: &mut Plan) {
    let name = &side.choice.side;
    let flag = if name == TRUTH { "--truth" } else { "--pred" };
    if let Some(failure) = side.first_failure.as_ref().filter(|_| side.masks().is_empty()) {
        plan.obstacles.push(failure.clone());
    }
    if let Some(cause) = side.contradiction(proposal) {
        plan.obstacles.push(format!("{name}: {cause}. Correct them with {flag}-labels, or give {flag}-threshold"));
    }
    // With a file for each case, a 3-D array is that case's volume and no stack of cases.
    let is_volume = |ambiguity: &FormatError| matches!(ambiguity, FormatError::AmbiguousAxes { proposal, .. } if *proposal == Axes::default());
    if side.ambiguity.as_ref().is_some_and(|(_, ambiguity)| is_volume(ambiguity)) && plan.pairs.len() > 1 {
        plan.notes.push(format!("{name}: each 3-D array is read as one volume."));
    } else if let Some((path, ambiguity)) = &side.ambiguity {
        let (text, flags) = match ambiguity {
            FormatError::AmbiguousAxes { shape, proposal, alternatives } => (
                format!(
                    "an array of shape ({}) can be read in several ways. It is taken as {}",
                    some_of(shape),
                    proposal.describe()
                ),
                format!("--axes {proposal}, or else {}", some_of(alternatives)),
            ),
            _ => (
                "it holds several arrays that could be the mask".into(),
                format!("--key with one of {}", some_of(side.key_options())),
            ),
        };
        plan.ask(Topic::Axes, format!("{path}: {text}"), flags);
        *plan.confirmed.side_mut(name) = side.choice.clone();
    }
    let Some(doubt) = &proposal.doubt else { return };
    let confirmed = plan.confirmed.side_mut(name);
    let flags = match &proposal.reading.meaning {
        Meaning::Threshold { at, structure } => {
            confirmed.threshold = Some(*at);
            confirmed.labels.get_or_insert_with(|| LabelSpec {
                structures: vec![(structure.clone(), vec![Label::Number(*at)])],
                background: Vec::new(),
            });
            format!("--threshold {at} or another value, or {flag}-labels if they are labels")
        }
        Meaning::Listed(spec) => {
            confirmed.labels = Some(spec.clone());
            format!("{flag}-labels '{spec}' or other labels")
        }
        Meaning::Numbered => {
            confirmed.labels = Some(LabelSpec::by_value(proposal.labels[0], proposal.labels[1..].iter().copied()));
            "--truth-labels and --pred-labels".into()
        }
    };
    plan.ask(Topic::Labels, format!("{name}: {doubt}"), flags);
}

fn shared_structures(proposals: &[Proposal], plan: &mut Plan) -> Option<Vec<String>> {
    let named: Vec<&Vec<String>> = proposals.iter().filter_map(|proposal| proposal.structures.as_ref()).collect();
    let is_shared = |name: &&String| named.iter().all(|names| names.contains(name));
    let shared: Vec<String> = named.first()?.iter().filter(is_shared).cloned().collect();
    let others: BTreeSet<&String> = named.iter().copied().flatten().filter(|name| !is_shared(name)).collect();
    if shared.is_empty() {
        plan.obstacles.push(format!("No structure is in both the truth and every prediction ({}). Name them alike with --truth-labels and --pred-labels", some_of(others)));
    } else if !others.is_empty() {
        plan.notes.push(format!("Not scored, because only some of the sets name them: {}.", some_of(others)));
    }
    Some(shared)
}
