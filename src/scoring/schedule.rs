//! Which jobs to score next, also after a worker has crashed.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::intake::Workload;

/// A batch is large enough that messages cost little, and small enough that progress moves and workers end together.
const BATCH_BYTES: f64 = 128e6;
const MAX_BATCH_JOBS: usize = 24;
const MIN_BATCHES_PER_WORKER: usize = 8;

/// What a host does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Step {
    /// Score these jobs, and record their outcomes or their worker's crash.
    Score {
        first_job: usize,
        job_count: usize,
    },
    /// Wait until a batch that is under way has been recorded.
    Wait,
    /// Some files were unlike those that the plan rests on. Call `reconsider`, which reads files again.
    Reconsider,
    Done,
}

#[derive(Default)]
pub(super) struct Schedule {
    next_job: usize,
    batches_under_way: usize,
    /// The jobs of crashed batches. Each is scored again with nothing beside it, so that only the one at fault is blamed.
    suspects: VecDeque<usize>,
    is_retrying: bool,
}

impl Schedule {
    /// Never `Reconsider`. With no `workers`, one batch holds every job.
    pub fn next(&mut self, workload: &Workload, workers: Option<usize>) -> Step {
        let left = workload.jobs.len() - self.next_job;
        let (first_job, job_count) = if left > 0 {
            let job_count = workers.map_or(left, |workers| batch_jobs(workload, workers).min(left));
            self.next_job += job_count;
            (self.next_job - job_count, job_count)
        } else if self.batches_under_way > 0 {
            return Step::Wait;
        } else if let Some(job) = self.suspects.pop_front() {
            self.is_retrying = true;
            (job, 1)
        } else {
            return Step::Done;
        };
        self.batches_under_way += 1;
        Step::Score { first_job, job_count }
    }

    pub fn batch_ended(&mut self) {
        self.batches_under_way = self.batches_under_way.saturating_sub(1);
    }

    /// Whether a batch that crashed now was alone, and so was the cause.
    pub fn is_retrying(&self) -> bool {
        self.is_retrying
    }

    pub fn retry(&mut self, job: usize) {
        self.suspects.push_back(job);
    }
}

fn batch_jobs(workload: &Workload, workers: usize) -> usize {
    let fitting = BATCH_BYTES / workload.bytes_per_case / workload.methods.len() as f64;
    (fitting as usize).min(workload.jobs.len() / workers.max(1) / MIN_BATCHES_PER_WORKER).clamp(1, MAX_BATCH_JOBS)
}
