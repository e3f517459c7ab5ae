//! Settles how each side's values are read, and which structures are scored.

use std::collections::{BTreeMap, BTreeSet};

use super::dataset_file::DatasetLabels;
use super::labels::{Meaning, Proposal, SideEvidence, propose};
use super::naming::{SideNames, StatedNames, match_names};
use super::plan::SideSummary;
use super::preview::SidePreview;
use super::questions::{ask_about_anatomy, ask_about_side, check_soft_threshold};
use super::side::layered;
use super::{Choices, Label, LabelSpec, Plan, Reading, SideChoice};
use crate::optic::completed_names;
use crate::text::some_of;

/// What is known of one side before its values are looked at.
pub struct SideFacts {
    /// The structures that have files of their own.
    pub parts: Vec<String>,
    pub dataset: Option<DatasetLabels>,
    /// One of its paths.
    pub example: String,
}

pub struct Structures {
    /// The truth's, and then each method's.
    pub readings: Vec<Reading>,
    /// `None` takes every structure that turns up.
    pub scored: Option<Vec<String>>,
    /// For each side, the names that it is known to have, in its own order.
    pub known: Vec<Vec<String>>,
    /// The names that come from files, their headers or their names.
    pub stated: Vec<String>,
}

pub fn settle_structures(sides: &[SidePreview], facts: &[SideFacts], choices: &Choices, plan: &mut Plan) -> Structures {
    let stated_names = |(side, facts): (&SidePreview, &SideFacts)| {
        if facts.parts.is_empty() { StatedNames::of(side, facts.dataset.as_ref()) } else { StatedNames::default() }
    };
    let mut stated: Vec<StatedNames> = sides.iter().zip(facts).map(stated_names).collect();
    // A truth without names borrows a model's only if it is plainly numbered alike. Regions would hide that it is not.
    if stated[0].table.is_none()
        && stated[0].in_files.is_empty()
        && facts[0].parts.is_empty()
        && sides[0].choice.labels.is_none()
    {
        let is_lendable = |table: &mut LabelSpec| {
            table.structures.iter().all(|(_, labels)| labels.len() == 1)
                && (table.structures.len() == 1 || sides[0].holds_only(table))
        };
        for pred in stated[1..].iter_mut().filter(|pred| pred.in_files.is_empty()) {
            pred.table = pred.table.take_if(is_lendable);
        }
    }
    let with_table = |(side, stated): (&SidePreview, &StatedNames)| SideChoice {
        labels: side.choice.labels.clone().or(stated.table.clone()),
        ..side.choice.clone()
    };
    let in_force: Vec<SideChoice> = sides.iter().zip(&stated).map(with_table).collect();
    let evidence = (0..sides.len()).map(|at| SideEvidence {
        masks: sides[at].masks(),
        parts: &facts[at].parts,
        choice: &in_force[at],
    });
    let expect_optic = choices.expect_optic || choices.ask_anatomy;
    let mut proposals = propose(&evidence.collect::<Vec<_>>(), choices.soft_threshold, expect_optic);
    for (proposal, stated) in proposals.iter_mut().zip(&stated).filter(|(_, stated)| !stated.in_files.is_empty()) {
        (proposal.reading.meaning, proposal.structures) = (Meaning::Named, Some(stated.in_files.clone()));
        (proposal.is_open, proposal.doubt) = (true, None);
    }
    if stated.iter().all(|stated| stated.table.is_none() && stated.in_files.is_empty()) {
        ask_about_anatomy(sides, facts, &proposals, choices, plan);
    }
    check_soft_threshold(&proposals, choices, plan);

    let own_names = |proposal: &Proposal| {
        proposal.structures.clone().unwrap_or_else(|| proposal.labels[1..].iter().map(Label::to_string).collect())
    };
    let side_names = |at: usize| SideNames {
        names: if facts[at].parts.is_empty() { own_names(&proposals[at]) } else { facts[at].parts.clone() },
        table: stated[at].table.as_ref(),
        renames: &sides[at].choice.renames,
    };
    let side_names: Vec<SideNames> = (0..sides.len()).map(side_names).collect();
    let (names, by_number) = match_names(&side_names);
    if !by_number.is_empty() {
        let pairs = some_of(by_number.iter().map(|[ours, theirs]| format!("{ours} with {theirs}")));
        plan.notes.push(format!("Matched by their numbers, since the names differ: {pairs}."));
    }
    let called = |(side, names): (&SideNames, &BTreeMap<String, String>)| {
        let mut seen = BTreeSet::new();
        completed_names(side.names.iter().map(|name| &names[name]).filter(|&name| seen.insert(name)).cloned())
    };
    let known: Vec<Vec<String>> = side_names.iter().zip(&names).map(called).collect();
    let scored = shared_structures(&proposals, &known, plan);

    let (mut readings, mut from_files) = (Vec::new(), Vec::new());
    for (at, (proposal, names)) in proposals.into_iter().zip(names).enumerate() {
        let (side, is_named) = (&sides[at], proposal.reading.meaning == Meaning::Named);
        plan.obstacles.extend(side.layered.as_deref().filter(|_| !is_named).map(layered));
        ask_about_side(side, &proposal, plan);
        if is_named || stated[at].table.is_some() || !facts[at].parts.is_empty() {
            from_files.extend(known[at].iter().cloned());
        }
        let names = if is_named || names.iter().any(|(own, called)| own != called) { names } else { BTreeMap::new() };
        readings.push(Reading { names, ignored: side.ignored.clone(), ..proposal.reading.clone() });
        let named = if is_named { known[at].clone() } else { Vec::new() };
        plan.sides.push(SideSummary {
            named,
            has_own_names: stated[at].table.is_some() || side.choice.labels.is_some(),
            ..side.summary(proposal, &facts[at].parts)
        });
    }
    Structures { readings, scored, known, stated: from_files }
}

/// Those that the truth can have and some method can predict. A method that lacks one of them misses it.
fn shared_structures(proposals: &[Proposal], known: &[Vec<String>], plan: &mut Plan) -> Option<Vec<String>> {
    let are_preds_open = proposals[1..].iter().any(|proposal| proposal.is_open);
    let mut seen = BTreeSet::new();
    let all: Vec<&String> = known.iter().flatten().filter(|&name| seen.insert(name)).collect();
    let is_predicted = |name: &&String| are_preds_open || known[1..].iter().any(|names| names.contains(name));
    let is_true = |name: &&String| proposals[0].is_open || known[0].contains(name);
    let (shared, others): (Vec<&String>, Vec<&String>) =
        all.into_iter().partition(|name| is_true(name) && is_predicted(name));
    if !shared.is_empty() && !others.is_empty() {
        plan.notes.push(format!("Not scored, because only some of the sets name them: {}.", some_of(others)));
    }
    (!proposals[0].is_open || !are_preds_open).then(|| shared.into_iter().cloned().collect())
}
