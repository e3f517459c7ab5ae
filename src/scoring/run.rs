//! Gathers the outcomes of a cohort's jobs into a study.

use std::collections::{BTreeMap, BTreeSet};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::case::CaseOutcome;
use super::job::{Outcome, Scored};
use crate::cases::{Attribute, add_from_files};
use crate::fairness::AnalysisOptions;
use crate::intake::{Evidence, Job, Label, Meaning, MissingRule, Recipe, TRUTH, Workload};
use crate::metrics::{Measure, Measures, Status, Unit};
use crate::optic::CUP;
use crate::problem::{Problem, Remedy};
use crate::study::{FailedCase, InputHash, Scores, Study};
use crate::text::{counted, some_of};

pub struct Run {
    pub workload: Workload,
    /// One per job, as they come in.
    pub(super) outcomes: Vec<Option<Outcome>>,
}

/// A case that goes into the study.
struct Kept<'a> {
    /// Among all of the run's cases.
    index: usize,
    scored: &'a Scored,
    index_in_stack: usize,
}

impl Kept<'_> {
    fn outcome(&self, method: usize) -> &CaseOutcome {
        &self.scored.methods[method].cases[self.index_in_stack]
    }
}

impl Run {
    pub(super) fn new(workload: Workload) -> Self {
        Self { outcomes: vec![None; workload.jobs.len()], workload }
    }

    /// The study with made-up scores, on which options can be checked before any job has run. It has one structure,
    /// unless a criterion names some.
    pub fn trial_study(&self, options: &AnalysisOptions) -> Study {
        let Workload { methods, case_ids, attributes, attributes_in_files, recipe, .. } = &self.workload;
        let has_cup = recipe.rules.structures.iter().flatten().any(|name| name == CUP);
        let mut measures = Measures::default();
        Measure::ALL.into_iter().for_each(|measure| *measure.slot(&mut measures) = Some(0.5));
        if !has_cup {
            (measures.truth_vertical_cdr, measures.truth_area_cdr) = (None, None);
        }
        let named: BTreeSet<String> =
            options.criteria.iter().filter_map(|criterion| criterion.structure.clone()).collect();
        let structures = match &recipe.rules.structures {
            _ if named.is_empty() => vec![CUP.into()],
            Some(known) => known.clone(),
            None => named.into_iter().collect(),
        };
        let count = methods.len() * case_ids.len() * structures.len();
        let scores: Scores = std::iter::repeat_n((Status::Ok, measures), count).collect();
        let mut attributes = attributes.clone();
        add_from_files(&mut attributes, case_ids.iter().map(|_| attributes_in_files.as_slice()));
        let (methods, case_ids) = (methods.clone(), case_ids.clone());
        Study { methods, case_ids, structures, scores: scores.into(), attributes, ..Study::default() }
    }

    /// Each case's job and its place in that job's stack.
    pub(super) fn cases(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.workload
            .jobs
            .iter()
            .enumerate()
            .flat_map(|(index, job)| (0..job.case_count).map(move |in_stack| (index, in_stack)))
    }

    fn scored(&self) -> impl Iterator<Item = (&Job, &Scored)> + Clone {
        self.workload
            .jobs
            .iter()
            .zip(&self.outcomes)
            .filter_map(|(job, outcome)| Some((job, outcome.as_ref()?.0.as_ref().ok()?)))
    }

    /// The ids of the cases with a file that the plan did not foresee.
    pub(super) fn unforeseen_ids(&self) -> impl Iterator<Item = &str> {
        let is_unforeseen = |outcome: &Outcome| match &outcome.0 {
            Ok(scored) => {
                scored.methods.iter().any(|method| method.hash.as_ref().is_err_and(|failure| failure.is_unforeseen))
            }
            Err(failure) => failure.is_unforeseen,
        };
        let jobs = self.workload.jobs.iter().zip(&self.outcomes);
        jobs.filter(move |(_, outcome)| outcome.as_ref().is_some_and(is_unforeseen))
            .map(|(job, _)| job.truth.id.as_str())
    }

    /// Until `missing` is decided, failed predictions count as missed, so that they cannot improve a mean.
    pub fn study(&self, missing: Option<MissingRule>) -> Study {
        let unit = self.commonest_unit();
        let (kept, failed_cases) = self.sort_out(missing != Some(MissingRule::Skip), unit);
        let (structures, foreign) = self.structures();
        let unscored = (!foreign.is_empty())
            .then(|| format!("Not scored, because no true mask names them: {}.", some_of(foreign)));
        let mut scores = Scores::with_capacity(self.workload.methods.len() * kept.len() * structures.len());
        let absent = Measures { truth_size: Some(0.0), pred_size: Some(0.0), ..Measures::default() };
        for method in 0..self.workload.methods.len() {
            for found in kept.iter().map(|case| &case.outcome(method).structures) {
                for name in &structures {
                    match found.binary_search_by(|(other, ..)| other.cmp(name)) {
                        Ok(index) => scores.push(found[index].1, &found[index].2),
                        Err(_) => scores.push(Status::Absent, &absent),
                    }
                }
            }
        }
        let mut attributes = self.attributes_of(&kept);
        let is_yes = |cell: &String| ["true", "yes", "1"].iter().any(|yes| cell.eq_ignore_ascii_case(yes));
        let mark = attributes
            .iter()
            .position(|column| column.name == "synthetic" && !kept.is_empty() && column.cells.iter().all(is_yes));
        let synthetic = mark.map(|index| attributes.remove(index)).is_some();
        let Recipe { truth, preds, .. } = &self.workload.recipe;
        let has_headers = preds.iter().chain([truth]).any(|reading| reading.meaning == Meaning::Named);
        let is_given = |name: &&String| !has_headers && !self.workload.structures_from_files.contains(name);
        Study {
            methods: self.workload.methods.clone(),
            case_ids: kept.iter().map(|case| self.workload.case_ids[case.index].clone()).collect(),
            given_names: self
                .workload
                .given_methods
                .iter()
                .chain(structures.iter().filter(is_given))
                .cloned()
                .collect(),
            structures,
            scores: scores.into(),
            attributes,
            patients_by_site: false,
            unit: Some(unit),
            nsd_tolerance: Some(self.workload.recipe.rules.nsd_tolerance),
            failed_cases,
            notes: self.all_notes().into_iter().chain(unscored).collect(),
            input_hashes: self.input_hashes(),
            synthetic,
        }
    }

    fn commonest_unit(&self) -> Unit {
        let read = self.scored().flat_map(|(_, scored)| &scored.methods).filter(|method| method.hash.is_ok());
        let lead: i64 =
            read.flat_map(|method| &method.cases).map(|case| if case.unit == Unit::Mm { 1 } else { -1 }).sum();
        let first = self.scored().next().map(|(_, scored)| scored.methods[0].cases[0].unit);
        if lead > 0 || (lead == 0 && first == Some(Unit::Mm)) { Unit::Mm } else { Unit::Px }
    }

    fn sort_out(&self, score_as_missed: bool, unit: Unit) -> (Vec<Kept<'_>>, Vec<FailedCase>) {
        let (mut kept, mut failed) = (Vec::new(), Vec::new());
        for (index, (job, index_in_stack)) in self.cases().enumerate() {
            let failure = |method: Option<&String>, problem: &Problem, scored_as_missed: bool| FailedCase {
                id: self.workload.case_ids[index].clone(),
                method: method.cloned(),
                cause: problem.to_string(),
                scored_as_missed,
                remedy: problem.remedy.clone(),
            };
            let truth_path = self.workload.jobs[job].truth.path();
            let scored = match &self.outcomes[job] {
                Some(Outcome(Ok(scored))) => scored,
                Some(Outcome(Err(error))) => {
                    failed.push(failure(None, &error.problem, false));
                    continue;
                }
                None => {
                    failed.push(failure(None, &Problem::new("it was not scored").in_file(truth_path), false));
                    continue;
                }
            };
            let case = Kept { index, scored, index_in_stack };
            let is_one_unit = (0..self.workload.methods.len()).all(|method| case.outcome(method).unit == unit);
            let earlier_failures = failed.len();
            for (name, method) in self.workload.methods.iter().zip(&scored.methods) {
                if let Err(error) = &method.hash {
                    failed.push(failure(Some(name), &error.problem, score_as_missed && is_one_unit));
                }
            }
            if !is_one_unit {
                let cause = "only some cases have a spacing, and pixels and millimetres cannot be averaged";
                failed.push(failure(
                    None,
                    &Problem::new(cause).in_file(truth_path).with_remedy(Remedy::Spacing),
                    false,
                ));
            } else if score_as_missed || failed.len() == earlier_failures {
                kept.push(case);
            }
        }
        (kept, failed)
    }

    /// In the truth's order, and then by number or name. Also gives those that only predictions name.
    fn structures(&self) -> (Vec<String>, Vec<String>) {
        let Workload { recipe, true_structures, structures_from_files, .. } = &self.workload;
        // For each, whether any truth has it, and whether any mask does.
        let mut found: BTreeMap<&String, (bool, bool)> = BTreeMap::new();
        let cases = self.scored().flat_map(|(_, scored)| &scored.methods).flat_map(|method| &method.cases);
        for (name, status, _) in cases.flat_map(|case| &case.structures) {
            let (is_true, is_anywhere) = found.entry(name).or_default();
            *is_true |= matches!(status, Status::Ok | Status::Missed);
            *is_anywhere |= *status != Status::Absent;
        }
        let mut names = recipe.rules.structures.clone().unwrap_or_else(|| {
            let mut names: Vec<String> = found.keys().map(|&name| name.clone()).collect();
            let place = |name: &String| true_structures.iter().position(|other| other == name).unwrap_or(usize::MAX);
            names.sort_by_key(|name| name.parse::<i64>().map_or((None, place(name)), |number| (Some(number), 0)));
            names
        });
        let seen = |name: &String| found.get(name).copied().unwrap_or_default();
        let is_foreign = |name: &mut String| {
            recipe.truth.meaning == Meaning::Named && !seen(name).0 && !true_structures.contains(name)
        };
        let foreign = names.extract_if(.., is_foreign).filter(|name| seen(name).1).collect();
        // A header may list far more structures than the cohort holds.
        let is_unheld = |name: &String| {
            !seen(name).1
                && (structures_from_files.contains(name)
                    || !true_structures.contains(name)
                    || name.parse::<Label>().is_ok())
        };
        if !names.iter().all(is_unheld) {
            names.retain(|name| !is_unheld(name));
        }
        (names, foreign)
    }

    /// The labels that are structures of that name.
    pub(super) fn numbered_labels(&self) -> BTreeSet<Label> {
        self.structures().0.iter().filter_map(|name| name.parse().ok()).collect()
    }

    /// One for each method.
    pub(super) fn evidence(&self) -> Vec<Evidence> {
        let mut all: Vec<Evidence> = self.workload.methods.iter().map(|_| Evidence::default()).collect();
        for (_, scored) in self.scored() {
            for (evidence, method) in all.iter_mut().zip(&scored.methods).filter(|(_, method)| method.hash.is_ok()) {
                method.cases.iter().for_each(|case| evidence.add(&case.clues));
            }
        }
        all
    }

    /// The tables' columns, and then those from inside the truth's files that the tables lack.
    fn attributes_of(&self, kept: &[Kept]) -> Vec<Attribute> {
        let select = |column: &Attribute| Attribute {
            name: column.name.clone(),
            cells: kept.iter().map(|case| column.cells[case.index].clone()).collect(),
        };
        let mut attributes: Vec<Attribute> = self.workload.attributes.iter().map(select).collect();
        add_from_files(&mut attributes, kept.iter().map(|case| case.scored.attributes.as_slice()));
        attributes
    }

    fn all_notes(&self) -> Vec<String> {
        let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
        for (job, scored) in self.scored() {
            scored.notes.iter().for_each(|note| *counts.entry(note).or_default() += job.case_count);
        }
        let counted = counts
            .into_iter()
            .map(|(note, count)| format!("{} ({}).", note.trim_end_matches('.'), counted(count, "case")));
        self.workload.notes.iter().cloned().chain(counted).collect()
    }

    /// They depend on contents and case ids, not on where the files lie.
    fn input_hashes(&self) -> Vec<InputHash> {
        let combine = |input: &str, hash_of: &dyn Fn(&Scored) -> Option<u64>| {
            let hashes = self
                .scored()
                .filter_map(|(job, scored)| Some(xxh3_64_with_seed(job.truth.id.as_bytes(), hash_of(scored)?)));
            let (file_count, hash) = hashes.fold((0, 0_u64), |(count, sum), hash| (count + 1, sum.wrapping_add(hash)));
            InputHash { input: input.into(), file_count, hash: format!("{hash:016x}") }
        };
        let methods = self
            .workload
            .methods
            .iter()
            .enumerate()
            .map(|(method, name)| combine(name, &|scored| scored.methods[method].hash.clone().ok()));
        [combine(TRUTH, &|scored| Some(scored.truth_hash))]
            .into_iter()
            .chain(methods)
            .chain(self.workload.table_hash.clone())
            .collect()
    }
}
