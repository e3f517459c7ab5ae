//! Pairs each true case with its predictions.

use std::collections::HashMap;

use super::names::{CaseFiles, SetCases};
use super::plan::{PairSummary, Unmatched};
use super::workload::Job;
use super::{Choices, MissingRule, Plan};
use crate::cases::ids::{IdMatch, IdMatcher, Sharing};
use crate::cases::words::{is_separator, is_side_word, words};
use crate::formats::stem;
use crate::problem::{Problem, Remedy};
use crate::text::path::file_name;
use crate::text::{counted, some_of};

const SHOWN_PAIRS: usize = 200;

/// One job per true case. `lone_files`: each side is one file or one folder of structures, so that their names need not agree.
pub fn pair(truth: SetCases, preds: Vec<SetCases>, lone_files: bool, choices: &Choices, plan: &mut Plan) -> Vec<Job> {
    plan.notes.extend(
        lacking_parts(&truth)
            .map(|files| format!("Taken as not contoured, and not scored, since there is no true file: {files}.")),
    );
    for (method, pred) in plan.methods.iter().zip(&preds) {
        plan.notes
            .extend(lacking_parts(pred).map(|files| {
                format!("Counted as missed where the truth has it, since {method} has no file: {files}.")
            }));
    }
    let matcher = IdMatcher::new(truth.cases.iter().map(|case| case.id.as_str()));
    let mut preds_of_case: Vec<Vec<Result<CaseFiles, Problem>>> =
        truth.cases.iter().map(|_| Vec::with_capacity(preds.len())).collect();
    for (method, pred) in plan.methods.clone().into_iter().zip(preds) {
        let pred_ids: Vec<&str> = pred.cases.iter().map(|case| case.id.as_str()).collect();
        let mut matches = if lone_files { vec![IdMatch::Exact(0)] } else { matcher.find(&pred_ids, Sharing::OneToOne) };
        if matches.iter().all(|found| found.index().is_none()) {
            matches = match_without_endings(&truth.cases, &pred.cases);
        }
        apply_manual_pairs(&mut matches, &truth.cases, &pred.cases, &method, choices);
        describe(&matches, &truth.cases, &pred.cases, &method, plan);
        let lacking = |case: &CaseFiles, found: &IdMatch| match found {
            IdMatch::Ambiguous(candidates) => {
                let paths = some_of(candidates.iter().map(|&index| pred.cases[index].path()));
                Problem::new(format!("it resembles {paths}, but not that alone. Name the files alike"))
                    .in_file(case.path())
            }
            _ => Problem::new(format!("{method} has no prediction for it")).in_file(case.path()),
        };
        let causes: Vec<Result<usize, Problem>> = truth
            .cases
            .iter()
            .zip(&matches)
            .map(|(case, found)| found.index().ok_or_else(|| lacking(case, found)))
            .collect();
        let mut unclaimed: Vec<Option<CaseFiles>> = pred.cases.into_iter().map(Some).collect();
        for (preds, index) in preds_of_case.iter_mut().zip(causes) {
            preds.push(index.map(|index| unclaimed[index].take().expect("matches are one to one")));
        }
    }
    drop(matcher);
    let jobs: Vec<Job> =
        truth.cases.into_iter().zip(preds_of_case).map(|(truth, preds)| Job { truth, preds, case_count: 1 }).collect();
    plan.pairs = jobs.iter().take(SHOWN_PAIRS).map(summary).collect();
    ask_about_missing(&jobs, choices, plan);
    jobs
}

/// What ends every id of a set tells no case from another: `01_manual1` is `01_test`. A side, as in `01_left`, does.
fn match_without_endings(truth: &[CaseFiles], preds: &[CaseFiles]) -> Vec<IdMatch> {
    fn bare(cases: &[CaseFiles]) -> Vec<&str> {
        let first = cases.first().filter(|_| cases.len() > 1).map_or("", |case| &case.id);
        let is_shared = |ending: &&str| {
            cases.iter().all(|case| case.id.ends_with(ending)) && !words(ending).iter().any(|word| is_side_word(word))
        };
        let ending = first.match_indices(is_separator).map(|(at, _)| &first[at..]).find(is_shared).unwrap_or("");
        cases.iter().map(|case| &case.id[..case.id.len() - ending.len()]).collect()
    }
    let as_loose = |found: IdMatch| found.index().map_or(found, IdMatch::Loose);
    IdMatcher::new(bare(truth)).find(&bare(preds), Sharing::OneToOne).into_iter().map(as_loose).collect()
}

fn lacking_parts(set: &SetCases) -> Option<String> {
    let lacking =
        set.cases.iter().flat_map(|case| case.lacking(&set.parts).map(|part| format!("{part} of {}", case.id)));
    Some(some_of(lacking)).filter(|files| !files.is_empty())
}

fn apply_manual_pairs(
    matches: &mut [IdMatch],
    truth: &[CaseFiles],
    preds: &[CaseFiles],
    method: &str,
    choices: &Choices,
) {
    let mut case_of_pred: HashMap<usize, usize> =
        matches.iter().zip(0..).filter_map(|(found, case)| Some((found.index()?, case))).collect();
    for pair in choices.pairs.iter().filter(|pair| pair.method == method) {
        let case = truth.binary_search_by(|case| case.id.cmp(&pair.truth_id));
        let is_meant = |pred: &CaseFiles| {
            pred.id == pair.pred_id || [file_name(pred.path()), stem(pred.path())].contains(&pair.pred_id.as_str())
        };
        let (Ok(case), Some(pred)) = (case, preds.iter().position(is_meant)) else { continue };
        if let Some(earlier) = case_of_pred.insert(pred, case).filter(|&earlier| matches[earlier].index() == Some(pred))
        {
            matches[earlier] = IdMatch::None;
        }
        matches[case] = IdMatch::Exact(pred);
    }
}

fn describe(matches: &[IdMatch], truth: &[CaseFiles], preds: &[CaseFiles], method: &str, plan: &mut Plan) {
    let mut is_paired = vec![false; preds.len()];
    matches.iter().filter_map(IdMatch::index).for_each(|index| is_paired[index] = true);
    if !is_paired.contains(&true) {
        let (ours, theirs) = (truth[0].path(), preds[0].path());
        let mut namesakes = truth.iter().map(CaseFiles::path).filter(|path| stem(path) == stem(theirs));
        let cause = match namesakes.next().zip(namesakes.next()) {
            Some((first, second)) => format!(
                "both {first} and {second} have its name. Put each site's predictions in a folder that is named as its \
                 true masks' is, or score the sites apart and pool their per-case scores"
            ),
            None => {
                format!("no file of {method} is named like a true mask, such as {ours}. Give each case one id in both")
            }
        };
        plan.obstacles.push(Problem::new(cause).in_file(theirs));
    }
    let loose = truth.iter().zip(matches).find_map(|(case, found)| match *found {
        IdMatch::Loose(index) => {
            Some(format!("{method} spells ids differently: its {:?} is paired with {:?}.", preds[index].id, case.id))
        }
        _ => None,
    });
    // With one case there is nothing else that it could be.
    plan.notes.extend(loose.filter(|_| truth.len() > 1 || preds.len() > 1));
    let spare: Vec<&CaseFiles> =
        preds.iter().zip(is_paired).filter(|(_, is_paired)| !is_paired).map(|(case, _)| case).collect();
    if !spare.is_empty() {
        let paths = some_of(spare.iter().map(|case| case.path()));
        plan.notes.push(format!(
            "{method} has {} with no true mask, not scored: {paths}.",
            counted(spare.len(), "prediction")
        ));
    }
    let truth_ids: Vec<String> = truth
        .iter()
        .zip(matches)
        .filter(|(_, found)| found.index().is_none())
        .map(|(case, _)| case.id.clone())
        .collect();
    if !truth_ids.is_empty() || !spare.is_empty() {
        plan.unmatched.push(Unmatched {
            method: method.into(),
            truth_ids,
            pred_ids: spare.iter().map(|case| case.id.clone()).collect(),
        });
    }
}

fn summary(job: &Job) -> PairSummary {
    let names = |case: Option<&CaseFiles>| {
        case.into_iter().flat_map(|case| &case.files).map(|file| file.entry.name().to_string()).collect()
    };
    let sides = [Some(&job.truth)].into_iter().chain(job.preds.iter().map(|pred| pred.as_ref().ok()));
    PairSummary { id: job.truth.id.clone(), files: sides.map(names).collect() }
}

fn ask_about_missing(jobs: &[Job], choices: &Choices, plan: &mut Plan) {
    let fault = |case: &CaseFiles| case.fault.clone().map(Problem::from);
    let cause = |job: &Job| {
        fault(&job.truth)
            .or_else(|| job.preds.iter().find_map(|pred| pred.as_ref().map_or_else(|cause| Some(cause.clone()), fault)))
    };
    let causes: Vec<Problem> = jobs.iter().filter_map(cause).collect();
    if let (None, Some(first)) = (choices.missing, causes.first()) {
        let others = if causes.len() > 1 {
            format!(". {} in all cannot be paired", counted(causes.len(), "case"))
        } else {
            String::new()
        };
        plan.questions.push(Problem {
            cause: first.cause.clone() + &others,
            remedy: Some(Remedy::Missing),
            ..first.clone()
        });
        plan.confirmed.missing = Some(MissingRule::Zero);
    }
}
