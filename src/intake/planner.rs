//! Makes a plan and a workload from files and the user's choices.

use std::collections::{BTreeMap, BTreeSet};

use super::names::{CaseFiles, SetCases, cases_of, sort_into_sources};
use super::pairing::pair;
use super::plan::SourceSummary;
use super::preview::{Decoded, Preview};
use super::questions::{settle_grids, settle_labels};
use super::tables::join_tables;
use super::workload::{CaseRules, DEFAULT_NSD_TOLERANCE, Job, Recipe, Workload};
use super::{Choices, Plan, Source, SourceChoice, TRUTH, method_name};
use crate::cases::ids::{IdMatcher, Sharing};
use crate::cases::words::Role;
use crate::files::{Entry, FileProblem, Listing, Store};
use crate::formats::{FileKind, kind};
use crate::mask::GridRules;
use crate::problem::{Problem, Remedy};

/// Runs, boundary points and distances, for masks that are not mostly noise.
const BYTES_PER_VOXEL: f64 = 3.0;

pub struct Cohort {
    sources: Vec<Source>,
    tables: Vec<Entry>,
    problems: Vec<FileProblem>,
    decoded: Decoded,
}

impl Cohort {
    /// For files whose roles are known.
    pub fn new(sources: Vec<Source>, tables: Vec<Entry>, problems: Vec<FileProblem>) -> Self {
        Self { sources, tables, problems, decoded: Decoded::default() }
    }

    /// For everything dropped at once.
    pub fn from_listing(Listing { entries, problems }: Listing) -> Self {
        let tables = entries.iter().filter(|entry| kind(&entry.path) == FileKind::Table).cloned().collect();
        Self::new(sort_into_sources(&entries), tables, problems)
    }

    /// The tables, if there is nothing else. They may then hold per-case scores.
    pub fn only_tables(&self) -> Option<&[Entry]> {
        self.sources.is_empty().then_some(&self.tables)
    }

    /// There is a workload unless the plan has an obstacle or a question. The cases `also_ids` join the preview.
    pub fn plan(
        &mut self,
        choices: &Choices,
        also_ids: &BTreeSet<String>,
        store: &dyn Store,
    ) -> (Plan, Option<Workload>) {
        let mut plan = Plan { confirmed: choices.clone(), ..Plan::default() };
        plan.notes.extend(self.problems.iter().map(|problem| format!("{problem}.")));
        plan.obstacles.extend(choices.check().err().map(Problem::new));
        let workload = self.workload(choices, also_ids, store, &mut plan).filter(|_| plan.first_problem().is_none());
        (plan, workload)
    }

    fn workload(
        &mut self,
        choices: &Choices,
        also_ids: &BTreeSet<String>,
        store: &dyn Store,
        plan: &mut Plan,
    ) -> Option<Workload> {
        self.settle_roles(choices, plan);
        let truth = self.cases(plan, Role::Truth, None);
        let preds: Vec<SetCases> =
            plan.methods.iter().map(|method| self.cases(plan, Role::Prediction, Some(method))).collect();
        if truth.cases.is_empty() || preds.is_empty() {
            let lacking = if truth.cases.is_empty() { "true masks" } else { "predictions" };
            plan.obstacles.push(Problem::new(format!("There are no {lacking} yet. Add them, or change what a set is")));
            return None;
        }
        let parts: Vec<Vec<String>> = [&truth].into_iter().chain(&preds).map(|set| set.parts.clone()).collect();
        let is_lone_file = |source: &Source| source.entries.iter().any(|entry| entry.path == source.name);
        let are_single = [&truth].into_iter().chain(&preds).all(|set| set.cases.len() == 1);
        let lone_files = are_single && self.sources.iter().all(is_lone_file);
        let mut jobs = pair(truth, preds, lone_files, choices, plan);

        let grid_rules = GridRules {
            resize: choices.resize,
            transpose: choices.transpose,
            ignore_geometry: choices.ignore_geometry,
        };
        let names = [TRUTH].into_iter().chain(plan.methods.iter().map(String::as_str));
        let mut preview = Preview::new(names.map(|name| choices.side(name)), grid_rules);
        preview.draw(&mut jobs, also_ids, &mut self.decoded, store);
        let grid_rules = settle_grids(&preview, plan);
        plan.bytes_per_case = BYTES_PER_VOXEL * preview.sides[0].largest_voxel_count() as f64;
        let (mut readings, structures) = settle_labels(&preview.sides, &parts, choices, plan);
        let recipe = Recipe {
            truth: readings.remove(0),
            preds: readings,
            rules: CaseRules {
                structures,
                grid: grid_rules,
                spacing_mm: choices.spacing_mm,
                nsd_tolerance: choices.nsd_tolerance.unwrap_or(DEFAULT_NSD_TOLERANCE),
            },
        };

        let case_ids: Vec<String> = jobs.iter().flat_map(case_ids).collect();
        plan.case_count = case_ids.len();
        let (attributes, table_hash) =
            join_tables(&self.tables, &case_ids, case_ids.len() > jobs.len(), choices, store, plan);
        let photos = match_photos(self.cases(plan, Role::Photos, None).cases, &jobs);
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
            given_methods: plan.methods.iter().filter(|method| self.is_given(method, plan)).cloned().collect(),
            structures_from_files: plan
                .sides
                .iter()
                .flat_map(|side| side.parts.iter().chain(&side.named))
                .cloned()
                .collect(),
            bytes_per_case: plan.bytes_per_case,
        })
    }

    /// Whether the user typed a method's name. Any other name is in the path of a set, here or in saved settings.
    fn is_given(&self, method: &str, plan: &Plan) -> bool {
        let was_typed = self.sources.iter().any(|source| source.is_method_given && source.method == method);
        let is_from_path = |source: &Source| source.name.contains(method) || method_name(&source.method) == method;
        was_typed
            || !(self.sources.iter().any(is_from_path)
                || plan.confirmed.sources.iter().any(|of| of.source.contains(method)))
    }

    fn settle_roles(&self, choices: &Choices, plan: &mut Plan) {
        let mut is_guess = false;
        for source in &self.sources {
            let chosen = choices.sources.iter().find(|choice| choice.source == source.name);
            is_guess |= source.is_guess && chosen.is_none();
            let (role, method) = chosen.map_or((source.role, &source.method), |choice| (choice.role, &choice.method));
            let method = method_name(if method.trim().is_empty() { &source.method } else { method });
            let mut masks = source.entries.iter().filter(|entry| kind(&entry.path) == FileKind::Mask);
            let Some(example) = masks.next().map(|entry| entry.name().to_string()) else {
                let cause = "there is no mask here. Give PNG, NIfTI, .npy or other mask files";
                plan.obstacles.push(Problem::new(cause).in_file(&source.name));
                continue;
            };
            if role == Role::Prediction && !plan.methods.contains(&method) {
                plan.methods.push(method.clone());
            }
            plan.sources.push(SourceSummary {
                name: source.name.clone(),
                role,
                method,
                mask_count: 1 + masks.count(),
                example,
            });
        }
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

    fn cases(&self, plan: &Plan, role: Role, method: Option<&String>) -> SetCases {
        let is_wanted = |source: &&Source| {
            let summary = plan.sources.iter().find(|summary| summary.name == source.name);
            summary.is_some_and(|summary| summary.role == role && method.is_none_or(|method| *method == summary.method))
        };
        cases_of(&self.sources.iter().filter(is_wanted).flat_map(|source| &source.entries).collect::<Vec<_>>())
    }
}

fn case_ids(job: &Job) -> impl Iterator<Item = String> + '_ {
    let id = &job.truth.id;
    (0..job.case_count).map(move |index| if job.case_count == 1 { id.clone() } else { format!("{id}_{index}") })
}

fn match_photos(photos: Vec<CaseFiles>, jobs: &[Job]) -> BTreeMap<usize, CaseFiles> {
    if photos.is_empty() {
        return BTreeMap::new();
    }
    // nnU-Net numbers an image's channels.
    let ids: Vec<&str> = photos.iter().map(|photo| photo.id.strip_suffix("_0000").unwrap_or(&photo.id)).collect();
    let matches = IdMatcher::new(jobs.iter().map(|job| job.truth.id.as_str())).find(&ids, Sharing::OneToOne);
    matches.iter().enumerate().filter_map(|(job, found)| Some((job, photos[found.index()?].clone()))).collect()
}
