//! Makes a plan and a workload from files and the user's choices.

use std::collections::{BTreeMap, BTreeSet};

use super::dataset_file::{DATASET_FILE, DatasetLabels};
use super::names::{CaseFiles, SetCases, cases_of};
use super::pairing::pair;
use super::preview::{Decoded, Preview};
use super::questions::{ask_about_unmatched, settle_grids};
use super::sets::{Given, Sets};
use super::structures::{SideFacts, settle_structures};
use super::tables::join_tables;
use super::workload::{CaseRules, DEFAULT_NSD_TOLERANCE, Job, Recipe, Workload};
use super::{Choices, LabelSpec, Plan, Source, TRUTH, method_name};
use crate::cases::ids::{IdMatcher, Sharing};
use crate::cases::words::Role;
use crate::files::{Entry, FileProblem, Listing, Store};
use crate::formats::{FileKind, kind};
use crate::mask::GridRules;
use crate::problem::{Problem, Remedy};
use crate::study::is_score_file_name;
use crate::text::{counted, some_of};

/// Runs, boundary points and distances, for masks that are not mostly noise.
const BYTES_PER_VOXEL: f64 = 3.0;

pub struct Cohort {
    given: Given,
    /// Made on the first plan, since it opens files.
    sets: Option<Sets>,
    tables: Vec<Entry>,
    problems: Vec<FileProblem>,
    decoded: Decoded,
}

impl Cohort {
    /// For files whose roles are known.
    pub fn new(sources: Vec<Source>, tables: Vec<Entry>, problems: Vec<FileProblem>) -> Self {
        Self { given: Given::Sets(sources), sets: None, tables, problems, decoded: Decoded::default() }
    }

    /// For everything dropped at once.
    pub fn from_listing(Listing { entries, problems }: Listing) -> Self {
        let tables = entries.iter().filter(|entry| kind(&entry.path) == FileKind::Table).cloned().collect();
        Self { given: Given::Drop(entries), sets: None, tables, problems, decoded: Decoded::default() }
    }

    /// The files that may hold per-case scores, if there is no mask.
    pub fn only_tables(&self) -> Option<Vec<Entry>> {
        let Given::Drop(entries) = &self.given else { return None };
        let has_masks = entries.iter().any(|entry| kind(&entry.path) == FileKind::Mask);
        let may_hold_scores = |entry: &&Entry| kind(&entry.path) == FileKind::Table || is_score_file_name(&entry.path);
        (!has_masks).then(|| entries.iter().filter(may_hold_scores).cloned().collect())
    }

    fn take_sets(&mut self, store: &dyn Store) -> Sets {
        self.sets
            .take()
            .filter(|sets| sets.is_final)
            .unwrap_or_else(|| Sets::new(&self.given, &mut self.decoded, store))
    }

    /// Their names before any choice. Folds that share no case are one method.
    pub fn methods(&mut self, store: &dyn Store) -> Vec<String> {
        let (sets, mut plan) = (self.take_sets(store), Plan::default());
        sets.settle_roles(&Choices::default(), &mut plan);
        self.sets = Some(sets);
        plan.methods
    }

    /// There is a workload unless the plan has an obstacle or a question. The cases `also_ids` join the preview.
    pub fn plan(
        &mut self,
        choices: &Choices,
        also_ids: &BTreeSet<String>,
        store: &dyn Store,
    ) -> (Plan, Option<Workload>) {
        let sets = self.take_sets(store);
        let mut plan = Plan { confirmed: choices.clone(), ..Plan::default() };
        plan.notes.extend(self.problems.iter().map(|problem| format!("{problem}.")));
        plan.obstacles.extend(choices.check().err().map(Problem::new));
        sets.settle_roles(choices, &mut plan);
        plan.notes.extend(self.unread_files());
        plan.confirmed.sides = sets.follow_sets(&choices.sides, &plan);
        plan.choices = Choices { sides: plan.confirmed.sides.clone(), ..choices.clone() };
        let workload = self.workload(&sets.sources, &plan.choices.clone(), also_ids, store, &mut plan);
        plan.confirmed.sides = sets.follow_sets(&plan.confirmed.sides, &plan);
        self.sets = Some(sets);
        let workload = workload.filter(|_| plan.first_problem().is_none());
        (plan, workload)
    }

    /// A note on the dropped files that are neither masks nor tables.
    fn unread_files(&self) -> Option<String> {
        let Given::Drop(entries) = &self.given else { return None };
        let is_unread = |entry: &&Entry| {
            kind(&entry.path) == FileKind::Other && entry.name() != DATASET_FILE && !entry.name().contains("settings")
        };
        let unread: Vec<&str> = entries.iter().filter(is_unread).map(|entry| &*entry.path).collect();
        let count = counted(unread.len(), "file");
        (!unread.is_empty()).then(|| format!("Neither masks nor tables, and not used ({count}): {}.", some_of(unread)))
    }

    fn workload(
        &mut self,
        sources: &[Source],
        choices: &Choices,
        also_ids: &BTreeSet<String>,
        store: &dyn Store,
        plan: &mut Plan,
    ) -> Option<Workload> {
        let side_sources: Vec<Vec<&Source>> = [sources_of(sources, plan, Role::Truth, None)]
            .into_iter()
            .chain(plan.methods.iter().map(|method| sources_of(sources, plan, Role::Prediction, Some(method))))
            .collect();
        let mut sides: Vec<SetCases> = side_sources.iter().map(|sources| cases(sources)).collect();
        if sides[0].cases.is_empty() || sides.len() == 1 {
            let lacking = if sides[0].cases.is_empty() { "true masks" } else { "predictions" };
            plan.obstacles.push(Problem::new(format!("There are no {lacking} yet. Add them, or change what a set is")));
            return None;
        }
        let facts_of = |(set, sources): (&SetCases, &Vec<&Source>)| SideFacts {
            parts: set.parts.clone(),
            dataset: sources.iter().find_map(|source| DatasetLabels::read(source.dataset_file()?, store)),
            example: set.cases[0].path().into(),
        };
        let mut facts: Vec<SideFacts> = sides.iter().zip(&side_sources).map(facts_of).collect();
        for (facts, side) in facts.iter_mut().zip([TRUTH].into_iter().chain(plan.methods.iter().map(String::as_str))) {
            facts.parts.retain(|_| choices.side(side).labels != Some(LabelSpec::any()));
        }
        // One file, or one folder of structures, is named after its set and not after its case.
        let is_lone = |(set, sources): (&SetCases, &Vec<&Source>)| {
            set.cases.len() == 1
                && (set.is_one_folder || sources.iter().any(|source| source.is_lone_file(set.cases[0].path())))
        };
        let are_lone = sides.iter().zip(&side_sources).all(is_lone);
        let mut jobs = pair(sides.remove(0), sides, are_lone, choices, plan);

        let grid_rules = GridRules {
            resize: choices.resize,
            transpose: choices.transpose,
            ignore_geometry: choices.ignore_geometry,
        };
        let names = [TRUTH].into_iter().chain(plan.methods.iter().map(String::as_str));
        let mut preview = Preview::new(names.map(|name| choices.side(name)), grid_rules);
        let in_datasets =
            facts.iter().flat_map(|facts| &facts.dataset).flat_map(|dataset| dataset.ignored.iter().copied());
        preview.sides[0].ignored =
            choices.ignored_labels.iter().filter_map(|label| label.parse().ok()).chain(in_datasets).collect();
        let previewed = preview.draw(&mut jobs, also_ids, &mut self.decoded, store);
        let grid = settle_grids(&preview, plan);
        check_spacing(&preview, choices, plan);
        plan.bytes_per_case = BYTES_PER_VOXEL * preview.sides[0].largest_voxel_count() as f64;
        let mut structures = settle_structures(&preview.sides, &facts, choices, plan);
        for (side, sources) in plan.sides.iter_mut().zip(&side_sources) {
            side.source.clone_from(&sources[0].name);
        }
        let recipe = Recipe {
            truth: structures.readings.remove(0),
            preds: structures.readings,
            rules: CaseRules {
                structures: structures.scored,
                has_truth_parts: !facts[0].parts.is_empty(),
                grid,
                spacing_mm: choices.spacing_mm.unwrap_or_default(),
                nsd_tolerance: choices.nsd_tolerance.unwrap_or(DEFAULT_NSD_TOLERANCE),
            },
        };
        ask_about_unmatched(
            &structures.known,
            &recipe,
            &Vec::from_iter(previewed.iter().map(|&job| &jobs[job])),
            store,
            plan,
        );

        let case_ids: Vec<String> = jobs.iter().flat_map(case_ids).collect();
        plan.case_count = case_ids.len();
        let (attributes, table_hash) =
            join_tables(&self.tables, &case_ids, case_ids.len() > jobs.len(), choices, store, plan);
        let photos = match_photos(&sources_of(sources, plan, Role::Photos, None), &jobs);
        Some(Workload {
            recipe,
            jobs,
            methods: plan.methods.clone(),
            case_ids,
            attributes,
            attributes_in_files: preview.sides[0].attributes_in_files(),
            table_hash,
            photos,
            notes: plan.notes.clone(),
            given_methods: plan.methods.iter().filter(|method| is_given(method, sources, plan)).cloned().collect(),
            true_structures: structures.known.swap_remove(0),
            structures_from_files: structures.stated,
            bytes_per_case: plan.bytes_per_case,
        })
    }
}

/// An axis that is given no spacing keeps the files' own, and is never taken as 1 mm.
fn check_spacing(preview: &Preview, choices: &Choices, plan: &mut Plan) {
    let Some(given) = choices.spacing_mm.filter(|given| given.iter().any(Option::is_some)) else { return };
    let has_own = preview.sides.iter().flat_map(|side| side.masks()).any(|mask| mask.spacing_mm.is_some());
    let axis_count = if preview.sides[0].masks().iter().all(|mask| mask.size[2] == 1) { 2 } else { 3 };
    if let Some(axis) = (0..axis_count).find(|&axis| !has_own && given[axis].is_none()) {
        let cause =
            format!("The files state no spacing, and none is given between {}", ["columns", "rows", "slices"][axis]);
        plan.obstacles.push(Problem::new(cause).with_remedy(Remedy::Spacing));
    }
}

/// Whether the user typed a method's name. Any other name is in the path of a set, here or in saved settings.
fn is_given(method: &str, sources: &[Source], plan: &Plan) -> bool {
    let was_typed = sources.iter().any(|source| source.is_method_given && source.method == method);
    let is_from_path = |source: &Source| source.name.contains(method) || method_name(&source.method) == method;
    was_typed
        || !(sources.iter().any(is_from_path) || plan.confirmed.sources.iter().any(|of| of.source.contains(method)))
}

fn sources_of<'a>(sources: &'a [Source], plan: &Plan, role: Role, method: Option<&String>) -> Vec<&'a Source> {
    let summaries = sources.iter().zip(&plan.sources);
    let wanted =
        summaries.filter(|(_, summary)| summary.role == role && method.is_none_or(|method| *method == summary.method));
    wanted.map(|(source, _)| source).collect()
}

fn cases(sources: &[&Source]) -> SetCases {
    cases_of(&sources.iter().flat_map(|source| &source.entries).collect::<Vec<_>>())
}

fn case_ids(job: &Job) -> impl Iterator<Item = String> + '_ {
    let id = &job.truth.id;
    (0..job.case_count).map(move |index| if job.case_count == 1 { id.clone() } else { format!("{id}_{index}") })
}

/// Of several sets of pictures, the first that has a case gives its photograph.
fn match_photos(sources: &[&Source], jobs: &[Job]) -> BTreeMap<usize, CaseFiles> {
    let matcher = IdMatcher::new(jobs.iter().map(|job| job.truth.id.as_str()));
    let mut found = BTreeMap::new();
    for photos in sources.iter().rev().map(|source| cases(&[source]).cases) {
        // nnU-Net numbers an image's channels.
        let ids: Vec<&str> = photos.iter().map(|photo| photo.id.strip_suffix("_0000").unwrap_or(&photo.id)).collect();
        let matches = matcher.find(&ids, Sharing::OneToOne);
        found.extend(matches.iter().enumerate().filter_map(|(job, found)| Some((job, photos[found.index()?].clone()))));
    }
    found
}
