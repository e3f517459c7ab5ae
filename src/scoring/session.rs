//! A cohort from its plan to its study, as a state machine. A host only says where each batch of jobs runs.

use std::collections::BTreeSet;

use super::job::Outcome;
use super::run::Run;
use super::schedule::{Schedule, Step};
use crate::files::Store;
use crate::intake::{Choices, Cohort, Doubt, Doubter, Job, Label, Plan, Recipe};
use crate::problem::{Problem, Remedy};
use crate::study::Study;

/// How many unforeseen cases join the preview after a run, and how many may in all.
const UNFORESEEN_PER_RUN: usize = 6;
const MAX_UNFORESEEN: usize = 4 * UNFORESEEN_PER_RUN;

pub struct Session {
    pub cohort: Cohort,
    choices: Choices,
    /// The plan that the run follows.
    plan: Plan,
    /// The cases that an earlier run found to be unlike the preview.
    unforeseen_ids: BTreeSet<String>,
    /// The labels that earlier runs found.
    late_labels: BTreeSet<Label>,
    run: Option<Run>,
    schedule: Schedule,
    /// Another plan would not help this run's failed cases.
    is_settled: bool,
}

fn no_run() -> Problem {
    Problem::new("there is nothing to score. Make a plan, and settle its obstacles and questions")
}

impl Session {
    pub fn new(cohort: Cohort) -> Self {
        let (choices, plan, unforeseen_ids, late_labels, schedule) = Default::default();
        Self { cohort, choices, plan, unforeseen_ids, late_labels, run: None, schedule, is_settled: false }
    }

    /// What is understood of the files under these choices. It discards any earlier run.
    pub fn plan(&mut self, choices: &Choices, store: &dyn Store) -> Plan {
        self.late_labels.extend(self.run.iter().flat_map(Run::numbered_labels));
        // Freed first, so that memory never holds two.
        (self.run, self.choices) = (None, choices.clone());
        let (mut plan, workload) = self.cohort.plan(choices, &self.unforeseen_ids, store);
        plan.add_labels(&self.late_labels);
        self.start(workload.map(Run::new), &plan);
        plan
    }

    fn start(&mut self, run: Option<Run>, plan: &Plan) {
        (self.run, self.plan, self.schedule, self.is_settled) = (run, plan.clone(), Schedule::default(), false);
    }

    pub fn run(&self) -> Result<&Run, Problem> {
        self.run.as_ref().ok_or_else(no_run)
    }

    /// `workers` is how many batches the host scores at once. With `None` it shares out the jobs itself.
    pub fn next_step(&mut self, workers: Option<usize>) -> Result<Step, Problem> {
        Ok(match self.schedule.next(&self.run.as_ref().ok_or_else(no_run)?.workload, workers) {
            Step::Done if !self.fresh_unforeseen_ids().is_empty() => Step::Reconsider,
            step => step,
        })
    }

    pub fn record(&mut self, first_job: usize, outcomes: Vec<Outcome>) -> Result<(), Problem> {
        let slots = self.run.as_mut().ok_or_else(no_run)?.outcomes.iter_mut().skip(first_job);
        slots.zip(outcomes).for_each(|(slot, outcome)| *slot = Some(outcome));
        self.schedule.batch_ended();
        Ok(())
    }

    /// For a batch whose worker went down. A job that does so alone loses its predictions, and the next time its truth.
    pub fn record_crash(&mut self, first_job: usize, job_count: usize, cause: &str) -> Result<(), Problem> {
        let run = self.run.as_mut().ok_or_else(no_run)?;
        self.schedule.batch_ended();
        let is_alone = self.schedule.is_retrying();
        let jobs = run.workload.jobs.iter_mut().zip(&mut run.outcomes).enumerate().skip(first_job).take(job_count);
        for (index, (job, outcome)) in jobs {
            if is_alone && job.preds.iter().all(Result::is_err) {
                *outcome = Some(Outcome(Err(Problem::new(cause).in_file(job.truth.path()).into())));
                continue;
            }
            for pred in job.preds.iter_mut().filter(|_| is_alone) {
                if let Ok(files) = pred {
                    *pred = Err(Problem::new(cause).in_file(files.path()));
                }
            }
            self.schedule.retry(index);
        }
        Ok(())
    }

    fn fresh_unforeseen_ids(&self) -> Vec<String> {
        let run = self.run.iter().filter(|_| !self.is_settled && self.unforeseen_ids.len() < MAX_UNFORESEEN);
        let fresh = run.flat_map(Run::unforeseen_ids).filter(|id| !self.unforeseen_ids.contains(*id));
        fresh.take(UNFORESEEN_PER_RUN).map(String::from).collect()
    }

    /// After a run that met files unlike the preview, such as one with a further label: a plan that knows of them, whose
    /// run takes the place of this one. If that plan would need the user, those cases stay failed.
    pub fn reconsider(&mut self, store: &dyn Store) -> Option<Plan> {
        let fresh = Some(self.fresh_unforeseen_ids()).filter(|ids| !ids.is_empty())?;
        self.unforeseen_ids.extend(fresh);
        self.is_settled = true;
        let (plan, next) = self.cohort.plan(&self.choices, &self.unforeseen_ids, store);
        let last = &self.run.as_ref()?.workload;
        let next = next.filter(|next| next.recipe != last.recipe || next.case_ids != last.case_ids)?;
        self.start(Some(Run::new(next)), &plan);
        Some(plan)
    }

    /// The plan, with the labels that turned up only in the run.
    pub fn plan_after_run(&self) -> Result<Plan, Problem> {
        let mut plan = self.plan.clone();
        plan.add_labels(&self.run()?.numbered_labels());
        Ok(plan)
    }

    /// What the scores hold against the way that the files were read.
    pub fn doubt(&self) -> Option<Doubt> {
        let (run, plan) = (self.run.as_ref()?, &self.plan_after_run().ok()?);
        let Doubt { problem, proposal } =
            Doubter { recipe: &run.workload.recipe, plan, choices: &plan.choices }.first(&run.evidence())?;
        let remedy = Some(Remedy::Doubt { other: problem.remedy.clone().map(Box::new) });
        Some(Doubt { problem: Problem { remedy, ..problem }, proposal })
    }

    /// Of the choices only `missing` and `as_read` count here, so that they can change without a new run.
    pub fn study(&self, choices: &Choices) -> Result<Study, Problem> {
        match if choices.as_read { None } else { self.doubt() } {
            Some(doubt) => Err(doubt.problem),
            None => Ok(self.run()?.study(choices.missing)),
        }
    }

    /// Runs the plan to its end for a host that waits for its jobs. Gives the last plan, if there were more.
    pub fn finish(
        &mut self,
        store: &dyn Store,
        score: impl Fn(&Recipe, &[Job]) -> Vec<Outcome>,
    ) -> Result<Option<Plan>, Problem> {
        let mut last_plan = None;
        loop {
            match self.next_step(None)? {
                Step::Score { first_job, job_count } => {
                    let workload = &self.run()?.workload;
                    let outcomes = score(&workload.recipe, &workload.jobs[first_job..][..job_count]);
                    self.record(first_job, outcomes)?;
                }
                Step::Reconsider => last_plan = self.reconsider(store).or(last_plan),
                Step::Wait | Step::Done => return Ok(last_plan),
            }
        }
    }
}
