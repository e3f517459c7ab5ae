//! Makes a plan and a run from files and the user's choices.

use std::collections::{BTreeMap, BTreeSet};

use super::grid::GridRules;
use super::job::{Job, Recipe};
use super::names::{CaseFiles, IdMatcher, SetCases, Sharing, cases_of, sort_into_sources};
use super::pairing::pair;
use super::questions::{settle_grids, settle_labels};
use super::sample::{Decoded, Sample};
use super::tables::{join_tables, pool_tables};
use super::{Choices, Plan, Role, Run, Source, SourceChoice, SourceSummary, TRUTH, Topic, method_name};
use crate::files::{Entry, FileProblem, Listing, Store};
use crate::formats::{FileKind, kind};
use crate::scores::{PoolOptions, Study};

const DEFAULT_NSD_TOLERANCE: f64 = 2.0;
/// How many unforeseen files join the sample after a run, and after how many runs that stops.
const SURPRISES_PER_RUN: usize = 6;
const MAX_SURPRISES: usize = 4 * SURPRISES_PER_RUN;
/// Runs, boundary points and distances, for masks that are not mostly noise.
const BYTES_PER_VOXEL: f64 = 3.0;

pub struct Cohort {
    sources: Vec<Source>,
    tables: Vec<Entry>,
    problems: Vec<FileProblem>,
    decoded: Decoded,
    /// The ids of cases that an earlier run found to be unlike the sample.
    surprises: BTreeSet<String>,
}

impl Cohort {
    /// For files whose roles are known.
    pub fn new(sources: Vec<Source>, tables: Vec<Entry>, problems: Vec<FileProblem>) -> Self {
        Self { sources, tables, problems, decoded: Decoded::default(), surprises: BTreeSet::new() }
    }

    /// For everything dropped at once.
    pub fn from_listing(Listing { entries, problems }: Listing) -> Self {
        let tables = entries.iter().filter(|entry| kind(&entry.path) == FileKind::Table).cloned().collect();
        Self::new(sort_into_sources(&entries), tables, problems)
    }

    /// There is a run unless the plan has an obstacle. It follows the proposals for any open question.
    pub fn plan(&mut self, choices: &Choices, store: &dyn Store) -> (Plan, Option<Run>) {
        let mut plan = Plan { confirmed: choices.clone(), ..Plan::default() };
        plan.notes.extend(self.problems.iter().map(|problem| format!("{problem}.")));
        plan.obstacles.extend(choices.check().err().map(String::from));
        let run = self.make_run(choices, store, &mut plan).filter(|_| plan.obstacles.is_empty());
        (plan, run)
    }

    /// After a run that met files unlike the sample, such as one with a further label: a plan that knows of them,
    /// and a run to do in its place. If that plan would need the user, those cases stay failed.
    pub fn reconsider(&mut self, run: &Run, choices: &Choices, store: &dyn Store) -> Option<(Plan, Run)> {
        let fresh = run.surprises().filter(|id| !self.surprises.contains(*id)).take(SURPRISES_PER_RUN);
        let fresh: Vec<String> = fresh.map(String::from).collect();
        if fresh.is_empty() || self.surprises.len() >= MAX_SURPRISES {
            return None;
        }
        self.surprises.extend(fresh);
        let (plan, next) = self.plan(choices, store);
        let next = next
            .filter(|next| plan.questions.is_empty() && (next.recipe != run.recipe || next.case_ids != run.case_ids))?;
        Some((plan, next))
    }

    /// Plans and scores with nobody to ask: an obstacle or a question is an error, which names the flags to give.
    pub fn score(
        &mut self,
        choices: &Choices,
        store: &dyn Store,
        score_all: impl Fn(&mut Run),
    ) -> Result<(Plan, Run), String> {
        let (mut plan, run) = self.plan(choices, store);
        let asked = plan.questions.iter().map(|question| format!("{}. Give {}", question.text, question.flags));
        let stop = plan.obstacles.iter().cloned().chain(asked).next();
        let (Some(mut run), None) = (run, &stop) else { return Err(stop.unwrap_or_default()) };
        score_all(&mut run);
        while let Some(next) = self.reconsider(&run, choices, store) {
            (plan, run) = next;
            score_all(&mut run);
        }
        Ok((plan, run))
    }

    /// The study in tables of per-case scores, if there are such tables and no masks. Other tables add attributes.
    pub fn pooled_scores(&self, options: &PoolOptions, store: &dyn Store) -> Result<Option<Study>, String> {
        if self.sources.is_empty() { pool_tables(&self.tables, options, store) } else { Ok(None) }
    }

    fn make_run(&mut self, choices: &Choices, store: &dyn Store, plan: &mut Plan) -> Option<Run> {
        self.settle_roles(choices, plan);
        let truth = self.cases(plan, Role::Truth, None);
        let preds: Vec<SetCases> =
            plan.methods.iter().map(|method| self.cases(plan, Role::Prediction, Some(method))).collect();
        if truth.cases.is_empty() || preds.is_empty() {
            let lacking = if truth.cases.is_empty() { "true masks" } else { "predictions" };
            plan.obstacles.push(format!("There are no {lacking} yet. Add them, or change what a set is"));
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
        let mut sample = Sample::new(names.map(|name| choices.side(name)), grid_rules);
        sample.draw(&mut jobs, &self.surprises, &mut self.decoded, store);
        let grid_rules = settle_grids(&sample, plan);
        plan.bytes_per_case = BYTES_PER_VOXEL * sample.sides[0].largest_voxel_count() as f64;
        let (mut readings, structures) = settle_labels(&sample.sides, &parts, choices, plan);
        let recipe = Recipe {
            truth: readings.remove(0),
            preds: readings,
            structures,
            grid_rules,
            spacing_mm: choices.spacing_mm,
            nsd_tolerance: choices.nsd_tolerance.unwrap_or(DEFAULT_NSD_TOLERANCE),
        };

        let case_ids: Vec<String> = jobs.iter().flat_map(case_ids).collect();
        plan.case_count = case_ids.len();
        let (attributes, table_hash) =
            join_tables(&self.tables, &case_ids, case_ids.len() > jobs.len(), choices, store, plan);
        let photos = match_photos(self.cases(plan, Role::Photos, None).cases, &jobs);
        let (methods, notes, outcomes) = (plan.methods.clone(), plan.notes.clone(), vec![None; jobs.len()]);
        Some(Run { recipe, jobs, outcomes, methods, case_ids, attributes, table_hash, photos, notes })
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
                plan.obstacles
                    .push(format!("{}: there is no mask here. Give PNG, NIfTI, .npy or other mask files", source.name));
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
            plan.ask(
                Topic::Roles,
                format!("The names do not say which set is the truth. {} is taken as that", truth.name),
                "--truth and --pred",
            );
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
