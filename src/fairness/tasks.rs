//! An analysis as tasks that are independent of each other, and their results put together.

use serde::{Deserialize, Serialize};

use super::adjustment::AdjustedGaps;
use super::analyser::Analyser;
use super::inference;
use super::part::Part;
use super::results::{Analysis, Breakdown};
use super::verdict::Tests;
use super::weak_spots::WeakSpots;
use crate::parallel;
use crate::problem::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case", tag = "kind")]
pub enum Task {
    /// Part 0 is all cases, and then come the attributes.
    Intervals {
        part: u32,
    },
    Adjustment {
        part: u32,
    },
    OverStructures,
    WeakSpots,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum TaskResult {
    Intervals(Breakdown, Tests),
    Adjustment(AdjustedGaps),
    WeakSpots(WeakSpots),
}

impl Analyser<'_> {
    pub fn analyse(&self) -> Analysis {
        let tasks = self.tasks();
        let results = parallel::map(&tasks, |&task| self.run(task));
        self.assemble(|task| results.get(tasks.iter().position(|&own| own == task)?), true)
    }

    /// One part of the analysis, as [`Self::analyse`] gives it.
    pub fn breakdown(&self, part: usize) -> Result<Breakdown, Problem> {
        self.part(part)?;
        let part = part as u32;
        let adjusted = self.tasks().contains(&Task::Adjustment { part }).then(|| self.run(Task::Adjustment { part }));
        Ok(self.concluded(&self.run(Task::Intervals { part }), adjusted.as_ref()))
    }

    /// What a reader sees first comes first.
    pub(super) fn tasks(&self) -> Vec<Task> {
        let attributes = 1..self.parts.len() as u32;
        let is_adjusted = |part: &u32| self.covariates_for(&self.parts[*part as usize]).next().is_some();
        let has_mean = self.has(self.mean_structure(), self.options.metrics[0]);
        (has_mean.then_some(Task::OverStructures).into_iter())
            .chain(attributes.clone().chain([0]).map(|part| Task::Intervals { part }))
            .chain(attributes.filter(is_adjusted).map(|part| Task::Adjustment { part }))
            .chain(self.options.weak_spots.then_some(Task::WeakSpots))
            .collect()
    }

    pub(super) fn run(&self, task: Task) -> TaskResult {
        self.run_with(task, self.options.resamples > 0)
    }

    /// Without resampling it takes milliseconds.
    pub(super) fn run_with(&self, task: Task, resamples: bool) -> TaskResult {
        let intervals = |part: &Part, columns| {
            let mut breakdown = self.estimate(part, columns);
            let tests =
                if resamples { inference::resample(self, part, columns, &mut breakdown) } else { Tests::default() };
            TaskResult::Intervals(breakdown, tests)
        };
        match task {
            Task::Intervals { part } => intervals(&self.parts[part as usize], &self.columns),
            Task::OverStructures => {
                let columns = self.columns_for(&[self.mean_structure()], &self.options.metrics[..1], &self.options);
                intervals(&self.parts[0], &columns)
            }
            Task::Adjustment { part } => TaskResult::Adjustment(self.adjusted_gaps(&self.parts[part as usize])),
            Task::WeakSpots => TaskResult::WeakSpots(self.weak_spots()),
        }
    }

    fn concluded(&self, intervals: &TaskResult, adjusted: Option<&TaskResult>) -> Breakdown {
        let TaskResult::Intervals(breakdown, tests) = intervals else {
            unreachable!("each task has its kind of result")
        };
        let attribute_count = self.parts.iter().filter(|part| part.labels().len() > 1).count();
        let mut breakdown = breakdown.clone();
        tests.conclude(attribute_count, &mut breakdown.scores, |scores| &mut scores.disparity);
        if let Some(TaskResult::Adjustment(adjusted)) = adjusted {
            adjusted.add_to(&mut breakdown, attribute_count);
        }
        breakdown
    }

    /// `result` has at least the estimates of every part. Criteria are judged only once all intervals are there.
    pub(super) fn assemble<'a>(
        &self,
        result: impl Fn(Task) -> Option<&'a TaskResult>,
        has_intervals: bool,
    ) -> Analysis {
        let breakdown = |part: u32| {
            let intervals = result(Task::Intervals { part }).expect("every part has its estimates");
            self.concluded(intervals, result(Task::Adjustment { part }))
        };
        let weak_spots =
            if let Some(TaskResult::WeakSpots(own)) = result(Task::WeakSpots) { Some(own.clone()) } else { None };
        let mut analysis = Analysis {
            overview: self.overview(),
            overall: breakdown(0),
            attributes: (1..self.parts.len() as u32).map(breakdown).collect(),
            over_structures: result(Task::OverStructures)
                .map(|own| self.concluded(own, None).scores)
                .unwrap_or_default(),
            weak_spot_search: weak_spots.as_ref().map(|own| own.search.clone()),
            weak_spots: weak_spots.map(|own| own.found).unwrap_or_default(),
            criteria: Vec::new(),
        };
        if has_intervals {
            analysis.criteria = self.judge(&analysis);
        }
        analysis
    }
}
