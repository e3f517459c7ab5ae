//! The questions that the preview raises.

use super::evidence::{Clues, Doubter, Evidence};
use super::labels::{Meaning, Proposal};
use super::preview::{Preview, SidePreview};
use super::side::read_side;
use super::structures::SideFacts;
use super::workload::{Job, Recipe};
use super::{Choices, Label, LabelSpec, Plan, TRUTH};
use crate::anatomy::names_eyes;
use crate::files::Store;
use crate::formats::{Axes, FormatError};
use crate::mask::{Fit, GridRules, Mismatch, Resize};
use crate::optic::CUP;
use crate::problem::{Problem, Remedy};
use crate::text::some_of;

/// Asks where most of a method's previewed files miss the truth's grid. A single such file is a failed case instead.
pub fn settle_grids(preview: &Preview, plan: &mut Plan) -> GridRules {
    let mut rules = preview.grid_rules;
    let Some((path, mismatch)) = preview.usual_mismatch() else { return rules };
    let problem = Problem::from(mismatch.clone()).in_file(path);
    match mismatch {
        Mismatch::Size { truth, pred } if rules.resize.is_none() && (truth[2] == 1) == (pred[2] == 1) => {
            rules.resize = Some(Resize::Nearest)
        }
        Mismatch::DoubtfulPlace { .. } => rules.resize = Some(Resize::Place),
        Mismatch::AxisOrder => rules.transpose = Some(true),
        _ => {}
    }
    if rules == preview.grid_rules { &mut plan.obstacles } else { &mut plan.questions }.push(problem);
    (plan.confirmed.resize, plan.confirmed.transpose) = (rules.resize, rules.transpose);
    rules
}

pub fn ask_about_side(side: &SidePreview, proposal: &Proposal, plan: &mut Plan) {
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
    if side.has_one_hot_channels {
        plan.notes
            .push(format!("{name}: each array has a channel for each class, of which the first is the background."));
    } else if side.ambiguity.as_ref().is_some_and(|(_, ambiguity)| is_volume(ambiguity)) && plan.pairs.len() > 1 {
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
            confirmed.labels.get_or_insert_with(|| LabelSpec::single(structure, Label::Number(*at)));
            Remedy::Threshold { side: Some(name.clone()), proposal: Some(*at) }
        }
        Meaning::Listed(spec) => {
            confirmed.labels = Some(spec.clone());
            Remedy::Labels { side: (*spec != LabelSpec::any()).then(|| name.clone()), proposal: Some(spec.to_string()) }
        }
        Meaning::Numbered | Meaning::Named => {
            confirmed.labels = Some(LabelSpec::by_value(proposal.labels[0], proposal.labels[1..].iter().copied()));
            labels(None)
        }
    };
    plan.questions.push(Problem::new(doubt).in_file(name).with_remedy(remedy));
}

/// One label inside another may be a cup in its rim, or a tumour in a liver.
pub fn ask_about_anatomy(
    sides: &[SidePreview],
    facts: &[SideFacts],
    proposals: &[Proposal],
    choices: &Choices,
    plan: &mut Plan,
) {
    let optic = |proposal: &Proposal| match &proposal.reading.meaning {
        Meaning::Listed(spec) if spec.structures.iter().any(|(name, _)| name == CUP) => Some(spec.clone()),
        _ => None,
    };
    // Harvard-FairSeg's negative labels are its own.
    let is_stated = |at: usize| {
        sides[at].choice.labels.is_some()
            || !facts[at].parts.is_empty()
            || proposals[at].labels.iter().any(|&label| label < Label::ZERO)
    };
    let is_shown_by_nesting =
        |spec: &LabelSpec| spec.lists(Label::WHITE) || spec.foreground().any(|label| label.number().is_none());
    plan.has_inferred_labels = (0..sides.len()).any(|at| {
        sides[at].choice.labels.is_none() && optic(&proposals[at]).is_some_and(|spec| is_shown_by_nesting(&spec))
    });
    let is_known = choices.expect_optic || (0..sides.len()).any(|at| is_stated(at) || names_eyes(&facts[at].example));
    let Some(spec) = optic(&proposals[0]).filter(|_| choices.ask_anatomy && !is_known) else { return };
    let [cup, rim] = [0, 1].map(|index| some_of(&spec.structures[index].1));
    let cause =
        format!("The label {cup} lies inside {rim}, as an optic cup does inside its rim. Are these masks of eyes?");
    plan.questions.push(Problem::new(cause).with_remedy(Remedy::Anatomy));
    plan.confirmed.expect_optic = true;
}

/// A threshold for soft maps that finds none would otherwise be passed over without a word.
pub fn check_soft_threshold(proposals: &[Proposal], choices: &Choices, plan: &mut Plan) {
    let is_unused = !proposals.iter().any(|proposal| matches!(proposal.reading.meaning, Meaning::Threshold { .. }));
    let Some(at) = choices.soft_threshold.filter(|_| is_unused) else { return };
    let would_matter = |proposal: &Proposal| {
        proposal.labels.len() > 2 || proposal.labels[1..].iter().any(|label| label.channels()[0] < at)
    };
    let cause = format!("Every set holds labels and no soft map, so the threshold of {at} applies to none");
    if proposals.iter().any(would_matter) {
        plan.obstacles.push(Problem::new(cause).with_remedy(Remedy::SideThreshold));
    } else {
        plan.notes.push(cause + ".");
    }
}

/// Where a method has none of the truth's names, its structures are matched by overlap, and never by their order.
pub fn ask_about_unmatched(
    known: &[Vec<String>],
    recipe: &Recipe,
    previewed: &[&Job],
    store: &dyn Store,
    plan: &mut Plan,
) {
    let is_apart = |names: &Vec<String>| {
        !names.is_empty() && !known[0].is_empty() && !names.iter().any(|name| known[0].contains(name))
    };
    for side in (1..known.len()).filter(|&side| is_apart(&known[side]) && !plan.confirmed.as_read) {
        let mut evidence = Evidence::default();
        for job in previewed {
            let Ok(files) = &job.preds[side - 1] else { continue };
            let sides = (read_side(&job.truth, &recipe.truth, store), read_side(files, &recipe.preds[side - 1], store));
            let (Ok(truths), Ok(preds)) = sides else { continue };
            for (truth, pred) in truths.segmentations.iter().zip(preds.segmentations) {
                let Ok(fit) = Fit::new(&truth.geometry, &pred.geometry, recipe.rules.grid) else { continue };
                evidence.add(&Clues::new(fit.truth_on_grid(truth).as_ref().unwrap_or(truth), &fit.aligned(pred)));
            }
        }
        let doubt = Doubter { recipe, plan, choices: &plan.confirmed }.other_matching(side, &evidence);
        if let Some((problem, proposal)) = doubt.and_then(|doubt| Some((doubt.problem, doubt.proposal?))) {
            plan.questions.push(problem);
            plan.confirmed = proposal;
            return;
        }
    }
    if recipe.rules.structures.as_ref().is_some_and(Vec::is_empty) {
        let cause =
            format!("No structure is in both the truth and the predictions ({})", some_of(known.iter().flatten()));
        plan.obstacles
            .push(Problem::new(cause).with_remedy(Remedy::Labels { side: Some(TRUTH.into()), proposal: None }));
    }
}
