//! Turns what the preview shows into rules for the run, and into questions where it leaves a doubt.

use std::collections::BTreeSet;

use super::labels::{Meaning, Proposal, SideEvidence, propose};
use super::plan::SideSummary;
use super::preview::{Preview, SidePreview};
use super::side::layered;
use super::{Choices, Label, LabelSpec, Plan, Reading, TRUTH};
use crate::formats::{Axes, FormatError};
use crate::mask::{GridRules, Mismatch, Resize};
use crate::optic::completed_names;
use crate::problem::{Problem, Remedy};
use crate::text::some_of;

/// Asks where most of a method's previewed files miss the truth's grid. A single such file is a failed case instead.
pub fn settle_grids(preview: &Preview, plan: &mut Plan) -> GridRules {
    let mut rules = preview.grid_rules;
    let Some((path, mismatch)) = preview.usual_mismatch() else { return rules };
    let problem = Problem::from(mismatch.clone()).in_file(path);
    match mismatch {
        Mismatch::Size { truth, pred } if rules.resize.is_none() && (truth[2] == 1) == (pred[2] == 1) => {
            plan.questions.push(problem);
            rules.resize = Some(Resize::Nearest);
        }
        Mismatch::AxisOrder => {
            plan.questions.push(problem);
            rules.transpose = Some(true);
        }
        _ => plan.obstacles.push(problem),
    }
    (plan.confirmed.resize, plan.confirmed.transpose) = (rules.resize, rules.transpose);
    rules
}

/// The structures' names, if every side's files give them alike and the user has not said how to read the values.
fn names_in_files(sides: &[SidePreview], parts: &[Vec<String>]) -> Option<Vec<String>> {
    let is_open = |side: &SidePreview| side.choice.labels.is_none() && side.choice.threshold.is_none();
    let names: Vec<BTreeSet<&String>> = sides.iter().map(SidePreview::named_structures).collect::<Option<_>>()?;
    let are_alike = names.iter().all(|own| own.is_subset(&names[0]) || own.is_superset(&names[0]));
    let all: BTreeSet<&String> = names.into_iter().flatten().collect();
    (are_alike && sides.iter().all(is_open) && parts.iter().all(Vec::is_empty))
        .then(|| all.into_iter().cloned().collect())
}

/// The readings of every side, and the structures that all of them have.
pub fn settle_labels(
    sides: &[SidePreview],
    parts: &[Vec<String>],
    choices: &Choices,
    plan: &mut Plan,
) -> (Vec<Reading>, Option<Vec<String>>) {
    let evidence =
        sides.iter().zip(parts).map(|(side, parts)| SideEvidence { masks: side.masks(), parts, choice: &side.choice });
    let proposals = propose(&evidence.collect::<Vec<_>>(), choices.soft_threshold, choices.expect_optic);
    if let Some(names) = names_in_files(sides, parts) {
        let named = |(side, proposal): (&SidePreview, Proposal)| {
            let reading = Reading { meaning: Meaning::Named(names.clone()), ..proposal.reading.clone() };
            (reading, SideSummary { named: names.clone(), ..side.summary(proposal, &[]) })
        };
        let readings;
        (readings, plan.sides) = sides.iter().zip(proposals).map(named).unzip();
        return (readings, Some(completed_names(names)));
    }
    plan.obstacles.extend(sides.iter().find_map(|side| side.layered.as_deref()).map(layered));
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

fn ask_about_side(side: &SidePreview, proposal: &Proposal, plan: &mut Plan) {
    let name = &side.choice.side;
    let labels = |proposal: Option<String>| Remedy::Labels { side: Some(name.clone()), proposal };
    if let Some(failure) = side.first_failure.as_ref().filter(|_| side.masks().is_empty()) {
        plan.obstacles.push(failure.clone());
    }
    if let Some(cause) = side.contradiction(proposal) {
        plan.obstacles.push(Problem::new(cause).in_file(name).with_remedy(labels(None)));
    }
    // With a file for each case, a 3-D array is that case's volume and no stack of cases.
    let is_volume = |ambiguity: &FormatError| matches!(ambiguity, FormatError::AmbiguousAxes { proposal, .. } if *proposal == Axes::default());
    if side.ambiguity.as_ref().is_some_and(|(_, ambiguity)| is_volume(ambiguity)) && plan.pairs.len() > 1 {
        plan.notes.push(format!("{name}: each 3-D array is read as one volume."));
    } else if let Some((path, ambiguity)) = &side.ambiguity {
        plan.questions.push(Problem::from(ambiguity.clone()).in_file(path));
        *plan.confirmed.side_mut(name) = side.choice.clone();
    }
    let Some(doubt) = &proposal.doubt else { return };
    let confirmed = plan.confirmed.side_mut(name);
    let remedy = match &proposal.reading.meaning {
        Meaning::Threshold { at, structure } => {
            confirmed.threshold = Some(*at);
            confirmed.labels.get_or_insert_with(|| LabelSpec {
                structures: vec![(structure.clone(), vec![Label::Number(*at)])],
                background: Vec::new(),
            });
            Remedy::Threshold { side: Some(name.clone()), proposal: Some(*at) }
        }
        Meaning::Listed(spec) => {
            confirmed.labels = Some(spec.clone());
            labels(Some(spec.to_string()))
        }
        Meaning::Numbered | Meaning::Named(_) => {
            confirmed.labels = Some(LabelSpec::by_value(proposal.labels[0], proposal.labels[1..].iter().copied()));
            labels(None)
        }
    };
    plan.questions.push(Problem::new(doubt).in_file(name).with_remedy(remedy));
}

fn shared_structures(proposals: &[Proposal], plan: &mut Plan) -> Option<Vec<String>> {
    let named: Vec<&Vec<String>> = proposals.iter().filter_map(|proposal| proposal.structures.as_ref()).collect();
    let is_shared = |name: &&String| named.iter().all(|names| names.contains(name));
    let shared: Vec<String> = named.first()?.iter().filter(is_shared).cloned().collect();
    let others: BTreeSet<&String> = named.iter().copied().flatten().filter(|name| !is_shared(name)).collect();
    if shared.is_empty() {
        let cause = format!("No structure is in both the truth and every prediction ({})", some_of(others));
        plan.obstacles
            .push(Problem::new(cause).with_remedy(Remedy::Labels { side: Some(TRUTH.into()), proposal: None }));
    } else if !others.is_empty() {
        plan.notes.push(format!("Not scored, because only some of the sets name them: {}.", some_of(others)));
    }
    Some(shared)
}
