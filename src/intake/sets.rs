//! The sets of files, and what each is once the user's choices are applied.

use std::collections::HashSet;

use super::names::{Source, cases_of, sort_into_sources};
use super::plan::SourceSummary;
use super::preview::Decoded;
use super::sifting::Sifter;
use super::{Choices, Plan, SideChoice, SourceChoice, TRUTH, method_name};
use crate::cases::ids::{IdMatcher, Sharing};
use crate::cases::words::{Hint, Role, has_digit, hint, is_role_word, words};
use crate::files::{Entry, Store};
use crate::problem::{Problem, Remedy};
use crate::text::path::{common_folder, file_name, folder_of};
use crate::text::{counted, listed};

/// The files as a host gives them.
pub enum Given {
    /// Each with its role.
    Sets(Vec<Source>),
    Drop(Vec<Entry>),
}

pub struct Sets {
    pub sources: Vec<Source>,
    /// For each source, the others that lie beside it and hold the same cases.
    rivals: Vec<Vec<usize>>,
    notes: Vec<String>,
    /// Every file that was needed could be read.
    pub is_final: bool,
}

impl Sets {
    pub fn new(given: &Given, decoded: &mut Decoded, store: &dyn Store) -> Self {
        let mut sifter = Sifter { decoded, store, is_incomplete: false, set_aside: Vec::new() };
        let mut sources = match given {
            Given::Sets(sources) => sources.clone(),
            Given::Drop(entries) => sort_into_sources(&sifter.sift_drop(entries)),
        };
        sources.iter_mut().for_each(|source| sifter.sift_set(source));
        let is_dropped = matches!(given, Given::Drop(_));
        let method_count = sources.iter().filter(|source| source.role == Role::Prediction).count();
        for source in
            sources.iter_mut().filter(|source| is_dropped && method_count > 1 && source.role == Role::Prediction)
        {
            if !source.name.split('/').any(|part| hint(part) == Some(Hint::Role(Role::Prediction)))
                && sifter.holds_scans(source)
            {
                (source.role, source.is_guess, source.holds) =
                    (Role::Ignored, false, Some("a scan or other intensities"));
            }
        }
        let lie_together = |a: &Source, b: &Source| folder_of(&a.name) == folder_of(&b.name);
        let rivals_of = |own: usize| {
            let is_rival = |&other: &usize| {
                other != own
                    && lie_together(&sources[own], &sources[other])
                    && share_cases(&sources[own], &sources[other])
            };
            (0..sources.len()).filter(|_| is_dropped).filter(is_rival).collect()
        };
        let rivals = (0..sources.len()).map(rivals_of).collect();
        let mut sets = Self { sources, rivals, notes: Vec::new(), is_final: !sifter.is_incomplete };
        sets.keep_one_truth();
        sets.join_folds();
        sets.sources.append(&mut sifter.set_aside);
        sets.rivals.resize(sets.sources.len(), Vec::new());
        sets
    }

    /// Two sets of the same cases cannot both be the truth. `gt` is, beside `unet_expert_finetuned`.
    fn keep_one_truth(&mut self) {
        let other_words =
            |source: &Source| words(file_name(&source.name)).iter().filter(|word| !is_role_word(word)).count();
        let counts: Vec<usize> = self.sources.iter().map(other_words).collect();
        for own in 0..self.sources.len() {
            let is_truth = |index: usize| self.sources[index].role == Role::Truth;
            let truths: Vec<usize> =
                self.rivals[own].iter().copied().filter(|&other| is_truth(own) && is_truth(other)).collect();
            // Sites may number their cases alike. Then each has predictions of its own.
            let pred_count = self.sources.iter().filter(|source| source.role == Role::Prediction).count();
            let are_sites = pred_count > truths.len() && truths.iter().all(|&other| counts[other] == counts[own]);
            let Some(&likelier) =
                truths.iter().find(|&&other| !are_sites && (counts[other], other) < (counts[own], own))
            else {
                continue;
            };
            let source = &mut self.sources[own];
            (source.role, source.is_guess) = (Role::Prediction, counts[likelier] == counts[own]);
        }
    }

    /// Sets of predictions that share no case are folds or sites of one method.
    fn join_folds(&mut self) {
        let is_open = |source: &Source| source.role == Role::Prediction && !source.is_method_given && !source.is_guess;
        let open: Vec<usize> = (0..self.sources.len()).filter(|&index| is_open(&self.sources[index])).collect();
        let without_numbers =
            |index: usize| self.sources[index].name.replace(|character: char| character.is_ascii_digit(), "");
        let are_apart = |group: &[usize]| {
            let shares_with_earlier = |(place, &own): (usize, &usize)| {
                group[..place].iter().any(|&other| share_cases(&self.sources[own], &self.sources[other]))
            };
            group.len() > 1 && !group.iter().enumerate().any(shares_with_earlier)
        };
        let mut sorted = open.clone();
        sorted.sort_by_key(|&index| without_numbers(index));
        let alike = sorted.chunk_by(|&a, &b| without_numbers(a) == without_numbers(b));
        let groups: Vec<&[usize]> =
            if are_apart(&open) { vec![&open] } else { alike.filter(|group| are_apart(group)).collect() };
        let is_one_case =
            |source: &Source| source.role == Role::Truth && cases_of(&Vec::from_iter(&source.entries)).cases.len() == 1;
        if groups.is_empty() || self.sources.iter().any(is_one_case) {
            return;
        }
        for group in groups {
            let members = || group.iter().map(|&index| &self.sources[index]);
            if members().any(|source| source.method != self.sources[group[0]].method) {
                let method = shared_method(members().collect());
                let names = listed(members().map(|source| &source.name));
                self.notes.push(format!("{names} share no case, so they are taken as one method, {method}."));
                group.iter().for_each(|&index| self.sources[index].method.clone_from(&method));
            }
        }
    }

    /// The set that a saved name stands for. Its files may since have come in another folder.
    fn find(&self, name: &str) -> Option<usize> {
        let shared_parts =
            |source: &Source| source.name.rsplit('/').zip(name.rsplit('/')).take_while(|(a, b)| a == b).count();
        let most = self.sources.iter().map(shared_parts).max().filter(|&most| most > 0)?;
        let mut likeliest = (0..self.sources.len()).filter(|&index| shared_parts(&self.sources[index]) == most);
        let only = likeliest.next().filter(|_| likeliest.next().is_none());
        self.sources.iter().position(|source| source.name == name).or(only)
    }

    /// Fills in `plan.sources`, with one for each source, and `plan.methods`.
    pub fn settle_roles(&self, choices: &Choices, plan: &mut Plan) {
        let mut is_guess = false;
        for (index, source) in self.sources.iter().enumerate() {
            let by_name = choices.sources.iter().find(|choice| choice.source == source.name);
            let chosen =
                by_name.or_else(|| choices.sources.iter().find(|choice| self.find(&choice.source) == Some(index)));
            is_guess |= source.is_guess && chosen.is_none();
            let (role, method) = chosen.map_or((source.role, &source.method), |choice| (choice.role, &choice.method));
            let method = method_name(if method.trim().is_empty() { &source.method } else { method });
            let (mask_count, example) =
                (source.masks().count(), source.masks().next().map_or("", Entry::name).to_string());
            if mask_count == 0 {
                let cause = "there is no mask here. Give PNG, NIfTI, .npy or other mask files";
                plan.obstacles.push(Problem::new(cause).in_file(&source.name));
            } else if role == Role::Prediction && !plan.methods.contains(&method) {
                plan.methods.push(method.clone());
            }
            if let Some(held) = source.holds.filter(|_| matches!(role, Role::Photos | Role::Ignored)) {
                plan.notes.push(format!(
                    "{} holds {held}, and is not scored ({}).",
                    source.name,
                    counted(mask_count, "file")
                ));
            }
            let rivals = self.rivals[index].iter().map(|&other| self.sources[other].name.clone()).collect();
            plan.sources.push(SourceSummary { name: source.name.clone(), role, method, mask_count, example, rivals });
        }
        plan.notes.extend(self.notes.iter().filter(|_| choices.sources.is_empty()).cloned());
        if let Some(truth) = plan.sources.iter().find(|source| is_guess && source.role == Role::Truth) {
            let cause = format!("The names do not say which set is the truth. {} is the likeliest", truth.name);
            plan.questions.push(Problem::new(cause).with_remedy(Remedy::Roles));
            let choice = |source: &SourceSummary| SourceChoice {
                source: source.name.clone(),
                role: source.role,
                method: source.method.clone(),
            };
            plan.confirmed.sources = plan.sources.iter().map(choice).collect();
        }
    }

    /// Each choice under the name that its set now goes by, so that it follows its files to another role or name.
    pub fn follow_sets(&self, sides: &[SideChoice], plan: &Plan) -> Vec<SideChoice> {
        let side_of = |set: &SourceSummary| match set.role {
            Role::Truth => TRUTH.into(),
            Role::Prediction => set.method.clone(),
            Role::Photos | Role::Ignored => String::new(),
        };
        let follow = |choice: &SideChoice| {
            let by_name = || plan.sources.iter().position(|set| !choice.side.is_empty() && side_of(set) == choice.side);
            match choice.source.as_deref().and_then(|name| self.find(name)).or_else(by_name).map(|at| &plan.sources[at])
            {
                Some(set) => SideChoice { side: side_of(set), source: Some(set.name.clone()), ..choice.clone() },
                None => choice.clone(),
            }
        };
        sides.iter().map(follow).collect()
    }
}

fn share_cases(first: &Source, second: &Source) -> bool {
    let (our_root, their_root) = (first.root_len(), second.root_len());
    let has_namesake = |entry: &Entry| {
        has_digit(&entry.path[our_root..])
            && second.masks().any(|other| other.path[their_root..] == entry.path[our_root..])
    };
    let ids = |source: &Source| -> Vec<String> {
        cases_of(&Vec::from_iter(&source.entries)).cases.into_iter().map(|case| case.id).collect()
    };
    first.masks().next().is_some_and(has_namesake) || {
        let (ours, theirs) = (ids(first), ids(second));
        let theirs: Vec<&str> = theirs.iter().map(String::as_str).collect();
        let matches = IdMatcher::new(ours.iter().map(String::as_str)).find(&theirs, Sharing::OneToOne);
        matches.iter().any(|found| found.index().is_some())
    }
}

/// `unet` for `unet_0` and `unet_1`, the folder that holds `fold_0` and `fold_1`, and otherwise the largest set's.
fn shared_method(sources: Vec<&Source>) -> String {
    let bare = |source: &&Source| {
        file_name(&source.method).trim_end_matches(|character: char| !character.is_alphabetic()).to_string()
    };
    let names: HashSet<String> = sources.iter().map(bare).collect();
    let folder = file_name(common_folder(sources.iter().map(|source| source.name.as_str())).trim_end_matches('/'));
    let is_telling =
        |name: &String| !["", "fold", "validation", "site", "test"].contains(&name.to_lowercase().as_str());
    let largest = sources.iter().rev().max_by_key(|source| source.entries.len()).map_or("", |source| &source.method);
    match Vec::from_iter(names).as_slice() {
        [name] if is_telling(name) => name.clone(),
        [_] if folder.contains(char::is_alphabetic) => folder.into(),
        _ => largest.into(),
    }
}
